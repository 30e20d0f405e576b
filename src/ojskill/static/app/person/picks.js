// The day's list, the three levels and the problems to upsolve, with the choices that shape them.

import { button, byId, element, find, findAll, showNotes } from "../../shared/dom.js";
import { pickItem, showPickList } from "../../shared/problems.js";
import { t } from "../../shared/words.js";
import { remember } from "../memory.js";
import { busy } from "../status.js";
import { skip, start, tell } from "./actions.js";
import { hidesDifficulty, redrawAttempts, refresh } from "./answer.js";
import { onTheClock } from "./attempts.js";
import { kindMark, showDay } from "./day.js";
import { showFilters, startFilters } from "./filters.js";

/** @import { Pick } from "../../shared/types.js" */
/** @import { Picks } from "../types.js" */

/** @param {Pick} pick @param {HTMLElement} card @param {number} place */
function pickButtons(pick, card, place) {
  const skipped = async () => {
    await skip(pick);
    const buttons = findAll(card, ".skip");
    buttons[Math.min(place, buttons.length - 1)]?.focus({ preventScroll: true });
  };
  return element(
    "span",
    { className: "actions" },
    button(t("Start"), () => start(pick), {
      className: "small start",
      value: pick.id,
      ariaLabel: t("Start {id}", pick),
    }),
    button(t("Skip"), skipped, { className: "small skip", ariaLabel: t("Skip {id}", pick) }),
  );
}

export function showRunningPicks() {
  const running = onTheClock();
  document.body.classList.toggle("attempting", Boolean(running));
  for (const each of findAll(document, ".start")) {
    const isRunning = running?.id === each.getAttribute("value");
    each.classList.toggle("running", isRunning);
    each.textContent = isRunning ? t("Running") : t("Start");
  }
}

/** @param {Picks} picks @param {boolean} timed */
export function showPicks(picks, timed) {
  const [{ today, lists, contests, caveats }, day] = [picks, byId("day")];
  showPickList(day, today, (pick, at) => {
    const item = pickItem(pick, pickButtons(pick, day, at));
    item.prepend(kindMark(pick.kind));
    return item;
  });
  showDay(picks);
  showFilters(picks);
  for (const card of findAll(document, "[data-list]")) {
    const list = lists[String(card.dataset.list)];
    card.hidden = !list;
    if (!list) find(card, "ol").replaceChildren();
    else showPickList(card, list, (pick, at) => pickItem(pick, pickButtons(pick, card, at)));
  }
  find(document, "[data-list=upsolve]").hidden = !lists.upsolve.picks.id.length;
  showNotes(byId("caveats"), caveats);
  showRunningPicks();
  byId("upsolve-from").textContent = contests
    ? t("Unsolved problems of contests that you entered or began.")
    : t("Problems that you tried and have not solved yet.");
  find(document, "label:has(#minutes)").hidden = !timed;
  byId("meaning").hidden = !timed || hidesDifficulty();
  const time = byId("minutes", HTMLSelectElement).selectedOptions[0]?.text;
  byId("meaning").textContent = t("A chance is that of solving the problem unaided within {time}.", { time });
}

export function startPicks() {
  const [hide, minutes] = [byId("hide", HTMLInputElement), byId("minutes", HTMLSelectElement)];
  const follow = () => {
    redrawAttempts();
    // A failure is told in the dock, since the reader may be far below the top of the page.
    busy(find(document, ".picks"), refresh, tell);
  };
  startFilters(follow);
  hide.onchange = () => {
    remember("hide-difficulty", hide.checked);
    follow();
  };
  minutes.onchange = () => {
    remember("minutes", Number(minutes.value));
    follow();
  };
}
