"""The priors of one facet's blocks: learned from the blocks themselves, or given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ojskill.data import Floats
from ojskill.model.joint.model import CEILING, GUESS_WEIGHT, SHARED_TERMS, Term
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
        """The population that makes these blocks most likely. With n blocks and w = GUESS_WEIGHT:

        mean skill = sum of skills / (n + 1)
        sd^2       = (sum of E[(term - mean)^2] + mean^2 + w * guess^2) / (n + w), within its limits
        """
        count, guess = len(blocks.mean), np.array([term.guess for term in self.terms])
        found = blocks.mean - self.centre
        mean = np.array([term.name == "skill" for term in self.terms]) * found.sum(axis=0) / (count + 1)
        squares = ((found - mean) ** 2 + blocks.variance).sum(axis=0) + mean**2 + GUESS_WEIGHT * guess**2
        family = np.unique([term.family or term.name for term in self.terms], return_inverse=True)[1]
        pooled = (np.bincount(family, squares) / np.bincount(family))[family] / (count + GUESS_WEIGHT)
        limited = np.clip(pooled, np.square([term.least for term in self.terms]), (CEILING * guess) ** 2)
        variance = np.where([term.learned for term in self.terms], limited, guess**2)
        of_guesses = GUESS_WEIGHT * (np.log(variance) + guess**2 / variance)
        return MultivariateNormal.independent(self.centre + mean, variance), float(
            -np.sum(of_guesses + mean**2 / variance) / 2
        )


Prior = FixedPrior | LearnedPrior

SHARED_MEANS, SHARED_SDS = np.array(list(SHARED_TERMS.values())).T
SHARED_PRIOR = FixedPrior(MultivariateNormal.independent(SHARED_MEANS, SHARED_SDS**2))
