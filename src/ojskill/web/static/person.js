// One person's page.
"use strict";

const FEW_SOLVES = 5; // below which `recommend` too calls its chances rough
const RECENT_DAYS = 90;
const SPARE_DAYS = 14; // by which the week that a change is counted from may come earlier

function inWords(user, above, timed) {
  const values = { skill: points(user.median), low: points(user.low), high: points(user.high) };
  const sentences = user.unbounded
    ? [t("At least {low}. No problem here is hard enough to show where it ends.", values)]
    : [
        timed
          ? t("An even chance of solving a problem of difficulty {skill} unaided within two hours.", values)
          : t("An even chance on a problem of difficulty {skill}.", values),
        t("The skill is between {low} and {high}, with 95% probability.", values),
      ];
  if (user.solvedAnywhere < FEW_SOLVES) sentences.push(t("With so few solves, this is little more than a guess."));
  else if (above !== null) {
    sentences.push(
      t("That is above {share}% of the users behind these estimates.", { share: Math.round(100 * above) }),
    );
  }
  return sentences.join(" ").replaceAll("。 ", "。");
}

// Up to their last submission. There is none unless they were active when those days began.
function recentChange(weeks) {
  const since = Date.parse(weeks.at(-1)?.date) - RECENT_DAYS * 86400 * 1000;
  const before = weeks.findLast((week) => Date.parse(week.date) <= since);
  return Date.parse(before?.date) >= since - SPARE_DAYS * 86400 * 1000 && signed(points(weeks.at(-1).median - before.median));
}

function showFooting([doubt]) {
  byId("footing").hidden = !doubt;
  byId("footing").replaceChildren(doubt, " ", element("b", {}, t("To settle it, Start a few picks, or enter a contest.")));
}

function showStanding(user, weeks, above, timed) {
  byId("name").textContent = DATA.isJudge ? accountIn(user.name)[1] : user.name;
  const isNew = !user.lastActive && !user.solvedAnywhere;
  [byId("greeting").hidden, byId("standing").hidden] = [!isNew, isNew];
  const skill = Object.assign(difficultyMark(user.unbounded ? user.low : user.median), {
    textContent: skillText(user),
  });
  byId("skill").replaceChildren(skill, " ", element("small", {}, skillInterval(user)));
  byId("in-words").textContent = inWords(user, above, timed);
  const facts = [
    [t("Contest level"), points(user.contestLevel), t("an even chance during a contest")],
    [t("Solved"), count(user.solved)],
    [t("Solved on other judges"), user.solvedAnywhere > user.solved && count(user.solvedAnywhere - user.solved)],
    [t("Last {days} days", { days: RECENT_DAYS }), recentChange(weeks), t("up to when last active")],
    [t("Last active"), user.lastActive],
  ];
  const fact = ([name, value, hint = ""]) =>
    element("div", {}, element("dt", {}, name, " ", element("small", {}, hint)), element("dd", {}, value));
  document.querySelector("#standing dl").replaceChildren(...facts.filter(([, value]) => value).map(fact));
}

function showProgress(curve, weeks, solves) {
  byId("progress").hidden = weeks.length < 2;
  if (weeks.length < 2) return;
  byId("converted").hidden = solves.every((solve) => !solve.site || solve.site === DATA.site);
  const placed = solves.filter((solve) => solve.time !== null && solve.difficulty !== null);
  Figure.show("progress", (...look) => ProgressCharts.person(curve, placed, ...look), { subject: curve.name });
  const columns = () => [
    { heading: t("Date"), key: "date", className: "name", cell: (week) => week.date },
    { heading: t("Skill"), key: "median", falling: true, className: "main", cell: (week) => points(week.median) },
    { heading: t("95% interval"), className: "interval", cell: interval },
    { heading: t("Solved"), cell: (week) => count(week.solved) },
  ];
  listing(byId("weeks"), { columns, rows: () => weeks, order: () => "-date", size: 10, prefix: "week-" });
}

function showTopics(part) {
  const topics = part ? rowsOf(part.columns).filter((topic) => topic.solved || topic.low > 0 || topic.high < 0) : [];
  const rated = topics.some((topic) => topic.offset !== null);
  [byId("topics").hidden, byId("offsets").hidden] = [!topics.length, !rated];
  byId("finding").textContent = part?.finding;
  const reach = rated ? extent(topics.flatMap((topic) => [-topic.low, topic.high]))[1] : 0;
  const marks = ({ low, high, offset }) => ({ box: [low, high], zero: [0], tick: [offset] });
  const link = ({ tag }) => {
    const query = new URLSearchParams({ tag: tag.trim().toLowerCase(), user: DATA.handle });
    return element("a", { href: `${byId("to-problems").pathname}?${query}` }, tag);
  };
  const offset = (topic) => signed(points(topic.offset));
  const columns = () => [
    { heading: t("Tag"), key: "tag", className: "name", cell: link },
    rated && { heading: t("Points"), key: "offset", falling: true, className: "main", cell: offset },
    rated && { heading: t("95% interval"), className: "interval", cell: interval },
    rated && barColumn([-reach, reach], marks),
    { heading: t("Solved"), key: "solved", falling: true, cell: (topic) => count(topic.solved) },
  ];
  listing(byId("topics"), { columns, rows: () => topics, order: () => "-solved", size: 8, prefix: "topic-" });
}

function pickButtons(pick, card, place) {
  const skipped = async () => {
    await skip(pick);
    const buttons = card.querySelectorAll(".skip");
    buttons[Math.min(place, buttons.length - 1)]?.focus({ preventScroll: true });
  };
  return element(
    "span",
    { className: "actions" },
    button(t("Start"), () => start(pick), {
      className: "small start",
      value: pick.id,
      ariaLabel: t("Start {id}", pick),
    }),
    button(t("Skip"), skipped, { className: "small skip", ariaLabel: t("Skip {id}", pick) }),
  );
}

function showPicks({ lists, contests, caveats }, timed) {
  for (const card of document.querySelectorAll("[data-list]")) {
    const list = lists[card.dataset.list];
    card.hidden = !list;
    if (!list) card.querySelector("ol").replaceChildren();
    else showPickList(card, list, (pick, at) => pickItem(pick, pickButtons(pick, card, at)));
  }
  document.querySelector("[data-list=upsolve]").hidden = !lists.upsolve.picks.id.length;
  showNotes(byId("caveats"), caveats);
  showRunningPicks();
  byId("upsolve-from").textContent = contests
    ? t("Unsolved problems of contests that you entered or began.")
    : t("Problems that you tried and have not solved yet.");
  byId("today").textContent = new Date().toLocaleDateString(document.documentElement.lang, { dateStyle: "long" });
  [byId("minutes").parentElement.hidden, byId("meaning").hidden] = [!timed, !timed || byId("hide").checked];
  const time = byId("minutes").selectedOptions[0]?.text;
  byId("meaning").textContent = t("A chance is that of solving the problem unaided within {time}.", { time });
}

function showPerson(answer, isFirst) {
  const { members, curves, above, solves, elsewhere, topics, footing, timed } = answer;
  const [[user], [curve]] = [rowsOf(members), curves];
  const weeks = curve ? rowsOf(curve.weeks) : [];
  const from = ([judge, part]) => rowsOf(part).map((solve) => ({ ...solve, site: DATA.judges[judge] }));
  const everySolve = [[DATA.source, solves], ...Object.entries(elsewhere)].flatMap(from);
  user.solvedAnywhere = everySolve.length;
  if (DATA.isJudge && isFirst && everySolve.length < FEW_SOLVES) byId("accounts").open = true;
  byId("content").hidden = false;
  showAttempts(answer);
  showStanding(user, weeks, above, timed);
  showFooting(footing);
  showTopics(topics);
  showProgress(curve, weeks, everySolve);
  rememberVisit(user.name);
}

let latest; // answers can overtake each other, and only the last question counts
const drawn = {}; // the person and the picks that are on the page, as text

// Draws again whatever has changed.
async function refresh() {
  const [hide, minutes] = [Memory.get("hide-difficulty", false), Memory.get("minutes", DATA.attemptMinutes)];
  [byId("hide").checked, byId("minutes").value] = [hide, minutes];
  const query = { user: DATA.handle, seed: todaysSeed(), hide, minutes, today: new Date().setHours(0, 0, 0, 0) / 1000 };
  const asked = (latest = ask("person", query, Marks.brought()));
  const { picks, ...answer } = await asked;
  if (asked !== latest) return latest;
  const now = { person: JSON.stringify(answer), picks: JSON.stringify([picks, minutes]) };
  if (now.person !== drawn.person) showPerson(answer, !drawn.person);
  if (now.picks !== drawn.picks) showPicks(picks, answer.timed);
  Object.assign(drawn, now);
}

// A failure is told in the dock, since the reader may be far below the top of the page.
function choose(name, value) {
  Memory.set(name, value);
  drawAttempts();
  busy(document.querySelector(".picks"), () => refresh().catch((error) => tell(error.message)));
}

byId("hide").onchange = ({ target }) => choose("hide-difficulty", target.checked);
byId("minutes").onchange = ({ target }) => choose("minutes", Number(target.value));

load([DATA.handle], async (_, status) => {
  await Marks.open(status);
  await refresh();
});
