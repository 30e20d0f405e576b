import shutil
import sqlite3
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ojskill.common.constants import ACCEPTED, UNJUDGED
from ojskill.errors import InputError
from ojskill.judges.records import Cursor, Page, Problem, Submission
from ojskill.store import database as module
from ojskill.store.database import connect, is_database
from ojskill.store.solves import stored_solves
from tests.store.stored import read

VERSION_1 = Path(__file__).parents[1] / "fixtures" / "database-v1.sqlite"  # synthetic; never rewrite it
COLUMNS = ["user", "problem", "verdict", "time"]


def save(path, *submissions, judge="aoj", cursor=Cursor()):  # noqa: B008
    with connect(path, create=True) as database:
        return database.save_page(judge, "user", "u", Page(submissions, cursor=cursor, last=True))


def row(number, verdict="AC"):
    return Submission(number, "u", "0001", verdict, number)


def layout(path):
    with closing(sqlite3.connect(path)) as connection:
        return [
            connection.execute(query).fetchall()
            for query in ("PRAGMA user_version", "SELECT sql FROM sqlite_master ORDER BY name")
        ]


@pytest.mark.parametrize("migrated", [False, True])
def test_version_1_opens_whole(tmp_path, migrated):
    path = shutil.copy(VERSION_1, tmp_path)
    with connect(path, create=migrated):
        pass
    assert read(path, "codeforces")[1][COLUMNS].to_numpy().tolist() == [
        ["Ann", "2C", "WRONG_ANSWER", 1600000060],
        ["Ann", "2C", "OK", 1600000120],
    ]
    assert read(path, "aoj")[1][COLUMNS].to_numpy().tolist() == [["007", "0001", "AC", 1500000000]]
    assert list(read(path, "aoj")[2].title) == ["山の高さ"]
    with connect(path) as database:
        assert database.catalogue("codeforces") == [
            Problem("1A", "Bridges", 1200, "1", 1600000000, "https://example.com/1A", "dp|math"),
            Problem("2C", "Bridges", None, "2", 1600000000, same_as="1A"),
        ]
        assert database.left_out("codeforces", ["ann"]) == {"by a team": 1}
        assert database.team_solves("codeforces") == []
        # Her history has a team's submission, whose problem version 1 did not keep.
        assert database.fetch_state("codeforces", "user", "ANN")[:2] == (
            "Ann",
            Cursor(settled=0 if migrated else 1600000180),
        )
        assert database.has_new_problems("codeforces") == migrated
        assert database.fetch_state("aoj", "problem", "0001") == ("0001", Cursor(0, 1, 1, 1500000000), None)
    assert save(path, row(1), row(2)) == 1


def test_reading_version_1_leaves_it_as_it_is(tmp_path):
    path = Path(shutil.copy(VERSION_1, tmp_path))
    assert read(path, "codeforces")[2].ends.isna().all()
    assert path.read_bytes() == VERSION_1.read_bytes()


def test_a_migrated_file_has_the_layout_of_a_new_one(tmp_path, default_db):
    migrated = shutil.copy(VERSION_1, tmp_path)
    for path in (migrated, default_db):
        with connect(path, create=True) as database:
            database.save_catalogue("atcoder", [Problem("abc300_a", ends=99)])
            assert [problem.ends for problem in database.catalogue("atcoder")] == [99]
    assert layout(migrated) == layout(default_db)
    assert layout(migrated)[0] == [(4,)]


def test_a_migration_that_fails_changes_nothing(tmp_path):
    path = shutil.copy(VERSION_1, tmp_path)
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("ALTER TABLE left_out ADD COLUMN time")  # which a late step then cannot add
    before = layout(path)
    with pytest.raises(InputError, match="is damaged"):
        save(path, row(1))
    assert layout(path) == before


def test_verdicts_of_unknown_outcome_are_read_as_unjudged_and_named(default_db):
    save(default_db, row(1, "STATUS_12"), row(2), row(3, "STATUS_12"), row(4, "OK"))
    with connect(default_db) as database:
        solves = stored_solves(database, "aoj")
    assert list(solves.outcome) == [UNJUDGED, ACCEPTED, UNJUDGED, UNJUDGED]
    assert solves.notes == ("Counted 3 submissions as unjudged, since ojskill knows no outcome for 'OK', 'STATUS_12'.",)


def test_judges_are_kept_apart(default_db):
    save(default_db, row(1))
    assert read(default_db)[0] == "aoj"
    with pytest.raises(InputError, match="no submissions from 'atcoder', only from aoj"):
        read(default_db, "atcoder")
    save(default_db, row(1, "WA"), judge="atcoder")
    assert [list(read(default_db, judge)[1].verdict) for judge in ("aoj", "atcoder")] == [["AC"], ["WA"]]
    with pytest.raises(InputError, match=r"several judges: aoj, atcoder.*--judge"):
        read(default_db)


TEXT = st.text(st.characters(exclude_categories=["Cs"], min_codepoint=1), min_size=1, max_size=5)


@given(st.lists(st.tuples(TEXT, TEXT, TEXT, st.integers(0, 2**40)), min_size=1, max_size=12))
def test_what_is_saved_is_read_across_blocks(tmp_path_factory, rows):
    path = tmp_path_factory.mktemp("any") / "a #?%.sqlite"
    save(path, *[Submission(number, *fields) for number, fields in enumerate(rows)][::-1])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "_SUBMISSIONS_AT_ONCE", 3)
        assert list(read(path)[1][COLUMNS].itertuples(index=False, name=None)) == rows


def test_a_late_page_does_not_undo_a_final_verdict(default_db):
    for verdict, kept in (("WJ", "WJ"), ("AC", "AC"), ("WJ", "AC"), ("WA", "WA")):
        save(default_db, row(1, verdict))
        assert list(read(default_db)[1].verdict) == [kept]


def test_a_page_is_stored_whole_or_not_at_all(default_db):
    save(default_db, row(1))
    with pytest.raises(TypeError):
        save(default_db, row(2), cursor=Cursor(settled=object()))  # fails after the rows are written
    assert list(read(default_db)[1].time) == [1]


def test_a_lock_is_waited_for(default_db):
    save(default_db, row(1))
    with closing(sqlite3.connect(default_db, check_same_thread=False)) as other:
        other.execute("BEGIN EXCLUSIVE")
        release = threading.Timer(0.4, other.rollback)
        release.start()
        assert len(read(default_db)[1]) == 1
        release.join()


def test_processes_share_one_pace_that_survives_a_clock_set_back(default_db):
    with connect(default_db, create=True) as one, connect(default_db) as other:
        first = one.book_turn("aoj", 0, 10)
        assert other.book_turn("aoj", 0, 10) == first + 10
        one.book_turn("aoj", first + 3600, 10)
        assert other.book_turn("aoj", 0, 10) <= time.time() + 10


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: data[: len(data) // 2], "is damaged"),
        (lambda data: data[:1024] + b"\xff" * (len(data) - 1024), "is damaged"),
        (lambda data: b"user,problem\n" * 20, "not a database"),
        (lambda data: b"", "holds no submissions"),
    ],
)
def test_a_damaged_file_gets_a_message(tmp_path, spoil, message):
    path = tmp_path / "spoilt.sqlite"
    path.write_bytes(spoil(VERSION_1.read_bytes()))
    assert is_database(path)
    with pytest.raises(InputError, match=message):
        read(path, "aoj")


def test_reading_creates_no_file(default_db):
    with pytest.raises(InputError, match="does not exist"):
        read(default_db)
    assert not default_db.exists()


def test_a_database_is_known_under_any_name(tmp_path):
    (tmp_path / "solves.csv").write_text("user,problem\n")
    assert is_database(shutil.copy(VERSION_1, tmp_path / "club"))
    assert not any(is_database(tmp_path / name) for name in ("solves.csv", "absent", ""))
