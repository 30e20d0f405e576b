// Where a person's marks are kept: by the server on their own machine, and by this browser if the server is shared.
// The browser keeps a mark under the name that its page had, and reads all the names of one person together.

import { byId, element } from "../../shared/dom.js";
import { count, t } from "../../shared/words.js";
import { forget, recall, remember } from "../memory.js";
import { APP, ask } from "../server.js";
import { HANDLES, NAMES, namesOn } from "./accounts.js";

/** @import { Mark, MarkChanges, Status } from "../types.js" */

let shared = true;
let skew = 0; // seconds; a mark must be on the judge's clock, and the server's is likelier to be right

/** Under which this page's marks are kept. New ones go to the first. @type {string[]} */
let shelves = [];

/** @param {string} source @param {string[]} names */
const shelvesOf = (source, names) => [...new Set(names.map((name) => `${source}:${name.toLowerCase()}`))];

/** @param {Mark} mark */
const keyOf = ({ problem, time, verdict }) => `${time} ${verdict} ${problem}`;

/** Without what the server adds for showing it. @param {Mark} mark */
const bare = ({ problem, time, verdict, forecast }) => ({ problem, time, verdict, forecast: forecast ?? undefined });

/** @param {Mark[]} marks @returns {Mark[]} */
const distinct = (marks) => [...new Map(marks.map(bare).map((mark) => [keyOf(mark), mark])).values()];

/** @param {string[]} places */
const heldOn = (places) => distinct(places.flatMap((shelf) => recall(`marks:${shelf}`, [])));

export const now = () => Math.floor(Date.now() / 1000 + skew);
export const isShared = () => shared;

/** Whether an entry of the browser's storage is this page's. @param {string} key */
export const isOwnEntry = (key) => shelves.some((shelf) => key.endsWith(`marks:${shelf}`));

/** The attempts of which they said "I solved it". That is no mark, so the browser keeps it on any server. */
export const claims = () => [...new Set(shelves.flatMap((shelf) => recall(`claimed:marks:${shelf}`, [])))];

/** @param {string[]} attempts */
export function setClaims(attempts) {
  for (const shelf of shelves) remember(`claimed:marks:${shelf}`, attempts);
}

/** What goes with each request about this person. */
export function brought() {
  if (!shared) return { marks: [] };
  const others = Object.keys(HANDLES).filter((judge) => judge !== APP.source);
  const elsewhere = Object.fromEntries(others.map((judge) => [judge, heldOn(shelvesOf(judge, namesOn(judge)))]));
  return { marks: heldOn(shelves), elsewhere };
}

/** Gives how many marks were new, and whether they will outlast the page. @param {MarkChanges} changes */
export async function changeMarks({ add = [], remove = [] }) {
  if (!shared) return { ...(await ask("marks", { user: APP.handle }, { add, remove })), lasting: true };
  const unwanted = new Set(remove.map(keyOf));
  const kept = shelves.map((shelf) => heldOn([shelf]).filter((mark) => !unwanted.has(keyOf(mark))));
  const held = new Set(kept.flat().map(keyOf));
  const fresh = distinct(add).filter((mark) => !held.has(keyOf(mark)));
  if (add.length && held.size + fresh.length > APP.mostMarks) {
    throw new Error(t("A browser holds at most {most} marks for a person.", { most: count(APP.mostMarks) }));
  }
  kept[0] = kept[0].concat(fresh);
  const lasting = shelves.map((shelf, at) => remember(`marks:${shelf}`, kept[at])).every(Boolean);
  byId("unkept").hidden = lasting;
  return { added: fresh.length, lasting };
}

/** Keeps each forecast with its start, if that is still there and has none. @param {Mark[]} starts */
export async function keepForecasts(starts) {
  if (!shared) return ask("marks", { user: APP.handle }, { forecast: starts });
  const forecasts = new Map(starts.map((mark) => [keyOf(mark), mark.forecast]));
  for (const shelf of shelves) {
    const marks = heldOn([shelf]).map((mark) => ({ ...mark, forecast: mark.forecast ?? forecasts.get(keyOf(mark)) }));
    remember(`marks:${shelf}`, marks);
  }
}

/** @param {`${"marks" | "skipped"}:${string}`} from @param {Mark[]} add */
async function move(from, add) {
  if (add.length && (await changeMarks({ add })).lasting) forget(from);
}

/** @param {Status} status Of this person. */
export async function openMarks(status) {
  if (shelves.length) return;
  const spellings = shelvesOf(APP.source, [...status.names, APP.handle]);
  shelves = [...new Set([spellings[0], ...shelvesOf(APP.source, NAMES.slice(1))])];
  shared = status.shared;
  skew = status.now - Date.now() / 1000;

  // Version 0.2 kept skips as bare ids. Those, and marks under a handle that was since renamed, are moved here.
  for (const shelf of spellings) {
    const skips = recall(`skipped:${shelf}`, []);
    await move(
      `skipped:${shelf}`,
      skips.map((problem) => ({ problem, time: now(), verdict: "skip" })),
    );
    if (!shelves.includes(shelf)) await move(`marks:${shelf}`, heldOn([shelf]));
  }
}

export async function saveMarks() {
  const { text } = await ask("marks/saved", { user: APP.handle }, brought());
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  element("a", { href, download: `ojskill-marks-${APP.source}-${APP.handle}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The notes name what was left out. @param {File} file */
export async function loadMarks(file) {
  if (file.size > APP.longestFile) throw new Error(t("That file is too large. Load it in parts."));
  const { marks, notes } = await ask("marks/loaded", { user: APP.handle }, { text: await file.text() });
  return { ...(await changeMarks({ add: marks })), notes };
}
