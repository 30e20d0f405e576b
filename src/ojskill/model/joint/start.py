"""Starting values from counts. A random start could come out upside down, or differ from run to run."""

import numpy as np
from scipy import sparse, special

from ojskill.data import Floats, History
from ojskill.model.joint.evidence import Layout, exposures
from ojskill.model.joint.population import Population
from ojskill.model.joint.terms import DIFFICULTY, PROBLEM_TERMS, STYLE, TASTES, Evidence

_POWER_ITERATIONS = 20


def problem_start(history: History, evidence: Evidence, layout: Layout) -> Floats:
    """Difficulty from the rank of each problem's solve rate, and style from who solves it; by place."""
    count = len(layout.order)
    solvers = history.solver_counts(count)[layout.order]
    rate = (solvers + 0.5) / (exposures(evidence, count) + 1)
    terms = np.zeros((count, PROBLEM_TERMS))
    # Rates inside a visited contest are far higher than rates among all users, so each kind is ranked apart.
    for kind in np.split(np.arange(count), layout.bounds[:1]):
        ordered = np.sort(rate[kind])
        rank = (np.searchsorted(ordered, rate[kind]) + np.searchsorted(ordered, rate[kind], side="right") + 1) / 2
        terms[kind, DIFFICULTY] = -special.ndtri(rank / (len(kind) + 1))
    terms[:, DIFFICULTY] *= Population.guess_problems().scale[DIFFICULTY]
    if min(count, len(history)) > 4 * TASTES:
        terms[:, STYLE:] = _styles(history, layout, terms[:, DIFFICULTY])
    return terms


def _styles(history: History, layout: Layout, difficulty: Floats) -> Floats:
    """The leading axes of a correspondence analysis of the solves, less what difficulty explains."""
    user, place = history.user[history.solved], layout.place[history.problem[history.solved]]
    # The added counts keep a lone solver and a lone problem from forming an axis of their own.
    user_weight = (history.solved_counts() + 5.0) ** -0.5
    problem_weight = (np.bincount(place, minlength=len(difficulty)) + 5.0) ** -0.5
    shape = (len(history), len(difficulty))
    solves = sparse.csr_array((user_weight[user] * problem_weight[place], (user, place)), shape=shape)
    axes = np.random.default_rng(0).standard_normal((len(difficulty), TASTES + 2))
    for _ in range(_POWER_ITERATIONS):
        axes = np.linalg.qr(solves.T @ (solves @ axes))[0]
    axes = axes[:, 1:] * problem_weight[:, None]  # the first axis is popularity
    known = np.column_stack([np.ones(len(difficulty)), difficulty])
    axes -= known @ np.linalg.lstsq(known, axes)[0]
    styles = np.linalg.svd(axes, full_matrices=False)[0][:, :TASTES] * np.sqrt(len(difficulty))
    return np.asarray(0.8 * np.clip(styles, -3, 3))
