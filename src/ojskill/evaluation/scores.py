"""Measures of agreement, and the rows of the report card that hold them."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import mannwhitneyu, spearmanr

from ojskill.data import Bools, Floats

Measure = Callable[[Floats, NDArray[Any]], float]

_LEAST_PROBABILITY = 1e-4  # no forecast is taken as surer than this, so that one miss cannot decide a log loss
_BANDS = 10


class Row(NamedTuple):
    test: str
    group: str  # which of the test's cases
    method: str
    measure: str
    value: float
    cases: int


def spearman(estimate: Floats, truth: Floats) -> float:
    """The correlation of the ranks; NaN if either side is constant."""
    if np.ptp(estimate) == 0 or np.ptp(truth) == 0:
        return np.nan
    return float(spearmanr(estimate, truth).statistic)


def mean_error(estimate: Floats, truth: Floats) -> float:
    return float(np.abs(estimate - truth).mean())


def log_error(estimate: Floats, truth: Floats) -> float:
    """The mean of |log(estimate / truth)|; 0.69 is a factor of two."""
    return mean_error(np.log(estimate), np.log(truth))


def log_loss(forecast: Floats, happened: Bools) -> float:
    """The mean of -log(the probability that was given to what happened)."""
    return float(
        -np.log(np.where(happened, forecast, 1 - forecast).clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)).mean()
    )


def auc(score: Floats, happened: Bools) -> float:
    """The chance that a success has a higher score than a failure, with ties as half; NaN without both."""
    if happened.all() or not happened.any():
        return np.nan
    wins = mannwhitneyu(score[happened], score[~happened], method="asymptotic").statistic
    return float(wins / (happened.sum() * (~happened).sum()))


def hits(scores: Floats, solved: Bools, later: Bools, picks: int) -> int:
    """How many of each user's best-scored unsolved problems they went on to solve. All are (user, problem)."""
    best = np.argsort(np.where(solved, np.inf, -scores), axis=1, kind="stable")[:, :picks]
    return int(np.take_along_axis(later, best, axis=1).sum())


def compare(
    test: str, estimates: Mapping[str, Floats], truth: NDArray[Any], measures: Mapping[str, Measure]
) -> Iterator[Row]:
    """Yield each measure of each method. Within a group, every method is scored on the same cases.

    An estimate is NaN where its method has none. Group "all" holds the methods that rate every case. If some do not,
    group "sample" holds every method, on the cases that all of them rate.
    """
    rated = {method: ~np.isnan(estimate) for method, estimate in estimates.items()}
    groups = {"all": np.ones(len(truth), dtype=bool), "sample": np.logical_and.reduce(list(rated.values()))}
    if groups["sample"].all() or not groups["sample"].any():
        del groups["sample"]
    for group, cases in groups.items():
        for method, estimate in estimates.items():
            if rated[method][cases].all():
                for name, measure in measures.items():
                    yield Row(test, group, method, name, measure(estimate[cases], truth[cases]), int(cases.sum()))


def by_band(test: str, method: str, probability: Floats, outcomes: Mapping[str, NDArray[Any]]) -> Iterator[Row]:
    """The mean of each outcome in each tenth of the probability's range. An unknown outcome is NaN."""
    band = np.minimum((probability * _BANDS).astype(int), _BANDS - 1)
    for step in np.unique(band):
        for name, outcome in outcomes.items():
            if len(known := outcome[(band == step) & ~np.isnan(outcome)]):
                group = f"{step / _BANDS:.0%} to {(step + 1) / _BANDS:.0%}"
                yield Row(test, group, method, name, float(known.mean()), len(known))
