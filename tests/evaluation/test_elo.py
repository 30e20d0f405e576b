"""The Elo rival, against one person rated by hand and against the chances that drew the results."""

import math
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from scipy.special import expit

from ojskill.evaluation import elo
from ojskill.evaluation.scores import log_loss
from ojskill.model.tracker.events import Events, Kind

WEEK, TUESDAY = 7 * 86_400, 1_704_153_600
USERS, WEEKS, PROBLEMS = 60, 24, 5  # the last is the number in each week's contest


def season(seed):
    """Shuffled results of users who enter half of the weekly contests, with the labels and the true chances."""
    rng = np.random.default_rng(seed)
    skill, label = rng.normal(1500, 300, USERS), rng.normal(1500, 400, WEEKS * PROBLEMS)
    entered = np.repeat(rng.random((USERS, WEEKS)) < 0.5, PROBLEMS, axis=1)
    user, problem = rng.permutation(np.argwhere(entered)).T
    chance = 0.95 * expit((skill[user] - label[problem]) / 170)
    kind = np.where(rng.random(len(user)) < chance, Kind.SCORED, Kind.MISSED)
    time = TUESDAY + problem // PROBLEMS * WEEK + rng.uniform(0, 7200, len(user))
    return Events(user, problem, kind, time, np.full(len(user), np.nan)), label, chance


def test_replay_matches_each_user_rated_by_hand():
    results, label, _ = season(0)
    label = (label - 1500) / 400
    settings = elo.Settings(start=-0.5, start_variance=2, weekly_variance=0.03, slope=1.7, gain=0.2, slip=0.1)
    found, chances = elo.replay(elo.periods_of(results, label), USERS, settings)
    expected = []
    for user in range(USERS):
        own = results[results.user == user]
        rating, variance, last = -0.5, 2, min(own.problem) // PROBLEMS
        for week, rows in groupby(sorted(zip(own.problem, own.kind, strict=True)), lambda row: row[0] // PROBLEMS):
            variance, last, surprise, information = variance + 0.03 * (week - last), week, 0, 0
            for problem, kind in rows:
                gap = rating - 1.7 * label[problem]
                expected.append(0.9 / (1 + math.exp(-(gap + 0.2) / math.sqrt(1 + 3 * variance / math.pi**2))))
                surprise += (kind == Kind.SCORED) - 1 / (1 + math.exp(-gap))
                information += 1 / (2 + 2 * math.cosh(gap))
            variance /= 1 + variance * information
            rating += variance * surprise
        assert (found.rating[user], found.variance[user]) == pytest.approx((rating, variance))
    assert sorted(chances) == pytest.approx(sorted(expected))


@pytest.mark.parametrize("seed", range(3))
def test_tuned_it_forecasts_nearly_as_well_as_the_true_chances(seed):
    results, label, chance = season(seed)
    later = results.time > TUESDAY + 16 * WEEK
    forecast, scored = elo.forecast(results[~later], results[later], label, USERS), results.kind[later] == Kind.SCORED
    assert log_loss(forecast, scored) < log_loss(chance[later], scored) + 0.04


def test_the_results_that_are_asked_about_move_no_forecast_unless_they_are_leaked():
    results, label, _ = season(0)
    later = results.time > TUESDAY + 8 * WEEK
    missed = replace(results, kind=np.where(later, Kind.MISSED, results.kind))

    def forecasts(shown):
        return [elo.forecast(each[shown], each[later], label, USERS).tolist() for each in (results, missed)]

    assert np.array_equal(*forecasts(~later))
    assert not np.array_equal(*forecasts(results.time < TUESDAY + 10 * WEEK))
