"""The evidence, for one user, that each problem will be among the next solved."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np

from ojskill.common.constants import DAY
from ojskill.data import Floats, History, Ints
from ojskill.model.uptake.links import Link
from ojskill.model.uptake.traits import Traits


class Signal(IntEnum):
    """The rows of `signals`. A fit stores its weights in this order."""

    POPULAR = 0
    POPULAR_LATELY = 1
    POPULAR_NOW = 2
    AGE = 3
    IN_A_CONTEST = 4
    POPULARITY_GAP = 5
    MISSED = 6
    TRIED = 7
    UNSEEN = 8
    SAME_SOLVERS = 9
    SOLVED_AFTER = 10
    LATER_ID = 11
    SAME_CONTEST = 12


# A linked signal is log(1 + gain * x), so that a little evidence counts and much of it levels off. The gains are
# set by hand; followers' shares are the smallest numbers, so they get the largest.
_GAINS = {Signal.SOLVED_AFTER: 300, Signal.LATER_ID: 30, Signal.SAME_CONTEST: 30}


@dataclass(frozen=True)
class UserHistory:
    """One user's submissions, as the signals see them."""

    solved: Ints
    weight: Floats  # of each solve; they sum to 1
    tried: Ints  # submitted to but unsolved
    tried_weight: Floats  # 1 for the latest submission, falling towards 0
    last_day: float

    @classmethod
    def of(cls, history: History, user: int) -> Self:
        """Weigh the user's entries. One that r others followed weighs 3 / (r + 3). Ties share their mean r."""
        entries = history.entries(user)
        problem, solved = history.problem[entries], history.solved[entries]
        time = np.where(solved, history.solve_time[entries], history.first_time[entries])
        time[np.isnan(time)] = -np.inf
        ordered = np.sort(time)
        rank = (np.searchsorted(ordered, time, "left") + np.searchsorted(ordered, time, "right") + 1) / 2
        weight = 3 / (len(time) - rank + 3)
        return cls(
            solved=problem[solved],
            weight=weight[solved] / weight[solved].sum(),
            tried=problem[~solved],
            tried_weight=weight[~solved],
            last_day=history.last_time[user] / DAY,
        )


def links(traits: Traits) -> dict[Signal, Link]:
    """Give the link behind each signal that is a sum over the user's solves."""
    return {
        Signal.SAME_SOLVERS: traits.same_solvers,
        Signal.SOLVED_AFTER: traits.solved_after,
        Signal.LATER_ID: traits.later_id,
        Signal.SAME_CONTEST: traits.same_contest,
    }


def signals(traits: Traits, own: UserHistory) -> Floats:
    """Compute every signal for one user, as (signal, problem)."""
    values = np.zeros((len(Signal), len(traits)), dtype=np.float32)
    values[[Signal.POPULAR, Signal.POPULAR_LATELY, Signal.POPULAR_NOW]] = traits.popularity.T
    values[Signal.AGE] = traits.age
    values[Signal.IN_A_CONTEST] = traits.contest > 0
    if len(own.solved):
        lately = values[Signal.POPULAR_LATELY]
        values[Signal.POPULARITY_GAP] = np.abs(lately - (own.weight * lately[own.solved]).sum())
    values[Signal.MISSED] = traits.released > own.last_day
    values[Signal.TRIED, own.tried] = 1 + own.tried_weight
    unseen = traits.observed == 0
    values[Signal.UNSEEN] = unseen * own.weight[unseen[own.solved]].sum()
    for signal, link in links(traits).items():
        total = link.spread(own.solved, own.weight)
        values[signal] = np.log1p(_GAINS[signal] * total) if signal in _GAINS else total
    return values
