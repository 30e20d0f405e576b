"""What the joint model observes in a history: cells, first tries and contest results.

A cell is a pair of a user and a problem, which the user solved, failed or left untouched. It is far unless the
matrix `near` holds it.
"""

import numpy as np
from scipy import sparse

from ojskill.common.constants import ACCEPTED, FAILED, UNJUDGED
from ojskill.data import Bools, Floats, History, Ints, count_before, pair_keys
from ojskill.model.contests import contest_results
from ojskill.model.joint import model
from ojskill.model.joint.layout import Layout, touch_matrix
from ojskill.model.joint.model import Observations

_NOVICE_PROBLEMS = 100  # people improve fastest over their first hundred problems or so
# A contest result's share of the weight that it splits with its cell. Codeforces' hidden labels gain nothing from more.
_RESULT_SHARE = 0.75
_FEW_CELLS = 200_000  # up to this many cells cost too little to be worth sampling


def shows_failures(history: History) -> bool:
    """Say whether the log records failed submissions, so that their absence means something."""
    return bool((~history.solved).any() or (history.first_try == FAILED).any())


def observe(history: History, layout: Layout, near: sparse.csr_array, logged_from: Floats) -> list[Observations]:
    """List all that a fit learns from. Far cells are sampled, so that they are about as many as the near ones."""
    failures = shows_failures(history)
    stride = max(len(history) * int(layout.standalone.sum()) // max(near.nnz, _FEW_CELLS), 1)
    kinds = [cells(history, layout, near, np.arange(len(history)) % stride, stride, failures=failures)]
    kinds[0], results = _split_weight(kinds[0], _contest_results(history, layout))
    kinds += [_first_tries(history)] * failures + [results]

    # Someone who began before a problem's log did may have solved it unseen.
    kinds = [only(kind, ~(history.began[kind.user] < logged_from[kind.problem])) for kind in kinds]
    # The cells stay even if there are none, so that every fit has skills and difficulties.
    return kinds[:1] + [kind for kind in kinds[1:] if len(kind.user)]


def _split_weight(cells: Observations, results: Observations) -> tuple[Observations, Observations]:
    """Split one observation's weight between a contest result and its cell, since they tell much the same story."""
    of_cells, of_results = (pair_keys(kind.user, kind.problem) for kind in (cells, results))
    cell_share = np.where(np.isin(of_cells, of_results, assume_unique=True), np.float32(1 - _RESULT_SHARE), 1)
    result_share = np.where(np.isin(of_results, of_cells, assume_unique=True), np.float32(_RESULT_SHARE), 1)
    return cells._replace(weight=cells.weight * cell_share), results._replace(weight=results.weight * result_share)


def as_homework(observed: list[Observations], history: History, layout: Layout, known: Bools) -> list[Observations]:
    """Read a lone submission to a contest as homework, which opens nothing else of that contest.

    So a `known` problem's cell now counts only if the user touched two others of its contest. Each submission that is
    left without a cell still tells whether it was solved.
    """
    cells, touches = observed[0], touch_matrix(history, len(known))
    visits = sparse.csr_array(touches @ layout.members.T)

    def is_lone(user: Ints, problem: Ints) -> Bools:
        if not len(user):
            return np.zeros(0, dtype=bool)
        others = visits[user, np.maximum(layout.contest[problem], 0)] - touches[user, problem]
        return np.asarray(known[problem] & ~layout.standalone[problem] & (others < 2))

    kinds = [only(cells, ~is_lone(cells.user, cells.problem)), *observed[1:]]
    if not shows_failures(history):
        return kinds
    lone = history.keep(is_lone(history.user, history.problem))
    return [*kinds, _trials(history, model.SUBMITTED, lone.solved, lone.user, lone.problem, lone.first_time)]


def only(observed: Observations, kept: Bools) -> Observations:
    covariates = {name: values[kept] for name, values in observed.covariates.items()}
    kind, outcome, user, problem, weight, _ = observed
    return Observations(kind, outcome[kept], user[kept], problem[kept], weight[kept], covariates)


def cells(
    history: History, layout: Layout, near: sparse.csr_array, user_slice: Ints, stride: int, *, failures: bool
) -> Observations:
    """List who solved, failed or left each problem that counts for them.

    A contest's problem counts if the user touched another of that contest. That says nothing of its own outcome, so the
    cell keeps its usual probability. A standalone problem counts if it was out by the user's last submission.

    Far, untouched cells are too many to list. So the standalone problems are dealt into `stride` slices, each user gets
    such cells from the one slice that `user_slice` names, and each of them weighs `stride`.
    """
    problems = len(layout.contest)
    outcomes = touch_matrix(history, problems, np.where(history.solved, 1, 2 * failures))
    # They are shuffled because ids often alternate from easy to hard.
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(layout.standalone))
    slices = np.arange(len(shuffled)) % stride
    in_slice = sparse.csr_array((np.ones(len(shuffled)), (slices, shuffled)), (stride, problems))
    user, problem = sparse.csr_array(near + outcomes * layout.standalone + in_slice[user_slice]).nonzero()
    outcome, far = (np.asarray(table[user, problem]) for table in (outcomes, near)) if len(user) else (user, user)
    far = far == 0
    weight = np.where(far & (outcome == 0), stride, 1).astype(np.float32)
    kind = model.CELL if failures else model.CELL_WITHOUT_FAILURES
    found = Observations(kind, outcome, user, problem, weight, {"far": far.astype(np.float32)})
    return only(found, (outcome > 0) | layout.was_there(history, user, problem))


def _first_tries(history: History) -> Observations:
    judged = history.keep(history.solved & (history.first_try != UNJUDGED))
    return _trials(
        history, model.FIRST_TRY, judged.first_try == ACCEPTED, judged.user, judged.problem, judged.first_time
    )


def _contest_results(history: History, layout: Layout) -> Observations:
    results = contest_results(history, layout.contests)
    scored = ~np.isnan(results.solve_time)
    return _trials(history, model.IN_CONTEST, scored, results.user, results.problem, results.closes)


def _trials(
    history: History, kind: tuple[model.Probability, ...], success: Bools, user: Ints, problem: Ints, time: Floats
) -> Observations:
    """Build observations of success or failure at given times, with the covariate

    lag = log((100 + problems touched by now) / (100 + problems touched by then))
    """
    touched = np.nan_to_num(history.first_time)  # entries without a time count as the earliest
    then = count_before(history.user, touched, user, np.nextafter(time, np.inf)) - history.start[user]
    lag = np.log((_NOVICE_PROBLEMS + np.diff(history.start)[user]) / (_NOVICE_PROBLEMS + then))
    weight = np.ones(len(user), dtype=np.float32)
    return Observations(kind, success.astype(np.int8), user, problem, weight, {"lag": lag.astype(np.float32)})
