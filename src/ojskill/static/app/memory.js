// What the browser keeps between visits. It may refuse storage: then nothing outlasts the page, and all else works.

/** @import { Remembered } from "./types.js" */

const PREFIX = "ojskill:";
const unstored = new Map();

/**
 * @template {keyof Remembered} Name
 * @param {Name} name
 * @param {Remembered[Name]} otherwise
 * @returns {Remembered[Name]}
 */
export function recall(name, otherwise) {
  try {
    return unstored.get(name) ?? JSON.parse(localStorage.getItem(PREFIX + name) ?? "null") ?? otherwise;
  } catch {
    return otherwise;
  }
}

/**
 * Gives whether the value will outlast the page.
 * @template {keyof Remembered} Name
 * @param {Name} name
 * @param {Remembered[Name]} value
 */
export function remember(name, value) {
  try {
    localStorage.setItem(PREFIX + name, JSON.stringify(value));
    unstored.delete(name);
  } catch {
    unstored.set(name, value);
  }
  return !unstored.has(name);
}

/** @param {keyof Remembered} name */
export const forget = (name) => localStorage.removeItem(PREFIX + name);
