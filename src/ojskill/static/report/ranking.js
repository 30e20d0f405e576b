// The ranking of every user.

import { byId, element, showNotes } from "../shared/dom.js";
import { showFigure } from "../shared/figures.js";
import { belowZero, skillAxis, skillColumns } from "../shared/people.js";
import { listing } from "../shared/tables.js";
import { count, folded } from "../shared/words.js";
import * as charts from "./charts.js";
import { profileButton } from "./profiles.js";

/** @import { Centre, Span } from "../shared/types.js" */
/** @import { RankedUser } from "./types.js" */

/** @param {RankedUser} user */
const nameCell = (user) =>
  element("div", {}, element("span", { className: "rank" }, `${count(user.rank)}. `), profileButton(user));

/** @param {RankedUser[]} users @param {Span} limits */
export function showRanking(users, limits) {
  const centre = () => /** @type {Centre} */ (byId("user-order", HTMLSelectElement).value);
  const keys = new Set(users.map((user) => user.key));
  let rankedBy = "";
  /** @type {string[]} */
  let sought = [];
  const rows = () => {
    const by = centre();
    if (rankedBy !== by) {
      rankedBy = by;
      for (const [at, user] of users.toSorted((a, b) => b[by] - a[by]).entries()) user.rank = at + 1;
    }
    const typed = folded(byId("user-search", HTMLInputElement).value.trim());
    sought = keys.has(typed) ? [typed] : typed.split(typed.includes(",") ? /\s*,\s*/ : /\s+/).filter(Boolean);
    // In a list, a whole handle means that user alone.
    const parts = sought.filter((word) => sought.length === 1 || !keys.has(word));
    if (!sought.length) return users;
    return users.filter(({ key }) => sought.includes(key) || parts.some((part) => key.includes(part)));
  };
  listing(byId("ranking"), {
    rows,
    columns: (page) => skillColumns(skillAxis(page, limits), nameCell, centre()),
    order: () => `-${centre()}`,
    size: 20,
    isSought: (user) => sought.includes(user.key),
    prefix: "user-",
    onPage(page) {
      showNotes(byId("ranking-notes"), belowZero(page));
      showFigure("ranking", (_, colours) => (page.length ? charts.ranking(page, centre(), limits, colours) : null));
    },
  });
}
