"""The normal priors of the users' and the problems' terms, whose means and scales are learned."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ojskill.data import Floats
from ojskill.model.joint.blocks import Blocks
from ojskill.model.joint.terms import ACTIVITY, DIFFICULTY, SKILL, TASTE, TASTES

# The starting guess of each scale, in logits, counts as this many observed users or problems.
GUESS_WEIGHT = 4.0

# Skill, care, activity, appetite, taste. Without ceilings, users who follow a strict rule drive scales
# to infinity. Activity's is low on purpose: where few problems are tried, a logit of activity stands in
# for a logit of skill, and real users were ranked worse when it was left free.
_USER_GUESS = np.array([2.0, 0.4, 1.0, 0.3, *[0.1] * TASTES])
_USER_CEILING = np.array([6.0, 2.0, 1.0, 1.0, *[8.0] * TASTES])

# Difficulty, trap, fame, style. Style's scale stays 1, since taste's scale does the same job.
_PROBLEM_GUESS = np.array([2.5, 0.5, 1.0, *[1.0] * TASTES])
_PROBLEM_CEILING = np.array([7.0, 2.0, 3.0, *[1.0] * TASTES])
_PROBLEM_FLOOR = np.array([0.0, 0.0, 0.0, *[1.0] * TASTES])

# Normal priors of mean skill, and of activity's intercept and slope on skill. Most problems go untried.
_SKILL_MEAN_SD = 1.5
_ACTIVITY_GUESS, _ACTIVITY_SD = np.array([-1.0, 0.0]), np.array([1.0, 0.15])

# The prior of the shared coefficients. Rows: first try, in contest, shown.
COEFFICIENT_GUESS = np.array([[0.0, 0.3, 0.3, 0.3], [-1.0, 1.0, 1.0, 0.5], [-1.5, 0.5, 0.0, 0.0]])
COEFFICIENT_SD = np.array([2.0, 0.5, 0.5, 0.5])


@dataclass(frozen=True)
class Population:
    """Terms are independent Normal(mean, scale), except that activity's mean rises by `slope` per skill."""

    mean: Floats
    scale: Floats
    slope: float = 0.0

    @classmethod
    def guess_users(cls) -> Self:
        mean = np.zeros(len(_USER_GUESS))
        mean[ACTIVITY] = _ACTIVITY_GUESS[0]
        return cls(mean, _USER_GUESS)

    @classmethod
    def start_users(cls, taste_scale: float) -> Self:
        """A taste that starts near zero never grows, while one that finds no use shrinks."""
        return cls(cls.guess_users().mean, np.append(_USER_GUESS[:TASTE], [taste_scale] * TASTES))

    @classmethod
    def guess_problems(cls) -> Self:
        return cls(np.zeros(len(_PROBLEM_GUESS)), _PROBLEM_GUESS)

    @property
    def is_steepest(self) -> bool:
        """Whether these problems' difficulties spread as far as they may, which makes chance nearly a step."""
        return bool(self.scale[DIFFICULTY] >= _PROBLEM_CEILING[DIFFICULTY])

    def _residuals(self) -> Floats:
        """The matrix that turns deviations from the mean into independent ones."""
        matrix = np.eye(len(self.mean))
        matrix[ACTIVITY, SKILL] = -self.slope
        return matrix

    @property
    def precision(self) -> Floats:
        whitening = self._residuals() / self.scale[:, None]
        return np.asarray(whitening.T @ whitening)

    def score(self, terms: Floats) -> Floats:
        """The gradient of the log-density at each row."""
        return np.asarray((self.mean - terms) @ self.precision)

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        independent = rng.standard_normal((count, len(self.mean))) * self.scale
        return np.ascontiguousarray(self.mean + np.linalg.solve(self._residuals(), independent.T).T)

    def _scales(self, blocks: Blocks, guess: Floats, weight: float) -> Floats:
        """scale^2 = (sum of E[residual^2] + weight * guess^2) / (blocks + weight)."""
        residuals = self._residuals()
        squares = np.diag(residuals @ _second_moments(blocks, self.mean) @ residuals.T)
        return np.asarray(np.sqrt((squares + weight * guess**2) / (len(blocks) + weight)))

    def refit_users(self, users: Blocks) -> Self:
        """One EM step. Only skill and activity have a mean: any other would repeat a problem term."""
        count, total = len(users), users.mean.sum(axis=0)
        moments = _second_moments(users, np.zeros_like(self.mean))
        gram = np.array([[count, total[SKILL]], [total[SKILL], moments[SKILL, SKILL]]])
        products = np.array([total[ACTIVITY], moments[SKILL, ACTIVITY]])
        ridge = np.diag((self.scale[ACTIVITY] / _ACTIVITY_SD) ** 2)
        intercept, slope = np.linalg.solve(gram + ridge, products + ridge @ _ACTIVITY_GUESS)
        mean = np.zeros_like(self.mean)
        mean[SKILL] = total[SKILL] / (count + (self.scale[SKILL] / _SKILL_MEAN_SD) ** 2)
        mean[ACTIVITY] = intercept + slope * mean[SKILL]
        centred = replace(self, mean=mean, slope=float(slope))
        return replace(centred, scale=np.minimum(centred._scales(users, _USER_GUESS, GUESS_WEIGHT), _USER_CEILING))

    def refit_problems(self, problems: Blocks, users: int) -> Self:
        """One EM step. With few users, each block's small error would outweigh its evidence, so the guess holds."""
        scale = self._scales(problems, _PROBLEM_GUESS, GUESS_WEIGHT + 2 * len(problems) / users)
        return replace(self, scale=np.clip(scale, _PROBLEM_FLOOR, _PROBLEM_CEILING))


def _second_moments(blocks: Blocks, centre: Floats) -> Floats:
    """The sum over blocks of E[(x - centre)(x - centre)']."""
    offsets = blocks.mean - centre
    return np.asarray(offsets.T @ offsets + np.tensordot(blocks.factor, blocks.factor, axes=([0, 2], [0, 2])))
