// Looking out for what happens away from the page: a judge's verdict, and marks from the terminal or another tab.

import { byId } from "../../shared/dom.js";
import { APP, ask } from "../server.js";
import { sayStatus, sleep } from "../status.js";
import { LACKS_ACCOUNT } from "./accounts.js";
import { isActing } from "./actions.js";
import { currentPerson, refresh } from "./answer.js";
import { unended } from "./attempts.js";
import { isOwnEntry } from "./marks.js";

const WATCH_MILLISECONDS = 10_000; // between looks at the server, which asks the judge at its own pace

let watching = false;

/** @param {boolean} watched @param {boolean} always */
async function look(watched, always) {
  let status = await ask("status", { user: APP.handle, watched });
  const fetched = Boolean(status.pending);
  while (status.pending) {
    await sleep(500);
    status = await ask("status", { user: APP.handle, watched });
  }
  sayStatus(status);
  // A history that is younger than the last look was fetched for someone else.
  if (fetched || always || 1000 * (status.age ?? 0) < WATCH_MILLISECONDS) await refresh();
}

/** Looks for a verdict while an attempt runs, and with `always` for any other news too. */
export async function watch(always = false) {
  const watched = APP.isJudge && !LACKS_ACCOUNT && unended().some((attempt) => attempt.running);
  if (watching || isActing() || !currentPerson() || !(watched || always)) return;
  watching = true;
  await look(watched, always).catch((error) => byId("age").replaceChildren(error.message)); // the next may succeed
  watching = false;
}

export function startWatching() {
  setInterval(() => watch(), WATCH_MILLISECONDS);
  addEventListener("focus", () => watch(true));
  addEventListener("storage", ({ key }) => key && isOwnEntry(key) && watch(true));
  document.addEventListener("visibilitychange", () => document.hidden || watch(true));
}
