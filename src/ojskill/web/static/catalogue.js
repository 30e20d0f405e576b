// The page of every problem. With `user` in its address, it marks what that person has solved.
"use strict";

const ROWS = 50;

async function showCatalogue([user]) {
  const [{ problems, twins }, person] = await Promise.all([ask("problems", {}), user && ask("person", { user })]);
  byId("content").hidden = false;
  if (person) byId("left").nextSibling.textContent = ` ${t("Not solved by {user}", { user: person.members.name[0] })}`;
  showProblems(problems, ROWS, person && new Set([...person.solves.id, ...person.twins, ...person.unrated]), twins);
}

// Only this box says who the reader is. A look at someone's page does not.
const ME = `me:${DATA.source}`;
const marked = [Address.get("user") || Memory.get(ME, "")].filter(Boolean);
byId("me").value = marked[0] ?? "";
byId("who").onsubmit = (event) => {
  event.preventDefault();
  busy(byId("who"), async () => {
    const [user = ""] = await handlesIn(byId("me").value);
    Memory.set(ME, user);
    Address.set({ user, page: "" });
    location.reload();
  });
};

// The problems are worth showing even if that person's history cannot be had. The reason then stays in sight.
load(marked, showCatalogue).then(async () => {
  if (!marked.length || !byId("content").hidden) return;
  const why = [...byId("status").childNodes];
  await load([], showCatalogue);
  say(...why, " ", t("No solves are marked."));
});
