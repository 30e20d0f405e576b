// A club's earlier sets, as lines of the form `Week 2: 1A, 2B @ START/END`, which the server reads.

import { t } from "../../shared/words.js";
import { localTime } from "./period.js";

// Whatever comes before a link to a club's page, and that link's query.
const LINK = /(.*?)https?:\S*?\/club\?(\S*?)(?:[,、;]?\s+|[,、;]?$|[,、;](?=https?:))/g;

/** An instant in the reader's zone, with that zone. @param {string | null} instant */
function stamp(instant) {
  const time = new Date(instant ?? "");
  if (Number.isNaN(time.getTime())) return "";
  const ahead = -time.getTimezoneOffset();
  const zone = new Date(Math.abs(ahead) * 60_000).toISOString().slice(11, 16);
  return `${localTime(time)}${ahead < 0 ? "-" : "+"}${zone}`;
}

/**
 * Puts a line in place of each link, after the lines that the link holds in its turn. No set is listed twice.
 * @param {string} text
 * @returns {string[]}
 */
export function earlierLines(text) {
  /** Each set's name, by the rest of its line. It is null for a link that has none yet. */
  const names = /** @type {Map<string, string | null>} */ (new Map());
  /** @param {string} line */
  const addLine = (line) => {
    const [, name = "", rest] = line.trim().match(/^(?:([^:]+): )?(.*)$/s) ?? [];
    if (rest && !names.get(rest)) names.set(rest, name);
  };
  /** @param {string} whole @param {string} before @param {string} search */
  const addLink = (whole, before, search) => {
    const query = new URLSearchParams(search);
    if (!query.has("problem")) return whole;
    const name = before.match(/^(.+)[:：]\s*$/)?.[1].replace(/[:：]/g, " ");
    for (const line of [...earlierLines(query.get("skip") ?? ""), name ? "" : before]) addLine(line);
    const hours = ["since", "until"].map((end) => stamp(query.get(end))).join("/");
    const rest = query.getAll("problem").join(", ") + (hours === "/" ? "" : ` @ ${hours}`);
    names.set(rest, name?.trim() || names.get(rest) || query.get("contest"));
    return "";
  };
  for (const line of text.split("\n")) addLine(line.replace(LINK, addLink));
  let number = 0;
  return [...names].map(([rest, name]) => {
    if (name === "") return rest;
    number += 1;
    return `${name ?? t("Set {number}", { number })}: ${rest}`;
  });
}
