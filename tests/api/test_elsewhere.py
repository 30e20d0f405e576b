"""One person on several judges, from the command and from Python."""

import io
from pathlib import Path

import pandas as pd
import pytest

import ojskill
from ojskill.errors import InputError
from ojskill.judges import JUDGES
from ojskill.tables import read_solves
from tests.cli.running import run
from tests.judges.fake import EPOCH
from tests.web.people import CONTESTS, WEEK, fill


@pytest.fixture
def judges(serve):
    return {name: fill(serve(name), CONTESTS[name]) for name in JUDGES}


@pytest.fixture
def aoj():
    return ojskill.load("aoj")


def rows_of(fake, handle, **columns):
    rows = [(row.problem, row.verdict, row.time) for row in fake.by(handle)]
    return pd.DataFrame(rows, columns=["problem", "verdict", "time"]).assign(**columns)


def test_another_judge_places_someone_with_no_account_and_a_like_handle_is_not_theirs(judges, aoj):
    guest, mistyped = (aoj.users(*names, also="atcoder:alice") for names in ([], ["nobody"]))
    assert guest.drop(columns="user").equals(mistyped.drop(columns="user"))
    assert any("has no user 'nobody'" in note for note in mistyped.attrs["notes"])
    assert (guest.user[0], guest.solved[0], str(guest.last_active[0])) == ("atcoder:alice", 0, "2020-12-27")
    assert guest.skill[0] > aoj.users(also="atcoder:bob").skill[0]
    assert not judges["codeforces"].requests
    assert not [request for request in judges["aoj"].requests if "alice" in request.path.lower()]


def test_contests_elsewhere_are_tests_and_solves_elsewhere_end_being_a_novice(judges, aoj):
    judges["aoj"].submit("cy", "0000", time=EPOCH + 15 * WEEK)
    alone, joined = (" ".join(aoj.today("cy", also=also).attrs["notes"]) for also in ([], "atcoder:alice"))
    for doubt in ("Few recent contests or attempts", "Chances are rough"):
        assert doubt in alone
        assert doubt not in joined


def test_a_roster_a_judge_column_and_also_agree_as_of_a_day(judges, aoj, tmp_path):
    (roster := tmp_path / "club.csv").write_text("user,AOJ,atcoder\nAnn,bob,alice\nalice,,bob\nTypo,nobody,\n")
    table = pd.read_csv(
        io.StringIO(run("users", "aoj", "--roster", roster, "--until", "2020-11-01", "--format", "csv").stdout)
    )
    assert dict(zip(table.user, table.solved, strict=True)) == {"Ann": 4, "alice": 0}
    by_handle = aoj.users("bob", also="atcoder:alice", until="2020-11-01")
    log = pd.concat([rows_of(judges["aoj"], "bob", judge="AOJ"), rows_of(judges["atcoder"], "alice", judge="AtCoder")])
    from_file = aoj.users(solved=log[log.time < pd.Timestamp("2020-11-02").timestamp()])
    assert by_handle.skill[0] == pytest.approx(from_file.skill[0])
    assert by_handle.skill[0] == pytest.approx(table.set_index("user").skill["Ann"], abs=0.1)
    assert str(by_handle.last_active[0]) == "2020-11-01"


def test_stored_marks_on_the_other_judge_count_in_progress_too(judges, aoj):
    before = aoj.progress("bob", also="atcoder:alice").skill.iloc[-1]
    (marks := rows_of(judges["atcoder"], "alice")).verdict = "helped"
    ojskill.load("atcoder").marks("alice", load=marks)
    after = aoj.progress("bob", also="atcoder:alice").skill.iloc[-1]
    assert after < before
    assert after == pytest.approx(aoj.users("bob", also="atcoder:alice").skill[0])


def test_the_other_commands_take_it(judges, tmp_path):
    also = ["--also", "atcoder:alice"]
    (pairs := tmp_path / "pairs.csv").write_text("user,problem\nbob,2919E\n")
    assert run("predict", "codeforces", pairs, *also).stdout != run("predict", "codeforces", pairs).stdout
    assert "dp" in run("topics", "codeforces", "alice", *also).stdout
    run("report", "aoj", "-o", tmp_path / "page.html", *also)
    assert "Counted 40 solves on AtCoder" in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize("values", [["Ms Ito", "Mr Ode"], ["host1", "host2"], ["aoj", "kattis"]])
def test_a_judge_column_with_other_values_is_an_ordinary_one(values):
    log = read_solves(pd.DataFrame({"user": "ann", "problem": ["0001", "0002"], "judge": values}))
    assert (len(log), log.judge) == (2, None)


def test_what_cannot_be_joined_is_refused_by_name(aoj, monkeypatch):
    saved = ojskill.load(Path(__file__).parents[1] / "fixtures/fit-v2-joint.nc")
    mixed = pd.DataFrame({"problem": ["0001", "4A"], "judge": ["aoj", "codeforces"]})
    monkeypatch.setitem(JUDGES, "kumo", JUDGES["aoj"])
    for fit, users, asked, complaint in [
        (saved, ["ann"], {"also": "aoj:ann"}, "a judge's name as FIT"),
        (saved, [], {"solved": mixed}, "a judge's name as FIT"),
        (aoj, ["ann"], {"also": "kumo:ann"}, "a level on kumo"),
        (aoj, ["ann"], {"also": "ann"}, "is not JUDGE:HANDLE"),
        (aoj, ["ann", "bob"], {"also": "atcoder:ann"}, "for one user"),
        (aoj, ["ann"], {"also": ["atcoder:a", "atcoder:b"]}, "Keep one"),
    ]:
        with pytest.raises(InputError, match=complaint):
            fit.users(users, **asked)


def test_someone_seasoned_elsewhere_is_offered_contest_problems_before_courses(aoj):
    hard = ojskill.load("atcoder").problems().query("2000 < difficulty < 2400").problem[:45]
    log = pd.DataFrame({"problem": hard, "judge": "atcoder"})
    picks = aoj.recommend(solved=log, level="easy", n=10).problem
    assert len(picks) == 10
    assert picks.str.contains("_").sum() <= 3
