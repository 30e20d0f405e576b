// The person's record: their attempts beside our forecasts, their recent solves, their skips, and all of it as CSV.

import { rowsOf } from "../../shared/data.js";
import { button, byId, element, find } from "../../shared/dom.js";
import { difficultyMark, problemLink } from "../../shared/problems.js";
import { listing } from "../../shared/tables.js";
import { count, t } from "../../shared/words.js";
import { act, cancel, change, helpButton, takeBack, tell } from "./actions.js";
import { currentAttempts, hidesDifficulty, refresh } from "./answer.js";
import { isClaimed, isSolved, marksOn, minutesOf, onTheClock, percent, startOf } from "./attempts.js";
import { isShared, loadMarks, saveMarks } from "./marks.js";

/** @import { Column, Named } from "../../shared/types.js" */
/** @import { Attempt, Person } from "../types.js" */

/** @param {number | null} seconds */
const dayOf = (seconds) =>
  seconds ? new Date(1000 * seconds).toLocaleDateString(document.documentElement.lang, { dateStyle: "medium" }) : "";

/** A problem over a line of small print, which reads the same on a phone. @param {Named} problem @param {string[]} words */
const problemOver = (problem, ...words) =>
  element("div", {}, problemLink(problem), element("span", { className: "note" }, words.filter(Boolean).join(" · ")));

/** @param {Attempt} attempt */
const forecastOf = ({ chance, ending }) =>
  chance === null || (ending === "open" && hidesDifficulty())
    ? ""
    : t("forecast {chance}", { chance: percent(chance) });

/** @param {Attempt} attempt */
function outcome(attempt) {
  const inTime = attempt === onTheClock() ? t("Running") : t("Not ended");
  const unended = isClaimed(attempt) ? t("Awaiting the verdict") : attempt.running ? inTime : t("Out of time");
  const words = {
    open: unended,
    lapsed: unended,
    solved: t("Solved in {minutes} min", { minutes: minutesOf(attempt) }),
    helped: t("Had help"),
    "gave-up": isSolved(attempt.id) ? t("Solved later") : t("Gave up"),
  };
  return element("span", { className: `outcome ${attempt.ending}` }, words[attempt.ending]);
}

/** Takes back the latest step: the mark that ended an attempt, or else its start. @param {Attempt} attempt */
function undoButton(attempt) {
  const stops = marksOn(attempt.id, attempt.ending);
  const stop = stops.find((mark) => mark.time >= (attempt.started ?? 0)) ?? stops.at(-1);
  if (!stop && !startOf(attempt).length) return "";
  const text = stop ? t("Undo") : t("Undo start");
  const undo = () => (stop ? takeBack(attempt, [stop]) : cancel(attempt));
  return button(text, undo, { className: "small", ariaLabel: `${text}: ${attempt.id}` });
}

/** @param {Named} skipped */
function bringBackButton(skipped) {
  const bringBack = () => change({ remove: marksOn(skipped.id, "skip") }, t("{id} may be offered again.", skipped));
  return button(t("Bring back"), bringBack, { className: "small", ariaLabel: `${t("Bring back")}: ${skipped.id}` });
}

/** @template Row @param {string} id @param {Row[]} rows @param {string} order @param {Column<Row>[]} columns */
function showList(id, rows, order, columns) {
  listing(byId(id), { columns: () => columns, rows: () => rows, order: () => order, size: 5, prefix: `${id}-` });
  byId(id).hidden = !rows.length;
}

/** @param {Person} person */
function showScore({ record: { attempts, expected, solved }, timed }) {
  const values = { attempts, solved, expected: Math.round(expected) };
  const invitation = timed
    ? t("An attempt tests your skill as a contest does, and it tests our forecasts too.")
    : t("With this fit's model, marks change the picks and not the skill.");
  byId("record").textContent = attempts
    ? t("We expected {expected} of your last {attempts}, and you solved {solved}.", values)
    : invitation;
  byId("record").className = attempts ? "" : "note";
  byId("steps").hidden = attempts > 0 || !timed;
  byId("score").hidden = !attempts;
  for (const [name, value] of Object.entries({ expected, solved })) {
    Object.assign(byId(`score-${name}`), { max: attempts || 1, value });
    find(document, `#score-${name} + b`).textContent = String(value);
  }
}

/** @param {Person} person */
export function showRecord(person) {
  showScore(person);
  showList("attempts", currentAttempts(), "-started", [
    { className: "name", cell: (attempt) => problemOver(attempt, dayOf(attempt.started), forecastOf(attempt)) },
    { cell: outcome },
    { cell: undoButton },
  ]);
  showList("solves", person.timed ? rowsOf(person.solves) : [], "-time", [
    { className: "name", cell: (solve) => problemOver(solve, dayOf(solve.time && solve.time / 1000)) },
    { cell: (solve) => difficultyMark(solve.difficulty) },
    { cell: helpButton },
  ]);
  const skips = person.marks.filter((mark) => mark.verdict === "skip");
  showList("skips", skips, "-time", [
    { className: "name", cell: (mark) => problemOver(mark, dayOf(mark.time)) },
    { cell: bringBackButton },
  ]);
  find(byId("skips"), "summary").textContent = t("{count} skipped", { count: count(skips.length) });
  byId("kept").textContent = isShared()
    ? t("Your marks are kept in this browser alone. Save them now and then.")
    : t("Your marks are kept on this computer, and the ojskill command shares them.");
}

export function startRecord() {
  const chooser = byId("marks-file", HTMLInputElement);
  byId("save-marks").onclick = () => act("save", saveMarks);
  byId("load-marks").onclick = () => chooser.click();
  chooser.onchange = () =>
    act("load", async () => {
      const file = chooser.files?.[0];
      chooser.value = ""; // so that the same file can be chosen again
      if (!file) return;
      const { added, notes } = await loadMarks(file);
      await refresh();
      tell([t("New marks loaded: {count}.", { count: count(added) }), ...notes].join(" "));
    });
}
