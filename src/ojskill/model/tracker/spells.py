"""Spells: the stretches of a contest in which we can tell which problem a person was working on.

Most people work through a contest from its easiest problem up. So once they have solved one, the next in line is as
good as assigned, and the clock shows how long it took them, or that they had not finished when the contest ended.
"""

from typing import NamedTuple

import numpy as np

from ojskill.common.constants import YEAR
from ojskill.data import Bools, Floats, Ints, count_before
from ojskill.model.contests import ContestResults
from ojskill.model.tracker.events import SHORTEST_PACE, Events, Kind

# In seconds. A contest whose end is unknown is taken to last three hours, and in a longer one people take breaks. So
# such a contest is watched only for as long as AtCoder's, the shortest that are common.
_UNSURE_LENGTH, _SURE_LENGTH = 3 * 3600, 100 * 60
# Having a spell at all says that an entrant is strong, which misleads unless so many earlier contests show their skill.
_KNOWN_AFTER = 5
_HALF_LIFE = 2 * YEAR  # on Codeforces, a year or more forecasts the next year's spells equally well


class Spells(NamedTuple):
    user: Ints
    problem: Ints
    time: Floats  # a spell is dated by the start of its contest, or by the end of its attempt
    allowed: Floats  # minutes until the spell is censored
    minutes: Floats  # to the solve; infinite if there was none

    def only(self, kept: Bools) -> "Spells":
        return Spells._make(column[kept] for column in self)

    @property
    def weight(self) -> Floats:
        """Older spells count for less, since rounds change over the years and the curve is for today's."""
        return np.asarray(2 ** ((self.time - self.time.max(initial=0)) / _HALF_LIFE))

    def joined(self, others: "Spells") -> "Spells":
        return Spells._make(np.append(*columns) for columns in zip(self, others, strict=True))


def spells_in_attempts(events: Events) -> Spells:
    """Make a spell of each marked attempt whose minutes are known."""
    attempts = events[np.isin(events.kind, [Kind.ATTEMPT_FAILED, Kind.ATTEMPT_SOLVED])]
    attempts = attempts[~np.isnan(attempts.time + attempts.minutes)]
    minutes = np.where(attempts.kind == Kind.ATTEMPT_SOLVED, attempts.minutes, np.inf)
    return Spells(attempts.user, attempts.problem, attempts.time, attempts.minutes, minutes)


def spells_of(results: ContestResults, difficulty: Floats) -> Spells:
    """Find the spells in contest results. They end at the first problem that was left unsolved, or solved out of turn.

    A contest's first problem has none: people start late, and whoever makes no submission is never seen.
    """
    order = np.lexsort((results.problem, difficulty[results.problem], results.opens, results.user))
    user, problem, opens, closes, _, solve_time = results.only(order)
    closes = np.where(closes - opens < _UNSURE_LENGTH, closes, opens + _SURE_LENGTH)
    opening: Bools = (np.diff(user, prepend=-1) != 0) | (np.diff(opens, prepend=np.nan) != 0)
    began = np.where(opening, opens, np.roll(solve_time, 1))
    out_of_turn = ~(solve_time > began)
    breaks: Ints = np.cumsum(out_of_turn) - out_of_turn  # among the problems before each
    first = np.flatnonzero(opening)[np.cumsum(opening) - 1]
    in_line = breaks == breaks[first]
    allowed, minutes = (closes - began) / 60, np.nan_to_num((solve_time - began) / 60, nan=np.inf)
    kept = in_line & ~opening & (minutes > 0) & (allowed >= SHORTEST_PACE)
    minutes[minutes > allowed] = np.inf
    return Spells(user, problem, opens, allowed, np.maximum(minutes, SHORTEST_PACE)).only(kept)


def spells_of_regulars(results: ContestResults, label: Floats, difficulty: Floats) -> Spells:
    """Find the spells of entrants who had been in enough contests before.

    A `label`, in logits or NaN, orders a contest's problems, since it follows entrants more closely than a difficulty
    that also reflects years of practice.
    """
    spells = spells_of(results, np.where(np.isnan(label), difficulty, label))
    visits = results.only(np.unique(results.user + 1j * results.opens, return_index=True)[1])
    earlier = count_before(visits.user, visits.entered, spells.user, spells.time)
    return spells.only(earlier - np.searchsorted(visits.user, spells.user) >= _KNOWN_AFTER)
