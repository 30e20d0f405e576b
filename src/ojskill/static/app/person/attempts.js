// Looking things up among the person's attempts and marks. The server says how each attempt stands.

import { APP } from "../server.js";
import { currentAttempts, currentPerson } from "./answer.js";
import { claims } from "./marks.js";

/** @import { Attempt, TimedAttempt, Verdict } from "../types.js" */

/** @param {string} id @param {Verdict | Attempt["ending"]} [verdict] Any, if none is given. */
export const marksOn = (id, verdict) =>
  (currentPerson()?.marks ?? []).filter((mark) => mark.id === id && (!verdict || mark.verdict === verdict));

/** This is empty if the mark is in the fit itself. @param {Attempt} attempt */
export const startOf = (attempt) => marksOn(attempt.id, "started").filter((mark) => mark.time === attempt.started);

/** @param {string} id */
export const isSolved = (id) => Boolean(currentPerson()?.solves.id.includes(id));

/** @param {Attempt} attempt */
export const nameOf = (attempt) => `${attempt.started} ${attempt.id}`;

/** Only the judge can say that a problem is solved. A claim stops the clock until it does. @param {Attempt} attempt */
export const isClaimed = (attempt) => claims().includes(nameOf(attempt));

/** @param {Attempt} attempt @returns {attempt is TimedAttempt} */
const isUnended = (attempt) => ["open", "lapsed"].includes(attempt.ending) && startOf(attempt).length > 0;

export const unended = () => currentAttempts().filter(isUnended);

/** Undo, another tab or the terminal can leave several attempts open at once. Only the latest has a clock. */
export const onTheClock = () => unended().findLast((attempt) => attempt.running && !isClaimed(attempt));

// A fit learns of a verdict only when it is made again, which may be days later.
export function unanswered() {
  const timed = onTheClock();
  return unended().filter((attempt) => (isClaimed(attempt) ? APP.isJudge && !attempt.running : attempt !== timed));
}

/** @param {Attempt} attempt */
export const minutesOf = ({ started, ended }) => Math.max(Math.round((Number(ended) - Number(started)) / 60), 1);

/** @param {number} chance */
export const percent = (chance) => `${Math.min(Math.max(Math.round(100 * chance), 1), 99)}%`;
