"""Groups of users who share no problem, and so are tied to each other by the populations alone."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ojskill.data import Floats, History, Ints


def _linked_groups(history: History, problems: int) -> Ints:
    """Number the groups of users and problems that submissions join together. The users come first."""
    nodes, links = len(history) + problems, (history.user, len(history) + history.problem)
    graph = sparse.csr_array((np.ones(len(history.user)), links), (nodes, nodes))
    return connected_components(graph, directed=False)[1]


def variance_between_groups(history: History, problems: int, sds: Mapping[str, float]) -> Floats:
    """Give, for each problem, the variance of a shift of its whole group against the other groups.

    A shift of u users and p problems has precision k = u / skill's sd^2 + p / difficulty's sd^2, so against the mean of
    all groups its variance is 1 / k - 1 / sum(k).
    """
    group = _linked_groups(history, problems)
    precision = np.bincount(group, np.repeat([sds["skill"] ** -2, sds["difficulty"] ** -2], [len(history), problems]))
    linked = np.bincount(group) > 1
    return np.asarray(np.where(linked, 1 / precision - 1 / precision[linked].sum(), 0)[group[len(history) :]])
