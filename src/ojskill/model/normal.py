"""Normal distributions, many at a time."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from ojskill.data import Bools, Floats, Ints

NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(24)
"""The nodes and weights of Gauss-Hermite quadrature against the standard normal."""
WEIGHTS /= WEIGHTS.sum()


class Normal(NamedTuple):
    mean: Floats
    variance: Floats

    def at(self, positions: Ints | Bools | slice) -> Self:
        return type(self)(self.mean[positions], self.variance[positions])

    def minus(self, other: "Normal") -> Self:
        """The difference of independent variables."""
        return type(self)(self.mean - other.mean, self.variance + other.variance)

    def expectation(self, function: Callable[[Floats], Floats]) -> Floats:
        """E[function(x)]. The function is given an array with one more axis, at the end, for the nodes."""
        return np.asarray(function(self.mean[..., None] + np.sqrt(self.variance)[..., None] * NODES) @ WEIGHTS)
