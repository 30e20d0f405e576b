"""How much each problem appeals to a user or a group, among those of the right difficulty."""

import numpy as np

from ojskill.data import Floats, Ints
from ojskill.recommend.candidates import Candidates, once_per_group

# Someone who is new here but not elsewhere needs no course, and popularity alone would offer them little else. No log
# shows what such people choose, so this is set by hand, to about the lead in log uptake that AOJ's courses have over
# its contest problems. It fades over about the length of a first course (AOJ's has 44 problems).
_ARRIVAL_FOCUS, _FIRST_SOLVES = 3.0, 40


@once_per_group
def uptake(candidates: Candidates, users: Ints) -> Floats:
    """A group's appeal is the mean log uptake, so a problem that suits everyone beats one member's favourite."""
    return np.asarray(np.mean([candidates.uptake_scores(user, candidates.now(user)) for user in users], 0, float))


@once_per_group
def merit(candidates: Candidates, users: Ints) -> Floats:
    """Score each problem by its uptake, and draw someone who arrives from another judge to contest problems."""
    counts = candidates.solved_anywhere, candidates.data.history.solved_counts()
    anywhere, here = (min(count[users].mean() / _FIRST_SOLVES, 1) for count in counts)
    from_contests = (anywhere - here) * _ARRIVAL_FOCUS * (candidates.uptake.traits.order.place > 0)
    return np.asarray(uptake(candidates, users) + from_contests)
