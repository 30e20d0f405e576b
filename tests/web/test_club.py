"""A club's page, through a term."""

import io

import pandas as pd
from playwright.sync_api import expect

import ojskill
from tests.judges.fake import OUTAGE_PAGE
from tests.report.browser import PHONE


def test_a_sets_link_keeps_its_problems_and_shows_who_did_them(judges, visit):
    tab = visit("/codeforces/club?users=alice,bob&n=3")
    first, link, fake = tab.texts("#set .id"), tab.page.url, judges["codeforces"]
    assert [row["Needs attention"] for row in tab.rows("#members")] == ["nothing this week"] * 2
    assert tab.page.input_value("#vjudge textarea").splitlines()[0] == f"CodeForces\t|\t{first[0]}\t|\t1\t|\t"
    with tab.page.expect_download() as download:
        tab.page.click("#set-sheet")
    assert list(pd.read_excel(io.BytesIO(download.value.path().read_bytes())).problem) == first

    noon = int(pd.Timestamp("2025-04-12 12:00+09:00").timestamp())
    for problem, verdict, minutes in ((first[0], "WA", 5), (first[0], "AC", 10), (first[1], "AC", 130)):
        fake.submit("bob", problem, verdict, noon + 60 * minutes)
    ojskill.fetch("codeforces", "bob")
    later = visit(link, timezone_id="Asia/Tokyo", **PHONE)
    assert later.texts("#set .id") == first
    later.page.fill("#until", "2025-04-12T14:00")
    expect(later.page.locator(".is-upsolved")).to_have_count(1)
    leader = later.rows("#standings")[0]
    assert [leader[name] for name in ("User", "Solved", "A", "C")] == ["bob", "1", "solved (2) 4/12/2025, 12:10", ""]
    assert "until=2025-04-12T05%3A00" in later.page.url
    assert later.cut_off() == []


def test_the_next_set_leaves_out_this_one_and_any_new_set_keeps_the_readers_place(visit):
    tab = visit("/school/club?users=ann,Bo Li&n=2", viewport={"width": 900, "height": 400})
    page, first, link = tab.page, tab.texts("#set .id"), tab.page.url
    page.focus("#next")
    place = page.evaluate("scrollY")
    page.keyboard.press("Enter")
    second = tab.texts("#set .id")
    assert second
    assert set(first).isdisjoint(second)
    assert page.evaluate("scrollY") == place > 0
    expect(page.locator("#next")).to_be_focused()
    page.go_back()
    expect(page.locator("#set .id")).to_have_text(first)
    page.click("#roster summary")
    page.fill("[name=skip]", link)
    page.click("#roster .primary")
    assert tab.texts("#set .id") == second
    page.focus("#another")
    place, seed = page.evaluate("[scrollY, Number(new URLSearchParams(location.search).get('seed'))]")
    page.keyboard.press("Enter")
    assert (len(tab.texts("#set .id")), page.evaluate("scrollY")) == (len(second), place)
    assert f"seed={seed + 1}" in page.url
    expect(page.locator("#another")).to_be_focused()


def test_what_is_pasted_while_the_page_loads_is_kept(visit):
    page, held = visit("/").page, []
    page.route("**/club.js", lambda route: held.append(route))
    with page.expect_request("**/club.js"):
        page.goto("/school/club?users=ann&n=2", wait_until="commit")
    page.fill("#handles", "Bo Li")
    held[0].continue_()
    page.wait_for_load_state()
    assert (page.input_value("#handles"), page.input_value("[name=n]")) == ("Bo Li", "2")


def test_a_member_who_cannot_be_fetched_is_named_and_the_others_are_shown(judges, visit):
    ojskill.fetch("codeforces", "alice")
    judges["codeforces"].fault = lambda request: OUTAGE_PAGE if "bob" in str(request) else None
    tab = visit("/codeforces/club?users=bob,alice,nobody&n=2")
    assert [row["User"] for row in tab.rows("#members")] == ["Alice"]
    assert tab.texts("#absent") == ["Not shown, and not counted in a new set: bob, nobody."]
    assert "Check the spelling. Codeforces did not answer for bob." in tab.texts("#status")[0]


def test_pasted_handles_make_a_club_and_an_unknown_one_shifts_nothing(judges, visit):
    tab = visit("/codeforces/club?users=alice,bob&n=3")
    plain = tab.texts("#set .id")
    tab.page.fill("#handles", '\u200b\n"@\uff41lice"\uff0chttps://codeforces.com/profile/bob; nobody')
    tab.page.click("#roster .primary")
    expect(tab.page.locator("#absent")).to_have_text("Not shown, and not counted in a new set: nobody.")
    assert ([row["User"] for row in tab.rows("#members")], tab.texts("#set .id")) == (["Alice", "bob"], plain)


def test_seven_curves_have_seven_colours(school, visit):
    seven = school.users().dropna(subset="last_active").user[lambda names: names.str.startswith("user")][:7]
    page = visit("/school/club?n=1&users=" + ",".join(seven), charts=True).page
    strokes = page.eval_on_selector_all("#curves .mark-line path", "(all) => all.map((e) => e.getAttribute('stroke'))")
    assert len(set(strokes)) == 7
