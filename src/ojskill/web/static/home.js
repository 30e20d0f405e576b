// The home page: its links follow the chosen source, and it offers the last few people seen.
"use strict";

const choices = document.forms[0].elements.source;
const served = new Set([...choices].map((choice) => choice.value));
const recent = Memory.get("recent", []).filter((visit) => served.has(visit.source));

function followChoice() {
  for (const door of document.querySelectorAll("[data-page]")) {
    door.href = `/${encodeURIComponent(choices.value)}/${door.dataset.page}`;
  }
}

choices.value = Address.get("source") || (recent[0]?.source ?? "");
document.forms[0].elements.handle.value ||= Address.get("handle");
document.querySelector("fieldset").onchange = () => {
  Address.set({ source: choices.value });
  followChoice();
};
addEventListener("pageshow", followChoice);

const visitLink = ({ source, site, name }) =>
  element("a", { href: personAddress(source, name) }, name, " ", element("small", {}, site));
byId("recent").append(...recent.map(visitLink));
byId("recent").hidden = !recent.length;
