"""A history's submissions, the entries that follow from them, and their way through a file."""

from collections import defaultdict
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ojskill.common.constants import ACCEPTED, DAY, FAILED, GAVE_UP, HELPED, STARTED, UNJUDGED
from ojskill.data import TEAM_SOLVE, History, Marks
from ojskill.model.attempts import attempts_of
from ojskill.model.groups import plain
from ojskill.store.datasets import history_from, history_variables

USERS, HOUR = ["ann", "bob", "cy"], 3600
ENTRIES = ("user", "problem", "solved", "first_try", "first_time", "solve_time", "last_try")
ROWS = st.lists(
    st.tuples(
        st.integers(0, 2),
        st.integers(0, 1),
        st.sampled_from([ACCEPTED, FAILED, UNJUDGED]),
        st.sampled_from([1.0, 2.0, 3.0, 4.0, 5.0, np.nan]),
        st.sampled_from([True, True, True, False]),
    ),
    unique_by=lambda row: str(row[:4]),
    max_size=14,
)
quick = settings(max_examples=60, deadline=None, derandomize=True)


def history_of(rows, **columns):
    """Each row is a user, a problem, an outcome, a time and, if it is not true, whether it has a verdict."""
    user, problem, outcome, time, has_verdict = np.array([(*row, True)[:5] for row in rows]).reshape(-1, 5).T
    return History.of(USERS, user, problem, outcome, time, has_verdict=has_verdict, **columns)


def entries(history):
    return {name: getattr(history, name) for name in ENTRIES} | {"tries": history.tries()}


def plain_entries(rows):
    pairs, found = defaultdict(list), []
    for user, problem, *rest in rows:
        pairs[user, problem].append(rest)
    for pair, own in sorted(pairs.items()):
        times = [time for _, time, _ in own if not np.isnan(time)] or [np.nan]
        solves = [time for outcome, time, _ in own if outcome == ACCEPTED]
        solve_time = min((time for time in solves if not np.isnan(time)), default=np.nan)
        firsts = [outcome for outcome, time, has_verdict in own if has_verdict and time == min(times)]
        in_doubt = any(has_verdict and np.isnan(time) for _, time, has_verdict in own)
        countable = all(has_verdict and not np.isnan(time) for _, time, has_verdict in own if not time > solve_time)
        first_try = UNJUDGED if in_doubt else min(firsts, default=UNJUDGED)
        tries = countable * sum(not time > solve_time for time in times)
        found.append((*pair, bool(solves), first_try, min(times), solve_time, np.nan if solves else max(times), tries))
    return dict(zip((*ENTRIES, "tries"), np.array(found).reshape(-1, 8).T, strict=True))


def in_format_3(rows):
    """The group that a release wrote for these rows."""
    group = plain_entries(rows)
    whole = {name: group[name].astype(int) for name in ("problem", "solved", "first_try", "tries")}
    start = np.searchsorted(group.pop("user"), np.arange(len(USERS) + 1))
    users = {"users": np.array(USERS, dtype=object), "last_time": np.zeros(3), "alias_name": [], "alias_of": []}
    return group | whole | users | {"start": start}


@quick
@given(ROWS)
def test_entries_match_a_plain_loop_for_all_users_for_some_and_for_the_past(rows):
    history = history_of(rows)
    assert len(history.submissions) == len(rows)
    np.testing.assert_equal(entries(history), plain_entries(rows))
    np.testing.assert_equal(asdict(history.until(3)), asdict(history_of([row for row in rows if not row[3] > 3])))
    others = [(user - 1, *rest) for user, *rest in rows if user]
    np.testing.assert_equal(entries(history.select(np.array([1, 2]))), plain_entries(others))


@quick
@given(ROWS)
def test_the_entries_of_a_release_give_submissions_with_the_same_entries(rows):
    history = history_from({"history": in_format_3(rows)})
    np.testing.assert_equal(entries(history), plain_entries(rows))
    np.testing.assert_equal(history.submissions.order(), np.arange(len(history.submissions)))


def test_the_rounds_and_team_solves_of_a_release_return_to_their_submissions():
    own = [(0, 0, FAILED, 1, True), (0, 0, FAILED, 2, True), (0, 0, ACCEPTED, 3, True), (1, 0, FAILED, 1, True)]
    told = {"user": [0, 0, 0], "problem": [0, 0, 0], "round": ["1", "2", "3"], "time": [1, 2, 9]}
    told = {f"told_{name}": column for name, column in (told | {"virtual_start": [np.nan, 2, 8]}).items()}
    with_teams = in_format_3([*own, (1, 0, ACCEPTED, 4, False), (2, 1, ACCEPTED, 4, False)])
    history = history_from({"history": with_teams | told, "rated_history": in_format_3(own) | told})

    rows = history.submissions
    assert list(zip(rows.time, rows.round, strict=True))[:4] == [(1, "1"), (2, "2"), (3, ""), (9, "3")]
    np.testing.assert_equal(rows.virtual_start[:4], [np.nan, 2, np.nan, 8])
    np.testing.assert_equal(entries(history.alone()), plain_entries(own))
    assert history.solve_time.tolist() == [3, 4, 4]


@pytest.mark.parametrize("told", [{}, {"round": ["2", "", "1", ""], "virtual_start": [0, np.nan, 2, np.nan]}])
def test_a_file_keeps_every_submission(told):
    rows = [(0, 1, ACCEPTED, 1), (0, 1, UNJUDGED, 2), (0, 1, ACCEPTED, 3), (2, 0, TEAM_SOLVE, np.nan, False)]
    history = replace(history_of(rows, **told), known_until=7.0).with_marks(Marks.of([1], [0], [STARTED], [9]))
    np.testing.assert_equal(asdict(history_from(plain({"history": history_variables(history)}))), asdict(history))


def test_a_teams_solve_is_solved_and_is_no_activity_of_ones_own():
    own = [(0, 0, FAILED, 1)]
    history = history_of([*own, (0, 0, TEAM_SOLVE, 2, False), (1, 1, TEAM_SOLVE, 2, False)])
    assert (history.solved_counts().tolist(), history.solver_counts(2).tolist()) == ([1, 1, 0], [0, 0])
    np.testing.assert_equal(asdict(history.unaided()), asdict(history_of(own)))


def test_only_the_failures_before_a_helped_solve_are_unaided():
    rows = [(0, 0, FAILED, 1), (0, 0, ACCEPTED, 2), (0, 0, FAILED, 3), (0, 1, ACCEPTED, 4), (0, 1, FAILED, 5)]
    history = history_of(rows).with_marks(Marks.of([0, 0], [0, 1], [HELPED, HELPED], [9, 9]))
    assert history.unaided().submissions.time.tolist() == [1]


def test_problems_that_become_one_keep_the_submissions_of_both():
    history = history_of([(0, 0, ACCEPTED, 3), (0, 1, FAILED, 1), (0, 1, ACCEPTED, 2)]).renumbered(np.array([0, 0]))
    assert (history.submissions.time.tolist(), history.solve_time.tolist()) == ([1, 2, 3], [2])


@pytest.mark.parametrize(
    ("known_until", "endings"),
    [
        (np.inf, ["lapsed", "gave-up", "helped", "open"]),
        (3 * HOUR, ["lapsed", "gave-up", "helped", "open"]),
        (HOUR, ["open", "gave-up", "helped", "open"]),
    ],
)
def test_an_attempt_does_not_lapse_while_its_solve_could_be_unknown(known_until, endings):
    kinds = [STARTED, STARTED, GAVE_UP, STARTED, HELPED, STARTED]
    marks = Marks.of([0] * 6, [0, 1, 1, 2, 2, 3], kinds, [0, DAY, DAY + 60, 2 * DAY, 2 * DAY + 60, 3 * DAY])
    history = replace(history_of([]), known_until=known_until).with_marks(marks)
    assert [attempt.ending for attempt in attempts_of(history.select(np.array([0])))] == endings
