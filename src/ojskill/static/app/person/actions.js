// What the reader can do about a problem. The dock, which is always in sight, tells what came of it and offers Undo.

import { button, byId, element } from "../../shared/dom.js";
import { t } from "../../shared/words.js";
import { APP } from "../server.js";
import { redrawAttempts, refresh } from "./answer.js";
import { isSolved, marksOn, nameOf, onTheClock, startOf, unended } from "./attempts.js";
import { changeMarks, claims, now, setClaims } from "./marks.js";

/** @import { Content, Named } from "../../shared/types.js" */
/** @import { Attempt, Mark, MarkChanges, TimedAttempt, Verdict } from "../types.js" */

const IN_PLACE = { preventScroll: true };

/** With no words, this clears the news. @param {Content} [words] @param {HTMLElement[]} actions */
export function tell(words, ...actions) {
  const close = button("×", () => tell(), { className: "close", ariaLabel: t("Close") });
  byId("news").replaceChildren(...(words ? [element("span", {}, words), ...actions, close] : []));
}

/** What has been asked for and is not yet done, by name and in order. @type {Map<string, Promise<void>>} */
const waiting = new Map();

export const isActing = () => waiting.size > 0;

/**
 * Does things in turn. One whose name is already waiting is the second half of a double click, and is done once.
 * @param {string} name
 * @param {() => Promise<void>} work
 */
export function act(name, work) {
  const inTurn = async () => {
    await Promise.all(waiting.values());
    await work().catch((error) => tell(error.message));
    waiting.delete(name);
    byId("dock").ariaBusy = String(isActing());
  };
  byId("dock").ariaBusy = "true";
  if (!waiting.has(name)) waiting.set(name, inTurn());
  return waiting.get(name);
}

/** @param {Mark[]} marks */
const summary = (marks) => marks.map(({ verdict, problem }) => `${verdict} ${problem}`).join();

/**
 * @param {MarkChanges} changes
 * @param {string} [news]
 * @param {string} [name] As for `act`.
 * @returns {Promise<void> | undefined}
 */
export function change({ add = [], remove = [] }, news, name = `+${summary(add)} -${summary(remove)}`) {
  return act(name, async () => {
    await changeMarks({ add, remove });
    await refresh();
    const undo = button(t("Undo"), () => change({ add: remove, remove: add }));
    tell(news, undo);
    if (document.activeElement === document.body) (news ? undo : byId("running").querySelector("a"))?.focus(IN_PLACE);
  });
}

/**
 * Times are whole seconds, and they alone keep the order of the marks on a problem.
 * @param {string} id
 * @param {Verdict} verdict
 * @returns {Mark}
 */
function newMark(id, verdict) {
  return { problem: id, verdict, time: Math.max(now(), ...marksOn(id).map((mark) => mark.time + 1)) };
}

/** @param {Named} pick */
export function start(pick) {
  if (waiting.has("start")) return;
  const running = onTheClock();
  if (running) return tell(t("End the attempt on {id} first.", running));
  if (pick.url) window.open(pick.url, "_blank", "noopener");
  change({ add: [newMark(pick.id, "started")] }, undefined, "start");
}

/** @param {Named} pick */
export const skip = (pick) => change({ add: [newMark(pick.id, "skip")] }, t("{id} will not be offered again.", pick));

/** @param {Attempt} attempt */
export const cancel = (attempt) =>
  change({ remove: startOf(attempt) }, t("The attempt on {id} no longer counts.", attempt));

/** @param {Named} problem @param {Mark[]} marks */
export const takeBack = (problem, marks) => change({ remove: marks }, t("Took back that mark on {id}.", problem));

/** @param {Named} problem */
const helpedNews = (problem) => t("{id} is marked as helped, so its solve will not raise your skill.", problem);

/**
 * A late answer is dated to the close of its attempt, so that it neither counts as activity nor ends a later one.
 * @param {TimedAttempt} attempt
 * @param {"helped" | "gave-up"} verdict
 */
export function end(attempt, verdict) {
  const mark = newMark(attempt.id, verdict);
  const gaveUp = isSolved(attempt.id)
    ? t("{id} counts as solved late.", attempt)
    : t("{id} will rest for a while.", attempt);
  const news = verdict === "helped" ? helpedNews(attempt) : gaveUp;
  return change({ add: [{ ...mark, time: Math.min(mark.time, attempt.closes) }] }, news, `end ${nameOf(attempt)}`);
}

/** @param {Attempt} attempt */
export function claim(attempt, claimed = true) {
  const others = claims().filter((name) => name !== nameOf(attempt) && unended().some((each) => nameOf(each) === name));
  setClaims(claimed ? [...others, nameOf(attempt)] : others);
  redrawAttempts();
  if (!claimed) return tell();
  const news = APP.isJudge
    ? t("{id} counts as solved once {site} shows the verdict.", { ...attempt, site: APP.site })
    : t("{id} counts as solved once this fit is made again with the verdict.", attempt);
  const undo = button(t("Undo"), () => claim(attempt, false));
  tell(news, undo);
  undo.focus(IN_PLACE);
}

/** @param {Named} solve */
export function helpButton(solve) {
  const marks = marksOn(solve.id, "helped");
  const toggle = () =>
    marks.length ? takeBack(solve, marks) : change({ add: [newMark(solve.id, "helped")] }, helpedNews(solve));
  const ariaLabel = `${t("I had help")}: ${solve.id}`;
  return button(t("I had help"), toggle, { className: "small", ariaLabel, ariaPressed: String(marks.length > 0) });
}
