"""Small logs for the joint model's tests, and what those tests ask of a fit."""

from dataclasses import replace

import numpy as np

from ojskill.data import Catalogue, Dataset, History
from ojskill.model.joint import neighbours
from ojskill.model.joint.layout import Layout
from ojskill.model.joint.likelihood import NAMES, SHARED
from ojskill.model.joint.observations import observe
from ojskill.model.posterior import numbered

INTERVAL = np.array([0.025, 0.5, 0.975])


def covered(quantiles, truth):
    return (quantiles[:, 0] < truth) & (truth < quantiles[:, 2])


def widths(quantiles):
    return quantiles[:, 2] - quantiles[:, 0]


def described(data, **columns):
    return replace(data, catalogue=replace(data.catalogue, **columns))


def bare(solved):
    """Who solved what, from a (user, problem) table, and nothing else."""
    users, problems = solved.shape
    history = History.of(numbered("u", users), *solved.nonzero(), has_verdict=False)
    return Dataset(Catalogue.of(numbered("p", problems)), history)


def solve_table(data):
    table = np.zeros((len(data.history), len(data.catalogue)), dtype=bool)
    table[data.history.user, data.history.problem] = data.history.solved
    return table


def observed_in(data):
    """What a fit would observe, and whom it would take to be near each problem, as (user, problem)."""
    layout, near = neighbours.find(Layout.of(data), data.history)
    return observe(data.history, layout, near, data.catalogue.logged_from), near.toarray()


def named(facets):
    """Each facet's (block, term) array as the terms that `model.log_density` takes."""
    terms = {name: facets[facet][:, at] for facet in range(SHARED) for at, name in enumerate(NAMES[facet])}
    return terms | {name: facets[SHARED][0, at] for at, name in enumerate(NAMES[SHARED])}
