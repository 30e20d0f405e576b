"""What is read in a history, on cases small enough to work out by hand: contests, their spells, and attempts."""

from dataclasses import replace

import numpy as np
import pytest

from ojskill.assemble import catalogue_of
from ojskill.assemble.records import Problems
from ojskill.model.attempts import attempts_of
from ojskill.model.tracker.events import Kind, events_of, unaided_results
from ojskill.model.tracker.spells import spells_of
from tests.model.tracker.people import (
    CATALOGUE,
    CONTESTS,
    DAY,
    DIFFICULTY,
    HOUR,
    MONDAY,
    OPENINGS,
    ROUND,
    ROUND_OPENS,
    ROUNDS,
    contests_of,
    history,
    near,
    session,
)

NEVER, UNKNOWN = np.inf, np.nan


def kinds(rows, catalogue=CATALOGUE):
    events = events_of(history(rows, catalogue=catalogue), contests_of(catalogue))
    return {kind: set(catalogue.ids[events.problem[events.kind == kind]]) for kind in (Kind.SCORED, Kind.MISSED)}


def test_a_contest_runs_until_it_ends_or_else_for_three_hours():
    rows = [(ROUND[0], "AC", ROUND_OPENS + 600), (ROUND[1], "AC", ROUND_OPENS + 2.5 * HOUR)]
    assert len(kinds(rows)[Kind.SCORED]) == 1
    assert len(kinds(rows, replace(CATALOGUE, ends=CATALOGUE.ends * np.nan))[Kind.SCORED]) == 2
    course = replace(CATALOGUE, ends=CATALOGUE.released + 100 * DAY)
    assert kinds(rows, course) == {Kind.SCORED: set(), Kind.MISSED: set()}


@pytest.mark.parametrize(
    ("solved", "missed"), [(["2A"], {"2B", "1A", "1B"}), (["1A"], {"1B", "1C", "1D"}), (["1A", "1C"], {"1B", "1D"})]
)
def test_a_problem_that_two_divisions_share_enters_nobody_in_the_wrong_one(solved, missed):
    ids = ["1A", "1B", "1C", "1D", "2A", "2B", "2C", "2D"]
    table = Problems.of(
        problem=ids, contest=[name[0] for name in ids], released=MONDAY, same_as=[""] * 6 + ["1A", "1B"]
    )
    assert kinds(session(solved, start=MONDAY + 600, apart=600), catalogue_of([table]))[Kind.MISSED] == missed


def in_round(solves, number=0):
    """From the minute of each solve, by its problem's place in the round."""
    return [(ROUNDS[number, at], "AC", OPENINGS[number] + 60 * minute) for at, minute in solves.items()]


def spells(*people, contests=CONTESTS, difficulty=DIFFICULTY):
    return spells_of(unaided_results(history(*people), contests), difficulty)


@pytest.mark.parametrize(
    ("solves", "expected"),  # for each spell: the problem's place, the minutes allowed, and the minutes taken
    [
        pytest.param({0: 10}, [(1, 110, NEVER)], id="stuck on the second"),
        pytest.param({0: 10, 1: 30, 2: 75}, [(1, 110, 20), (2, 90, 45), (3, 45, NEVER)], id="in turn"),
        pytest.param({0: 1, 1: 3, 2: 6, 3: 10, 4: 15}, [(1, 119, 2), (2, 117, 3), (3, 114, 4), (4, 110, 5)], id="all"),
        pytest.param({0: 10, 2: 50}, [(1, 110, NEVER)], id="one is passed over"),
        pytest.param({0: 10, 2: 20, 1: 50, 3: 70}, [(1, 110, 40)], id="out of turn"),
        pytest.param({1: 10, 2: 20}, [], id="without the first"),
        pytest.param({0: 10, 1: 130}, [(1, 110, NEVER)], id="after the end"),
        pytest.param({0: 10, 1: 10.5}, [(1, 110, 1), (2, 109.5, NEVER)], id="under a minute"),
        pytest.param({0: 119.5}, [], id="no time left"),
    ],
)
def test_a_spell_runs_from_one_solve_to_the_next_in_line(solves, expected):
    found = spells(in_round(solves))
    assert list(zip(found.problem, found.allowed, found.minutes, strict=True)) == [
        (ROUND[at], *rest) for at, *rest in expected
    ]


def test_the_line_follows_difficulty():
    assert spells(in_round({4: 10}), difficulty=-DIFFICULTY).problem.tolist() == [ROUND[3]]


def test_each_user_and_contest_has_its_own_line():
    found = spells(in_round({1: 5}) + in_round({0: 20}, number=1), in_round({0: 30}, number=1))
    assert list(zip(*found, strict=True)) == [
        (0, ROUNDS[1, 1], OPENINGS[1], 100, NEVER),
        (1, ROUNDS[1, 1], OPENINGS[1], 90, NEVER),
    ]


def test_a_contest_without_a_known_end_is_watched_for_a_hundred_minutes():
    found = spells(in_round({0: 10, 1: 110}), contests=contests_of(replace(CATALOGUE, ends=CATALOGUE.ends * np.nan)))
    assert (found.allowed.tolist(), found.minutes.tolist()) == ([90], [NEVER])


def test_a_helped_solve_finishes_no_spell():
    rows = [*in_round({0: 10, 1: 30}), (ROUND[1], "helped", ROUND_OPENS + DAY)]
    assert spells(rows).minutes.tolist() == [NEVER]


@pytest.mark.parametrize(
    ("story", "expected"),  # in minutes; "elsewhere" is a solve of another problem
    [
        ("started 0", [(0, UNKNOWN, "open")]),
        ("started 0, WA 10, skip 20, elsewhere 120", [(0, UNKNOWN, "open")]),
        ("started 0, elsewhere 121", [(0, 120, "lapsed")]),
        ("started 0, WA 10, AC 25", [(0, 25, "solved")]),
        ("started 0, AC 120", [(0, 120, "solved")]),
        ("started 0, AC 121", [(0, 120, "lapsed")]),
        ("started 0, gave-up 40, AC 50", [(0, 40, "gave-up")]),
        ("started 0, gave-up 900", [(0, 120, "gave-up")]),
        ("started 0, AC 25, gave-up 30", [(0, 25, "solved")]),
        ("started 0, helped 40, AC 50", [(0, 40, "helped")]),
        ("started 0, AC 50, helped 900", [(0, 50, "helped")]),
        ("started 0, started 0, started 10, AC 25", [(0, 25, "solved")]),
        ("started 0, gave-up 40, started 500, AC 530", [(0, 40, "gave-up"), (500, 530, "solved")]),
        ("started 0, started 500", [(0, 120, "lapsed"), (500, UNKNOWN, "open")]),
        ("gave-up 0, started 10", [(10, UNKNOWN, "open")]),
        ("AC 0, started 10, gave-up 20", []),
        ("gave-up 0, helped 10, skip 20", []),
        ("started nan, gave-up nan", [(UNKNOWN, UNKNOWN, "gave-up")]),
    ],
)
def test_how_an_attempt_ends(story, expected):
    problem, other = near(0, 2)
    steps = [(what, MONDAY + 60 * float(minute)) for what, minute in map(str.split, story.split(", "))]
    rows = [(other, "AC", time) if what == "elsewhere" else (problem, what, time) for what, time in steps]
    found = [
        ((each.started - MONDAY) / 60, (each.ended - MONDAY) / 60, each.ending) for each in attempts_of(history(rows))
    ]
    np.testing.assert_equal(found, expected)


def test_only_a_users_own_history_ends_their_attempt():
    problem = near(0)[0]
    started = (problem, "started", MONDAY)
    found = attempts_of(
        history([started], [started, (problem, "AC", MONDAY + HOUR)], [(problem, "gave-up", MONDAY + DAY)])
    )
    assert [(each.user, each.problem, each.ending) for each in found] == [(0, problem, "open"), (1, problem, "solved")]
