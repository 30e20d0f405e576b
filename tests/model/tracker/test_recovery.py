"""Skills, minutes, contest chances and topics against simulated truth."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from ojskill.data import History
from ojskill.fits.fitting import fit_posterior
from ojskill.model.composed.simulation import simulate
from ojskill.model.tracker import Tags
from ojskill.model.tracker.events import Kind, events_of

INTERVAL = np.array([0.025, 0.5, 0.975])


def fit(data):
    """As the product fits, which is with one thread for BLAS."""
    return fit_posterior(data, model="joint")


def solves_alone(data):
    history = data.history.keep(data.history.solved)
    return replace(data, history=History.of(history.users, history.user, history.problem, has_verdict=False))


# Users, problems, settings, whether only the solves are kept, and how many judges.
WORLDS = {
    "users who improve": (300, 200, {"growth_mean": 100, "growth_scale": 80}, False, 2),
    "users who go easiest-first": (300, 200, {"strict_share": 1}, False, 2),
    "solves alone": (300, 200, {}, True, 2),
    "a club of ten": (10, 100, {}, False, 20),
}


def errors_of(judge, data):
    """Of each user's interval and estimate, as (low, middle, high)."""
    return fit(data).skill(INTERVAL).T - judge.skill


@pytest.mark.parametrize("world", WORLDS)
def test_intervals_hold_the_truth_with_a_small_bias(world):
    users, problems, settings, bare, judges = WORLDS[world]
    errors = []
    for seed in range(judges):
        judge = simulate(users=users, problems=problems, seed=seed, settings=settings)
        errors.append(errors_of(judge, solves_alone(judge.data) if bare else judge.data))
    low, middle, high = np.hstack(errors)
    assert 0.90 <= np.mean((low < 0) & (high > 0)) <= 0.995
    assert abs(middle.mean()) < 0.6 * np.mean(high - low) / 3.92  # in reported sd


@cache
def habits_and_errors(count, **settings):
    judges = [simulate(users=300, problems=200, seed=seed, settings=settings) for seed in range(count)]
    return np.hstack([judge.habit for judge in judges]), np.hstack([errors_of(judge, judge.data) for judge in judges])


MIXED = {"count": 4, "editorial_share": 0.3, "marking_share": 0.3}


@pytest.mark.parametrize(
    ("habit", "settings"),
    [("editorials", MIXED), ("marks", MIXED), ("plain", {"count": 2, "growth_mean": 400})],
    ids=["who read editorials", "who mark", "who gain 400 points"],
)
def test_intervals_hold_the_truth_for_users(habit, settings):
    habits, errors = habits_and_errors(**settings)
    low, _, high = errors[:, habits == habit]
    assert len(low) > 300, "too few to tell 88% from 95%"
    assert np.mean((low < 0) & (high > 0)) >= 0.88


@pytest.fixture(scope="module")
def judge():
    return simulate(users=200, problems=400, seed=7, settings={"topic_scale": 240, "live_share": 0.6})


@pytest.fixture(scope="module")
def posterior(judge):
    return fit(judge.data)


def test_times_and_failures_narrow_what_solves_alone_leave_wide(judge, posterior):
    whole, bare = (
        np.median(np.ptp(posterior.score(data.history).skill(INTERVAL), axis=1))
        for data in (judge.data, solves_alone(judge.data))
    )
    assert bare > 1.5 * whole


@pytest.fixture(scope="module")
def strangers_and_events():
    settings = {"live_share": 0.6, "growth_mean": 0, "marking_share": 0.3}
    whole = simulate(users=500, problems=200, seed=8, settings=settings).data
    strangers = whole.history.select(np.arange(250, 500))
    scored = fit(replace(whole, history=whole.history.select(np.arange(250)))).score(strangers)
    return scored, events_of(strangers, scored.tracker.contests)


def test_contest_chances_are_calibrated_for_strangers(strangers_and_events):
    scored, events = strangers_and_events
    trials = events[events.in_contest]
    chance = scored.contest_chance(trials.user, trials.problem)
    for fifth in np.array_split(np.argsort(chance), 5):
        assert chance[fifth].mean() == pytest.approx(np.mean(trials.kind[fifth] == Kind.SCORED), abs=0.06)


def test_minutes_are_calibrated_for_the_attempts_of_strangers(strangers_and_events):
    scored, events = strangers_and_events
    solves = events[events.paced & (events.kind == Kind.ATTEMPT_SOLVED)]
    minutes = scored.minutes(solves.user, solves.problem)
    for third in np.array_split(np.argsort(minutes), 3):
        assert np.mean(solves.minutes[third] < minutes[third]) == pytest.approx(0.5, abs=0.1)


def test_the_contest_chance_is_one_half_at_the_contest_level(posterior):
    difficulty, problems = posterior.difficulty(INTERVAL)[:, 1], np.arange(len(posterior.tracker.length))
    for user, level in enumerate(posterior.contest_level()[:20]):
        chance = posterior.contest_chance(np.full(len(problems), user), problems)
        assert np.interp(-0.5, *np.array(sorted(zip(-chance, difficulty, strict=True))).T) == pytest.approx(
            level, abs=15
        )


def offsets(judge, posterior):
    tags = Tags.of(judge.data.catalogue.tags)
    found = posterior.tracker.follow(judge.data.history).topics(tags).from_skill(np.array([0.025, 0.5, 0.975]))
    low, median, high = np.moveaxis(np.nan_to_num(found), -1, 0)
    truth = judge.shared["slope"] * np.column_stack([judge.topic_offset[name] for name in tags.names])
    return median, (low > 0) | (high < 0), truth


def test_a_named_topic_is_nearly_always_on_the_right_side(judge, posterior):
    mean, named, truth = offsets(judge, posterior)
    assert np.corrcoef(mean.ravel(), truth.ravel())[0, 1] > 0.5
    assert named.sum() >= 20, "too few are named to tell a rate of 95%"
    assert np.mean(np.sign(mean[named]) == np.sign(truth[named])) > 0.95


def test_hardly_any_topic_is_named_where_there_are_none():
    judge = simulate(users=200, problems=200, seed=9, settings={"topic_scale": 0, "live_share": 0.6})
    assert offsets(judge, fit(judge.data))[1].mean() < 0.005


def test_a_large_judge_is_studied_in_part_and_rated_in_batches(judge, posterior, monkeypatch):
    monkeypatch.setattr("ojskill.model.tracker.tracker._BATCH_ENTRIES", 2000)
    monkeypatch.setattr("ojskill.model.tracker.fitting._STUDIED_ENTRIES", 8000)
    assert len(judge.data.history.problem) > 8000
    whole = posterior.skill(INTERVAL)
    assert posterior.score(judge.data.history).skill(INTERVAL) == pytest.approx(whole)
    assert np.corrcoef(fit(judge.data).skill(INTERVAL)[:, 1], whole[:, 1])[0, 1] > 0.99
