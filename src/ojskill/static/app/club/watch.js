// Keeping a contest's standings up to date, and saying how old they are. The time is the server's, not the browser's.

import { byId } from "../../shared/dom.js";
import { t } from "../../shared/words.js";
import { APP, ask } from "../server.js";
import { ago, sayStatus } from "../status.js";
import { period } from "./period.js";
import { timeText } from "./set.js";

/** @import { Status } from "../types.js" */

const LOOK = 4000; // milliseconds between looks at the server, which asks the judge at its own pace
const JUDGING = 120; // seconds after the end, within which a judge is taken to give its last verdicts
const LINGERING = 3600; // seconds after the end, in which a service that lags is still asked at the ordinary pace
const CLOSE_WATCH = 6 * 3600; // seconds before the end: all of an ICPC contest, but not a whole week of homework

/** What the standings were drawn from, and when that was by the browser's steady clock. */
let drawn = /** @type {{fetched: number, now: number, at: number} | null} */ (null);

/** When the oldest history was fetched. A fit has nothing to fetch. @param {Status} status */
const fetchedAt = ({ now, age }) => (age === null ? Infinity : Math.round(now - age));

function times() {
  const { since, until } = period();
  const now = drawn ? drawn.now + (performance.now() - drawn.at) / 1000 : NaN;
  const [start, end] = [Date.parse(since) / 1000, Date.parse(until) / 1000];
  return { start, end, now, isSettled: Boolean(drawn && drawn.fetched >= end + JUDGING) };
}

/** @param {number} seconds */
function clock(seconds) {
  const whole = Math.ceil(seconds);
  if (whole >= 2 * 86400) return t("{days} days", { days: Math.floor(whole / 86400) });
  return `${Math.floor(whole / 3600)}${new Date(whole * 1000).toISOString().slice(13, 19)}`;
}

function phase() {
  const { start, end, now, isSettled } = times();
  if (now < start) return t("Starts in {time}", { time: clock(start - now) });
  if (now < end) return t("{time} left", { time: clock(end - now) });
  if (now >= end) return isSettled ? t("Ended") : t("Ended. The last solves may still come in");
  return "";
}

function showTimes() {
  byId("phase").textContent = phase();
  if (!drawn || !APP.isJudge) return;
  const age = Math.max(Math.floor(times().now - drawn.fetched), 0);
  const when = age < 60 ? new Intl.RelativeTimeFormat(document.documentElement.lang).format(-age, "second") : ago(age);
  const time = timeText(new Date(1000 * drawn.fetched), { second: "2-digit" });
  byId("as-of").textContent = t("Every member's submissions were fetched at {time} or later ({when}).", { time, when });
}

/** Call it once the standings show what `status` told of, or with null once there are none. @param {Status | null} status */
export function noteDrawn(status) {
  drawn = status && { fetched: fetchedAt(status), now: status.now, at: performance.now() };
  showTimes();
}

/**
 * Looks out for solves closely from the start until every member has been fetched after the end.
 * @param {string[]} user The members.
 * @param {(status: Status) => Promise<unknown>} show
 * @param {AbortSignal} signal
 */
export function watch(user, show, signal) {
  let isLooking = false;
  let wasPending = false;
  async function look() {
    const { start, end, now, isSettled } = times();
    const status = await ask("status", { user, watched: now >= end - CLOSE_WATCH && !(now < start) && !isSettled });
    if (signal.aborted) return;
    sayStatus(status);
    if (status.ready && (status.pending || wasPending || fetchedAt(status) !== drawn?.fetched)) await show(status);
    wasPending = Boolean(status.pending);
  }
  async function lookIfDue() {
    const { start, end } = times();
    const isOn = drawn && (start || end) && !(drawn.fetched >= end + LINGERING);
    if (isLooking || document.hidden || !APP.isJudge || !isOn) return;
    isLooking = true;
    await look().catch((error) => byId("age").replaceChildren(error.message)); // the next may succeed
    isLooking = false;
  }
  const timers = [setInterval(lookIfDue, LOOK), setInterval(showTimes, 1000)];
  signal.addEventListener("abort", () => timers.map(clearInterval));
  document.addEventListener("visibilitychange", lookIfDue, { signal });
}
