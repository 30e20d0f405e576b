// The data that is embedded in the page, and how to read its tables.

import { byId } from "./dom.js";

/** @import { Columns, Site, Span } from "./types.js" */

/** @type {Site} */
export const SITE = JSON.parse(byId("data").textContent);

/** @template Row @param {Columns<Row>} columns @returns {Row[]} */
export function rowsOf(columns) {
  const names = /** @type {(keyof Row)[]} */ (Object.keys(columns));
  return columns[names[0]].map((_, at) => {
    const row = /** @type {Row} */ ({});
    for (const name of names) row[name] = columns[name][at];
    return row;
  });
}

/** The least and the greatest of the values that are not missing. @param {(number | null)[]} values @returns {Span} */
export function extent(values) {
  const known = values.filter((value) => value !== null);
  return [known.reduce((a, b) => Math.min(a, b)), known.reduce((a, b) => Math.max(a, b))];
}
