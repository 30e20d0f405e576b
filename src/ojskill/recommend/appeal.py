"""How much each problem appeals to a user or a group, among those of the right difficulty."""

import numpy as np

from ojskill.data import Floats, Ints
from ojskill.model.uptake import Signal
from ojskill.recommend.candidates import Candidates, remembered

_LUCK = 0.5  # scale of the Gumbel noise that the seed adds to log uptake

# The extra weight of uptake and popularity for a new account: enough to outweigh variety, so that a course is
# followed through, and little enough that a seed still changes the list.
# The extra fades over the first solves, and is gone by about the length of a first course (AOJ's has 44 problems).
_NOVICE_FOCUS, _NOVICE_SOLVES = 2.0, 40
# Someone who is new here but not elsewhere needs no first course, and popularity alone would offer them little else.
# Set by hand, to about the lead in log uptake that AOJ's courses have over its contest problems of the same difficulty.
_ARRIVAL_FOCUS = 3.0


@remembered
def uptake(candidates: Candidates, users: Ints) -> Floats:
    """A group's appeal is the mean log uptake, so a problem that suits everyone beats one member's favourite."""
    return np.asarray(candidates.uptake.scores(candidates.data.history, users).mean(axis=0, dtype=float))


@remembered
def merit(candidates: Candidates, users: Ints, seed: int) -> Floats:
    """Score each problem by its uptake plus some luck.

    A novice is also drawn to what most people have solved, and someone who arrives from another judge to contests.
    """
    appeal = uptake(candidates, users)
    novelty = max(1 - candidates.solved_anywhere[users].mean() / _NOVICE_SOLVES, 0)
    arrival = max(1 - candidates.data.history.solved_counts()[users].mean() / _NOVICE_SOLVES, 0) - novelty
    from_contests = arrival * _ARRIVAL_FOCUS * (candidates.data.catalogue.contest != "")
    popularity = candidates.uptake.traits.popularity[:, Signal.POPULAR]
    luck = np.random.default_rng(seed).gumbel(scale=_LUCK, size=len(appeal))
    return np.asarray(appeal + novelty * _NOVICE_FOCUS * (appeal + popularity) + from_contests + luck)
