// A club's members: their week and their curves.

import { byId, element, find } from "../../shared/dom.js";
import { showGroup } from "../../shared/people.js";
import { count, points, signed, t } from "../../shared/words.js";
import { APP, personAddress } from "../server.js";

/** @import { Club } from "./types.js" */

/** @param {string} name */
export const memberLink = (name) => element("a", { href: personAddress(APP.source, name) }, name);

/** @param {Club} club @param {string[]} stale Those whose week is unknown, since they could not be fetched again. */
export function showMembers(club, stale) {
  const { members } = club;
  members.name.forEach((name, at) => {
    if (!stale.some((handle) => handle.toLowerCase() === name.toLowerCase())) return;
    members.thisWeek[at] = members.daysIdle[at] = null;
    members.attention[at] = t("could not be fetched");
  });
  showGroup(club, (user) => memberLink(user.name), [
    { heading: t("In 4 weeks"), key: "change", cell: (user) => signed(points(user.change)) },
    { heading: t("Solved this week"), key: "thisWeek", cell: (user) => count(user.thisWeek) },
    { heading: t("Days idle"), key: "daysIdle", cell: (user) => count(user.daysIdle) },
    { heading: t("Needs attention"), key: "attention", className: "attention", cell: (user) => user.attention },
  ]);
  if (club.weekEnds) find(byId("members"), "h3").textContent = t("The week to {day}", { day: club.weekEnds });
}
