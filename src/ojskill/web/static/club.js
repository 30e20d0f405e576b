// A club's page. The address names the members and the set's problems, so a shared link is that set's standings.
"use strict";

const REFRESH = 60_000; // milliseconds between looks at the standings while a contest runs

const controls = [...document.querySelectorAll("#roster [name]")];
let members = []; // the handles that the address names
const setIds = () => Address.query.getAll("problem");
const valueOf = (control) => (control.type === "checkbox" ? (control.checked ? "1" : "") : control.value);
const usual = (control) => control.querySelector("[selected]")?.value ?? control.defaultValue;

function fillIn(control) {
  if (control.type === "checkbox") control.checked = Boolean(Address.get(control.name));
  else control.value = Address.get(control.name) || usual(control);
}

// The link of an earlier set stands for its problems, and for those that it left out in its turn.
function skipsIn(text) {
  const idsOf = (line) => {
    if (!/^https?:.*\/club\?/.test(line)) return [line];
    const query = new URLSearchParams(line.slice(line.indexOf("?")));
    return [...skipsIn(query.get("skip") ?? ""), ...query.getAll("problem")];
  };
  const lines = text.split("\n").map((line) => line.trim());
  return [...new Set(lines.filter(Boolean).flatMap(idsOf))];
}

function weekColumns(optional) {
  const change = (user) => signed(points(user.change));
  return [
    optional("change", t("In 4 weeks"), change),
    optional("thisWeek", t("Solved this week"), (user) => count(user.thisWeek)),
    optional("daysIdle", t("Days idle"), (user) => count(user.daysIdle)),
    {
      heading: t("Needs attention"),
      key: "attention",
      falling: true,
      className: "attention",
      cell: (user) => user.attention,
    },
  ];
}

const memberLink = ({ name }) => element("a", { href: personAddress(DATA.source, name) }, name);

function standingsCell({ status, tries, time }) {
  if (status === "untouched") return "";
  const word = {
    solved: t("solved"),
    helped: t("with help"),
    upsolved: t("upsolved"),
    tried: t("tried"),
    before: t("solved earlier"),
  }[status];
  const ofThisYear = new Date(time).getFullYear() === new Date().getFullYear();
  const clock = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
  const layout = { year: ofThisYear ? undefined : "numeric", month: "numeric", day: "numeric", ...clock };
  const when = time ? new Date(time).toLocaleString(document.documentElement.lang, layout) : "";
  const result = element("span", { className: `result is-${status}` }, tries ? `${word} (${tries})` : word);
  return element("span", {}, result, " ", element("small", {}, when));
}

function showStandings({ problems, totals, cells }) {
  const [all, across] = [rowsOf(cells), problems.id.length];
  const rows = rowsOf(totals).map((row, rank) => ({ ...row, name: row.user, rank }));
  const total = (key, heading) => rows.some((row) => row[key]) && { heading, cell: (row) => count(row[key]) };
  const columns = () => [
    { heading: t("User"), className: "name", cell: memberLink },
    { heading: t("Solved"), className: "main", cell: (row) => count(row.solved) },
    total("helped", t("with help")),
    total("upsolved", t("upsolved")),
    ...problems.letter.map((heading, at) => ({
      heading,
      className: "cell",
      cell: (row) => standingsCell(all[row.rank * across + at]),
    })),
  ];
  listing(byId("standings"), { columns, rows: () => rows, order: () => "rank", prefix: "standings-" });
}

function showSet(set, user, period) {
  byId("set")
    .querySelector("ol")
    .replaceChildren(
      ...(set ? rowsOf(set.problems) : []).map((pick) => {
        const item = pickItem({ ...pick, reason: "" });
        item.dataset.letter = pick.letter;
        return item;
      }),
    );
  byId("standings").hidden = byId("downloads").hidden = !set;
  if (!set) return;
  const problem = set.problems.id;
  Address.set({ problem });
  showStandings(set);
  byId("vjudge").hidden = !set.vjudge.length;
  Object.assign(byId("vjudge").querySelector("textarea"), { value: set.vjudge.join("\n"), rows: problem.length });
  byId("set-sheet").href = routeTo("data", "sheet", { problem });
  byId("set-csv").href = routeTo("api", "standings", { user, problem, ...period, format: "csv" });
  byId("members-csv").href = routeTo("api", "users", { user, shown: true, format: "csv" });
}

async function showClub(known) {
  const asked = String(Address.query);
  const period = Object.fromEntries(["since", "until"].filter(Address.get).map((name) => [name, Address.get(name)]));
  const picking = {
    n: Address.get("n") || 6,
    level: Address.get("level") || "moderate",
    team: Boolean(Address.get("team")),
  };
  const skip = setIds().length ? [] : skipsIn(Address.get("skip"));
  const most = Number(byId("roster").skip.dataset.most);
  if (skip.length > most) throw new Error(t("At most {most} problems can be left out. Delete the oldest.", { most }));
  const club = await ask("club", {
    user: known,
    problem: setIds(),
    seed: Number(Address.get("seed")),
    skip,
    ...picking,
    ...period,
  });
  if (asked !== String(Address.query)) return showClub(known); // the reader has moved on meanwhile
  byId("content").hidden = false;
  showGroup(club, memberLink, weekColumns);
  if (club.weekEnds) byId("members").querySelector("h3").textContent = t("The week to {day}", { day: club.weekEnds });
  showSet(club.set, known, period);
  showNotes(byId("set").querySelector(".notes"), club.setNotes);
  const shown = new Set(known.map(folded).filter((name) => !club.absent.includes(name)));
  const absent = members.filter((name) => !shown.has(folded(name)));
  const names = absent.join(", ");
  showNotes(byId("absent"), names ? [t("Not shown, and not counted in a new set: {names}.", { names })] : []);
  showNotes(byId("caveats"), club.caveats);
}

const follow = () => busy(byId("roster"), openClub);

async function openClub() {
  const handles = (members = Address.get("users") ? await handlesIn(Address.get("users")) : []);
  for (const name of ["since", "until"]) {
    // The address holds an instant, and its box shows it in the reader's own time.
    const time = new Date(Address.get(name));
    if (byId(name) !== document.activeElement) byId(name).valueAsNumber = time - time.getTimezoneOffset() * 60_000;
  }
  if (handles.length > DATA.mostMembers) {
    say(t("That is {count} handles. A club has at most {most}.", { count: handles.length, most: DATA.mostMembers }));
  } else if (handles.length) {
    if (!Address.get("seed")) Address.set({ seed: todaysSeed() });
    await load(handles, showClub);
  } else byId("content").hidden = true;
}

// The page changes in place, so that the reader keeps their place in it.
const pickAnew = (changes) => Address.go({ problem: [], since: "", until: "", ...changes }, { step: true });

byId("roster").onsubmit = (event) => {
  event.preventDefault();
  const typed = Object.fromEntries(controls.map((control) => [control.name, valueOf(control)]));
  pickAnew({ ...typed, skip: skipsIn(typed.skip).join("\n") });
};
byId("another").onclick = () => pickAnew({ seed: Number(Address.get("seed")) + 1 });
byId("next").onclick = () => pickAnew({ skip: [...skipsIn(Address.get("skip")), ...setIds()].join("\n") });
for (const box of ["since", "until"].map(byId)) {
  box.onchange = () => {
    Address.set({ [box.id]: box.value && new Date(box.value).toISOString() });
    follow();
  };
}
addEventListener("popstate", () => {
  controls.forEach(fillIn);
  follow();
});
setInterval(() => document.hidden || !(new Date(Address.get("until")) > Date.now() - REFRESH) || follow(), REFRESH);

// Whatever was typed while the page loaded is kept.
controls.filter((control) => control.type === "checkbox" || control.value === usual(control)).forEach(fillIn);
follow();
