// What goes with the day's list: the problems that were solved today, and how the last thirty days went.

import { rowsOf } from "../../shared/data.js";
import { byId, element } from "../../shared/dom.js";
import { problemLink } from "../../shared/problems.js";
import { t } from "../../shared/words.js";
import { APP } from "../server.js";

/** @import { Kind, Person, Picks } from "../types.js" */

const DAYS = 30;
const FULL_BAR = 3; // solves, at the least, so that a lone solve does not look like a big day

/** @param {Kind} kind */
export function kindMark(kind) {
  const words = { new: t("New"), review: t("Review"), upsolve: t("Upsolve") };
  return element("span", { className: `chip kind ${kind}` }, words[kind]);
}

/** @param {Picks} picks */
export function showDay({ done, month }) {
  const solves = rowsOf(done);
  byId("today").textContent = new Date().toLocaleDateString(document.documentElement.lang, { dateStyle: "full" });
  byId("done").hidden = !solves.length;
  byId("done-list").replaceChildren(...solves.map((solve) => element("li", {}, problemLink(solve))));
  byId("month").hidden = !month;
  byId("month-words").textContent = month.replaceAll("。 ", "。");
}

/** A bar for each day's solves. A fit says nothing of the days since it was made. @param {Person} person */
export function showActivity({ solves }) {
  const midnights = Array.from({ length: DAYS + 1 }, (_, at) => new Date().setHours(24 * (at + 1 - DAYS), 0, 0, 0));
  const days = midnights.slice(0, DAYS).map((start, at) => ({
    date: new Date(start).toLocaleDateString(document.documentElement.lang, { dateStyle: "medium" }),
    solved: solves.time.filter((time) => time !== null && time >= start && time < midnights[at + 1]).length,
  }));
  const most = Math.max(...days.map((day) => day.solved));
  byId("activity").hidden = !(APP.isJudge && most);
  byId("activity").replaceChildren(
    ...days.map(({ date, solved }) => {
      const bar = element("i", { title: `${date}: ${solved}`, className: solved ? "active" : "" });
      bar.style.height = `${(100 * solved) / Math.max(most, FULL_BAR)}%`;
      return bar;
    }),
  );
}
