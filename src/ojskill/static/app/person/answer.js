// The server's latest answer about the person. Whatever changes something calls `refresh`, and the page follows.

import { rowsOf } from "../../shared/data.js";
import { byId } from "../../shared/dom.js";
import { recall } from "../memory.js";
import { APP, ask, todaysSeed } from "../server.js";
import { chosenFilters } from "./filters.js";
import { brought } from "./marks.js";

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
  const now = { person: JSON.stringify(answer), picks: JSON.stringify([picks, query, filters]) };
  if (now.person !== drawn.person) {
    person = answer;
    attempts = "started" in answer.attempts ? rowsOf(answer.attempts) : [];
    draw.person(answer, !drawn.person);
    draw.attempts(answer);
  }
  if (now.picks !== drawn.picks) draw.picks(picks, answer.timed);
  drawn = now;
}
