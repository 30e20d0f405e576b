"""The test on hidden contest visits: told that a user opened a contest, say which of its problems they solved."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
from scipy.special import expit, logit

from ojskill.data import Dataset, Floats, History, Ints, pair_keys
from ojskill.evaluation import rivals, splits
from ojskill.evaluation.experiment import ACTIVE_SOLVES, FEWEST_CASES, MOST_USERS, Experiment, UnsupportedError
from ojskill.evaluation.scores import Row, auc, by_band, compare, log_loss
from ojskill.evaluation.splits import Cells
from ojskill.model.joint import model as joint_model
from ojskill.model.joint.fitting import JointFit, sample_of
from ojskill.model.joint.observations import shows_failures
from ojskill.model.posterior import Posterior

_HIDDEN_SHARE = 0.2
_TUNING_CELLS = 50_000

Features = Callable[[Ints, Ints], Floats]
"""Takes pairs of a user and a problem, and returns (pair, feature). A pair that the method cannot rate is NaN."""


def hidden_visits(data: Dataset, experiment: Experiment) -> Iterator[Row]:
    shown, hidden = splits.hide_visits(splits.most_active(data, MOST_USERS), _HIDDEN_SHARE, experiment.rng())
    shown = replace(shown, history=shown.history.unaided())
    # The joint model has terms only for the users that it fits, who on a large judge are a sample.
    fitted = np.isin(hidden.user, sample_of(shown.history, len(shown.catalogue))[0])
    hidden = hidden[fitted & (shown.history.solved_counts()[hidden.user] >= ACTIVE_SOLVES)]
    if min(hidden.solved.sum(), (~hidden.solved).sum()) < FEWEST_CASES:
        raise UnsupportedError(
            f"a `contest` column in --problems, and some dozens of visits by users with {ACTIVE_SOLVES} other solves; "
            "so does the calibration table"
        )
    estimates = forecasts(shown, hidden.user, hidden.problem, experiment)
    yield from compare(experiment.test, estimates, hidden.solved, {"log_loss": log_loss, "auc": auc})
    joint = estimates["joint"]
    yield from by_band("calibration", "joint", joint, {"forecast": joint, "solved": hidden.solved})


def forecasts(data: Dataset, user: Ints, problem: Ints, experiment: Experiment) -> dict[str, Floats]:
    """Each method's probability that the user solves the problem, given that they open its contest.

    Only the joint model knows of contests, so the others are fitted or recalibrated on the visits that were shown.
    """
    history, label, seen = data.history, data.catalogue.label, splits.visited_cells(data)

    def recalibrated(features: Features, cells: Cells) -> Floats:
        cells = cells[splits.at_most(_TUNING_CELLS, np.arange(len(cells)), experiment.rng())]
        train = features(cells.user, cells.problem)
        if not (known := ~np.isnan(train).any(axis=1)).any():
            return np.full(len(user), np.nan)
        return rivals.logistic_forecast(train[known], cells.solved[known].astype(float), features(user, problem))

    estimates = {"joint": _joint_forecast(experiment.first_stage(data), data.history, user, problem)}
    active, labelled = np.isin(seen.user, user), ~np.isnan(label[seen.problem])
    for model, posterior, users in experiment.fixed_fits(data, np.unique(user)):
        cells = seen[np.isin(seen.user, users) & labelled]
        estimates[model] = recalibrated(partial(_log_odds, posterior, users), cells)

    experiment.announce("fitting the rivals")
    ability, difficulty = rivals.rasch_on(seen, len(history), len(label))
    estimates["Rasch"] = expit(ability[user] - difficulty[problem])
    if len(np.unique(seen.problem[labelled])) >= FEWEST_CASES:
        hardest = rivals.ten_hardest(history, label)
        estimates["ten hardest"] = recalibrated(lambda u, p: np.c_[hardest[u], label[p]], seen[active & labelled])
    solvers, visitors = (np.bincount(seen.problem, weights, len(label)) for weights in (seen.solved, None))
    ease, volume = logit((solvers + 0.5) / (visitors + 1)), np.log1p(history.solved_counts())
    estimates["solver count"] = recalibrated(lambda u, p: np.c_[volume[u], ease[p]], seen[active])
    return {method: estimate for method, estimate in estimates.items() if not np.isnan(estimate).all()}


def _joint_forecast(fit: JointFit, history: History, user: Ints, problem: Ints) -> Floats:
    """Forecast the cells of whole visits from the means of the joint model's terms. A visit left a submission, so

    P(solved | visit) = P(solved) / (1 - the product over the visit's cells of P(no submission))
    """
    calibration, row = fit.calibration, np.searchsorted(fit.users, user)
    cells = SimpleNamespace(
        **calibration.coefficients,
        **{name: term.mean[row] for name, term in fit.terms.items()},
        **{name: term.mean[problem] for name, term in calibration.problems.items()},
        far=0.0,
    )
    blank = joint_model.untouched(cells) if shows_failures(history) else joint_model.not_solved(cells)
    visit = np.unique(pair_keys(user, calibration.layout.contest[problem]), return_inverse=True)[1]
    return np.asarray(np.minimum(joint_model.solved(cells) / -np.expm1(np.bincount(visit, np.log(blank)))[visit], 1))


def _log_odds(posterior: Posterior, sample: Ints, user: Ints, problem: Ints) -> Floats:
    """Return the log odds of the chance and of the try rate. The fit holds only the users in `sample`."""
    inside, features = np.isin(user, sample), np.full((len(user), 2), np.nan)
    row = np.searchsorted(sample, user[inside])
    features[inside] = np.column_stack([posterior.chance(row, problem[inside]), posterior.try_rate()[row]])
    return np.asarray(logit(features.clip(1e-4, 1 - 1e-4)))
