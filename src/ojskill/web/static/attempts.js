// The parts of a person's page that show and make marks: the clock, the questions, the record and recent solves.
// After each change they call `refresh`, which person.js defines.
"use strict";

const ATTEMPT_SECONDS = 60 * DATA.attemptMinutes;
const WATCH_MILLISECONDS = 10_000; // between looks at the server, which asks the judge at its own pace
const MOST_QUESTIONS = 3; // at a time; the next appear as these are answered
const IN_PLACE = { preventScroll: true }; // the dock is always in sight
const PAGE_TITLE = document.title;

let person = { attempts: [], marks: [], solves: [] }; // as the server last gave them

const marksOn = (id, verdict) => person.marks.filter((mark) => mark.id === id && mark.verdict === verdict);
const startOf = (attempt) => marksOn(attempt.id, "started").filter((mark) => mark.time === attempt.started);
const isSolved = (id) => person.solvedIds.has(id);
const nameOf = (attempt) => `${attempt.started} ${attempt.id}`;
const elapsed = (attempt) => Math.max(Marks.now() - attempt.started, 0);
const percent = (chance) => `${Math.min(Math.max(Math.round(100 * chance), 1), 99)}%`;
const dayOf = (seconds) =>
  new Date(1000 * seconds).toLocaleDateString(document.documentElement.lang, { dateStyle: "medium" });
const minutesOf = ({ started, ended }) => Math.max(Math.round((ended - started) / 60), 1);

// Only the judge can say that a problem is solved. "I solved it" stops the clock until it does, and is no mark.
const claims = () => Memory.get(`claimed:${Marks.key}`, []);
const isClaimed = (attempt) => claims().includes(nameOf(attempt));

const unended = () =>
  person.attempts.filter((each) => ["open", "lapsed"].includes(each.ending) && startOf(each).length);
const inTime = (attempt) => attempt.ending === "open" && elapsed(attempt) < ATTEMPT_SECONDS;
const running = () => unended().filter((attempt) => inTime(attempt) && !isClaimed(attempt));
// A fit learns of a verdict only when it is made again, which may be days later.
const unanswered = () => unended().filter((attempt) => !inTime(attempt) && (DATA.isJudge || !isClaimed(attempt)));

function button(text, onclick, properties = {}) {
  return element("button", { type: "button", onclick, ...properties }, text);
}

// Times are whole seconds, and they alone keep the order of the marks on a problem.
function newMark(id, verdict) {
  const times = person.marks.filter((mark) => mark.id === id).map((mark) => mark.time + 1);
  return { problem: id, verdict, time: Math.max(Marks.now(), ...times) };
}

function tell(words, ...actions) {
  const close = button("×", () => tell(), { className: "close", ariaLabel: t("Close") });
  byId("news").replaceChildren(...(words ? [element("span", {}, words), ...actions, close] : []));
}

let acting = false; // a double click must not make two marks

// Runs `work` and draws what came of it. Whatever stops it is told where the reader is looking.
async function act(work) {
  if (acting) return;
  acting = true;
  await busy(byId("dock"), () => work().catch((error) => tell(error.message)));
  acting = false;
}

function change({ add = [], remove = [] }, news) {
  return act(async () => {
    await Marks.change({ add, remove });
    await refresh();
    const undo = button(t("Undo"), () => change({ add: remove, remove: add }));
    tell(news, undo);
    if (document.activeElement === document.body) (news ? undo : byId("running").querySelector("a"))?.focus(IN_PLACE);
  });
}

function start(pick) {
  if (acting) return;
  if (running().length) return tell(t("End the attempt on {id} first.", running()[0]));
  if (pick.url) window.open(pick.url, "_blank", "noopener");
  change({ add: [newMark(pick.id, "started")] });
}

const skip = (pick) => change({ add: [newMark(pick.id, "skip")] }, t("{id} will not be offered again.", pick));
const cancel = (attempt) => change({ remove: startOf(attempt) }, t("The attempt on {id} no longer counts.", attempt));

// A late answer is dated to the end of its attempt, so that it neither counts as activity nor ends a later one.
function end(attempt, verdict) {
  const mark = newMark(attempt.id, verdict);
  if (!inTime(attempt)) mark.time = attempt.started + ATTEMPT_SECONDS - 1;
  const news = {
    helped: t("{id} is marked as helped, so its solve will not raise your skill.", attempt),
    "gave-up": isSolved(attempt.id)
      ? t("{id} counts as solved late.", attempt)
      : t("{id} will rest for a while.", attempt),
  };
  return change({ add: [mark] }, news[verdict]);
}

function claim(attempt, claimed = true) {
  const others = claims().filter((name) => name !== nameOf(attempt) && unended().some((each) => nameOf(each) === name));
  Memory.set(`claimed:${Marks.key}`, claimed ? [...others, nameOf(attempt)] : others);
  drawAttempts();
  if (!claimed) return tell();
  const news = DATA.isJudge
    ? t("{id} counts as solved once {site} shows the verdict.", { ...attempt, site: DATA.site })
    : t("{id} counts as solved once this fit is made again with the verdict.", attempt);
  const undo = button(t("Undo"), () => claim(attempt, false));
  tell(news, undo);
  undo.focus(IN_PLACE);
  watch();
}

function endings(attempt) {
  const late = isSolved(attempt.id);
  const mayClaim = !late && (inTime(attempt) || !DATA.isJudge);
  return element(
    "div",
    { className: "answers" },
    ...(mayClaim ? [button(t("I solved it"), () => claim(attempt))] : []),
    button(late ? t("I solved it later, unaided") : t("I gave up"), () => end(attempt, "gave-up")),
    button(t("I had help"), () => end(attempt, "helped")),
    button(inTime(attempt) ? t("Undo start") : t("I never really tried"), () => cancel(attempt), { className: "link" }),
  );
}

function clockCard(attempt) {
  const forecast = attempt.chance !== null && !byId("hide").checked;
  const words = [
    forecast && t("We give you {chance} within two hours.", { chance: percent(attempt.chance) }),
    DATA.isJudge && t("Watching {site} for the verdict.", DATA),
  ];
  const about = [problemLink(attempt), element("span", { className: "note" }, words.filter(Boolean).join(" "))];
  return element(
    "div",
    { className: "attempt" },
    element("span", { className: "clock", role: "timer" }),
    element("div", { className: "about" }, ...about),
    endings(attempt),
    element("progress", { max: ATTEMPT_SECONDS, ariaHidden: true }),
  );
}

function question(attempt) {
  const when = t("You started this {when}. How did it go?", { when: ago(elapsed(attempt)) });
  const about = [problemLink(attempt), element("span", { className: "note" }, when)];
  return element(
    "div",
    { className: "attempt card" },
    element("div", { className: "about" }, ...about),
    endings(attempt),
  );
}

function clockText(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const pair = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:` : ""}${pair(minutes)}:${pair(seconds % 60)}`;
}

function tick() {
  const [attempts, cards] = [running(), byId("running").children];
  if (attempts.length !== cards.length) return drawAttempts();
  attempts.forEach((attempt, at) => {
    cards[at].querySelector(".clock").textContent = clockText(elapsed(attempt));
    cards[at].querySelector("progress").value = elapsed(attempt);
  });
  document.title = attempts.length
    ? `${clockText(elapsed(attempts[0]))} ${attempts[0].id} · ${PAGE_TITLE}`
    : PAGE_TITLE;
}

function outcome(attempt) {
  const unended = isClaimed(attempt) ? t("Awaiting the verdict") : inTime(attempt) ? t("Running") : t("Out of time");
  const words = {
    solved: t("Solved in {minutes} min", { minutes: minutesOf(attempt) }),
    helped: t("Had help"),
    "gave-up": isSolved(attempt.id) ? t("Solved later") : t("Gave up"),
  };
  return element("span", { className: `outcome ${attempt.ending}` }, words[attempt.ending] ?? unended);
}

// Takes back the latest step: the mark that ended an attempt, or else its start.
function undoButton(attempt) {
  const stops = marksOn(attempt.id, attempt.ending);
  const stop = stops.find((mark) => mark.time >= attempt.started) ?? stops.at(-1);
  if (!stop && !startOf(attempt).length) return ""; // its marks are in the fit itself
  const undo = () => (stop ? change({ remove: [stop] }, t("Took back that mark on {id}.", attempt)) : cancel(attempt));
  const text = stop ? t("Undo") : t("Undo start");
  return button(text, undo, { className: "small", ariaLabel: `${text}: ${attempt.id}` });
}

function helpButton(solve) {
  const marks = marksOn(solve.id, "helped");
  const toggle = () =>
    marks.length
      ? change({ remove: marks }, t("Took back that mark on {id}.", solve))
      : change(
          { add: [newMark(solve.id, "helped")] },
          t("{id} is marked as helped, so its solve will not raise your skill.", solve),
        );
  const ariaLabel = `${t("I had help")}: ${solve.id}`;
  return button(t("I had help"), toggle, { className: "small", ariaLabel, ariaPressed: marks.length > 0 });
}

function showRecord({ attempts, expected, solved }, timed) {
  const values = { attempts, solved, expected: Math.round(expected) };
  const invitation = timed
    ? t("An attempt tests your skill as a contest does, and it tests our forecasts too.")
    : t("With this fit's model, marks change the picks and not the skill.");
  byId("record").textContent = attempts
    ? t("We expected {expected} of your last {attempts}, and you solved {solved}.", values)
    : invitation;
  byId("record").className = attempts ? "" : "note";
  byId("steps").hidden = attempts > 0 || !timed;
  byId("score").hidden = !attempts;
  for (const [name, value] of Object.entries({ expected, solved })) {
    Object.assign(byId(`score-${name}`), { max: attempts || 1, value });
    byId(`score-${name}`).nextElementSibling.textContent = value;
  }
}

// A row is a problem over a line of small print, so that it reads the same on a phone.
const problemOver = (problem, ...words) =>
  element("div", {}, problemLink(problem), element("span", { className: "note" }, words.filter(Boolean).join(" · ")));

function pagedList(id, rows, columns, order) {
  return listing(byId(id), { columns: () => columns, rows, order: () => order, size: 5, prefix: `${id}-` });
}

const forecastOf = ({ chance, ending }) =>
  chance !== null &&
  !(ending === "open" && byId("hide").checked) &&
  t("forecast {chance}", { chance: percent(chance) });
const LISTS = [
  pagedList(
    "attempts",
    () => person.attempts,
    [
      { className: "name", cell: (each) => problemOver(each, each.started && dayOf(each.started), forecastOf(each)) },
      { cell: outcome },
      { cell: undoButton },
    ],
    "-started",
  ),
  pagedList(
    "solves",
    () => person.solves,
    [
      { className: "name", cell: (solve) => problemOver(solve, solve.time && dayOf(solve.time / 1000)) },
      { cell: (solve) => difficultyMark(solve.difficulty) },
      { cell: helpButton },
    ],
    "-time",
  ),
  pagedList(
    "skips",
    () => person.marks.filter((mark) => mark.verdict === "skip"),
    [
      { className: "name", cell: (mark) => problemOver(mark, dayOf(mark.time)) },
      {
        cell: (mark) =>
          button(
            t("Bring back"),
            () => change({ remove: marksOn(mark.id, "skip") }, t("{id} may be offered again.", mark)),
            {
              className: "small",
              ariaLabel: `${t("Bring back")}: ${mark.id}`,
            },
          ),
      },
    ],
    "-time",
  ),
];

function showRunningPicks() {
  const ids = running().map((attempt) => attempt.id);
  document.body.classList.toggle("attempting", ids.length > 0);
  for (const start of document.querySelectorAll(".start")) {
    start.classList.toggle("running", ids.includes(start.value));
    start.textContent = ids.includes(start.value) ? t("Running") : t("Start");
  }
}

function drawAttempts() {
  byId("running").replaceChildren(...running().map(clockCard));
  byId("questions").replaceChildren(...unanswered().slice(-MOST_QUESTIONS).reverse().map(question));
  showRunningPicks();
  const skips = person.marks.filter((mark) => mark.verdict === "skip").length;
  byId("skips").hidden = !skips;
  byId("skips").querySelector("summary").textContent = t("{count} skipped", { count: count(skips) });
  byId("attempts").hidden = !person.attempts.length;
  for (const draw of LISTS) draw();
  tick();
}

function showAttempts({ attempts, marks, solves, record, timed }) {
  const awaited = new Set(unended().map(nameOf));
  const rows = rowsOf(attempts).sort((a, b) => a.started - b.started);
  person = { attempts: rows, marks, solves: rowsOf(solves), solvedIds: new Set(solves.id) };
  byId("kept").textContent = Marks.shared
    ? t("Your marks are kept in this browser alone. Save them now and then.")
    : t("Your marks are kept on this computer, and the ojskill command shares them.");
  byId("solves").hidden = !timed || !person.solves.length;
  showRecord(record, timed);
  drawAttempts();
  const won = rows.find((attempt) => attempt.ending === "solved" && awaited.has(nameOf(attempt)));
  if (won) {
    const words = t("Accepted! You solved {id} in {minutes} min.", { id: won.id, minutes: minutesOf(won) });
    tell(element("b", { className: "outcome solved" }, words), helpButton(won));
  }
}

let watching = false;

// Looks for a verdict, and with `always` for marks from the terminal or another tab too.
async function watch(always = false) {
  const watched = DATA.isJudge && unended().some(inTime);
  if (watching || acting || !person.solvedIds || !(watched || always)) return;
  watching = true;
  try {
    let status;
    let fetched = false;
    while ((status = await ask("status", { user: DATA.handle, watched })).pending) {
      fetched = true;
      await new Promise((resume) => setTimeout(resume, 500));
    }
    sayStatus(status);
    // A history that is younger than the last look was fetched for someone else.
    if (fetched || always || 1000 * status.age < WATCH_MILLISECONDS) await refresh();
  } catch (error) {
    byId("age").textContent = error.message; // the next look may succeed
  }
  watching = false;
}

setInterval(tick, 1000);
setInterval(watch, WATCH_MILLISECONDS);
addEventListener("focus", () => watch(true));
addEventListener("storage", ({ key }) => key?.endsWith(Marks.key) && watch(true));
document.addEventListener("visibilitychange", () => document.hidden || watch(true));

byId("save-marks").onclick = () => act(Marks.save);
byId("load-marks").onclick = () => byId("marks-file").click();
byId("marks-file").onchange = ({ target }) =>
  act(async () => {
    const [file] = target.files;
    target.value = ""; // so that the same file can be chosen again
    const { added } = await Marks.load(file);
    await refresh();
    tell(t("New marks loaded: {count}.", { count: count(added) }));
  });
