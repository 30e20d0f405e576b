"""No crowd can hurry a judge, and no judge can hold up the crowd."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

from ojskill.fetching import background
from ojskill.judges import JUDGES
from ojskill.store.database import Database
from ojskill.web import asking
from tests.judges.fake import EPOCH, OUTAGE_PAGE, Reply
from tests.web.people import WEEK, held, settled_status


def histories_asked(fake):
    return [request.query["handle"] for request in fake.requests if request.path == "/user.status"]


def test_a_crowd_asking_for_one_handle_makes_one_fetch(judges, client):
    paths = [f"/api/codeforces/users/{handle}" for handle in ["alice", "ALICE", "nobody"] * 6]
    with ThreadPoolExecutor(len(paths)) as crowd:
        assert [reply.status_code for reply in crowd.map(client.get, paths)] == [200, 200, 404] * 6
    settled_status(client, "codeforces")
    asked = histories_asked(judges["codeforces"])
    assert asked.count("nobody") == 1
    assert len(set(asked)) == 2
    before = len(judges["codeforces"].requests)
    assert [client.get(path).status_code for path in paths] == [200, 200, 404] * 6
    assert len(judges["codeforces"].requests) == before


def test_all_visitors_share_the_judges_pace(judges, client, monkeypatch):
    turns, book = [], Database.book_turn
    monkeypatch.setattr(Database, "book_turn", lambda *asked: turns.append(book(*asked)) or turns[-1])
    monkeypatch.setenv("OJSKILL_PAUSE_SCALE", "0.03")
    with ThreadPoolExecutor(6) as crowd:
        list(crowd.map(lambda number: settled_status(client, "codeforces", f"user{number}"), range(6)))
    assert len(turns) == len(judges["codeforces"].requests) >= 6
    assert min(later - earlier for earlier, later in pairwise(turns)) >= 0.03 * JUDGES["codeforces"].gap - 1e-6


def test_a_slow_judge_holds_up_nobody_else_and_its_queue_is_bounded(judges, client, monkeypatch):
    monkeypatch.setattr(background, "LONGEST_QUEUE", 3)
    settled_status(client, "codeforces", "alice")
    settled_status(client, "aoj", "alice")
    with held(judges["codeforces"]):
        status = client.get("/data/codeforces/status?user=bob&user=cy&user=di").json()
        assert (status["ready"], status["pending"]["ahead"]) == (False, 0)
        assert client.get("/data/codeforces/status?user=di").json()["pending"] == {"ahead": 2, "stage": ""}

        full = client.get("/api/codeforces/users/ed")
        assert (full.status_code, int(full.headers["Retry-After"]) > 0) == (503, True)
        assert "Too many" in full.json()["detail"]
        for path in ("codeforces/users/alice", "aoj/users/bob", "school/users/ann"):
            assert client.get(f"/api/{path}").status_code == 200

        monkeypatch.setattr(asking, "FIRST_FETCH_SECONDS", 0)
        waiting = client.get("/api/codeforces/users/bob")
        assert (waiting.status_code, "still being fetched" in waiting.text) == (503, True)
    assert settled_status(client, "codeforces", "bob", "cy", "di")["unknown"] == ["cy", "di"]
    assert "ed" not in histories_asked(judges["codeforces"])


def test_an_old_history_is_brought_up_to_date(judges, client, stored_an_hour_ago):
    stored_an_hour_ago("codeforces", "alice")
    fake = judges["codeforces"]
    fake.submit("Alice", "2919E", time=EPOCH + 20 * WEEK)
    with held(fake):
        before = client.get("/data/codeforces/person?user=alice").json()["members"]["solved"]
    settled_status(client, "codeforces", "alice")
    reply = client.get("/api/codeforces/users/alice")
    assert reply.json()["solved"] == before[0] + 1
    assert int(reply.headers["X-History-Age"]) < 3600


def test_a_dead_judge_rests_and_the_stored_history_comes_with_its_age(judges, client, stored_an_hour_ago):
    stored_an_hour_ago("codeforces", "alice")
    fake = judges["codeforces"]
    fake.fault = lambda request: OUTAGE_PAGE
    assert all(settled_status(client, "codeforces", handle)["failed"] for handle in ("alice", "cy"))
    before = len(fake.requests)
    stored, new = (client.get(f"/api/codeforces/users/{handle}") for handle in ("alice", "bob"))
    assert (stored.status_code, int(stored.headers["X-History-Age"]) >= 3600) == (200, True)
    assert (new.status_code, 0 < int(new.headers["Retry-After"]) <= background.REST_SECONDS) == (503, True)
    assert "127.0.0.1" not in new.text
    assert len(fake.requests) == before


def test_a_judge_that_asks_for_a_long_pause_gets_it(judges, client):
    judges["aoj"].fault = lambda request: Reply(b"", 429, [("Retry-After", "900")])
    assert int(client.get("/api/aoj/users/alice").headers["Retry-After"]) > 800
    assert client.get("/api/aoj/users/bob").status_code == 503
    assert len(judges["aoj"].requests) == 1
    assert client.get("/api/aoj/problems?limit=1").status_code == 200  # the bank needs no judge


def test_one_handles_failure_shuts_out_nobody_else(judges, client):
    judges["aoj"].fault = lambda request: Reply(b"<html>", 403) if "odd" in request.path else None
    assert [client.get(f"/api/aoj/users/{handle}").status_code for handle in ("odd", "alice")] == [503, 200]
