// What every page of the app does: remember a few things, ask the server, and say how a fetch is going.
"use strict";

const RECENT_KEPT = 6;
const SLOWEST_POLL = 2000; // milliseconds: the slowest judge's pace

// A browser may refuse storage. Then nothing outlasts the page, and all else works.
const Memory = {
  held: new Map(),
  get(name, otherwise) {
    try {
      return Memory.held.get(name) ?? JSON.parse(localStorage.getItem(`ojskill:${name}`)) ?? otherwise;
    } catch {
      return otherwise;
    }
  },
  // Gives whether the value will outlast the page.
  set(name, value) {
    try {
      localStorage.setItem(`ojskill:${name}`, JSON.stringify(value));
      Memory.held.delete(name);
    } catch {
      Memory.held.set(name, value);
    }
    return !Memory.held.has(name);
  },
  forget: (name) => localStorage.removeItem(`ojskill:${name}`),
};

const personAddress = (source, handle) => `/${encodeURIComponent(source)}/users/${encodeURIComponent(handle)}`;

// The judge and the handle in JUDGE:HANDLE. Any other text is a handle on this page's source.
function accountIn(text) {
  const [, judge, handle] = text.match(/^(\w+):(.+)$/) ?? [];
  return Object.hasOwn(DATA.judges, judge) ? [judge, handle] : [DATA.source, text];
}

// A list of values repeats its name.
function routeTo(kind, name, { source = DATA.source, ...query }) {
  const pairs = Object.entries(query).flatMap(([key, values]) => [values].flat().map((value) => [key, value]));
  return `/${kind}/${encodeURIComponent(source)}/${name}?${new URLSearchParams(pairs)}`;
}

// The reader's own day, as the seed that `ojskill recommend --seed 20250131` takes.
function todaysSeed() {
  const now = new Date();
  return now.getFullYear() * 10000 + (now.getMonth() + 1) * 100 + now.getDate();
}

// With something to send, this is a POST. Under the page's own referrer policy, it might not name its origin.
// A question about the page's own person names their other accounts too.
async function ask(name, query, sent) {
  if (query.user && !query.source) query = { ...query, also: Address.query.getAll("also") };
  const headers = { "Content-Type": "application/json" };
  const post = sent && { method: "POST", headers, body: JSON.stringify(sent), referrerPolicy: "strict-origin" };
  const reply = await fetch(routeTo("data", name, query), post).catch(() => null);
  if (!reply) throw new Error(t("The server does not answer."));
  const body = await reply.json().catch(() => ({ detail: t("The server does not answer.") }));
  if (!reply.ok) throw new Error(body.detail);
  if ("places" in body) {
    [DATA.places, byId("credit").textContent] = [body.places, body.credit];
    showNotes(byId("notes"), body.notes);
  }
  return body;
}

function say(...words) {
  byId("status").replaceChildren(...words.flatMap((part) => [" ", part]).slice(1));
  byId("status").hidden = !words.length;
}

const tryAgain = () => element("button", { type: "button", onclick: () => location.reload() }, t("Try again"));

// Runs `work` with `region` marked as busy, and shows whatever stops it.
async function busy(region, work) {
  region.setAttribute("aria-busy", "true");
  try {
    await work();
  } catch (error) {
    say(error.message, tryAgain());
  }
  region.setAttribute("aria-busy", "false");
}

function ago(seconds) {
  const units = { day: 86400, hour: 3600, minute: 60 };
  const [unit, length] = Object.entries(units).find(([, length]) => seconds >= length) ?? [];
  if (!unit) return t("just now");
  return new Intl.RelativeTimeFormat(document.documentElement.lang).format(-Math.floor(seconds / length), unit);
}

function startAgain() {
  const query = new URLSearchParams({ source: DATA.source, handle: DATA.handle });
  return element("a", { href: `/?${query}` }, t("Start again"));
}

// The server reads what was typed or pasted, as the command does.
const handlesIn = async (text, source = DATA.source) => (await ask("handles", { source, text })).handles;

const noSuchUser = (site, ...names) =>
  t("{site} has no user {names}. Check the spelling.", { site, names: names.map((name) => `“${name}”`).join(", ") });

async function settledStatus(source, user) {
  for (;;) {
    const status = await ask("status", { source, user });
    if (status.ready || !status.pending) return status;
    await new Promise((resume) => setTimeout(resume, 300));
  }
}

function sayStatus({ ready, known, unknown, pending, age, missing, failed, unstored, turned_away, retry_after, judge }) {
  const site = DATA.judges[judge] ?? DATA.site;
  const trouble = failed
    ? t("{site} is not answering.", { site })
    : turned_away && t("Many histories are waiting to be fetched from {site}.", { site });
  const fetched =
    age !== null && (age < 60 ? t("History fetched just now.") : t("History fetched {when}.", { when: ago(age) }));
  const checking = ready && pending && t("Checking for news…");
  byId("age").textContent = [fetched, checking].filter(Boolean).join(" ");

  const words = unknown.length ? [noSuchUser(site, ...unknown)] : [];
  if (unknown.length && !known.length && DATA.handle) words.push(startAgain());
  if (!ready && pending) {
    const stage = pending.ahead
      ? t("Waiting for {site}: {ahead} ahead in the queue", { site, ...pending })
      : pending.stage;
    const why = t("A first visit reads the whole history, at the judge's pace. Later visits are quick.");
    words.push(element("b", {}, `${stage || site}…`), element("progress"), element("span", { className: "note" }, why));
  } else if (!ready)
    words.push(`${trouble} ${t("Try again in {seconds} seconds.", { seconds: retry_after })}`, tryAgain());
  else if (missing.length)
    words.push(t("{site} did not answer for {names}.", { site, names: missing.join(", ") }), tryAgain());
  else if (unstored) words.push(t("The server cannot use its database or a bank. Its log says why."));
  else if (trouble) words.push([trouble, t("This is what was stored."), fetched].filter(Boolean).join(" "));
  say(...words);
}

// Calls `show(known, status)` as soon as something is stored for these handles, and again when a fetch has brought more.
async function load(handles, show) {
  let status;
  let pause = 100;
  const poll = async () => {
    if (status) await new Promise((resume) => setTimeout(resume, (pause = Math.min(1.4 * pause, SLOWEST_POLL))));
    status = await ask("status", { user: handles });
    // The bar of a first fetch stays until there is something to see in its place.
    if (!(drawable() && byId("status").querySelector("progress"))) sayStatus(status);
  };
  // Where some of several could not be fetched, the others are still shown.
  const drawable = () =>
    handles.length ? (status.ready || (!status.pending && status.known.length < handles.length)) && status.known.length : status.ready;
  const draw = async () => {
    if (drawable()) await show(status.known, status);
    if (byId("status").querySelector("progress")) sayStatus(status);
  };
  await busy(document.querySelector("main"), async () => {
    do await poll();
    while (!status.ready && status.pending);
    await draw();
  });
  if (!status?.pending) return;
  await busy(byId("age"), async () => {
    while (status.pending) await poll();
    await draw();
  });
}

function showMyPage() {
  const visit = Memory.get("recent", []).find(({ source }) => source === DATA.source);
  if (!visit) return;
  Object.assign(byId("my-page"), { href: personAddress(visit.source, visit.name), text: visit.name, hidden: false });
}

function rememberVisit(name) {
  const others = Memory.get("recent", []).filter((visit) => visit.source !== DATA.source || visit.name !== name);
  Memory.set("recent", [{ source: DATA.source, site: DATA.site, name }, ...others].slice(0, RECENT_KEPT));
  showMyPage();
}

byId("language").onclick = ({ target }) => {
  document.cookie = `${DATA.cookie}=${target.lang}; path=/; max-age=${365 * 86400}; samesite=lax`;
  location.reload();
};
if (!DATA.handle) showMyPage();
