"""Every submission of a history, and what they come to for each user and problem."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ojskill.common.constants import ACCEPTED, UNJUDGED
from ojskill.data.arrays import Bools, Floats, Ints, Texts, as_codes, is_broadcast, pair_keys

TEAM_SOLVE = 6
"""The outcome of a team's accepted submission. Each member has solved the problem, but it says nothing else of them."""


class Entries(NamedTuple):
    """There is an entry for each user and problem with a submission, sorted by user and problem."""

    user: Ints
    problem: Ints
    solved: Bools
    first_try: Ints  # outcome of the first submission; UNJUDGED if the log cannot tell
    first_time: Floats  # of the first submission
    solve_time: Floats  # of the first solve
    last_try: Floats  # of the latest submission to an unsolved problem; NaN for a solved one
    submissions: Ints  # how many there are


@dataclass(frozen=True)
class Submissions:
    """Columns with a row for each submission. In a history they are in `order`.

    Most logs tell no round and no virtual contest. Such a column is one broadcast value, which takes no memory.
    """

    user: Ints
    problem: Ints  # position in the catalogue
    outcome: Ints  # ACCEPTED, FAILED, UNJUDGED or TEAM_SOLVE
    time: Floats  # Unix seconds; NaN where the log has none
    has_verdict: Bools  # false for a row from a list of solves or a scoreboard, which may hide other tries
    round: Texts  # in which it was made; "" if the log does not tell
    virtual_start: Floats  # of the user's virtual contest; NaN outside one
    virtual_end: Floats  # NaN unless a mark began that contest; otherwise it lasts as long as the live one did

    @classmethod
    def of(
        cls,
        user: Any = (),
        problem: Any = (),
        outcome: Any = ACCEPTED,
        time: Any = np.nan,
        has_verdict: Any = True,
        round: Any = "",
        virtual_start: Any = np.nan,
        virtual_end: Any = np.nan,
    ) -> Self:
        """Take the rows as they come. After `user`, one value may stand for a whole column."""
        given = user, problem, outcome, time, has_verdict, round, virtual_start, virtual_end
        types = np.int32, np.int32, np.int8, float, bool, object, float, float
        return cls(*(np.broadcast_to(column, len(user)) for column in map(np.asarray, given, types)))

    def __len__(self) -> int:
        return len(self.user)

    @property
    def columns(self) -> list[NDArray[Any]]:
        return [getattr(self, field.name) for field in fields(self)]

    @property
    def is_solve(self) -> Bools:
        return np.asarray((self.outcome == ACCEPTED) | (self.outcome == TEAM_SOLVE))

    def only(self, kept: Bools | Ints) -> Self:
        count = int(np.count_nonzero(kept)) if kept.dtype == bool else len(kept)
        return type(self)(*(np.broadcast_to(c[:1], count) if is_broadcast(c) else c[kept] for c in self.columns))

    def joined(self, more: "Submissions") -> Self:
        """Put these rows and those in one order."""
        both = type(self)(*map(_concatenated, self.columns, more.columns))
        return both.only(both.order())

    def order(self) -> Ints:
        """Sort by user, problem and time, with the untimed rows last.

        At one instant the rows with a verdict come first, from unjudged to accepted, since people stop once they are
        accepted. Of rows that are otherwise alike, the first is the one that tells most of its round.
        """
        told = [] if is_broadcast(self.round) else [-as_codes(self.round)[1]]
        keys = [*told, self.virtual_start, self.outcome, ~self.has_verdict, self.time]
        return np.lexsort([*(key for key in keys if not is_broadcast(key)), pair_keys(self.user, self.problem)])

    @cached_property
    def entries(self) -> Entries:
        """Reduce the rows, which must be in order, to one for each user and problem."""
        opens_entry = np.ones(len(self), dtype=bool)
        opens_entry[1:] = (self.problem[1:] != self.problem[:-1]) | (self.user[1:] != self.user[:-1])
        first, is_solve = np.flatnonzero(opens_entry), self.is_solve
        solved = np.logical_or.reduceat(is_solve, first)
        # A verdict without a time may have come before all the others.
        in_doubt = ~self.has_verdict[first] | np.logical_or.reduceat(self.has_verdict & np.isnan(self.time), first)
        return Entries(
            user=self.user[first],
            problem=self.problem[first],
            solved=solved,
            first_try=np.where(in_doubt, UNJUDGED, self.outcome[first]),
            first_time=self.time[first],
            solve_time=np.fmin.reduceat(np.where(is_solve, self.time, np.nan), first),
            last_try=np.where(solved, np.nan, np.fmax.reduceat(self.time, first)),
            submissions=np.diff(first, append=len(self)).astype(np.int32),
        )


def _concatenated(one: NDArray[Any], other: NDArray[Any]) -> NDArray[Any]:
    if is_broadcast(one) and is_broadcast(other) and one[:1].tobytes() == other[:1].tobytes():
        return np.broadcast_to(one[:1], len(one) + len(other))
    return np.concatenate([one, other])
