"""One person on several judges, in the routes and on their page."""

import json
import re

import pytest
from playwright.sync_api import expect

import ojskill
from tests.judges.fake import OUTAGE_PAGE
from tests.web.test_attempts import press

expect.set_options(timeout=30_000)

START = 'id => import("/static/app/person/actions.js").then((actions) => actions.start({id}))'


def test_a_route_takes_also_as_the_command_does(judges, client):
    for handle in ("bob", "nobody"):
        row = client.get(f"/api/aoj/users/{handle}?also=atcoder:alice").json()
        assert row["skill"] == pytest.approx(ojskill.load("aoj").users(handle, also="atcoder:alice").skill[0], abs=0.1)
    assert client.get("/api/aoj/users/bob/picks?also=codeforces:no").json() == {
        "detail": "codeforces has no user 'no'."
    }
    assert client.get("/api/school/users/ann?also=aoj:bob").status_code == 400


def test_a_shared_server_uses_the_marks_that_a_browser_brings_for_another_judge(judges, start):
    client, path = start(exposed=True), "/data/aoj/person?user=bob&also=atcoder:alice"
    client.get("/api/aoj/users/bob?also=atcoder:alice")
    helped = [{"problem": row.problem, "time": row.time, "verdict": "helped"} for row in judges["atcoder"].by("alice")]
    plain, marked = (client.post(path, json={"elsewhere": {"atcoder": marks}}).json() for marks in ([], helped))
    assert marked["members"]["median"] < plain["members"]["median"]


def test_a_newcomer_adds_a_handle_once_and_switches_judge(judges, visit):
    judges["aoj"].add_user("alice2")
    tab = visit("/aoj/users/alice2", charts=True)
    page = tab.page
    page.fill("#accounts [name=codeforces]", "alcie")
    page.click("#accounts button")
    expect(page.locator("#accounts [role=status]")).to_contain_text("Codeforces has no user “alcie”")
    page.fill("#accounts [name=codeforces]", "alice")
    with page.expect_navigation():
        page.click("#accounts button")
    page.goto("/aoj/users/alice2")
    tab.settle()
    skill = ojskill.load("aoj").users("alice2", also="codeforces:alice").skill[0]
    assert tab.texts("#skill .difficulty") == [f"{skill:.0f}"]
    assert page.locator("#progress .role-mark.mark-symbol").first.locator("path").count() == 40
    assert "Codeforces" in tab.texts("#progress .role-legend-label text")

    page.click("#judges >> text=AtCoder")
    expect(page.locator("#standing")).to_contain_text("Solved on other judges 40")
    assert not [request for request in judges["atcoder"].requests if "user" in request.query]


def switch(tab, judge):
    with tab.page.expect_navigation():
        tab.page.click(f"#judges [data-judge={judge}]")
    return tab.page.url


def skip_one(tab):
    problem = tab.texts(".picks .id")[0]
    press(tab, ".picks", f"Skip {problem}")
    return problem


@pytest.mark.parametrize("shared", [False, True], ids=["own", "shared"])
def test_one_person_has_one_page_and_one_set_of_marks_on_a_judge(judges, visit, start, shared):
    tab = visit("/codeforces/users/alice?also=atcoder:bob", server=start(exposed=shared))
    page, old_link = tab.page, switch(tab, "aoj")
    first = skip_one(tab)
    with page.expect_download() as download:
        press(tab, "#keeping", "Save as CSV")
    switch(tab, "atcoder")
    assert (switch(tab, "aoj"), tab.texts("#skips .id")) == (old_link, [first])

    page.click("#accounts summary")
    page.fill("#accounts [name=aoj]", "alice")
    with page.expect_navigation():
        page.click("#accounts button")
    assert tab.texts("#skips .id") == [first]
    second = skip_one(tab)
    page.goto(old_link, wait_until="commit")
    page.wait_for_url("/aoj/users/alice?also=atcoder%3Abob&also=codeforces%3Aalice")
    assert sorted(tab.texts("#skips .id")) == sorted([first, second])
    assert "atcoder:bob" not in page.evaluate("localStorage['ojskill:recent']")

    page.click("#skips summary")
    press(tab, "#skips", f"Bring back: {first}")
    assert tab.texts("#skips .id") == [second]
    page.set_input_files("#marks-file", download.value.path())
    expect(page.locator("#news span")).to_have_text("New marks loaded: 1.")


def test_marks_that_a_browser_holds_under_several_names_are_read_together(judges, visit, start):
    """The entries are as version 0.3 stored them."""
    tab = visit("/", server=start(exposed=True))
    names = {"0001": "codeforces:alice", "0002": "atcoder:bob", "0003": "alice", "0004": "atcoder:alice"}
    stored = {f"marks:aoj:{name}": [{"problem": each, "time": 1, "verdict": "skip"}] for each, name in names.items()}
    stored["people"] = [{"codeforces": "Alice", "atcoder": "bob", "aoj": "Alice"}]
    for name, value in stored.items():
        tab.page.evaluate("(entry) => localStorage.setItem(...entry)", [f"ojskill:{name}", json.dumps(value)])
    tab.page.goto("/aoj/users/codeforces:alice?also=codeforces:alice&also=atcoder:bob", wait_until="commit")
    tab.page.wait_for_url("/aoj/users/Alice?*")
    assert sorted(tab.texts("#skips .id")) == ["0001", "0002", "0003"]
    with tab.page.expect_request("**/atcoder/person?*") as asked:
        switch(tab, "atcoder")
    assert len(asked.value.post_data_json["elsewhere"]["aoj"]) == 3

    # A like handle is another person, and an address that contradicts the browser's memory is taken as it is.
    tab.page.goto("/aoj/users/atcoder:alice")
    assert tab.texts("#skips .id") == ["0004"]
    tab.page.goto("/aoj/users/bob?also=atcoder:bob")
    assert (tab.texts("#name"), tab.page.input_value("#accounts [name=codeforces]")) == (["bob"], "")


def test_a_handle_that_atcoder_does_not_confirm_is_named_beside_its_box(judges, visit):
    judges["atcoder"].fault = lambda request: OUTAGE_PAGE if request.path.startswith("/users/") else None
    tab, warning = visit("/aoj/users/bob"), "AtCoder shows no submission by “alcie”, and did not confirm the handle."
    page = tab.page
    page.fill("#accounts [name=atcoder]", "alcie")
    page.click("#accounts button")
    expect(page.locator("#accounts [role=status]")).to_contain_text(warning)
    expect(page.locator("#accounts [name=atcoder]")).to_be_focused()
    assert page.evaluate("localStorage['ojskill:people']") is None
    with page.expect_navigation(url="**/bob?also=atcoder%3Aalcie"):  # it may be a newcomer's
        page.click("#accounts button")

    page.goto("/atcoder/problems?user=alcie")
    expect(page.locator("#who")).to_contain_text(f"{warning} Check the spelling. No solves are marked.")
    assert (len(tab.problem_ids()), page.is_visible("#left")) == (50, False)


def test_a_linked_judge_that_is_down_leaves_the_rest(judges, visit, client):
    judges["atcoder"].fault = lambda request: OUTAGE_PAGE
    tab = visit("/aoj/users/bob?also=atcoder:alice&also=codeforces:alice")
    skill = ojskill.load("aoj").users("bob", also="codeforces:alice").skill[0]
    assert tab.texts("#skill .difficulty") == [f"{skill:.0f}"]
    note = "AtCoder did not answer for alice. Until it does, only the other judges count."
    expect(tab.page.locator("#status")).to_contain_text(note)
    assert skip_one(tab) in tab.texts("#skips .id")

    # A program could not tell a part from the whole, and someone with no other history has no rest to see.
    reply = client.get("/api/aoj/users/bob?also=atcoder:alice")
    assert (reply.status_code, reply.json()["detail"]) == (503, "atcoder did not answer for 'alice'.")
    tab.page.goto("/aoj/users/atcoder:alice")
    expect(tab.page.locator("#status")).to_contain_text("AtCoder is not answering. Try again in")


def test_someone_with_no_account_here_goes_by_name_and_is_asked_for_the_handle(judges, visit):
    tab = visit("/aoj/users/codeforces:bob")
    page = tab.page
    assert (page.title(), tab.texts("#name, #my-page")) == ("bob · Aizu Online Judge · ojskill", ["bob", "bob"])
    page.evaluate("window.open = () => null")
    press(tab, "#day", "Start")
    assert "The verdict can be seen only with your handle on Aizu Online Judge." in page.inner_text("#running")
    assert not re.search("Watching|codeforces:", page.inner_text("body"))
    press(tab, "#running", "Add my handle")
    expect(page.locator("#accounts [name=aoj]")).to_be_focused()
    page.goto("/")
    assert tab.texts("#recent a") == ["bob Aizu Online Judge"]
    assert page.get_attribute("#recent a", "href") == "/aoj/users/codeforces%3Abob"


@pytest.mark.parametrize("shared", [False, True], ids=["own", "shared"])
def test_the_record_keeps_what_was_forecast(judges, visit, start, shared):
    server = start(exposed=shared)
    tab = visit("/codeforces/users/bob", server=server)
    page, told = tab.page, {}
    page.evaluate("window.open = () => null")
    for problem in tab.texts("[data-list=moderate] .id")[:2]:
        page.evaluate(START, problem)
        tab.loaded()
        told[problem] = re.search(r"We give you (\d+%)", page.inner_text("#running"))[1]
        press(tab, "#running", "I gave up")

    def recorded(tab):
        notes = (note.partition("forecast ")[2] for note in tab.texts("#attempts .note"))
        return dict(zip(tab.texts("#attempts .id"), notes, strict=True))

    path, skill = "/codeforces/users/bob?also=atcoder:alice", tab.texts("#skill")
    page.goto(path)
    assert (recorded(tab), tab.texts("#skill") != skill) == (told, True)
    first, second = told
    press(tab, "#attempts", f"Undo: {first}")
    press(tab, "#attempts", f"Undo start: {first}")
    assert recorded(tab) == {second: told[second]}
    if not shared:  # the forecast is stored with its mark, and so another browser has it
        assert recorded(visit(path, server=server)) == {second: told[second]}
