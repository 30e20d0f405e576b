// A club's page. The address names the members and the set's problems, so a shared link is that set's standings.

import * as address from "../shared/address.js";
import { byId, find, showNotes } from "../shared/dom.js";
import { t } from "../shared/words.js";
import { showMembers } from "./club/members.js";
import { showSet } from "./club/set.js";
import { startNavigation } from "./navigation.js";
import { APP, ask, handlesIn, todaysSeed } from "./server.js";
import { busy, load, say } from "./status.js";

const REFRESH = 60_000; // milliseconds between looks at the standings while a contest runs
const PERIOD = ["since", "until"];

const controls = address.controlsIn(byId("roster"), "[name]");
const setIds = () => address.getAll("problem");

/** The value that the server wrote into the form. @param {address.Control} control */
const usual = (control) =>
  control instanceof HTMLSelectElement ? find(control, "[selected]", HTMLOptionElement).value : control.defaultValue;

/** @param {string} name */
const chosen = (name) => address.get(name) || usual(address.controlsIn(byId("roster"), `[name=${name}]`)[0]);

/**
 * The link of an earlier set stands for its problems, and for those that it left out in its turn.
 * @param {string} text
 * @returns {string[]}
 */
function skipsIn(text) {
  /** @param {string} line */
  const idsOf = (line) => {
    if (!/^https?:.*\/club\?/.test(line)) return [line];
    const query = new URLSearchParams(line.slice(line.indexOf("?")));
    return [...skipsIn(query.get("skip") ?? ""), ...query.getAll("problem")];
  };
  const lines = text.split("\n").map((line) => line.trim());
  return [...new Set(lines.filter(Boolean).flatMap(idsOf))];
}

/** @type {string[]} */
let members = []; // the handles that the address names

/** @param {string[]} known @returns {Promise<void>} */
async function showClub(known) {
  const asked = address.search();
  const period = Object.fromEntries(PERIOD.filter(address.get).map((name) => [name, address.get(name)]));
  const skip = setIds().length ? [] : skipsIn(address.get("skip"));
  const most = Number(find(byId("roster"), "[name=skip]").dataset.most);
  if (skip.length > most) throw new Error(t("At most {most} problems can be left out. Delete the oldest.", { most }));
  const picking = { n: chosen("n"), level: chosen("level"), team: Boolean(address.get("team")), skip };
  const seed = Number(address.get("seed"));
  const club = await ask("club", { user: known, problem: setIds(), seed, ...picking, ...period });
  if (asked !== address.search()) return showClub(known); // the reader has moved on meanwhile
  byId("content").hidden = false;
  if (club.set) address.set({ problem: club.set.problems.id });
  showMembers(club);
  showSet(club, known, period);
  const names = members.filter((name) => !known.includes(name) || club.absent.includes(name)).join(", ");
  showNotes(byId("absent"), names ? [t("Not shown, and not counted in a new set: {names}.", { names })] : []);
  showNotes(byId("caveats"), club.caveats);
}

async function openClub() {
  members = address.get("users") ? await handlesIn(address.get("users")) : [];
  for (const name of PERIOD) {
    // The address holds an instant, and its box shows it in the reader's own time.
    const [box, time] = [byId(name, HTMLInputElement), new Date(address.get(name))];
    if (box !== document.activeElement) box.valueAsNumber = time.getTime() - time.getTimezoneOffset() * 60_000;
  }
  if (members.length > APP.mostMembers) {
    say(t("That is {count} handles. A club has at most {most}.", { count: members.length, most: APP.mostMembers }));
  } else if (members.length) {
    if (!address.get("seed")) address.set({ seed: todaysSeed() });
    await load(members, ({ known }) => showClub(known));
  } else byId("content").hidden = true;
}

const follow = () => busy(byId("roster"), openClub);

/** The page changes in place, so that the reader keeps their place in it. @param {address.Changes} changes */
const pickAnew = (changes) => address.go({ problem: [], since: "", until: "", ...changes }, { step: true });

startNavigation();
byId("roster").onsubmit = (event) => {
  event.preventDefault();
  const typed = Object.fromEntries(controls.map((control) => [control.name, address.valueIn(control)]));
  pickAnew({ ...typed, skip: skipsIn(typed.skip).join("\n") });
};
byId("another").onclick = () => pickAnew({ seed: Number(address.get("seed")) + 1 });
byId("next").onclick = () => pickAnew({ skip: [...skipsIn(address.get("skip")), ...setIds()].join("\n") });
for (const name of PERIOD) {
  const box = byId(name, HTMLInputElement);
  box.onchange = () => {
    address.set({ [name]: box.value && new Date(box.value).toISOString() });
    follow();
  };
}
addEventListener("popstate", () => {
  for (const control of controls) address.fillIn(control, usual(control));
  follow();
});
setInterval(() => {
  if (!document.hidden && Date.parse(address.get("until")) > Date.now() - REFRESH) follow();
}, REFRESH);

// Whatever was typed while the page loaded is kept.
for (const control of controls) {
  if (address.valueIn(control) === usual(control) || address.isCheckbox(control))
    address.fillIn(control, usual(control));
}
follow();
