// The grid of contests by problems, for one handle or a team.

import * as address from "../shared/address.js";
import { button, byId, find, showNotes } from "../shared/dom.js";
import { folded, t } from "../shared/words.js";
import { showLatest, showNext } from "./contests/briefs.js";
import { legend } from "./contests/cells.js";
import { showRows, startRows } from "./contests/rows.js";
import { drawWith, hidesDifficulty, refresh, roundNamed, state } from "./contests/state.js";
import { startWatching } from "./contests/virtual.js";
import { recall, remember } from "./memory.js";
import { rememberVisit, startNavigation } from "./navigation.js";
import { HANDLES, NAMES } from "./person/accounts.js";
import { openMarks } from "./person/marks.js";
import { APP, handlesIn } from "./server.js";
import { busy, load, say } from "./status.js";

/** @import { Round } from "./contests/types.js" */

const [ALL, REST] = ["all", "other"]; // series, as the address names them

const users = address.getAll("user").filter(Boolean);

/** @param {Round} round */
const seriesOf = ({ series }) => series || REST;

/** Without a choice, this is the series that they sat last, or else the one that suits them best. */
function chosenSeries() {
  const own = [...state.sat.keys(), ...state.suited.keys()].slice(0, 1).map(roundNamed);
  const wanted = [address.get("series"), recall(`series:${APP.source}`, ""), own[0]?.series];
  const offered = [ALL, ...Object.keys(state.series).map((name) => name || REST)];
  return wanted.find((name) => name && offered.includes(name)) ?? offered[offered.length > 2 ? 1 : 0];
}

/** @param {string} chosen */
function showSeries(chosen) {
  const names = Object.entries(state.series).map(([name, words]) => [name || REST, words || t("Other")]);
  const hadFocus = byId("series").contains(document.activeElement);
  const tabs = [...names, [ALL, t("All")]].map(([name, words]) => {
    const choose = () => {
      remember(`series:${APP.source}`, name);
      address.go({ series: name, q: "" }, { step: true });
    };
    return button(words, choose, { ariaPressed: String(name === chosen) });
  });
  byId("series").replaceChildren(...(names.length > 1 ? tabs : []));
  if (hadFocus) find(byId("series"), "[aria-pressed=true]").focus();
}

/** @param {string} text */
function matching(text) {
  const words = folded(text).split(/\s+/);
  /** @param {Round} round */
  const about = ({ id, title, problems }) =>
    folded([id, title, ...problems.flatMap((at) => [state.problems[at].id, state.problems[at].title])].join(" "));
  return state.rounds.filter((round) => words.every(String.prototype.includes.bind(about(round))));
}

/** @param {Round} round */
function isUnfinished({ problems }) {
  const outcomes = problems.map((at) => state.members.map((member) => member.outcomes.get(at)).filter(Boolean));
  return outcomes.some((own) => own.length) && outcomes.some((own) => own.every((outcome) => outcome === "tried"));
}

function show(inPlace = false) {
  if (!state.grid) return;
  // A search looks through every series.
  const text = address.get("q").trim();
  const series = text ? ALL : chosenSeries();
  const rounds = text ? matching(text) : state.rounds.filter((round) => [ALL, seriesOf(round)].includes(series));
  const byName = new Map(rounds.map((round) => [round.id, round]));
  const untouched = [...state.suited.keys()].flatMap((id) => byName.get(id) ?? []);
  const wanted = state.members.length ? address.get("show") : "";
  byId("no-rounds").hidden = state.rounds.length > 0;
  byId("board").hidden = !state.rounds.length;
  find(byId("board"), "select").hidden = !state.members.length;
  showSeries(series);
  showLatest();
  showNext(untouched);
  showLegend();
  showNotes(byId("caveats"), state.grid.caveats);
  const listed = wanted === "untouched" ? untouched : wanted === "unfinished" ? rounds.filter(isUnfinished) : rounds;
  showRows(listed, inPlace);
}

function showLegend() {
  const names = state.members.map(({ name }) => name);
  const words = [
    !hidesDifficulty() && t("A percentage is the chance of an unaided solve within two hours."),
    names.length > 1 && t("Each cell shows {names}, in that order.", { names: names.join(", ") }),
  ];
  const invitation = t("Give a handle to see your solves, and your chance in every cell.");
  byId("legend").replaceChildren(...(names.length ? [...legend(), words.filter(Boolean).join(" ")] : [invitation]));
}

/** An empty `user` says that the grid is nobody's. @param {string[]} handles */
function addressOf(handles) {
  const query = new URLSearchParams(address.search());
  for (const name of ["user", "also"]) query.delete(name);
  for (const handle of handles.length ? handles : [""]) query.append("user", handle);
  return `?${query}`;
}

function startControls() {
  const [box, hide] = [byId("handles", HTMLInputElement), byId("hide", HTMLInputElement)];
  box.value = users.join(" ");
  byId("whose").onsubmit = (event) => {
    event.preventDefault();
    const open = async () => {
      const handles = await handlesIn(box.value);
      if (handles.length > APP.mostInGrid)
        throw new Error(t("The grid takes at most {most} handles.", { most: APP.mostInGrid }));
      remember(`grid:${APP.source}`, handles);
      location.assign(addressOf(handles));
    };
    busy(byId("whose"), open, say);
  };
  hide.checked = recall("hide-difficulty", false);
  hide.onchange = () => {
    remember("hide-difficulty", hide.checked);
    show(true);
  };
  address.follow(byId("board"), show);
}

function start() {
  if (APP.isJudge && users.length === 1) address.set({ also: NAMES.filter((name) => name !== HANDLES[APP.source]) });
  startNavigation();
  startControls();
  startRows();
  startWatching();
  drawWith(() => {
    byId("content").hidden = false;
    show(true);
  });
  /** @param {import("./types.js").Status} status */
  const draw = async (status) => {
    if (status.known.length) await openMarks({ ...status, names: users.length === 1 ? status.names : [] });
    await refresh(status.known);
    if (users.length === 1 && state.members.length) rememberVisit(state.members[0].name, NAMES.slice(1));
  };
  // The grid is worth showing even if nobody's history can be had. The reason then stays in sight.
  load(users, draw).then(async () => {
    if (!users.length || !byId("content").hidden) return;
    const why = [...byId("status").childNodes];
    await load([], draw);
    say(...why);
  });
}

const lastSeen = recall("recent", []).find(({ source }) => source === APP.source);
const usual = recall(`grid:${APP.source}`, lastSeen ? [lastSeen.name] : []);
if (usual.length && !address.getAll("user").length) {
  find(document, "main").ariaBusy = "true";
  location.replace(addressOf(usual));
} else start();
