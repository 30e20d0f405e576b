// What the server put in the page, the addresses that it serves, and how to ask it.

import * as address from "../shared/address.js";
import { SITE } from "../shared/data.js";
import { byId, showNotes } from "../shared/dom.js";
import { setPlaces, t } from "../shared/words.js";

/** @import { Answers, App, Query } from "./types.js" */

export const APP = /** @type {App} */ (SITE);

/** @param {string} source @param {string} name */
export const personAddress = (source, name) => `/${encodeURIComponent(source)}/users/${encodeURIComponent(name)}`;

/** @param {"data" | "api"} kind @param {string} name @param {Query} query */
export function routeTo(kind, name, { source = APP.source, ...query }) {
  const pairs = Object.entries(query).flatMap(([key, values]) => [values].flat().map((value) => [key, String(value)]));
  return `/${kind}/${encodeURIComponent(source)}/${name}?${new URLSearchParams(pairs)}`;
}

/** The reader's own day, as the seed that `ojskill recommend --seed 20250131` takes. */
export function todaysSeed() {
  const now = new Date();
  return now.getFullYear() * 10000 + (now.getMonth() + 1) * 100 + now.getDate();
}

/**
 * A question about the page's own person names their other accounts too.
 * @template {keyof Answers} Name
 * @param {Name} name
 * @param {Query} query
 * @param {object} [sent] The body of a POST.
 * @returns {Promise<Answers[Name]>}
 */
export async function ask(name, query, sent) {
  const asked = query.user && !query.source ? { ...query, also: address.getAll("also") } : query;
  const headers = { "Content-Type": "application/json" };
  // Under the page's own referrer policy, a POST might not name its origin.
  /** @type {RequestInit | undefined} */
  const post = sent && { method: "POST", headers, body: JSON.stringify(sent), referrerPolicy: "strict-origin" };
  const reply = await fetch(routeTo("data", name, asked), post).catch(() => null);
  if (!reply) throw new Error(t("The server does not answer."));
  const body = await reply.json().catch(() => ({ detail: t("The server does not answer.") }));
  if (!reply.ok) throw new Error(body.detail);
  if ("places" in body) {
    setPlaces(body.places);
    byId("credit").textContent = body.credit;
    showNotes(byId("notes"), body.notes);
  }
  return body;
}

/** The server reads what was typed or pasted, as the command does. @param {string} text */
export const handlesIn = async (text, source = APP.source) => (await ask("handles", { source, text })).handles;
