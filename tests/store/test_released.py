"""What the releases stored still opens. They wrote these fixtures and the answers beside them, so never rebuild one.

Version 0.2.0 wrote the formats numbered 2, and 0.3.0 wrote those numbered 3 and the marks. All the data are invented.
"""

import io
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import h5py
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import ojskill
from ojskill.banks import copies
from ojskill.store import fitfile, sqlite
from ojskill.store.database import connect
from tests.cli.running import run
from tests.store.stored import read

FIXTURES = Path(__file__).parents[1] / "fixtures"
LEVELS = ["problem", "difficulty", "difficulty_low", "difficulty_high"]


def released(name):
    return pd.read_csv(FIXTURES / name, dtype={"problem": str})


def printed(*arguments):
    return pd.read_csv(io.StringIO(run(*arguments, "--format", "csv").stdout), dtype={"problem": str})


def assert_same_rows(found, expected):
    """The order of rows may follow skills, and a later version may add columns."""
    keys = [name for name in ("user", "problem") if name in expected]
    assert_as_printed(*(rows[list(expected)].sort_values(keys, ignore_index=True) for rows in (found, expected)))


def assert_as_printed(found, expected):
    assert_frame_equal(found, expected, rtol=5e-6, check_dtype=False)  # the files have six digits


def test_an_irt_fit_gives_the_users_that_it_gave():
    expected = released("fit-v2-irt-users.csv").dropna(axis=1)
    assert_as_printed(ojskill.load(FIXTURES / "fit-v2-irt.nc").users()[list(expected)], expected)


def test_a_joint_fit_keeps_its_problems_users_and_solves(tmp_path):
    fit = ojskill.load(FIXTURES / "fit-v2-joint.nc")
    expected = released("fit-v2-joint-problems.csv").drop(columns="title")
    assert_as_printed(fit.problems()[list(expected)], expected)
    users = fit.users().merge(released("fit-v2-joint-users.csv"), on="user", suffixes=("", "_then"))
    assert len(users) == 8
    assert (users.solved == users.solved_then).all()
    assert (users.last_active.astype(str) == users.last_active_then).all()
    assert users.skill_then.between(users.skill_low, users.skill_high).all()

    fit.save(tmp_path / "again.nc")
    again = ojskill.load(tmp_path / "again.nc")
    for ask in (ojskill.Fit.users, ojskill.Fit.summary, lambda fit: fit.recommend("user1", level="any")):
        assert_frame_equal(ask(again), ask(fit), check_exact=True)


@pytest.fixture(params=["as it is", "saved again"])
def fit_of_format_3(request, tmp_path):
    def path(name):
        if request.param == "as it is":
            return FIXTURES / f"fit-v3-{name}.nc"
        ojskill.load(FIXTURES / f"fit-v3-{name}.nc").save(tmp_path / "again.nc")
        return tmp_path / "again.nc"

    return path


def test_an_irt_fit_of_format_3_gives_what_it_gave(fit_of_format_3):
    path = fit_of_format_3("irt")
    for command in ("users", "problems"):
        assert_same_rows(printed(command, path), released(f"fit-v3-irt-{command}.csv"))


@pytest.mark.parametrize("name", ["joint", "course"])
def test_a_joint_fit_of_format_3_keeps_its_problems_users_and_standings(fit_of_format_3, name):
    path, problems = fit_of_format_3(name), f"fit-v3-{name}-problems.csv"
    assert_same_rows(printed("problems", path), released(problems))
    assert_same_rows(printed("standings", path, FIXTURES / problems), released(f"fit-v3-{name}-standings.csv"))
    users, then = (rows.set_index("user") for rows in (printed("users", path), released(f"fit-v3-{name}-users.csv")))
    assert_same_rows(users.reset_index(), then[["solved", "last_active"]].reset_index())
    # A later tracker rates the stored history in its own way.
    assert users.skill[then.index].between(then.skill_low, then.skill_high).all()
    assert users.contest_level[then.index].isna().equals(then.contest_level.isna())


def test_a_fit_of_format_3_keeps_its_twins_aliases_and_who_entered_which_round(fit_of_format_3):
    """Ann took round 9003 as a virtual contest and skipped 9002D. Rounds 9006 and 9007 shared two problems."""
    path = fit_of_format_3("joint")
    picks = printed("recommend", path, "--each", "--upsolve", "--level", "any", "-n", 50)
    assert_same_rows(picks, released("fit-v3-joint-upsolve.csv"))
    chances = ojskill.load(path).predict(pd.DataFrame({"user": ["annie", "Ann"], "problem": ["9007A", "9006C"]})).chance
    assert chances[0] == chances[1]


@pytest.mark.parametrize(("version", "day"), [(2, "2026-12-31"), (3, "2027-01-02")])
def test_a_copy_of_a_bank_stays_in_use_beside_another_bundled_bank(tmp_path, monkeypatch, version, day):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    copies.copy_path("aoj").parent.mkdir(parents=True)
    shutil.copy(FIXTURES / f"bank-copy-v{version}.nc", copies.copy_path("aoj"))
    bank = ojskill.load("aoj")
    assert f"An invented bank. This copy was updated on {day} with the histories of 6 users." in bank.notes
    problems, then = bank.problems()[LEVELS], released(f"bank-copy-v{version}-problems.csv")
    assert_as_printed(problems[problems.problem.isin(then.problem)].reset_index(drop=True), then)
    assert len(bank.recommend(solved=pd.DataFrame({"problem": ["0001"]}), level="any", n=3)) == 3


@pytest.mark.parametrize("migrated", [False, True])
def test_a_database_opens_whole(tmp_path, migrated):
    path = shutil.copy(FIXTURES / "database-v2.sqlite", tmp_path)
    with connect(path, create=migrated) as database:
        assert [problem for _, problem, _ in database.team_solves("codeforces")] == ["1B"]
        assert {problem.id: (problem.title, problem.ends) for problem in database.catalogue("codeforces")} == {
            problem: (title, 1600007200)
            for problem, title in {"1A": "Bridges", "1B": "Tunnels", "2A": "Ferries", "2C": "Bridges"}.items()
        }
    assert read(path, "codeforces")[1][["user", "problem", "verdict", "time"]].to_numpy().tolist() == [
        ["Ann", "2C", "WRONG_ANSWER", 1600000060],
        ["Ann", "2C", "OK", 1600000120],
        ["Ann", "2A", "OK", 1600087000],
    ]
    assert read(path, "aoj")[1].problem.tolist() == ["0001"]


@pytest.mark.parametrize("migrated", [False, True])
def test_a_database_of_schema_3_opens_whole(tmp_path, migrated):
    path, expected = shutil.copy(FIXTURES / "database-v3.sqlite", tmp_path), released("database-v3-submissions.csv")
    with connect(path, create=migrated) as database:
        assert [row[:2] for row in database.team_solves("codeforces")] == [("bob", "9005D"), ("fay", "9005D")]
        assert database.fetch_state("codeforces", "user", "hal").name == "hank"
        problems = {problem.id: problem for problem in database.catalogue("codeforces")}
    assert (len(problems), problems["9007A"].same_as, problems["9007C"].label) == (27, "9006C", 2400)
    found = pd.concat([read(path, judge)[1].assign(judge=judge) for judge in ("atcoder", "codeforces")])
    assert_frame_equal(pd.read_csv(io.StringIO(found.to_csv(index=False)))[list(expected)], expected, check_exact=True)


@pytest.fixture
def released_marks(marks_file):
    """The fit's marks in this file were made on the course, when it lay at /school/spring/class.nc."""
    marks_file.parent.mkdir(exist_ok=True)
    return Path(shutil.copy(FIXTURES / "marks-v1.sqlite", marks_file))


def test_released_marks_are_listed_as_they_were_before_and_after_a_new_one(released_marks, default_db, tmp_path):
    default_db.parent.mkdir(exist_ok=True)
    shutil.copy(FIXTURES / "database-v3.sqlite", default_db)
    course = shutil.copy(FIXTURES / "fit-v3-course.nc", tmp_path / "class.nc")
    for _ in range(2):
        for name, source in {"fit": course, "codeforces": "codeforces", "aoj": "aoj"}.items():
            assert_frame_equal(printed("marks", source), released(f"marks-v1-{name}.csv"))
        run("mark", "atcoder", "ann", "abc300_a", "skip")


def marks_of(path):
    return len(printed("marks", path))


def test_the_identity_of_a_released_fit_never_changes():
    origin = fitfile.load(FIXTURES / "fit-v3-course.nc").fitted.origin
    assert origin.identity == "released-ecef01e2abbe9ff4dbde62a7dbf7c59c"


def test_what_a_namesake_clears_of_a_moved_fits_released_marks_is_not_lost(released_marks, tmp_path):
    paths = [tmp_path / folder / "class.nc" for folder in ("moved", "namesake", "later")]
    for path in paths:
        path.parent.mkdir()
    moved = shutil.copy(FIXTURES / "fit-v3-course.nc", paths[0])
    log = released("fit-v3-course-log.csv")
    other = ojskill.fit(log.assign(time=log.time + 99))
    other.save(paths[2])
    with h5py.File(shutil.copy(paths[2], paths[1]), "r+") as namesake:
        del namesake.attrs["identity"]
    run("mark", paths[1], "s3", "p1", "clear")
    assert [marks_of(path) for path in paths] == [4, 3, 0]
    run("mark", moved, "s1", "p8", "clear")
    assert marks_of(moved) == 2


@pytest.fixture
def course_in_place(released_marks, tmp_path):
    path = Path(shutil.copy(FIXTURES / "fit-v3-course.nc", tmp_path / "class.nc"))
    with closing(sqlite3.connect(released_marks)) as sql, sql:
        sql.execute("UPDATE marks SET source = ? WHERE source = ?", [bytes(path), b"/school/spring/class.nc"])
    return path


@pytest.mark.parametrize(("shift", "kept"), [(0, 4), (99, 0)], ids=["the same log", "another class"])
def test_released_marks_pass_only_to_a_refit_of_their_own_log(course_in_place, tmp_path, shift, kept):
    backup, log = shutil.copy(course_in_place, tmp_path / "backup.nc"), released("fit-v3-course-log.csv")
    ojskill.fit(log.assign(time=log.time + shift)).save(course_in_place)
    assert (marks_of(course_in_place), marks_of(backup)) == (kept, 4)


def test_released_marks_are_read_from_a_file_that_cannot_be_written(course_in_place, released_marks, monkeypatch):
    uri, content = sqlite.sqlite_uri, released_marks.read_bytes()
    monkeypatch.setattr(sqlite, "sqlite_uri", lambda path, create: uri(path, create=False).replace("=rw", "=ro"))
    assert (marks_of(course_in_place), released_marks.read_bytes()) == (4, content)


def test_released_marks_stay_with_their_account_when_the_next_fetch_finds_a_stranger(released_marks, default_db, serve):
    default_db.parent.mkdir(exist_ok=True)
    shutil.copy(FIXTURES / "database-v3.sqlite", default_db)
    serve("codeforces").submit("Ann", "9001A", id=1000)
    run("fetch", "codeforces", "ann")
    assert printed("marks", "codeforces", "ann").empty
    assert [printed("marks", judge).user[0].partition(" (until ")[:2] for judge in ("codeforces", "aoj")] == [
        ("Ann", " (until "),
        ("codeforces:Ann", " (until "),
    ]
