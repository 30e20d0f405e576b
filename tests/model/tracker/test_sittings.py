"""What a contest's row says: the forecast before it, and the performance in it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import norm

from ojskill.model.tracker.forecasts import mean_contest_chance
from ojskill.model.tracker.sittings import outcomes_of
from tests.model.tracker.people import DAY, DIFFICULTY, HOUR, OPENINGS, ROUNDS, history, near, rate, session, tracker

JUDGE = tracker()
LATER = OPENINGS[-1] + 30 * DAY


def sat(number, solves, minutes=15, opens=None):
    opens = OPENINGS[number] if opens is None else opens
    rows = [(problem, "AC", opens + 60 * minutes * (at + 1)) for at, problem in enumerate(ROUNDS[number][:solves])]
    return rows or [(ROUNDS[number][0], "WA", opens + 60)]


def marked(number, solves, opens):
    return [(f"round{number + 1}", "started", opens), *sat(number, solves, opens=opens)]


def outcomes(*people):
    return outcomes_of(JUDGE, history(*people))


@pytest.mark.parametrize("solves", [1, 2, 4, 5])
def test_performance_matches_quadrature_where_no_pace_is_known(solves):
    c, levels = JUDGE.coefficients, np.linspace(-11, 11, 4001)
    chance = (1 - c.contest_slip) * expit(
        c.contest_slope * (levels[:, None] - DIFFICULTY[ROUNDS[0]] - c.contest_handicap)
    )
    density = np.where(np.arange(5) < solves, chance, 1 - chance).prod(axis=1)
    level = np.average(levels, weights=density * norm.pdf(levels, DIFFICULTY[ROUNDS[0]].mean(), c.member_sd))
    # The performance is the difficulty that someone of this level solves half the time, in any form.
    difficulties, form = np.linspace(-8, 8, 1601), norm.ppf((np.arange(199) + 0.5) / 199) * c.form
    gaps = level + form - difficulties[:, None] - c.contest_handicap
    exact = difficulties[np.argmin(np.abs((1 - c.contest_slip) * expit(c.contest_slope * gaps).mean(axis=1) - 0.5))]
    assert outcomes(sat(0, solves, minutes=0.1)).performance[0] == pytest.approx(exact, abs=0.07)  # half the rounding


def test_more_solves_and_quicker_ones_perform_better():
    assert (np.diff(outcomes(*(sat(0, solves) for solves in range(6))).performance) > 0).all()
    assert (np.diff(outcomes(*(sat(0, 3, minutes) for minutes in (35, 20, 10))).performance) > 0).all()


@given(st.integers(-4, 4), st.integers(0, 5), st.integers(0, 5))
def test_performance_ignores_the_history_and_the_forecast_ignores_the_result(level, solves, other_solves):
    practice, afterwards = session(near(level, 10)), sat(1, other_solves)
    found = outcomes(practice + sat(0, solves), sat(0, solves), practice + sat(0, other_solves) + afterwards)
    assert found.solved.tolist()[:3] == [solves, solves, other_solves]
    assert found.performance[0] == pytest.approx(found.performance[1])
    assert found.expected[0] == pytest.approx(found.expected[2])
    assert np.isnan(found.expected[1])


def test_the_forecast_uses_the_same_weeks_earlier_work():
    earlier = [*session(near(2, 4), start=LATER - 5 * HOUR, apart=HOUR), *marked(0, 4, LATER)]
    found = outcomes(earlier + marked(1, 0, LATER + 3 * HOUR))
    skill = rate(JUDGE, earlier)
    gap = JUDGE.gap(JUDGE.difficulty._make(np.repeat(each, 5) for each in skill[:2]), np.full(5, LATER), ROUNDS[1])
    assert found.expected[1] == pytest.approx(mean_contest_chance(JUDGE.coefficients, gap).sum())


def test_a_marked_contest_counts_as_a_live_one_within_its_hours():
    late = [(ROUNDS[0][3], "AC", LATER + 2 * HOUR)]
    found = outcomes(sat(0, 3), marked(0, 3, LATER) + late, sat(0, 3, opens=LATER), [("round1", "started", LATER)])
    assert (found.user.tolist(), found.solved.tolist(), found.is_virtual.tolist()) == ([0, 1], [3, 3], [False, True])
    assert found.performance[0] == pytest.approx(found.performance[1])
    assert np.ptp(rate(JUDGE, sat(0, 3), marked(0, 3, LATER)).mean) < 1e-9


def test_a_second_sitting_counts_only_what_was_left_and_help_is_no_solve():
    again = [*marked(0, 4, LATER), (ROUNDS[0][3], "helped", LATER + DAY)]
    assert outcomes(sat(0, 2) + again).solved.tolist() == [2, 1]
