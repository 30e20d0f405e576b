// One problem as every list shows it: its link, its difficulty, and why it was picked.

import { rowsOf, SITE } from "./data.js";
import { element, find, showNotes } from "./dom.js";
import { points, t } from "./words.js";

/** @import { Content, Named, Offer, Pick, PickList } from "./types.js" */

/** @param {number | null} difficulty */
export function difficultyMark(difficulty) {
  const mark = element("span", { className: "difficulty" }, points(difficulty));
  if (difficulty === null) return mark;
  // The first colour also takes anything lower.
  const band = SITE.ratingColours.findLast(([, from]) => difficulty >= from) ?? SITE.ratingColours[0];
  if (band) mark.dataset.colour = band[0];
  return mark;
}

/** @param {Named} problem */
export function problemLink({ id, title, url }) {
  const words = [element("span", { className: "id" }, id), " ", title === id ? "" : title];
  return url ? element("a", { href: url, target: "_blank", rel: "noopener" }, ...words) : element("span", {}, ...words);
}

/** @param {Pick} pick @param {Content[]} more */
export function pickItem(pick, ...more) {
  const minutes = pick.minutes && t("about {minutes} min", pick);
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

/**
 * @template {Offer} Row
 * @param {HTMLElement} card
 * @param {PickList<Row>} list
 * @param {(pick: Row, place: number) => HTMLElement} item
 */
export function showPickList(card, { picks, notes }, item) {
  const [list, items] = [find(card, "ol"), rowsOf(picks).map(item)];
  // A list that has not changed is left in place, or a click that has begun on one of its buttons would be lost.
  if (!list.isEqualNode(element("ol", {}, ...items))) list.replaceChildren(...items);
  showNotes(find(card, ".notes"), notes);
}
