"""The day's list on the person's page, and the filters that narrow every list."""

import re
import time
from datetime import datetime

import pytest
from playwright.sync_api import expect

import ojskill
from ojskill import banks
from ojskill.web.schemas import LONGEST_LIST
from tests.report.browser import PHONE
from tests.report.pages import HOSTILE
from tests.web.people import CONTESTS, settled_status
from tests.web.test_routes import command

ALICE, DAY = "/codeforces/users/alice", 86_400
PROBLEMS = [problem for contest in CONTESTS["codeforces"] for problem in contest]

expect.set_options(timeout=30_000)


def asked(client, source="codeforces", user="alice", **filters):
    """The picks that the page would be given."""
    settled_status(client, source, user)
    query = {"user": user, "seed": 7, "today": int(time.time()) - DAY}
    reply = client.post(f"/data/{source}/person", params=query, json={"filters": filters})
    return reply.raise_for_status().json()["picks"]


def ids(picks):
    return {name: each["picks"]["id"] for name, each in {"today": picks["today"], **picks["lists"]}.items()}


def test_the_page_opens_with_the_commands_list_and_shows_what_is_done(judges, visit, client):
    fake, now = judges["codeforces"], int(time.time())
    for letter, label in zip("ABC", (800, 1000, 1200), strict=True):
        fake.add_problem(f"2950{letter}", label=label, start=now - 3 * DAY)
    fake.submit("Alice", "2950A", time=now - 3 * DAY + 600)
    fake.submit("Alice", "2919A", time=now)
    helped = {"add": [{"problem": "2900A", "time": now - 20 * DAY, "verdict": "helped"}]}
    settled_status(client, "codeforces", "alice")
    own_page = {"Origin": str(client.base_url)}
    client.post("/data/codeforces/marks?user=alice", json=helped, headers=own_page).raise_for_status()

    tab, rows = visit(ALICE, charts=True, **PHONE), command("today alice", "codeforces")
    page, listed = tab.page, [row["problem"] for row in rows]
    assert {row["kind"] for row in rows} == {"new", "review", "upsolve"}
    assert tab.texts("#day .pick .id") == listed
    assert tab.texts("#day .kind") == [row["kind"].title() for row in rows]
    reasons = map("; ".join, zip(tab.texts("#day .odds"), tab.texts("#day .reason"), strict=True))
    assert [re.sub(r" · about \d+ min|; $", "", text).replace(" · ", "; ") for text in reasons] == [
        row["reason"] for row in rows
    ]
    assert tab.texts("#done .id") == ["2919A"]
    assert page.inner_text("#month-words") == ojskill.load("codeforces").today("alice").attrs["month"]
    assert page.locator("#activity .active").count() == 2
    assert page.locator("#day").bounding_box()["y"] < page.locator("#progress").bounding_box()["y"]
    assert len(tab.texts(".pick .id")) == len(set(tab.texts(".pick .id")))
    assert tab.cut_off() == []

    place = [row["kind"] for row in rows].index("review")
    page.locator("#day .skip").nth(place).press("Enter")
    after = tab.texts("#day .pick .id")
    assert after == [row["problem"] for row in command("today alice", "codeforces")]
    assert [problem for problem in after if problem in listed] == listed[:place] + listed[place + 1 :]
    expect(page.locator("#day .skip").nth(place)).to_be_focused()
    page.check("#hide")
    assert (tab.texts("#day .pick .id"), set(tab.texts("#day .difficulty, #day .odds"))) == (after, {""})


def test_the_filters_narrow_every_list_and_are_remembered_for_each_source(judges, visit, tmp_path):
    tab, ladder = visit(ALICE), PROBLEMS[10:]
    page, fake, file = tab.page, judges["codeforces"], tmp_path / "ladder.csv"
    file.write_text("\n".join(["problem", *ladder]))
    page.select_option("#tag", "dp")
    page.fill("#since", "2020-10-20")
    page.click("#own-list summary")
    page.fill("#only", f"{' '.join(ladder)}, <b>typo")
    page.click("text=Use this list")
    tab.loaded()
    page.reload()
    rows = command(f"today alice --tag dp --since 2020-10-20 --only {file}", "codeforces")
    assert tab.texts("#day .pick .id") == [row["problem"] for row in rows]
    since = datetime.fromisoformat("2020-10-20T00:00Z").timestamp()
    allowed = {name for name in ladder if fake.problems[name].tags == ["dp"] and fake.problems[name].start >= since}
    assert allowed >= set(tab.texts(".pick .id")) > set(tab.texts("#day .pick .id"))
    done = len({row.problem for row in fake.by("alice") if row.verdict == "AC"} & set(ladder))
    assert f"Done: {done} of the 90 on the list." in tab.texts("#day .notes p")
    assert "'typo'" in tab.texts("#list-notes")[0]
    assert tab.texts("#in-use .chip") == ["dp", "released since 2020-10-20", "your list"]

    page.goto("/school/users/ann")
    assert (tab.texts("#in-use .chip"), page.input_value("#tag")) == ([], "")
    page.goto(ALICE)
    page.click("text=Clear filters")
    assert tab.texts("#day .pick .id") == [row["problem"] for row in command("today alice", "codeforces")]
    assert [page.input_value(name) for name in ("#tag", "#since", "#only")] == ["", "", ""]


def test_a_bad_filter_is_explained_beside_its_control_and_the_others_apply(visit):
    tab = visit("/school/users/ann", locale="ja")
    page, plain = tab.page, tab.texts(".pick .id")
    stored = {"tag": f"{HOSTILE}?", "since": "", "only": "nowhere"}
    page.evaluate("(filters) => localStorage.setItem('ojskill:filters:school', JSON.stringify(filters))", stored)
    page.reload()
    assert tab.texts(".pick .id") == plain
    assert page.inner_text("#tag-fault").endswith("の問題はありません。")
    assert "'nowhere'" in page.inner_text("#only-fault")
    page.select_option("#tag", "trees")
    assert (tab.texts("#tag-fault"), tab.texts("#in-use .chip")) == ([""], ["trees"])

    page.fill("#only", "p" * (LONGEST_LIST + 1))
    page.click("#own-list .primary")
    assert "100,000" in page.inner_text("#only-fault")
    page.fill("#since", "0202-01-01")
    page.locator("#since").blur()
    assert tab.texts("#since-fault") == ["この日付は使えません。"]
    assert page.is_visible("#day .pick")


def test_a_date_that_the_source_cannot_use_is_a_fault_of_that_filter_alone(judges, client):
    picks = asked(client, since="soon", tag="dp")
    assert (list(picks["faults"]), ids(picks)) == (["since"], ids(asked(client, tag="dp")))


@pytest.mark.parametrize(
    "text",
    [
        "2919A 2919b\t2918C;2918D、2917A\r\n2919A",
        '["2919A", "2919B", "2918C", "2918D", "2917A"]',
        "CF 2919 A\n2919 B, 2918C 2918D | 2917A",
        "https://codeforces.com/contest/2919/problem/A https://codeforces.com/problemset/problem/2919/B,2918C\n"
        "(https://codeforces.com/contest/2918/problem/D) 2917A",
    ],
)
def test_a_pasted_list_is_read_however_it_is_separated(judges, client, text):
    picks = asked(client, only=text)
    offered = [problem for each in ids(picks).values() for problem in each]
    assert (sorted(offered), picks["unknown"]) == (["2917A", "2918C", "2918D", "2919A", "2919B"], [])


def test_a_long_ladder_of_links_works_and_a_longer_is_refused(judges, client):
    urls = [
        f"https://codeforces.com/problemset/problem/{problem[:-1]}/{problem[-1]}"
        for problem in banks.load("codeforces").catalogue.ids
        if problem[-1].isalpha()
    ][:600]
    today = asked(client, only="\n".join([*urls, "2900A", "2919A"]))["today"]  # this judge lists only the last two
    assert (today["picks"]["id"], today["notes"]) == (["2919A"], ["Done: 1 of the 602 on the list."])
    assert list(asked(client, only="/a" * (LONGEST_LIST // 2))["faults"]) == ["only"]
    reply = client.post("/data/codeforces/person?user=alice", json={"filters": {"only": "a" * (LONGEST_LIST + 1)}})
    assert (reply.status_code, "100,000" in reply.text) == (422, True)


def test_the_weakest_beginner_gets_the_nearest_problems_as_easy(judges, client):
    for problem in judges["codeforces"].problems.values():
        if problem.id.endswith("A"):
            judges["codeforces"].submit("novice", problem.id, "WA", problem.start + 600)
    picks = asked(client, user="novice")
    assert ojskill.load("codeforces").recommend("novice", level="easy").empty
    assert len(ids(picks)["easy"]) == 5
    offered = [problem for each in ids(picks).values() for problem in each]
    assert len(offered) == len(set(offered))
