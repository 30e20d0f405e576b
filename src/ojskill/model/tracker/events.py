"""What the tracker reads in a history: who did what, on which problem, and when.

To add a kind of event, name it in `Kind`, find it in `events_of`, and give its factor in `model.log_factors`.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from enum import IntEnum, auto
from typing import Self

import numpy as np

from ojskill.common.constants import ACCEPTED, ATTEMPT_MINUTES, DAY, FAILED, GAVE_UP, STARTED, WEEK
from ojskill.data import Bools, Floats, History, Ints, Marks, find_pairs, pair_keys
from ojskill.model.attempts import attempts_of
from ojskill.model.contests import ContestResults, Contests, contest_results, is_within

_FIRST_MONDAY = 4 * DAY  # Unix time began on a Thursday

# In minutes. Under one, the solution was ready beforehand. Over three hours, the person was away.
SHORTEST_PACE, LONGEST_PACE = 1.0, 180.0
# People stop early because they see no way, so an early stop says more than its few minutes would. Set by hand.
SHORTEST_FAILURE = 30.0


class Kind(IntEnum):
    """The kinds from `MISSED` on are tests, and the others are practice."""

    COUNTED = 0  # every unaided solve, since its problem is no longer untouched
    SOLVED = auto()
    FIRST_TRY_ACCEPTED = auto()
    FIRST_TRY_FAILED = auto()
    LEFT_UNSOLVED = auto()
    HELPED = auto()  # a solve that says nothing, but makes its week an active one
    MISSED = auto()
    SCORED = auto()
    ATTEMPT_FAILED = auto()
    ATTEMPT_SOLVED = auto()
    HOMEWORK_MISSED = auto()
    HOMEWORK_DONE = auto()


@dataclass(frozen=True)
class Events:
    user: Ints
    problem: Ints
    kind: Ints
    time: Floats
    minutes: Floats  # that a solve or a failed attempt took; NaN if unknown

    def __len__(self) -> int:
        return len(self.user)

    def __getitem__(self, kept: Bools | Ints) -> Self:
        return type(self)(*(getattr(self, field.name)[kept] for field in fields(self)))

    @classmethod
    def of(cls, kind: Kind, user: Ints, problem: Ints, time: Floats, minutes: Floats | float = np.nan) -> Self:
        return cls(*np.broadcast_arrays(user, problem, np.int8(kind), time, minutes))

    @classmethod
    def joined(cls, *parts: Self) -> Self:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    @property
    def is_test(self) -> Bools:
        return np.asarray(self.kind >= Kind.MISSED)

    @property
    def in_contest(self) -> Bools:
        return np.isin(self.kind, [Kind.MISSED, Kind.SCORED])

    @property
    def is_solve(self) -> Bools:
        return np.isin(self.kind, [Kind.SOLVED, Kind.SCORED, Kind.ATTEMPT_SOLVED])

    @property
    def paced(self) -> Bools:
        """The solves whose minutes are known."""
        return self.is_solve & ~np.isnan(self.minutes)


def week_of(time: Floats) -> Floats:
    """Weeks run from Monday to Sunday, in UTC."""
    return np.floor((time - _FIRST_MONDAY) / WEEK)


def unaided_results(history: History, contests: Contests) -> ContestResults:
    """Find the contest results, counting a helped solve as a miss. It still enters its contest."""
    results = contest_results(history, contests)
    helped = np.append(history.helped, False)[history.find(results.user, results.problem)]
    return results._replace(solve_time=np.where(helped, np.nan, results.solve_time))


def events_of(history: History, contests: Contests) -> Events:
    """List all the events in a history. A user's events never depend on another user's rows."""
    results, unaided = unaided_results(history, contests), history.unaided()
    tests = Events.joined(*in_contests(results), *_in_attempts(history, results))
    events = Events.joined(tests, *_in_practice(unaided, results, tests))
    events = events[~_after_giving_up(history, events)]
    counted = Events.of(Kind.COUNTED, events.user, events.problem, events.time)[events.is_solve]
    helped = Events.of(Kind.HELPED, history.user, history.problem, history.solve_time)[history.helped]
    return Events.joined(events, counted, helped)


def homework_of(history: History, due: Floats) -> Events:
    """List each user's result on each problem that a course assigned, which is each whose `due` is not infinite.

    Done or not, it is dated when it was due, or when the user joined if that was later. So of two students who began
    together, the one who did more is ahead, whenever they did it.
    """
    assigned = np.flatnonzero(~np.isinf(due))
    user, problem = np.repeat(np.arange(len(history)), len(assigned)), np.tile(assigned, len(history))
    done = np.append(history.solved & ~history.helped, False)[history.find(user, problem)]
    missed = Events.of(Kind.HOMEWORK_MISSED, user, problem, np.maximum(due[problem], history.began[user]))
    return replace(missed, kind=np.where(done, np.int8(Kind.HOMEWORK_DONE), missed.kind))


def _previous_solves(rows: History | ContestResults) -> Floats:
    """For each row, the time of the user's last solve among these before its own; NaN where there is none."""
    solves = np.flatnonzero(~np.isnan(rows.solve_time))
    solves = solves[np.lexsort((rows.solve_time[solves], rows.user[solves]))]
    previous = np.full(len(rows.problem), np.nan)
    same_user = np.diff(rows.user[solves]) == 0
    previous[solves[1:][same_user]] = rows.solve_time[solves[:-1][same_user]]
    return previous


def _pace(seconds: Floats) -> Floats:
    minutes = seconds / 60
    return np.where((minutes >= SHORTEST_PACE) & (minutes <= LONGEST_PACE), minutes, np.nan)


def in_contests(results: ContestResults) -> Iterator[Events]:
    """Yield the events of contests. A pace runs from the user's previous solve in the contest, or from its start."""
    user, problem, opens, _, entered, solve_time = results
    scored = ~np.isnan(solve_time)
    began = np.fmax(_previous_solves(results), opens)
    yield Events.of(Kind.SCORED, user, problem, solve_time, _pace(solve_time - began))[scored]
    yield Events.of(Kind.MISSED, user, problem, entered)[~scored]


def _in_attempts(history: History, results: ContestResults) -> Iterator[Events]:
    """Yield an event for each closed attempt, unless it ended while the user faced its problem in a contest."""
    closed = [attempt for attempt in attempts_of(history) if attempt.ending != "open"]
    user, problem = np.array([attempt[:2] for attempt in closed], dtype=np.int32).reshape(-1, 2).T
    started, ended = np.array([attempt[2:4] for attempt in closed], dtype=float).reshape(-1, 2).T
    solved = np.array([attempt.ending == "solved" for attempt in closed], dtype=bool)
    own_test = ~_during(results, user, problem, ended, solved)

    # Someone who comes back to a problem has a head start, so only the solve counts, and not its minutes.
    pair, entry = pair_keys(user, problem), history.find(user, problem)
    gave_up = _gave_up(history)
    first_gave_up = np.append(gave_up.time, np.nan)[find_pairs(_pairs(gave_up), user, problem)]
    returned = (np.diff(pair, prepend=-1) == 0) | (first_gave_up < started)
    returned |= np.append(history.first_time, np.nan)[entry] < started
    minutes = np.where(returned, np.nan, _pace(ended - started))
    yield Events.of(Kind.ATTEMPT_SOLVED, user, problem, ended, minutes)[own_test & solved]
    minutes = np.maximum(np.nan_to_num((ended - started) / 60, nan=ATTEMPT_MINUTES), SHORTEST_FAILURE)
    yield Events.of(Kind.ATTEMPT_FAILED, user, problem, ended, minutes)[own_test & ~solved]


def _in_practice(history: History, results: ContestResults, tests: Events) -> Iterator[Events]:
    """Yield the events of practice. A solve in a later week does not undo a failure, so no past week is revised."""
    user, problem, first_time, solve_time = history.user, history.problem, history.first_time, history.solve_time
    outside = ~_during(results, user, problem, first_time, solve_time == first_time)
    yield Events.of(Kind.FIRST_TRY_ACCEPTED, user, problem, first_time)[outside & (history.first_try == ACCEPTED)]
    yield Events.of(Kind.FIRST_TRY_FAILED, user, problem, first_time)[outside & (history.first_try == FAILED)]

    solved_later = week_of(solve_time) > week_of(first_time)
    yield Events.of(Kind.LEFT_UNSOLVED, user, problem, first_time)[outside & (~history.solved | solved_later)]
    # A `gave-up` mark also leaves a problem unsolved. After a start or a submission, that failure is already counted.
    gave_up, failed_tests = _gave_up(history), tests[tests.kind == Kind.ATTEMPT_FAILED]
    entry = history.find(gave_up.user, gave_up.problem)
    follows_submission = (entry >= 0) & ~(np.append(first_time, np.nan)[entry] > gave_up.time)
    starts = history.marks.only(history.marks.kind == STARTED)
    start = find_pairs(_pairs(starts), gave_up.user, gave_up.problem)
    follows_start = (start >= 0) & ~(np.append(starts.time, np.nan)[start] > gave_up.time)
    yield gave_up[~follows_submission & ~follows_start]

    # Giving up after the solve must leave its pace alone, or taking a slow one away would raise the skill.
    failures = Events.joined(gave_up, failed_tests)
    failures = failures[~(failures.time > np.append(solve_time, np.nan)[history.find(failures.user, failures.problem)])]
    in_one_sitting = (solve_time - first_time <= 60 * LONGEST_PACE) & ~solved_later
    fresh = in_one_sitting & ~np.isin(pair_keys(user, problem), _pairs(failures))
    minutes = np.where(fresh, _pace(solve_time - _previous_solves(history)), np.nan)
    solves = Events.of(Kind.SOLVED, user, problem, solve_time, minutes)
    yield solves[history.solved & ~np.isin(pair_keys(user, problem), _pairs(tests[tests.is_solve]))]


def _after_giving_up(history: History, events: Events) -> Bools:
    """Flag the work on a problem on a later day than it was given up. The solution may have been read by then."""
    gave_up = _gave_up(history)
    if not len(gave_up):
        return np.zeros(len(events), dtype=bool)
    since = np.append(gave_up.time, np.nan)[find_pairs(_pairs(gave_up), events.user, events.problem)]
    return np.asarray(events.time // DAY > since // DAY)


def _gave_up(history: History) -> Events:
    """Each user's first `gave-up` mark on each problem, sorted by user and problem."""
    marks = history.marks.only(history.marks.kind == GAVE_UP)
    events = Events.of(Kind.LEFT_UNSOLVED, marks.user, marks.problem, marks.time)
    return events[np.unique(_pairs(events), return_index=True)[1]]


def _pairs(rows: Events | ContestResults | Marks) -> Ints:
    return pair_keys(rows.user, rows.problem)


def _during(results: ContestResults, user: Ints, problem: Ints, time: Floats, is_solve: Bools) -> Bools:
    """Whether the user was facing the problem in a contest at that time."""
    result = find_pairs(_pairs(results), user, problem)
    return is_within(
        np.append(results.opens, np.nan)[result], np.append(results.closes, np.nan)[result], time, is_solve
    )
