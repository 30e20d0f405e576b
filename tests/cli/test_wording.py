"""What the terminal and Python say around an answer."""

import inspect
from pathlib import Path

import pandas as pd
import pytest

import ojskill
from ojskill.cli import display
from ojskill.results import Table
from tests.cli.test_people import run
from tests.web.people import CONTESTS, fill

FIT = Path(__file__).parents[1] / "fixtures/fit-v2-joint.nc"


def test_a_likeness_is_claimed_once_and_a_note_names_a_user_once():
    solved = pd.DataFrame({"user": ["ann", "ann", "bob"], "problem": ["1160", "1147", "0001"]})
    picks = ojskill.load("aoj").recommend(solved=solved, each=True, n=20, hide_difficulty=True)
    assert not picks.reason[picks.reason.str.contains("same solvers")].duplicated().any()
    assert not picks.reason.str.contains("not yet tried").any()
    assert max(note.count("bob") for note in picks.attrs["notes"]) == 1


def test_a_lower_bound_is_ranked_where_it_is_shown(capsys):
    frame = pd.DataFrame({"user": ["a", "b"], "skill": [2500.0, 2129], "skill_low": [1590.0, 2000], "skill_high": 3e3})
    display.table(Table(frame, lower_bound_only=frozenset("a")))
    assert [line.split()[1] for line in capsys.readouterr().out.splitlines()[2:]] == ["2129", "1590+"]


def test_summary_gives_the_median_skill():
    assert f"median user's skill is {ojskill.load(FIT).users().skill.median():.4g}" in run("summary", FIT).stderr


def test_atcoder_has_no_topics_unless_a_table_gives_some(serve):
    fill(serve("atcoder"), CONTESTS["atcoder"])
    done = run("topics", "atcoder", "alice")
    assert (done.stdout, "has no topics" in done.stderr) == ("", True)
    tags = pd.DataFrame({"problem": ["abc200_a"], "tags": ["math"]})
    assert "math" in set(ojskill.load("atcoder").topics("alice", problems=tags).tag)


def test_a_fit_describes_itself_and_its_keywords():
    fit = ojskill.load(FIT)
    assert repr(fit).startswith("<ojskill.Fit: joint model, 8 users, ")
    assert "aliases" in inspect.signature(ojskill.fit).parameters
    with pytest.raises(TypeError, match=r"fit\(\) has no keyword 'problem'. Did you mean 'problems'"):
        ojskill.fit("solves.csv", problem="problems.csv")
    with pytest.raises(TypeError, match="Did you mean 'level'"):
        fit.recommend("ann", levle="hard")


def test_a_handle_that_begins_with_a_dash_gets_a_hint():
    assert "-- before the handles" in run("users", "codeforces", "-a-b-", status=2).stderr
