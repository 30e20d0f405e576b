// Who the page is about: their handles on several judges, their one address on each, and the form for them.

import * as address from "../../shared/address.js";
import { byId, element, find, findAll } from "../../shared/dom.js";
import { t } from "../../shared/words.js";
import { recall, remember } from "../memory.js";
import { notConfirmed } from "../names.js";
import { APP, ask, handlesIn, personAddress } from "../server.js";
import { busy, noSuchUser, sleep } from "../status.js";

/** @import { Handles } from "../types.js" */

/** For each judge on which both have a handle, whether it is the same. @param {Handles} one @param {Handles} other */
const agreements = (one, other) =>
  Object.keys(one)
    .filter((judge) => judge in other)
    .map((judge) => one[judge].toLowerCase() === other[judge].toLowerCase());

/** @param {Handles} person */
function isInAddress(person) {
  const agreed = agreements(person, APP.accounts);
  return agreed.includes(true) && !agreed.includes(false);
}

/** The accounts that the address names, and any more that this browser remembers of the same person. */
export const HANDLES = { ...recall("people", []).find(isInAddress), ...APP.accounts };

/** Each as JUDGE:HANDLE, in the same order from whichever page they were reached. @param {string} judge */
const accountsBeside = (judge, handles = HANDLES) =>
  Object.keys(APP.judges)
    .filter((other) => other !== judge && other in handles)
    .map((other) => `${other}:${handles[other]}`);

/**
 * The name of their page on a judge, and then every other that it may have had. Someone with no account there goes by
 * another judge's, since a like handle may be anyone's.
 * @param {string} judge
 */
export const namesOn = (judge, handles = HANDLES) =>
  [handles[judge], ...accountsBeside(judge, handles)].filter(Boolean);

export const NAMES = APP.isJudge ? namesOn(APP.source) : [APP.handle];

/** @param {string} judge */
function addressOn(judge, handles = HANDLES) {
  const query = new URLSearchParams(accountsBeside(judge, handles).map((account) => ["also", account]));
  return personAddress(judge, namesOn(judge, handles)[0]) + (query.size ? `?${query}` : "");
}

/** Puts all their accounts in the address. Gives false if their page has another name, and then goes there. */
export function settleAddress() {
  if (APP.isJudge) address.set({ also: accountsBeside(APP.source) });
  if (NAMES[0] === APP.handle) return true;
  find(document, "main").ariaBusy = "true";
  location.replace(personAddress(APP.source, NAMES[0]) + location.search + location.hash);
  return false;
}

/** The page is then drawn from their other judges, and can see no verdict here. */
export const LACKS_ACCOUNT = APP.isJudge && !(APP.source in HANDLES);

export function askForHandle() {
  byId("accounts", HTMLDetailsElement).open = true;
  find(byId("accounts"), `[name=${APP.source}]`).focus();
}

/** The accounts that Save has warned of. A newcomer looks like a typo, so a second Save keeps them. */
const doubted = new Set();

/**
 * A handle is looked up first, so that a mistyped one is named beside its box and is never remembered.
 * @param {string} source
 * @param {string} typed
 */
async function lookUp(source, typed) {
  const [site, user] = [APP.judges[source], await handlesIn(typed, source)];
  if (user.length !== 1) throw new Error(t("Give one handle for {site}.", { site }));
  let status = await ask("status", { source, user });
  while (status.pending && !status.ready) {
    await sleep(300);
    status = await ask("status", { source, user });
  }
  if (status.unknown.length) throw new Error(noSuchUser(site, status.unknown[0]));
  if (user[0] === HANDLES[source] && !status.ready) return user[0]; // one judge's outage holds up no other's handle
  if (!status.ready) throw new Error(t("{site} is not answering.", { site }));
  const [handle] = status.known;
  if (status.unconfirmed.length && !doubted.has(`${source}:${handle}`)) {
    doubted.add(`${source}:${handle}`);
    throw new Error(`${notConfirmed(site, handle)} ${t("If it is right, press Save again.")}`);
  }
  return handle;
}

/** @param {address.Control[]} boxes */
async function save(boxes) {
  const filled = boxes.filter((box) => box.value.trim());
  if (!filled.length) throw new Error(t("Give at least one handle."));
  /** @type {Handles} */
  const handles = {};
  for (const box of filled) {
    handles[box.name] = await lookUp(box.name, box.value).catch((error) => {
      box.focus();
      throw error;
    });
  }
  const others = recall("people", []).filter(
    (person) => ![HANDLES, handles].some((own) => agreements(person, own).includes(true)),
  );
  remember("people", [handles, ...others]);
  location.assign(addressOn(APP.source, handles));
}

export function startAccounts() {
  const form = find(byId("accounts"), "form");
  const [boxes, told] = [address.controlsIn(form, "input"), find(form, "[role=status]")];
  for (const box of boxes) box.value = HANDLES[box.name] ?? "";
  for (const tab of findAll(byId("judges"), "a")) tab.setAttribute("href", addressOn(String(tab.dataset.judge)));
  form.onsubmit = (event) => {
    event.preventDefault();
    told.replaceChildren(element("progress"));
    busy(
      form,
      () => save(boxes),
      (message) => told.replaceChildren(message),
    );
  };
}
