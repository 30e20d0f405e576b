"""The population of a fit's users, as the tracker rates them."""

from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from ojskill.data import Floats
from ojskill.model.joint.scale import Scale
from ojskill.model.normal import Normal

_DRAWS = 1000
_SLICES = 51  # of equal probability, that stand for one user's posterior; they put its sd within 1%


class Population(NamedTuple):
    """How the users' skills are spread, in logits. It outlives the users, so that a bank has one too."""

    median: float
    spread: float  # half the range of the middle 68%, which is the sd if skills are normal
    known_users: float  # how many exactly known skills would tell as much

    @classmethod
    def of(cls, skill: Normal) -> Self:
        """Describe the mixture of the users' posteriors, since their medians alone would lie too close together.

        Each user counts as known by 1 - their variance / spread^2.
        """
        slices = skill.mean[:, None] + np.sqrt(skill.variance)[:, None] * normal_scores(_SLICES)
        low, median, high = np.quantile(slices, [NormalDist().cdf(z) for z in (-1, 0, 1)]).tolist()
        spread = (high - low) / 2
        return cls(median, spread, float(np.maximum(1 - skill.variance / spread**2, 0).sum()))

    def skills(self, count: int) -> Floats:
        return self.median + self.spread * normal_scores(count)

    def draws(self, scale: Scale) -> dict[str, Floats]:
        """Draw the median and the spread in points, as (1, draw). With n = known users + 1, their variances are

        spread^2 / n + that of the scale itself,   and 1 / (2 n) for the spread's logarithm.
        """
        noise = np.random.default_rng(0).standard_normal((2, 1, _DRAWS // 2))
        of_median, of_spread = np.concatenate([noise, -noise], axis=-1)
        count = self.known_users + 1
        median = self.median + of_median * np.sqrt(self.spread**2 / count + scale.variance_at(np.array(self.median)))
        spread = self.spread * np.exp(of_spread / np.sqrt(2 * count))
        return {"skill_location": scale.to_points(median), "skill_scale": scale.spread_in_points(median, spread)}


def normal_scores(count: int) -> Floats:
    """Give the middles of `count` equally likely slices of a standard normal."""
    return np.array([NormalDist().inv_cdf((at + 0.5) / count) for at in range(count)])
