// Which problems someone means by what they type. It runs in the browser, since the report has no server.

import { SITE } from "./data.js";
import { count, folded, t } from "./words.js";

/** @import { Problem, Problems } from "./types.js" */
/** @typedef {{keys: string[], words: string, tagWords: string[]}} Terms What a search compares. */
/** @typedef {Problem & Terms} Searchable */

const LINK = /^(https?:\/\/|[\w.-]+\.\w+\/)/;
const LETTER_IN_FRONT = /^([a-z]\d?|ex)(?:\s+-|\.)\s+(.+)/; // in "C - Traveling", the problem's place in its contest
const WORD_FOR_PROBLEM = /問題|\b(?:problem|task)\b/g; // as in "ABC300 D問題"
const SHORT_NUMBER = /^\d+$|(?<=^[a-z]+)\d+(?=[a-z])/; // which may have lost its zeros, as in "ABC 86 C"
const OTHER_SCRIPT = /[^\P{L}\p{Script=Latin}]/u;

/** @param {Problem} problem */
export const tagsOf = (problem) => (problem.tags ? problem.tags.split("|") : []);

/** A search ignores the gaps in an id, as in abc086_a and ABC086A, or 4A and 4/A. @param {string} text */
const gapless = (text) => text.replace(/[\s_:/-]/g, "");

/**
 * @param {Problem} problem
 * @param {string[]} twins Its other ids.
 * @param {Set<string>} everyId Of every problem, folded.
 * @returns {Terms}
 */
export function termsOf(problem, twins, everyId) {
  const ids = [problem.id, ...twins].map(folded);
  // No spelling of an id may be another problem's own: ARC089C is arc089_a, and so cannot stand for arc089_c.
  const keys = [...ids, ...ids.map(gapless).filter((key) => !everyId.has(key))];
  const words = `${keys.join(" ")} ${folded(problem.title ?? "")}`;
  return { keys, words, tagWords: folded(problem.tags ?? "").split(/[|\s]/) };
}

/**
 * The text names one problem at most, so the closest reading that fits any is taken.
 * @param {string} text
 * @param {Searchable[]} problems
 * @param {Problems["idPatterns"]} patterns
 */
function idIn(text, problems, { inLink, judgeInFront }) {
  const bare = gapless(text.replace(WORD_FOR_PROBLEM, "")).replace(new RegExp(judgeInFront), "");
  const padded = [2, 3, 4].map((width) => bare.replace(SHORT_NUMBER, (number) => number.padStart(width, "0")));
  const own = problems.find(({ url }) => url?.toLowerCase() === text)?.keys[0];
  const linked = own ?? text.match(inLink)?.slice(1).join("") ?? "";
  const asLink = [linked, gapless(linked)];
  const readings = LINK.test(text) ? asLink : [text, gapless(text), bare, ...padded, ...asLink];
  return readings.find((id) => problems.some((problem) => problem.keys.includes(id))) ?? "";
}

/**
 * Gives two tests of a problem: whether it is just what was typed, and whether it matches at all. Its `advice` says
 * why a problem may be missing from those that were found.
 * @param {string} typed
 * @param {Searchable[]} problems
 * @param {string[]} tags
 * @param {Problems["idPatterns"]} patterns
 */
export function searchFor(typed, problems, tags, patterns) {
  const text = folded(typed.trim());
  const id = idIn(text, problems, patterns);
  const [, letter, rest = text] = text.match(LETTER_IN_FRONT) ?? [];
  // A tag's name means that tag, and not every title with the word in it.
  const tagNames = new Set(tags.map(folded));
  const words = tagNames.has(rest) ? [rest] : rest.split(/\s+/);
  // A judge gives no title to a problem that it no longer lists. Such a problem is found by its id alone.
  const hidesUntitled = SITE.isJudge && problems.some((problem) => problem.title);

  /** @param {Searchable} problem */
  const isSought = ({ keys, title }) => text !== "" && (keys.includes(id) || folded(title) === text);
  /** @param {Searchable} problem */
  const hasLetter = ({ keys, title }) =>
    !letter || keys.some((key) => key.endsWith(letter)) || folded(title) === rest || folded(title).startsWith(letter);
  /** @param {Searchable} problem @param {string} word */
  const has = (problem, word) =>
    tagNames.has(word) && !letter
      ? tagsOf(problem).some((name) => folded(name) === word) ||
        (words.length > 1 && folded(problem.title).includes(rest))
      : problem.words.includes(word) || problem.tagWords.some((name) => name.startsWith(word));
  /** @param {Searchable} problem */
  const hasWords = (problem) => hasLetter(problem) && words.every((word) => has(problem, word));
  // The parts of an id with spaces are no words: "ABC 86 C" is not to find abc186_a.
  const isSpacedId = id !== "" && words.length > 1;
  /** @param {Searchable} problem */
  const matches = (problem) =>
    isSought(problem) || (!isSpacedId && (problem.title || !hidesUntitled) && hasWords(problem));
  /** @param {Searchable[]} found */
  const advice = (found) => {
    const titled = problems.filter(({ title }) => title);
    if (
      !found.length &&
      OTHER_SCRIPT.test(text) &&
      2 * titled.filter(({ title }) => OTHER_SCRIPT.test(title)).length < titled.length
    ) {
      return t("Most titles here are in English. Try an English word, or an id.");
    }
    const hidden = hidesUntitled ? problems.length - titled.length : 0;
    return hidden
      ? t("{count} more problems are no longer listed, and are found by id alone.", { count: count(hidden) })
      : "";
  };
  return { isSought, matches, advice };
}
