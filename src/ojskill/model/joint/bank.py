"""What the joint model learned of the problems and of the judge, with none of its users."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import NormalDist
from types import SimpleNamespace
from typing import Self

import numpy as np

from ojskill.data import Bools, Dataset, Floats, Ints
from ojskill.model.joint.layout import Layout
from ojskill.model.joint.model import PROBLEM_TERMS, Values
from ojskill.model.joint.scale import Scale
from ojskill.model.normal import Normal


@dataclass(frozen=True)
class Bank:
    """Terms go by their names in `model`, and are in logits."""

    layout: Layout
    problems: Mapping[str, Normal]
    ties: Floats  # a square root of the correlations between each problem's terms, as (problem, term, term)
    coefficients: Mapping[str, float]
    sds: Mapping[str, float]  # of each user's and problem's term, over the population
    mean_skill: float
    scale: Scale
    label_used: Bools  # of each problem
    shows_failures: bool  # of the log that was fitted
    shared_doubt: float = 0.0  # the variance of a shift of all skills against all difficulties
    widening: float = 1.0  # by which the fit's own variances of the difficulties were multiplied
    seen_until: float = -np.inf  # a log up to this time may have gone into it, beside any history that it comes with

    @property
    def difficulty(self) -> Normal:
        return self.problems["difficulty"]

    def readings(self, labels: Floats) -> Normal:
        """What each label says of its difficulty; NaN where it has none that was used."""
        mean = np.where(self.label_used, self.scale.to_logits(labels), np.nan)
        return Normal(mean, np.full(len(labels), self.scale.label_noise**2))

    def values(self, users: Mapping[str, Floats], problems: Ints, far: Bools | np.bool_) -> Values:
        """For `model`'s functions, with each problem at its mean. `users` has each term for each pair."""
        terms = {name: normal.mean[problems] for name, normal in self.problems.items()}
        return SimpleNamespace(**self.coefficients, **users, **terms, far=far)

    def quantiles(self, level: Normal, probabilities: Floats) -> Floats:
        """In points, including the doubt about which logit belongs to which points."""
        z = np.array([NormalDist().inv_cdf(probability) for probability in probabilities])
        sd = np.sqrt(level.variance + self.scale.variance_at(level.mean))
        return self.scale.to_points(level.mean[..., None] + sd[..., None] * z)

    def extended(self, positions: Ints, data: Dataset) -> Self:
        """For a larger catalogue that holds these problems at `positions`.

        A new problem's terms are as the population has them, but that a label gives its difficulty, give or take the
        label noise.
        """
        size, label = len(data.catalogue), data.catalogue.label
        problems = {name: Normal(np.zeros(size), np.full(size, self.sds[name] ** 2)) for name in self.problems}
        used, difficulty = ~np.isnan(label + self.scale.label_noise), problems["difficulty"]
        difficulty.mean[used], difficulty.variance[used] = self.scale.to_logits(label[used]), self.scale.label_noise**2
        for name, (mean, variance) in problems.items():
            mean[positions], variance[positions] = self.problems[name]
        used[positions] = self.label_used
        ties = untied(size)
        ties[positions] = self.ties
        return replace(
            self, layout=self.layout.extended(positions, data), problems=problems, ties=ties, label_used=used
        )


def untied(problems: int) -> Floats:
    return np.tile(np.eye(len(PROBLEM_TERMS), dtype=np.float32), (problems, 1, 1))
