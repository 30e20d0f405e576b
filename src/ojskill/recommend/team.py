"""The chance that anyone on a team solves a problem."""

import numpy as np
from scipy.special import ndtr, ndtri

from ojskill.data import Floats
from ojskill.model.normal import NODES, WEIGHTS

# It has the best likelihood on trios of entrants in Codeforces contests; see `benchmarks/teams.py`.
CORRELATION = 0.1


def team_chance(chances: Floats, correlation: float = CORRELATION) -> Floats:
    """For each column of `chances`, the chance that at least one member succeeds, each working alone.

    What trips one member tends to trip the others, so their outcomes share a standard normal z (a Gaussian copula):

        1 - E[ product over members of  Phi((sqrt(r) z - Phi^-1(chance)) / sqrt(1 - r)) ]
    """
    shared = np.sqrt(correlation) * NODES
    all_fail = ndtr((shared - ndtri(chances)[..., None]) / np.sqrt(1 - correlation)).prod(axis=0) @ WEIGHTS
    return np.asarray(np.maximum(1 - all_fail, chances.max(axis=0)))  # the quadrature may fall short by a hair
