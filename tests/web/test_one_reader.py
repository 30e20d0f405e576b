"""What one person meets on the start page, their own page and the problems page."""

import io
import re

import pandas as pd
from playwright.sync_api import expect

from ojskill import banks
from tests.judges.fake import EPOCH, OUTAGE_PAGE
from tests.report.browser import PHONE
from tests.web.people import WEEK, held
from tests.web.test_pages import picks

ENGLISH_WORDS = re.compile(r"\b(the|of|is|to|for|and)\b", re.IGNORECASE)


def test_the_start_page_reads_what_is_pasted_and_keeps_a_typo(judges, visit):
    page = visit("/").page
    page.fill("[name=handle]", "https://codeforces.com/profile/alcie\u200b")
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_contain_text("Codeforces has no user “alcie”")
    page.click("text=Start again")
    expect(page.locator("[name=handle]")).to_have_value("alcie")
    assert page.is_checked("[value=codeforces]")
    page.fill("[name=handle]", "@alice、\uff42ob")
    page.keyboard.press("Enter")
    expect(page.locator("#members tbody a")).to_have_text(["Alice", "bob"])


def test_a_handle_that_atcoder_does_not_confirm_is_flagged_and_is_in_no_club(judges, visit, client):
    judges["atcoder"].fault = lambda request: OUTAGE_PAGE if request.path.startswith("/users/") else None
    page = visit("/atcoder/users/alcie").page
    expect(page.locator("#greeting")).to_be_visible()
    expect(page.get_by_text("did not confirm the handle")).to_be_visible()
    assert not page.is_visible("#skill")
    assert "did not confirm" in client.get("/api/atcoder/users/alcie").json()["detail"]
    page = visit("/atcoder/club?users=alice,alcie,bob").page
    expect(page.locator("#members tbody a")).to_have_text(["Alice", "bob"])
    expect(page.get_by_text("did not confirm the handle")).to_be_visible()
    expect(page.get_by_text("not counted in a new set: alcie")).to_be_in_viewport()


def test_a_phone_shows_a_whole_handle_and_keeps_a_box_beside_its_button(judges, visit):
    judges["codeforces"].add_user("longer_handle")
    page = visit("/codeforces/users/longer_handle", locale="ja", **PHONE).page
    assert page.eval_on_selector("#my-page", "(link) => link.scrollWidth <= link.clientWidth")
    page.click("#to-problems")
    box, button = (page.locator(name).bounding_box() for name in ("#me", "#who button"))
    assert 0 < button["x"] - box["x"] - box["width"] < 20


def test_the_list_to_upsolve_holds_its_own_caveat(judges, visit):
    judges["aoj"].submit("bob", "1160", "WA")  # of a contest whose date AOJ does not give
    tab = visit("/aoj/users/bob")
    assert "counts as entering" in tab.page.inner_text("[data-list=upsolve]")
    assert "counts as entering" not in tab.page.inner_text("#caveats")


def test_a_newcomer_is_welcomed_and_the_bar_stays_until_then(judges, visit):
    judges["atcoder"].add_user("newcomer")
    with held(judges["atcoder"]):
        tab = visit("/atcoder/users/newcomer", settled=False)
        tab.page.wait_for_selector("#status progress")
        tab.page.evaluate(
            """new MutationObserver(() => (window.blank ||= !document.querySelector(
                    "#status:not([hidden]), #content:not([hidden])")))
                .observe(document.body, {attributes: true, subtree: true})"""
        )
    expect(tab.page.locator("#greeting")).to_be_visible()
    offered = tab.texts(".pick .id")
    assert len(offered) == len(set(offered)) > 0
    assert [tab.page.is_visible("#skill"), tab.page.is_visible("#accounts form")] == [False, True]
    assert tab.page.evaluate("window.blank") is False
    assert not tab.page.is_visible("[data-list=upsolve]")


def test_a_champion_gets_a_short_column_and_no_easy_problem_as_hard(judges, visit):
    fake = judges["codeforces"]
    for problem in list(fake.problems.values())[3:]:
        fake.submit("champion", problem.id, time=problem.start + 300)
    tab = visit("/codeforces/users/champion")
    assert (picks(tab)["hard"], picks(tab)["moderate"]) == ([], [])
    assert "No picks" in tab.texts("[data-list=hard] .notes")[0]


def test_a_skip_moves_no_other_pick_and_hiding_leaves_no_level(judges, visit):
    tab = visit("/codeforces/users/alice")
    page, before = tab.page, picks(tab)
    page.route("**/marks?*", lambda route: route.abort())
    page.click("[data-list=moderate] .skip")
    expect(page.locator("#news")).to_contain_text("The server does not answer.")
    expect(page.locator("#news")).to_be_in_viewport()
    assert "ERR_FAILED" in tab.surprises.pop()
    page.unroute("**/marks?*")
    for skipped in before["moderate"][:2]:
        page.click("[data-list=moderate] .skip")
        expect(page.locator("#news")).to_contain_text(skipped)
    after = picks(tab)
    assert after | {"moderate": after["moderate"][:3]} == before | {"moderate": before["moderate"][2:]}
    page.click("#news >> text=Undo")
    assert picks(tab)["moderate"][:4] == before["moderate"][1:]

    in_order = tab.texts(".picks .id")
    page.check("#hide")
    mixed = tab.texts(".picks .id")
    assert sorted(mixed) == sorted(in_order)
    assert mixed != in_order
    assert not re.search(r"%|Easy|Moderate|Hard", page.inner_text(".picks"))


def test_the_last_90_days_are_90_days_or_nothing(judges, visit):
    judges["aoj"].submit("bob", "0099", time=EPOCH + 56 * WEEK)
    assert "Last 90 days" not in visit("/aoj/users/bob").texts("#standing")[0]
    assert "Last 90 days" in visit("/aoj/users/alice").texts("#standing")[0]


def test_the_japanese_footer_errors_and_charts_have_no_english(judges, visit):
    tab = visit("/aoj/users/alice", charts=True, locale="ja-JP")
    labels = tab.page.eval_on_selector_all(
        "[aria-label]", "(all) => all.map((each) => each.getAttribute('aria-label'))"
    )
    assert not ENGLISH_WORDS.search(" ".join([tab.page.inner_text("main"), *labels]))
    assert "英語表記" in tab.page.inner_text("footer")
    tab.page.goto("/nowhere/club")
    assert "ありません" in tab.page.inner_text(".welcome")
    assert "404" in tab.surprises.pop()


def test_a_download_has_the_pages_figures_and_words_with_raw_levels_beside_them(judges, visit, client):
    judges["atcoder"].submit("cy", "abc200_a", "WA")
    tab = visit("/atcoder/club?users=cy,bob", locale="ja-JP")

    def saved(link):
        reply = client.get(tab.page.get_attribute(link, "href"), headers={"Accept-Language": "ja"})
        return pd.read_csv(io.StringIO(reply.text))

    members = saved("#members-csv")
    assert [row["実力"] for row in tab.rows("#members")] == [f"{skill:.0f}" for skill in members.skill]
    assert members.raw_skill.min() < members.skill.min()
    assert members.raw_skill[0] == client.get("/api/atcoder/users/bob").json()["skill"]
    picks = client.get("/api/atcoder/users/bob/picks?shown=true&format=csv", headers={"Accept-Language": "ja"})
    assert pd.read_csv(io.StringIO(picks.text)).reason.str.startswith("解ける確率").all()


def test_the_problems_page_asks_who_you_are(judges, visit):
    tab = visit("/codeforces/users/bob")
    page = tab.page
    page.click("#to-problems")
    page.wait_for_selector("tbody .id")
    assert (page.input_value("#me"), page.is_visible("#left")) == ("", False)
    page.fill("#me", "nobody")
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_contain_text("no user “nobody”. Check the spelling. No solves are marked.")
    page.fill("#me", "@alice")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Not solved by Alice")).to_be_visible()


def test_an_atcoder_problem_is_found_by_its_letter(judges, visit):
    for problem in ("arc089_a", "arc089_c", "abc003_4"):
        judges["atcoder"].add_problem(problem)
    tab = visit("/atcoder/problems?q=ABC086A")
    assert tab.problem_ids() == ["abc086_a"]
    names = {
        "arc089_a": ["ARC089C", "arc089_a", "https://atcoder.jp/contests/abc086/tasks/arc089_a"],
        "arc089_c": ["ARC089E", "arc089_c", "https://atcoder.jp/contests/arc089/tasks/arc089_c"],
        "abc003_4": ["ABC003D", "AtCoder-abc003_4"],
    }
    for problem, spellings in names.items():
        for typed in spellings:
            tab.page.fill("#problem-search", typed)
            assert tab.problem_ids() == [problem], typed


def test_problems_are_found_as_people_name_them(judges, visit):
    fake = judges["codeforces"]
    fake.add_problem("2950C", "Traveling", 1700, tags=["dp", "greedy", "graphs"])
    tab = visit("/codeforces/problems?user=bob")
    page = tab.page
    links = [
        f"https://codeforces.com/{path}" for path in ("contest/2950/problem/C?locale=en", "problemset/problem/2950/C")
    ]
    for typed in ["dp greedy", "graph", "2950_c", "C - Traveling", *links]:
        page.fill("#problem-search", typed)
        assert tab.problem_ids() == ["2950C"], typed
    twin, main = next(iter(banks.load("codeforces").catalogue.twins.items()))
    page.fill("#problem-search", twin)
    assert tab.problem_ids() == [main]

    page.fill("#problem-search", "")
    assert all(row["Problem"].split()[1] in ("Task", "Traveling") for row in tab.rows("#problem-list"))
    assert page.locator("#problem-list tbody :is(a, button):not([tabindex='-1'])").count() <= 50  # tabs before Next
    page.click("#problem-list >> text=Next")
    expect(page.locator("#problem-list tbody tr").first).to_be_in_viewport()
    page.fill("#least-label", "1700")
    page.fill("#most-label", "1700")
    rated = {problem.id for problem in fake.problems.values() if problem.label == 1700}
    assert (set(tab.problem_ids()), {row["Rating"] for row in tab.rows("#problem-list")}) == (rated, {"1700"})
