// The report's ranking and profiles, and the start of every other part.
"use strict";

const USERS = DATA.users ? usersOf(DATA.users.columns) : [];
const PROBLEMS = rowsOf(DATA.problems.columns);
const PROFILES = new Map((DATA.profiles?.users ?? []).map((profile) => [profile.name, profile]));
const NEARBY = 30; // problems offered to a user without a profile: two pages of the table

function openProfile({ name }) {
  Address.go({ user: name }, { step: true });
  byId("profile").scrollIntoView();
  byId("profile-user").focus({ preventScroll: true });
}

const profileButton = (user) =>
  element("button", { type: "button", className: "link", onclick: () => openProfile(user) }, user.name);

function startRanking() {
  const [search, order] = [byId("user-search"), byId("user-order")];
  for (const user of USERS) user.key = folded(user.name);
  const keys = new Set(USERS.map((user) => user.key));
  let [rankedBy, sought] = ["", []];
  const rows = () => {
    if (rankedBy !== order.value) {
      rankedBy = order.value;
      [...USERS].sort((a, b) => b[rankedBy] - a[rankedBy]).forEach((user, at) => (user.rank = at + 1));
    }
    const typed = folded(search.value.trim());
    sought = keys.has(typed) ? [typed] : typed.split(typed.includes(",") ? /\s*,\s*/ : /\s+/).filter(Boolean);
    // In a list, a whole handle means that user alone.
    const tests = sought.map((word) =>
      sought.length > 1 && keys.has(word) ? (key) => key === word : (key) => key.includes(word),
    );
    return tests.length ? USERS.filter((user) => tests.some((test) => test(user.key))) : USERS;
  };
  const name = (user) =>
    element("div", {}, element("span", { className: "rank" }, `${count(user.rank)}. `), profileButton(user));
  listing(byId("ranking"), {
    columns: (page) => skillColumns(skillAxis(page, DATA.users.limits), name, order.value),
    rows,
    order: () => `-${order.value}`,
    size: 20,
    isSought: (user) => sought.includes(user.key),
    prefix: "user-",
    onPage: (page) =>
      Figure.show("ranking", (_, colours) => (page.length ? Charts.ranking(page, order.value, colours) : null)),
  });
}

function showProfile(profile) {
  const problems = new Map(PROBLEMS.map((problem) => [problem.id, problem]));
  for (const card of document.querySelectorAll("[data-level]")) {
    showPickList(card, profile.lists[card.dataset.level], (pick) => pickItem({ ...problems.get(pick.id), ...pick }));
  }
  showNotes(byId("caveats"), profile.notes);
  Figure.show("shares", (...look) => Charts.shares(profile, ...look), { subject: profile.name });
}

function offerNearby(user) {
  const skill = user.unbounded ? user.low : user.median;
  const levels = PROBLEMS.map((problem) => problem.difficulty).filter(Number.isFinite);
  const [from, to] = extent(levels.sort((a, b) => Math.abs(a - skill) - Math.abs(b - skill)).slice(0, NEARBY));
  byId("nearby-words").textContent =
    skill < from
      ? "Every problem lies above their skill, so even the easiest is less than an even chance:"
      : skill > to
        ? "Every problem lies below their skill. These are the hardest:"
        : "A problem at their skill is an even chance. These are the nearest:";
  byId("nearby").textContent = `List the problems from ${points(from)} to ${points(to)}`;
  byId("nearby").onclick = () => {
    Address.go({ from: points(from), to: points(to), q: "", tag: "", contradicted: "", page: "" });
    byId("problem-list").scrollIntoView();
    byId("least").focus({ preventScroll: true });
  };
}

function startProfiles() {
  const chooser = byId("profile-user");
  const visitor = new Option(); // for someone without a profile
  chooser.append(...[...PROFILES.keys()].map((name) => new Option(name, name)));
  // The very best users may have nothing hard left, and would make a poor first example.
  const profiles = [...PROFILES.values()];
  const example = profiles.find(({ lists }) => Object.values(lists).every(({ picks }) => picks.id.length)) ?? profiles[0];
  Address.follow([chooser], () => {
    const asked = Address.get("user");
    const user = USERS.find(({ name }) => name === asked) ?? USERS.find(({ key }) => key === folded(asked.trim()));
    if (asked && !user) {
      chooser.append(Object.assign(visitor, { text: asked, value: asked, selected: true }));
      byId("standing").textContent = `There is no user “${asked}” here.`;
      byId("profiled").hidden = byId("unprofiled").hidden = true;
      return;
    }
    const { name } = user ?? example;
    const profile = PROFILES.get(name);
    if (profile) visitor.remove();
    else chooser.append(Object.assign(visitor, { text: name, value: name }));
    chooser.value = name;
    const standing =
      profile?.standing ?? `skill ${skillText(user)} (95%: ${skillInterval(user)}), ${count(user.solved)} solved`;
    byId("standing").replaceChildren(element("b", {}, name), `: ${standing}.`);
    [byId("profiled").hidden, byId("unprofiled").hidden] = [!profile, Boolean(profile)];
    if (profile) showProfile(profile);
    else offerNearby(user);
  });
}

const pickOut = (rows, positions) => positions.map((at) => rows[at]);

if (USERS.length) startRanking();
Figure.show("counts", (...look) => Charts.counts(pickOut(USERS, DATA.users.plotted), ...look), {
  onClick: openProfile,
});
Figure.show("skills", (_, colours) => Charts.histogram(DATA.distributions.skill, "Skill", "~f", colours));
Figure.show("try-rates", (_, colours) => Charts.histogram(DATA.distributions.tryRate, "Try rate", "~%", colours));
if (DATA.group) showGroup(DATA.group, profileButton);
Figure.show("solvers", (...look) => Charts.solvers(pickOut(PROBLEMS, DATA.problems.plotted), ...look));
Figure.show("labels", (...look) => Charts.labels(pickOut(PROBLEMS, DATA.problems.audit.plotted), ...look));
showProblems(DATA.problems, 15);
if (PROFILES.size) startProfiles();
Figure.show("calibration", Charts.calibration);
Figure.show("convergence", Charts.convergence);
DATA.parameters.forEach((parameter, at) =>
  Figure.show(`parameter-${at}`, (...look) => Charts.parameter(parameter, ...look)),
);
