"""Each user's mean try rate over the cells that count, weighted by their chance on each."""

import numpy as np
from scipy.special import expit

from ojskill.data import Floats, History
from ojskill.model.joint import reference
from ojskill.model.joint.bank import Bank
from ojskill.model.joint.evidence import Spans, counted_cells
from ojskill.model.joint.terms import DIFFICULTY

_SKILLS = 400  # at which sums of chances are tabled; a tenth of a logit apart on the widest judge
_USERS_AT_ONCE = 200


def estimated(bank: Bank, history: History, skill: Floats) -> Floats:
    """A solve takes a try and a success, so E[solves] = sum of try rate * chance. That gives

        try rate = (solves + 1/2) / (sum of chances + 1), at most 1,

    where the half and the one are Jeffreys' prior.
    """
    difficulty = bank.problems.mean[bank.layout.order, DIFFICULTY]
    skills = np.linspace(difficulty.min() - 5, difficulty.max() + 5, _SKILLS)
    running = np.pad(np.cumsum(expit(skills[:, None] - difficulty), axis=1), ((0, 0), (1, 0)))
    spans = Spans.of(history, bank.layout)
    row = np.rint(np.interp(skill, skills, np.arange(_SKILLS))).astype(np.int64)[spans.user]
    chances = np.bincount(spans.user, running[row, spans.places[:, 1]] - running[row, spans.places[:, 0]], len(history))
    return np.minimum((history.solved_counts() + 0.5) / (chances + 1), 1)


def expected(bank: Bank, history: History, terms: Floats) -> Floats:
    """What `estimated` would give on average for users with these terms, over the cells that count in `history`."""
    rates = [np.zeros(0)]
    for first in range(0, len(history), _USERS_AT_ONCE):
        users = np.arange(first, min(first + _USERS_AT_ONCE, len(history)))
        row, problem = np.nonzero(counted_cells(history.select(users), bank.layout))
        pairs = terms[users[row]], bank.problems.mean[problem]
        chance = reference.chance(*pairs)
        solves, chances = (np.bincount(row, part, len(users)) for part in (chance * reference.try_rate(*pairs), chance))
        rates.append((solves + 0.5) / (chances + 1))
    return np.concatenate(rates)
