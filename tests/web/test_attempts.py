"""Making marks on the person's page, in headless Chromium."""

import json
import time

import pytest
from playwright.sync_api import expect

import ojskill
from ojskill.api.markbook import MarkBook
from ojskill.fetching import background
from ojskill.store import fitfile
from ojskill.store.marks import Mark
from ojskill.web import views
from tests.report.browser import PHONE

ANN, HOUR = "/school/users/ann", 3600

expect.set_options(timeout=30_000)


def press(tab, part, text):
    tab.page.locator(part).get_by_role("button", name=text).first.click()
    tab.loaded()


def verdicts(fit, user="ann"):
    return list(fit.marks(user).verdict)


def test_start_opens_the_problem_and_the_judges_verdict_stops_the_clock(judges, visit, monkeypatch):
    tab, judge = visit("/codeforces/users/alice", settled=False), ojskill.load("codeforces")
    page, problem = tab.page, tab.texts(".pick .id")[0]
    page.evaluate("() => { window.open = (url) => (window.opened = url) }")
    press(tab, "#day", f"Start {problem}")
    assert page.evaluate("window.opened").startswith("https://codeforces.com/")
    expect(page.locator(".clock")).not_to_have_text("00:00")
    press(tab, "[data-list=hard]", "Start")
    assert page.inner_text("#news span") == f"End the attempt on {problem} first."

    judges["codeforces"].submit("Alice", problem, time=time.time() + 600)
    monkeypatch.setattr(background, "WATCHED_SECONDS", 1)
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#news")).to_contain_text(f"You solved {problem} in 10 min.")
    assert page.locator(".clock").count() == 0
    assert page.inner_text("#record") == "We expected 1 of your last 1, and you solved 1."
    press(tab, "#solves", f"I had help: {problem}")
    assert (tab.texts("#attempts .outcome"), verdicts(judge, "alice")) == (["Had help"], ["started", "helped"])


def test_each_step_is_undone_singly(visit, school):
    tab = visit(ANN, settled=False, **PHONE)
    skill = tab.texts("#skill")
    press(tab, ".picks", "Start")
    assert tab.cut_off() == []
    press(tab, "#running", "I gave up")
    assert (verdicts(school), tab.texts(".clock")) == (["started", "gave-up"], [])
    assert tab.texts("#skill") != skill
    press(tab, "#news", "Undo")
    press(tab, "#running", "I had help")
    assert verdicts(school) == ["started", "helped"]
    press(tab, "#attempts", "Undo")
    press(tab, "#running", "I solved it")
    assert (verdicts(school), tab.texts("#attempts .outcome")) == (["started"], ["Awaiting the verdict"])
    press(tab, "#attempts", "Undo start")
    assert (verdicts(school), tab.texts("#skill")) == ([], skill)


def test_attempts_left_without_an_end_are_asked_about(visit, school, fit_file):
    lapsed, left_open = school.recommend("ann", n=2, fill=True).problem
    now = int(time.time())
    starts = [Mark("ann", lapsed, now - 50 * HOUR, "started"), Mark("ann", left_open, now - 3 * HOUR, "started")]
    book = MarkBook.of_fit(fitfile.load(fit_file), fit_file)
    book.change("ann", add=starts)
    tab = visit(ANN, settled=False)
    assert tab.texts("#questions .id") == [left_open, lapsed]
    assert tab.texts("#questions .note")[0] == "You started this 3 hours ago. How did it go?"
    press(tab, "#questions", "I never really tried")
    press(tab, "#questions", "I gave up")
    assert tab.texts("#questions .id") == []
    stored = book.of(["ann"])
    assert stored == [starts[0], Mark("ann", lapsed, now - 48 * HOUR - 1, "gave-up")]


def test_the_server_says_when_a_clock_runs_out(visit, school, fit_file, monkeypatch):
    problem, now = school.recommend("ann", n=1, fill=True).problem[0], int(time.time())
    book = MarkBook.of_fit(fitfile.load(fit_file), fit_file)
    book.change("ann", add=[Mark("ann", problem, now - HOUR, "started")])
    tab = visit(ANN)
    with tab.page.expect_response("**/person?*"):
        tab.page.clock.set_fixed_time(now + 2 * HOUR)  # the page asks, but on the server an hour is left
    assert (len(tab.texts(".clock")), tab.texts("#questions .id")) == (1, [])
    monkeypatch.setattr(views, "ATTEMPT_MINUTES", 30)
    expect(tab.page.locator("#questions .id")).to_have_text([problem])
    press(tab, "#questions", "I gave up")
    assert book.of(["ann"])[-1].time == now - HOUR // 2 - 1


def test_the_time_that_one_has_chooses_the_picks(judges, visit):
    tab = visit("/codeforces/users/alice", settled=False)
    tab.page.select_option("#minutes", "30")
    tab.page.reload()
    seed = tab.page.evaluate("import('/static/app/server.js').then((server) => server.todaysSeed())")
    expected = ojskill.load("codeforces").today("alice", seed=seed, minutes=30)
    assert tab.texts("#day .pick .id") == list(expected.problem)
    assert tab.texts("#day .odds")[-1].startswith(expected.reason.iloc[-1].partition(";")[0])
    assert "within 30 minutes" in tab.page.inner_text("#meaning")


@pytest.mark.parametrize("shared", [False, True], ids=["own", "shared"])
def test_skips_that_the_browser_held_become_marks(visit, start, fit_file, school, shared):
    tab = visit(ANN, settled=False, server=start(fit_file, exposed=shared))
    problem = tab.texts(".pick .id")[0]
    tab.page.evaluate("ids => localStorage.setItem('ojskill:skipped:school:ann', ids)", json.dumps([problem, "gone"]))
    for _ in range(2):
        tab.page.reload()
        assert problem not in tab.texts(".pick .id")
        assert sorted(tab.texts("#skips .id")) == sorted([problem, "gone"])
    assert verdicts(school) == ([] if shared else ["skip", "skip"])


def test_on_a_shared_server_marks_stay_in_the_browser_and_travel_as_csv(visit, start, fit_file, school, marks_file):
    server = start(fit_file, exposed=True)
    mine = visit(ANN, settled=False, server=server)
    plain = mine.texts("#skill")
    press(mine, ".picks", "Start")
    mine.page.reload()
    press(mine, "#running", "I gave up")
    other = visit(ANN, settled=False, server=server)
    assert other.texts("#skill") == plain != mine.texts("#skill")
    assert not marks_file.exists()

    with mine.page.expect_download() as download:
        press(mine, "#keeping", "Save as CSV")
    for new in (2, 0):
        other.page.set_input_files("#marks-file", download.value.path())
        expect(other.page.locator("#news span")).to_have_text(f"New marks loaded: {new}.")
        other.loaded()
    assert other.texts("#skill") == mine.texts("#skill")
    assert list(school.marks("ann", load=download.value.path()).verdict) == ["started", "gave-up"]


def test_a_mark_that_cannot_be_loaded_is_named(visit, school):
    tab, problem = visit(ANN), school.problems().problem[0]
    text = f"problem,time,verdict\n{problem},2024-01-01,skip\nnowhere,2024-01-01,skip\n"
    tab.page.set_input_files("#marks-file", {"name": "marks.csv", "mimeType": "text/csv", "buffer": text.encode()})
    expect(tab.page.locator("#news span")).to_contain_text("New marks loaded: 1.")
    assert "'nowhere'" in tab.page.inner_text("#news span")


def test_a_browser_that_keeps_nothing_says_so(visit, start, fit_file):
    tab = visit(ANN, settled=False, server=start(fit_file, exposed=True))
    tab.page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    press(tab, ".picks", "Skip")
    assert (tab.page.is_visible("#unkept"), len(tab.texts("#skips .id"))) == (True, 1)


def test_quick_clicks_all_count_but_a_double_click_once_and_one_clock_runs(visit, school):
    tab = visit(ANN)
    page, click_at_once = tab.page, "(buttons, places) => places.forEach((at) => buttons[at].click())"
    skipped = tab.texts(".picks .id")[:2]
    page.eval_on_selector_all(".picks .skip", click_at_once, [0, 0, 1])
    assert sorted(tab.texts("#skips .id")) == sorted(school.marks("ann").problem) == sorted(skipped)

    first = tab.texts(".picks .id")[0]
    page.eval_on_selector_all(".picks .start", click_at_once, [0, 1])
    assert tab.texts("#attempts .id") == [first]
    press(tab, "#running", "I gave up")
    second = tab.texts(".picks .id")[0]
    press(tab, ".picks", f"Start {second}")
    press(tab, "#attempts", f"Undo: {first}")
    assert sorted(tab.texts("#attempts .outcome")) == ["Not ended", "Running"]
    (timed,), (asked_about,) = tab.texts("#running .id"), tab.texts("#questions .id")
    assert {timed, asked_about} == {first, second}
    press(tab, "#running", "I gave up")
    assert (tab.texts("#running .id"), tab.texts("#questions .id")) == ([asked_about], [])


def test_a_click_that_spans_another_lists_redrawing_counts(judges, visit):
    tab = visit("/codeforces/users/alice")
    tab.page.hover("[data-list=easy] .skip")
    tab.page.mouse.down()
    tab.page.eval_on_selector("[data-list=moderate] .skip", "(button) => button.click()")
    tab.loaded()
    tab.page.mouse.up()
    assert len(tab.texts("#skips .id")) == 2
