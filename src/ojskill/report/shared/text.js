// The page's data, and how words and numbers are put on it. Users' text enters a page only as text nodes.
"use strict";

const byId = (id) => document.getElementById(id);
const DATA = JSON.parse(byId("data").textContent);

// A phrase in the page's language, with each {name} filled in.
function t(english, values = {}) {
  return (DATA.phrases?.[english] ?? english).replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function showNotes(place, notes) {
  place.replaceChildren(...notes.map((note) => element("p", { className: "note" }, note)));
}

function rowsOf(columns) {
  const names = Object.keys(columns);
  return columns[names[0]].map((_, at) => {
    const row = {};
    for (const name of names) row[name] = columns[name][at];
    return row;
  });
}

const folded = (text) => text.normalize("NFKC").toLowerCase();
const extent = (values) => [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];

const points = (value) => (value === null ? "" : value.toFixed(DATA.places));
const count = (value) => (value === null ? "" : value.toLocaleString("en"));
const signed = (text) => (Number(text) > 0 ? `+${text}` : text);
const interval = ({ low, high }) =>
  low === high ? "" : t("{low} to {high}", { low: points(low), high: points(high) });
const skillText = (user, centre = "median") => (user.unbounded ? `${points(user.low)}+` : points(user[centre]));
const skillInterval = (user) => (user.unbounded ? t("lower bound only") : interval(user));
