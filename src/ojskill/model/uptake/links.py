"""Three ways to hold a problem-by-problem matrix L without storing its cells.

Sums use `einsum`, not BLAS, whose rounding depends on the number of threads.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ojskill.data import Floats, Ints


class Link(Protocol):
    def spread(self, sources: Ints, weight: Floats) -> Floats:
        """Give the sum over s of weight[s] * L[sources[s], j], for every problem j."""

    def towards(self, sources: Ints, problem: int) -> Floats:
        """Give L[sources, problem]."""


@dataclass(frozen=True)
class Neighbours:
    """L[i, targets[i, k]] = strength[i, k], and 0 elsewhere."""

    targets: Ints
    strength: Floats

    def spread(self, sources: Ints, weight: Floats) -> Floats:
        shares = weight[:, None] * self.strength[sources]
        return np.bincount(self.targets[sources].ravel(), shares.ravel(), len(self.targets)).astype(float)

    def towards(self, sources: Ints, problem: int) -> Floats:
        return np.asarray(self.strength[sources].sum(axis=1, where=self.targets[sources] == problem))


@dataclass(frozen=True)
class Factors:
    """L[i, j] = vectors[i] . vectors[j]."""

    vectors: Floats

    def spread(self, sources: Ints, weight: Floats) -> Floats:
        return self._against(self.vectors, np.einsum("s,sk->k", weight, self.vectors[sources]))

    def towards(self, sources: Ints, problem: int) -> Floats:
        return self._against(self.vectors[sources], self.vectors[problem])

    @staticmethod
    def _against(rows: Floats, vector: Floats) -> Floats:
        return np.asarray(np.einsum("jk,k->j", rows, vector))


@dataclass(frozen=True)
class Blocks:
    """L[i, j] = 1 if the two problems are in one block. Block 0 holds those that are in none."""

    block: Ints

    def spread(self, sources: Ints, weight: Floats) -> Floats:
        totals = np.bincount(self.block[sources], weight, self.block.max(initial=0) + 1).astype(float)
        totals[0] = 0
        return totals[self.block]

    def towards(self, sources: Ints, problem: int) -> Floats:
        return np.where(self.block[sources] == self.block[problem], float(self.block[problem] > 0), 0.0)
