// A club's set: its problems, its standings and its downloads. Also the table of its term.

import { rowsOf } from "../../shared/data.js";
import { byId, element, find, showNotes } from "../../shared/dom.js";
import { pickItem } from "../../shared/problems.js";
import { listing } from "../../shared/tables.js";
import { count, t } from "../../shared/words.js";
import { routeTo } from "../server.js";
import { memberLink } from "./members.js";

/** @import { Column, ColumnList } from "../../shared/types.js" */
/** @import { Query } from "../types.js" */
/** @import { Club, ProblemSet, Result, Term, Totals } from "./types.js" */

/** @param {Date} time @param {Intl.DateTimeFormatOptions} more */
export function timeText(time, more = {}) {
  return time.toLocaleString(document.documentElement.lang, {
    year: time.getFullYear() === new Date().getFullYear() ? undefined : "numeric",
    month: "numeric",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
    ...more,
  });
}

/** @param {Result} result */
function resultCell({ status, tries, time }) {
  if (status === "untouched") return "";
  const word = {
    solved: t("solved"),
    helped: t("with help"),
    upsolved: t("upsolved"),
    tried: t("tried"),
    before: t("solved earlier"),
  }[status];
  const result = element("span", { className: `result is-${status}` }, tries ? `${word} (${tries})` : word);
  return element("span", {}, result, " ", element("small", {}, time ? timeText(new Date(time)) : ""));
}

/**
 * Fills a card's table with the members in order of rank, their totals, and then these columns.
 * @template {Totals} Row
 * @param {string} card
 * @param {Row[]} totals
 * @param {Column<Row & {rank: number}>[]} last
 */
function showBoard(card, totals, last) {
  const rows = totals.map((row, rank) => ({ ...row, rank }));
  /** @type {ColumnList<Row & {rank: number}>} */
  const columns = [
    { heading: t("User"), className: "name", cell: (row) => memberLink(row.user) },
    { heading: t("Solved"), className: "main", cell: (row) => count(row.solved) },
    rows.some((row) => "penalty" in row) && { heading: t("Penalty"), cell: (row) => count(row.penalty ?? null) },
    rows.some((row) => row.helped) && { heading: t("with help"), cell: (row) => count(row.helped) },
    rows.some((row) => row.upsolved) && { heading: t("upsolved"), cell: (row) => count(row.upsolved) },
    ...last,
  ];
  listing(byId(card), { columns: () => columns, rows: () => rows, order: () => "rank", prefix: `${card}-` });
}

/** @param {ProblemSet} set */
function showStandings({ problems, totals, cells, notes }) {
  const results = rowsOf(cells);
  showBoard(
    "standings",
    rowsOf(totals),
    problems.letter.map((heading, at) => ({
      heading,
      className: "cell",
      cell: (row) => resultCell(results[row.rank * problems.id.length + at]),
    })),
  );
  showNotes(find(byId("standings"), ".notes"), notes);
}

/** @param {Term | null} term */
export function showTerm(term) {
  byId("term").hidden = !term;
  if (!term) return;
  showBoard(
    "term",
    rowsOf(term.totals),
    rowsOf(term.sets).map(({ name, size }, at) => ({ heading: name, cell: (row) => `${row.bySet[at]}/${size}` })),
  );
}

/** @param {Club} club @param {string[]} user The members. @param {Query} period */
export function showSet({ set, setNotes, contest }, user, period) {
  byId("contest").textContent = contest?.title ?? "";
  const items = (set ? rowsOf(set.problems) : []).map((pick) => {
    const item = pickItem({ ...pick, reason: "" });
    item.dataset.letter = pick.letter;
    return item;
  });
  find(byId("set"), "ol").replaceChildren(...items);
  showNotes(find(byId("set"), ".notes"), setNotes);
  byId("standings").hidden = !set;
  byId("downloads").hidden = !set;
  if (!set) return;
  const problem = set.problems.id;
  showStandings(set);
  byId("vjudge").hidden = !set.vjudge.length;
  Object.assign(find(byId("vjudge"), "textarea"), { value: set.vjudge.join("\n"), rows: problem.length });
  byId("set-sheet", HTMLAnchorElement).href = routeTo("data", "sheet", { problem });
  byId("set-csv", HTMLAnchorElement).href = routeTo("api", "standings", { user, problem, ...period, format: "csv" });
  byId("members-csv", HTMLAnchorElement).href = routeTo("api", "users", { user, shown: true, format: "csv" });
}
