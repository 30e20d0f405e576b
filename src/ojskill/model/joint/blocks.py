"""Normal distributions with a block per user or per problem, and the fixed draws that average over them."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from ojskill.data import Floats, Ints
from ojskill.model.joint.terms import USER_TERMS

FULL_DRAWS = 2 * USER_TERMS
_ROTATIONS = 127  # a prime, so that blocks meet all combinations of rotation and problem draw


@dataclass(frozen=True)
class Blocks:
    """Block i is Normal(mean[i], factor[i] @ factor[i]'), with factor[i] upper triangular."""

    mean: Floats
    factor: Floats

    def __len__(self) -> int:
        return len(self.mean)

    def __getitem__(self, rows: Ints | slice) -> "Blocks":
        return Blocks(self.mean[rows], self.factor[rows])

    def rounded(self, precision: type[np.floating[Any]] = np.float32) -> "Blocks":
        """By default as a fit file holds them, so that a fit gives the same answers before and after saving."""
        return Blocks(*(array.astype(precision).astype(float) for array in (self.mean, self.factor)))

    def variance(self, term: int) -> Floats:
        return np.asarray(np.einsum("ik,ik->i", self.factor[:, term], self.factor[:, term]))

    def marginal(self, term: int) -> tuple[Floats, Floats]:
        return self.mean[:, term], self.variance(term)


@dataclass(frozen=True)
class Widening:
    """What the blocks' variances leave out; `response` measures it."""

    skill: float = 1.0  # factor on a block's variance
    difficulty: float = 1.0
    common_skill: float = 0.0  # variance of a shift of all skills together, in logits


@cache
def sigma_points(seed: int | tuple[int, ...]) -> Floats:
    """Sets of standard normal "draws", as (set, draw, term), whose first three moments are exact.

    Each set is the axes of a random rotation, in both directions, at radius sqrt(terms). A draw
    and its mirror image are neighbours, so that any even number of leading draws has mean zero.
    """
    rng = np.random.default_rng(seed)
    axes, triangle = np.linalg.qr(rng.standard_normal((_ROTATIONS, USER_TERMS, USER_TERMS)))
    axes = axes * np.sign(np.diagonal(triangle, axis1=1, axis2=2))[:, None] * np.sqrt(USER_TERMS)
    return np.stack([axes, -axes], axis=2).reshape(_ROTATIONS, FULL_DRAWS, USER_TERMS)
