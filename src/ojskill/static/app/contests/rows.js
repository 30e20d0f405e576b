// The grid itself. Rows are made as they come near the screen, since a judge has thousands.

import { byId, element, findAll } from "../../shared/dom.js";
import { t } from "../../shared/words.js";
import { cellsOf, columnsOf } from "./cells.js";
import { contestLink, dateOf, performanceMark, solvedWords } from "./results.js";
import { hidesDifficulty, state } from "./state.js";
import { startButton } from "./virtual.js";

/** @import { Round } from "./types.js" */

const BLOCK = 12; // rows that are made at once: about a screen
const MOST_COLUMNS = 8; // a longer contest wraps
const STOPS = "a, button";

/** @type {Round[]} */
let listed = [];
/** The grid is one stop for Tab, and this is where that lands. */
let place = { row: 0, stop: 0 };

const nearScreen = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) if (isIntersecting) fill(target);
  },
  { rootMargin: "1000px 0px" },
);

/** @param {Round} round */
export function forecastOf({ id, problems }) {
  const expected = hidesDifficulty() ? undefined : state.suited.get(id)?.toFixed(1);
  return expected ? t("Expect {expected} of {size}", { expected, size: problems.length }) : "";
}

/** @param {Round} round @param {number} at */
function row(round, at) {
  const sitting = state.sat.get(round.id);
  const result = sitting
    ? [element("span", { title: solvedWords(sitting) }, `${sitting.solved}/${sitting.size}`), performanceMark(sitting)]
    : [];
  const head = element(
    "div",
    { className: "head", role: "rowheader" },
    contestLink(round),
    element("span", { className: "note" }, element("span", {}, dateOf(round.time)), ...result, startButton(round)),
  );
  const cells = Object.assign(cellsOf(round), { role: "gridcell" });
  const made = element("div", { className: "round", role: "row", ariaRowIndex: String(at + 1) }, head, cells);
  for (const stop of findAll(made, STOPS)) stop.tabIndex = -1;
  return made;
}

/** @param {Element} block */
function fill(block) {
  if (block.childElementCount) return;
  nearScreen.unobserve(block);
  const first = BLOCK * Number(block.getAttribute("data-block"));
  block.append(...listed.slice(first, first + BLOCK).map((round, at) => row(round, first + at)));
}

/** @param {number} at */
function stopsIn(at) {
  const block = byId("rounds").children[Math.floor(at / BLOCK)];
  fill(block);
  return findAll(block.children[at % BLOCK], STOPS);
}

/** Makes the nearest stop the one for Tab, and gives it. @param {number} row @param {number} stop */
function moveTo(row, stop) {
  for (const old of findAll(byId("rounds"), '[tabindex="0"]')) old.tabIndex = -1;
  const at = Math.max(Math.min(row, listed.length - 1), 0);
  const stops = stopsIn(at);
  place = { row: at, stop: Math.max(Math.min(stop, stops.length - 1), 0) };
  stops[place.stop].tabIndex = 0;
  return stops[place.stop];
}

/** With `inPlace`, the reader stays where they were. @param {Round[]} rounds */
export function showRows(rounds, inPlace = false) {
  const grid = byId("rounds");
  const [hadFocus, heights] = [
    grid.contains(document.activeElement),
    [...grid.children].map((old) => old.clientHeight),
  ];
  listed = rounds;
  nearScreen.disconnect();
  const widths = rounds.map((round) => columnsOf(round).length).sort((a, b) => a - b);
  // One long contest must not narrow the cells of all the others.
  grid.style.setProperty("--columns", String(Math.min(widths[Math.floor(0.9 * widths.length)] ?? 1, MOST_COLUMNS)));
  grid.ariaRowCount = String(rounds.length);
  const blocks = Array.from({ length: Math.ceil(rounds.length / BLOCK) }, (_, at) => {
    const block = element("div", { role: "rowgroup" });
    block.dataset.block = String(at);
    if (inPlace && heights[at]) block.style.setProperty("--height", `${heights[at]}px`);
    nearScreen.observe(block);
    return block;
  });
  grid.replaceChildren(...(blocks.length ? blocks : [element("p", { className: "note" }, t("No contest matches."))]));
  if (!blocks.length) return;
  const stop = inPlace ? moveTo(place.row, place.stop) : moveTo(0, 0);
  if (hadFocus) stop.focus({ preventScroll: true });
}

export function startRows() {
  byId("rounds").addEventListener("focusin", ({ target }) => {
    const stop = /** @type {HTMLElement} */ (target);
    const at = Number(stop.closest(".round")?.ariaRowIndex) - 1;
    moveTo(at, stopsIn(at).indexOf(stop));
  });
  byId("rounds").onkeydown = (event) => {
    const { row, stop } = place;
    /** @type {Record<string, [number, number]>} */
    const moves = {
      ArrowLeft: [row, stop - 1],
      ArrowRight: [row, stop + 1],
      ArrowUp: [row - 1, stop],
      ArrowDown: [row + 1, stop],
      PageUp: [row - BLOCK, stop],
      PageDown: [row + BLOCK, stop],
      Home: [event.ctrlKey ? 0 : row, 0],
      End: [event.ctrlKey ? Infinity : row, Infinity],
    };
    if (!(event.key in moves) || event.altKey || event.metaKey) return;
    event.preventDefault();
    moveTo(...moves[event.key]).focus();
  };
}
