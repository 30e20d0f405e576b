// The server's latest answer about the person. Whatever changes something calls `refresh`, and the page follows.

import { rowsOf } from "../../shared/data.js";
import { byId } from "../../shared/dom.js";
import { recall } from "../memory.js";
import { APP, ask, todaysSeed } from "../server.js";
import { chosenFilters } from "./filters.js";
import { brought, keepForecasts } from "./marks.js";

/** @import { Attempt, Person, Picks } from "../types.js" */

/**
 * @typedef {object} Drawers
 * @property {(person: Person, isFirst: boolean) => void} person
 * @property {(person: Person) => void} attempts
 * @property {(picks: Picks, timed: boolean) => void} picks
 */

/** @type {Drawers} */
let draw;
/** @type {Person | undefined} */
let person;
/** @type {Attempt[]} */
let attempts = [];
/** Answers can overtake each other, and only the last question counts. @type {Promise<unknown>} */
let latest;
let drawn = { person: "", picks: "" }; // what is on the page, as text

/** @param {Drawers} drawers */
export function drawWith(drawers) {
  draw = drawers;
}

export const currentPerson = () => person;

/** Oldest first. */
export const currentAttempts = () => attempts;

export const hidesDifficulty = () => byId("hide", HTMLInputElement).checked;

/** For a change that the server has no part in. */
export function redrawAttempts() {
  if (person) draw.attempts(person);
}

/**
 * Gives a forecast to each start that lacks one, and returns those. Once it is kept, no later change to the history,
 * the handles or the bank can rewrite what the reader was told.
 * @param {Person["marks"]} marks
 * @param {Attempt[]} rows
 */
function withForecasts(marks, rows) {
  const chances = new Map(rows.map(({ id, started, chance }) => [`${started} ${id}`, chance]));
  return marks
    .filter((mark) => mark.verdict === "started" && mark.forecast === null)
    .map((mark) => Object.assign(mark, { forecast: chances.get(`${mark.time} ${mark.id}`) ?? null }))
    .filter((mark) => mark.forecast !== null);
}

/** Asks again, and draws whatever has changed. */
export async function refresh() {
  const [hide, minutes] = [recall("hide-difficulty", false), recall("minutes", APP.attemptMinutes)];
  byId("hide", HTMLInputElement).checked = hide;
  byId("minutes", HTMLSelectElement).value = String(minutes);
  const query = { user: APP.handle, seed: todaysSeed(), hide, minutes, today: new Date().setHours(0, 0, 0, 0) / 1000 };
  const filters = chosenFilters();
  const asked = ask("person", query, { ...brought(), filters });
  latest = asked;
  const { picks, ...answer } = await asked;
  if (asked !== latest) return latest;
  const rows = "started" in answer.attempts ? rowsOf(answer.attempts) : [];
  const firstShown = withForecasts(answer.marks, rows);
  const now = { person: JSON.stringify(answer), picks: JSON.stringify([picks, query, filters]) };
  if (now.person !== drawn.person) {
    person = answer;
    attempts = rows;
    draw.person(answer, !drawn.person);
    draw.attempts(answer);
  }
  if (now.picks !== drawn.picks) draw.picks(picks, answer.timed);
  drawn = now;
  // A file that cannot be written must not stop the page, and the next answer tries again.
  if (firstShown.length) await keepForecasts(firstShown).catch(() => {});
}
