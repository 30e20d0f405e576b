"""Which contests a user entered, live or virtual, and which of their problems the user solved in time."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ojskill.common.constants import DAY
from ojskill.data import ROUND_SEPARATOR, Bools, Floats, History, Ints, Submissions, Texts, pair_keys

USUAL_CONTEST = 3 * 3600  # seconds, where no end is given: few rounds of Codeforces or AtCoder run longer
LONGEST_CONTEST = 14 * DAY  # what stays open for longer is a course, and nobody solves it against the clock

_UNTOLD = -1  # in place of a round that the log does not name


class _Places(NamedTuple):
    """An entry for each problem of each round, sorted by problem."""

    problem: Ints
    round: Ints
    opens: Floats
    closes: Floats


@dataclass(frozen=True)
class Contests:
    """The rounds that held each problem. Its times are NaN if it was in no contest, or in one without times."""

    rounds: Texts  # as in `Catalogue.rounds`
    opens: Floats  # of the first of its rounds
    closes: Floats  # the first instant that is too late

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Map each round's name to its number."""
        names = {name for cell in self.rounds if cell for name in cell.split(ROUND_SEPARATOR)}
        return {name: number for number, name in enumerate(sorted(names))}

    @cached_property
    def places(self) -> _Places:
        """List each problem's place in each round that held it, with the times at which it could be solved there.

        A problem is "own" to the first of its rounds. A borrowed problem takes the times of the borrowing round's own
        problems, and keeps its times if that round has none.
        """
        held = [
            (at, self.numbers[name])
            for at, cell in enumerate(self.rounds)
            if cell
            for name in cell.split(ROUND_SEPARATOR)
        ]
        problem, number = np.array(held, dtype=np.int64).reshape(-1, 2).T
        own = (np.diff(problem, prepend=-1) != 0) & ~np.isnan(self.opens[problem])
        timekeeper = np.full(len(self.numbers), -1)
        np.maximum.at(timekeeper, number[own], problem[own])
        source = np.where(own | (timekeeper[number] < 0), problem, timekeeper[number])
        return _Places(problem, number, self.opens[source], self.closes[source])


class ContestResults(NamedTuple):
    """An entry for each problem that a user faced in a contest, sorted by user and problem. No pair occurs twice."""

    user: Ints
    problem: Ints
    opens: Floats  # when the contest began for this user
    closes: Floats
    entered: Floats  # the time of the first submission that shows the user to have faced this problem
    solve_time: Floats  # NaN unless it was solved in time

    def only(self, kept: Bools | Ints) -> "ContestResults":
        return ContestResults._make(column[kept] for column in self)


class _Candidates(NamedTuple):
    """An entry for each round in which a submission may have been made, sorted by submission."""

    submission: Ints
    user: Ints
    time: Floats
    round: Ints
    start: Floats  # of a virtual contest; NaN for a live one
    end: Floats  # NaN unless a mark set it
    sitting: Ints  # one number for each user, round and start

    def only(self, kept: Bools | Ints) -> "_Candidates":
        return _Candidates._make(column[kept] for column in self)

    @property
    def rivals(self) -> Ints:
        """Count the candidates that share each one's submission, itself included. A count of 1 makes it certain."""
        return np.bincount(self.submission)[self.submission]


def is_within(opens: Floats, closes: Floats, time: Floats, is_solve: Bools) -> Bools:
    """A solve at the close is late. A failure then is the contest's, since logs made from standings date them so."""
    return (opens <= time) & np.where(is_solve, time < closes, time <= closes)


def contest_results(history: History, contests: Contests) -> ContestResults:
    """Find the problems that each user faced in contests, and when they solved them.

    Any submission but a team's enters the round that it was made in, and then the user has faced all of its problems.
    A submission that may have been made in any of several rounds vouches only for the problems that they all share.
    A problem counts in the first contest in which it was faced, and not at all if it was solved before that began.
    """
    history = history.alone()
    places, found = contests.places, _candidates(history, contests, timed=True)
    found = found.only(np.argsort(found.time, kind="stable"))
    rivals = found.rivals
    # Once a user is known to be in a round, their later submissions to it show nothing new.
    sure = np.flatnonzero(rivals == 1)
    telling = np.union1d(sure[np.unique(found.sitting[sure], return_index=True)[1]], np.flatnonzero(rivals > 1))
    at, place = _matches(found.round[telling], places.round)
    at, problem = telling[at], places.problem[place]
    found = found.only(at)
    opens, closes = _window(places, place, found.start, found.end)
    _, pair, votes = np.unique(pair_keys(found.submission, problem), return_inverse=True, return_counts=True)
    solve_time = np.append(history.solve_time, np.nan)[history.find(found.user, problem)]
    faced = np.flatnonzero((votes[pair] == rivals[at]) & ~np.isnan(opens) & ~(solve_time < opens))
    # Of two rounds that the user may have been in, the longer one is assumed.
    faced = faced[np.lexsort((-closes[faced], found.time[faced]))]
    first = faced[np.unique(pair_keys(found.user[faced], problem[faced]), return_index=True)[1]]
    in_time = np.where(solve_time < closes, solve_time, np.nan)
    return ContestResults(
        found.user[first], problem[first], opens[first], closes[first], found.time[first], in_time[first]
    )


class Sittings(NamedTuple):
    """An entry for each time that a user sat a round."""

    user: Ints
    round: Ints  # as in `Contests.numbers`
    is_virtual: Bools
    # An entry for each problem of each sitting, with `user` holding the sitting's number. So each is read on its own.
    results: ContestResults


def sittings_of(history: History, contests: Contests, difficulty: Floats) -> Sittings:
    """Find the rounds that each user sat, even twice. A problem that they had solved before is left out."""
    history, places = history.alone(), contests.places
    found = _likeliest(_candidates(history, contests, timed=True), contests, difficulty)
    found = found.only(np.argsort(found.time, kind="stable"))
    found = found.only(np.unique(found.sitting, return_index=True)[1])
    at, place = _matches(found.round, places.round)
    problem, (opens, closes) = places.problem[place], _window(places, place, found.start[at], found.end[at])
    entry = history.find(found.user[at], problem)
    solve_time = np.append(history.solve_time, np.nan)[entry]
    in_time = np.where((solve_time < closes) & ~np.append(history.helped, False)[entry], solve_time, np.nan)
    results = ContestResults(at, problem, opens, closes, found.time[at], in_time)
    return Sittings(
        found.user, found.round, ~np.isnan(found.start), results.only(~np.isnan(opens) & ~(solve_time < opens))
    )


def when_entered(history: History, contests: Contests, difficulty: Floats, *, timed: bool) -> Floats:
    """When any of these users last entered a round that held each problem; NaN if none did, and -inf if not `timed`.

    With `timed`, a submission enters a round that was running when it was made. Without it, only submissions or rounds
    that lack a time are considered, and any such submission enters its problem's round.
    """
    places, found = (
        contests.places,
        _likeliest(_candidates(history.alone(), contests, timed=timed), contests, difficulty),
    )
    of_round, of_problem = np.full(len(contests.numbers), np.nan), np.full(len(contests.rounds), np.nan)
    np.fmax.at(of_round, found.round, found.time if timed else -np.inf)
    np.fmax.at(of_problem, places.problem, of_round[places.round])
    return of_problem


def _likeliest(found: _Candidates, contests: Contests, difficulty: Floats) -> _Candidates:
    """Keep one round for each submission.

    Someone who touched only shared problems is taken to be in the hardest round, since in an easier one they would
    have begun elsewhere.
    """
    places = contests.places
    total = np.bincount(places.round, np.nan_to_num(difficulty[places.problem]))
    mean = total / np.bincount(places.round, np.isfinite(difficulty[places.problem])).clip(min=1)
    known = np.isin(found.sitting, found.sitting[found.rivals == 1])
    found = found.only(np.lexsort((-mean[found.round], ~known)))
    return found.only(np.unique(found.submission, return_index=True)[1])


def _candidates(history: History, contests: Contests, *, timed: bool) -> _Candidates:
    """Pair each submission with the rounds that were running then or, if not `timed`, where a time is missing."""
    places, rows = contests.places, _telling(history.submissions, contests)
    user, time, start = rows.user, rows.time, rows.virtual_start
    # The log's name for a round only chooses among the rounds that share a problem.
    shared = np.bincount(places.problem, minlength=len(contests.rounds))[rows.problem] > 1
    named = np.full(len(rows), _UNTOLD)
    named[shared] = [contests.numbers.get(name, _UNTOLD) for name in rows.round[shared]]

    at, place = _matches(rows.problem, places.problem)
    opens, closes = _window(places, place, start[at], rows.virtual_end[at])
    kept = is_within(opens, closes, time[at], rows.is_solve[at]) if timed else np.isnan(time[at] + opens)
    at, number = at[kept], places.round[place[kept]]
    starts = np.unique(np.nan_to_num(start[at]), return_inverse=True)[1]
    visits = np.unique(pair_keys(user[at], number), return_inverse=True)[1]
    sitting = np.unique(pair_keys(visits, starts), return_inverse=True)[1]
    found = _Candidates(at, user[at], time[at], number, start[at], rows.virtual_end[at], sitting)
    return _in_named_rounds(found, named[at])


def _telling(rows: Submissions, contests: Contests) -> Submissions:
    """Keep the submissions to problems of rounds. A further try tells more only if its round or its start is new."""
    rows = rows.only(contests.rounds.astype(bool)[rows.problem])
    again = np.zeros(len(rows), dtype=bool)
    columns = rows.user, rows.problem, rows.round, np.nan_to_num(rows.virtual_start)
    again[1:] = np.all([column[1:] == column[:-1] for column in columns], axis=0)
    return rows.only(~again)


def _in_named_rounds(found: _Candidates, named: Ints) -> _Candidates:
    """Drop the candidates that the log rules out by naming another round.

    Some logs name one round for a shared problem wherever it was solved, so the name is ignored if the user was
    already in another round that holds the problem.
    """
    allowed = (named == _UNTOLD) | (named == found.round)
    sure = found.only(allowed)
    sure = sure.only(sure.rivals == 1)
    since = np.full(len(allowed), np.inf)
    np.fmin.at(since, sure.sitting, sure.time)
    elsewhere = found.submission[~allowed & (since[found.sitting] < found.time)]
    return found.only(allowed | np.isin(found.submission, elsewhere))


def _window(places: _Places, place: Ints, start: Floats, end: Floats) -> tuple[Floats, Floats]:
    """Return when each contest opened and closed for its entrant, given the `start` and `end` of any virtual one."""
    opens, length = np.where(np.isnan(start), places.opens[place], start), places.closes[place] - places.opens[place]
    return opens, np.where(np.isnan(end), opens + length, end)


def _matches(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """The positions of every pair of equal values, in the order of `left`."""
    order = np.argsort(right, kind="stable")
    first, last = (np.searchsorted(right[order], left, side) for side in ("left", "right"))
    at = np.repeat(np.arange(len(left)), last - first)
    return at, order[np.arange(len(at)) + (last - np.cumsum(last - first))[at]]
