"""What the tracker reads in a history: who did what, on which problem, and when."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from ojskill.constants import ACCEPTED, DAY, FAILED
from ojskill.data import Bools, Floats, History, Ints
from ojskill.model.contests import Contests, contest_results

_WEEK = 7 * DAY
_FIRST_MONDAY = 4 * DAY  # Unix time began on a Thursday

# In minutes. Under one, the solution was ready beforehand. Over three hours, the person was away.
SHORTEST_PACE, LONGEST_PACE = 1.0, 180.0
LOG_MINUTES = np.linspace(np.log(SHORTEST_PACE), np.log(LONGEST_PACE), 22)  # about a quarter apart


class Kind:
    """Rows of the table of factors. A solve has one for no pace, followed by one for each of `LOG_MINUTES`."""

    UNTOUCHED, FIRST_TRY_ACCEPTED, FIRST_TRY_FAILED, GAVE_UP, MISSED, SCORED = range(6)
    SOLVED = SCORED + 1 + len(LOG_MINUTES)
    COUNT = SOLVED + 1 + len(LOG_MINUTES)


@dataclass(frozen=True)
class Events:
    user: Ints
    problem: Ints
    kind: Ints
    time: Floats
    minutes: Floats  # that a solve took; NaN if unknown

    def __len__(self) -> int:
        return len(self.user)

    def __getitem__(self, kept: Bools | Ints) -> Self:
        return type(self)(*(getattr(self, field.name)[kept] for field in fields(self)))

    @classmethod
    def joined(cls, *parts: Self) -> Self:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    @property
    def in_contest(self) -> Bools:
        return np.asarray((self.kind == Kind.MISSED) | (self.kind == Kind.SCORED))

    @property
    def is_solve(self) -> Bools:
        return np.asarray(self.kind >= Kind.SCORED)

    @property
    def paced(self) -> Bools:
        return ~np.isnan(self.minutes)


def week_of(time: Floats) -> Floats:
    """Weeks run from Monday to Sunday, in UTC."""
    return np.floor((time - _FIRST_MONDAY) / _WEEK)


def count_before(users: Ints, times: Floats, user: Ints, time: Floats) -> Ints:
    """For each (user, time), how many of the pairs (users, times) are of an earlier user, or of theirs and earlier."""
    # Complex numbers sort by their real part first.
    return np.searchsorted(np.sort(users + 1j * times), user + 1j * time)


def events_of(history: History, contests: Contests) -> Events:
    """No event depends on another user."""
    user, problem, first_time, solve_time = history.user, history.problem, history.first_time, history.solve_time
    live = contests.during(problem, first_time)
    scored = live & contests.during(problem, solve_time)
    minutes = _minutes(history, np.where(scored, contests.opens[problem], np.nan))

    def marked(entries: Bools, kind: int, time: Floats, minutes: Floats | float = np.nan) -> Events:
        return Events(*np.broadcast_arrays(user, problem, np.int8(kind), time, minutes))[entries]

    # A paced solve was begun hours ago at most, so its first try goes with it, even across a Sunday's midnight.
    began = np.where(np.isnan(minutes), first_time, solve_time)
    # A solve in a later week does not undo a failure, so the past never has to be revised.
    gave_up = ~history.solved | (week_of(solve_time) > week_of(began))
    results = contest_results(history, contests)
    faced = Events(*np.broadcast_arrays(results.user, results.problem, np.int8(Kind.MISSED), results.entered, np.nan))
    return Events.joined(
        marked(scored, Kind.SCORED, solve_time, minutes),
        marked(history.solved & ~scored, Kind.SOLVED, solve_time, minutes),
        marked(~live & (history.first_try == ACCEPTED), Kind.FIRST_TRY_ACCEPTED, began),
        marked(~live & (history.first_try == FAILED), Kind.FIRST_TRY_FAILED, began),
        marked(~live & gave_up, Kind.GAVE_UP, first_time),
        faced[np.isnan(results.solve_time)],
    )


def _minutes(history: History, contest_opened: Floats) -> Floats:
    """For each entry, the minutes to its solve from the user's previous one, or from its contest's start if later."""
    solves = np.flatnonzero(~np.isnan(history.solve_time))
    solves = solves[np.lexsort((history.solve_time[solves], history.user[solves]))]
    previous = np.full(len(history.problem), np.nan)
    same_user = np.diff(history.user[solves]) == 0
    previous[solves[1:][same_user]] = history.solve_time[solves[:-1][same_user]]
    minutes = (history.solve_time - np.fmax(previous, contest_opened)) / 60
    in_one_sitting = history.solve_time - history.first_time <= 60 * LONGEST_PACE
    return np.where(in_one_sitting & (minutes >= SHORTEST_PACE) & (minutes <= LONGEST_PACE), minutes, np.nan)
