"""Tests of difficulty against hidden labels, and of skill against outside ratings."""

from collections.abc import Callable, Iterator

import numpy as np

from ojskill.data import Catalogue, Dataset, Floats, Ints
from ojskill.evaluation import rivals, splits
from ojskill.evaluation.examiner import FEWEST_CASES, MEDIAN, MOST_USERS, Examiner, UnsupportedError
from ojskill.evaluation.scores import Row, compare, mean_error, spearman


def hidden_labels(
    data: Dataset, examiner: Examiner, *, choose: Callable[[Catalogue, np.random.Generator], Ints]
) -> Iterator[Row]:
    label, hidden = data.catalogue.label, choose(data.catalogue, examiner.rng())
    shown = splits.without_labels(splits.most_active(data, MOST_USERS), hidden)
    for part in (label[hidden], shown.catalogue.label[~np.isnan(shown.catalogue.label)]):
        if len(part) < FEWEST_CASES or np.ptp(part) == 0:
            raise UnsupportedError(f"{FEWEST_CASES} labels to hide and {FEWEST_CASES} to keep, not all equal")
    estimates = {method: estimate[hidden] for method, estimate in difficulties(shown, examiner).items()}
    yield from compare(examiner.test, estimates, label[hidden], {"spearman": spearman, "mean_error": mean_error})


def difficulties(data: Dataset, examiner: Examiner) -> dict[str, Floats]:
    """Each method's estimates, in label points. The fixed-label models have none for a problem without a label."""
    label = data.catalogue.label
    joint = examiner.fit(data).difficulty(MEDIAN)[:, 0]
    examiner.doing("fitting the rivals")
    return {
        "joint": joint,
        "ridge": rivals.ridge(data, examiner.rng()),
        "Rasch": rivals.in_points(rivals.rasch(data)[1], label),
        "solver count": rivals.in_points(-np.log1p(data.history.solver_counts(len(label))), label),
    }


def skill(data: Dataset, examiner: Examiner, *, rating: Floats | None) -> Iterator[Row]:
    """`rating` is NaN for a user without one. No method sees it."""
    if rating is None:
        raise UnsupportedError("--ratings FILE, with `user` and `rating` columns")
    history, label, rated = data.history, data.catalogue.label, np.flatnonzero(~np.isnan(rating))
    if len(rated) < FEWEST_CASES or np.ptp(rating[rated]) == 0:
        raise UnsupportedError(f"ratings for {FEWEST_CASES} of these users, not all equal, and {len(rated)} have one")
    estimates = {"joint": examiner.fit(data).skill(MEDIAN)[:, 0]}
    for model, posterior, users in examiner.fixed_fits(data, rated):
        estimates[model] = np.full(len(history), np.nan)
        estimates[model][users] = posterior.skill(MEDIAN)[:, 0]
    ability, difficulty = rivals.rasch(data)
    estimates |= {
        "ten hardest": rivals.ten_hardest(history, difficulty if np.isnan(label).all() else label),
        "Rasch": ability,
        "solve count": history.solved_counts().astype(float),
    }
    of_rated = {method: estimate[rated] for method, estimate in estimates.items()}
    yield from compare(examiner.test, of_rated, rating[rated], {"spearman": spearman})
