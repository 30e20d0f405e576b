"""The real command against the synthetic judges of tests/judges/fake.py."""

import os
import re
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from itertools import pairwise
from urllib.parse import urlencode

import pytest
from click.testing import CliRunner

import ojskill
from ojskill.cli import main
from ojskill.store import schema
from ojskill.store.database import connect
from tests.judges.fake import CUT_OFF, EPOCH, FAKES, OUTAGE_PAGE, STALL, Reply, redirect
from tests.store.stored import read

PROBLEMS = {
    "aoj": ["0001", "0067", "ITP1_1_A"],
    "atcoder": ["abc300_a", "abc300_b", "arc150_a"],
    "codeforces": ["1900A", "1900F2", "1901B"],
}


@pytest.fixture(params=FAKES)
def fake(request, serve):
    """A judge that gives four rows a page, on which Alice has ten submissions and bob three."""
    fake = serve(request.param)
    fake.name, fake.cap = request.param, 4
    add(fake, "Alice", 10)
    add(fake, "bob", 3)
    return fake


def add(fake, user, count):
    for number in range(count):
        fake.submit(user, PROBLEMS[fake.name][number % 3], "AC" if number % 2 else "WA")


def fetch(*arguments, status=0):
    result = CliRunner().invoke(main, ["fetch", *map(str, arguments)], catch_exceptions=False)
    assert (result.exit_code, result.stdout) == (status, ""), result.stderr
    return result.stderr


def start(*arguments, **options):
    command = [sys.executable, "-m", "ojskill", "fetch", *map(str, arguments)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)


def assert_stored(db, fake, *users):
    """Each submission of these users is there once, and nothing else is."""
    spelling = {"AC": "OK", "WA": "WRONG_ANSWER", "WJ": "TESTING"} if fake.name == "codeforces" else {}
    rows = sorted((row for user in users for row in fake.by(user)), key=lambda row: row.id)
    expected = [[row.user, row.problem, spelling.get(row.verdict, row.verdict), row.time] for row in rows]
    assert read(db, fake.name)[1][["user", "problem", "verdict", "time"]].to_numpy().tolist() == expected


def is_page(request):
    return request.path.startswith(("/submission_records", "/user.status")) or "/submissions" in request.path


def pages(fake):
    return [request for request in fake.requests if is_page(request)]


def fail(fake, fault, *, page, times=10**9):
    """Answer with the fault, so many times, from the request for that page of submissions on."""
    fake.fault = lambda request: fault if is_page(request) and 0 <= len(pages(fake)) - page < times else None


def test_histories_and_catalogue_are_stored_in_the_default_file(fake, default_db):
    notes = fetch(fake.name, "alice", "BOB", "ALICE")
    assert f"Stored 13 new submissions in {default_db}" in notes
    assert_stored(default_db, fake, "alice", "bob")
    problems = read(default_db)[2]
    assert list(problems.problem) == PROBLEMS[fake.name]
    assert list(problems.title) == [f"Task {problem}" for problem in PROBLEMS[fake.name]]
    assert problems.url.str.startswith("https://").all()
    assert all(request.headers["User-Agent"].startswith("ojskill/") for request in fake.requests)


@pytest.mark.parametrize("count", [1, 3, 4, 5, 8])
def test_page_edges(fake, default_db, count):
    add(fake, "carol", count)
    fetch(fake.name, "carol")
    assert_stored(default_db, fake, "carol")


def test_submissions_that_arrive_between_pages_come_with_the_next_fetch(fake, default_db):
    fake.fault = lambda request: add(fake, "Alice", 1) if is_page(request) and len(pages(fake)) < 4 else None
    fetch(fake.name, "alice")
    fake.fault = lambda request: None
    fetch(fake.name, "alice")
    assert_stored(default_db, fake, "alice")


def test_a_second_fetch_asks_only_for_what_is_new(fake, default_db):
    fetch(fake.name, "alice")
    add(fake, "Alice", 1)
    fake.requests.clear()
    assert "Stored 1 new submission " in fetch(fake.name, "alice")
    if fake.name == "atcoder":
        assert [int(page.query["from_second"]) for page in pages(fake)] == [EPOCH + 600, EPOCH + 840]
        assert len(fake.requests) == 3
    else:
        assert len(fake.requests) == 1
    assert_stored(default_db, fake, "alice")


def test_a_submission_still_being_judged_is_read_again(fake, default_db):
    fake.submissions[1].verdict = "WJ"
    fetch(fake.name, "alice")
    assert_stored(default_db, fake, "alice")
    fake.submissions[1].verdict = "AC"
    fetch(fake.name, "alice")
    assert_stored(default_db, fake, "alice")


def test_a_recent_verdict_that_is_overturned_is_read_again(fake, default_db):
    recent = [fake.submit("Alice", PROBLEMS[fake.name][0], time=time.time() - 900 + n) for n in range(6)]
    fetch(fake.name, "alice")
    recent[0].verdict = "WA"
    fetch(fake.name, "alice")
    assert_stored(default_db, fake, "alice")


def test_two_steps_store_the_same_as_one(fake, tmp_path):
    fetch(fake.name, "alice", "--db", tmp_path / "two")
    add(fake, "Alice", 9)
    fetch(fake.name, "bob", "alice", "--db", tmp_path / "two")
    fetch(fake.name, "alice", "bob", "--db", tmp_path / "one")
    for two, one in zip(read(tmp_path / "two")[1:], read(tmp_path / "one")[1:], strict=True):
        assert two.equals(one)


FAULTS = {
    "429": (Reply(b"", 429, [("Retry-After", "3")]), "is throttling requests (HTTP 429)"),
    "500": (Reply({"error": "oops"}, 500), "seems to be down: it sent an error (HTTP 500)"),
    "502": (OUTAGE_PAGE, "seems to be down: it sent a web page (HTTP 502)"),
    "page as 200": (OUTAGE_PAGE._replace(status=200), "seems to be down: it sent a web page (HTTP 200)"),
    "408": (Reply(b"", 408), "seems to be down: it sent no data (HTTP 408)"),
    "cut off": (CUT_OFF, "was cut off"),
    "half of the JSON": (Reply(b'[{"id": 1'), "was cut off"),
}


@pytest.mark.parametrize(("fault", "message"), FAULTS.values(), ids=FAULTS)
def test_a_passing_fault_is_waited_out(fake, default_db, fault, message):
    fail(fake, fault, page=2, times=2)
    assert message in fetch(fake.name, "alice")
    assert_stored(default_db, fake, "alice")


@pytest.mark.parametrize(("fault", "message"), FAULTS.values(), ids=FAULTS)
def test_a_lasting_fault_is_named_and_loses_nothing(fake, default_db, fault, message):
    fail(fake, fault, page=2)
    assert message in fetch(fake.name, "alice", status=1).partition("Error:")[2]
    assert len(pages(fake)) == 1 + 5
    assert len(read(default_db)[1]) == 4
    fake.fault = lambda request: None
    assert "Stored 6 new" in fetch(fake.name, "alice")
    assert_stored(default_db, fake, "alice")


PERMANENT = {
    "410": (Reply(b"", 410), "no longer serves /"),
    "410 as JSON": (Reply([{"id": 4101}], 410), "no longer serves /"),
    "404": (OUTAGE_PAGE._replace(status=404), "has nothing at /"),
    "404 of a gateway": (Reply({"message": "Not Found"}, 404), "Not Found"),
    "401": (Reply(b"", 401), "(HTTP 401)"),
    "redirect to nowhere": (Reply(b"", 302), "without saying where"),
}


@pytest.mark.parametrize(("fault", "message"), PERMANENT.values(), ids=PERMANENT)
def test_a_permanent_failure_is_named_at_once_with_the_override(fake, fault, message):
    fake.fault = lambda request: fault
    error = fetch(fake.name, "alice", status=1)
    assert message in error
    assert f"OJSKILL_{fake.name.upper()}_URL" in error
    assert not re.search("down|again|no user", error)
    assert len(fake.requests) == 1


def test_a_bot_check_is_named(fake):
    fake.fault = lambda request: OUTAGE_PAGE._replace(status=403)
    assert "bot check" in fetch(fake.name, "alice", status=1)
    assert len(fake.requests) == (2 if fake.name == "codeforces" else 1)


def test_a_walk_of_every_problem_stops_where_the_api_is_gone(serve):
    fake = serve("aoj")
    fake.name = "aoj"
    add(fake, "Alice", 3)
    fail(fake, Reply([{"id": 4101}], 410), page=1)
    assert "no longer serves" in fetch("aoj", "--all", status=1)
    assert len(pages(fake)) == 1


def test_an_api_that_moved_on_its_own_site_is_followed(fake, default_db, monkeypatch):
    def moved(request):
        if request.path.startswith("/old/"):
            return redirect(f"{fake.prefix}{request.path.removeprefix('/old')}?{urlencode(request.query)}")
        return None

    fake.fault = moved
    monkeypatch.setenv(f"OJSKILL_{fake.name.upper()}_URL", f"{fake.url}/old")
    fetch(fake.name, "alice")
    assert_stored(default_db, fake, "alice")


def test_a_stalled_reply_is_given_up(fake, default_db, monkeypatch):
    monkeypatch.setenv("OJSKILL_TIMEOUT", "0.3")
    fail(fake, STALL, page=2, times=1)
    assert "did not answer in time" in fetch(fake.name, "alice")
    assert_stored(default_db, fake, "alice")


def test_a_reply_of_another_form_is_named(fake):
    fail(fake, Reply({"moved": True}), page=1)
    assert "in a form that ojskill does not know" in fetch(fake.name, "alice", status=1)


def test_a_judge_that_cannot_be_reached_is_named():
    assert "AOJ cannot be reached at http://127.0.0.1:" in fetch("aoj", "alice", status=1)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_fetch_goes_on_where_it_was(fake, default_db, stop):
    fail(fake, STALL, page=3)
    with start(fake.name, "alice") as process:
        assert fake.stalling.wait(60)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate(timeout=20)[1]
    stalled = pages(fake)[-1]
    fake.fault = lambda request: None
    fake.requests.clear()
    add(fake, "Alice", 5)
    fetch(fake.name, "alice")
    assert pages(fake)[0].query == stalled.query
    assert_stored(default_db, fake, "alice")


def test_two_fetches_at_once_do_no_harm(fake, default_db):
    add(fake, "Alice", 50)
    with start(fake.name, "alice", "bob") as one, start(fake.name, "bob", "alice") as other:
        notes = [process.communicate(timeout=60)[1] for process in (one, other)]
    assert (one.returncode, other.returncode) == (0, 0), notes
    assert_stored(default_db, fake, "alice", "bob")


def test_a_full_disk_gets_a_message_and_loses_nothing(serve, default_db):
    fake = serve("codeforces")
    fake.name, fake.cap = "codeforces", 100
    add(fake, "Alice", 1500)
    limit = (60_000, 60_000)
    options = {"env": os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}}
    with start(
        "codeforces", "alice", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit), **options
    ) as p:
        assert "Free some disk space" in p.communicate(timeout=60)[1]
    assert p.returncode == 1
    assert len(read(default_db)[1]) in range(100, 1500, 100)
    fetch("codeforces", "alice")
    assert_stored(default_db, fake, "alice")


def test_an_unknown_handle_is_named_and_the_others_are_stored(fake, default_db):
    assert "has no user 'nobody'" in fetch(fake.name, "nobody", "bob", status=1)
    assert_stored(default_db, fake, "bob")


@pytest.mark.parametrize("handle", ["a/../b", "a?b=c&d#e", "Alice;bob", "x'); DROP TABLE feeds;--\"", "..", "%41 é"])
def test_a_handle_stays_text(fake, default_db, handle):
    add(fake, handle, 2)
    ojskill.fetch(fake.name, handle)  # the command would read some of these as lists
    assert_stored(default_db, fake, handle)


@pytest.mark.parametrize("handle", ["", "a\x1bb", "x" * 101, "\udcff"])
def test_what_cannot_be_a_handle_is_refused_before_any_request(serve, default_db, handle):
    fake = serve("aoj")
    assert "is not a handle" in fetch("aoj", handle, status=1)
    assert not fake.requests
    assert not default_db.exists()


def test_a_roster_and_the_top_of_the_ranking(fake, default_db, tmp_path):
    add(fake, "007", 1)
    (tmp_path / "club.csv").write_text("name,user\nJames,007\n")
    fetch(fake.name, "--roster", tmp_path / "club.csv", "--top", 1)
    assert_stored(default_db, fake, "007", "alice")
    fetch(fake.name, "--top", 50)
    assert_stored(default_db, fake, "007", "alice", "bob")


def test_no_handle_fetches_the_catalogue_alone(fake):
    assert "catalogue has 3 problems" in fetch(fake.name)
    assert not pages(fake)


def test_a_verdict_never_seen_is_kept_and_named(fake, default_db):
    fake.submit("bob", PROBLEMS[fake.name][0], 12 if fake.name == "aoj" else "STATUS_12")
    assert "1 submission as unjudged, since ojskill knows no outcome for 'STATUS_12'" in fetch(fake.name, "bob")
    assert read(default_db)[1].verdict.iloc[-1] == "STATUS_12"


def test_requests_keep_the_pace_even_from_one_command_to_the_next(serve, monkeypatch):
    fake = serve("codeforces")
    clock = [time.time()]
    monkeypatch.delenv("OJSKILL_PAUSE_SCALE")
    monkeypatch.setattr(time, "time", lambda: clock[0])
    monkeypatch.setattr(time, "sleep", lambda seconds: clock.append(clock.pop() + seconds))
    moments = []
    fake.fault = lambda request: moments.append(clock[0])
    fetch("codeforces")
    fetch("codeforces")
    assert [later - earlier for earlier, later in pairwise(moments)] == pytest.approx([2, 2, 2], abs=1e-3)


def test_codeforces_says_too_fast_in_its_own_way(serve):
    fake = serve("codeforces")
    fake.fault = lambda request: fake.refusal("Call limit exceeded", 200)
    assert "Error: Codeforces is throttling requests" in fetch("codeforces", "alice", status=1)


def test_codeforces_twins_are_joined_and_other_rows_counted(serve, default_db):
    fake = serve("codeforces")
    fake.add_problem("1641A", "Game", 1200)
    fake.add_problem("1642C", "Game", 1200, listed=False)
    fake.add_problem("1700A", "Game", start=EPOCH + 86400, listed=False)
    fake.add_problem("1331A", tags=["*special"])
    for problem in ("1642C", "1700A", "1331A", "100119D"):
        fake.submit("alice", problem)
    fake.problems["100119D"].listed = False
    fake.submit("alice", "1641A", author={"members": [{"handle": "zoe"}, {"handle": "alice"}]})
    fake.submit("alice", "1641A", author={"members": [{"handle": "alice"}], "participantType": "MANAGER"})
    notes = fetch("codeforces", "alice")
    for reason in ("by a team", "in the gym", "made as a contest's manager", "in joke, Q# and one-language rounds"):
        assert f"1 submission {reason}" in notes
    _, submissions, problems = read(default_db)
    assert list(submissions.problem) == ["1642C", "1700A"]
    assert dict(zip(problems.problem, problems.same_as.fillna(""), strict=True)) == {
        "1641A": "",
        "1642C": "1641A",
        "1700A": "",
    }


@pytest.fixture
def atcoder(serve):
    fake = serve("atcoder")
    fake.name = "atcoder"
    return fake


def test_atcoder_pages_that_end_inside_a_second(atcoder, default_db):
    for number in range(1100):
        atcoder.submit("alice", "abc300_a", "WA" if number % 3 else "AC", time=EPOCH + number // 7)
    fetch("atcoder", "alice")
    assert_stored(default_db, atcoder, "alice")


def test_atcoder_second_that_overfills_a_page_is_passed_and_named(atcoder, default_db):
    for number in range(502):
        atcoder.submit("alice", "abc300_a", time=EPOCH + number // 501)
    assert "some may be missing" in fetch("atcoder", "alice")
    assert read(default_db)[1].time.max() == EPOCH + 1


def test_atcoder_rows_that_turn_up_months_late(atcoder, default_db):
    add(atcoder, "alice", 5)
    fetch("atcoder", "alice")
    atcoder.submit("alice", "abc100_a", time=EPOCH - 10**7)
    fetch("atcoder", "alice")
    assert_stored(default_db, atcoder, "alice")


def test_routes_that_can_be_done_without_may_be_gone(fake, default_db):
    gone = OUTAGE_PAGE._replace(status=404)
    fake.fault = lambda request: gone if re.search("challenges|submission_count", request.path) else None
    assert ("did not list" in fetch(fake.name, "alice")) == (fake.name == "aoj")
    add(fake, "Alice", 1)
    assert "Stored 1 new" in fetch(fake.name, "alice")
    assert_stored(default_db, fake, "alice")


def test_atcoder_heuristic_contests_are_counted(atcoder, default_db):
    atcoder.submit("alice", "ahc001_a")
    atcoder.submit("alice", "abc300_a")
    notes = fetch("atcoder", "alice")
    assert "1 submission in heuristic contests" in notes
    assert "1 problem in heuristic contests" in notes
    assert [list(frame.problem) for frame in read(default_db)[1:]] == [["abc300_a"], ["abc300_a"]]


def test_all_of_aoj_says_how_long_resumes_and_then_walks_only_what_changed(serve, default_db):
    fake = serve("aoj")
    fake.name, fake.cap = "aoj", 4
    add(fake, "hec", 9)
    add(fake, "Hec", 9)
    waiting = fake.submit("bob", "0067", "WJ")
    fail(fake, OUTAGE_PAGE, page=5)
    notes = fetch("aoj", "--all", status=1)
    assert notes.startswith("Walking 3 problems takes about 6 requests: at least 6 seconds")
    fake.fault = lambda request: None
    assert "Walking 2 problems" in fetch("aoj", "--all")
    assert_stored(default_db, fake, "hec", "bob")

    waiting.verdict = "AC"
    fake.submit("bob", "0001")
    fake.requests.clear()
    fetch("aoj", "--all")
    assert [page.path.rpartition("/")[2] for page in pages(fake)] == ["0001", "0067"]
    assert_stored(default_db, fake, "hec", "bob")


def test_all_is_refused_where_the_judge_cannot_give_it():
    assert "Use --top N or --roster" in fetch("codeforces", "--all", status=1)


def test_a_file_that_cannot_be_used_is_refused_before_any_request(serve, tmp_path):
    fake = serve("aoj")
    text, foreign, newer = tmp_path / "notes.txt", tmp_path / "foreign.sqlite", tmp_path / "newer.sqlite"
    text.write_text("user,problem\n" * 20)
    with connect(newer, create=True):
        pass
    for path, statement in ((foreign, "CREATE TABLE mine (x)"), (newer, f"PRAGMA user_version = {schema.VERSION + 1}")):
        with closing(sqlite3.connect(path)) as connection:
            connection.execute(statement)
    before = [path.read_bytes() for path in (text, foreign, newer)]
    assert "is not a database" in fetch("aoj", "alice", "--db", text, status=1)
    assert "of another program" in fetch("aoj", "alice", "--db", foreign, status=1)
    assert "Upgrade ojskill" in fetch("aoj", "alice", "--db", newer, status=1)
    assert "Cannot open" in fetch("aoj", "alice", "--db", tmp_path, status=1)
    assert "Cannot open" in fetch("aoj", "alice", "--db", text / "below.sqlite", status=1)
    assert [path.read_bytes() for path in (text, foreign, newer)] == before
    assert not fake.requests


def test_help_imports_nothing_heavy():
    code = "import sys, ojskill.cli.fetch; print({'httpx', 'numpy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
