// The latest contests on a person's page. They are asked for apart, so that the day's list need not wait for them.

import { byId, element, find } from "../../shared/dom.js";
import { t } from "../../shared/words.js";
import { contestLink, performanceMark, sittingsIn, solvedWords, whenSat } from "../contests/results.js";
import { APP, ask } from "../server.js";
import { busy } from "../status.js";
import { brought } from "./marks.js";

/** @import { Sitting } from "../contests/types.js" */

/** @param {Sitting} sitting */
function item(sitting) {
  const note = element("span", { className: "note" }, `${whenSat(sitting)} · ${solvedWords(sitting)}`);
  return element("li", { className: "pick" }, contestLink(sitting), performanceMark(sitting), note);
}

export function showContests() {
  const card = byId("contests");
  const [note, link] = [find(card, ".note"), find(card, ".heading a", HTMLAnchorElement)];
  link.search = String(new URLSearchParams({ user: APP.handle }));
  const work = async () => {
    const answer = await ask("sittings", { user: APP.handle }, brought());
    const sittings = sittingsIn(answer);
    card.hidden = !answer.hasContests;
    note.textContent = sittings.length
      ? t("The figure is your performance: the contest level that this one result suggests.")
      : t("No contest yet. A past one, against the clock, is the surest test of your skill.");
    if (answer.virtual?.phase === "running") note.textContent = t("Your virtual {title} is running.", answer.virtual);
    find(card, "ol").replaceChildren(...sittings.map(item));
  };
  busy(card, work, (message) => note.replaceChildren(message));
}
