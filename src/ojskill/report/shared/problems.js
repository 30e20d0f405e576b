// Problems: the table of them all, and lists of picks.
"use strict";

const finding = (sign) => ({ "-1": t("easier than labelled"), 1: t("harder than labelled") })[sign];
const tagsOf = (problem) => (problem.tags ? problem.tags.split("|") : []);

const labelName = () => DATA.labelName || t("Label");

// An id is written in many ways, such as abc086_a and ABC086A, or 4A and 4/A.
const idKey = (text) => folded(text).replace(/[\s_:/-]/g, "");

const JUDGE_IN_FRONT = /^(codeforces|cf|atcoder|aizu|aoj)/; // as in CF4A

// The ids that a link may name: in its query, in its last step, or as a contest and a letter.
function idsInLink(text) {
  if (!/^(https?:\/\/|[\w.-]+\.\w+\/)/.test(text)) return [];
  const steps = text.replace(/[?&](lang|locale)=\w*|#[^/]*$/g, "").split(/[/?&=#]+/);
  const [last, before] = steps.filter((step) => step && step !== "problem").reverse();
  return [idKey(before + last), last, idKey(last)];
}

function difficultyMark(difficulty) {
  const mark = element("span", { className: "difficulty" }, points(difficulty));
  // The judge's own colours for its ratings, each with where it begins. The first also takes anything lower.
  const band = DATA.ratingColours.findLast(([, from]) => difficulty >= from) ?? DATA.ratingColours[0];
  if (band && difficulty !== null) mark.dataset.colour = band[0];
  return mark;
}

function problemLink({ id, title, url }) {
  const words = [element("span", { className: "id" }, id), " ", title === id ? "" : title];
  return url ? element("a", { href: url, target: "_blank", rel: "noopener" }, ...words) : element("span", {}, ...words);
}

// `pick` has an id, title, url, difficulty and minutes, and its odds and reason in the page's language.
function pickItem(pick, ...more) {
  const minutes = pick.minutes && t("about {minutes} min", { minutes: Math.max(5 * Math.round(pick.minutes / 5), 5) });
  return element(
    "li",
    { className: "pick" },
    problemLink(pick),
    Object.assign(difficultyMark(pick.difficulty), { title: t("Difficulty") }),
    element(
      "span",
      { className: "note" },
      element("span", { className: "odds" }, [pick.odds, minutes].filter(Boolean).join(" · ")),
      element("span", { className: "reason" }, pick.reason),
    ),
    ...more,
  );
}

// Fills a card with a list from `people.pick_list`. `item(pick, place)` makes each entry.
function showPickList(card, { picks, notes }, item) {
  card.querySelector("ol").replaceChildren(...rowsOf(picks).map(item));
  showNotes(card.querySelector(".notes"), notes);
}

function problemColumns(problems, { estimated }) {
  const some = (key) => problems.some((problem) => problem[key] !== null);
  const [solvers, labels] = [some("solvers"), estimated && some("label")];
  const scale = extent(problems.map((problem) => problem.difficulty).filter(Number.isFinite));
  const tag = (name) =>
    element(
      "button",
      // The keyboard has the menu of tags, and so need not pass every one of these on its way to the next page.
      { type: "button", className: "tag", tabIndex: -1, onclick: () => Address.go({ tag: name, page: "" }) },
      name,
    );
  const name = (problem) => {
    const tick = problem.solved ? [element("span", { className: "solved" }, t("solved")), " "] : [];
    const tags = element("span", { className: "tags" }, ...tagsOf(problem).map(tag));
    const twins = element("span", { className: "note" }, problem.twins.map((id) => `= ${id} `).join(""));
    return element("div", {}, problemLink(problem), " ", twins, ...tick, tags);
  };
  const label = (problem) => {
    const mark = problem.finding ? [element("span", { className: "finding" }, `${finding(problem.finding)} `)] : [];
    return element("span", {}, ...mark, String(problem.label ?? ""));
  };
  return (audited) => [
    { heading: t("Problem"), key: "id", className: "name", cell: name },
    {
      heading: audited ? t("Difficulty without its label") : t("Difficulty"),
      key: "difficulty",
      cell: ({ difficulty }) => (difficulty === null ? t("not rated") : difficultyMark(difficulty)),
    },
    estimated && { heading: t("95% interval"), className: "interval", cell: interval },
    estimated && barColumn(scale, ({ low, high, difficulty }) => ({ box: [low, high], tick: [difficulty] })),
    solvers && { heading: t("Solvers"), key: "solvers", cell: (problem) => count(problem.solvers) },
    labels && { heading: labelName(), key: "label", cell: label },
    audited && {
      heading: t("Surprise"),
      key: "surpriseSize",
      falling: true,
      cell: (problem) => signed(problem.surprise.toFixed(1)),
    },
  ];
}

// Fills the card of the `problem_list` macro from what `estimates.problems` gives. `solved` holds one person's ids.
// `mainIds` gives the main id of each twin, whose row is then folded into that problem's.
function showProblems(part, size, solved, mainIds = {}) {
  const problems = rowsOf(part.columns);
  const twinsOf = Map.groupBy(Object.keys(mainIds), (twin) => mainIds[twin]);
  const spelledOut = new Set([...problems.map((problem) => problem.id), ...Object.keys(mainIds)].map(folded));
  for (const problem of problems) {
    problem.twins = twinsOf.get(problem.id) ?? [];
    const ids = [problem.id, ...problem.twins].map(folded);
    // No spelling of an id may be another problem's own: ARC089C is arc089_a, and so cannot stand for arc089_c.
    problem.keys = [...ids, ...ids.map(idKey).filter((key) => !spelledOut.has(key))];
    problem.words = `${problem.keys.join(" ")} ${folded(problem.title ?? "")}`;
    problem.tagWords = folded(problem.tags ?? "").split(/[|\s]/);
    problem.solved = solved?.has(problem.id);
  }
  const listed = problems.filter((problem) => !Object.hasOwn(mainIds, problem.id));
  // A judge gives no title to a problem that it no longer lists. Such a problem is found by its id alone.
  const hidesUntitled = DATA.isJudge && listed.some((problem) => problem.title);
  const contradicted = (part.audit ? rowsOf(part.audit.columns) : []).map((found) => ({
    ...problems[found.row],
    ...found,
    surpriseSize: Math.abs(found.surprise),
  }));
  const tags = [...new Set(problems.flatMap(tagsOf))].sort(natural);
  const [card, search, tag, audit] = ["problem-list", "problem-search", "tag", "contradicted"].map(byId);
  tag.replaceChildren(tag.options[0], ...tags.map((name) => new Option(name, name)));
  tag.hidden = !tags.length;
  byId("label-name").textContent = labelName();
  byId("label-name").parentElement.hidden = !part.estimated || problems.every((problem) => problem.label === null);
  for (const box of ["least-label", "most-label"].map(byId)) box.ariaLabel = `${labelName()} ${box.placeholder}`;
  audit.parentElement.hidden = !part.audit;
  byId("left").parentElement.hidden = !solved;
  byId("negative").hidden = !problems.some((problem) => problem.difficulty < 0);
  byId("unsolved").hidden = !part.estimated || !problems.some((problem) => problem.solvers === 0);

  let wanted = "";
  let wantedId;
  const isAudited = () => audit.checked && Boolean(part.audit);
  const isSought = ({ keys, title }) => wanted !== "" && (keys.includes(wantedId) || folded(title) === wanted);
  const range = (...boxes) => {
    const [least, most] = boxes.map((id) => byId(id).valueAsNumber);
    return (value) => (value === null ? isNaN(least) && isNaN(most) : !(value < least || value > most));
  };
  const rows = () => {
    wanted = folded(search.value.trim());
    // The text names one problem at most, so the closest reading that fits any is taken.
    const readings = [...idsInLink(wanted), wanted, idKey(wanted), idKey(wanted).replace(JUDGE_IN_FRONT, "")];
    wantedId = readings.find((id) => listed.some((problem) => problem.keys.includes(id)));
    const [within, labelWithin] = [range("least", "most"), range("least-label", "most-label")];
    // In "C - Traveling", the letter is the problem's place in its contest.
    const [, letter, rest = wanted] = wanted.match(/^([a-z]\d?|ex)(?:\s+-|\.)\s+(.+)/) ?? [];
    const hasLetter = ({ keys, title }) =>
      !letter || keys.some((key) => key.endsWith(letter)) || folded(title) === rest || folded(title).startsWith(letter);
    // A tag's name means that tag, and not every title with the word in it.
    const tagNames = new Set(tags.map(folded));
    const words = tagNames.has(rest) ? [rest] : rest.split(/\s+/);
    const has = (problem, word) =>
      tagNames.has(word) && !letter
        ? tagsOf(problem).some((name) => folded(name) === word) || (words.length > 1 && folded(problem.title).includes(rest))
        : problem.words.includes(word) || problem.tagWords.some((name) => name.startsWith(word));
    const matches = (problem) =>
      isSought(problem) ||
      ((problem.title || !hidesUntitled) && hasLetter(problem) && words.every((word) => has(problem, word)));
    byId("surprise").hidden = !isAudited();
    const [chosenTag, leftOnly] = [tag.value, byId("left").checked];
    return (isAudited() ? contradicted : listed)
      .filter((problem) => labelWithin(problem.label))
      .filter((problem) => within(problem.difficulty) && matches(problem) && !(leftOnly && problem.solved))
      .filter((problem) => !chosenTag || tagsOf(problem).includes(chosenTag));
  };
  const columns = problemColumns(problems, part);
  const order = () => (isAudited() ? "-surpriseSize" : "difficulty");
  listing(card, { columns: () => columns(isAudited()), rows, order, size, isSought });
}
