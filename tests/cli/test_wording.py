"""What the terminal and Python say around an answer."""

import inspect
from pathlib import Path

import pandas as pd
import pytest

import ojskill
from ojskill.cli import display
from ojskill.results import Table
from tests.cli.running import rows, run
from tests.web.people import CONTESTS, fill

FIT = Path(__file__).parents[1] / "fixtures/fit-v2-joint.nc"


def test_a_note_names_a_user_once():
    solved = pd.DataFrame({"user": ["ann", "ann", "bob"], "problem": ["1160", "1147", "0001"]})
    picks = ojskill.load("aoj").recommend(solved=solved, each=True, n=20, hide_difficulty=True)
    assert not picks.reason.str.contains("not yet tried").any()
    assert max(note.count("bob") for note in picks.attrs["notes"]) == 1


def test_a_lower_bound_is_ranked_where_it_is_shown(capsys):
    frame = pd.DataFrame({"user": ["a", "b"], "skill": [2500.0, 2129], "skill_low": [1590.0, 2000], "skill_high": 3e3})
    display.table(Table(frame, lower_bound_only=frozenset("a")))
    assert [line.split()[1] for line in capsys.readouterr().out.splitlines()[2:]] == ["2129", "1590+"]


def test_summary_agrees_with_the_skills_that_are_shown():
    summary, skills = rows("summary", FIT).set_index("parameter"), rows("users", FIT).skill
    spread = (skills.quantile(0.84) - skills.quantile(0.16)) / 2
    for name, shown in {"skill_location": skills.median(), "skill_scale": spread}.items():
        assert summary["q2.5"][name] < shown < summary["q97.5"][name]


def test_an_answer_has_only_the_notes_that_bear_on_it(serve):
    judges = {name: fill(serve(name), CONTESTS[name]) for name in ("aoj", "codeforces")}
    judges["aoj"].add_user("newcomer")
    for user in ("alice", "joker"):
        judges["codeforces"].submit(user, "171A", "WA")  # of a joke round
    assert run("recommend", "codeforces", "alice", "--level", "any").stderr == ""
    notes = run("recommend", "aoj", "newcomer", "--also", "codeforces:alice", "--level", "any").stderr
    assert notes == "Counted 40 solves on Codeforces towards skill.\n"
    assert "Left out 1 submission that says nothing of skill" in run("users", "codeforces", "joker").stderr


def test_a_note_on_the_catalogue_is_for_fetch_alone(serve):
    fill(serve("atcoder"), CONTESTS["atcoder"]).add_problem("abc300_a", label=-10_000)
    assert run("users", "atcoder", "alice").stderr == ""
    assert "Ignored 1 label" in run("fetch", "atcoder").stderr


def test_standings_say_nothing_of_skill_and_tell_years_apart(serve, tmp_path):
    fake = fill(serve("codeforces"), CONTESTS["codeforces"])
    fake.submit("alice", "171A")  # of a joke round
    fake.submit("alice", "4A", time=pd.Timestamp("2015-03-04").timestamp())
    (problems := tmp_path / "set.csv").write_text("problem\n4A\n2900A\n")
    done = run("standings", "codeforces", problems, "alice")
    assert "+1 2015-03-04" in done.stdout
    assert "no difficulty" not in done.stderr
    assert "no difficulty" in run("users", "codeforces", "alice").stderr


def test_a_file_is_described_to_a_fit_and_otherwise_only_if_it_took_a_choice(tmp_path):
    (plain := tmp_path / "plain.csv").write_text("user,problem\nann,0001\nann,0002\nbob,0001\n")
    (odd := tmp_path / "odd.csv").write_text("user,problem,time\nann,0001,2019-01-01\nann,0002,2099-01-01\n")
    assert run("users", "aoj", "--solved", plain).stderr == ""
    assert "from odd.csv. Ignored 1 time in the future" in run("users", "aoj", "--solved", odd).stderr
    notes = run("fit", plain, "-o", tmp_path / "fit.nc").stderr
    assert ("Read 3 solves by 2 handles" in notes, "Kept 2 users" in notes) == (True, True)


def test_a_note_that_every_list_has_is_given_once():
    solved = pd.DataFrame({"user": ["ann", "bob"], "problem": "1000A"})
    notes = (
        ojskill.load("codeforces").recommend(solved=solved, each=True, upsolve=True, level="any", n=1).attrs["notes"]
    )
    assert [note[:15] for note in notes if "counts as entering" in note] == ["Where a contest"]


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
