// The table of every problem, with its filters.

import * as address from "./address.js";
import { extent, rowsOf, SITE } from "./data.js";
import { button, byId, element, find, showNotes } from "./dom.js";
import { searchFor, tagsOf, termsOf } from "./problem-search.js";
import { difficultyMark, problemLink } from "./problems.js";
import { barColumn, listing } from "./tables.js";
import { count, folded, interval, natural, points, signed, t } from "./words.js";

/** @import { Searchable } from "./problem-search.js" */
/** @import { ColumnList, Problems } from "./types.js" */
/** @typedef {Searchable & {twins: string[], solved?: boolean, surprise?: number, surpriseSize?: number}} Row */

const LABEL_NAME = SITE.labelName || t("Label");

/** @param {number} sign */
export const finding = (sign) => (sign > 0 ? t("harder than labelled") : t("easier than labelled"));

/** @param {string} id */
const box = (id) => byId(id, HTMLInputElement);

/** @param {string} id */
const labelAround = (id) => find(byId("problem-list"), `label:has(#${id})`);

// The keyboard has the menu of tags, and so need not pass every one of these on its way to the next page.
/** @param {string} tag */
const tagButton = (tag) => button(tag, () => address.go({ tag, page: "" }), { className: "tag", tabIndex: -1 });

/** @param {Row} problem */
function nameCell(problem) {
  const tick = problem.solved ? [element("span", { className: "solved" }, t("solved")), " "] : [];
  const tags = element("span", { className: "tags" }, ...tagsOf(problem).map(tagButton));
  const twins = element("span", { className: "note" }, problem.twins.map((id) => `= ${id} `).join(""));
  return element("div", {}, problemLink(problem), " ", twins, ...tick, tags);
}

/** @param {Row} problem */
function labelCell(problem) {
  const mark = problem.finding ? [element("span", { className: "finding" }, `${finding(problem.finding)} `)] : [];
  return element("span", {}, ...mark, String(problem.label ?? ""));
}

/** @param {Row[]} problems @param {boolean} estimated @returns {(audited: boolean) => ColumnList<Row>} */
function problemColumns(problems, estimated) {
  const solvers = problems.some((problem) => problem.solvers !== null);
  const labels = estimated && problems.some((problem) => problem.label !== null);
  const scale = extent(problems.map((problem) => problem.difficulty));
  return (audited) => [
    { heading: t("Problem"), key: "id", className: "name", cell: nameCell },
    {
      heading: audited ? t("Difficulty without its label") : t("Difficulty"),
      key: "difficulty",
      cell: ({ difficulty }) => (difficulty === null ? t("not rated") : difficultyMark(difficulty)),
    },
    estimated && { heading: t("95% interval"), className: "interval", cell: interval },
    estimated && barColumn(scale, ({ low, high, difficulty }) => ({ box: [low, high], tick: [difficulty] })),
    solvers && { heading: t("Solvers"), key: "solvers", cell: (problem) => count(problem.solvers) },
    labels && { heading: LABEL_NAME, key: "label", cell: labelCell },
    audited && {
      heading: t("Surprise"),
      key: "surpriseSize",
      falling: true,
      cell: ({ surprise = 0 }) => signed(surprise.toFixed(1)),
    },
  ];
}

/** Offers only the controls and notes that apply. @param {Problems} part @param {string[]} tags */
function fitControls({ columns, estimated, audit }, tags) {
  const prompt = columns.title.some(Boolean) ? t("Find an id, title or tag") : t("Find an id or tag");
  Object.assign(box("problem-search"), { placeholder: prompt, ariaLabel: prompt });
  const menu = byId("tag", HTMLSelectElement);
  menu.replaceChildren(menu.options[0], ...tags.map((name) => new Option(name, name)));
  menu.hidden = !tags.length;
  byId("label-name").textContent = LABEL_NAME;
  labelAround("label-name").hidden = !estimated || columns.label.every((label) => label === null);
  for (const each of ["least-label", "most-label"].map(box)) each.ariaLabel = `${LABEL_NAME} ${each.placeholder}`;
  labelAround("contradicted").hidden = !audit;
  byId("negative").hidden = !columns.difficulty.some((difficulty) => difficulty !== null && difficulty < 0);
  byId("unsolved").hidden = !estimated || !columns.solvers.includes(0);
}

/** Tests a value against two boxes, either of which may be empty. @param {string[]} ids */
function rangeIn(...ids) {
  const [least, most] = ids.map((id) => box(id).valueAsNumber);
  /** @param {number | null} value */
  return (value) => (value === null ? Number.isNaN(least) && Number.isNaN(most) : !(value < least || value > most));
}

/** Lists the problems between two difficulties, with every other filter lifted. @param {number} from @param {number} to */
export function listBetween(from, to) {
  const lifted = address.controlsIn(byId("problem-list"), ".controls [name]").map(({ name }) => [name, ""]);
  address.go({ ...Object.fromEntries(lifted), from: points(from), to: points(to), page: "" });
  byId("problem-list").scrollIntoView();
  box("least").focus({ preventScroll: true });
}

/**
 * Fills the card of the `problem_list` macro.
 * @param {Problems} part
 * @param {number} size
 * @param {Set<string>} [solved] One person's ids.
 */
export function showProblems(part, size, solved) {
  const mainIds = { ...part.informal, ...part.twins };
  const twinsOf = Map.groupBy(Object.keys(mainIds), (twin) => mainIds[twin]);
  const everyId = new Set([...part.columns.id, ...Object.keys(mainIds)].map(folded));
  /** @type {Row[]} */
  const problems = rowsOf(part.columns).map((problem) => {
    const twins = twinsOf.get(problem.id) ?? [];
    return Object.assign(problem, termsOf(problem, twins, everyId), { twins, solved: solved?.has(problem.id) });
  });
  const listed = problems.filter((problem) => !Object.hasOwn(part.twins, problem.id));
  /** @type {Row[]} */
  const contradicted = (part.audit ? rowsOf(part.audit.columns) : []).map((found) => ({
    ...problems[found.row],
    ...found,
    surpriseSize: Math.abs(found.surprise),
  }));
  const twinCount = problems.length - listed.length;
  const tags = [...new Set(problems.flatMap(tagsOf))].sort(natural);
  fitControls(part, tags);
  labelAround("left").hidden = !solved;

  /** @type {ReturnType<typeof searchFor>} */
  let search;
  const isAudited = () => box("contradicted").checked && Boolean(part.audit);
  const rows = () => {
    search = searchFor(box("problem-search").value, listed, tags, part.idPatterns);
    const [within, labelWithin] = [rangeIn("least", "most"), rangeIn("least-label", "most-label")];
    const [tag, leftOnly] = [byId("tag", HTMLSelectElement).value, box("left").checked];
    byId("surprise").hidden = !isAudited();
    const found = (isAudited() ? contradicted : listed)
      .filter((problem) => labelWithin(problem.label) && within(problem.difficulty) && !(leftOnly && problem.solved))
      .filter((problem) => search.matches(problem) && (!tag || tagsOf(problem).includes(tag)));
    const folding =
      twinCount && t("{count} more ids are twins, and share their problem's row.", { count: count(twinCount) });
    showNotes(byId("search-notes"), [search.advice(found), folding || ""].filter(Boolean));
    return found;
  };
  const columns = problemColumns(problems, part.estimated);
  listing(byId("problem-list"), {
    columns: () => columns(isAudited()),
    rows,
    order: () => (isAudited() ? "-surpriseSize" : "difficulty"),
    size,
    isSought: (problem) => search.isSought(problem),
  });
}
