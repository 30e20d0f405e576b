"""Who did what on which problem, and when."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from ojskill.common.constants import ACCEPTED, GAVE_UP, HELPED, STARTED
from ojskill.data.arrays import Bools, Floats, Ints, Texts, find_pairs, group_minima, pair_keys
from ojskill.data.catalogue import Catalogue
from ojskill.data.submissions import TEAM_SOLVE, Submissions

Scalar = TypeVar("Scalar", bound=np.generic)


class Marks(NamedTuple):
    """An entry for each mark, sorted by user, problem and time. Marks without a time come last."""

    user: Ints
    problem: Ints
    kind: Ints  # STARTED, GAVE_UP, HELPED or SKIP
    time: Floats

    @classmethod
    def of(cls, user: Any = (), problem: Any = (), kind: Any = (), time: Any = ()) -> Self:
        """Build the marks from columns whose rows may be in any order."""
        positions = np.asarray(user, np.int32), np.asarray(problem, np.int32)
        marks = cls(*positions, np.asarray(kind, np.int8), np.asarray(time, float))
        return marks.only(np.lexsort((marks.kind, marks.time, marks.problem, marks.user)))

    def only(self, kept: Bools | Ints) -> Self:
        return type(self)._make(column[kept] for column in self)


class Readings(NamedTuple):
    """What users' histories on other judges say of their skill here. There is an entry for each active week there."""

    user: Ints = np.zeros(0, dtype=np.int32)
    time: Floats = np.zeros(0)
    log_factor: Floats = np.zeros((0, 0))  # as (entry, point of the tracker's grid of skills)
    tests: Ints = np.zeros(0, dtype=int)  # how many contest results and attempts the week held
    solves: Ints = np.zeros(0, dtype=int)

    def only(self, kept: Bools | Ints) -> Self:
        return type(self)._make(column[kept] for column in self)

    def joined(self, more: "Readings") -> "Readings":
        if not (len(self.user) and len(more.user)):
            return self if len(self.user) else more
        return Readings._make(np.concatenate(both) for both in zip(self, more, strict=True))


def holds_at(cut: float, outcome: Ints, time: Floats) -> Bools:
    """Tell which rows count as of `cut`. A later `helped` mark counts too, since the help came with the solve."""
    return np.asarray(~(time > cut) | (outcome == HELPED))


@dataclass(frozen=True)
class History:
    """Every submission and mark of some users, who are sorted by case-folded handle.

    The models read it as a sparse user-by-problem matrix, whose arrays are those of `Entries`. User i owns entries
    `start[i]:start[i + 1]`. Times are Unix seconds, and NaN where the log has none.
    """

    users: Texts
    submissions: Submissions
    # Each user's last submission of their own, or `started` or `gave-up` mark. It may be one that is not held here,
    # such as a submission to an unknown problem or on another judge.
    last_time: Floats
    aliases: Mapping[str, str] = field(default_factory=dict)  # another handle, case-folded -> entry in `users`
    marks: Marks = field(default_factory=Marks.of)  # a mark is no submission, so it makes no entry
    readings: Readings = field(default_factory=Readings)  # added for one question, and never saved
    known_until: float = np.inf  # later submissions may be missing, though later marks are not

    @classmethod
    def of(
        cls, users: Any, user: Any, problem: Any, outcome: Any = ACCEPTED, time: Any = np.nan, **columns: Any
    ) -> "History":
        """Build a history from the columns of `Submissions.of`, whose rows may be in any order."""
        rows = Submissions.of(user, problem, outcome, time, **columns)
        return cls(np.asarray(users, dtype=object), rows.only(rows.order()), np.zeros(0)).redated()

    @classmethod
    def empty(cls) -> "History":
        return cls.of((), (), ())

    def __len__(self) -> int:
        return len(self.users)

    @cached_property
    def index(self) -> dict[str, int]:
        """The position of each user, by case-folded handle or alias."""
        positions = {user.casefold(): position for position, user in enumerate(self.users)}
        return positions | {alias: positions[user.casefold()] for alias, user in self.aliases.items()}

    @property
    def user(self) -> Ints:
        return self.submissions.entries.user

    @property
    def problem(self) -> Ints:
        return self.submissions.entries.problem

    @property
    def solved(self) -> Bools:
        return self.submissions.entries.solved

    @property
    def first_try(self) -> Ints:
        return self.submissions.entries.first_try

    @property
    def first_time(self) -> Floats:
        return self.submissions.entries.first_time

    @property
    def solve_time(self) -> Floats:
        return self.submissions.entries.solve_time

    @property
    def last_try(self) -> Floats:
        return self.submissions.entries.last_try

    @cached_property
    def start(self) -> Ints:
        return np.searchsorted(self.user, np.arange(len(self) + 1, dtype=np.int32))

    def entries(self, user: int) -> slice:
        return slice(self.start[user], self.start[user + 1])

    def per_submission(self, values: NDArray[Scalar]) -> NDArray[Scalar]:
        """Repeat each entry's value for each of its submissions."""
        return np.repeat(values, self.submissions.entries.submissions)

    def find(self, user: Ints, problem: Ints) -> Ints:
        """The entry of each pair, or -1."""
        return find_pairs(pair_keys(self.user, self.problem), user, problem)

    def find_entries_of(self, other: "History", positions: Ints) -> Ints:
        """Find each entry of `other` here, by handle, or give -1. `positions` maps its problems to this history's."""
        user = np.array([self.index.get(name.casefold(), -1) for name in other.users], dtype=np.int64)
        return self.find(user[other.user], positions[other.problem])

    def tries(self) -> Ints:
        """Count each entry's submissions up to its first solve. The count is 0 where the log cannot tell."""
        rows, entry = self.submissions, self.per_submission(np.arange(len(self.problem)))
        tried = ~(rows.time > self.solve_time[entry])
        counts = np.bincount(entry[tried], minlength=len(self.problem))
        counts[entry[tried & (~rows.has_verdict | np.isnan(rows.time))]] = 0
        return counts

    def solved_counts(self) -> Ints:
        return np.bincount(self.user[self.solved], minlength=len(self))

    def solved_anywhere(self) -> Ints:
        """How many problems each user has solved, here and on other judges."""
        return np.asarray(self.solved_counts() + np.bincount(self.readings.user, self.readings.solves, len(self)), int)

    def solver_counts(self, problems: int) -> Ints:
        """How many users solved each problem outside a team."""
        own = self.alone()
        return np.bincount(own.problem[own.solved], minlength=problems)

    def select(self, users: Ints) -> "History":
        """Keep only these users, whose positions must be in increasing order."""
        if np.array_equal(users, np.arange(len(self))):  # the usual case when one person is asked about
            return self
        users, names = np.asarray(users, np.int32), set(self.users[users])
        first, last = np.searchsorted(self.submissions.user, [users, users + 1])
        counts = last - first
        rows = self.submissions.only(np.repeat(last - np.cumsum(counts), counts) + np.arange(counts.sum()))
        marks = self.marks.only(np.isin(self.marks.user, users))
        readings = self.readings.only(np.isin(self.readings.user, users))
        return History(
            self.users[users],
            replace(rows, user=np.repeat(np.arange(len(users), dtype=np.int32), counts)),
            self.last_time[users],
            {alias: user for alias, user in self.aliases.items() if user in names},
            marks._replace(user=np.searchsorted(users, marks.user).astype(np.int32)),
            readings._replace(user=np.searchsorted(users, readings.user).astype(np.int32)),
            self.known_until,
        )

    def keep(self, entries: Bools) -> "History":
        """Keep only the submissions of these entries. Every user, mark and last time stays."""
        return self.without(self.per_submission(~entries))

    def first_solves(self, entries: Bools) -> "History":
        """Keep only the first solve of each of these solved entries, which takes far less memory than `keep` does."""
        user, problem, time = self.user[entries], self.problem[entries], self.solve_time[entries]
        return replace(self, submissions=Submissions.of(user, problem, ACCEPTED, time, has_verdict=False))

    def without(self, submissions: Bools) -> "History":
        """Drop these submissions. Every user, mark and last time stays."""
        return replace(self, submissions=self.submissions.only(~submissions)) if submissions.any() else self

    def alone(self) -> "History":
        """The history without the solves of teams."""
        return self.without(self.submissions.outcome == TEAM_SOLVE)

    @cached_property
    def helped(self) -> Bools:
        """Whether each entry is a solve that was marked as helped, before or after it was made."""
        marks = self.marks.only(self.marks.kind == HELPED)
        return self.solved & np.isin(np.arange(len(self.problem)), self.find(marks.user, marks.problem))

    def unaided(self) -> "History":
        """The history without the solves of teams, and with only the failures that came before a helped solve."""
        own = self.alone()
        if not own.helped.any():
            return own
        rows, solve_time = own.submissions, own.per_submission(own.solve_time)
        return own.without(own.per_submission(own.helped) & (rows.is_solve | (rows.time > solve_time)))

    def with_marks(self, more: Marks) -> "History":
        """Add these marks. Starting and giving up count as activity, so they can move a user's last time."""
        active, last_time = more.only(np.isin(more.kind, [STARTED, GAVE_UP])), self.last_time.copy()
        np.fmax.at(last_time, active.user, active.time)
        marks = Marks.of(*map(np.concatenate, zip(self.marks, more, strict=True)))
        return replace(self, last_time=last_time, marks=marks)

    @cached_property
    def began(self) -> Floats:
        """The time of each user's first submission."""
        return group_minima(self.user, self.first_time, len(self))

    def first_submitted(self, problems: int) -> Floats:
        """The time of each problem's first submission."""
        return group_minima(self.problem, self.first_time, problems)

    def debuts(self, catalogue: Catalogue) -> Floats:
        """When each problem was released, or else first submitted to; NaN if neither is known."""
        return np.where(np.isnan(catalogue.released), self.first_submitted(len(catalogue)), catalogue.released)

    def until(self, cut: float) -> "History":
        """Return the history as it stood at `cut`, with every user. Rows without a time count as earlier."""
        marks = self.marks.only(holds_at(cut, self.marks.kind, self.marks.time))
        return replace(self.without(self.submissions.time > cut), marks=marks).redated()

    def redated(self) -> "History":
        """Work out each user's last time from the rows that are here, so that it gives away nothing about others."""
        rows, last_time = self.alone().submissions, np.full(len(self), np.nan)
        np.fmax.at(last_time, rows.user, rows.time)
        return replace(self, last_time=last_time, marks=Marks.of()).with_marks(self.marks)

    def renumbered(self, problem: Ints) -> "History":
        """Move each problem p to `problem[p]`."""
        rows = replace(self.submissions, problem=problem.astype(np.int32)[self.submissions.problem])
        marks = Marks.of(*self.marks._replace(problem=problem[self.marks.problem]))
        keeps_order = (np.diff(problem[np.unique(self.problem)]) > 0).all()
        return replace(self, submissions=rows if keeps_order else rows.only(rows.order()), marks=marks)


@dataclass(frozen=True)
class Dataset:
    """All that a model is fitted to, with notes on what was read, joined and left out."""

    catalogue: Catalogue
    history: History
    notes: tuple[str, ...] = ()
