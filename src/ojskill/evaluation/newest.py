"""The rule of thumb that picks must beat: the newest problems at one's level or below, in one's usual series."""

import numpy as np

from ojskill.data import Dataset, Floats, Ints


def newest_at_level(data: Dataset, series: Ints, difficulty: Floats, skill: Floats, users: Ints) -> Floats:
    """Score every problem, as (user, problem). Other series come after the usual one, and harder problems last."""
    history = data.history
    newness = np.argsort(np.argsort(np.nan_to_num(history.debuts(data.catalogue)), kind="stable")) / len(series)
    solved = (history.problem[own][history.solved[own]] for own in map(history.entries, users))
    usual = np.array([np.bincount(series[problems], minlength=1).argmax() for problems in solved])
    return np.asarray(2 * (difficulty <= skill[users, None]) + (series == usual[:, None]) + newness)
