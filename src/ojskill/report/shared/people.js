// People side by side: the columns of any table of skills, and a group's table under its curves.
"use strict";

// The axis of some users' intervals, kept within `limits` so that one long tail does not squeeze the rest.
function skillAxis(users, [floor, ceiling] = [-Infinity, Infinity]) {
  if (!users.length) return [0, 0];
  const [least, most] = extent(users.flatMap((user) => (user.unbounded ? [user.low] : [user.low, user.high])));
  // Arrows need room to the right of the highest bound.
  const span = Math.max(most - least, Number.isFinite(floor) ? (ceiling - floor) / 10 : 0);
  const room = users.some((user) => user.unbounded) ? 0.15 * span : 0;
  return [Math.max(least, floor), Math.min(most + room, ceiling)];
}

// Someone with only a lower bound is shown at that bound, and so is ranked by it too.
const usersOf = (columns) =>
  rowsOf(columns).map((user) => (user.unbounded ? { ...user, median: user.low, mode: user.low } : user));

function skillColumns(axis, name, centre = "median") {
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

// Fills `members` and `curves` from what `people.group` gives. `name(user)` makes the first cell of a row, and
// `last` gives the columns that end it.
function showGroup({ members, curves }, name, last) {
  const users = usersOf(members);
  const optional = (key, heading, cell) =>
    users.some((user) => user[key] !== null) && { heading, key, falling: true, cell };
  const columns = () => [
    ...skillColumns(skillAxis(users), name),
    optional("contestLevel", t("Contest level"), (user) => points(user.contestLevel)),
    ...(last?.(optional) ?? [optional("lastActive", t("Last active"), (user) => user.lastActive ?? "")]),
  ];
  listing(byId("members"), { columns, rows: () => users, order: () => "-median", prefix: "member-" });
  byId("curves").hidden = !curves.length;
  if (curves.length) Figure.show("curves", (...look) => ProgressCharts.group(curves, ...look));
}
