// The bar at the top of every page: the switch of language, and the link to the last person seen.

import { byId } from "../shared/dom.js";
import { recall, remember } from "./memory.js";
import { shownName } from "./names.js";
import { APP, personAddress } from "./server.js";

const RECENT_KEPT = 6;

function showLastVisit() {
  const visit = recall("recent", []).find(({ source }) => source === APP.source);
  if (!visit) return;
  Object.assign(byId("my-page"), {
    href: personAddress(visit.source, visit.name),
    text: shownName(visit),
    hidden: false,
  });
}

/** @param {string} name @param {string[]} otherNames Of the same person, who is to be listed once. */
export function rememberVisit(name, otherNames) {
  const own = [name, ...otherNames];
  const others = recall("recent", []).filter((visit) => visit.source !== APP.source || !own.includes(visit.name));
  remember("recent", [{ source: APP.source, site: APP.site, name }, ...others].slice(0, RECENT_KEPT));
  showLastVisit();
}

export function startNavigation() {
  const language = byId("language");
  language.onclick = () => {
    // biome-ignore lint/suspicious/noDocumentCookie: The Cookie Store API needs HTTPS, which a club's server may lack.
    document.cookie = `${APP.cookie}=${language.lang}; path=/; max-age=${365 * 86400}; samesite=lax`;
    location.reload();
  };
  if (APP.source && !byId("my-page").ariaCurrent) showLastVisit();
}
