// Sitting a past contest: its start, its clock, and the wait for its last verdicts.

import { button, byId, element, findAll } from "../../shared/dom.js";
import { t } from "../../shared/words.js";
import { clockText } from "../clock.js";
import { changeMarks, now } from "../person/marks.js";
import { APP, ask } from "../server.js";
import { busy, sayStatus, sleep } from "../status.js";
import { refresh, state } from "./state.js";

/** @import { MarkChanges } from "../types.js" */
/** @import { Round } from "./types.js" */

const WATCH_MILLISECONDS = 10_000; // between looks at the server, which asks the judge at its own pace
const PAGE_TITLE = document.title;

let watching = false;

/** @param {string} words */
const tell = (words) => byId("told").replaceChildren(words);

/** One thing is done at a time, so that a double click does not make two marks. @param {MarkChanges} changes */
async function change(changes) {
  if (byId("briefs").ariaBusy === "true") return;
  tell("");
  const work = async () => {
    await changeMarks(changes);
    await refresh();
    byId("latest").focus({ preventScroll: true });
    scrollTo({ top: 0 });
  };
  await busy(byId("briefs"), work, tell);
}

/** A team's work is no test of one member, so several handles sit a contest on the club's page. @param {Round} round */
export function startButton({ id, title, minutes }) {
  const names = state.members.map(({ name }) => name);
  if (!minutes || !names.length || state.grid?.virtual?.phase === "running") return "";
  const ariaLabel = t("Start {title} as a virtual contest of {minutes} minutes", { title, minutes });
  const properties = { className: "small sit", ariaLabel, title: ariaLabel };
  const asClub = new URLSearchParams({ users: names.join(","), contest: id });
  const start = () =>
    names.length > 1
      ? location.assign(`/${encodeURIComponent(APP.source)}/club?${asClub}`)
      : change({ add: [{ problem: id, time: now(), verdict: "started" }] });
  return button(t("Start"), start, properties);
}

export const cancelButton = () =>
  button(t("Undo start"), () => change({ remove: state.grid?.starts }), { className: "link" });

export const clock = () => element("span", { className: "clock", role: "timer" });

export function showTime() {
  const virtual = state.grid?.virtual;
  const left = virtual?.phase === "running" ? clockText(Math.max(virtual.closes - now(), 0)) : "";
  for (const each of findAll(byId("latest"), ".clock")) each.textContent = left;
  document.title = left ? `${left} ${virtual?.id} · ${PAGE_TITLE}` : PAGE_TITLE;
}

/** Asks for news of the members. While a contest is on, the judge is asked as often as it allows. */
async function look() {
  const [user, phase] = [state.members.map(({ name }) => name), state.grid?.virtual?.phase];
  if (watching || !user.length) return;
  watching = true;
  const query = { user, watched: phase === "running" || phase === "awaited" };
  try {
    let status = await ask("status", query);
    while (status.pending) {
      await sleep(500);
      status = await ask("status", query);
    }
    sayStatus(status);
    await refresh();
  } catch (error) {
    byId("age").textContent = /** @type {Error} */ (error).message; // the next look may succeed
  }
  watching = false;
}

export function startWatching() {
  let lastLook = Date.now();
  setInterval(() => {
    showTime();
    const virtual = state.grid?.virtual;
    const isOver = virtual?.phase === "running" && now() >= virtual.closes;
    const isOn = APP.isJudge && virtual && virtual.phase !== "void";
    if (!(isOver || (isOn && Date.now() - lastLook >= WATCH_MILLISECONDS))) return;
    lastLook = Date.now();
    look();
  }, 1000);
  addEventListener("focus", look);
  document.addEventListener("visibilitychange", () => document.hidden || look());
}
