"""Starting values from counts. A random start could come out upside down, or differ from run to run.

Its constants are round figures, set by hand. The fit corrects the start, so they need only be sensible.
"""

import numpy as np
import pandas as pd
from scipy import sparse, special
from scipy.sparse.linalg import svds

from ojskill.data import Floats, History
from ojskill.model.joint.layout import Layout
from ojskill.model.joint.likelihood import NAMES, PROBLEMS, USERS
from ojskill.model.joint.terms import PROBLEM_TERMS

_STYLES = [column for column, name in enumerate(NAMES[PROBLEMS]) if name.startswith("style")]
_FEWEST_FOR_A_STYLE = 8  # users, and problems; with fewer, an axis is noise
_FARTHEST_STYLE = 3  # in sd of its prior
_LONE = 5.0  # added to counts, to keep a lone solver and a lone problem from forming an axis of their own
_ABOVE_SOLVES = 2.0  # logits by which a user starts above the mean of their solves: a chance of 88% on those
_HALF_TRUSTED = 3  # solves, at which a user gets half of that


def rough_difficulty(history: History, layout: Layout) -> Floats:
    """Estimate difficulties from solver counts, adjusted for how many people met each problem.

    The result is the normal scores of the ranks of

    log(most solvers among the problem, its neighbours and its contest) - 2 log(solvers)
    """
    solvers = history.solver_counts(len(layout.contest)) + 0.5  # Jeffreys' half keeps the logarithms finite
    of_contest = np.zeros(layout.contest.max() + 2)
    np.maximum.at(of_contest, layout.contest[~layout.standalone], solvers[~layout.standalone])
    most = np.column_stack([solvers, of_contest[layout.contest], np.append(solvers, 0)[layout.neighbours]]).max(axis=1)
    place = ranks(np.log(most) - 2 * np.log(solvers)) / (len(solvers) + 1)
    return np.asarray(PROBLEM_TERMS[0].guess * special.ndtri(place))


def ranks(values: Floats) -> Floats:
    """Rank from 1, and give equal values their mean rank. Importing SciPy's would take longer than a nightly refit."""
    return pd.Series(values).rank().to_numpy()


def problem_start(history: History, difficulty: Floats) -> Floats:
    terms = np.zeros((len(difficulty), len(PROBLEM_TERMS)))
    terms[:, NAMES[PROBLEMS].index("difficulty")] = difficulty
    if min(len(difficulty), len(history)) > _FEWEST_FOR_A_STYLE * len(_STYLES):
        terms[:, _STYLES] = _styles(history, difficulty)
    return terms


def user_start(history: History, difficulty: Floats) -> Floats:
    solves, terms = history.solved_counts(), np.zeros((len(history), len(NAMES[USERS])))
    total = np.bincount(history.user, difficulty[history.problem] * history.solved, len(history))
    terms[:, NAMES[USERS].index("skill")] = total / np.maximum(solves, 1) + _ABOVE_SOLVES * solves / (
        solves + _HALF_TRUSTED
    )
    return terms


def _styles(history: History, difficulty: Floats) -> Floats:
    """Give the leading axes of a correspondence analysis of the solves, less what difficulty explains."""
    user, problem = history.user[history.solved], history.problem[history.solved]
    user_weight = (history.solved_counts() + _LONE) ** -0.5
    problem_weight = (history.solver_counts(len(difficulty)) + _LONE) ** -0.5
    shape = (len(history), len(difficulty))
    solves = sparse.csr_array((user_weight[user] * problem_weight[problem], (user, problem)), shape=shape)
    users, strengths, _ = svds(solves, len(_STYLES) + 2, rng=0)
    # The strongest axis is popularity. Going through the users gives problems with the same solvers the same style.
    axes = solves.T @ users[:, np.argsort(strengths)[:-1]] * problem_weight[:, None]
    axes /= np.maximum(np.sort(strengths)[:-1], 1e-9)
    known = np.column_stack([np.ones(len(difficulty)), difficulty])
    axes -= known @ np.linalg.lstsq(known, axes)[0]
    styles = np.linalg.svd(axes, full_matrices=False)[0][:, : len(_STYLES)] * np.sqrt(len(difficulty))
    return np.asarray(np.clip(styles, -_FARTHEST_STYLE, _FARTHEST_STYLE))
