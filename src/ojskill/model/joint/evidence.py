"""Which cells count for whom, and what the log says about each."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ojskill.data import ACCEPTED, FAILED, UNJUDGED, Bools, Catalogue, Dataset, Floats, History, Ints
from ojskill.model.joint.terms import FIRST_TRY, IN_CONTEST, SOLVED, UNSOLVED, Evidence

NO_CONTEST = -1
CONTEST_SECONDS = 3 * 3600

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

    @classmethod
    def of(cls, data: Dataset) -> Self:
        catalogue, history = data.catalogue, data.history
        contest, since = catalogue.contest_numbers() - 1, history.debuts(catalogue)
        # In a log with times, a problem that nobody ever submitted to may never have been open.
        since[np.isnan(since)] = np.inf if np.isfinite(history.first_time).all() else -np.inf
        loose = contest == NO_CONTEST
        return cls(
            contest=contest,
            available=np.where(loose, since, -np.inf),
            contest_start=np.where(loose, np.nan, catalogue.released),
        )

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
        start = np.where(loose, np.nan, catalogue.released)
        start[positions] = np.fmin(start[positions], self.contest_start)
        return type(self)(contest, available, start)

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


def gather(history: History, layout: Layout) -> Evidence:
    users, user = len(history), history.user.astype(np.int64)
    contest, place = layout.contest[history.problem], layout.place[history.problem]

    # Every user has a span of loose problems, and one for each contest with a submission.
    kinds = len(layout.bounds)
    keys, span = np.unique(np.concatenate([user * kinds + contest + 1, np.arange(users) * kinds]), return_inverse=True)
    span, span_user, span_kind = span[: len(user)], keys // kinds, keys % kinds
    edges = np.append(0, layout.bounds)
    spans = np.column_stack([edges[span_kind], edges[span_kind + 1]])
    span_start = np.searchsorted(span_user, np.arange(users + 1))
    spans[span_start[:-1], 1] = layout.loose_counts(history)
    sizes = spans[:, 1] - spans[:, 0]
    before = np.cumsum(sizes) - sizes

    lag = _lags(history)
    judged = history.solved & (history.first_try != UNJUDGED) & shows_failures(history)
    first_tries = (2 * user + FIRST_TRY, place, history.first_try == ACCEPTED, lag)

    # A visit is live if it began during the contest. Then each of the contest's problems is a trial.
    start = layout.contest_start[history.problem]
    live = np.zeros(len(spans), dtype=bool)
    live[span[_during_contest(history.first_time - start)]] = True
    span_lag = np.zeros(len(spans))
    np.maximum.at(span_lag, span, lag)
    live_sizes = np.where(live, sizes, 0)
    live_before = np.cumsum(live_sizes) - live_sizes
    trial_span = np.repeat(np.arange(len(spans)), live_sizes)
    in_time = np.zeros(len(trial_span), dtype=bool)
    in_time[(live_before[span] + place - spans[span, 0])[live[span] & _during_contest(history.solve_time - start)]] = (
        True
    )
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


def _during_contest(seconds: Floats) -> Bools:
    return (seconds >= 0) & (seconds <= CONTEST_SECONDS)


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
