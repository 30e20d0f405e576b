"""`contests`, and virtual contests that a mark begins."""

import time

import pandas as pd
import pytest

import ojskill
from ojskill.api.markbook import MarkBook
from ojskill.fits.rounds import lettered, rounds_of
from ojskill.judges import JUDGES
from ojskill.store.marks import Mark
from tests.cli.running import rows, run
from tests.judges.fake import EPOCH
from tests.web.people import CONTESTS, fill

HOUR = 3600
COLUMNS = ["user", "contest", "title", "url", "date", "problems", "solved", "expected", "performance"]


@pytest.fixture
def codeforces(serve):
    fake = fill(serve("codeforces"), CONTESTS["codeforces"])
    fake.contest_names |= {str(2900 + at): f"Round {at} (Div. {2 + at % 2})" for at in range(20)}
    return fake


def test_each_contest_entered_has_a_row_newest_first(codeforces):
    found = rows("contests", "codeforces", "alice", "bob")
    alice = found[found.user == "Alice"]
    assert (list(found), len(found), found.date.is_monotonic_decreasing) == (COLUMNS, 20, True)
    assert alice.solved.tolist() == [3] * 8 + [2] * 8
    assert alice.iloc[0, 1:4].tolist() == [2915, "Round 15 (Div. 3)", "https://codeforces.com/contest/2915"]
    assert alice.expected.isna().tolist() == [False] * 15 + [True]
    assert rows("contests", "codeforces", "alice", "--tag", "div3", "--until", "2020-10-10").contest.tolist() == [
        2903,
        2901,
    ]
    assert "'Div. 2', 'Div. 3'" in run("contests", "codeforces", "alice", "--tag", "div9", status=1).stderr


def test_untouched_contests_are_nobodys_and_a_team_expects_more(codeforces):
    codeforces.submit("bob", "2917E", "CE")
    each = rows("contests", "codeforces", "alice", "bob", "--untouched")
    team = rows("contests", "codeforces", "alice", "bob", "--untouched", "--team").set_index("contest")
    assert (sorted(team.index), len(each), team.user.isna().all()) == ([2916, 2918, 2919], 6, True)
    expected = each.groupby("contest").expected
    assert team.expected.sort_index().between(expected.max(), expected.sum(), inclusive="neither").all()
    assert "--untouched" in run("contests", "codeforces", "alice", "--team", status=1).stderr


def test_a_mark_begins_a_contest_which_has_no_result_while_it_runs(codeforces):
    ojskill.fetch("codeforces", "alice")
    assert (
        "has begun a virtual 2918"
        in run("mark", "codeforces", "alice", "https://codeforces.com/contest/2918", "started").stderr
    )
    assert "already in" in run("mark", "codeforces", "alice", "2918", "started").stderr
    assert "only be `started`" in run("mark", "codeforces", "alice", "2918", "skip", status=1).stderr
    codeforces.submit("Alice", "2918A", time=time.time())
    running = run("contests", "codeforces", "alice", "--format", "csv")
    assert ("2918" in running.stdout, "'2918' will have a result" in running.stderr) == (False, True)
    run("mark", "codeforces", "alice", "2918", "clear")
    assert rows("marks", "codeforces", "alice").empty


def test_an_ended_contest_is_a_test_and_leaves_problems_to_upsolve(codeforces):
    opens = int(time.time()) - 5 * HOUR
    for minutes, problem in ((10, "2918A"), (30, "2918B"), (200, "2918C")):
        codeforces.submit("Alice", problem, time=opens + 60 * minutes)
    before = rows("users", "codeforces", "alice").skill[0]
    MarkBook.of_judge("codeforces", None).change("alice", add=[Mark("alice", "2918", opens, "started")])
    assert rows("contests", "codeforces", "alice").loc[0, ["contest", "solved"]].tolist() == [2918, 2]
    assert rows("users", "codeforces", "alice").skill[0] != before
    assert rows("recommend", "codeforces", "alice", "--upsolve").problem[0] == "2918D"


@pytest.mark.parametrize(("contest", "first", "solved"), [("ICPCPrelim2019", 1632, 2), ("icpcregional2019", 1400, 3)])
def test_aojs_contests_last_as_their_series_do(contest, first, solved):
    log = [
        (contest, "started", EPOCH),
        *((str(first + at), "AC", EPOCH + hours * HOUR) for at, hours in enumerate((1, 2, 4))),
    ]
    found = ojskill.load("aoj").contests(solved=pd.DataFrame(log, columns=["problem", "verdict", "time"]))
    assert (found.contest.str.casefold().tolist(), found.solved.tolist()) == ([contest.casefold()], [solved])


def test_a_fit_keeps_a_marked_contest_and_makes_no_problem_of_it(tmp_path):
    problems = pd.DataFrame({"problem": list("abcdef"), "contest": ["week 1"] * 3 + ["week 2"] * 3})
    log = [
        (user, problem, "AC", EPOCH + 600 * at) for user in ("ann", "bob", "cho") for at, problem in enumerate("abd")
    ]
    log = pd.DataFrame([*log, ("ann", "Week 1", "started", EPOCH)], columns=["user", "problem", "verdict", "time"])
    ojskill.fit(log, problems=problems, course=False).save(tmp_path / "club.nc")
    assert sorted(rows("problems", tmp_path / "club.nc").problem) == list("abcdef")
    assert rows("contests", tmp_path / "club.nc")[["user", "contest", "solved"]].to_numpy().tolist() == [
        ["ann", "week 1", 2]
    ]


@pytest.mark.parametrize(
    ("judge", "contest", "letters", "last"),
    [
        ("atcoder", "abc087", "A B C D", "arc090_b"),
        ("atcoder", "arc090", "C D E F", "arc090_d"),
        ("atcoder", "abc300", "A B C D E F G Ex", "abc300_h"),
        ("codeforces", "1008", "A B C D E", "1007C"),
        ("aoj", "ICPCPrelim2008", "A B C D E F", "1158"),
    ],
)
def test_problems_have_the_letters_that_their_round_showed(judge, contest, letters, last):
    fitted = ojskill.load(judge)._questions.members.fitted
    problems, found = lettered(fitted, rounds_of(fitted)[contest])
    assert (found, fitted.catalogue.ids[problems[-1]]) == (letters.split(), last)


@pytest.mark.parametrize(
    ("title", "series"),
    [
        ("Educational Codeforces Round 64 (Rated for Div. 2)", "Educational"),
        ("Some Cup (rated, Div. 1 + Div. 2)", "Div. 1 + Div. 2"),
        ("Codeforces Beta Round 85 (Div. 2 Only)", "Div. 2"),
        ("Some Cup 2015 - Finals", ""),
    ],
)
def test_a_rounds_name_tells_its_division(title, series):
    assert JUDGES["codeforces"].billing("1", title).series == series


def test_no_pick_spoils_a_virtual_contest_while_it_runs(codeforces, monkeypatch):
    def offered():
        return set(rows("recommend", "codeforces", "alice", "--level", "any", "-n", 100).problem.str[:4])

    run("mark", "codeforces", "alice", "2918", "started")
    assert {"2917", "2918"} & offered() == {"2917"}
    assert "'2918', which is being sat" in run("today", "codeforces", "alice").stderr
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 3 * HOUR)
    assert "2918" in offered()
