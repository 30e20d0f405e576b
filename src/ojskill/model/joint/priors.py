"""The priors of one side's blocks: learned from the blocks themselves, or given."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ojskill.data import Floats
from ojskill.model.joint.model import CEILING, GUESS_WEIGHT, SHARED_TERMS, Term
from ojskill.model.tracker import Normal

PINNED = 1e-8  # the prior variance of a term that must not move


@dataclass(frozen=True)
class Given:
    """Independent normals, as (block, term) or anything that broadcasts to it."""

    normal: Normal
    is_given = True

    def at(self, blocks: Normal) -> tuple[Normal, float]:
        """The prior, and the log density of whatever was learned to get it."""
        return self.normal, 0.0


@dataclass(frozen=True)
class Learned:
    terms: Sequence[Term]
    is_given = False

    def at(self, blocks: Normal) -> tuple[Normal, float]:
        """The population that makes these blocks most likely. With n blocks and w = GUESS_WEIGHT:

        mean skill = sum of skills / (n + 1)
        sd^2       = (sum of E[(term - mean)^2] + mean^2 + w * guess^2) / (n + w), up to its ceiling
        """
        count, guess = len(blocks.mean), np.array([term.guess for term in self.terms])
        mean = np.array([term.name == "skill" for term in self.terms]) * blocks.mean.sum(axis=0) / (count + 1)
        squares = ((blocks.mean - mean) ** 2 + blocks.variance).sum(axis=0) + mean**2 + GUESS_WEIGHT * guess**2
        family = np.unique([term.family or term.name for term in self.terms], return_inverse=True)[1]
        pooled = (np.bincount(family, squares) / np.bincount(family))[family] / (count + GUESS_WEIGHT)
        variance = np.where([term.learned for term in self.terms], np.minimum(pooled, (CEILING * guess) ** 2), guess**2)
        of_guesses = GUESS_WEIGHT * (np.log(variance) + guess**2 / variance)
        return Normal(mean, variance), float(-np.sum(of_guesses + mean**2 / variance) / 2)


Prior = Given | Learned

_SHARED_MEANS, _SHARED_SDS = np.array(list(SHARED_TERMS.values())).T
SHARED_PRIOR = Given(Normal(_SHARED_MEANS, _SHARED_SDS**2))


def pinned(values: Floats) -> Normal:
    return Normal(values, np.full(values.shape, PINNED))
