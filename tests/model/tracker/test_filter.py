"""The filter against quadrature of the documented formulas, on a fine grid and with a normal walk."""

import numpy as np
import pytest
from scipy import integrate, stats

from ojskill.model.tracker import model
from ojskill.model.tracker.events import SHORTEST_FAILURE
from tests.model.tracker.people import (
    DAY,
    DIFFICULTY,
    HOUR,
    MONDAY,
    ROUND,
    ROUND_OPENS,
    history,
    near,
    rate,
    session,
    tracker,
)

logistic = stats.logistic.cdf

LEVEL = np.round(8 * DIFFICULTY) / 8  # the filter rounds difficulties to an eighth, and these lose nothing by it
SKILL = np.linspace(-11, 11, 1101)
TWO_YEARS = 104 * 7 * DAY
LATER = ROUND_OPENS + TWO_YEARS
CONTEST = [(ROUND[1], "AC", ROUND_OPENS + 30), (ROUND[2], "AC", ROUND_OPENS + 60)]  # too quick to have a pace


def gap(problem):
    return np.minimum(SKILL - LEVEL[problem], model.EASIEST_GAP)


def prior(c):
    beginners = stats.norm.pdf(SKILL, c.beginner_mean, model.BEGINNER_SD)
    return c.beginner_share * beginners + (1 - c.beginner_share) * stats.norm.pdf(SKILL, c.member_mean, c.member_sd)


def after_the_contest(c):
    chance = (1 - c.contest_slip) * logistic(c.contest_slope * (SKILL - LEVEL[ROUND, None] - c.contest_handicap))
    on_the_day = stats.bernoulli.pmf([[0], [1], [1], [0], [0]], chance).prod(axis=0)
    form = stats.norm.pdf(SKILL[:, None], SKILL, c.form)
    return prior(c) * (on_the_day @ form) / form.sum(axis=0)


def two_years_on(c, belief):
    years = integrate.quad(lambda age: 1 + c.early_walk * np.exp(-age), 0, TWO_YEARS / DAY / 365.25)[0]
    return belief @ stats.norm.pdf(SKILL[:, None], SKILL, c.drift * np.sqrt(years))


def blurred(c, likelihood):
    """For each skill, the mean likelihood of a practice level that is off by an uneven Laplace error."""
    above, below = c.overstatement, c.understatement
    error = stats.laplace_asymmetric(kappa=np.sqrt(below / above), scale=np.sqrt(above * below))
    density = error.pdf(SKILL[:, None] - SKILL)
    return likelihood @ density / density.sum(axis=0)


def first_try(c, problem, accepted):
    return stats.bernoulli.pmf(accepted, logistic(gap(problem) + c.first_try_intercept)) ** c.first_try_weight


def solve(c, problem):
    with_help = model.HELP / (1 + (gap(problem).clip(max=0) / model.HELP_REACH) ** 2)
    return with_help + logistic(gap(problem) + c.reach) ** c.reach_weight


def within(c, problem, minutes):
    insight = -np.log(2 * stats.fisk.cdf(120, c.time_slope, scale=c.coding_minutes + c.thinking_minutes) - 1)
    median = c.coding_minutes + c.thinking_minutes * np.exp(-c.speed_slope * gap(problem))
    return logistic(insight + c.insight_slope * gap(problem)) * stats.fisk.cdf(minutes, c.time_slope, scale=median)


def assert_rated_as(belief, judge, rows):
    mean, found = np.average(SKILL, weights=belief), rate(judge, rows)
    assert found.mean[0] == pytest.approx(mean, abs=0.02)
    variance = np.average((SKILL - mean) ** 2, weights=belief)
    assert found.variance[0] == pytest.approx(variance, rel=0.03)


def test_a_contest_alone():
    judge = tracker(LEVEL)
    assert_rated_as(after_the_contest(judge.coefficients), judge, CONTEST)


def test_a_contest_and_two_years_later_a_solve_at_the_second_try_and_a_problem_given_up():
    judge, (solved, dropped) = tracker(LEVEL), (near(1)[0], near(-2)[0])
    c = judge.coefficients
    rows = [*CONTEST, (solved, "WA", LATER), (solved, "AC", LATER + 60), (dropped, "WA", LATER + HOUR)]
    practice = first_try(c, solved, False) * solve(c, solved) * first_try(c, dropped, False)
    practice *= logistic(model.EASIEST_GAP - gap(dropped)) ** c.give_up_weight
    assert_rated_as(two_years_on(c, after_the_contest(c)) * blurred(c, practice), judge, rows)


@pytest.mark.parametrize("understatement", [0.4, 1.5])
@pytest.mark.parametrize(("verdict", "level"), [("AC", 3), ("WA", -3)])
def test_much_practice_is_blurred_by_one_uneven_error(understatement, verdict, level):
    judge, problems = tracker(LEVEL, understatement=understatement), near(level, 12)
    c = judge.coefficients
    practice = np.prod([first_try(c, problem, verdict == "AC") for problem in problems], axis=0)
    for problem in problems:
        practice *= (
            solve(c, problem) if verdict == "AC" else logistic(model.EASIEST_GAP - gap(problem)) ** c.give_up_weight
        )
    rows = CONTEST + session(problems, verdict, start=ROUND_OPENS + 6 * HOUR, apart=4 * HOUR)
    belief = after_the_contest(c) * blurred(c, practice)
    assert_rated_as(belief, judge, rows)


@pytest.mark.parametrize("minutes", [3, 44, 73, 120, 600])
def test_an_attempt_that_was_given_up_is_a_test_of_its_minutes(minutes):
    judge, problem = tracker(LEVEL), near(-2)[0]
    c, rows = judge.coefficients, [(problem, "started", LATER), (problem, "gave-up", LATER + 60 * minutes)]
    log_minutes = np.log(np.clip(minutes, SHORTEST_FAILURE, 120)) - c.length_slope * LEVEL[problem]
    counted = np.exp(model.LOG_MINUTES[np.abs(model.LOG_MINUTES - log_minutes).argmin()])
    assert_rated_as(two_years_on(c, after_the_contest(c)) * (1 - within(c, problem, counted)), judge, CONTEST + rows)


@pytest.mark.parametrize("minutes", 120 * np.exp([-2, -1]))  # which are not rounded
def test_an_attempt_that_was_solved_is_a_test_of_its_minutes_and_its_first_try_is_practice(minutes):
    judge, problem = tracker(LEVEL), near(1)[0]
    c, rows = judge.coefficients, [(problem, "started", LATER), (problem, "AC", LATER + 60 * minutes)]
    just_then = within(c, problem, 1.001 * minutes) - within(c, problem, 0.999 * minutes)
    belief = two_years_on(c, after_the_contest(c)) * just_then * blurred(c, first_try(c, problem, True))
    assert_rated_as(belief, judge, CONTEST + rows)


def crowd(seed, users=12):
    rng, people = np.random.default_rng(seed), []
    for _ in range(users):
        times = MONDAY + np.cumsum(rng.choice([900, 3000, 2 * DAY], 25))
        practice = zip(rng.choice(near(-1, 200), 25), rng.choice(["AC", "AC", "WA"], 25), times, strict=True)
        people.append([*practice, *session(ROUND[: rng.integers(1, 4)], start=ROUND_OPENS + 700, apart=1300)])
    return history(*people)


def test_a_week_of_progress_is_the_rating_of_the_history_up_to_then():
    judge, whole = tracker(count_weight=0.05), crowd(1, users=3)
    weeks = judge.follow(whole).weeks()
    assert len(weeks.user) > 9
    for user, time, mean in zip(weeks.user, weeks.time, weeks.skill.mean, strict=True):
        assert judge.follow(whole.until(time)).ratings().mean[user] == pytest.approx(mean)
