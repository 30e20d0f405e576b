// Problems: the table of them all, and lists of picks.
"use strict";

const finding = (sign) => ({ "-1": t("easier than labelled"), 1: t("harder than labelled") })[sign];
const tagsOf = (problem) => (problem.tags ? problem.tags.split("|") : []);

function difficultyMark(difficulty) {
  const mark = element("span", { className: "difficulty" }, points(difficulty));
  // The judge's own colours for its ratings, each with where it begins. The first also takes anything lower.
  const band = DATA.ratingColours.findLast(([, from]) => difficulty >= from) ?? DATA.ratingColours[0];
  if (band && difficulty !== null) mark.dataset.colour = band[0];
  return mark;
}

function problemLink({ id, title, url }) {
  const words = [element("span", { className: "id" }, id), " ", title];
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
    element("button", { type: "button", className: "tag", onclick: () => Address.go({ tag: name, page: "" }) }, name);
  const name = (problem) => {
    const tick = problem.solved ? [element("span", { className: "solved" }, t("solved")), " "] : [];
    const tags = element("span", { className: "tags" }, ...tagsOf(problem).map(tag));
    return element("div", {}, problemLink(problem), " ", ...tick, tags);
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
    labels && { heading: t("Label"), key: "label", cell: label },
    audited && {
      heading: t("Surprise"),
      key: "surpriseSize",
      falling: true,
      cell: (problem) => signed(problem.surprise.toFixed(1)),
    },
  ];
}

// Fills the card of the `problem_list` macro from what `estimates.problems` gives. `solved` holds one person's ids.
function showProblems(part, size, solved) {
  const problems = rowsOf(part.columns);
  for (const problem of problems) {
    problem.words = folded(`${problem.id} ${problem.title}`);
    problem.solved = solved?.has(problem.id);
  }
  const contradicted = (part.audit ? rowsOf(part.audit.columns) : []).map((found) => ({
    ...problems[found.row],
    ...found,
    surpriseSize: Math.abs(found.surprise),
  }));
  const tags = [...new Set(problems.flatMap(tagsOf))].sort(natural);
  const [card, search, tag, audit] = ["problem-list", "problem-search", "tag", "contradicted"].map(byId);
  tag.replaceChildren(tag.options[0], ...tags.map((name) => new Option(name, name)));
  tag.hidden = !tags.length;
  audit.parentElement.hidden = !part.audit;
  byId("left").parentElement.hidden = !solved;
  byId("negative").hidden = !problems.some((problem) => problem.difficulty < 0);
  byId("unsolved").hidden = !part.estimated || !problems.some((problem) => problem.solvers === 0);

  let wanted = "";
  const isAudited = () => audit.checked && Boolean(part.audit);
  const isSought = ({ id, title }) => wanted !== "" && (folded(id) === wanted || folded(title) === wanted);
  const rows = () => {
    wanted = folded(search.value.trim());
    const [least, most] = [byId("least").valueAsNumber, byId("most").valueAsNumber];
    const within = (value) => (value === null ? isNaN(least) && isNaN(most) : !(value < least || value > most));
    const [words, typedTag] = [wanted.split(/\s+/), tags.find((name) => folded(name) === wanted)];
    // A tag's name means that tag, and not every title with the word in it.
    const matches = typedTag
      ? (problem) => tagsOf(problem).includes(typedTag) || isSought(problem)
      : (problem) => words.every((word) => problem.words.includes(word));
    byId("surprise").hidden = !isAudited();
    const [chosenTag, leftOnly] = [tag.value, byId("left").checked];
    return (isAudited() ? contradicted : problems)
      .filter((problem) => within(problem.difficulty) && matches(problem) && !(leftOnly && problem.solved))
      .filter((problem) => !chosenTag || tagsOf(problem).includes(chosenTag));
  };
  const columns = problemColumns(problems, part);
  const order = () => (isAudited() ? "-surpriseSize" : "difficulty");
  listing(card, { columns: () => columns(isAudited()), rows, order, size, isSought });
}
