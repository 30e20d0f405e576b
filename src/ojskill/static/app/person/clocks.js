// The attempts that have not ended: a clock for the latest that runs, and a question about each of the others.

import { button, byId, element, find } from "../../shared/dom.js";
import { problemLink } from "../../shared/problems.js";
import { t } from "../../shared/words.js";
import { clockText } from "../clock.js";
import { APP } from "../server.js";
import { ago } from "../status.js";
import { askForHandle, LACKS_ACCOUNT } from "./accounts.js";
import { cancel, claim, end, helpButton, tell } from "./actions.js";
import { currentAttempts, hidesDifficulty, redrawAttempts } from "./answer.js";
import { isSolved, minutesOf, nameOf, onTheClock, percent, unanswered, unended } from "./attempts.js";
import { now } from "./marks.js";
import { watch } from "./watch.js";

/** @import { TimedAttempt } from "../types.js" */

const MOST_QUESTIONS = 3; // at a time; the next appear as these are answered
const PAGE_TITLE = document.title;

/** The attempts that had not ended when last shown. @type {string[]} */
let awaited = [];
/** The one whose clock is shown. @type {TimedAttempt | undefined} */
let timed;

/** @param {TimedAttempt} attempt */
const elapsed = (attempt) => Math.max(now() - attempt.started, 0);

/** @param {TimedAttempt} attempt */
function endings(attempt) {
  const late = isSolved(attempt.id);
  const mayClaim = !late && (attempt.running || !APP.isJudge);
  const solved = () => {
    claim(attempt);
    watch();
  };
  return element(
    "div",
    { className: "answers" },
    ...(LACKS_ACCOUNT ? [button(t("Add my handle"), askForHandle)] : []),
    ...(mayClaim && !LACKS_ACCOUNT ? [button(t("I solved it"), solved)] : []),
    button(late ? t("I solved it later, unaided") : t("I gave up"), () => end(attempt, "gave-up")),
    button(t("I had help"), () => end(attempt, "helped")),
    button(attempt.running ? t("Undo start") : t("I never really tried"), () => cancel(attempt), { className: "link" }),
  );
}

/** @param {TimedAttempt} attempt @param {string} note */
const about = (attempt, note) =>
  element("div", { className: "about" }, problemLink(attempt), element("span", { className: "note" }, note));

/** @param {TimedAttempt} attempt */
function clockCard(attempt) {
  const chance = attempt.chance !== null && !hidesDifficulty() && percent(attempt.chance);
  const words = [
    chance && t("We give you {chance} within two hours.", { chance }),
    LACKS_ACCOUNT && t("The verdict can be seen only with your handle on {site}.", APP),
    APP.isJudge && !LACKS_ACCOUNT && t("Watching {site} for the verdict.", APP),
  ];
  return element(
    "div",
    { className: "attempt" },
    element("span", { className: "clock", role: "timer" }),
    about(attempt, words.filter(Boolean).join(" ")),
    endings(attempt),
    element("progress", { max: attempt.closes - attempt.started, ariaHidden: "true" }),
  );
}

/** @param {TimedAttempt} attempt */
function question(attempt) {
  const asked = t("You started this {when}. How did it go?", { when: ago(elapsed(attempt)) });
  return element("div", { className: "attempt card" }, about(attempt, asked), endings(attempt));
}

function showTimes() {
  const attempt = onTheClock();
  document.title = attempt ? `${clockText(elapsed(attempt))} ${attempt.id} · ${PAGE_TITLE}` : PAGE_TITLE;
  if (!attempt) return;
  find(byId("running"), ".clock").textContent = clockText(elapsed(attempt));
  find(byId("running"), "progress", HTMLProgressElement).value = elapsed(attempt);
}

export function showClocks() {
  timed = onTheClock();
  byId("running").replaceChildren(...(timed ? [clockCard(timed)] : []));
  byId("questions").replaceChildren(...unanswered().slice(-MOST_QUESTIONS).reverse().map(question));
  showTimes();
  const won = currentAttempts().find((attempt) => attempt.ending === "solved" && awaited.includes(nameOf(attempt)));
  awaited = unended().map(nameOf);
  if (!won) return;
  const words = t("Accepted! You solved {id} in {minutes} min.", { id: won.id, minutes: minutesOf(won) });
  tell(element("b", { className: "outcome solved" }, words), helpButton(won));
}

export function startClocks() {
  setInterval(() => {
    // Another tab may have stopped a clock.
    if (onTheClock() === timed) showTimes();
    else redrawAttempts();
    // The server ends an attempt, so it is asked as soon as one is due.
    if (unended().some((attempt) => attempt.running && now() > attempt.closes)) watch(true);
  }, 1000);
}
