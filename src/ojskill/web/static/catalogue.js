// The page of every problem. With `user` in its address, it marks what that person has solved.
"use strict";

const ROWS = 50;

load([Address.get("user")].filter(Boolean), async ([user]) => {
  const [{ problems }, person] = await Promise.all([ask("problems", {}), user && ask("person", { user })]);
  byId("content").hidden = false;
  if (person) Object.assign(byId("ticked"), { textContent: t("Solves are those of {user}.", { user }), hidden: false });
  showProblems(problems, ROWS, person && new Set(person.solves.id));
});
