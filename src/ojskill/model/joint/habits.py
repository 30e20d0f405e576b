"""The probability that a user ends up solving a problem, in any time and by any means. Only `predict` needs it.

It depends on the user's own terms, such as activity and taste. A fit keeps none of those, because it sees only a sample
of a large judge's users, and no newcomer. So they are estimated here from the user's history, with the problems fixed.
That takes several passes over the user's cells, so the table of all users shows the mean rate of `try_rates` instead.
"""

import numpy as np
from scipy import sparse

from ojskill.data import Floats, History, Ints
from ojskill.model.joint import model
from ojskill.model.joint.calibration import Calibration
from ojskill.model.joint.layout import touch_matrix
from ojskill.model.joint.likelihood import DRAWS, NAMES, PROBLEMS, SHARED, USERS, Likelihood
from ojskill.model.joint.observations import cells, only
from ojskill.model.joint.terms import Values

_FAR_CELLS = 300  # sampled for each user, which keeps the cost from growing with the catalogue
# Without this floor, one solve in a contest far above a user would stand for endless unseen visits.
_LEAST_VISIBLE = 0.05
_LEVEL_SD = 1.0  # logits between this model's level, which takes practice at its word, and the skill
_STEPS = 6  # of Fisher scoring; held-out log loss has settled by then
_LONGEST_STEP = 1.0  # in logits


def solve_probabilities(
    calibration: Calibration, history: History, skill: Floats, users: Ints, problems: Ints
) -> Floats:
    """Give the probability of a solve for each pair. `skill` has each user's from the tracker, as a prior mean.

    The user is assumed to submit to something in the problem's contest, so the probability is conditional on that.
    """
    layout, (present, row) = calibration.layout, np.unique(users, return_inverse=True)
    history = history.select(present)
    touches = touch_matrix(history, len(layout.contest))
    near = sparse.csr_array(layout.near(touches) + touches * ~layout.standalone > 0)
    terms = _terms(calibration, history, near, skill[present])

    def values(user: Ints, problem: Ints) -> Values:
        far = layout.standalone[problem] & (near[user, problem] == 0 if len(user) else False)
        return calibration.values(dict(zip(NAMES[USERS], terms[user].T, strict=True)), problem, far)

    rates, held = model.solved(values(row, problems)), ~layout.standalone[problems]
    visits, visit = np.unique(row[held] * len(layout.contest) + layout.contest[problems[held]], return_inverse=True)
    visitor, contest = np.divmod(visits, len(layout.contest))
    of_visit, member = layout.members[contest].nonzero()
    rates[held] /= _visibility(calibration, values(visitor[of_visit], member), of_visit)[visit]
    return np.asarray(np.minimum(rates, 1))


def _visibility(calibration: Calibration, cells: Values, visit: Ints) -> Floats:
    """Give the probability that each visit to a contest leaves any submission."""
    blank = (model.untouched if calibration.shows_failures else model.not_solved)(cells)
    return np.asarray(np.maximum(-np.expm1(np.bincount(visit, np.log(blank))), 1e-12))


def _terms(calibration: Calibration, history: History, near: sparse.csr_array, skill: Floats) -> Floats:
    """Find each user's most probable terms, as (user, term). No user's terms depend on another's.

    A visit that leaves a submission with probability Z stands for (1 - Z) / Z visits that left none. Those are added as
    untouched cells.
    """
    layout = calibration.layout
    stride, user_slice = max(int(layout.standalone.sum()) // _FAR_CELLS, 1), np.zeros(len(history), dtype=int)
    seen = cells(history, layout, near, user_slice, stride, failures=calibration.shows_failures)
    held = only(seen, ~layout.standalone[seen.problem])
    visit = np.unique(
        held.user.astype(np.int64) * len(layout.contest) + layout.contest[held.problem], return_inverse=True
    )[1]
    problems = np.column_stack([calibration.problems[name].mean for name in NAMES[PROBLEMS]])
    fixed = [
        np.repeat(problems[..., None], DRAWS, 2),
        np.array([[[calibration.coefficients[name]] for name in NAMES[SHARED]]]),
    ]
    precision = np.array([_LEVEL_SD if name == "skill" else calibration.sds[name] for name in NAMES[USERS]]) ** -2
    centre = np.outer(skill, np.array(NAMES[USERS]) == "skill")
    terms = centre.copy()
    for _ in range(_STEPS):
        values = calibration.values(dict(zip(NAMES[USERS], terms[held.user].T, strict=True)), held.problem, np.False_)
        shows = _LEAST_VISIBLE + (1 - _LEAST_VISIBLE) * _visibility(calibration, values, visit)[visit]
        unseen = held._replace(outcome=0 * held.outcome, weight=((1 - shows) / shows).astype(np.float32))
        likelihood = Likelihood.of([seen, unseen], None)
        draws = [np.repeat(terms[..., None], DRAWS, 2), *fixed]
        slope = likelihood.gradient(draws)[1][USERS] - precision * (terms - centre)
        curvature = likelihood.information(draws, (USERS,))[USERS] + np.diag(precision)
        step = np.linalg.solve(curvature, slope[..., None])[..., 0]
        terms += step / np.maximum(np.abs(step).max(axis=1, keepdims=True) / _LONGEST_STEP, 1)
    return terms
