// The server's latest answers about the rounds and the people. Whatever changes something calls `refresh`.

import { rowsOf } from "../../shared/data.js";
import { byId } from "../../shared/dom.js";
import { brought } from "../person/marks.js";
import { ask } from "../server.js";
import { sittingsIn } from "./results.js";

/** @import { Rated } from "../../shared/types.js" */
/** @import { Grid, Outcome, Round, Sitting } from "./types.js" */

export const state = {
  /** @type {Record<string, string>} */
  series: {},
  /** @type {Round[]} */
  rounds: [],
  /** @type {Rated[]} */
  problems: [],
  /** @type {{name: string, chance: (number | null)[], outcomes: Map<number, Outcome>}[]} */
  members: [],
  /** The solves expected of each untouched contest, best suited first. @type {Map<string, number>} */
  suited: new Map(),
  /** The latest sitting of each contest, newest first. @type {Map<string, Sitting>} */
  sat: new Map(),
  /** @type {Grid | undefined} */
  grid: undefined,
};

/** @type {() => void} */
let draw;
/** @type {string[]} */
let handles = [];
let drawn = ""; // the answer that is on the page, as text
/** Answers can overtake each other, and only the last question counts. @type {Promise<unknown>} */
let latest;

/** @param {() => void} drawer */
export function drawWith(drawer) {
  draw = drawer;
}

export const hidesDifficulty = () => byId("hide", HTMLInputElement).checked;

/** @param {string} [id] */
export const roundNamed = (id) => state.rounds.find((round) => round.id === id);

async function readRounds() {
  const { series, rounds, problems } = await ask("rounds", {});
  Object.assign(state, { series, rounds: rowsOf(rounds), problems: rowsOf(problems) });
}

/** Asks again, and draws if anything has changed. @param {string[]} known */
export async function refresh(known = handles) {
  handles = known;
  const asked = Promise.all([
    ask("grid", { user: handles }, handles.length ? brought() : {}),
    state.problems.length || readRounds(),
  ]);
  latest = asked;
  const [grid] = await asked;
  if (grid.size !== state.problems.length || state.problems.every(({ title }) => !title)) await readRounds();
  const text = JSON.stringify([grid, state.series]);
  if (asked !== latest || text === drawn) return;
  drawn = text;
  state.grid = grid;
  state.members = grid.members.map(({ name, chance, ...done }) => {
    const outcomes = new Map();
    for (const [outcome, problems] of Object.entries(done)) for (const at of problems) outcomes.set(at, outcome);
    return { name, chance, outcomes };
  });
  state.suited = new Map(rowsOf(grid.suited).map(({ id, expected }) => [id, expected]));
  state.sat = new Map();
  for (const sitting of sittingsIn(grid)) if (!state.sat.has(sitting.id)) state.sat.set(sitting.id, sitting);
  draw();
}
