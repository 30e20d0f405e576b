"""Who did what on which problem, and when."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from ojskill.common.constants import FAILED, GAVE_UP, HELPED, STARTED
from ojskill.data.arrays import Bools, Floats, Ints, Texts, find_pairs, group_minima, pair_keys
from ojskill.data.catalogue import Catalogue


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


class RoundSubmissions(NamedTuple):
    """The submissions whose contest cannot be told from their time alone, sorted by user, problem and time.

    Each is a user's first to a problem in one virtual contest, or in one of the parallel rounds that share the problem.
    """

    user: Ints
    problem: Ints
    round: Texts  # "" if the log does not say
    virtual_start: Floats  # NaN outside a virtual contest
    time: Floats

    @classmethod
    def of(cls, user: Any = (), problem: Any = (), round: Any = (), virtual_start: Any = (), time: Any = ()) -> Self:
        """Build these from columns whose rows may be in any order, and drop all but those first submissions."""
        positions = np.asarray(user, np.int32), np.asarray(problem, np.int32)
        rows = cls(*positions, np.asarray(round, object), np.asarray(virtual_start, float), np.asarray(time, float))
        keys = np.nan_to_num(rows.virtual_start), np.unique(rows.round, return_inverse=True)[1], *positions[::-1]
        order = np.lexsort((rows.time, *keys))
        rows = rows.only(order[np.any([np.diff(key[order], prepend=-1) != 0 for key in keys], axis=0)])
        return rows.only(np.lexsort((rows.time, rows.problem, rows.user)))

    def only(self, kept: Bools | Ints) -> Self:
        return type(self)._make(column[kept] for column in self)

    def joined(self, more: "RoundSubmissions") -> Self:
        return self.of(*map(np.concatenate, zip(self, more, strict=True)))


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


ENTRY_FIELDS = ("problem", "solved", "first_try", "first_time", "solve_time", "last_try", "tries")


@dataclass(frozen=True)
class History:
    """A sparse user-by-problem matrix with an entry for each pair that has a submission.

    User i owns entries `start[i]:start[i + 1]`, sorted by problem. Users are sorted by
    case-folded handle. Times are Unix seconds, and NaN where the log has none.
    """

    users: Texts
    last_time: Floats  # of each user's last submission, or `started` or `gave-up` mark
    start: Ints
    problem: Ints  # position in the catalogue
    solved: Bools
    first_try: Ints  # outcome of the first submission; UNJUDGED if the log cannot tell
    first_time: Floats  # of the first submission
    solve_time: Floats  # of the first accepted submission
    last_try: Floats  # of the latest submission to an unsolved problem; NaN for a solved one, and where unknown
    tries: Ints  # submissions up to the first accepted one; 0 if the log cannot tell
    aliases: Mapping[str, str] = field(default_factory=dict)  # another handle, case-folded -> entry in `users`
    marks: Marks = field(default_factory=Marks.of)  # a mark is no submission, so it makes no entry
    round_submissions: RoundSubmissions = field(default_factory=RoundSubmissions.of)  # each belongs to an entry
    readings: Readings = field(default_factory=Readings)  # added for one question, and never saved

    @classmethod
    def empty(cls) -> Self:
        times, start = np.zeros(0), np.zeros(1, dtype=np.int64)
        entries = np.zeros(0, dtype=np.int32), np.zeros(0, dtype=bool), np.zeros(0, dtype=np.int8)
        return cls(np.zeros(0, dtype=object), times, start, *entries, times, times, times, entries[0])

    def __len__(self) -> int:
        return len(self.users)

    @cached_property
    def index(self) -> dict[str, int]:
        """The position of each user, by case-folded handle or alias."""
        positions = {user.casefold(): position for position, user in enumerate(self.users)}
        return positions | {alias: positions[user.casefold()] for alias, user in self.aliases.items()}

    @cached_property
    def user(self) -> Ints:
        """The user of each entry."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.start))

    def entries(self, user: int) -> slice:
        return slice(self.start[user], self.start[user + 1])

    def find(self, user: Ints, problem: Ints) -> Ints:
        """The entry of each pair, or -1."""
        return find_pairs(pair_keys(self.user, self.problem), user, problem)

    def find_entries_of(self, other: "History", positions: Ints) -> Ints:
        """Find each entry of `other` here, by handle, or give -1. `positions` maps its problems to this history's."""
        user = np.array([self.index.get(name.casefold(), -1) for name in other.users], dtype=np.int64)
        return self.find(user[other.user], positions[other.problem])

    def solved_counts(self) -> Ints:
        return np.bincount(self.user[self.solved], minlength=len(self))

    def solved_anywhere(self) -> Ints:
        """How many problems each user has solved, here and on other judges."""
        return np.asarray(self.solved_counts() + np.bincount(self.readings.user, self.readings.solves, len(self)), int)

    def solver_counts(self, problems: int) -> Ints:
        return np.bincount(self.problem[self.solved], minlength=problems)

    def select(self, users: Ints) -> "History":
        """Keep only these users, whose positions must be in increasing order."""
        if np.array_equal(users, np.arange(len(self))):  # the usual case when one person is asked about
            return self
        counts = np.diff(self.start)[users]
        start = np.concatenate([[0], np.cumsum(counts)])
        kept = np.repeat(self.start[users] - start[:-1], counts) + np.arange(start[-1])
        marks = self.marks.only(np.isin(self.marks.user, users))
        marks = marks._replace(user=np.searchsorted(users, marks.user).astype(np.int32))
        in_rounds = self.round_submissions.only(np.isin(self.round_submissions.user, users))
        in_rounds = in_rounds._replace(user=np.searchsorted(users, in_rounds.user).astype(np.int32))
        readings = self.readings.only(np.isin(self.readings.user, users))
        readings = readings._replace(user=np.searchsorted(users, readings.user).astype(np.int32))
        return replace(self._subset(users, start, kept), marks=marks, round_submissions=in_rounds, readings=readings)

    def keep(self, entries: Bools) -> "History":
        """Keep only these entries. Every user and every mark stays."""
        counts = np.bincount(self.user[entries], minlength=len(self))
        kept = self._subset(np.arange(len(self)), np.concatenate([[0], np.cumsum(counts)]), entries)
        if not len((in_rounds := self.round_submissions).user):
            return kept
        return replace(kept, round_submissions=in_rounds.only(kept.find(in_rounds.user, in_rounds.problem) >= 0))

    @cached_property
    def helped(self) -> Bools:
        """Whether each entry is a solve that was marked as helped, before or after it was made."""
        marks = self.marks.only(self.marks.kind == HELPED)
        return self.solved & np.isin(np.arange(len(self.problem)), self.find(marks.user, marks.problem))

    def unaided(self) -> "History":
        """The history as if no helped solve had been submitted. The failures that came before one remain."""
        if not (helped := self.helped).any():
            return self
        failed_first = (self.first_try == FAILED) | (self.first_time < self.solve_time)
        unsolved = replace(self, solved=self.solved & ~helped, solve_time=np.where(helped, np.nan, self.solve_time))
        in_rounds = self.round_submissions
        helped_at = np.where(helped, self.solve_time, np.nan)[self.find(in_rounds.user, in_rounds.problem)]
        unsolved = replace(unsolved, round_submissions=in_rounds.only(in_rounds.time != helped_at))
        return unsolved.keep(~helped | failed_first)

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
        """Return the history as it stood at `cut`, with every user. Entries without a time count as earlier."""
        past = self.keep(~(self.first_time > cut))
        pending = past.solve_time > cut
        solve_time = np.where(pending, np.nan, past.solve_time)
        last_try = np.where(past.last_try > cut, np.nan, past.last_try)
        tries = np.where(pending | (past.last_try > cut), 0, past.tries)
        past = replace(past, solved=past.solved & ~pending, solve_time=solve_time, last_try=last_try, tries=tries)
        marks = self.marks.only(holds_at(cut, self.marks.kind, self.marks.time))
        in_rounds = past.round_submissions.only(~(past.round_submissions.time > cut))
        return replace(past, marks=marks, round_submissions=in_rounds).redated()

    def redated(self) -> "History":
        """Work out each user's last time again, so that it gives away nothing about entries that were removed."""
        last_time = np.full(len(self), np.nan)
        np.fmax.at(last_time, self.user, np.fmax(self.first_time, self.solve_time))
        np.fmax.at(last_time, self.round_submissions.user, self.round_submissions.time)
        return replace(self, last_time=last_time, marks=Marks.of()).with_marks(self.marks)

    def renumbered(self, problem: Ints) -> "History":
        """Move each problem p to `problem[p]`. Where a user's entries then coincide, the latest solve stays."""
        marks = Marks.of(*self.marks._replace(problem=problem[self.marks.problem]))
        in_rounds = self.round_submissions._replace(problem=problem[self.round_submissions.problem])
        renamed = replace(
            self, problem=problem[self.problem], marks=marks, round_submissions=RoundSubmissions.of(*in_rounds)
        )
        order = np.lexsort((self.solve_time, self.solved, renamed.problem, self.user))
        ordered = renamed._subset(np.arange(len(self)), self.start, order)
        return ordered.keep(np.diff(pair_keys(self.user, ordered.problem), append=-1) != 0)

    def _subset(self, users: Ints, start: Ints, kept: Ints | Bools) -> "History":
        names = set(self.users[users])
        return History(
            users=self.users[users],
            last_time=self.last_time[users],
            start=start,
            **{name: getattr(self, name)[kept] for name in ENTRY_FIELDS},
            aliases={alias: user for alias, user in self.aliases.items() if user in names},
            marks=self.marks,
            round_submissions=self.round_submissions,
            readings=self.readings,
        )


@dataclass(frozen=True)
class Dataset:
    """All that a model is fitted to, with notes on what was read, joined and left out."""

    catalogue: Catalogue
    history: History
    notes: tuple[str, ...] = ()
