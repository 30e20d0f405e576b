"""Who faced what in which round."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ojskill.assemble import assemble
from ojskill.assemble.records import Problems, Solves
from ojskill.common.constants import ACCEPTED, DAY, FAILED, HELPED
from ojskill.data import TEAM_SOLVE, Submissions
from ojskill.model.contests import contest_results, when_entered
from ojskill.model.joint.layout import Layout
from ojskill.model.tracker.events import Kind, events_of

START, HOUR = 1_600_000_000, 3600
LATER = START + 30 * DAY
# Round 1 is for everyone and has all five problems. Division 2 has the first three, and division 3 the last three.
TWINS = {"2A": "1A", "2B": "1B", "2C": "1C", "3A": "1C", "3B": "1D", "3C": "1E"}
DIVISIONS = [
    Problems.of(problem=["1A", "1B", "1C", "1D", "1E"], title="x", contest="1", released=START, ends=START + 2 * HOUR),
    Problems.of(problem=list(TWINS), same_as=list(TWINS.values())),
]
PAIR = [
    Problems.of(
        problem=["abc087_a", "arc090_a", "arc090_b", "arc090_c"],
        contest=["abc087", "abc087", "abc087", "arc090"],
        released=START,
        ends=START + 2 * HOUR,
    )
]


def row(problem, time, outcome=ACCEPTED, start=np.nan, contest="", user="ann"):
    return user, problem, outcome, time, contest, start


def dataset(rows, problems):
    user, problem, outcome, time, contest, start = zip(*rows, strict=True)
    columns = pd.Categorical(user), pd.Categorical(problem), np.array(outcome, np.int8), np.array(time, float)
    log = Solves("log", *columns, True, contest=pd.Categorical(contest), virtual_start=np.array(start))
    return assemble([log], problems=problems)


def results(data, history=None):
    """By problem: when the contest opened and closed, and whether the problem was solved in time."""
    found = contest_results(data.history if history is None else history, Layout.of(data).contests)
    assert len(set(zip(found.user, found.problem, strict=True))) == len(found.user)
    values = zip(found.opens, found.closes, ~np.isnan(found.solve_time), strict=True)
    return dict(zip(data.catalogue.ids[found.problem], values, strict=True))


def upsolved(data):
    ids = data.catalogue.ids
    return set(ids[~np.isnan(when_entered(data.history, Layout.of(data).contests, np.arange(len(ids)), timed=True))])


@pytest.mark.parametrize(("opens", "start"), [(START, np.nan), (LATER, LATER)])
@pytest.mark.parametrize(
    ("problem", "faced"), [("1C", "1A 1B 1C 1D 1E"), ("2C", "1A 1B 1C"), ("3A", "1C 1D 1E")], ids=["1", "2", "3"]
)
def test_the_id_tells_which_of_three_rounds_was_entered_live_or_virtual(problem, faced, opens, start):
    data = dataset([row(problem, opens + 600, start=start)], DIVISIONS)
    assert results(data) == {name: (opens, opens + 2 * HOUR, name == "1C") for name in faced.split()}
    assert upsolved(data) == set(faced.split())


def test_at_the_closing_second_a_solve_is_late_and_a_failure_is_the_contests_alone():
    assert results(dataset([row("1A", START + 2 * HOUR)], DIVISIONS)) == {}
    data = dataset([row("1A", START + 2 * HOUR, FAILED)], DIVISIONS)
    assert len(results(data)) == 5
    assert set(events_of(data.history, Layout.of(data).contests).kind) == {Kind.MISSED}


def test_a_main_id_does_not_move_someone_out_of_their_division():
    data = dataset([row("2A", START + 60), row("1C", START + 600)], DIVISIONS)
    assert set(results(data)) == upsolved(data) == {"1A", "1B", "1C"}


def test_a_division_closes_when_its_own_problems_do():
    own = Problems.of(problem=["2D"], contest="2", released=START, ends=START + HOUR)
    data = dataset([row("2A", START + 60), row("2B", START + HOUR + 60)], [*DIVISIONS, own])
    assert results(data)["1B"] == (START, START + HOUR, False)


@pytest.mark.parametrize(
    ("rows", "faced", "offered"),
    [
        ([row("arc090_a", START + 60)], "arc090_a arc090_b", "arc090_a arc090_b arc090_c"),
        ([row("arc090_a", START + 60, contest="abc087")], "abc087_a arc090_a arc090_b", None),
        ([row("arc090_a", START + 60, contest="arc090")], "arc090_a arc090_b arc090_c", None),
        ([row("arc090_a", START + 60), row("abc087_a", START + 90)], "abc087_a arc090_a arc090_b", None),
    ],
)
def test_a_shared_id_vouches_only_for_what_is_shared_unless_the_log_names_the_round(rows, faced, offered):
    data = dataset(rows, PAIR)
    assert set(results(data)) == set(faced.split())
    assert upsolved(data) == set((offered or faced).split())


def test_a_clubs_contest_of_borrowed_problems_is_one_round():
    ids = ["abc087_a", "arc090_a", "602A", "7B"]
    data = dataset([row("arc090_a", START + 60)], [Problems.of(problem=ids, contest="week 1", released=START)])
    assert set(results(data)) == set(ids)


def test_a_problem_solved_before_a_virtual_start_is_no_result_and_still_enters_the_round():
    data = dataset([row("2A", START + DAY), row("2A", LATER + 60, start=LATER)], DIVISIONS)
    assert results(data) == dict.fromkeys(["1B", "1C"], (LATER, LATER + 2 * HOUR, False))
    assert results(data, data.history.until(LATER)) == {}


def test_a_repeated_round_keeps_its_first_result():
    data = dataset([row("2A", START + 60), row("2B", LATER + 60, start=LATER)], DIVISIONS)
    assert results(data)["1B"] == (START, START + 2 * HOUR, False)


def test_a_helped_solve_enters_no_virtual_contest():
    rows = [row("2A", START + DAY, FAILED), row("2A", LATER + 60, start=LATER), row("2A", LATER + 90, HELPED)]
    data = dataset(rows, DIVISIONS)
    assert results(data, data.history.unaided()) == {}


def test_a_teams_solve_enters_no_contest_and_scores_in_none():
    data = dataset([row("2A", START + 60, FAILED)], DIVISIONS)
    by_team = data.history.submissions.joined(Submissions.of([0, 0], [0, 4], TEAM_SOLVE, START + 90, False))
    assert results(data, replace(data.history, submissions=by_team)) == results(data)


def test_one_users_part_of_a_history_keeps_their_virtual_contest():
    data = dataset([row("3A", START + 60), row("2A", LATER + 60, start=LATER, user="bob")], DIVISIONS)
    bob = data.history.select(np.array([1]))
    assert set(results(data, bob)) == set(results(data, bob.renumbered(np.arange(5)))) == {"1A", "1B", "1C"}
    assert results(data, bob.keep(~bob.solved)) == {}


SUBMISSIONS = st.tuples(
    st.sampled_from([START, LATER, LATER + DAY]),
    st.integers(1, 150),
    st.sampled_from(["1A", "1B", "1C", "1D", "1E", *TWINS]),
    st.sampled_from([ACCEPTED, FAILED]),
)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(SUBMISSIONS, min_size=2, max_size=7, unique_by=lambda each: each[:2]))
def test_a_later_submission_changes_no_result_but_by_solving_its_problem(submissions):
    rows = [
        row(problem, start + 60 * minutes, outcome, np.nan if start == START else start)
        for start, minutes, problem, outcome in sorted(submissions)
    ]
    whole, (_, last, outcome, time, *_) = dataset(rows, DIVISIONS), rows[-1]
    before, after = results(dataset(rows[:-1], DIVISIONS)), results(whole)
    assert results(whole, whole.history.until(time - 1)) == before
    for problem, (opens, closes, solved) in before.items():
        solves = outcome == ACCEPTED and TWINS.get(last, last) == problem and time <= closes
        assert after[problem] == (opens, closes, solved or solves)
