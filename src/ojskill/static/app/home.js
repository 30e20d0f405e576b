// The home page: its links follow the chosen source, and it offers the last few people seen.

import * as address from "../shared/address.js";
import { byId, element, find, findAll } from "../shared/dom.js";
import { recall } from "./memory.js";
import { shownName } from "./names.js";
import { startNavigation } from "./navigation.js";
import { personAddress } from "./server.js";

/** @import { Visit } from "./types.js" */

const choices = /** @type {RadioNodeList} */ (document.forms[0].elements.namedItem("source"));
const served = new Set([...choices].map((choice) => choice.value));
const recent = recall("recent", []).filter((visit) => served.has(visit.source));

function followChoice() {
  for (const door of findAll(document, "[data-page]")) {
    door.setAttribute("href", `/${encodeURIComponent(choices.value)}/${door.dataset.page}`);
  }
}

/** @param {Visit} visit */
const visitLink = (visit) =>
  element(
    "a",
    { href: personAddress(visit.source, visit.name) },
    shownName(visit),
    " ",
    element("small", {}, visit.site),
  );

startNavigation();
choices.value = address.get("source") || (recent[0]?.source ?? "");
find(document, "[name=handle]", HTMLInputElement).value ||= address.get("handle");
find(document, "fieldset").onchange = () => {
  address.set({ source: choices.value });
  followChoice();
};
addEventListener("pageshow", followChoice);
byId("recent").append(...recent.map(visitLink));
byId("recent").hidden = !recent.length;
