// One person's page.
"use strict";

const FEW_SOLVES = 5; // below which `recommend` too calls its chances rough
const RECENT_DAYS = 90;
const SKIP_BYTES = 7000; // of the longest address that the server takes, which leaves room for any handle
const SKIPS = `skipped:${DATA.source}:${DATA.handle.toLowerCase()}`;

function inWords(user, above) {
  const values = { skill: points(user.median), low: points(user.low), high: points(user.high) };
  const sentences = user.unbounded
    ? [t("At least {low}. No problem here is hard enough to show where it ends.", values)]
    : [
        t("An even chance on a problem of difficulty {skill}.", values),
        t("The skill is between {low} and {high}, with 95% probability.", values),
      ];
  if (user.solved < FEW_SOLVES) sentences.push(t("With so few solves, this is little more than a guess."));
  else if (above !== null) {
    sentences.push(
      t("That is above {share}% of the users behind these estimates.", { share: Math.round(100 * above) }),
    );
  }
  if (DATA.isJudge && !user.lastActive) sentences.push(t("No submission was found, so check the spelling too."));
  return sentences.join(" ");
}

// Up to their last submission. Null if the history is shorter, where the change is mostly the model getting to know them.
function recentChange(weeks) {
  const since = Date.parse(weeks.at(-1)?.date) - RECENT_DAYS * 86400 * 1000;
  const before = weeks.findLast((week) => Date.parse(week.date) <= since);
  return before && signed(points(weeks.at(-1).median - before.median));
}

function showStanding(user, weeks, above) {
  byId("name").textContent = user.name;
  const skill = Object.assign(difficultyMark(user.unbounded ? user.low : user.median), {
    textContent: skillText(user),
  });
  byId("skill").replaceChildren(skill, " ", element("small", {}, skillInterval(user)));
  byId("in-words").textContent = inWords(user, above);
  const facts = [
    [t("Contest level"), points(user.contestLevel), t("an even chance during a contest")],
    [t("Solved"), count(user.solved)],
    [t("Last {days} days", { days: RECENT_DAYS }), recentChange(weeks), t("up to the last submission")],
    [t("Last active"), user.lastActive],
  ];
  const fact = ([name, value, hint = ""]) =>
    element("div", {}, element("dt", {}, name, " ", element("small", {}, hint)), element("dd", {}, value));
  document.querySelector("#standing dl").replaceChildren(...facts.filter(([, value]) => value).map(fact));
}

function showProgress(curve, weeks, solves) {
  byId("progress").hidden = weeks.length < 2;
  if (weeks.length < 2) return;
  const drawn = solves.filter((solve) => solve.time !== null && solve.difficulty !== null);
  Figure.show("progress", (...look) => ProgressCharts.person(curve, drawn, ...look), { subject: curve.name });
  const columns = () => [
    { heading: t("Date"), key: "date", className: "name", cell: (week) => week.date },
    { heading: t("Skill"), key: "median", falling: true, className: "main", cell: (week) => points(week.median) },
    { heading: t("95% interval"), className: "interval", cell: interval },
    { heading: t("Solved"), cell: (week) => count(week.solved) },
  ];
  listing(byId("weeks"), { columns, rows: () => weeks, order: () => "-date", size: 10, prefix: "week-" });
}

function showTopics(part) {
  const topics = part ? rowsOf(part).filter((topic) => topic.solved || topic.side) : [];
  byId("topics").hidden = !topics.length;
  const rated = topics.some((topic) => topic.offset !== null);
  const side = (sign) => topics.filter((topic) => topic.side === sign).map((topic) => topic.tag);
  const [strong, weak] = [side(1).join(", "), side(-1).reverse().join(", ")];
  const findings = [strong && t("Strong in {tags}.", { tags: strong }), weak && t("Weak in {tags}.", { tags: weak })];
  byId("finding").replaceChildren(
    ...(rated
      ? [
          t("Points above or below the skill."),
          " ",
          element("b", {}, findings.join(" ").trim() || t("No topic clearly differs.")),
        ]
      : [t("Strengths need contest results, or several solves in one sitting.")]),
  );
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

function skipButton(pick, card, place) {
  const skip = async () => {
    const skips = [...new Set([...Memory.get(SKIPS, []), pick.id])].slice(-DATA.mostSkips);
    while (routeTo("data", "picks", { skip: skips }).length > SKIP_BYTES) skips.shift();
    Memory.set(SKIPS, skips);
    await showPicks();
    const buttons = card.querySelectorAll(".skip");
    (buttons[Math.min(place, buttons.length - 1)] ?? byId("unskip")).focus();
  };
  const ariaLabel = t("Skip {id}", pick);
  return element("button", { type: "button", className: "skip", ariaLabel, onclick: skip }, t("Skip"));
}

let latestPicks; // answers can overtake each other, and only the last question counts

function showPicks() {
  const [skip, hide, seed] = [Memory.get(SKIPS, []), Memory.get("hide-difficulty", false), todaysSeed()];
  byId("hide").checked = hide;
  const asked = (latestPicks = ask("picks", { user: DATA.handle, seed, skip, hide }));
  return busy(document.querySelector(".picks"), async () => {
    const { lists, contests } = await asked;
    if (asked !== latestPicks) return latestPicks;
    for (const card of document.querySelectorAll("[data-list]")) {
      const picks = lists[card.dataset.list];
      card.querySelector("ol").replaceChildren(...picks.map((pick, at) => pickItem(pick, skipButton(pick, card, at))));
      card.querySelector(".empty").hidden = picks.length > 0;
    }
    byId("upsolve-from").textContent = contests
      ? t("Unsolved problems of contests that you entered or began.")
      : t("Problems that you tried and have not solved yet.");
    byId("today").textContent = new Date().toLocaleDateString(document.documentElement.lang, { dateStyle: "long" });
    byId("unskip").textContent = t("Bring back {count} skipped", { count: skip.length });
    byId("unskip").hidden = !skip.length;
  });
}

byId("hide").onchange = ({ target }) => {
  Memory.set("hide-difficulty", target.checked);
  showPicks();
};
byId("unskip").onclick = () => {
  Memory.set(SKIPS, []);
  byId("hide").focus();
  showPicks();
};

load([DATA.handle], async () => {
  const [{ members, curves, above, solves, topics }] = await Promise.all([
    ask("person", { user: DATA.handle }),
    showPicks(),
  ]);
  const [[user], [curve]] = [rowsOf(members), curves];
  const weeks = curve ? rowsOf(curve.weeks) : [];
  byId("content").hidden = false;
  showStanding(user, weeks, above);
  showTopics(topics);
  showProgress(curve, weeks, rowsOf(solves));
  rememberVisit(user.name);
});
