"""The pages in headless Chromium. The `visit` fixture also fails a test on any complaint, dialog or outside request."""

import io
import re
from datetime import datetime
from urllib.parse import quote, urlsplit
from xml.etree import ElementTree

import pandas as pd
import pytest
from playwright.sync_api import expect

import ojskill
from ojskill.judges import atcoder
from tests.judges.fake import EPOCH, OUTAGE_PAGE
from tests.report.browser import PHONE
from tests.report.pages import HOSTILE
from tests.web.people import WEEK, held

LEVELS = ("easy", "moderate", "hard")
CLUB = "/school/club?users=" + quote(f"ann,{HOSTILE},=競プロ,Bo Li")

expect.set_options(timeout=30_000)


def on_day(visit, path, day, **settings):
    tab = visit("/", **settings)
    tab.page.clock.set_fixed_time(datetime(2025, 1, day, 12))
    tab.page.goto(path)
    return tab


def picks(tab):
    return {level: tab.texts(f"[data-list={level}] .id") for level in LEVELS}


def test_a_difficulty_takes_its_judges_colour(judges, visit):
    colours = """import("/static/shared/problems.js").then(({difficultyMark}) =>
        [-300, 399, 400, 1900, null].map((difficulty) => difficultyMark(difficulty).dataset.colour ?? ""))"""
    assert visit("/atcoder/problems").page.evaluate(colours) == ["grey", "grey", "brown", "blue", ""]
    assert visit("/codeforces/problems").page.evaluate(colours) == ["grey", "grey", "grey", "violet", ""]
    assert visit("/school/problems").page.evaluate(colours) == [""] * 5


def test_a_page_preloads_the_modules_that_it_imports_and_no_other(visit):
    page, asked, path = visit("/").page, set(), "/school/users/ann"
    markup = page.request.get(path).text()
    # Without its hints, the browser finds the modules by itself.
    page.route(
        path, lambda route: route.fulfill(body=re.sub(".*modulepreload.*", "", markup), content_type="text/html")
    )
    page.on("request", lambda request: request.resource_type == "script" and asked.add(urlsplit(request.url).path))
    page.goto(path)
    assert set(re.findall(r'module.*"(/static/.+)"', markup)) == asked - {"/static/vendor/vega.js"}


def test_a_handle_typed_at_home_is_fetched_with_progress_and_shown(judges, visit):
    fake, tab = judges["codeforces"], visit("/", charts=True)
    page, fake.cap = tab.page, 20
    with held(fake, lambda request: int(request.query.get("from", 1)) > 1):
        page.check("text=Codeforces")
        page.fill("[name=handle]", " alice ")
        page.keyboard.press("Enter")
        expect(page.locator("#status")).to_contain_text("Fetching alice: 20 new submissions")
        assert page.is_visible("#status progress")
    tab.settle()

    bank = ojskill.load("codeforces")
    user = bank.users("alice").iloc[0]
    assert page.url.endswith("/codeforces/users/alice")
    assert page.inner_text("#name") == "Alice"
    assert f"between {user.skill_low:.0f} and {user.skill_high:.0f}" in page.inner_text("#in-words")
    assert tab.texts("#standing dd")[:2] == [f"{user.contest_level:.0f}", str(user.solved)]
    assert page.locator("#progress .role-mark.mark-symbol").first.locator("path").count() == user.solved
    assert [row["Skill"] for row in tab.rows("#weeks")] == [f"{x:.0f}" for x in bank.progress("alice").skill[::-1][:10]]
    assert {row["Tag"] for row in tab.rows("#topics")} == {"math", "dp", "trees"}
    upsolve = bank.recommend("alice", upsolve=True, n=5, skip=tab.texts("#day .pick .id"))
    assert tab.texts("[data-list=upsolve] .id") == list(upsolve.problem) != []
    assert page.get_attribute(".pick a", "href").startswith("https://codeforces.com/")
    name, image = tab.saved("#progress", "svg")
    assert name == "ojskill-progress-Alice.svg"
    assert "Skill over time · Alice · Codeforces" in list(ElementTree.fromstring(image).itertext())

    page.go_back()
    page.reload()
    assert page.is_checked("[value=codeforces]")
    assert tab.texts("#recent a") == ["Alice Codeforces"]


def test_the_picks_are_recommends_and_change_each_day(visit, school):
    today, tomorrow = (on_day(visit, "/school/users/ann", day) for day in (30, 31))
    above = today.texts("#day .pick .id, [data-list=upsolve] .id")
    assert today.texts("#day .pick .id") == list(school.today("ann", seed=20250130).problem)
    for level, shown in picks(today).items():
        left = school.recommend("ann", level=level, n=5, seed=20250130, skip=above, fill=level == "easy")
        left = left[~left.problem.isin(picks(today)["easy"] * (level != "easy"))]  # which a filled list may have taken
        assert shown[: len(left) or 1] == list(left.problem)
        assert today.texts(f"[data-list={level}] .difficulty")[: len(left)] == [
            f"{each:.0f}" for each in left.difficulty
        ]
    assert picks(today) != picks(tomorrow)


def test_skips_and_hidden_difficulty_are_remembered(judges, visit):
    tab = on_day(visit, "/codeforces/users/alice", 30)
    page, before = tab.page, picks(tab)
    assert "min" in tab.texts(".odds")[0]
    page.press("[data-list=easy] .skip", "Enter")
    tab.loaded()
    expect(page.locator("[data-list=easy] .skip").first).to_be_focused()
    page.press("#hide", "Space")
    page.reload()
    assert before["easy"][0] not in tab.texts(".pick .id")
    assert page.is_checked("#hide")
    assert set(tab.texts("[data-list] .difficulty, #day .difficulty, .pick .odds")) == {""}
    assert "%" not in "".join(tab.texts(".reason"))
    page.click("text=1 skipped")
    page.click("text=Bring back")
    tab.loaded()
    page.uncheck("#hide")
    assert picks(tab) == before


def test_atcoder_shows_its_low_levels_as_its_site_does(judges, visit):
    tab = visit("/atcoder/problems")
    raw = ojskill.load("atcoder").problems().difficulty[0]
    assert raw < 0 < int(tab.rows("#problem-list")[0]["Difficulty"]) < 400
    tab.page.goto("/atcoder/users/bob")
    assert min(map(int, tab.texts(".difficulty"))) >= 0
    judges["atcoder"].add_user("newcomer")
    tab.page.goto("/atcoder/users/newcomer")
    assert "check the spelling" in tab.texts("#greeting")[0]
    assert any(picks(tab).values())


def test_a_stored_history_shows_at_once_with_its_age_and_is_then_updated(judges, visit, stored_an_hour_ago):
    fake = judges["aoj"]
    stored_an_hour_ago("aoj", "bob")
    fake.submit("bob", "0099", time=EPOCH + 20 * WEEK)
    with held(fake):
        page = visit("/aoj/users/bob", settled=False).page
        solved = page.locator("#standing dl div", has_text="Solved").locator("dd")
        expect(solved).to_have_text("4")
        assert page.inner_text("#age") == "History fetched 1 hour ago. Checking for news…"
    expect(solved).to_have_text("5")


def test_a_dead_judges_stored_history_is_shown_with_its_age(judges, visit, stored_an_hour_ago):
    stored_an_hour_ago("aoj", "bob")
    judges["aoj"].fault = lambda request: OUTAGE_PAGE
    tab = visit("/aoj/users/bob")
    expect(tab.page.locator("#status")).to_contain_text("This is what was stored. History fetched 1 hour ago.")
    assert all(picks(tab).values())


def test_a_missing_user_or_judge_or_page_is_explained(judges, visit):
    assert "no user “nobody”" in visit("/codeforces/users/nobody").page.inner_text("#status")
    judges["aoj"].fault = lambda request: OUTAGE_PAGE
    assert "Aizu Online Judge is not answering. Try again in" in visit("/aoj/users/alice").page.inner_text("#status")
    assert len(visit("/aoj/problems?user=alice").page.wait_for_selector("tbody .id").inner_text()) > 0
    lost = visit("/nowhere/club")
    assert lost.page.inner_text("h1") == "There is no such page"
    assert "404" in lost.surprises.pop()


def test_a_club_gets_curves_a_table_and_an_untouched_set(judges, visit):
    tab = on_day(visit, "/codeforces/club", 30, charts=True)
    page = tab.page
    page.fill("#handles", "alice\nBOB, nobody alice")
    page.fill("[name=n]", "4")
    page.press("[name=n]", "Enter")
    expect(page.locator("#set .pick")).to_have_count(4)
    bank = ojskill.load("codeforces")
    expected = bank.recommend("alice", "bob", n=4, ladder=True, untouched=True, seed=20250130)
    graded = list(expected.problem.unique())
    assert tab.texts("#set .id") == graded
    assert not {row.problem for row in judges["codeforces"].submissions} & set(graded)
    assert [row["Skill"] for row in tab.rows("#members")] == [f"{x:.0f}" for x in bank.users("alice", "bob").skill]
    tab.settle()
    assert page.locator("#curves .mark-line path").count() == 2
    assert "no user “nobody”" in page.inner_text("#status")
    with page.expect_download() as download:
        page.click("#set-csv")
    assert list(pd.read_csv(io.BytesIO(download.value.path().read_bytes())).problem) == graded * 2

    assert visit(page.url).texts("#set .id") == graded  # on another day, in another browser
    page.click("#members a >> nth=0")
    page.go_back()
    assert (tab.texts("#set .id"), page.input_value("[name=n]")) == (graded, "4")
    page.fill("#handles", " ".join(f"user{number}" for number in range(51)))
    page.press("[name=n]", "Enter")
    expect(page.locator("#status")).to_have_text("That is 51 handles. A club has at most 50.")


def test_problems_are_searched_filtered_and_sorted_in_the_address(judges, visit):
    tab = visit("/codeforces/problems?user=alice")
    page, fake = tab.page, judges["codeforces"]
    page.fill("#problem-search", "1A")
    assert tab.problem_ids()[0] == "1A"
    page.fill("#problem-search", "")
    page.select_option("#tag", "trees")
    tagged = {problem.id for problem in fake.problems.values() if problem.tags == ["trees"]}
    solved = {row.problem for row in fake.by("alice") if row.verdict == "AC"}
    assert (set(tab.problem_ids()), len(tab.texts(".solved"))) == (tagged, len(tagged & solved))

    page.check("#left")
    page.fill("#least", "1500")
    page.fill("#most", "2400")
    page.press("th >> text=Difficulty", "Enter")
    problems = ojskill.load("codeforces").problems()[::-1]
    kept = problems[problems.problem.isin(tagged - solved) & problems.difficulty.round().between(1500, 2400)]
    assert tab.problem_ids() == list(kept.problem) != []
    page.click("nav >> text=Club")
    page.go_back()
    assert (tab.problem_ids(), page.input_value("#tag")) == (list(kept.problem), "trees")
    assert visit(page.url).problem_ids() == list(kept.problem)


def test_a_set_that_runs_short_says_why_in_the_pages_language(visit):
    path = "/school/club?users=ann,user01&n=100"
    assert "the judge has" in visit(path).texts("#set .notes")[0]
    assert "おすすめは 100 問中" in visit(path, locale="ja-JP").texts("#set .notes")[0]


def test_japanese_follows_the_browser_and_the_switch(visit):
    tab = visit("/school/users/ann", charts=True, locale="ja-JP")
    assert tab.texts("#standing h2") == ["実力"]
    assert tab.texts(".odds")[0].startswith("解ける確率")
    assert "95% 区間" in tab.texts("#progress .role-legend-label text")
    with tab.page.expect_navigation():
        tab.page.click("#language")
    tab.page.goto("/school/problems")
    assert tab.texts("h1") == ["Problems school"]


@pytest.mark.parametrize("path", ["/", f"/school/users/{quote(HOSTILE, safe='')}", CLUB, "/school/problems?to=1200"])
def test_each_page_fits_a_phone_takes_the_keyboard_and_keeps_text_as_text(visit, path):
    tab = visit(path, charts=True, **PHONE)
    assert tab.cut_off() == []
    rows = 2 if tab.page.is_visible("#my-page") else 1  # beside a handle, the pages have no room
    assert tab.page.locator("nav").bounding_box()["height"] < 30 + 30 * rows
    assert tab.unreached_by_tab() == []
    assert path == "/" or HOSTILE in tab.page.inner_text("#content")
    assert tab.page.locator("main img, [href^=javascript]").count() == 0


def test_the_security_policy_stops_other_hosts_and_inline_scripts(judges, visit):
    tab = visit("/")
    attempt = "url => fetch(url, {mode: 'no-cors'}).then(() => 'sent', () => 'stopped')"
    assert tab.page.evaluate(attempt, judges["aoj"].url) == "stopped"
    tab.page.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))")
    assert tab.page.evaluate("window.ran") is None
    assert all("Content Security Policy" in text for text in tab.surprises)
    tab.surprises.clear()


def test_a_fit_without_times_or_tags_still_has_its_pages(start, visit, tmp_path):
    made = ojskill.simulate(model="irt", users=12, problems=40)
    fit = ojskill.fit(made.solves, problems=made.problems, model="irt")
    fit.save(tmp_path / "plain.nc")
    users, server = list(fit.users().user[4:6]), start(tmp_path / "plain.nc")
    tab = visit(f"/plain/users/{users[0]}", server=server, charts=True)
    assert any(picks(tab).values())
    assert [tab.page.is_visible(part) for part in ("#standing", "#progress", "#topics")] == [True, False, False]
    skipped = tab.texts(".pick .id")[0]
    tab.page.click(".skip")
    assert (skipped in tab.texts(".pick .id"), tab.page.is_visible("#minutes")) == (False, False)
    tab.page.goto(f"/plain/club?users={'+'.join(users)}")
    assert [row["User"] for row in tab.rows("#members")] == users


def test_a_level_below_zero_is_explained(judges, visit):
    for number in range(8):
        judges["aoj"].submit("novice", f"ITP1_{number + 1}_A", "WA", time=EPOCH + 600 * number)
    tab = visit("/aoj/users/novice")
    assert float(tab.texts("#skill .difficulty")[0]) < 0
    assert "A skill below zero is no error" in tab.page.inner_text("#in-words")
    assert min(map(float, tab.texts(".pick .difficulty"))) < 0
    assert "A difficulty below zero is no error" in tab.page.inner_text("#caveats")
    tab.page.goto("/aoj/users/alice")
    assert "below zero" not in tab.texts("#in-words")[0]


def test_a_search_reads_ids_as_people_write_them_and_says_that_titles_are_in_english(judges, visit):
    for problem in ("arc089_a", "abc186_a", "abc186_c", "abc300_d", "dp_a"):
        judges["atcoder"].add_problem(problem)
    for problem in ("1172", "2011"):
        judges["aoj"].add_problem(problem)
    searches = {
        "atcoder": {"ABC 186 C": "abc186_c", "ARC 89 C": "arc089_a", "ABC300 D問題": "abc300_d", "EDPC A": "dp_a"},
        "aoj": {
            "https://onlinejudge.u-aizu.ac.jp/challenges/sources/ICPC/Prelim/1172?year=2011": "1172",
            ".../Prelim/1172?year=2011": "1172",
            "AOJ 1": "0001",
        },
    }
    tab = visit("/")
    for judge, meanings in searches.items():
        tab.page.goto(f"/{judge}/problems")
        for typed, problem in meanings.items():
            tab.page.fill("#problem-search", typed)
            assert tab.problem_ids() == [problem], typed
    assert "English" not in tab.page.inner_text("#search-notes")
    tab.page.fill("#problem-search", "素数")
    assert tab.texts("#search-notes p") == ["Most titles here are in English. Try an English word, or an id."]


def test_a_title_that_is_only_a_sections_number_keeps_its_place():
    rows = [("APG4b_ct", "EX3", "1.03"), ("abc114_a", "A", "753"), ("typical90_a", "001", "Yokan Party")]
    body = [{"id": key, "problem_index": at, "name": name, "title": f"{at}. {name}"} for key, at, name in rows]
    assert [problem.title for problem in atcoder.parse_problems(body)] == ["EX3. 1.03", "753", "Yokan Party"]
