// How a contest's date and result are worded, in the grid and on a person's page.

import { rowsOf } from "../../shared/data.js";
import { element } from "../../shared/dom.js";
import { difficultyMark } from "../../shared/problems.js";
import { t } from "../../shared/words.js";

/** @import { Named } from "../../shared/types.js" */
/** @import { Sitting, Sittings } from "./types.js" */

const DATES = new Intl.DateTimeFormat(document.documentElement.lang, { dateStyle: "medium" });

/** @param {number | null} time */
export const dateOf = (time) => (time === null ? "" : DATES.format(1000 * time));

/** Newest first. @param {Sittings} answer @returns {Sitting[]} */
export const sittingsIn = ({ sittings }) => ("title" in sittings ? rowsOf(sittings) : []);

/** @param {Named} contest */
export const contestLink = ({ title, url }) =>
  url ? element("a", { href: url, target: "_blank", rel: "noopener" }, title) : element("span", {}, title);

/** @param {Sitting} sitting */
export const performanceMark = ({ performance }) =>
  Object.assign(difficultyMark(performance), { title: t("Performance") });

/** @param {Sitting} sitting */
export const whenSat = ({ time, virtual }) => (virtual ? t("{date}, virtual", { date: dateOf(time) }) : dateOf(time));

/** @param {Sitting} sitting */
export const solvedWords = (sitting) =>
  sitting.expected === null
    ? t("Solved {solved} of {size}", sitting)
    : t("Solved {solved} of {size}, against {expected} expected", {
        ...sitting,
        expected: sitting.expected.toFixed(1),
      });
