"""Finding each standalone problem's neighbours: the problems that most often have the same users."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from ojskill.data import Floats, History, Ints
from ojskill.model.joint.layout import NEIGHBOURS, NO_NEIGHBOUR, Layout, touch_matrix
from ojskill.model.parallel import in_parallel

FOLDS = 5  # of the users; more folds would leave more of the log to each, but each costs a pass over all pairs
_PAIRS_AT_ONCE = 1_000_000


def find(layout: Layout, history: History) -> tuple[Layout, sparse.csr_array]:
    """Find neighbours for each standalone problem that has none. Return the layout, and `near` for these users.

    A rare problem's neighbours are whatever else its few solvers did, so those solvers would always be near it, and it
    would look easy. So each user's nearness goes by neighbours that were found without that user's fold.
    """
    touches, fold = touch_matrix(history, len(layout.contest)), np.arange(len(history)) % FOLDS
    parts = [touches[fold == each] for each in range(FOLDS)]
    by_problem = [part.T.tocsr() for part in parts]
    counts, users = np.array([part.sum(axis=0) for part in parts]), np.bincount(fold, minlength=FOLDS)
    wanting = np.flatnonzero(layout.standalone & (layout.neighbours == NO_NEIGHBOUR).all(axis=1) & counts.any(axis=0))

    def nearest_to(some: Ints) -> list[Ints]:
        """Find these problems' neighbours without each fold in turn, and then with all users."""
        shared = [(columns[some] @ part).toarray() for columns, part in zip(by_problem, parts, strict=True)]
        total, count = np.sum(shared, axis=0), counts.sum(axis=0)
        without = [_nearest(some, total - shared[at], count - counts[at], len(fold) - users[at]) for at in range(FOLDS)]
        return [*without, _nearest(some, total, count, len(fold))]

    neighbours = np.stack([layout.neighbours] * (FOLDS + 1))
    batches = np.array_split(wanting, len(wanting) * len(layout.contest) // _PAIRS_AT_ONCE + 1)
    for some, found in zip(batches, in_parallel(nearest_to, batches), strict=True):
        neighbours[:, some, : found[0].shape[1]] = found
    *without_fold, whole = (replace(layout, neighbours=each) for each in neighbours)
    near = sparse.vstack([each.near(part) for each, part in zip(without_fold, parts, strict=True)], format="csr")
    return whole, near[np.argsort(np.argsort(fold, kind="stable"))]


def _nearest(some: Ints, shared: Floats, counts: Floats, users: int) -> Ints:
    """Pick the nearest problems by s * log(s / e), where s users touched both and chance would give e."""
    log_counts = np.log(np.maximum(counts, 1))
    log_chance = log_counts[some, None] + log_counts - np.float32(np.log(max(users, 1)))
    remoteness = np.where(shared > 0, shared * (log_chance - np.log(np.maximum(shared, 1))), np.float32(np.inf))
    remoteness[np.arange(len(some)), some] = np.inf
    nearest = np.argpartition(remoteness, min(NEIGHBOURS, len(counts)) - 1, axis=1)[:, :NEIGHBOURS]
    return np.where(np.isfinite(np.take_along_axis(remoteness, nearest, 1)), nearest, NO_NEIGHBOUR)
