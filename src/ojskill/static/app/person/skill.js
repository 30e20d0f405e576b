// The person's skill: where it stands, how it grew, and how it varies by topic.

import { extent, rowsOf } from "../../shared/data.js";
import { byId, element, find } from "../../shared/dom.js";
import { showFigure } from "../../shared/figures.js";
import { belowZero } from "../../shared/people.js";
import { difficultyMark } from "../../shared/problems.js";
import { personChart } from "../../shared/progress-charts.js";
import { barColumn, listing } from "../../shared/tables.js";
import { count, interval, points, signed, skillInterval, skillText, t } from "../../shared/words.js";
import { APP } from "../server.js";
import { LACKS_ACCOUNT } from "./accounts.js";

/** @import { DatedSolve } from "../../shared/progress-charts.js" */
/** @import { ColumnList, Curve, Member, Solve, Week } from "../../shared/types.js" */
/** @import { Person, Topic } from "../types.js" */

const DAY = 86_400_000; // milliseconds
const RECENT_DAYS = 90;
const SPARE_DAYS = 14; // by which the week that a change is counted from may come earlier

/** @param {Member} user @param {Person} person @param {number} solvedAnywhere */
function inWords(user, { above, timed }, solvedAnywhere) {
  const values = { skill: points(user.median), low: points(user.low), high: points(user.high) };
  const sentences = user.unbounded
    ? [t("At least {low}. No problem here is hard enough to show where it ends.", values)]
    : [
        timed
          ? t("An even chance of solving a problem of difficulty {skill} unaided within two hours.", values)
          : t("An even chance on a problem of difficulty {skill}.", values),
        t("The skill is between {low} and {high}, with 95% probability.", values),
      ];
  if (solvedAnywhere < APP.fewSolves) sentences.push(t("With so few solves, this is little more than a guess."));
  else if (above !== null) {
    sentences.push(
      t("That is above {share}% of the users behind these estimates.", { share: Math.round(100 * above) }),
    );
  }
  return [...sentences, ...belowZero([user])].join(" ").replaceAll("。 ", "。");
}

/** Up to their last submission. There is none unless they were active when those days began. @param {Week[]} weeks */
function recentChange(weeks) {
  const last = weeks.at(-1);
  if (!last) return "";
  const since = Date.parse(last.date) - RECENT_DAYS * DAY;
  const before = weeks.findLast((week) => Date.parse(week.date) <= since);
  return before && Date.parse(before.date) >= since - SPARE_DAYS * DAY
    ? signed(points(last.median - before.median))
    : "";
}

/** @param {string} name @param {string | null} value */
const fact = (name, value, hint = "") =>
  value ? [element("div", {}, element("dt", {}, name, " ", element("small", {}, hint)), element("dd", {}, value))] : [];

/** @param {Person} person @param {Week[]} weeks @param {number} solvedAnywhere */
function showStanding(person, weeks, solvedAnywhere) {
  const [[user], [doubt]] = [rowsOf(person.members), person.footing];
  const isNew = !user.lastActive && !solvedAnywhere;
  byId("name").textContent = user.name;
  byId("greeting").hidden = !isNew;
  byId("standing").hidden = isNew;
  const skill = difficultyMark(user.unbounded ? user.low : user.median);
  skill.textContent = skillText(user);
  byId("skill").replaceChildren(skill, " ", element("small", {}, skillInterval(user)));
  byId("in-words").textContent = inWords(user, person, solvedAnywhere);
  const advice = element("b", {}, t("To settle it, Start a few picks, or enter a contest."));
  byId("footing").hidden = !doubt;
  byId("footing").replaceChildren(doubt ?? "", " ", advice);
  find(byId("standing"), "dl").replaceChildren(
    ...fact(t("Contest level"), points(user.contestLevel), t("an even chance during a contest")),
    ...fact(t("Solved"), count(user.solved)),
    ...fact(t("Solved on other judges"), solvedAnywhere > user.solved ? count(solvedAnywhere - user.solved) : ""),
    ...fact(t("Last {days} days", { days: RECENT_DAYS }), recentChange(weeks), t("up to when last active")),
    ...fact(t("Last active"), user.lastActive),
  );
}

/** @param {Solve} solve @returns {solve is DatedSolve} */
const isPlaced = (solve) => solve.time !== null && solve.difficulty !== null;

/** @param {Curve} curve @param {Week[]} weeks @param {(Solve & {site: string})[]} solves */
function showProgress(curve, weeks, solves) {
  byId("progress").hidden = weeks.length < 2;
  if (weeks.length < 2) return;
  byId("converted").hidden = solves.every((solve) => solve.site === APP.site);
  showFigure("progress", (...look) => personChart(curve, solves.filter(isPlaced), ...look), { subject: curve.name });
  /** @type {ColumnList<Week>} */
  const columns = [
    { heading: t("Date"), key: "date", className: "name", cell: (week) => week.date },
    { heading: t("Skill"), key: "median", falling: true, className: "main", cell: (week) => points(week.median) },
    { heading: t("95% interval"), className: "interval", cell: interval },
    { heading: t("Solved"), cell: (week) => count(week.solved) },
  ];
  listing(byId("weeks"), {
    columns: () => columns,
    rows: () => weeks,
    order: () => "-date",
    size: 10,
    prefix: "week-",
  });
}

/** @param {Person} person @param {boolean} isFirst */
export function showSkill(person, isFirst) {
  const [curve] = person.curves;
  const weeks = curve ? rowsOf(curve.weeks) : [];
  const solves = Object.entries({ [APP.source]: person.solves, ...person.elsewhere }).flatMap(([judge, columns]) =>
    rowsOf(columns).map((solve) => ({ ...solve, site: APP.judges[judge] ?? APP.site })),
  );
  // Someone with few solves here gains the most from naming their other judges.
  if (APP.isJudge && isFirst && solves.length < APP.fewSolves) byId("accounts", HTMLDetailsElement).open = true;
  showStanding(person, weeks, solves.length);
  showProgress(curve, weeks, solves);
}

/** @param {Topic} topic */
function topicLink({ tag, key }) {
  const query = new URLSearchParams({ tag: key, ...(!LACKS_ACCOUNT && { user: APP.handle }) });
  return element("a", { href: `${byId("to-problems", HTMLAnchorElement).pathname}?${query}` }, tag);
}

/** @param {Person} person */
export function showTopics({ topics: part }) {
  const all = part ? rowsOf(part.columns) : [];
  const topics = all.filter(({ solved, low, high }) => solved || (low ?? 0) > 0 || (high ?? 0) < 0);
  const rated = topics.some((topic) => topic.offset !== null);
  byId("topics").hidden = !topics.length;
  byId("offsets").hidden = !rated;
  byId("finding").textContent = part?.finding ?? "";
  const reach = rated ? extent(topics.flatMap(({ low, high }) => [-(low ?? 0), high]))[1] : 0;
  /** @param {Topic} topic */
  const offset = (topic) => signed(points(topic.offset));
  /** @type {ColumnList<Topic>} */
  const columns = [
    { heading: t("Tag"), key: "tag", className: "name", cell: topicLink },
    rated && { heading: t("Points"), key: "offset", falling: true, className: "main", cell: offset },
    rated && { heading: t("95% interval"), className: "interval", cell: interval },
    rated && barColumn([-reach, reach], ({ low, high, offset }) => ({ box: [low, high], zero: [0], tick: [offset] })),
    { heading: t("Solved"), key: "solved", falling: true, cell: (topic) => count(topic.solved) },
  ];
  const order = () => "-solved";
  listing(byId("topics"), { columns: () => columns, rows: () => topics, order, size: 8, prefix: "topic-" });
}
