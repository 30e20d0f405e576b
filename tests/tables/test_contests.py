"""Scoreboards and feeds that each call a problem "A", in one fit and in a chain of fits."""

import json

import pytest

import ojskill
from ojskill.assemble import assemble
from ojskill.errors import InputError
from ojskill.tables import read_solves

FIRST = "Team,A,B\nann,+,+\nbob,+,\ncy,+,\n"
GROWN = "Team,A,B\nAnn,+,+\nbob,+,+\ncy,+,\ndee,+,\n"
CORRECTED = "Team,A,B\nann,+,+\nbob,+,\ncy,-1,\n"
OTHER = "Team,A,B\nann,+,\nbob,,+\ncy,,+\n"


@pytest.fixture
def join(write):
    def joined(earlier=None, **files):
        return assemble([read_solves(write(text, name=name)) for name, text in files.items()], earlier=earlier)

    return joined


def solvers(data):
    return dict(zip(data.catalogue.ids, data.history.solver_counts(len(data.catalogue)).tolist(), strict=True))


def feed(title, team):
    events = {
        "problems": {"id": "A", "name": title},
        "submissions": {"id": "1", "team_id": team, "problem_id": "A"},
        "judgements": {"id": "1", "submission_id": "1", "judgement_type_id": "AC"},
    }
    return "\n".join(json.dumps({"type": kind, "data": data}) for kind, data in events.items())


@pytest.mark.parametrize("places", ["A,B", "1,2", "Problem 1,Problem 2", "Q1,Q10"])
def test_the_places_of_two_scoreboards_are_different_problems(join, places):
    data = join(**dict.fromkeys(["week1", "week2"], f"Team,{places}\nann,+,\n"))
    assert list(data.catalogue.ids) == [f"week{week}/{place}" for week in (1, 2) for place in places.split(",")]
    assert data.history.solved_counts().tolist() == [2]


@pytest.mark.parametrize("ids", ["4A,71A", "12,31"])
def test_a_judges_ids_are_the_same_on_every_scoreboard(join, ids):
    board = f"Team,{ids}\nann,+,\n"
    assert list(join(join(week1=board), week2=board, week3=board).catalogue.ids) == ids.split(",")


def test_a_scoreboard_that_has_grown_keeps_its_problems(join):
    assert solvers(join(join(week1=FIRST), final=GROWN)) == {"A": 4, "B": 2}
    both = join(week1=FIRST, week2=OTHER)
    assert solvers(join(both, final=GROWN)) == {"week1/A": 4, "week1/B": 2, "week2/A": 0, "week2/B": 0}


def test_another_scoreboard_gets_problems_of_its_own(join):
    earlier = join(week1=FIRST)
    assert solvers(join(earlier, week2=OTHER)) == {"A": 0, "B": 0, "week2/A": 1, "week2/B": 2}
    assert solvers(join(earlier, week2=GROWN, week1=FIRST)) == {"A": 3, "B": 1, "week2/A": 4, "week2/B": 2}


def test_another_scoreboard_under_an_earlier_name_is_numbered(join):
    assert solvers(join(join(week=FIRST, day=FIRST), week=OTHER))["week 1/B"] == 2


def test_a_scoreboard_that_may_be_a_correction_needs_its_name(join):
    with pytest.raises(InputError, match="same problem ids as a contest of the earlier fit"):
        join(join(week1=FIRST), week2=CORRECTED)
    assert solvers(join(join(week1=FIRST, week2=OTHER), week1=CORRECTED))["week1/A"] == 2


def test_titles_tell_whether_a_feed_has_the_earlier_problems(join):
    earlier = join(week1=feed("Maze", "red"))
    assert solvers(join(earlier, week2=feed("Coins", "red"))) == {"A": 0, "week2/A": 1}
    assert solvers(join(earlier, east=feed("Maze", "blue"), west=feed("Maze", "green"))) == {"A": 2}


def test_a_chain_of_fits_keeps_the_weeks_apart(write):
    first, second = write(FIRST, name="week1.csv"), write(OTHER, name="week2.csv")
    earlier = ojskill.fit(first)
    for files, solvers in (([second], [0, 0, 1, 2]), ([first, second], [3, 1, 1, 2])):
        problems = ojskill.fit(files, from_=earlier).problems().sort_values("problem")
        assert (list(problems.problem), list(problems.solvers)) == (["A", "B", "week2/A", "week2/B"], solvers)
    with pytest.raises(InputError, match="another contest among other people"):
        ojskill.fit(write("Team,A,B\nzed,+,\n"), from_=earlier)
