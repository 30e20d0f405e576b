// The page of every problem. With `user` in its address, it marks what that person has solved.

import * as address from "../shared/address.js";
import { byId } from "../shared/dom.js";
import { showProblems } from "../shared/problem-table.js";
import { t } from "../shared/words.js";
import { recall, remember } from "./memory.js";
import { notConfirmed } from "./names.js";
import { startNavigation } from "./navigation.js";
import { APP, ask, handlesIn } from "./server.js";
import { busy, load, say } from "./status.js";

/** @import { Status } from "./types.js" */

const ROWS = 50;

/** @param {Status} status */
async function showCatalogue({ known: [handle], unconfirmed }) {
  const user = unconfirmed.length ? "" : handle;
  byId("me-fault").textContent = unconfirmed.length
    ? `${notConfirmed(APP.site, handle)} ${t("No solves are marked.")}`
    : "";
  const [{ problems }, person] = await Promise.all([ask("problems", {}), user ? ask("person", { user }) : null]);
  byId("content").hidden = false;
  if (person) byId("left").nextSibling?.replaceWith(` ${t("Not solved by {user}", { user: person.members.name[0] })}`);
  const solved = person ? new Set([...person.solves.id, ...person.twins, ...person.unrated]) : undefined;
  showProblems(problems, ROWS, solved);
}

startNavigation();

// Only this box says who the reader is. A look at someone's page does not.
const me = byId("me", HTMLInputElement);
const marked = [address.get("user") || recall(`me:${APP.source}`, "")].filter(Boolean);
me.value = marked[0] ?? "";
byId("who").onsubmit = (event) => {
  event.preventDefault();
  busy(byId("who"), async () => {
    const [user = ""] = await handlesIn(me.value);
    remember(`me:${APP.source}`, user);
    address.set({ user, page: "" });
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
