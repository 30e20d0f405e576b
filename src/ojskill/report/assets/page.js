// The page's controls and tables. Users' text enters the page only as text nodes.
"use strict";

const byId = (id) => document.getElementById(id);
const folded = (text) => text.normalize("NFKC").toLowerCase();
const USERS = DATA.users ? rowsOf(DATA.users.columns) : [];
const PROBLEMS = rowsOf(DATA.problems.columns);
const PROFILES = new Map((DATA.profiles?.users ?? []).map((profile) => [profile.name, profile]));

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function problemLink({ id, title, url }) {
  const words = [element("span", { className: "id" }, id), " ", title];
  return url ? element("a", { href: url, target: "_blank", rel: "noopener" }, ...words) : element("span", {}, ...words);
}

// Returns a function that takes a new list of rows, and has `show` called with each page of it.
function paged(card, size, show) {
  const [back, forward] = card.querySelectorAll(".pager button");
  let rows = [];
  let first = 0;
  const turn = (to) => {
    if (to < 0 || to >= Math.max(rows.length, 1)) return;
    first = to;
    const page = rows.slice(first, first + size);
    const range = `${count(first + 1)} to ${count(first + page.length)} of ${count(rows.length)}`;
    card.querySelector(".pager span").textContent = rows.length ? range : "Nothing matches.";
    // Not `disabled`, which would drop the keyboard's focus.
    back.setAttribute("aria-disabled", first === 0);
    forward.setAttribute("aria-disabled", first + size >= rows.length);
    show(page);
  };
  for (const button of [back, forward])
    button.addEventListener("click", () => turn(first + size * button.dataset.step));
  return (found) => {
    rows = found;
    turn(0);
  };
}

function openProfile({ name }) {
  if (!PROFILES.has(name)) return;
  const chooser = byId("profile-user");
  chooser.value = name;
  chooser.dispatchEvent(new Event("change"));
  byId("profile").scrollIntoView();
  chooser.focus({ preventScroll: true });
}

function startRanking() {
  const [search, order] = [byId("user-search"), byId("user-order")];
  let page = [];
  let ranked = [];
  const specify = (...look) => (page.length ? Charts.ranking(page, order.value, PROFILES, ...look) : null);
  const figure = new Figure("ranking", specify, openProfile);
  const list = paged(byId("ranking"), 25, (rows) => {
    page = rows;
    figure.draw();
  });
  const filter = () => {
    const wanted = folded(search.value.trim());
    list(wanted ? ranked.filter((user) => folded(user.name).includes(wanted)) : ranked);
  };
  const rank = () => {
    const centre = order.value;
    ranked = [...USERS].sort((a, b) => b[centre] - a[centre]);
    ranked.forEach((user, at) => (user.rank = at + 1));
    filter();
  };
  search.addEventListener("input", filter);
  order.addEventListener("change", rank);
  rank();
}

function problemColumns() {
  const rated = PROBLEMS.filter((problem) => problem.difficulty !== null);
  const [least, most] = [rated[0].difficulty, rated.at(-1).difficulty];
  const place = (value) => 2 + (96 * (value - least)) / (most - least || 1);
  const range = ({ low, difficulty, high }) =>
    element(
      "div",
      {},
      ...[[low, high], [difficulty]].map(([from, to]) => {
        const mark = element("i");
        mark.style.left = `${place(from)}%`;
        if (to !== undefined) mark.style.width = `${place(to) - place(from)}%`;
        return mark;
      }),
    );
  const label = (problem) => {
    const finding = FINDINGS[problem.finding];
    const mark = finding ? [element("span", { className: "finding" }, `${finding} `)] : [];
    return element("span", {}, ...mark, String(problem.label ?? ""));
  };
  const some = (key) => PROBLEMS.some((problem) => problem[key] !== null);
  const { estimated } = DATA.problems;
  return [
    { heading: "Problem", key: "id", className: "problem", cell: problemLink },
    { heading: "Difficulty", key: "difficulty", cell: (problem) => points(problem.difficulty) },
    estimated && { heading: "95% interval", className: "interval", cell: interval },
    estimated && { heading: "Easy to hard", className: "range", cell: range },
    some("solvers") && { heading: "Solvers", key: "solvers", cell: (problem) => count(problem.solvers) },
    estimated && some("label") && { heading: "Label", key: "label", cell: label },
  ].filter(Boolean);
}

function startProblems() {
  const [card, columns] = [byId("problem-list"), problemColumns()];
  const list = paged(card, 15, (page) => {
    const cells = (problem) => columns.map(({ className = "", cell }) => element("td", { className }, cell(problem)));
    card.querySelector("tbody").replaceChildren(...page.map((problem) => element("tr", {}, ...cells(problem))));
  });
  let sorted = PROBLEMS;
  const filter = () => {
    const words = folded(byId("problem-search").value).split(/\s+/).filter(Boolean);
    const [least, most] = [byId("least").valueAsNumber, byId("most").valueAsNumber];
    const marked = byId("contradicted")?.checked;
    const within = (value) => (value === null ? isNaN(least) && isNaN(most) : !(value < least || value > most));
    const named = ({ id, title, tags }) => words.every((word) => folded(`${id} ${title} ${tags}`).includes(word));
    list(sorted.filter((problem) => within(problem.difficulty) && (!marked || problem.finding) && named(problem)));
  };
  const natural = new Intl.Collator("en", { numeric: true }).compare;
  const sort = (heading, key) => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const compare = key === "id" ? natural : (a, b) => a - b;
    // What is missing goes last, whichever the direction.
    sorted = [...PROBLEMS].sort((a, b) => (a[key] === null) - (b[key] === null) || sign * compare(a[key], b[key]));
    filter();
  };
  const headings = columns.map(({ heading, key, className = "" }) => {
    const cell = element(
      "th",
      { className, scope: "col" },
      key ? element("button", { type: "button" }, heading) : heading,
    );
    if (key) cell.addEventListener("click", () => sort(cell, key));
    return cell;
  });
  card.querySelector("thead tr").append(...headings);
  card.querySelector(".controls").addEventListener("input", filter);
  sort(headings[1], "difficulty");
}

function startProfile() {
  const chooser = byId("profile-user");
  const problems = new Map(PROBLEMS.map((problem) => [problem.id, problem]));
  chooser.append(...[...PROFILES.keys()].map((name) => new Option(name, name)));
  // The very best users may have nothing hard left, and would make a poor first example.
  const example = [...PROFILES.values()].find(({ picks }) => Object.values(picks).every((level) => level.length));
  if (example) chooser.value = example.name;
  const figure = new Figure("shares", (...look) => Charts.shares(PROFILES.get(chooser.value), ...look));
  const pick = ([id, reason]) => {
    const problem = problems.get(id);
    const difficulty = element("span", { title: "Difficulty" }, points(problem.difficulty));
    return element("li", {}, problemLink(problem), difficulty, element("span", { className: "note" }, reason));
  };
  const show = () => {
    const { name, standing, picks } = PROFILES.get(chooser.value);
    byId("standing").replaceChildren(element("b", {}, name), `: ${standing}.`);
    for (const card of document.querySelectorAll("[data-level]")) {
      card.querySelector("ol").replaceChildren(...picks[card.dataset.level].map(pick));
      card.querySelector("p").hidden = picks[card.dataset.level].length > 0;
    }
    figure.draw();
  };
  chooser.addEventListener("change", show);
  show();
}

const pickOut = (rows, positions) => positions.map((at) => rows[at]);

if (USERS.length) startRanking();
new Figure("counts", (...look) => Charts.counts(pickOut(USERS, DATA.users.plotted), ...look), openProfile);
new Figure("skills", (_, colours) => Charts.histogram(DATA.distributions.skill, "Skill", "~f", colours));
new Figure("try-rates", (_, colours) => Charts.histogram(DATA.distributions.tryRate, "Try rate", "~%", colours));
new Figure("solvers", (...look) => Charts.solvers(pickOut(PROBLEMS, DATA.problems.plotted), ...look));
new Figure("labels", (...look) => Charts.labels(pickOut(PROBLEMS, DATA.problems.audit.plotted), ...look));
startProblems();
if (PROFILES.size) startProfile();
new Figure("calibration", Charts.calibration);
new Figure("convergence", Charts.convergence);
DATA.parameters.forEach(
  (parameter, at) => new Figure(`parameter-${at}`, (...look) => Charts.parameter(parameter, ...look)),
);
