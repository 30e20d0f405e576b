"""The curve of time to solve: what it means, its density and inverse, and learning it from censored spells."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from ojskill.model.normal import Normal
from ojskill.model.tracker.forecasts import length_errors
from ojskill.model.tracker.learning import learn
from ojskill.model.tracker.model import Coefficients, minutes_to_solve, solve_density, solved_within
from ojskill.model.tracker.spells import Spells

CURVE = ["insight_slope", "thinking_minutes", "speed_slope", "time_slope"]
GAPS, MINUTES = np.meshgrid(np.linspace(-4, 4, 9), [5.0, 30, 120, 200])


def scaled(factors):
    usual = Coefficients()
    return replace(usual, **{name: getattr(usual, name) * by for name, by in zip(CURVE, factors, strict=True)})


curves = st.tuples(*[st.floats(0.5, 2)] * len(CURVE)).map(scaled)


@given(curves)
def test_the_chance_is_one_half_at_zero_gap_and_two_hours(c):
    assert solved_within(c, np.zeros(1), np.log(120)) == pytest.approx(0.5)


@given(curves)
def test_the_chance_rises_with_skill_and_with_time(c):
    chance = solved_within(c, GAPS, np.log(MINUTES))
    assert (np.diff(chance, axis=0) > 0).all()
    assert (np.diff(chance, axis=1) > 0).all()


@given(curves)
def test_the_density_matches_finite_differences(c):
    later, earlier = (solved_within(c, GAPS, np.log(MINUTES) + nudge) for nudge in (1e-4, -1e-4))
    assert solve_density(c, GAPS, np.log(MINUTES)) == pytest.approx((later - earlier) / 2e-4, rel=1e-4, abs=1e-11)


@given(curves)
def test_minutes_to_solve_inverts_the_chance_and_is_infinite_beyond_its_limit(c):
    assert minutes_to_solve(c, GAPS, solved_within(c, GAPS, np.log(MINUTES))) == pytest.approx(MINUTES, rel=1e-5)
    limit = solved_within(c, GAPS, np.inf)
    assert np.isposinf(minutes_to_solve(c, GAPS, (1 + limit) / 2)).all()


def log_minutes_needed(truth, gap, rng):
    """Some people never find a way, and the others take a log-logistic time."""
    insight = -np.log(
        2 * stats.fisk.cdf(120, truth.time_slope, scale=truth.coding_minutes + truth.thinking_minutes) - 1
    )
    finds_a_way = rng.logistic(size=len(gap)) < insight + truth.insight_slope * gap
    median = truth.coding_minutes + truth.thinking_minutes * np.exp(-truth.speed_slope * gap)
    return np.log(median) + rng.logistic(size=len(gap)) / truth.time_slope, finds_a_way


def censored_spells(truth, count, rng):
    gap, allowed = rng.normal(0, 1.5, count), np.log(rng.uniform(10, 120, count))
    needed, finds_a_way = log_minutes_needed(truth, gap, rng)
    finished = finds_a_way & (needed < allowed)
    assert 0.2 < finished.mean() < 0.5
    return lambda c: np.log(np.where(finished, solve_density(c, gap, needed), 1 - solved_within(c, gap, allowed)))


@pytest.mark.parametrize("factors", [(1.4, 0.7, 1.3, 0.75), (0.7, 1.3, 0.7, 1.35)])
def test_learning_recovers_the_curve_from_censored_spells(factors):
    truth, start, rng = scaled(factors), Coefficients(), np.random.default_rng(0)
    learned = [learn(censored_spells(truth, 20_000, rng), start, CURVE) for _ in range(8)]
    errors = np.log([[getattr(c, name) / getattr(truth, name) for name in CURVE] for c in learned])
    assert (stats.sem(errors) < 0.02).all(), "too noisy to expose a bias"
    assert (np.abs(errors.mean(axis=0)) < 4 * stats.sem(errors)).all()
    assert replace(learned[0], **{name: getattr(start, name) for name in CURVE}) == start


@pytest.mark.parametrize("seed", range(3))
def test_censored_spells_show_each_problems_length_and_leave_the_others_alone(seed):
    c, rng, length = Coefficients(), np.random.default_rng(seed), np.array([-0.5, 0, 0.5])
    problem = np.repeat(np.arange(3), 2000)
    gap, allowed = rng.normal(1, 1.5, len(problem)), rng.uniform(10, 120, len(problem))
    needed, finds_a_way = log_minutes_needed(c, gap, rng)
    minutes = np.exp(needed + length[problem])
    spells = Spells(
        0 * problem, problem, 0 * gap, allowed, np.where(finds_a_way & (minutes < allowed), minutes, np.inf)
    )
    found = length_errors(c, spells, Normal(gap, 0 * gap), np.zeros(4))
    assert found == pytest.approx([*length, 0], abs=0.1)  # about four standard errors
