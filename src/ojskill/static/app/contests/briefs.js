// The two cards above the grid: the contest that is on or was sat last, and those to try next.

import { byId, element, find } from "../../shared/dom.js";
import { problemLink } from "../../shared/problems.js";
import { t } from "../../shared/words.js";
import { APP } from "../server.js";
import { cellsOf } from "./cells.js";
import { contestLink, performanceMark, solvedWords, whenSat } from "./results.js";
import { forecastOf } from "./rows.js";
import { hidesDifficulty, roundNamed, state } from "./state.js";
import { cancelButton, clock, showTime, startButton } from "./virtual.js";

/** @import { Content } from "../../shared/types.js" */
/** @import { Round, Sitting, Virtual } from "./types.js" */

const SUGGESTED = 3;

/** @param {Content[]} words */
const line = (...words) => element("p", {}, ...words);

/** @param {string} name @param {Round} round @param {string} [when] */
const heading = (name, round, when = "") =>
  element("h2", {}, `${name}: `, contestLink(round), " ", element("small", {}, when));

function toUpsolve() {
  const [{ chance }] = state.members;
  const left = (state.grid?.upsolve ?? []).slice(0, SUGGESTED);
  /** @param {number} at */
  const item = (at) => element("span", {}, problemLink(state.problems[at]), hidesDifficulty() ? "" : ` ${chance[at]}%`);
  return left.length ? element("p", { id: "upsolve" }, element("b", {}, t("To upsolve")), ...left.map(item)) : "";
}

/** @param {Round} round @param {Virtual} virtual */
function unfinished(round, { phase, solvedBefore }) {
  const awaited = APP.isJudge
    ? t("Time is up. Waiting for the last verdicts from {site}…", APP)
    : t("Time is up. The result will show once this fit is made again with the verdicts.");
  const seen = solvedBefore
    ? t("Problems that you had solved before do not count: {solvedBefore}.", { solvedBefore })
    : "";
  const words = {
    running: t("Submit on the judge as usual. It counts as a test once you have submitted."),
    awaited,
    void: t("It ended with no submission, so it does not count."),
  };
  return [
    element("div", { className: "heading" }, heading(t("Virtual contest"), round), clock()),
    ...(phase === "running" ? [cellsOf(round)] : []),
    element("p", { className: "note" }, words[phase], " ", seen, " ", cancelButton()),
    phase === "void" ? toUpsolve() : "",
  ];
}

/** @param {Round} round @param {Sitting} sitting */
const result = (round, sitting) => [
  heading(t("Last contest"), round, whenSat(sitting)),
  line(element("span", { id: "performance" }, performanceMark(sitting)), t("Performance"), " · ", solvedWords(sitting)),
  toUpsolve(),
];

export function showLatest() {
  const [card, virtual, [sitting]] = [byId("latest"), state.grid?.virtual, state.sat.values()];
  const round = roundNamed(virtual?.id ?? sitting?.id);
  card.hidden = !round;
  card.classList.toggle("on", virtual?.phase === "running");
  if (round) card.replaceChildren(...(virtual ? unfinished(round, virtual) : result(round, sitting)));
  showTime();
}

/** @param {Round[]} rounds Untouched, best suited first. */
export function showNext(rounds) {
  const card = byId("next");
  /** @param {Round} round */
  const item = (round) =>
    element(
      "li",
      {},
      contestLink(round),
      element("span", { className: "note" }, forecastOf(round)),
      startButton(round),
    );
  card.hidden = !rounds.length || state.grid?.virtual?.phase === "running";
  find(card, "h2").textContent = state.members.length > 1 ? t("Untouched, for your team") : t("Try next");
  find(card, "ol").replaceChildren(...rounds.slice(0, SUGGESTED).map(item));
}
