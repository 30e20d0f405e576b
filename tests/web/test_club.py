"""A club's page, through a term."""

import io
import re
import time
from types import SimpleNamespace
from urllib.parse import parse_qs, urlencode, urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

import ojskill
from ojskill.fetching import background
from tests.judges.fake import OUTAGE_PAGE
from tests.report.browser import PHONE
from tests.web.people import held, settled_status

SET = ["2919A", "2919B"]
APRIL = {"since": "2025-04-12T03:00:00.000Z", "until": "2025-04-12T05:00:00.000Z"}


def club_page(users="alice,bob", source="codeforces", **query):
    return f"/{source}/club?" + urlencode({"users": users, "n": 2, **query}, doseq=True)


def in_address(tab, *names):
    tab.loaded()
    query = parse_qs(urlsplit(tab.page.url).query)
    return [query.get(name) for name in names]


def iso(seconds):
    return pd.Timestamp(seconds, unit="s", tz="UTC").isoformat()


@pytest.fixture
def skip_ahead(monkeypatch):
    """Move the server's clocks on."""
    wall, ahead = time.time, [0]
    monkeypatch.setattr(time, "time", lambda: wall() + sum(ahead))
    monkeypatch.setattr(background, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + sum(ahead)))
    return ahead.append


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


def test_a_contest_ends_on_the_winner_whose_solves_come_in_its_last_seconds(judges, client, visit, skip_ahead):
    fake, end = judges["codeforces"], int(time.time()) + 600
    fake.submit("Alice", SET[0], "WA", end - 3000)
    tab = visit("/", timezone_id="UTC")
    page, looks = tab.page, []
    page.clock.install()
    page.on("request", lambda request: "/status" in request.url and looks.append(request.url))
    page.goto(club_page(problem=SET, since=iso(end - 3600), until=iso(end), penalty=20))

    def scores():
        return [(row["User"], row["Solved"], row["Penalty"]) for row in tab.rows("#standings")]

    def play_until(moment):
        """Let the page look until it shows histories that were fetched from that moment on."""
        skip_ahead(moment - time.time())
        for _ in range(500):
            fetched = pd.Timedelta(re.search(r"\d\d:\d\d:\d\d", page.inner_text("#as-of"))[0]).total_seconds()
            if (fetched - int(moment)) % 86_400 < 3600:
                return
            page.clock.run_for(4000)
        raise AssertionError("nothing was fetched")

    assert scores() == [("Alice", "0", "0"), ("bob", "0", "0")]
    fake.submit("Alice", SET[0], "AC", end - 590)
    play_until(time.time() + background.WATCHED_SECONDS + 1)
    assert scores() == [("Alice", "1", "70"), ("bob", "0", "0")]
    assert page.inner_text("#phase").endswith(" left")
    assert "ago)" in page.inner_text("#as-of")

    fake.submit("bob", SET[0], "AC", end - 3)
    judging = fake.submit("bob", SET[1], "WJ", end - 1)
    fake.submit("Alice", SET[1], "AC", end)
    play_until(end + 1)
    assert scores() == [("bob", "1", "59"), ("Alice", "1", "70")]
    assert page.inner_text("#phase") == "Ended. The last solves may still come in"

    judging.verdict = "AC"
    play_until(end + 125)
    assert scores() == [("bob", "2", "118"), ("Alice", "1", "70")]
    assert (page.inner_text("#phase"), tab.rows("#standings")[1]["upsolved"]) == ("Ended", "1")
    play_until(end + 3605)
    looks.clear()
    page.clock.run_for(65_000)  # the line is redrawn on a tick, which may come just before the minute is full
    assert "minute" in page.inner_text("#as-of")
    assert looks == []
    saved = pd.read_csv(io.StringIO(client.get(page.get_attribute("#set-csv", "href")).text))
    assert list(saved.penalty) == [59, 59, 70, 0]


def test_standings_on_atcoder_say_what_they_cannot_see(judges, visit):
    notes = " ".join(visit(club_page(source="atcoder")).texts("#standings .notes"))
    assert ("can lag by days" in notes, "VJudge" in notes) == (True, True)


def test_a_set_is_drawn_only_after_the_fetch(judges, client, visit, skip_ahead):
    fake, drawn_before = judges["codeforces"], visit(club_page(seed=1)).texts("#set .id")
    for problem in drawn_before:
        fake.submit("bob", problem, time=time.time())
    skip_ahead(3600)
    with held(fake):
        tab = visit(club_page(seed=1), settled=False)
        expect(tab.page.locator("#set .notes")).to_contain_text("once every member's history is up to date")
        assert tab.page.locator("#set .id").count() == 0
    expect(tab.page.locator("#set .id")).to_have_count(2)
    assert set(tab.texts("#set .id")).isdisjoint(drawn_before)


def test_a_corrected_handle_keeps_the_set_and_its_times_and_wrong_ones_leave_no_table(judges, visit):
    tab = visit(club_page("alice,bbo", **APRIL))
    kept = in_address(tab, "problem", "since", "until")
    tab.page.fill("#handles", "alice, bob")
    tab.page.click("#roster .primary")
    assert [row["User"] for row in tab.rows("#standings")] == ["Alice", "bob"]
    assert in_address(tab, "problem", "since", "until") == kept
    tab.page.fill("#handles", "alcie, bbo")
    tab.page.click("#roster .primary")
    assert "no user “alcie”, “bbo”" in tab.texts("#status")[0]
    assert not tab.page.is_visible("table")


def test_the_next_set_takes_the_edited_form_and_earlier_sets_make_the_terms_table(judges, visit):
    fake, start = judges["codeforces"], pd.Timestamp(APRIL["since"]).timestamp()
    for problem, hours in ((SET[0], 1), (SET[1], 3), ("2918A", 200), ("2917A", 200), ("2917B", 200)):
        fake.submit("bob", problem, time=start + 3600 * hours)
    tab = visit(club_page("alice", problem=["2918A", "2918B"]), timezone_id="Asia/Tokyo", **PHONE)
    page = tab.page
    page.fill("#handles", "alice bob")
    page.fill("[name=n]", "3")
    page.click("#roster summary")
    link = f"http://club.example{club_page(problem=SET, **APRIL)}"
    page.fill("[name=skip]", f"2917A, 2917B、2917C, nonsense\nWeek 2: {link}")
    page.click("#next")
    ids = tab.texts("#set .id")
    assert len(ids) == 3
    assert page.input_value("[name=skip]").splitlines()[1:] == [
        "Week 2: 2919A, 2919B @ 2025-04-12T12:00+09:00/2025-04-12T14:00+09:00",
        "Set 2: 2918A, 2918B",
    ]
    assert page.inner_text("#skip-fault") == "Not understood, and so not left out: 'nonsense'."
    assert tab.rows("#term")[0] == (
        {"User": "bob", "Solved": "2", "upsolved": "1", "Week 2": "1/2", "Set 2": "1/2", "This set": "0/3"}
    )
    assert tab.cut_off() == []
    page.fill("[name=skip]", f"{page.input_value('[name=skip]')}\n{ids[0]}, {ids[1]}")
    page.click("#roster .primary")
    assert set(tab.texts("#set .id")).isdisjoint(ids[:2])


def test_a_bad_end_gets_an_error_beside_its_box_and_hides_nothing(visit):
    tab = visit(club_page("ann", "school", since=APRIL["until"], until=APRIL["since"]), timezone_id="UTC")
    page = tab.page
    assert tab.texts("#until-fault") == ["The end must come after the start."]
    assert page.is_visible("#standings table")
    page.fill("#until", "")
    assert tab.texts("#until-fault") == [""]
    page.locator("#until").press_sequentially("04132025")
    page.focus("#penalty")
    assert tab.texts("#until-fault") == ["Give both a day and a time."]
    page.fill("#until", "2025-04-13T09:00")
    assert (tab.texts("#until-fault"), in_address(tab, "until")) == ([""], [["2025-04-13T09:00:00.000Z"]])


def test_a_set_with_another_judges_problem_says_so_and_has_a_way_out(judges, visit):
    tab = visit(club_page(problem=[SET[0], "abc300_a"]))
    assert "The set has problems of AtCoder: 'abc300_a'" in tab.texts("#status")[0]
    assert "400" in tab.surprises.pop()
    tab.page.click("#status button:has-text('Another set')")
    assert len(tab.texts("#set .id")) == 2


def test_days_are_the_readers_own_throughout(judges, client, visit, skip_ahead):
    morning = pd.Timestamp.now("Asia/Tokyo").normalize() + pd.Timedelta(days=1, hours=8)
    judges["codeforces"].submit("bob", SET[0], time=morning.timestamp())
    judges["codeforces"].submit("bob", SET[1], time=(morning - pd.Timedelta(days=6)).timestamp())
    skip_ahead(morning.timestamp() + 4 * 3600 - time.time())
    tab = visit(club_page("bob", problem=SET), timezone_id="Asia/Tokyo")
    (row,) = tab.rows("#members")
    assert (row["Days idle"], row["Solved this week"]) == ("0", "2")
    assert tab.texts("#members h3") == [f"The week to {morning:%Y-%m-%d}"]
    assert tab.rows("#standings")[0]["A"].endswith("08:00")
    club = client.get("/data/codeforces/club?user=bob&seed=1&n=1&level=easy&utc_offset=32400").json()
    assert club["curves"][0]["weeks"]["date"][-1] == f"{morning:%Y-%m-%d}"


def test_a_member_whose_refresh_fails_is_named_and_is_not_called_idle(judges, client, visit, skip_ahead):
    settled_status(client, "codeforces", "alice", "bob")
    skip_ahead(3600)
    judges["codeforces"].fault = lambda request: OUTAGE_PAGE if request.query.get("handle") == "bob" else None
    tab = visit(club_page())
    attention = {row["User"]: row["Needs attention"] for row in tab.rows("#members")}
    assert attention == {"Alice": "nothing this week", "bob": "could not be fetched"}
    assert tab.texts("#status")[0].startswith("Codeforces did not answer for bob.")


def test_an_untouched_contest_becomes_the_set_in_one_click_with_its_length(judges, visit):
    tab = visit(club_page(), timezone_id="UTC")
    page, best = (
        tab.page,
        ojskill.load("codeforces").contests("alice", "bob", untouched=True).drop_duplicates("contest"),
    )
    assert tab.texts("#offers .title") == list(best.title[:5])
    page.click("#offers button")
    assert tab.texts("#contest") == [best.title.iloc[0]]
    assert len(tab.texts("#set .id")) == best.problems.iloc[0]
    assert best.title.iloc[0] not in tab.texts("#offers .title")

    tab = visit(club_page("", contest=2919), timezone_id="UTC")  # as another page links to it
    tab.page.fill("#handles", "alice bob")
    tab.page.click("#roster .primary")
    assert tab.texts("#set .id") == [f"2919{letter}" for letter in "ABCDE"]
    since, until = (pd.Timestamp(value).timestamp() for (value,) in in_address(tab, "since", "until"))
    assert (until - since, since <= time.time() < until) == (7200, True)
    tab.page.fill("#since", "2035-04-12T13:00")
    assert tab.page.input_value("#until") == "2035-04-12T15:00"
    expect(tab.page.locator("#phase")).to_contain_text("Starts in")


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
