"""Each user's mean try rate over the cells that count, weighted by their chance on each.

It has a closed form, so it is cheap enough for every user of a judge.
"""

import numpy as np
from scipy.special import expit

from ojskill.data import Floats, History
from ojskill.model.joint.calibration import Calibration
from ojskill.model.joint.layout import touch_matrix

MARGIN = 5.0  # logits beyond the easiest and the hardest problem, where chances are within 1% of 0 or 1
_SKILLS = 400  # at which sums of chances are tabled; a tenth of a logit apart on the widest judge


def estimated(calibration: Calibration, history: History, skill: Floats) -> Floats:
    """A solve takes a try and a success, so E[solves] = sum of try rate * chance. That gives

        try rate = (solves + 1/2) / (sum of chances + 1), at most 1,

    where the half and the one are Jeffreys' prior.
    """
    layout, difficulty = calibration.layout, calibration.difficulty.mean
    skills = np.linspace(difficulty.min() - MARGIN, difficulty.max() + MARGIN, _SKILLS)
    used, row = np.unique(np.rint(np.interp(skill, skills, np.arange(_SKILLS))).astype(np.int64), return_inverse=True)
    chances = expit(skills[used, None] - difficulty)

    standalone = np.flatnonzero(layout.standalone)[np.argsort(layout.available[layout.standalone], kind="stable")]
    there = np.searchsorted(layout.available[standalone], np.nan_to_num(history.last_time, nan=np.inf), side="right")
    total = np.pad(np.cumsum(chances[:, standalone], axis=1), ((0, 0), (1, 0)))[row, there]
    user, contest = (touch_matrix(history, len(difficulty)) @ layout.members.T).nonzero()
    total += np.bincount(user, (layout.members @ chances.T)[contest, row[user]], len(history))
    return np.asarray(np.minimum((history.solved_counts() + 0.5) / (total + 1), 1))
