"""The grid of contests, and a virtual contest from its start to its result, in headless Chromium."""

import time

import pytest
from playwright.sync_api import expect

import ojskill
from ojskill.api.markbook import MarkBook
from ojskill.fetching import background
from tests.report.browser import PHONE
from tests.report.pages import HOSTILE

expect.set_options(timeout=30_000)


def row(tab, title):
    return tab.page.locator(".round", has=tab.page.get_by_role("link", name=title, exact=True))


def test_cells_show_what_was_done_or_else_the_chance_and_keys_move_among_them(judges, visit, client):
    judges["atcoder"].problems["abc219_e"].title = HOSTILE
    ojskill.load("atcoder").mark("alice", "abc215_b", "helped")
    tab = visit("/atcoder/contests?user=alice")
    page, bank = tab.page, ojskill.load("atcoder")
    chance = bank.predict([("alice", "abc215_e")]).chance[0]
    assert tab.texts(".head > a")[:2] == ["ABC219", "ABC218"]
    assert row(tab, "ABC215").locator(".mark").all_text_contents()[:5] == [
        "✓",
        "◐",
        "✓",
        "✗",
        f"{max(chance, 0.01):.0%}",
    ]
    assert HOSTILE in row(tab, "ABC219").text_content()
    (last, *_) = client.get("/api/atcoder/users/alice/contests").json()
    assert (last["contest"], last["solved"]) == ("abc215", 2)
    assert f"Solved 2 of 8, against {last['expected']:.1f} expected" in page.inner_text("#latest")

    page.focus("#hide")
    for key in ("Tab", "Control+End", "ArrowUp", "ArrowLeft"):
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement.title").startswith("abc201_e")
    page.check("#hide")
    assert (page.locator(".cell .difficulty").count(), "%" in page.inner_text("#board")) == (0, False)
    page.select_option("[name=show]", "untouched")
    assert sorted(tab.texts(".head > a")) == ["ABC216", "ABC217", "ABC218", "ABC219"]


def test_a_team_on_a_phone_in_japanese_has_a_mark_each_and_sits_as_a_club(judges, visit):
    tab = visit("/codeforces/contests?user=bob&user=alice&user=nobody&q=2903b", locale="ja", **PHONE)
    assert "nobody" in tab.page.inner_text("#status")
    assert tab.texts(".cell .marks")[:2] == ["✓✓", "✗✓"]
    assert tab.cut_off() == []
    tab.page.click(".head button")
    expect(tab.page.locator("#set .pick .id")).to_have_text([f"2903{letter}" for letter in "ABCDE"])


@pytest.mark.parametrize("shared", [False, True])
def test_a_virtual_contest_has_a_clock_and_ends_with_its_result(judges, visit, start, monkeypatch, shared):
    tab = visit("/codeforces/contests?user=alice", server=start(exposed=shared))
    page = tab.page
    row(tab, "Codeforces Round 2918").get_by_role("button").click()
    expect(page.locator(".clock")).to_contain_text("1:59:")
    assert len(MarkBook.of_judge("codeforces", None).of()) == (not shared)
    page.get_by_role("button", name="Undo start").click()
    expect(page.locator("#latest")).to_contain_text("Last contest: Codeforces Round 2915")
    row(tab, "Codeforces Round 2918").get_by_role("button").click()
    expect(page.locator(".clock")).to_be_visible()

    now = time.time
    for minutes, problem in ((5, "2918A"), (119, "2918B"), (121, "2918E")):
        judges["codeforces"].submit("Alice", problem, time=now() + 60 * minutes)
    monkeypatch.setattr(time, "time", lambda: now() + 60 * 122)
    monkeypatch.setattr(background, "WATCHED_SECONDS", 1)
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#latest")).to_contain_text("Solved 2 of 5")
    assert tab.texts("#upsolve .id")[0] == "2918C"
    page.click("#my-page")
    expect(page.locator("#contests li").first).to_contain_text("virtual · Solved 2 of 5")
