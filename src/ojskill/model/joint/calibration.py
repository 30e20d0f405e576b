"""The calibration: what the joint model learned about the problems and the judge. It holds no users."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from ojskill.data import Bools, Dataset, Floats, Ints
from ojskill.model.joint.layout import Layout
from ojskill.model.joint.scale import Scale
from ojskill.model.joint.terms import PROBLEM_TERMS
from ojskill.model.normal import Normal


class CourseReading(NamedTuple):
    """Whether a log was fitted as a course."""

    is_course: bool = False
    is_guess: bool = False  # the log was too small to tell

    @property
    def kept(self) -> bool | None:
        """What a refit follows. A guess is made again, since the log may have grown."""
        return None if self.is_guess else self.is_course


@dataclass(frozen=True)
class Calibration:
    """Each term is in logits, and has the name that `model` gives it."""

    layout: Layout
    problems: Mapping[str, Normal]
    correlation_root: Floats  # a square root of each problem's correlation matrix, as (problem, term, term)
    coefficients: Mapping[str, float]
    sds: Mapping[str, float]  # of each user's and problem's term, over the population
    mean_skill: float
    scale: Scale
    label_used: Bools  # of each problem
    shift_variance: float = 0.0  # the variance of a shift of all skills against all difficulties
    widening: float = 1.0  # the factor by which the variational variances of the difficulties were multiplied
    seen_until: float = -np.inf  # the fit may have seen submissions up to this time that its history lacks
    reading: CourseReading = CourseReading()  # noqa: RUF009

    @property
    def difficulty(self) -> Normal:
        return self.problems["difficulty"]

    def label_logits(self, labels: Floats) -> Normal:
        """Convert each label to a measurement of its difficulty. The mean is NaN where the fit used no label."""
        mean = np.where(self.label_used, self.scale.to_logits(labels), np.nan)
        return Normal(mean, np.full(len(labels), self.scale.label_noise**2))

    def quantiles(self, level: Normal, probabilities: Floats) -> Floats:
        """Give the quantiles of a level in points. They include the uncertainty of the map from logits to points."""
        z = np.array([NormalDist().inv_cdf(probability) for probability in probabilities])
        sd = np.sqrt(level.variance + self.scale.variance_at(level.mean))
        return self.scale.to_points(level.mean[..., None] + sd[..., None] * z)

    def extended(self, positions: Ints, data: Dataset) -> Self:
        """Return the calibration of a larger catalogue, which holds these problems at `positions`.

        A new problem's terms get the population's distribution. If it has a label, its difficulty is centred there,
        with the label noise as its sd.
        """
        size, label = len(data.catalogue), data.catalogue.label
        problems = {name: Normal(np.zeros(size), np.full(size, self.sds[name] ** 2)) for name in self.problems}
        used, difficulty = ~np.isnan(label + self.scale.label_noise), problems["difficulty"]
        difficulty.mean[used], difficulty.variance[used] = self.scale.to_logits(label[used]), self.scale.label_noise**2
        for name, (mean, variance) in problems.items():
            mean[positions], variance[positions] = self.problems[name]
        used[positions] = self.label_used
        roots = uncorrelated(size)
        roots[positions] = self.correlation_root
        layout = self.layout.extended(positions, data)
        return replace(self, layout=layout, problems=problems, correlation_root=roots, label_used=used)


def uncorrelated(problems: int) -> Floats:
    return np.tile(np.eye(len(PROBLEM_TERMS), dtype=np.float32), (problems, 1, 1))
