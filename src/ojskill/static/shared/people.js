// People side by side: the columns of any table of skills, and a group's table under its curves.

import { extent, rowsOf } from "./data.js";
import { byId, showNotes } from "./dom.js";
import { showFigure } from "./figures.js";
import { groupChart } from "./progress-charts.js";
import { barColumn, listing } from "./tables.js";
import { count, points, skillInterval, skillText, t } from "./words.js";

/** @import { Centre, Column, Content, Group, Member, Span, User } from "./types.js" */

/**
 * The axis of some users' intervals, kept within `limits` so that one long tail does not squeeze the rest.
 * @param {User[]} users
 * @param {Span} limits
 * @returns {Span}
 */
export function skillAxis(users, [floor, ceiling] = [-Infinity, Infinity]) {
  if (!users.length) return [0, 0];
  const [least, most] = extent(users.flatMap((user) => (user.unbounded ? [user.low] : [user.low, user.high])));
  // Arrows need room to the right of the highest bound.
  const span = Math.max(most - least, Number.isFinite(floor) ? (ceiling - floor) / 10 : 0);
  const room = users.some((user) => user.unbounded) ? 0.15 * span : 0;
  return [Math.max(least, floor), Math.min(most + room, ceiling)];
}

/** Explains the skills below zero, if any is shown. @param {User[]} users */
export const belowZero = (users) =>
  users.some((user) => user.low < 0)
    ? [t("A skill below zero is no error: the scale has no floor, and only differences on it matter.")]
    : [];

/**
 * @template {User} Row
 * @param {Span} axis
 * @param {(user: Row) => Content} name
 * @param {Centre} centre
 * @returns {Column<Row>[]}
 */
export function skillColumns(axis, name, centre = "median") {
  /** @param {Row} user @returns {Record<string, (number | undefined)[]>} */
  const marks = (user) =>
    user.unbounded
      ? { arrow: [user.low, Infinity] }
      : "q25" in user
        ? { whisker: [user.low, user.high], box: [user.q25, user.q75], tick: [user[centre]] }
        : { box: [user.low, user.high], tick: [user[centre]] };
  return [
    { heading: t("User"), key: "name", className: "name", cell: name },
    { heading: t("Skill"), key: centre, falling: true, className: "main", cell: (user) => skillText(user, centre) },
    { heading: t("95% interval"), className: "interval", cell: skillInterval },
    barColumn(axis, marks),
    { heading: t("Solved"), key: "solved", falling: true, cell: (user) => count(user.solved) },
  ];
}

/**
 * Fills the cards of the `members` and `curves` macros.
 * @template {Member} Row
 * @param {Group<Row>} group
 * @param {(user: Row) => Content} name Makes the first cell of a row.
 * @param {Column<Row>[]} last The columns that end a row. One in which nobody has a value is left out.
 */
export function showGroup({ members, curves }, name, last) {
  const users = rowsOf(members);
  /** @type {Column<Row>} */
  const level = { heading: t("Contest level"), key: "contestLevel", cell: (user) => points(user.contestLevel) };
  const filled = [level, ...last].filter(({ key }) => key && users.some((user) => user[key] !== null));
  const columns = [...skillColumns(skillAxis(users), name), ...filled.map((column) => ({ ...column, falling: true }))];
  listing(byId("members"), { columns: () => columns, rows: () => users, order: () => "-median", prefix: "member-" });
  showNotes(byId("member-notes"), belowZero(users));
  byId("curves").hidden = !curves.length;
  if (curves.length) showFigure("curves", (...look) => groupChart(curves, ...look));
}
