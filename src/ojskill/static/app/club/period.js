// A set's start, end and penalty. The address holds instants, and the boxes show them in the reader's own zone.

import * as address from "../../shared/address.js";
import { byId } from "../../shared/dom.js";
import { t } from "../../shared/words.js";

const ENDS = ["since", "until"];
const NAMES = [...ENDS, "penalty"];

let length = NaN; // milliseconds, when both boxes last had a time

/** @param {string} name */
const box = (name) => byId(name, HTMLInputElement);

/** As a box holds it. @param {Date} time */
export const localTime = (time) =>
  new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().replace(/(:00)?\.\d+Z$/, "");

/** In milliseconds, or NaN. @param {string} name */
const instant = (name) => Date.parse(address.get(name));

/** Why each box cannot be used, or "". @returns {Record<string, string>} */
function faults() {
  const [since, until] = ENDS.map((name) => {
    const isUnread = box(name).validity.badInput || (address.get(name) && Number.isNaN(instant(name)));
    return isUnread ? t("Give both a day and a time.") : "";
  });
  const { valid } = box("penalty").validity;
  const lacksStart = address.get("penalty") && Number.isNaN(instant("since"));
  return {
    since,
    until: instant("until") <= instant("since") ? t("The end must come after the start.") : until,
    penalty: valid
      ? lacksStart
        ? t("Penalty time counts from the start, so give one.")
        : ""
      : t("Give whole minutes, from 0 to {most}.", { most: box("penalty").max }),
  };
}

function showFaults() {
  for (const [name, fault] of Object.entries(faults())) {
    byId(`${name}-fault`).textContent = fault;
    box(name).ariaInvalid = String(Boolean(fault));
  }
}

/** What the standings are asked with: whatever is given and has no fault. @returns {Record<string, string>} */
export function period() {
  const found = faults();
  const usable = NAMES.filter((name) => address.get(name) && !found[name]);
  /** @param {string} name */
  const value = (name) => (name === "penalty" ? box(name).value : new Date(instant(name)).toISOString());
  return Object.fromEntries(usable.filter(value).map((name) => [name, value(name)]));
}

export function fillPeriod() {
  for (const name of ENDS) box(name).value = Number.isNaN(instant(name)) ? "" : localTime(new Date(instant(name)));
  box("penalty").value = address.get("penalty");
  length = instant("until") - instant("since");
  showFaults();
}

/** Gives a contest its hours: from the start in the address, or else from `now`. @param {number} now @param {number} seconds */
export function schedule(now, seconds) {
  const start = instant("since") || Math.floor(now / 60) * 60_000;
  address.set({ since: new Date(start).toISOString(), until: new Date(start + 1000 * seconds).toISOString() });
  fillPeriod();
}

/** @param {() => void} follow Is called after each change. */
export function startPeriod(follow) {
  for (const name of NAMES) {
    box(name).onchange = () => {
      const { value } = box(name);
      address.set({ [name]: name === "penalty" ? value : value && new Date(value).toISOString() });
      // A past contest keeps its length when its start is moved.
      if (name === "since" && address.get("contest") && value && length > 0) {
        address.set({ until: new Date(instant("since") + length).toISOString() });
        box("until").value = localTime(new Date(instant("until")));
      }
      length = instant("until") - instant("since") || length;
      showFaults();
      follow();
    };
    // A day without a time has no value, so nothing tells of it until the reader leaves the box or presses Enter.
    box(name).onblur = showFaults;
    box(name).onkeydown = ({ key }) => {
      if (key === "Enter") showFaults();
    };
  }
  fillPeriod();
}
