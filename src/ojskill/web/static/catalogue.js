// The page of every problem. With `user` in its address, it marks what that person has solved.
"use strict";

const ROWS = 50;

async function showCatalogue([user]) {
  const [{ problems }, person] = await Promise.all([ask("problems", {}), user && ask("person", { user })]);
  byId("content").hidden = false;
  if (person) Object.assign(byId("ticked"), { textContent: t("Solves are those of {user}.", { user }), hidden: false });
  showProblems(problems, ROWS, person && new Set([...person.solves.id, ...person.twins, ...person.unrated]));
}

const marked = [Address.get("user")].filter(Boolean);
// The problems are worth showing even if that person's history cannot be had.
load(marked, showCatalogue).then(() => marked.length && byId("content").hidden && load([], showCatalogue));
