"""Tests of difficulty against hidden labels, and of skill against outside ratings."""

from collections.abc import Callable, Iterator

import numpy as np

from ojskill.data import Catalogue, Dataset, Floats, Ints
from ojskill.evaluation import rivals, splits
from ojskill.evaluation.experiment import FEWEST_CASES, MEDIAN, MOST_USERS, Experiment, UnsupportedError
from ojskill.evaluation.scores import Row, compare, mean_error, spearman


def hidden_labels(
    data: Dataset, experiment: Experiment, *, choose: Callable[[Catalogue, np.random.Generator], Ints]
) -> Iterator[Row]:
    label, hidden = data.catalogue.label, choose(data.catalogue, experiment.rng())
    shown = splits.without_labels(splits.most_active(data, MOST_USERS), hidden)
    for part in (label[hidden], shown.catalogue.label[~np.isnan(shown.catalogue.label)]):
        if len(part) < FEWEST_CASES or np.ptp(part) == 0:
            raise UnsupportedError(f"{FEWEST_CASES} labels to hide and {FEWEST_CASES} to keep, not all equal")
    estimates = {method: estimate[hidden] for method, estimate in difficulties(shown, experiment).items()}
    yield from compare(experiment.test, estimates, label[hidden], {"spearman": spearman, "mean_error": mean_error})


def difficulties(data: Dataset, experiment: Experiment) -> dict[str, Floats]:
    """Estimate each difficulty by each method, in label points. `irt` and `normal` cannot, so they are absent."""
    label = data.catalogue.label
    joint = experiment.fit(data).difficulty(MEDIAN)[:, 0]
    experiment.announce("fitting the rivals")
    return {
        "joint": joint,
        "ridge": rivals.ridge(data, experiment.rng()),
        "Rasch": rivals.in_points(rivals.rasch(data)[1], label),
        "solver count": rivals.in_points(-np.log1p(data.history.solver_counts(len(label))), label),
    }


def skill(data: Dataset, experiment: Experiment, *, rating: Floats | None) -> Iterator[Row]:
    """Compare each method's skills with outside ratings, which no method sees. `rating` is NaN where there is none."""
    if rating is None:
        raise UnsupportedError("--ratings FILE, with `user` and `rating` columns")
    history, label, rated = data.history, data.catalogue.label, np.flatnonzero(~np.isnan(rating))
    if len(rated) < FEWEST_CASES or np.ptp(rating[rated]) == 0:
        raise UnsupportedError(f"ratings for {FEWEST_CASES} of these users, not all equal, and {len(rated)} have one")
    estimates = {"joint": experiment.fit(data).skill(MEDIAN)[:, 0]}
    for model, posterior, users in experiment.fixed_fits(data, rated):
        estimates[model] = np.full(len(history), np.nan)
        estimates[model][users] = posterior.skill(MEDIAN)[:, 0]
    ability, difficulty = rivals.rasch(data)
    estimates |= {
        "ten hardest": rivals.ten_hardest(history, difficulty if np.isnan(label).all() else label),
        "Rasch": ability,
        "solve count": history.solved_counts().astype(float),
    }
    of_rated = {method: estimate[rated] for method, estimate in estimates.items()}
    yield from compare(experiment.test, of_rated, rating[rated], {"spearman": spearman})
