"""Small judges for the tests of the fixed-label models."""

import numpy as np

from ojskill.data import Catalogue, Dataset, History
from ojskill.model.fixed.specification import count_solves

LABELS = np.repeat([100.0, 250, 400, 600, 900], 8)


def judge(solved, label=LABELS):
    """A data set from a (user, problem) matrix."""
    solved = np.asarray(solved, dtype=bool)
    users, problems = (np.array([f"{n:05}" for n in range(size)], dtype=object) for size in solved.shape)
    history = History.of(users, *solved.nonzero(), has_verdict=False)
    return Dataset(Catalogue.of(problems, label=np.asarray(label, dtype=float)), history)


def counts_of(data):
    return count_solves(data.catalogue.label, data.history)


def club(users, label=LABELS, seed=0):
    """Who solved what, among users of middling skill who try most problems."""
    rng = np.random.default_rng(seed)
    chance = 1 / (1 + np.exp((label - rng.normal(400, 150, (users, 1))) / 80))
    return rng.random(chance.shape) < rng.uniform(0.5, 1, (users, 1)) * chance
