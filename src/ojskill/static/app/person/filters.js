// The tag, the date and the pasted list that narrow every list of picks. The browser remembers them for each source.

import { button, byId, element, find, findAll, showNotes } from "../../shared/dom.js";
import { count, t } from "../../shared/words.js";
import { recall, remember } from "../memory.js";
import { APP } from "../server.js";

/** @import { Filters, Picks } from "../types.js" */

const NONE = { tag: "", since: "", only: "" };
const NAMES = /** @type {(keyof Filters)[]} */ (Object.keys(NONE));
const CONTROLS = {
  tag: byId("tag", HTMLSelectElement),
  since: byId("since", HTMLInputElement),
  only: byId("only", HTMLTextAreaElement),
};

/** @returns {Filters} */
export const chosenFilters = () => ({ ...NONE, ...recall(`filters:${APP.source}`, NONE) });

/** What the controls were last set to. They are set again only when that changes, so that no typing is lost. */
let filled = NONE;

/** @type {() => void} */
let follow;

/** @param {Partial<Filters>} changes */
function choose(changes) {
  remember(`filters:${APP.source}`, { ...chosenFilters(), ...changes });
  follow();
}

/** @param {keyof Filters} name */
function showFault(name, fault = "") {
  byId(`${name}-fault`).textContent = fault;
  CONTROLS[name].ariaInvalid = String(Boolean(fault));
  if (fault && name === "only") byId("own-list", HTMLDetailsElement).open = true;
}

/** A remembered filter must not shape the day's list unseen. @param {Filters} used */
function showInUse({ tag, since, only }) {
  const names = [tag, since && t("released since {day}", { day: since }), only && t("your list")].filter(Boolean);
  const clear = () => {
    choose(NONE);
    byId("day").focus({ preventScroll: true });
  };
  byId("in-use").hidden = !names.length;
  byId("in-use").replaceChildren(
    ...names.map((name) => element("span", { className: "chip" }, name)),
    button(t("Clear filters"), clear, { className: "link" }),
  );
  byId("own-list").classList.toggle("used", Boolean(only));
}

/** @param {Picks} picks */
export function showFilters({ today, tags, faults, unknown }) {
  const [chosen, menu] = [chosenFilters(), CONTROLS.tag];
  const offered = [...new Set([...tags, chosen.tag].filter(Boolean))];
  menu.replaceChildren(menu.options[0], ...offered.map((name) => new Option(name, name)));
  menu.value = chosen.tag;
  find(document, "#filters > :has(#tag)").hidden = !offered.length;
  const used = { ...chosen };
  for (const name of NAMES) {
    if (chosen[name] !== filled[name] && chosen[name] !== CONTROLS[name].value) CONTROLS[name].value = chosen[name];
    showFault(name, faults[name]);
    if (faults[name]) used[name] = "";
  }
  filled = chosen;
  showNotes(byId("list-notes"), used.only ? [...today.notes, ...unknown] : []);
  showInUse(used);
}

/** @param {() => void} onChange */
export function startFilters(onChange) {
  const { tag, since, only } = CONTROLS;
  follow = onChange;
  tag.onchange = () => choose({ tag: tag.value });
  // A year passes through 0002, 0020 and 0202 as it is typed, so a fault is told only once the reader has left.
  since.onchange = () => since.validity.valid && choose({ since: since.value });
  since.onblur = () => since.validity.valid || showFault("since", t("That is not a date that can be used."));
  const [use, drop] = findAll(byId("own-list"), "button");
  use.onclick = () =>
    only.value.length > APP.longestList
      ? showFault("only", t("A list has at most {most} characters.", { most: count(APP.longestList) }))
      : choose({ only: only.value.trim() });
  drop.onclick = () => {
    only.value = "";
    showFault("only");
    choose({ only: "" });
  };
  since.oninput = () => showFault("since");
  only.oninput = () => showFault("only");
}
