"""Estimating each problem's traits from a log, in time and memory that grow with the solves.

The constants are round figures, and are not tuned. Each fit learns how much every signal weighs, which
makes up for a rough choice here.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh

from ojskill.common.constants import DAY
from ojskill.data import Catalogue, Floats, History, Ints
from ojskill.model.uptake.order import Order
from ojskill.model.uptake.traits import FACTOR_UNIT, SHARE_UNIT, Traits

_FACTORS, _FOLLOWERS = 16, 24  # a budget of about a hundred bytes a problem, in a bank
_STEPS_AHEAD = 10  # solves, about a sitting or two

# Each of these keeps a problem with few solvers from seeming well known.
_IMAGINED_SOLVERS = 0.2
_IMAGINED_FOLLOWERS = 5
_IMAGINED_MASS = 0.03  # of the mean problem's
_IMAGINED_LENGTH = 0.05

# Half-lives are shares of the log's solves, not days, so they suit a term's club and a decade's judge alike.
_POPULARITY_HALF_LIVES = (np.inf, 0.1, 0.02)
_LINK_HALF_LIFE = 0.2


def estimate_traits(catalogue: Catalogue, history: History, order: Order, until: float = np.inf) -> Traits:
    """Only the solves up to `until` count."""
    count = len(catalogue)
    solves = history.first_solves(history.solved & ~(history.solve_time > until))
    staleness = _staleness(solves.solve_time)
    solvers = [np.bincount(solves.problem, 0.5 ** (staleness / life), count) for life in _POPULARITY_HALF_LIVES]
    freshness = 0.5 ** (staleness / _LINK_HALF_LIFE)
    followers, share = _followers(solves, freshness, count)
    return Traits(
        popularity=np.log(np.column_stack(solvers) + _IMAGINED_SOLVERS).astype(np.float32),
        factors=np.round(FACTOR_UNIT * _factors(solves, freshness, count)).astype(np.int8),
        followers=followers.astype(np.min_scalar_type(count)),
        follower_share=np.round(SHARE_UNIT * np.sqrt(share)).astype(np.uint8),
        released=np.floor(history.debuts(catalogue) / DAY).astype(np.float32),
        observed=(solvers[0] > 0).astype(np.int8),
        order=order,
    )


def _staleness(times: Floats) -> Floats:
    """Give the share of all solves that came after each one. Solves without a time count as the oldest."""
    _, which, counts = np.unique(np.nan_to_num(times, nan=-np.inf), return_inverse=True, return_counts=True)
    return (1 - np.cumsum(counts) / len(times))[which]


def _followers(solves: History, freshness: Floats, count: int) -> tuple[Ints, Floats]:
    """Find the problems most often solved soon after each one, and their shares of all that followed it.

    A solve of j that comes d solves after one of i adds freshness / d to the pair (i, j).
    """
    order = np.lexsort((solves.solve_time, solves.user))
    problem, time, weight = solves.problem[order], solves.solve_time[order], freshness[order]
    pairs = sparse.csr_array((count, count))
    for d in range(1, _STEPS_AHEAD + 1):
        first = np.flatnonzero((solves.user[d:] == solves.user[:-d]) & (time[d:] > time[:-d]))
        cells = problem[first], problem[first + d]
        pairs = pairs + sparse.csr_array((weight[first + d] / d, cells), (count, count))

    followers, share = np.zeros((count, _FOLLOWERS), dtype=int), np.zeros((count, _FOLLOWERS))
    for row in np.flatnonzero(np.diff(pairs.indptr)):
        span = slice(pairs.indptr[row], pairs.indptr[row + 1])
        amount = pairs.data[span]
        best = np.argsort(-amount, kind="stable")[:_FOLLOWERS]
        followers[row, : len(best)] = pairs.indices[span][best]
        share[row, : len(best)] = amount[best] / (amount.sum() + _IMAGINED_FOLLOWERS)
    return followers, share


def _factors(solves: History, freshness: Floats, count: int) -> Floats:
    """Find a vector for each problem, such that dot products approximate how much two problems' solvers overlap.

    They are the leading eigenvectors of the cosine similarity between the columns of

        X[i, j] = freshness[i, j] / (solves of user i)^(1/4)

    less the direction of plain popularity. Rows are scaled to a length just under 1, which shrinks those of
    problems with few solvers.
    """
    value = freshness / np.diff(solves.start)[solves.user] ** 0.25
    mass = np.bincount(solves.problem, value**2, count)
    factors = np.zeros((count, _FACTORS))
    if not mass.any() or count == 1:
        return factors
    norm = np.sqrt(mass + _IMAGINED_MASS * mass[mass > 0].mean())
    matrix = sparse.csr_array((value / norm[solves.problem], solves.problem, solves.start), (len(solves), count))
    common = matrix.T @ np.ones(len(solves))
    common /= np.linalg.norm(common)

    def similarity_plus_identity(vector: Floats) -> Floats:
        """The identity changes no eigenvector. ARPACK needs it for a log of one user, whose similarity is zero."""
        product = matrix.T @ (matrix @ (vector - common * (common @ vector)))
        return np.asarray(product - common * (common @ product) + vector)

    operator = LinearOperator((count, count), similarity_plus_identity, dtype=float)
    values, vectors = eigsh(operator, min(_FACTORS, count - 1), tol=1 / FACTOR_UNIT, rng=0)
    leading = (vectors * np.sqrt(np.maximum(values - 1, 0)))[:, ::-1]
    factors[:, : leading.shape[1]] = leading / (np.linalg.norm(leading, axis=1, keepdims=True) + _IMAGINED_LENGTH)
    return factors
