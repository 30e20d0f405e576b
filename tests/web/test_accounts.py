"""One person on several judges, in the routes and on their page."""

import pytest
from playwright.sync_api import expect

import ojskill

expect.set_options(timeout=30_000)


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
