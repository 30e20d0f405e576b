"""No stored mark is lost, and no file is replaced."""

import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from ojskill import InputError
from ojskill.store import marks
from ojskill.store.marks import Kept, Mark

FIRST = Kept("aoj", Mark("ann", "1A", 1_700_000_000, "skip"))
MANY = "[marks.Mark('bob', str(n) * 50, n, 'skip') for n in range(30_000)]"


def at(time):
    return FIRST._replace(mark=FIRST.mark._replace(time=time))


def in_another_process(code):
    script = f"import os, resource\nfrom ojskill.store import marks\n{code}"
    return subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, text=True)


def test_reading_creates_no_file(marks_file):
    assert (marks.read("aoj"), marks_file.exists()) == ([], False)


def test_writers_that_race_for_a_new_file_lose_nothing():
    made = [at(time) for time in range(40)]
    with ThreadPoolExecutor(8) as writers:
        list(writers.map(lambda mark: marks.change(add=[mark]), made))
    assert (marks.read("aoj"), marks.read("atcoder")) == (made, [])


def test_a_writer_that_is_killed_leaves_the_earlier_marks(marks_file):
    marks.change(add=[FIRST])
    before = marks_file.stat().st_size
    in_another_process(f"""
with marks._transaction(write=True) as sql:
    sql.executemany("INSERT INTO marks VALUES (CAST('aoj' AS BLOB), ?, ?, ?, ?, '', NULL)", {MANY})
    os._exit(9)""")
    assert marks_file.stat().st_size > before
    assert marks.read("aoj") == [FIRST]


def test_a_full_disk_changes_nothing():
    marks.change(add=[FIRST])
    limit = "resource.setrlimit(resource.RLIMIT_FSIZE, (65536, 65536))"
    done = in_another_process(
        f"{limit}\nmarks.change(add=[marks.Kept('aoj', mark) for mark in {MANY}], remove=marks.read('aoj'))"
    )
    assert "No mark was changed. Free some disk space" in done.stderr
    assert marks.read("aoj") == [FIRST]


@pytest.mark.parametrize(
    ("fault", "words"),
    [("PRAGMA user_version = 3", "Upgrade"), ("PRAGMA application_id = 1", "not a file of marks"), (None, "damaged")],
)
def test_a_file_that_cannot_be_used_is_refused_and_left_alone(marks_file, fault, words):
    marks.change(add=[FIRST])
    if fault:
        with closing(sqlite3.connect(marks_file)) as sql:
            sql.execute(fault)
    else:
        marks_file.write_bytes(marks_file.read_bytes()[:4096] + b"x" * 4096)
    content = marks_file.read_bytes()
    for use in (lambda: marks.read("aoj"), lambda: marks.change(add=[at(1)])):
        with pytest.raises(InputError, match=words):
            use()
    assert marks_file.read_bytes() == content


def test_a_mark_that_was_removed_in_the_meantime_is_not_replaced():
    renamed = FIRST._replace(mark=FIRST.mark._replace(user="anna"), anchors=(3, 5))
    marks.change(replace={FIRST: renamed})
    assert marks.read("aoj") == []
    marks.change(add=[FIRST])
    marks.change(replace={FIRST: renamed})
    assert marks.read("aoj") == [renamed]
