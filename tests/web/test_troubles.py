"""A server under faults, on other platforms and behind a proxy."""

import mimetypes
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from ojskill.api import served
from ojskill.banks import copies
from ojskill.fetching.background import FetchQueue
from ojskill.report.persons import MOST_MEMBERS
from ojskill.store.database import Database
from ojskill.web import asking, views
from tests.judges.fake import OUTAGE_PAGE, STALL, Reply
from tests.web.people import settled_status


def wait_for(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("it never happened")


def test_one_members_failure_leaves_the_club(judges, client):
    judges["codeforces"].fault = lambda request: OUTAGE_PAGE if request.query.get("handle") == "bob" else None
    status = settled_status(client, "codeforces", "bob", "alice")
    assert (status["ready"], status["known"], status["missing"]) == (True, ["alice"], ["bob"])
    club = client.get("/data/codeforces/club?user=bob&user=alice&seed=1&n=3&level=moderate")
    assert club.json()["members"]["name"] == ["Alice"]
    assert "'bob'" in client.get("/api/codeforces/users?user=bob&user=alice").json()["detail"]


def test_one_handles_502_shuts_out_nobody_and_a_second_handles_does(judges, client):
    fake = judges["codeforces"]
    fake.fault = lambda request: OUTAGE_PAGE if request.query.get("handle", "").startswith("odd") else None
    handles = ("odd1", "alice", "odd2", "odd3", "bob")
    assert [client.get(f"/api/codeforces/users/{name}").status_code for name in handles] == [503, 200, 503, 503, 503]
    assert "bob" not in {request.query.get("handle") for request in fake.requests}


@pytest.mark.parametrize("handles", [("alice",), ("bob", "alice"), ("alice", "bob")])
def test_fetches_that_end_in_the_midst_of_a_check_count_in_it(judges, client, monkeypatch, handles):
    judges["codeforces"].fault = lambda request: OUTAGE_PAGE if request.query.get("handle") == "bob" else None
    ask = FetchQueue.ask

    def ask_when_the_fetches_have_ended(queue, *asked):
        wait_for(lambda: ask(queue, *asked)[1] is None)
        return ask(queue, *asked)

    monkeypatch.setattr(FetchQueue, "ask", ask_when_the_fetches_have_ended)
    status = client.get("/data/codeforces/status", params={"user": handles}).json()
    assert (status["ready"], status["pending"], status["known"]) == (True, None, ["alice"])
    assert status["missing"] == [handle for handle in handles if handle == "bob"]


def test_no_more_requests_go_into_a_403(judges, client):
    judges["codeforces"].fault = lambda request: Reply(b"Slow down", 403)
    assert settled_status(client, "codeforces", *(f"user{number}" for number in range(20)))["failed"]
    assert len(judges["codeforces"].requests) == 2


def test_a_full_database_is_not_blamed_on_the_judge(judges, client, monkeypatch):
    def full(*page):
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(Database, "save_page", full)
    reply = client.get("/api/codeforces/users/alice")
    assert (reply.status_code, "cannot use its database" in reply.text) == (503, True)


def test_a_locked_database_holds_up_no_fit_or_file(client, default_db):
    with closing(sqlite3.connect(default_db)) as other, ThreadPoolExecutor(45) as crowd:
        other.execute("BEGIN EXCLUSIVE")
        waiting = [crowd.submit(client.get, "/data/aoj/status") for _ in range(45)]
        assert [client.get(path).status_code for path in ("/static/app/status.js", "/api/school/users/ann")] == [
            200,
            200,
        ]
        assert sum(request.done() for request in waiting) < 45
        other.rollback()


def test_abandoned_requests_are_not_worked_out(fit_file, start, monkeypatch):
    release, worked, made = threading.Event(), [], asking.Workers()
    monkeypatch.setattr(views, "problems", lambda fit: worked.append(release.wait(60)) or {})
    monkeypatch.setattr(asking, "Workers", lambda: made)
    client = start(fit_file)
    visitors = [socket.create_connection((client.base_url.host, client.base_url.port)) for _ in range(20)]
    for visitor in visitors:
        visitor.sendall(b"GET /data/school/problems HTTP/1.1\r\nHost: localhost\r\n\r\n")
    wait_for(lambda: made._waiting == 20)
    for visitor in visitors:
        visitor.close()
    wait_for(lambda: made._waiting == 0)
    release.set()
    assert client.get("/api/school/users/ann").status_code == 200
    assert len(worked) <= 2


def test_a_new_copy_of_the_bank_is_served_and_so_is_a_reset(default_db):
    source, copy = served.sources([])["atcoder"], copies.copy_path("atcoder")
    bundled = source.described().fitted.origin.credit
    copy.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(copies.bundled_path("aoj"), copy)
    try:
        assert source.described().fitted.origin.credit != bundled
    finally:
        copy.unlink()
    assert source.described().fitted.origin.credit == bundled


def test_a_damaged_copy_of_a_bank_is_the_servers_fault_and_its_path_is_not_shown(judges, client):
    copy = copies.copy_path("aoj")
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_bytes(b"no bank")
    try:
        reply = client.get("/data/aoj/problems")
    finally:
        copy.unlink()
    assert (reply.status_code, "bank" in reply.text, "/" in reply.text) == (503, True, False)


def test_scripts_keep_their_type_whatever_the_registry_says_and_are_cached(start):
    mimetypes.add_type("text/plain", ".js")
    client = start()
    script = client.get("/static/app/status.js").headers
    assert (script["Content-Type"].split(";")[0], script["Cache-Control"]) == ("text/javascript", "max-age=600")
    assert client.get("/").headers["Cache-Control"] == "no-cache"


def test_the_manuals_rate_limit_admits_a_class_that_waits_for_its_histories(start):
    """As nginx counts: each request adds one to the excess, which drains at the rate and may not pass the burst."""
    manual = (Path(__file__).parents[2] / "docs/reference/web.md").read_text("utf-8")
    rate, burst = (int(re.search(rf"{name}=(\d+)", manual)[1]) for name in ("rate", "burst"))
    script = start().get("/static/app/status.js").text
    patterns = (r"let pause = (\d+)", r"([\d.]+) \* pause", r"SLOWEST_POLL = (\d+)")
    first, growth, slowest = (float(re.search(pattern, script)[1]) for pattern in patterns)
    # The start page, its redirect, the person's page and its first question come at once.
    excess = 4 * MOST_MEMBERS
    for poll in range(1, 300):
        excess = max(excess - rate * min(first * growth**poll, slowest) / 1000, 0) + MOST_MEMBERS
        assert excess <= burst, poll


def test_a_language_of_weight_zero_is_refused(start):
    assert '<html lang="en"' in start().get("/", headers={"Accept-Language": "ja;q=0"}).text


def test_an_origin_matches_as_a_browser_writes_it(start):
    origin = "https://judge.example.org"
    reply = start(origins=["https://Judge.example.org:443/"]).get("/", headers={"Origin": origin})
    assert reply.headers["Access-Control-Allow-Origin"] == origin


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_while_a_visitor_waits_is_a_clean_stop(serve):
    fake = serve("codeforces")
    fake.fault = lambda request: STALL
    command = [sys.executable, "-m", "ojskill", "serve", "--port", "0"]
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server,
        ThreadPoolExecutor() as visitor,
    ):
        url = next(word for line in server.stderr for word in line.split() if word.startswith("http"))
        reply = visitor.submit(httpx.get, f"{url}api/codeforces/users/ann", timeout=60, trust_env=False)
        fake.stalling.wait(60)
        server.send_signal(signal.SIGINT)
        assert (server.stderr.read().strip(), reply.result().status_code) == ("Stopped.", 503)
