// Waiting for histories to be fetched, and saying how that is going.

import { button, byId, element, find } from "../shared/dom.js";
import { t } from "../shared/words.js";
import { APP, ask } from "./server.js";

/** @import { Content } from "../shared/types.js" */
/** @import { Status } from "./types.js" */

const SLOWEST_POLL = 2000; // milliseconds: the slowest judge's pace

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

/** @param {Content[]} words */
export function say(...words) {
  byId("status").replaceChildren(...words.flatMap((part) => [" ", part]).slice(1));
  byId("status").hidden = !words.length;
}

const tryAgain = () => button(t("Try again"), () => location.reload());

/** How many tasks keep each region busy. @type {Map<HTMLElement, number>} */
const tasks = new Map();

/** @param {HTMLElement} region @param {number} more */
function countTasks(region, more) {
  tasks.set(region, (tasks.get(region) ?? 0) + more);
  region.ariaBusy = String(Boolean(tasks.get(region)));
}

/**
 * Runs `work` with `region` marked as busy, and has `explain` show whatever stops it.
 * @param {HTMLElement} region
 * @param {() => Promise<unknown>} work
 * @param {(message: string) => void} explain
 */
export async function busy(region, work, explain = (message) => say(message, tryAgain())) {
  countTasks(region, 1);
  await work().catch((error) => explain(error.message));
  countTasks(region, -1);
}

/** @param {number} seconds */
export function ago(seconds) {
  const units = { day: 86400, hour: 3600, minute: 60 };
  const unit = /** @type {const} */ (["day", "hour", "minute"]).find((name) => seconds >= units[name]);
  if (!unit) return t("just now");
  return new Intl.RelativeTimeFormat(document.documentElement.lang).format(-Math.floor(seconds / units[unit]), unit);
}

function startAgain() {
  const query = new URLSearchParams({ source: APP.source, handle: APP.handle });
  return element("a", { href: `/?${query}` }, t("Start again"));
}

/** @param {string} site @param {string[]} names */
export const noSuchUser = (site, ...names) =>
  t("{site} has no user {names}. Check the spelling.", { site, names: names.map((name) => `“${name}”`).join(", ") });

/** @param {Status} status */
export function sayStatus(status) {
  const { ready, known, unknown, pending, age, missing, stale } = status;
  const site = APP.judges[status.judge] ?? APP.site;
  const trouble = status.failed
    ? t("{site} is not answering.", { site })
    : status.turned_away && t("Many histories are waiting to be fetched from {site}.", { site });
  const fetched =
    age !== null && (age < 60 ? t("History fetched just now.") : t("History fetched {when}.", { when: ago(age) }));
  const checking = ready && pending && t("Checking for news…");
  byId("age").textContent = [fetched, checking].filter(Boolean).join(" ");

  /** @type {Content[]} */
  const words = unknown.length ? [noSuchUser(site, ...unknown)] : [];
  if (unknown.length && !known.length && APP.handle) words.push(startAgain());
  if (!ready && pending) {
    const stage = pending.ahead
      ? t("Waiting for {site}: {ahead} ahead in the queue", { site, ...pending })
      : pending.stage;
    const why = t("A first visit reads the whole history, at the judge's pace. Later visits are quick.");
    words.push(element("b", {}, `${stage || site}…`), element("progress"), element("span", { className: "note" }, why));
  } else if (!ready) {
    words.push(`${trouble} ${t("Try again in {seconds} seconds.", { seconds: status.retry_after })}`, tryAgain());
  } else if (missing.length || (stale.length && stale.length < known.length)) {
    const names = [...missing, ...stale].join(", ");
    const rest = status.judge && missing.length ? t("Until it does, only the other judges count.") : "";
    words.push(t("{site} did not answer for {names}.", { site, names }), rest, tryAgain());
  } else if (status.unstored) words.push(t("The server cannot use its database or a bank. Its log says why."));
  else if (trouble) words.push([trouble, t("This is what was stored."), fetched].filter(Boolean).join(" "));
  say(...words);
}

/**
 * Calls `show` as soon as something is stored for these handles, and again when a fetch has brought more.
 * @param {string[]} handles
 * @param {(status: Status) => Promise<unknown>} show
 * @param {AbortSignal} [signal] Says that the page has moved on to another question.
 */
export async function load(handles, show, signal) {
  /** @type {Status | undefined} */
  let latest;
  let pause = 100;
  /** Where some of several could not be fetched, the others are still shown. @param {Status} status */
  const isDrawable = ({ ready, pending, known }) =>
    handles.length ? (ready || (!pending && known.length < handles.length)) && known.length > 0 : ready;
  // The bar of a first fetch stays until there is something to see in its place.
  const hasBar = () => byId("status").querySelector("progress");
  const poll = async () => {
    if (latest) {
      pause = Math.min(1.4 * pause, SLOWEST_POLL);
      await sleep(pause);
    }
    latest = await ask("status", { user: handles });
    if (!signal?.aborted && !(isDrawable(latest) && hasBar())) sayStatus(latest);
    return latest;
  };
  /** @param {(status: Status) => boolean} isEnough */
  const drawOnce = async (isEnough) => {
    let status = await poll();
    while (status.pending && !isEnough(status) && !signal?.aborted) status = await poll();
    if (signal?.aborted) return;
    if (isDrawable(status)) await show(status);
    if (hasBar()) sayStatus(status);
  };
  await busy(find(document, "main"), () => drawOnce((status) => status.ready));
  if (latest?.pending && !signal?.aborted) await busy(byId("age"), () => drawOnce(() => false));
}
