"""An Elo rating as a rival for forecasting contests. Each problem is an opponent, whose rating is its label.

It takes Glicko's steps, which are large for a newcomer or after a long absence, and small for a regular entrant.
"""

from typing import NamedTuple

import numpy as np
from scipy import optimize
from scipy.special import expit

from ojskill.common.constants import WEEK, YEAR
from ojskill.data import Bools, Floats, Ints
from ojskill.model.tracker.events import Events, Kind, week_of

_HALF_LIFE = YEAR / 4  # of a result's weight in tuning, since labels drift. It forecasts better than a longer one
_LEAST_CHANCE = 1e-9


class Settings(NamedTuple):
    """Ratings are in logits, and labels in standard deviations from their mean."""

    start: float = 0.0
    start_variance: float = 1.0
    weekly_variance: float = 0.01
    slope: float = 2.0  # logits for each unit of label
    gain: float = 0.0  # how much better an entrant does than their rating says, as when most are improving
    slip: float = 0.02  # the chance of missing even an easy problem

    def chance(self, rating: Floats, variance: Floats, label: Floats) -> Floats:
        """(1 - slip) * logistic((rating + gain - slope * label) / sqrt(1 + 3 * variance / pi^2))."""
        gap = rating + self.gain - self.slope * label
        return np.asarray((1 - self.slip) * expit(gap / np.sqrt(1 + 3 * variance / np.pi**2)))


_BOUNDS = [(-10, 10), (0.01, 25), (0, 1), (0, 20), (-2, 2), (1e-4, 0.3)]
_UNITS = np.array([1, 1, 0.01, 1, 1, 0.05])  # of the search, in which each setting matters about alike


class Ratings(NamedTuple):
    """An entry for each user."""

    rating: Floats
    variance: Floats
    week: Floats  # of their last contest; NaN if they have had none

    def variance_in(self, user: Ints, week: Floats, settings: Settings) -> Floats:
        return np.asarray(self.variance[user] + settings.weekly_variance * np.nan_to_num(week - self.week[user]))


class Period(NamedTuple):
    """The results of every user's nth week of contests. Users are independent, so they are rated together."""

    user: Ints
    week: Floats
    label: Floats
    scored: Bools


def periods_of(results: Events, label: Floats) -> list[Period]:
    week = week_of(results.time)
    weeks, of = np.unique(np.c_[results.user, week], axis=0, return_inverse=True)
    nth = (np.arange(len(weeks)) - np.searchsorted(weeks[:, 0], weeks[:, 0]))[of]
    columns = results.user, week, label[results.problem], results.kind == Kind.SCORED
    return [Period(*(column[nth == n] for column in columns)) for n in range(nth.max() + 1)]


def replay(periods: list[Period], users: int, settings: Settings) -> tuple[Ratings, Floats]:
    """Return the final ratings, and the chance that each result had beforehand.

    With p = logistic(rating - slope * label) for each of a week's problems, that week gives

        variance <- 1 / (1 / variance + sum of p * (1 - p))
        rating   <- rating + variance * sum of (scored - p)
    """
    now = Ratings(*(np.full(users, value, float) for value in (settings.start, settings.start_variance, np.nan)))
    chances = []
    for user, week, label, scored in periods:
        rating, variance = now.rating[user], now.variance_in(user, week, settings)
        chances.append(settings.chance(rating, variance, label))
        p = expit(rating - settings.slope * label)
        variance = 1 / (1 / variance + np.bincount(user, p * (1 - p))[user])
        now.rating[user] = rating + variance * np.bincount(user, scored - p)[user]
        now.variance[user], now.week[user] = variance, week
    return now, np.concatenate(chances)


def tuned(periods: list[Period], users: int) -> Settings:
    """The settings that best forecast each week's results from the weeks before it."""
    _, week, _, scored = map(np.concatenate, zip(*periods, strict=True))
    weight = 0.5 ** ((week.max() - week) * WEEK / _HALF_LIFE)

    def loss(x: Floats) -> float:
        chance = replay(periods, users, Settings(*x * _UNITS))[1]
        return float(-np.average(np.log(np.where(scored, chance, 1 - chance) + _LEAST_CHANCE), weights=weight))

    found = optimize.minimize(loss, Settings() / _UNITS, method="L-BFGS-B", bounds=_BOUNDS / _UNITS[:, None])
    return Settings(*found.x * _UNITS)


def forecast(results: Events, asked: Events, label: Floats, users: int) -> Floats:
    """The chance of a solve in each of the `asked` cases, as of the last of the `results`."""
    seen = label[results.problem]
    label = (label - seen.mean()) / (seen.std() or 1)
    periods = periods_of(results, label)
    settings = tuned(periods, users)
    ratings, _ = replay(periods, users, settings)
    variance = ratings.variance_in(asked.user, week_of(results.time.max(keepdims=True)), settings)
    return settings.chance(ratings.rating[asked.user], variance, label[asked.problem])
