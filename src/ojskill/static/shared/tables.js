// Tables that sort and page, and the bar that shows an interval in one of their cells.

import * as address from "./address.js";
import { element, find, findAll } from "./dom.js";
import { count, natural, points, t } from "./words.js";

/** @import { Column, Listing, Span } from "./types.js" */

/** What is missing goes last, whichever the direction. @param {unknown} a @param {unknown} b @param {number} sign */
function compare(a, b, sign) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  return sign * (typeof a === "string" ? natural(a, String(b)) : Number(a) - Number(b));
}

/**
 * Fills the table in `card`, from the `table` macro. Returns a function that draws it again.
 * @template Row
 * @param {HTMLElement} card
 * @param {Listing<Row>} listed
 */
export function listing(card, { columns, rows, order, size = Infinity, isSought = () => false, prefix = "", onPage }) {
  const [sortName, pageName] = [`${prefix}sort`, `${prefix}page`];
  const [back, forward] = findAll(card, ".pager button");

  /** @param {keyof Row} key @param {number} sign */
  function sorted(key, sign) {
    const all = [...rows()].sort((a, b) => compare(a[key], b[key], sign));
    return [...all.filter(isSought), ...all.filter((row) => !isSought(row))];
  }

  /** @param {Column<Row>} column @param {string} sortKey @param {number} sign */
  function heading({ heading = "", key, className = "", falling }, sortKey, sign) {
    if (!key) return element("th", { className, scope: "col" }, heading);
    const button = element("button", { type: "button", value: key }, heading);
    const cell = element("th", { className: `${className} sorts`, scope: "col" }, button);
    if (key === sortKey) cell.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    button.onclick = () => {
      address.set({ [sortName]: (key === sortKey ? sign > 0 : falling) ? `-${key}` : key, [pageName]: "" });
      draw();
      find(card, `th button[value="${key}"]`).focus();
    };
    return cell;
  }

  /** @param {Column<Row>} column @param {Row} row */
  function cell({ heading, cell, className = "" }, row) {
    const made = element("td", { className }, cell(row));
    if (typeof heading === "string") made.dataset.heading = heading; // a phone shows it beside the value
    return made;
  }

  /** @param {HTMLElement} button @param {number} to @param {number} last */
  function aim(button, to, last) {
    const beyond = to < 1 || to > last;
    button.ariaDisabled = String(beyond); // not `disabled`, which would drop the keyboard's focus
    button.onclick = () => {
      if (beyond) return;
      address.set({ [pageName]: to > 1 && to });
      draw();
      // The reader goes on from the first new row.
      const table = find(card, "table");
      if (table.getBoundingClientRect().top < 0) table.scrollIntoView();
    };
  }

  /** @param {Row[]} all */
  function turn(all) {
    if (!back) return all;
    const last = Math.max(Math.ceil(all.length / size), 1);
    const number = Math.min(Math.max(parseInt(address.get(pageName), 10) || 1, 1), last);
    const page = all.slice((number - 1) * size, number * size);
    const [first, total] = [(number - 1) * size + 1, count(all.length)];
    find(card, ".pager span").textContent = all.length
      ? t("{first} to {last} of {total}", { first: count(first), last: count(first + page.length - 1), total })
      : t("Nothing matches.");
    aim(back, number - 1, last);
    aim(forward, number + 1, last);
    return page;
  }

  function draw() {
    const asked = address.get(sortName);
    const known = columns([]).some((column) => column && column.key === asked.replace(/^-/, ""));
    const by = known ? asked : order();
    const [key, sign] = by.startsWith("-") ? [by.slice(1), -1] : [by, 1];
    const page = turn(sorted(/** @type {keyof Row} */ (key), sign));
    const shown = columns(page).filter((column) => column !== false);
    find(card, "thead tr").replaceChildren(...shown.map((column) => heading(column, key, sign)));
    const lines = page.map((row) => element("tr", {}, ...shown.map((column) => cell(column, row))));
    find(card, "tbody").replaceChildren(...lines);
    onPage?.(page);
  }

  address.follow(card, draw, { [pageName]: "" });
  return draw;
}

/**
 * A column of bars on one axis.
 * @template Row
 * @param {Span} axis
 * @param {(row: Row) => Record<string, (number | null | undefined)[]>} marks Gives a [from, to] or an [at] for each
 *   class of mark in style.css.
 * @returns {Column<Row>}
 */
export function barColumn([least, most], marks) {
  /** @param {number} value */
  const place = (value) => Math.min(Math.max((100 * (value - least)) / (most - least || 1), 0), 100);
  /** @param {Row} row */
  const drawn = (row) =>
    Object.entries(marks(row)).flatMap(([className, [from, to]]) => {
      if (typeof from !== "number") return [];
      const made = element("i", { className });
      made.style.left = `${place(from)}%`;
      if (typeof to === "number") made.style.width = `${place(to) - place(from)}%`;
      return made;
    });
  return {
    heading: element("div", {}, ...[least, most].map((end) => element("span", {}, points(end)))),
    className: "bars",
    cell: (row) => element("div", {}, ...drawn(row)),
  };
}
