"""What `recommend JUDGE HANDLE` gets from the synthetic judges."""

import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from ojskill.common.constants import ACCEPTED
from ojskill.errors import InputError, ServiceError
from ojskill.fetching import fetch
from ojskill.judges import JUDGES
from ojskill.store.database import connect
from ojskill.store.solves import stored_problems
from ojskill.tables import read_solves
from tests.judges.fake import EPOCH, OUTAGE_PAGE, Reply
from tests.judges.refreshed import histories
from tests.store.stored import read


@pytest.fixture
def fake(serve):
    fake = serve("codeforces")
    fake.add_problem("1900A", "Bridges", 1200, tags=["dp", "math"])
    fake.submit("Alice", "1900A")
    fake.submit("bob", "1900A", "WA")
    return fake


def rows_of(log):
    return list(zip(log.user, log.problem, log.outcome, log.time, strict=True))


def days_later(monkeypatch, days):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + days * 86400)


def test_only_the_users_asked_for_are_returned_even_those_with_no_submission(fake):
    assert fetch("codeforces", ["BOB", "alice"]).handles == ("bob", "Alice")
    fake.add_user("newcomer")
    log, notes = histories("codeforces", ["newcomer", "ALICE"])
    assert rows_of(log) == [("Alice", "1900A", ACCEPTED, fake.submissions[0].time)]
    assert list(log.user.categories) == ["newcomer", "Alice"]
    listed = log.listed.rows[["title", "label", "contest", "tags"]]
    assert listed.to_numpy().tolist() == [["Bridges", 1200, "1900", "dp|math"]]
    assert notes == ()


@pytest.mark.parametrize(("judge", "problem"), [("aoj", "0001"), ("atcoder", "abc1_a"), ("codeforces", "1A")])
def test_every_known_verdict_means_what_it_would_in_a_file(serve, default_db, judge, problem):
    fake = serve(judge)
    for verdict in range(10) if judge == "aoj" else sorted(JUDGES[judge].verdicts.outcomes):
        fake.submit("007", problem, verdict)
    log, notes = histories(judge, "007")
    assert len(log) == len(fake.submissions)
    assert rows_of(log) == rows_of(read_solves(read(default_db)[1]))
    assert not notes


def test_an_unknown_handle_is_an_error(fake):
    with pytest.raises(InputError, match="has no user 'nobody'"):
        histories("codeforces", "nobody")


def test_two_spellings_of_an_aoj_account_are_one_user(serve):
    fake = serve("aoj")
    fake.submit("hec", "0001")
    fake.submit("Hec", "0002")
    assert list(histories("aoj", "HEC")[0].user) == ["hec", "hec"]


def test_a_renamed_user_keeps_one_copy_of_each_submission(fake):
    histories("codeforces", "alice")
    fake.submissions[0].fields = {"author": {"members": [{"handle": "Alicia"}]}}
    submissions, notes = histories("codeforces", "alice")
    assert list(submissions.user) == ["alice"]
    assert notes == ("alice is now called Alicia.",)


def test_the_catalogue_is_fetched_when_absent_lacking_a_problem_or_stale(fake, monkeypatch):
    def catalogues():
        histories("codeforces", "alice")
        return sum(request.path == "/problemset.problems" for request in fake.requests)

    assert [catalogues(), catalogues()] == [1, 1]
    fake.add_problem("1950A", listed=False)
    fake.submit("Alice", "1950A")
    assert [catalogues(), catalogues()] == [2, 2]
    days_later(monkeypatch, 4)
    assert [catalogues(), catalogues()] == [3, 3]


def test_a_stored_history_stands_in_for_a_judge_that_is_down(fake, monkeypatch):
    before = histories("codeforces", "alice")
    fake.fault = lambda request: OUTAGE_PAGE
    days_later(monkeypatch, 5)
    log, notes = histories("codeforces", "alice")
    assert rows_of(log) == rows_of(before[0])
    assert log.listed.rows.equals(before[0].listed.rows)
    assert notes == (
        "Codeforces seems to be down: it sent a web page (HTTP 502).",
        "Using the stored history of Alice, fetched 5 days ago.",
    )
    with pytest.raises(ServiceError, match="seems to be down"):
        histories("codeforces", "bob")


def test_a_stored_history_stands_in_for_an_api_that_is_gone_and_the_override_is_named(fake):
    histories("codeforces", "alice")
    fake.fault = lambda request: Reply(b"", 410)
    assert "OJSKILL_CODEFORCES_URL" in histories("codeforces", "alice")[1][0]
    with pytest.raises(ServiceError, match=r"OJSKILL_CODEFORCES_URL.*\nToo little is stored to go on without it.$"):
        histories("codeforces", "bob")


def test_half_a_history_does_not_stand_in(fake):
    fetch("codeforces")
    fake.fault = lambda request: OUTAGE_PAGE if request.query["from"] != "1" else None
    for _ in range(2):
        with pytest.raises(ServiceError, match="Too little is stored"):
            histories("codeforces", "alice")


def test_a_stale_catalogue_stands_in(fake, monkeypatch):
    histories("codeforces", "alice")
    fake.fault = lambda request: OUTAGE_PAGE if request.path == "/contest.list" else None
    days_later(monkeypatch, 4)
    assert histories("codeforces", "alice")[1][-1] == "Using the stored catalogue, fetched 4 days ago."


def test_stored_problems_use_no_network_and_create_nothing(fake, default_db):
    assert stored_problems("codeforces") is None
    assert not default_db.exists()
    assert not fake.requests
    fetch("codeforces")
    fake.requests.clear()
    assert list(stored_problems("codeforces").rows.title) == ["Bridges"]
    assert stored_problems("aoj") is None
    assert not fake.requests


@pytest.mark.parametrize(("judge", "problem"), [("atcoder", "abc300_a"), ("codeforces", "1900A")])
def test_a_problem_comes_with_the_end_of_its_contest(serve, judge, problem):
    serve(judge).add_problem(problem, start=EPOCH)
    fetch(judge)
    duration = {"atcoder": 6000, "codeforces": 7200}[judge]
    assert list(stored_problems(judge).rows.ends) == [EPOCH + duration]


def test_a_file_of_version_1_gets_from_the_judge_what_it_did_not_keep(serve, default_db):
    default_db.parent.mkdir(exist_ok=True)
    shutil.copy(Path(__file__).parents[1] / "fixtures" / "database-v1.sqlite", default_db)
    with closing(sqlite3.connect(default_db)) as old, old:
        old.execute("UPDATE judges SET catalogue_fetched = ?", [int(time.time())])
        old.execute("UPDATE problems SET left_out = 'in special rounds (tagged *special)' WHERE problem = '2C'")
    fake = serve("codeforces")
    fake.cap = 2
    fake.add_problem("2C", tags=["*special"])
    fake.submit("Ann", "2C", "WA")
    fake.submit("Ann", "2C")
    fake.submit_as_team(["Ann", "bob"], "3A", time=EPOCH + 150)
    for _ in range(2):  # older than the stored cursor, so only a walk from the start passes them
        fake.submit("Ann", "100119D", time=EPOCH + 179)
    fake.problems["100119D"].listed = False

    fake.fault = lambda request: OUTAGE_PAGE
    assert "Using the stored history of Ann" in " ".join(histories("codeforces", "ann")[1])
    fake.fault = lambda request: None
    fetched, _ = histories("codeforces", "ann")
    assert list(fetched.problem) == ["2C", "2C"]
    assert fetched.listed.rows.set_index("problem").ends["2C"] == EPOCH + 7200
    assert list(fetched.team_solves.problem) == ["3A"]
    fake.requests.clear()
    histories("codeforces", "ann")
    assert {request.path for request in fake.requests} == {"/user.status"}


@pytest.mark.parametrize("version", [1, 2])
def test_an_older_file_gains_its_virtual_contests(serve, default_db, version):
    default_db.parent.mkdir(exist_ok=True)
    shutil.copy(Path(__file__).parents[1] / "fixtures" / f"database-v{version}.sqlite", default_db)
    before = default_db.read_bytes()
    with connect(default_db) as old:
        assert old.submissions("codeforces", ["ann"]).virtual_start.isna().all()
    assert default_db.read_bytes() == before

    fake = serve("codeforces")
    fake.cap = 2
    author = {"members": [{"handle": "Ann"}], "participantType": "VIRTUAL", "startTimeSeconds": EPOCH + 30}
    fake.submit("Ann", "2C", "WA", author=author)
    for _ in range(4):  # older than the stored cursor, so only a walk from the start passes them
        fake.submit("Ann", "2C", time=EPOCH + 120)
    fetched, _ = histories("codeforces", "ann")
    assert fetched.virtual_start[fetched.time == EPOCH + 60].tolist() == [EPOCH + 30]
