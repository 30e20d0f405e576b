"""Which cells count for whom, and what the log says about each."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ojskill.data import ACCEPTED, FAILED, UNJUDGED, Bools, Catalogue, Dataset, Floats, History, Ints
from ojskill.model.joint.terms import FIRST_TRY, IN_CONTEST, SOLVED, UNSOLVED, Evidence
from ojskill.model.tracker import Contests

NO_CONTEST = -1
CONTEST_SECONDS = 3 * 3600  # where no end is given: few rounds of Codeforces or AtCoder run longer
_LONGEST_CONTEST = 14 * 86_400  # what stays open for longer is a course, and nobody solves it against the clock

# People improve fastest over their first hundred problems or so.
_NOVICE_PROBLEMS = 100


@dataclass(frozen=True)
class Layout:
    """An order of the problems in which each user's cells form a few unbroken spans.

    Problems outside any contest come first, oldest first; then each contest's problems stand together.
    """

    contest: Ints  # of each catalogue entry, or NO_CONTEST
    available: Floats  # since when a problem outside any contest counts; -inf for always
    contest_start: Floats  # of each catalogue entry; NaN where unknown
    contest_end: Floats
    second_contest: Ints  # that held the entry's twin at the same time; else the same as `contest`

    @classmethod
    def timed(cls, contest: Ints, available: Floats, catalogue: Catalogue) -> Self:
        """With the contests' times, and the second contests, that the catalogue gives."""
        start = np.where(contest == NO_CONTEST, np.nan, catalogue.released)
        end = np.where(catalogue.ends > start, catalogue.ends, start + CONTEST_SECONDS)
        number = dict(zip(catalogue.contest, contest, strict=True)) | {"": NO_CONTEST}
        second = np.array([number.get(name, NO_CONTEST) for name in catalogue.also_in], dtype=contest.dtype)
        return cls(contest, available, start, end, np.where(second == NO_CONTEST, contest, second))

    @classmethod
    def of(cls, data: Dataset) -> Self:
        catalogue, history = data.catalogue, data.history
        contest, since = catalogue.contest_numbers() - 1, history.debuts(catalogue)
        # In a log with times, a problem that nobody ever submitted to may never have been open.
        since[np.isnan(since)] = np.inf if np.isfinite(history.first_time).all() else -np.inf
        return cls.timed(contest, np.where(contest == NO_CONTEST, since, -np.inf), catalogue)

    def extended(self, positions: Ints, catalogue: Catalogue) -> Self:
        """For a larger catalogue that holds these problems at `positions`, and may know more of their times."""
        code = catalogue.contest_numbers()
        contest_of_name = np.arange(code.max(initial=0) + 1) + self.contest.max(initial=NO_CONTEST)
        grouped = self.contest != NO_CONTEST
        contest_of_name[code[positions[grouped]]] = self.contest[grouped]
        contest_of_name[0] = NO_CONTEST
        contest = contest_of_name[code]
        contest[positions] = self.contest
        loose = contest == NO_CONTEST
        available = np.where(loose, np.nan_to_num(catalogue.released, nan=-np.inf), -np.inf)
        available[positions] = self.available
        return self.timed(contest, available, catalogue)

    @cached_property
    def contests(self) -> Contests:
        against_clock = self.contest_end - self.contest_start <= _LONGEST_CONTEST
        opens, closes = (np.where(against_clock, time, np.nan) for time in (self.contest_start, self.contest_end))
        return Contests(self.contest, self.second_contest, opens, closes)

    @cached_property
    def order(self) -> Ints:
        """The catalogue position of each place."""
        return np.lexsort((self.available, self.contest))

    @cached_property
    def place(self) -> Ints:
        """The place of each catalogue position."""
        return np.argsort(self.order)

    @cached_property
    def bounds(self) -> Ints:
        """Contest c holds the places from `bounds[c]` up to `bounds[c + 1]`."""
        return np.searchsorted(self.contest[self.order], np.arange(self.contest.max(initial=-1) + 2))

    def loose_counts(self, history: History) -> Ints:
        """How many problems outside any contest were there by each user's last submission."""
        since = self.available[self.order[: self.bounds[0]]]
        counts = np.searchsorted(since, np.nan_to_num(history.last_time, nan=np.inf), side="right")
        # A submission proves that its problem was there, whatever the catalogue says.
        loose = self.contest[history.problem] == NO_CONTEST
        np.maximum.at(counts, history.user[loose], self.place[history.problem[loose]] + 1)
        return counts


class Spans(NamedTuple):
    """The cells that count. Every user has a span of loose problems, and one for each contest with a submission."""

    user: Ints  # of each span
    places: Ints  # (span, 2): the first place, and one past the last
    of_entry: Ints  # the span of each entry of the history

    @classmethod
    def of(cls, history: History, layout: Layout) -> Self:
        kinds, users = len(layout.bounds), np.arange(len(history))
        visits = history.user.astype(np.int64) * kinds + layout.contest[history.problem] + 1
        keys, span = np.unique(np.concatenate([visits, users * kinds]), return_inverse=True)
        user, kind = np.divmod(keys, kinds)
        edges = np.append(0, layout.bounds)
        places = np.column_stack([edges[kind], edges[kind + 1]])
        places[kind == 0, 1] = layout.loose_counts(history)
        return cls(user, places, span[: len(visits)])


def counted_cells(history: History, layout: Layout) -> Bools:
    """Which problems count for whom, as (user, problem)."""
    spans, counts = Spans.of(history, layout), np.zeros((len(history), len(layout.order)), dtype=bool)
    for user, (first, last) in zip(spans.user, spans.places, strict=True):
        counts[user, layout.order[first:last]] = True
    return counts


def gather(history: History, layout: Layout, *, failures: bool) -> Evidence:
    users, user, place = len(history), history.user.astype(np.int64), layout.place[history.problem]
    span_user, spans, span = Spans.of(history, layout)
    span_start = np.searchsorted(span_user, np.arange(users + 1))
    sizes = spans[:, 1] - spans[:, 0]
    before = np.cumsum(sizes) - sizes

    lag = _lags(history)
    judged = history.solved & (history.first_try != UNJUDGED) & failures
    first_tries = (2 * user + FIRST_TRY, place, history.first_try == ACCEPTED, lag)

    # A visit is live if it began during the contest. Then each of the contest's problems is a trial.
    began, ended = (layout.contests.during(history.problem, time) for time in (history.first_time, history.solve_time))
    live = np.zeros(len(spans), dtype=bool)
    live[span[began]] = True
    span_lag = np.zeros(len(spans))
    np.maximum.at(span_lag, span, lag)
    live_sizes = np.where(live, sizes, 0)
    live_before = np.cumsum(live_sizes) - live_sizes
    trial_span = np.repeat(np.arange(len(spans)), live_sizes)
    in_time = np.zeros(len(trial_span), dtype=bool)
    in_time[(live_before[span] + place - spans[span, 0])[live[span] & ended]] = True
    live_place = (spans[:, 0] - live_before)[trial_span] + np.arange(len(trial_span))
    in_contest = (2 * span_user[trial_span] + IN_CONTEST, live_place, in_time, span_lag[trial_span])

    owner, problem, success, trial_lag = (
        np.concatenate([first[judged], second]) for first, second in zip(first_tries, in_contest, strict=True)
    )
    by_owner = np.argsort(owner, kind="stable")
    return Evidence(
        span_start=span_start,
        spans=spans,
        touch_start=history.start.astype(np.int64),
        touch_cell=(before[span] - before[span_start[user]] + place - spans[span, 0]).astype(np.int32),
        touch_outcome=np.where(history.solved, SOLVED, UNSOLVED).astype(np.int8),
        trial_start=np.searchsorted(owner[by_owner], np.arange(2 * users + 1)),
        trial_problem=problem[by_owner].astype(np.int32),
        trial_success=success[by_owner].astype(np.float32),
        trial_lag=trial_lag[by_owner].astype(np.float32),
    )


def cell_counts(evidence: Evidence) -> Ints:
    """How many cells count for each user."""
    running = np.append(0, np.cumsum(evidence.spans[:, 1] - evidence.spans[:, 0]))
    return np.diff(running[evidence.span_start])


def exposures(evidence: Evidence, problems: int) -> Ints:
    """For how many users each place counts."""
    opens, closes = (np.bincount(edge, minlength=problems + 1) for edge in evidence.spans.T)
    return np.cumsum(opens - closes)[:-1]


def shows_failures(history: History) -> bool:
    """Whether the log records failed submissions, so that their absence means something."""
    return bool((~history.solved).any() or (history.first_try == FAILED).any())


def _lags(history: History) -> Floats:
    """How much less practised the user was at each entry than now.

    lag = log((100 + problems touched by now) / (100 + problems touched by then))
    """
    by_time = np.lexsort((history.first_time, history.user))
    times, user = history.first_time[by_time], history.user
    # Entries of one instant share the last rank among them. Those without a time sort last and form one instant.
    ends = np.flatnonzero(np.append((np.diff(user) != 0) | (np.diff(np.nan_to_num(times, nan=-1)) != 0), True))
    then = ends[np.searchsorted(ends, np.arange(len(user)))] + 1 - history.start[user]
    lag = np.empty(len(user))
    lag[by_time] = np.log((_NOVICE_PROBLEMS + np.diff(history.start)[user]) / (_NOVICE_PROBLEMS + then))
    return lag
