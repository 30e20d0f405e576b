"""What the joint model learned of the problems and of the judge, with none of its users."""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import Self

import numpy as np

from ojskill.data import Catalogue, Floats, Ints
from ojskill.model.joint.blocks import Blocks, Widening
from ojskill.model.joint.evidence import Layout
from ojskill.model.joint.population import Population
from ojskill.model.joint.scale import Scale, plausible
from ojskill.model.joint.terms import DIFFICULTY, SKILL
from ojskill.model.tracker import Normal, Tracker


@dataclass(frozen=True)
class Bank:
    layout: Layout
    problems: Blocks  # by catalogue position
    problem_population: Population
    user_population: Population
    coefficients: Floats
    shows_failures: bool  # of the log that was fitted
    scale: Scale
    widening: Widening

    @cached_property
    def difficulty(self) -> Normal:
        """In logits."""
        prior = self.problem_population.scale[DIFFICULTY] ** 2
        variance = np.minimum(self.widening.difficulty * self.problems.variance(DIFFICULTY), prior)
        return Normal(self.problems.mean[:, DIFFICULTY], variance)

    def lasting_skill(self, users: Blocks) -> Normal:
        """The joint model's own skill of each block: one level for a whole history, which nobody is shown."""
        prior = self.user_population.scale[SKILL] ** 2
        return Normal(users.mean[:, SKILL], np.minimum(self.widening.skill * users.variance(SKILL), prior))

    def readings(self, labels: Floats) -> Normal:
        """What each label says of its difficulty; NaN where there is none, or the labels did not set the scale."""
        noise = self.scale.label_noise
        return Normal(self.scale.to_logits(plausible(labels)) + 0 * noise, np.full(len(labels), noise**2))

    def untaught_tracker(self) -> Tracker:
        members = self.user_population
        return Tracker.untaught(self.difficulty, self.layout.contests, members.mean[SKILL], members.scale[SKILL])

    def quantiles(self, level: Normal, probabilities: Floats) -> Floats:
        """In points, including the doubt about which logit belongs to which points."""
        z = np.array([NormalDist().inv_cdf(probability) for probability in probabilities])
        sd = np.sqrt(level.variance + self.scale.variance_at(level.mean))
        return self.scale.to_points(level.mean[..., None] + sd[..., None] * z)

    def extended(self, positions: Ints, catalogue: Catalogue) -> Self:
        """For a larger catalogue that holds these problems at `positions`. All the others must have labels.

        A new problem's difficulty is its label's reading, give or take the label noise, and its other terms
        are as the prior has them. It joins the contest of any older problem that shares its contest's name.
        """
        new = np.ones(len(catalogue), dtype=bool)
        new[positions] = False
        scales = np.tile(self.problem_population.scale, (len(catalogue), 1))
        scales[:, DIFFICULTY] = self.scale.label_noise
        mean, factor = np.zeros(scales.shape), scales[:, :, None] * np.eye(scales.shape[1])
        mean[new, DIFFICULTY] = self.scale.to_logits(catalogue.label[new])
        mean[positions], factor[positions] = self.problems.mean, self.problems.factor
        return replace(self, layout=self.layout.extended(positions, catalogue), problems=Blocks(mean, factor))
