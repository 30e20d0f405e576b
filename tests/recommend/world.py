"""Small made-up judges, and a posterior whose answers are plain to see."""

from dataclasses import dataclass

import numpy as np

from ojskill.common.constants import ACCEPTED, ATTEMPT_MINUTES
from ojskill.data import Catalogue, History

DAY = 86_400


def catalogue_of(count, *, per_contest=0, **known):
    if per_contest:
        known["contest"] = np.array([f"round{j // per_contest}" for j in range(count)], dtype=object)
    return Catalogue.of(np.array([f"p{j:03d}" for j in range(count)], dtype=object), **known)


def history_of(solves, *, failures=None, dated=True):
    """Each user solves one listed problem a day from day 1, and then fails the others."""
    rows = sorted(
        (user, problem, day <= len(own), day * DAY if dated else np.nan)
        for user, own in enumerate(solves)
        for day, problem in enumerate([*own, *(failures or {}).get(user, [])], start=1)
    )
    user, problem, solved, time = np.array(rows, dtype=float).reshape(-1, 4).T
    return History.of([f"u{i:03d}" for i in range(len(solves))], user, problem, np.where(solved, ACCEPTED, 0), time)


@dataclass
class Rasch:
    """chance = logistic(skill - level + log(minutes / 120)); a level's 95% interval is `width` wide."""

    skills: np.ndarray
    levels: np.ndarray
    width: np.ndarray | float = 0.1

    def chance(self, users, problems, minutes):
        return 1 / (1 + np.exp(self.levels[problems] - self.skills[users]) * ATTEMPT_MINUTES / minutes)

    def difficulty(self, probabilities):
        return self.levels[:, None] + np.outer(self.width, (probabilities - 0.5) / 0.95)
