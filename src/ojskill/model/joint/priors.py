"""The priors of one facet's blocks: learned from the blocks themselves, or given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ojskill.data import Floats
from ojskill.model.joint.model import GUESS_WEIGHT, log_prior_of_sd
from ojskill.model.joint.terms import SHARED_TERMS, Term
from ojskill.model.normal import Normal

PINNED = 1e-8  # the prior variance of a term that must not move


class MultivariateNormal(NamedTuple):
    """A normal distribution of each block's terms. The arrays lack the first axis if all blocks share one."""

    mean: Floats  # as (block, term)
    precision: Floats  # as (block, term, term)

    @classmethod
    def independent(cls, mean: Floats, variance: Floats) -> Self:
        return cls(mean, np.eye(variance.shape[-1]) / variance[..., None])


@dataclass(frozen=True)
class FixedPrior:
    distribution: MultivariateNormal

    def at(self, blocks: Normal) -> tuple[MultivariateNormal, float]:
        """Return the prior, and the log density of its learned parameters, of which this one has none."""
        return self.distribution, 0.0


@dataclass(frozen=True)
class LearnedPrior:
    terms: Sequence[Term]
    centre: Floats | float = 0.0  # the part of each block's prior mean that is not learned

    def at(self, blocks: Normal) -> tuple[MultivariateNormal, float]:
        """Return the most probable population given these blocks, and the log prior of its parameters.

        With n blocks, w = GUESS_WEIGHT and S = sum of E[(term - mean)^2] + mean^2 + w * guess^2:

            mean skill = sum of skills / (n + 1)
            variance   = the positive root v of  w * v^2 / guess^2 + n * v = S
        """
        count, guess = len(blocks.mean), np.array([term.guess for term in self.terms])
        found = blocks.mean - self.centre
        mean = np.array([term.name == "skill" for term in self.terms]) * found.sum(axis=0) / (count + 1)
        squares = ((found - mean) ** 2 + blocks.variance).sum(axis=0) + mean**2 + GUESS_WEIGHT * guess**2
        family = np.unique([term.family or term.name for term in self.terms], return_inverse=True)[1]
        pooled = (np.bincount(family, squares) / np.bincount(family))[family]
        root = 2 * pooled / (count + np.sqrt(count**2 + 4 * GUESS_WEIGHT * pooled / guess**2))
        variance = np.where([term.learned for term in self.terms], root, guess**2)
        log_prior = log_prior_of_sd(np.sqrt(variance), guess) - float(np.sum(mean**2 / variance) / 2)
        return MultivariateNormal.independent(self.centre + mean, variance), log_prior


Prior = FixedPrior | LearnedPrior

SHARED_MEANS, SHARED_SDS = np.array(list(SHARED_TERMS.values())).T
