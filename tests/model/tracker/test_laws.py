"""The six laws of docs/skill.md, on random histories and random coefficients."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ojskill.model.tracker.model import EASIEST_GAP, Coefficients
from tests.model.tracker.people import (
    DAY,
    DIFFICULTY,
    HOUR,
    MONDAY,
    PROBLEMS,
    ROUND,
    ROUND_OPENS,
    near,
    rate,
    session,
    tracker,
)

ROUNDING = 1e-9
_VARIED = [name for name in Coefficients._fields if name.endswith(("weight", "slope", "spread", "floor", "drift"))]

problems = st.integers(0, PROBLEMS - 1)
waits = st.sampled_from([10, 120, 1500, 2 * HOUR, 6 * HOUR, 3 * DAY, 40 * DAY, 500 * DAY])


@st.composite
def trackers(draw):
    """A class, where untouched problems say much, as well as a large judge."""
    scaled = {name: getattr(Coefficients(), name) * draw(st.sampled_from([1, 0.4, 2.5])) for name in _VARIED}
    counting = {"count_weight": draw(st.sampled_from([0, 0.05, 1])), "try_share": draw(st.sampled_from([0.01, 0.9]))}
    return tracker(**scaled | counting)


@st.composite
def histories(draw):
    """Practice with or without times, and perhaps a contest."""
    steps = draw(st.lists(st.tuples(problems, st.sampled_from(["AC", "AC", "WA", "CE"]), waits), max_size=40))
    if draw(st.booleans()):
        return [(problem, verdict, None) for problem, verdict, _ in steps]
    times = MONDAY + np.cumsum([wait for *_, wait in steps])
    results = draw(st.lists(st.sampled_from(["AC", "WA"]), max_size=len(ROUND)))
    contest = [(ROUND[at], verdict, ROUND_OPENS + 900 * (at + 1)) for at, verdict in enumerate(results)]
    return [(problem, verdict, time) for (problem, verdict, _), time in zip(steps, times, strict=True)] + contest


def after(rows, wait):
    """A time that long after the history and the contest; None for a history without times."""
    times = [time for *_, time in rows]
    return None if None in times else max([*times, ROUND_OPENS + 3 * HOUR]) + wait


@given(trackers(), histories(), problems, waits)
def test_a_solve_without_a_pace_never_lowers_skill(judge, rows, problem, wait):
    before, now = rate(judge, rows, [*rows, (problem, "AC", after(rows, 4 * HOUR + wait))]).mean
    assert now >= before - ROUNDING


@given(trackers(), histories(), problems, st.sampled_from(["WA", "CE"]), waits)
def test_a_failure_never_raises_skill(judge, rows, problem, verdict, wait):
    before, now = rate(judge, rows, [*rows, (problem, verdict, after(rows, wait))]).mean
    assert now <= before + ROUNDING


@given(trackers(), histories(), problems, waits, waits)
def test_failing_and_then_solving_never_scores_below_failing_alone(judge, rows, problem, wait, longer):
    failed = [*rows, (problem, "WA", after(rows, wait))]
    alone, then_solved = rate(judge, failed, [*failed, (problem, "AC", after(failed, longer))]).mean
    assert then_solved >= alone - ROUNDING


@given(trackers(), st.integers(1, len(ROUND) - 1), st.integers(60, 5000))
def test_one_more_solve_in_a_contest_never_lowers_skill_however_slow(judge, extra, seconds):
    entered = [(ROUND[0], "AC", ROUND_OPENS + 600)]
    before, now = rate(judge, entered, [*entered, (ROUND[extra], "AC", ROUND_OPENS + 600 + seconds)]).mean
    assert now >= before - ROUNDING


@given(trackers(), histories(), st.lists(histories(), min_size=1, max_size=3))
def test_nobody_else_changes_a_persons_figures(judge, rows, others):
    alone, in_company = rate(judge, rows), rate(judge, *others, rows)
    assert np.array(in_company)[:, -1] == pytest.approx(np.array(alone)[:, 0], abs=ROUNDING)


@given(histories())
def test_a_year_away_widens_the_interval_and_leaves_the_skill(rows):
    rows = [row for row in rows if row[2] is not None] + session(near(0), start=MONDAY + 20_000 * DAY)
    # Submitting again to a solved problem shows nothing but the date.
    before, now = np.array(rate(tracker(), rows, [*rows, (near(0)[0], "AC", after(rows, 365 * DAY))])).T
    assert now[0] == pytest.approx(before[0], abs=1e-6)
    assert now[1] - before[1] == pytest.approx(Coefficients().drift ** 2, rel=0.1)  # less near the grid's end


def test_old_evidence_fades():
    weak, strong = session(near(-1, 30), "WA"), near(3, 10)
    recent, long_ago = rate(tracker(), *(weak + session(strong, start=MONDAY + days * DAY) for days in (10, 3000))).mean
    assert long_ago > recent + 0.3


def test_no_history_is_a_beginner_and_five_hard_solves_leave_that_behind():
    nobody, stranger = rate(tracker(), [], session(near(4, 5))).mean
    assert nobody < np.quantile(DIFFICULTY, 0.2)
    assert stranger > np.median(DIFFICULTY) + 0.5


@given(st.integers(1, 40), st.sampled_from([10, 120, 600, 6 * HOUR]))
def test_easy_problems_make_no_champion(count, apart):
    """At most, they rule out every skill below the cap, and leave the start as it was above it."""
    judge, easy = tracker(), near(-6, count)
    above = judge.skills >= DIFFICULTY[easy].max() + EASIEST_GAP
    ceiling = np.average(judge.skills[above], weights=judge.start[above])
    assert rate(judge, session(easy, apart=apart)).mean[0] <= ceiling < np.quantile(DIFFICULTY, 0.6)
