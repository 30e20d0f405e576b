// A club's page. The address names the members and the set's problems, so a shared link is that set's standings.

import * as address from "../shared/address.js";
import { button, byId, find, showNotes } from "../shared/dom.js";
import { t } from "../shared/words.js";
import { showOffers } from "./club/contests.js";
import { earlierLines } from "./club/earlier.js";
import { showMembers } from "./club/members.js";
import { fillPeriod, period, schedule, startPeriod } from "./club/period.js";
import { showSet, showTerm } from "./club/set.js";
import { noteDrawn, watch } from "./club/watch.js";
import { startNavigation } from "./navigation.js";
import { APP, ask, handlesIn, todaysSeed } from "./server.js";
import { busy, load, say } from "./status.js";

/** @import { Status } from "./types.js" */

const NO_SET = { problem: [], contest: "" };

const controls = address.controlsIn(byId("roster"), "[name]");
const setIds = () => address.getAll("problem");

/** The value that the server wrote into the form. @param {address.Control} control */
function usual(control) {
  if (control instanceof HTMLSelectElement) return find(control, "[selected]", HTMLOptionElement).value;
  return control.defaultValue;
}

/** @param {string} name */
const chosen = (name) => address.get(name) || usual(address.controlsIn(byId("roster"), `[name=${name}]`)[0]);

/** What each part of the page was last drawn from. @type {Map<string, string>} */
const shown = new Map();

/** A part that has not changed is left alone, with the reader's focus and selection in it. */
function redraw(/** @type {string} */ part, /** @type {unknown} */ data, /** @type {() => void} */ draw) {
  const text = JSON.stringify(data);
  if (shown.get(part) !== text) draw();
  shown.set(part, text);
}

/** @param {string[]} members @param {Status} status @param {AbortSignal} signal @returns {Promise<void>} */
async function showClub(members, status, signal) {
  const { known, stale, pending } = status;
  const offers = !pending && !shown.has("offers"); // they take time, which a running contest should not spend again
  const club = await ask("club", {
    user: known,
    problem: setIds(),
    // A set that was drawn from old histories could hold problems that have been solved since.
    draw: !pending,
    contest: address.get("contest"),
    offers,
    seed: Number(address.get("seed")),
    n: chosen("n"),
    level: chosen("level"),
    team: Boolean(address.get("team")),
    skip: earlierLines(address.get("skip")),
    utc_offset: -60 * new Date().getTimezoneOffset(),
    ...period(),
  });
  if (signal.aborted) return;
  byId("content").hidden = false;
  if (club.set && !setIds().length) {
    address.set({ problem: club.set.problems.id });
    if (club.contest && !address.get("until")) {
      schedule(status.now, club.contest.seconds);
      return showClub(members, status, signal);
    }
  }
  if (!club.set && pending) club.setNotes.push(t("The set is drawn once every member's history is up to date."));
  redraw("members", [club.members, club.curves, club.weekEnds, stale], () => showMembers(club, stale));
  redraw("set", [club.set, club.set ? "" : club.setNotes, known, period()], () => showSet(club, known, period()));
  redraw("term", club.term, () => showTerm(club.term));
  if (offers) redraw("offers", club.offers, () => showOffers(club.offers, takeContest));
  noteDrawn(club.set && status);
  const names = members.filter((name) => !known.includes(name) || club.absent.includes(name)).join(", ");
  showNotes(byId("absent"), names ? [t("Not shown, and not counted in a new set: {names}.", { names })] : []);
  showNotes(byId("caveats"), club.caveats);
  byId("skip-fault").textContent = club.skipNotes.join(" ");
  if (club.skipNotes.length) byId("earlier", HTMLDetailsElement).open = true;
}

/** @param {AbortSignal} signal @returns {Promise<boolean>} Whether there is anything to show. */
async function openClub(signal) {
  const members = address.get("users") ? await handlesIn(address.get("users")) : [];
  if (members.length > APP.mostMembers) {
    say(t("That is {count} handles. A club has at most {most}.", { count: members.length, most: APP.mostMembers }));
  }
  if (signal.aborted || !members.length || members.length > APP.mostMembers) return false;
  if (!address.get("seed")) address.set({ seed: todaysSeed() });
  let [isAsked, isShown] = [false, false];
  /** @param {Status} status */
  const show = async (status) => {
    isAsked = true;
    await showClub(members, status, signal);
    isShown = true;
  };
  await load(members, show, signal);
  // The form keeps the set, so a link with a problem that is unknown needs a way out.
  if (isAsked && !isShown && setIds().length) byId("status").append(" ", button(t("Another set"), takeAnother));
  if (!signal.aborted) watch(members, show, signal);
  return isShown;
}

let question = new AbortController();

function follow() {
  question.abort();
  question = new AbortController();
  const { signal } = question;
  shown.clear();
  busy(byId("roster"), async () => {
    // What is on the page is the last club's, so it goes if this one has nothing to put in its place.
    if (!(await openClub(signal)) && !signal.aborted) byId("content").hidden = true;
  });
}

/** The form as it stands, with whatever has been typed since it was sent. @returns {Record<string, string>} */
function typed() {
  const values = Object.fromEntries(controls.map((control) => [control.name, address.valueIn(control)]));
  return { ...values, skip: earlierLines(values.skip).join("\n") };
}

/** The page changes in place, so that the reader keeps their place in it. @param {address.Changes} changes */
function send(changes) {
  if (byId("roster", HTMLFormElement).reportValidity()) address.go({ ...typed(), ...changes }, { step: true });
}

/** What starts a new set, and puts this one among the earlier ones. */
function afterThisSet() {
  const link = new URLSearchParams(address.search());
  link.delete("skip"); // the form has those, as they have been edited
  const lines = [typed().skip, setIds().length ? `${location.origin}${location.pathname}?${link}` : ""];
  return { ...NO_SET, since: "", until: "", skip: earlierLines(lines.join("\n")).join("\n") };
}

function takeAnother() {
  send({ ...NO_SET, seed: Number(address.get("seed")) + 1 });
}

/** @param {string} contest */
function takeContest(contest) {
  const isPlanned = Date.parse(address.get("since")) > Date.now();
  const wasPlayed = byId("standings").querySelector(".result:not(.is-before)");
  send({ ...(wasPlayed && afterThisSet()), problem: [], contest, until: "", since: isPlanned && address.get("since") });
  byId("another").focus(); // the button that was pressed is about to go, and the set is what the reader wants to see
  byId("another").scrollIntoView();
}

startNavigation();
startPeriod(follow);
byId("roster").onsubmit = (event) => {
  event.preventDefault();
  // A corrected handle or a latecomer changes no set.
  const form = typed();
  const aimsAlike = form.n === chosen("n") && form.level === chosen("level") && form.team === address.get("team");
  const listed = form.skip === address.get("skip") ? [] : form.skip.split(/[\s,]+/);
  send(aimsAlike && !setIds().some((id) => listed.includes(id)) ? {} : NO_SET);
};
byId("another").onclick = takeAnother;
byId("next").onclick = () => send({ ...afterThisSet(), penalty: "" });
addEventListener("popstate", () => {
  for (const control of controls) address.fillIn(control, usual(control));
  fillPeriod();
  follow();
});

// Whatever was typed while the page loaded is kept.
for (const control of controls) {
  if (address.valueIn(control) === usual(control) || address.isCheckbox(control))
    address.fillIn(control, usual(control));
}
// Those who follow the link of a contest come for its problems and its standings.
if (address.get("until") || address.get("contest")) byId("curves").before(byId("members"));
follow();
