// How words and numbers are written on a page.

import { SITE } from "./data.js";

/** @import { Centre, Interval, User } from "./types.js" */

let places = SITE.places ?? 0;

/** The web app learns how many decimal places suit a scale only with its first answer. @param {number} suited */
export function setPlaces(suited) {
  places = suited;
}

/** A phrase in the page's language, with each name in braces filled in. @param {string} english @param {object} values */
export function t(english, values = {}) {
  return (SITE.phrases?.[english] ?? english).replace(/\{(\w+)\}/g, (_, name) => Reflect.get(values, name));
}

/** Text as a search compares it. @param {string} text */
export const folded = (text) => text.normalize("NFKC").toLowerCase();

export const natural = new Intl.Collator("en", { numeric: true }).compare;

/** @param {number | null} [value] */
export const points = (value) => value?.toFixed(places) ?? "";

/** @param {number | null} value */
export const count = (value) => value?.toLocaleString("en") ?? "";

/** @param {string} text */
export const signed = (text) => (Number(text) > 0 ? `+${text}` : text);

/** @param {Interval} estimate */
export const interval = ({ low, high }) =>
  low === high ? "" : t("{low} to {high}", { low: points(low), high: points(high) });

/** @param {User} user @param {Centre} centre */
export const skillText = (user, centre = "median") => (user.unbounded ? `${points(user.low)}+` : points(user[centre]));

/** @param {User} user */
export const skillInterval = (user) => (user.unbounded ? t("lower bound only") : interval(user));
