"""Which problems a user will end up solving, in any time and by any means. Only `predict` needs this."""

import numpy as np
from scipy import sparse

from ojskill.data import Floats, History, Ints
from ojskill.model.joint import model
from ojskill.model.joint.bank import Bank
from ojskill.model.joint.layout import touch_matrix
from ojskill.model.joint.likelihood import DRAWS, NAMES, PROBLEMS, SHARED, USERS, Likelihood
from ojskill.model.joint.observations import cells, only

_FAR_CELLS = 300  # sampled for each user, which keeps the cost from growing with the catalogue
_LEAST_VISIBLE = 0.05  # or one solve in a contest far above a user would stand for endless unseen visits
_LEVEL_SD = 1.0  # logits between this model's level, which takes practice at its word, and the skill
_STEPS, _LONGEST_STEP = 6, 1.0  # of Fisher scoring, by when held-out log loss has settled; and in logits


def solve_probabilities(bank: Bank, history: History, skill: Floats, users: Ints, problems: Ints) -> Floats:
    """For each pair. `skill` is each user's by the tracker, around which their level in this model is sought.

    A contest is taken to be opened, so there the probability is divided by that of a submission to any of its
    problems.
    """
    layout, (present, row) = bank.layout, np.unique(users, return_inverse=True)
    history = history.select(present)
    touches = touch_matrix(history, len(layout.contest))
    near = sparse.csr_array(layout.near(touches) + touches * ~layout.loose > 0)
    terms = _terms(bank, history, near, skill[present])

    def values(user: Ints, problem: Ints) -> model.Values:
        far = layout.loose[problem] & (near[user, problem] == 0 if len(user) else False)
        return bank.values(dict(zip(NAMES[USERS], terms[user].T, strict=True)), problem, far)

    rates, held = model.solved(values(row, problems)), ~layout.loose[problems]
    visits, visit = np.unique(row[held] * len(layout.contest) + layout.contest[problems[held]], return_inverse=True)
    visitor, contest = np.divmod(visits, len(layout.contest))
    of_visit, member = layout.members[contest].nonzero()
    rates[held] /= _visibility(bank, values(visitor[of_visit], member), of_visit)[visit]
    return np.asarray(np.minimum(rates, 1))


def _visibility(bank: Bank, cells: model.Values, visit: Ints) -> Floats:
    """For each visit to a contest, the probability that it leaves any submission."""
    blank = (model.untouched if bank.shows_failures else model.not_solved)(cells)
    return np.asarray(np.maximum(-np.expm1(np.bincount(visit, np.log(blank))), 1e-12))


def _terms(bank: Bank, history: History, near: sparse.csr_array, skill: Floats) -> Floats:
    """Each user's most probable terms, as (user, term). No user's depend on another's.

    A visit that shows with probability Z stands for (1 - Z) / Z others that left nothing. Those are added back.
    """
    layout = bank.layout
    stride, turn = max(int(layout.loose.sum()) // _FAR_CELLS, 1), np.zeros(len(history), dtype=int)
    seen = cells(history, layout, near, turn, stride, failures=bank.shows_failures)
    held = only(seen, ~layout.loose[seen.problem])
    visit = np.unique(
        held.user.astype(np.int64) * len(layout.contest) + layout.contest[held.problem], return_inverse=True
    )[1]
    problems = np.column_stack([bank.problems[name].mean for name in NAMES[PROBLEMS]])
    fixed = [
        np.repeat(problems[..., None], DRAWS, 2),
        np.array([[[bank.coefficients[name]] for name in NAMES[SHARED]]]),
    ]
    precision = np.array([_LEVEL_SD if name == "skill" else bank.sds[name] for name in NAMES[USERS]]) ** -2
    centre = np.outer(skill, np.array(NAMES[USERS]) == "skill")
    terms = centre.copy()
    for _ in range(_STEPS):
        values = bank.values(dict(zip(NAMES[USERS], terms[held.user].T, strict=True)), held.problem, np.False_)
        shows = _LEAST_VISIBLE + (1 - _LEAST_VISIBLE) * _visibility(bank, values, visit)[visit]
        unseen = held._replace(outcome=0 * held.outcome, weight=((1 - shows) / shows).astype(np.float32))
        likelihood = Likelihood.of([seen, unseen], None)
        draws = [np.repeat(terms[..., None], DRAWS, 2), *fixed]
        slope = likelihood.gradient(draws)[1][USERS] - precision * (terms - centre)
        curvature = likelihood.information(draws, (USERS,))[USERS] + np.diag(precision)
        step = np.linalg.solve(curvature, slope[..., None])[..., 0]
        terms += step / np.maximum(np.abs(step).max(axis=1, keepdims=True) / _LONGEST_STEP, 1)
    return terms
