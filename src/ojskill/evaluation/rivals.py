"""The simple methods that a model must beat. Whatever they tune, they tune on the data that they are given."""

import numpy as np
from scipy import linalg, optimize, sparse
from scipy.special import expit, log_expit

from ojskill.data import Dataset, Floats, History, Ints
from ojskill.evaluation.splits import Cells

RASCH_PRIOR_SD = 3.0  # in logits: weak, but keeps finite a problem that all or none solved
_RIDGE_PENALTIES = np.logspace(-4, 2, 25)  # times the mean squared length of a problem's features
_RIDGE_LABELS = 3000  # time grows with the cube of this
_HARDEST = 10


def solve_matrix(history: History, problems: int, weight: Floats | None = None) -> sparse.csr_array:
    """As (user, problem): 1 for a solve, or that entry's weight."""
    solved = history.solved
    values = np.ones(solved.sum()) if weight is None else weight[solved]
    return sparse.csr_array((values, (history.user[solved], history.problem[solved])), (len(history), problems))


def in_points(score: Floats, label: Floats) -> Floats:
    """Map a score that rises with difficulty onto the labels' scale, by isotonic regression on the known labels.

    The map joins the centres of the regression's steps, and goes on at its mean slope beyond them.
    """
    labelled = ~np.isnan(label)
    levels, level, counts = np.unique(score[labelled], return_inverse=True, return_counts=True)
    steps = optimize.isotonic_regression(np.bincount(level, label[labelled]) / counts, weights=counts)
    starts = steps.blocks[:-1]
    x, y = np.add.reduceat(levels * counts, starts) / steps.weights, steps.x[starts]
    slope = np.ptp(y) / np.ptp(x) if len(x) > 1 else 0.0
    return np.asarray(np.interp(score, x, y) + slope * (score - score.clip(x[0], x[-1])))


def rasch(data: Dataset) -> tuple[Floats, Floats]:
    """Abilities and difficulties, in logits, when every unsolved problem counts as failed.

    Counts of solves are then sufficient, so all users with one count share a parameter, and so do problems.
    """
    history = data.history
    _, row, rows = np.unique(history.solved_counts(), return_inverse=True, return_counts=True)
    solvers = history.solver_counts(len(data.catalogue))
    _, column, columns = np.unique(solvers, return_inverse=True, return_counts=True)
    trials = np.outer(rows, columns).ravel()
    cell = (row[history.user] * len(columns) + column[history.problem])[history.solved]
    grid = np.divmod(np.arange(len(trials)), len(columns))
    ability, difficulty = _rasch(*grid, np.bincount(cell, minlength=len(trials)), trials, rows, columns)
    return ability[row], difficulty[column]


def rasch_on(cells: Cells, users: int, problems: int) -> tuple[Floats, Floats]:
    """Estimate Rasch abilities and difficulties, in logits, from these cells alone."""
    trials, rows, columns = (np.ones(size, dtype=int) for size in (len(cells), users, problems))
    return _rasch(cells.user, cells.problem, cells.solved.astype(int), trials, rows, columns)


def _rasch(row: Ints, column: Ints, solves: Ints, trials: Ints, rows: Ints, columns: Ints) -> tuple[Floats, Floats]:
    """The mode of solves ~ Binomial(trials, logistic(ability[row] - difficulty[column])), under normal priors.

    `rows` and `columns` say for how many users or problems each parameter stands.
    """
    column = column + len(rows)
    precision = np.concatenate([rows, columns]) / RASCH_PRIOR_SD**2
    size = len(precision)
    # Parameters are searched in units of their rough standard errors, which takes far fewer steps.
    unit = (precision + (np.bincount(row, trials, size) + np.bincount(column, trials, size)) / 8) ** -0.5

    def loss(scaled: Floats) -> tuple[float, Floats]:
        terms = scaled * unit
        gap = terms[row] - terms[column]
        chance = expit(gap)
        excess = trials * chance - solves
        value = (trials - solves) @ gap - trials @ np.log(chance) + precision @ terms**2 / 2
        return value, unit * (np.bincount(row, excess, size) - np.bincount(column, excess, size) + precision * terms)

    terms = unit * optimize.minimize(loss, np.zeros(size), jac=True, method="L-BFGS-B").x
    return terms[: len(rows)], terms[len(rows) :]


def ridge(data: Dataset, rng: np.random.Generator) -> Floats:
    """Each problem's label, by ridge regression on its log solver count and on who solved it.

    Leave-one-out error chooses the penalty, and whether each problem's solvers are scaled to unit length.
    """
    label = data.catalogue.label
    train = np.sort(rng.permutation(np.flatnonzero(~np.isnan(label)))[:_RIDGE_LABELS])
    solvers = solve_matrix(data.history, len(label)).T.tocsr()
    counts, shared = solvers.sum(axis=1), (solvers @ solvers[train].T).toarray()
    rarity = np.log1p(counts) - np.log1p(counts[train]).mean()

    def candidate(scale: Floats) -> tuple[float, Floats]:
        kernel = shared * scale[:, None] * scale[train]
        kernel /= kernel[train].diagonal().mean() or 1
        kernel += np.outer(rarity, rarity[train]) + 1
        error, weights = kernel_ridge(kernel[train], label[train] - label[train].mean(), _RIDGE_PENALTIES)
        return error, kernel @ weights + label[train].mean()

    return min(map(candidate, (np.ones(len(label)), np.maximum(counts, 1) ** -0.5)), key=lambda fit: fit[0])[1]


def kernel_ridge(kernel: Floats, target: Floats, penalties: Floats) -> tuple[float, Floats]:
    """The least mean absolute leave-one-out error among the penalties, and the weights that give it.

    With G = inverse(kernel + penalty * I), weights = G target, and leaving out i errs by weights[i] / G[i, i].
    """
    values, vectors = linalg.eigh(kernel, driver="evd")
    shrink = 1 / (values[:, None] + penalties)
    weights = vectors @ (shrink * (target @ vectors)[:, None])
    errors = np.abs(weights / (vectors**2 @ shrink)).mean(axis=0)
    return float(errors.min()), weights[:, errors.argmin()]


def ten_hardest(history: History, difficulty: Floats) -> Floats:
    """Average the difficulty of each user's ten hardest solves. A user with none gets the least difficulty."""
    counted = history.solved & ~np.isnan(difficulty[history.problem])
    user, level = history.user[counted], difficulty[history.problem[counted]]
    level = level[np.lexsort((-level, user))]
    top = np.arange(len(user)) - np.searchsorted(user, user) < _HARDEST
    counts, totals = (np.bincount(user[top], weights, len(history)) for weights in (None, level[top]))
    return np.where(counts > 0, totals / np.maximum(counts, 1), np.nanmin(difficulty))


def logistic_forecast(features: Floats, solved: Floats, unseen: Floats) -> Floats:
    """The probabilities of `unseen` rows, by logistic regression with a unit normal prior on standardised features."""
    mean, sd = features.mean(axis=0), np.maximum(features.std(axis=0), 1e-9)
    design, wanted = (np.column_stack([np.ones(len(rows)), (rows - mean) / sd]) for rows in (features, unseen))

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = design @ weights
        value = (1 - solved) @ odds - log_expit(odds).sum() + weights @ weights / 2
        return value, (expit(odds) - solved) @ design + weights

    return np.asarray(expit(wanted @ optimize.minimize(loss, np.zeros(design.shape[1]), jac=True, method="L-BFGS-B").x))


def ease(gram: Floats, penalty: float) -> Floats:
    """Steck's item-to-item weights: the ridge regression of each problem's solves on all the others'.

    With P = inverse(gram + penalty * I), weights[i, j] = -P[i, j] / P[j, j], and 0 on the diagonal.
    """
    weights = gram.copy()
    weights[np.diag_indices_from(weights)] += penalty
    weights = linalg.inv(weights, overwrite_a=True, check_finite=False)
    weights /= -weights.diagonal()
    np.fill_diagonal(weights, 0)
    return weights


def recency(history: History, half_life: float) -> Floats:
    """For each solve, a weight that halves with every `half_life` solves that its user has made since."""
    order = np.lexsort((-history.solve_time, history.user))  # unsolved entries have no time, and sort last
    since = np.empty(len(order))
    since[order] = np.arange(len(order)) - history.start[history.user]
    return 0.5 ** (since / half_life)
