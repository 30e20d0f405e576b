// Tables that sort, search and page, and the bar that shows an interval in one of their cells.
"use strict";

const natural = new Intl.Collator("en", { numeric: true }).compare;

// Fills the table in `card`, from the `table` macro. Returns a function that draws it again.
//   columns(page)  a {heading, cell(row), key, className, falling} for each column; one with a `key` sorts
//   rows()         the rows that pass the card's controls
//   order()        the key to sort by until the reader chooses, with "-" in front for falling
//   isSought(row)  whether it is just what was typed, and so comes first
//   prefix         of this table's names in the address
function listing(card, { columns, rows, order, size = Infinity, isSought = () => false, prefix = "", onPage }) {
  const [sortName, pageName] = [`${prefix}sort`, `${prefix}page`];
  const [back, forward] = card.querySelectorAll(".pager button");

  function sorted(key, sign) {
    const compare = (a, b) => (typeof a === "string" ? natural(a, b) : a - b);
    // What is missing goes last, whichever the direction.
    const all = [...rows()].sort((a, b) => (a[key] === null) - (b[key] === null) || sign * compare(a[key], b[key]));
    return [...all.filter(isSought), ...all.filter((row) => !isSought(row))];
  }

  function heading({ heading, key, className = "", falling }, sortKey, sign) {
    if (!key) return element("th", { className, scope: "col" }, heading);
    const button = element("button", { type: "button", value: key }, heading);
    const cell = element("th", { className: `${className} sorts`, scope: "col" }, button);
    if (key === sortKey) cell.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    button.onclick = () => {
      Address.set({ [sortName]: (key === sortKey ? sign > 0 : falling) ? `-${key}` : key, [pageName]: "" });
      draw();
      card.querySelector(`th button[value="${key}"]`).focus();
    };
    return cell;
  }

  function cell({ heading, cell, className = "" }, row) {
    const made = element("td", { className }, cell(row));
    if (typeof heading === "string") made.dataset.heading = heading; // a phone shows it beside the value
    return made;
  }

  function turn(all) {
    if (!back) return all;
    const last = Math.max(Math.ceil(all.length / size), 1);
    const number = Math.min(Math.max(parseInt(Address.get(pageName)) || 1, 1), last);
    const page = all.slice((number - 1) * size, number * size);
    const [first, total] = [(number - 1) * size + 1, count(all.length)];
    card.querySelector(".pager span").textContent = all.length
      ? t("{first} to {last} of {total}", { first: count(first), last: count(first + page.length - 1), total })
      : t("Nothing matches.");
    for (const [button, to] of [
      [back, number - 1],
      [forward, number + 1],
    ]) {
      const beyond = to < 1 || to > last;
      button.setAttribute("aria-disabled", beyond); // not `disabled`, which would drop the keyboard's focus
      button.onclick = () => {
        if (beyond) return;
        Address.set({ [pageName]: to > 1 && to });
        draw();
        // The reader goes on from the first new row.
        const table = card.querySelector("table");
        if (table.getBoundingClientRect().top < 0) table.scrollIntoView();
      };
    }
    return page;
  }

  function draw() {
    const asked = Address.get(sortName);
    const known = columns([]).some((column) => column && column.key === asked.replace(/^-/, ""));
    const by = known ? asked : order();
    const [key, sign] = by.startsWith("-") ? [by.slice(1), -1] : [by, 1];
    const page = turn(sorted(key, sign));
    const shown = columns(page).filter(Boolean);
    card.querySelector("thead tr").replaceChildren(...shown.map((column) => heading(column, key, sign)));
    const line = (row) => element("tr", {}, ...shown.map((column) => cell(column, row)));
    card.querySelector("tbody").replaceChildren(...page.map(line));
    onPage?.(page);
  }

  Address.follow(card.querySelectorAll(".controls [name]"), draw, { forget: { [pageName]: "" } });
  return draw;
}

// A column of bars on one axis. `marks(row)` gives a [from, to] or an [at] for each class of mark in style.css.
function barColumn([least, most], marks) {
  const place = (value) => Math.min(Math.max((100 * (value - least)) / (most - least || 1), 0), 100);
  const mark = ([className, [from, to]]) => {
    const made = element("i", { className });
    made.style.left = `${place(from)}%`;
    if (to !== undefined) made.style.width = `${place(to) - place(from)}%`;
    return made;
  };
  const ends = [least, most].map((end) => element("span", {}, points(end)));
  const drawn = (row) => Object.entries(marks(row)).filter(([, [from]]) => Number.isFinite(from));
  return {
    heading: element("div", {}, ...ends),
    className: "bars",
    cell: (row) => element("div", {}, ...drawn(row).map(mark)),
  };
}
