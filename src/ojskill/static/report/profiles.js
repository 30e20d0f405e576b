// One user: their profile and picks, or the problems near their skill if the report holds no profile of them.

import * as address from "../shared/address.js";
import { extent } from "../shared/data.js";
import { button, byId, element, findAll, showNotes } from "../shared/dom.js";
import { showFigure } from "../shared/figures.js";
import { listBetween } from "../shared/problem-table.js";
import { pickItem, showPickList } from "../shared/problems.js";
import { count, folded, points, skillInterval, skillText } from "../shared/words.js";
import * as charts from "./charts.js";

/** @import { Problem, User } from "../shared/types.js" */
/** @import { Profile, Profiles, RankedUser } from "./types.js" */

const NEARBY = 30; // problems offered to a user without a profile: two pages of the table

/** @param {{name: string}} user */
export function openProfile({ name }) {
  address.go({ user: name }, { step: true });
  byId("profile").scrollIntoView();
  byId("profile-user").focus({ preventScroll: true });
}

/** @param {User} user */
export const profileButton = (user) => button(user.name, () => openProfile(user), { className: "link" });

/** @param {Profile} profile @param {Profiles} profiles @param {Problem[]} problems */
function showProfile(profile, profiles, problems) {
  const described = Object.fromEntries(problems.map((problem) => [problem.id, problem]));
  for (const card of findAll(document, "[data-level]")) {
    const list = profile.lists[String(card.dataset.level)];
    showPickList(card, list, (pick) => pickItem({ ...described[pick.id], ...pick }));
  }
  showNotes(byId("caveats"), profile.notes);
  showFigure("shares", (...look) => charts.shares(profile, profiles, ...look), { subject: profile.name });
}

/** @param {number} skill @param {Problem[]} problems */
function offerNearby(skill, problems) {
  const levels = problems.map((problem) => problem.difficulty).filter((level) => level !== null);
  const [from, to] = extent(levels.sort((a, b) => Math.abs(a - skill) - Math.abs(b - skill)).slice(0, NEARBY));
  byId("nearby-words").textContent =
    skill < from
      ? "Every problem lies above their skill, so even the easiest is less than an even chance:"
      : skill > to
        ? "Every problem lies below their skill. These are the hardest:"
        : "A problem at their skill is an even chance. These are the nearest:";
  byId("nearby").textContent = `List the problems from ${points(from)} to ${points(to)}`;
  byId("nearby").onclick = () => listBetween(from, to);
}

/** Writes the commands that give this user's picks, ready to paste into a shell. @param {string} name */
function showCommands(name) {
  const word = /^[\p{L}\p{N}_.-]+$/u.test(name) ? name : `'${name.replaceAll("'", "'\\''")}'`;
  byId("recommend-command").textContent = `ojskill recommend FIT ${name.startsWith("-") ? "-- " : ""}${word}`;
  byId("report-command").textContent = `ojskill report FIT -o profile.html --users ${word}`;
}

/** @param {Profiles} profiles @param {RankedUser[]} users @param {Problem[]} problems */
export function showProfiles(profiles, users, problems) {
  const chooser = byId("profile-user", HTMLSelectElement);
  const visitor = new Option(); // for someone without a profile
  chooser.append(...profiles.users.map(({ name }) => new Option(name, name)));
  // The very best users may have nothing hard left, and would make a poor first example.
  const example =
    profiles.users.find(({ lists }) => Object.values(lists).every(({ picks }) => picks.id.length)) ?? profiles.users[0];
  address.follow(byId("profile"), () => {
    const asked = address.get("user") || example.name;
    const user = users.find(({ name }) => name === asked) ?? users.find(({ key }) => key === folded(asked.trim()));
    const name = user?.name ?? asked;
    const profile = profiles.users.find((each) => each.name === name);
    if (profile) visitor.remove();
    else chooser.append(Object.assign(visitor, { text: name, value: name }));
    chooser.value = name;
    byId("profiled").hidden = !profile;
    byId("unprofiled").hidden = Boolean(profile) || !user;
    if (!user) {
      byId("standing").textContent = `There is no user “${asked}” here.`;
      return;
    }
    const standing =
      profile?.standing ?? `skill ${skillText(user)} (95%: ${skillInterval(user)}), ${count(user.solved)} solved`;
    byId("standing").replaceChildren(element("b", {}, name), `: ${standing}.`);
    if (profile) return showProfile(profile, profiles, problems);
    offerNearby(user.unbounded ? user.low : user.median, problems);
    showCommands(name);
  });
}
