// A contest's problems as cells: the title, the difficulty, and what each member did or else their chance.

import { element } from "../../shared/dom.js";
import { difficultyMark } from "../../shared/problems.js";
import { t } from "../../shared/words.js";
import { hidesDifficulty, state } from "./state.js";

/** @import { Outcome, Round } from "./types.js" */

const WORDS = { solved: t("Solved unaided"), helped: t("Had help"), tried: t("Tried") };
const SIGNS = { solved: "✓", helped: "◐", tried: "✗" };
const WITHIN_REACH = [30, 85]; // percent: the chances that the day's list spans, which a cell shows in full ink

/** @param {Outcome} outcome @param {string} [whose] */
export const outcomeMark = (outcome, whose = "") =>
  element("span", { className: `mark was-${outcome}`, role: "img", ariaLabel: whose + WORDS[outcome] }, SIGNS[outcome]);

export const legend = () =>
  /** @type {Outcome[]} */ (Object.keys(WORDS)).map((each) => element("span", {}, outcomeMark(each), WORDS[each]));

/** @param {(typeof state.members)[number]} member @param {number} at */
function markOf({ name, outcomes, chance }, at) {
  const [outcome, percent, whose] = [outcomes.get(at), chance[at], state.members.length > 1 ? `${name}: ` : ""];
  if (outcome) return Object.assign(outcomeMark(outcome, whose), { title: whose + WORDS[outcome] });
  if (hidesDifficulty() || percent === null) return element("span", { className: "mark" }, whose && "·");
  const className = percent >= WITHIN_REACH[0] && percent <= WITHIN_REACH[1] ? "mark in-reach" : "mark";
  return element("span", { className, title: `${whose}${percent}%` }, `${percent}%`);
}

/** @param {number} at @param {string} letter */
function cell(at, letter) {
  const { id, title, url, difficulty } = state.problems[at];
  const outcomes = state.members.map((member) => member.outcomes.get(at));
  const best = ["solved", "helped", "tried"].find((outcome) => outcomes.some((own) => own === outcome));
  const made = element(
    "a",
    { className: best ? `cell was-${best}` : "cell", title: `${id} ${title}` },
    element("span", { className: "title" }, element("b", {}, letter), " ", title || id),
    element(
      "span",
      { className: "figures" },
      hidesDifficulty() ? "" : difficultyMark(difficulty),
      element("span", { className: "marks" }, ...state.members.map((member) => markOf(member, at))),
    ),
  );
  return url ? Object.assign(made, { href: url, target: "_blank", rel: "noopener" }) : made;
}

/** Versions such as C1 and C2 share a column. @param {Round} round */
export function columnsOf({ problems, letters }) {
  /** @type {Map<string, [number, string][]>} */
  const columns = new Map();
  for (const [place, letter] of letters.entries()) {
    const name = letter.replace(/\d$/, "");
    columns.set(name, [...(columns.get(name) ?? []), [problems[place], letter]]);
  }
  return [...columns.values()];
}

/** @param {Round} round */
export const cellsOf = (round) =>
  element(
    "div",
    { className: "cells" },
    ...columnsOf(round).map((versions) => element("div", {}, ...versions.map(([at, letter]) => cell(at, letter)))),
  );
