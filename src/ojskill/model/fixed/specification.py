"""What is fitted: solves counted per distinct label, the two models, and their priors.

    try_rate[i] ~ Beta(try_alpha, try_beta)
    skill[i]    ~ Cauchy(skill_location, skill_scale)
    P(i solved j) = try_rate[i] * F(steepness * (skill[i] - label[j]))

Under `irt`, F is logistic and the steepness is `slope`. Under `normal`, F is Phi and it is 1 / `noise`.
Both models are Sho Iizuka's (https://github.com/arosh/performance-estimation).
"""

from enum import IntEnum
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit, ndtr, ndtri

from ojskill.data import Floats, History

Model = Literal["irt", "normal"]
PriorName = Literal["default", "published"]

ALPHA, BETA, LOCATION, SCALE, STEEPNESS = range(5)
"""Places in a vector of shared parameters. The sampler moves the logarithm of all but the location."""

TENFOLD_ODDS = 400.0
"""Points for tenfold odds, when the labels are all equal and so give no scale."""


class Family(IntEnum):
    FIXED = 0
    NORMAL = 1  # of the logarithm, for a positive parameter
    CAUCHY = 2  # cut off at zero, for a positive parameter


class Prior(NamedTuple):
    family: Family
    centre: float
    width: float = 0.0


class Priors(NamedTuple):
    shared: tuple[Prior, Prior, Prior, Prior, Prior]
    normal_skills: bool = False  # skill[i] ~ Normal(skill_location, skill_scale), in place of Cauchy


class Counts(NamedTuple):
    """All that the likelihood needs of the data."""

    labels: Floats  # distinct, increasing
    problems: Floats  # with each label
    solved: Floats  # (label, user)


def count_solves(label: Floats, history: History) -> Counts:
    """Count solves per distinct label, leaving out the problems that have none."""
    labels, problems = np.unique(label[~np.isnan(label)], return_counts=True)
    counted = history.solved & ~np.isnan(label)[history.problem]
    cell = np.searchsorted(labels, label)[history.problem[counted]] * len(history) + history.user[counted]
    solved = np.bincount(cell, minlength=len(labels) * len(history)).reshape(len(labels), len(history))
    return Counts(labels.astype(float), problems.astype(float), solved.astype(float))


def shared_names(model: Model) -> tuple[str, ...]:
    return "try_alpha", "try_beta", "skill_location", "skill_scale", "slope" if model == "irt" else "noise"


def steepness(model: Model, slope_or_noise: Floats) -> Floats:
    """The steepness for a slope or a noise; the same map leads back."""
    return slope_or_noise if model == "irt" else 1 / slope_or_noise


def chance(model: Model, advantage: Floats) -> Floats:
    """F(advantage), where advantage = steepness * (skill - label)."""
    return np.asarray(expit(advantage) if model == "irt" else ndtr(advantage))


def advantage_for(model: Model, odds: float) -> float:
    """The advantage at which a try succeeds with these odds."""
    return float(np.log(odds) if model == "irt" else ndtri(odds / (1 + odds)))


def centre_and_spread(counts: Counts) -> tuple[float, float]:
    """The mean and standard deviation of the labels."""
    if len(counts.labels) == 1:
        return float(counts.labels[0]), TENFOLD_ODDS
    centre = np.average(counts.labels, weights=counts.problems)
    return float(centre), float(np.average((counts.labels - centre) ** 2, weights=counts.problems) ** 0.5)


def default_priors(model: Model, counts: Counts) -> Priors:
    """Weak priors in units of the labels' spread: a positive parameter is known to a factor of about 7.

    They centre on uniform try rates, on half of the skills within half a spread of the mean label,
    and on twentyfold odds for each spread.
    """
    centre, spread = centre_and_spread(counts)
    if len(counts.labels) == 1:
        steep = Prior(Family.FIXED, advantage_for(model, 10) / TENFOLD_ODDS)
    else:
        steep = Prior(Family.NORMAL, advantage_for(model, 20) / spread, 1)
    shape = Prior(Family.NORMAL, 1, 1)
    location, scale = Prior(Family.NORMAL, centre, 2 * spread), Prior(Family.NORMAL, spread / 2, 1)
    return Priors((shape, shape, location, scale, steep))


PUBLISHED_PRIORS = {
    "irt": Priors(
        (
            Prior(Family.CAUCHY, 0, 2),
            Prior(Family.CAUCHY, 0, 0.64),
            Prior(Family.CAUCHY, 455, 25),
            Prior(Family.CAUCHY, 0, 140),
            Prior(Family.CAUCHY, 0.0133, 0.00003),
        )
    ),
    "normal": Priors(
        (
            Prior(Family.FIXED, 1),
            Prior(Family.FIXED, 1),
            Prior(Family.FIXED, 650),
            Prior(Family.FIXED, 550),
            Prior(Family.CAUCHY, 0, 1 / 100),  # the inverse of a half-Cauchy(0, 100) noise
        ),
        normal_skills=True,
    ),
}
"""Sho Iizuka's priors, in the points of AOJ-ICPC."""
