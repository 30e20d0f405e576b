"""The filter against a direct sum over paths, its gradient against finite differences, and the events that it reads."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from ojskill.assemble import catalogue_of
from ojskill.model.normal import Normal
from ojskill.model.tracker.events import Kind, events_of
from ojskill.model.tracker.learning import Lesson
from ojskill.records import Problems
from tests.model.tracker.people import (
    CATALOGUE,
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


def test_two_weeks_match_quadrature_of_the_documented_formulas():
    """A contest, and two years later a solve at the second try and a problem given up."""
    judge, (solved, dropped) = tracker(), (near(1)[0], near(-2)[0])
    c, later = judge.coefficients, ROUND_OPENS + 104 * 7 * DAY
    rows = [(ROUND[1], "AC", ROUND_OPENS + 30), (ROUND[2], "AC", ROUND_OPENS + 60)]  # too quick to have a pace
    rows += [(solved, "WA", later), (solved, "AC", later + 60), (dropped, "WA", later + HOUR)]

    skill = np.linspace(-11, 11, 1500)
    then = 0.8 * stats.norm.pdf(skill, c.beginner_mean, 1.5) + 0.2 * stats.norm.pdf(skill, 0, 1)
    for at, problem in enumerate(ROUND):
        chance = (1 - c.contest_slip) * logistic(c.contest_slope * (skill - DIFFICULTY[problem]) - 1)
        then *= chance if at in (1, 2) else 1 - chance
    now = then @ stats.norm.pdf(skill[:, None], skill, c.drift * np.sqrt(104 * 7 / 365.25))
    for problem in (solved, dropped):
        gap = np.minimum(skill - DIFFICULTY[problem], 3)
        now *= logistic(-gap - c.first_try_intercept) ** c.first_try_weight
    now *= (0.003 + logistic(np.minimum(skill - DIFFICULTY[solved], 3) + c.reach)) ** c.reach_weight
    now *= logistic(-np.minimum(skill - DIFFICULTY[dropped] - 3, 0)) ** c.give_up_weight
    mean = np.average(skill, weights=now)

    found = rate(judge, rows)
    assert found.mean[0] == pytest.approx(mean, abs=0.04)  # difficulties are rounded to an eighth
    assert found.variance[0] == pytest.approx(np.average((skill - mean) ** 2, weights=now), rel=0.03)


def crowd(seed, users=12):
    rng, people = np.random.default_rng(seed), []
    for _ in range(users):
        times = MONDAY + np.cumsum(rng.choice([900, 3000, 2 * DAY], 25))
        practice = zip(rng.choice(near(-1, 200), 25), rng.choice(["AC", "AC", "WA"], 25), times, strict=True)
        people.append([*practice, *session(ROUND[: rng.integers(1, 4)], start=ROUND_OPENS + 700, apart=1300)])
    return history(*people)


@pytest.mark.parametrize("marked_by", ["contests", "practice", "teacher"])
def test_the_gradient_matches_finite_differences(marked_by):
    judge = tracker(count_weight=0.05, try_share=0.2)
    teacher = Normal(np.linspace(-2, 1, 12), np.full(12, 0.3)) if marked_by == "teacher" else None
    lesson, c = Lesson(judge.replay(crowd(0)), DIFFICULTY, teacher), judge.coefficients
    lesson = lesson.from_practice() if marked_by == "practice" else lesson
    nudged = [c._replace(**{name: value + 1e-6}) for name, value in c._asdict().items()]
    value, changes = lesson.gradient(c, nudged)
    expected = np.array([lesson.likelihood(there)[0] - value for there in nudged])
    assert np.count_nonzero(np.abs(expected) > 1e-9) >= 15
    assert changes == pytest.approx(expected, rel=0.02, abs=1e-9)


def test_a_week_of_progress_is_the_rating_of_the_history_up_to_then():
    judge, whole = tracker(count_weight=0.05), crowd(1, users=3)
    weeks = judge.follow(whole).weeks()
    assert len(weeks.user) > 9
    for user, time, mean, solved in zip(weeks.user, weeks.time, weeks.skill.mean, weeks.solved, strict=True):
        past = whole.until(time)
        assert judge.follow(past).ratings().mean[user] == pytest.approx(mean)
        assert past.solved_counts()[user] == solved


def kinds(rows, catalogue=CATALOGUE):
    events = events_of(history(rows, catalogue=catalogue), tracker(catalogue).contests)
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
