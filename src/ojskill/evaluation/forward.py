"""Tests on the future: fit the data as they stood on an earlier day, and see what users did next."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from typing import Self

import numpy as np

from ojskill.common.constants import ACCEPTED, UNJUDGED
from ojskill.common.wording import utc_day
from ojskill.data import Dataset, Floats, History, Ints
from ojskill.evaluation import rivals, splits
from ojskill.evaluation.experiment import ACTIVE_SOLVES, FEWEST_CASES, MEDIAN, MOST_USERS, Experiment, UnsupportedError
from ojskill.evaluation.newest import newest_at_level
from ojskill.evaluation.scores import Row, auc, by_band, compare, hits
from ojskill.model.posterior import Posterior
from ojskill.model.uptake import Uptake

_LATER_SHARE = 0.2
_PICKS, _LATER_SOLVES = 10, 5
_USERS_AT_ONCE = 250
_EASE_PROBLEMS = 4000  # memory grows with the square of this, and time with the cube
_EASE_PENALTIES = (10, 100, 1000, 10_000)
_HALF_LIVES = (3, 10, 30, 100)

Ranker = Callable[[Ints], Floats]
"""Takes users, and scores every problem for each of them, as (user, problem)."""


@dataclass(frozen=True)
class TimeSplit:
    """A data set split at an instant, `cut`, into the past that methods see and the future that tests them."""

    past: Dataset
    whole: History  # of the same users and problems, to the end of the log
    cut: float

    @classmethod
    def of(cls, data: Dataset) -> Self:
        history = data.history
        if np.isnan(history.first_time).any() or np.isnan(history.solve_time[history.solved]).any():
            raise UnsupportedError("a `time` for every submission")
        return cls(*splits.hide_future(data, _LATER_SHARE))

    @property
    def day(self) -> str:
        return utc_day(self.cut)

    @cached_property
    def later(self) -> History:
        return self.whole.keep(self.whole.solve_time > self.cut)

    @cached_property
    def users(self) -> Ints:
        """The users who solved enough problems both before and after the cut."""
        active = self.past.history.solved_counts() >= ACTIVE_SOLVES
        users = np.flatnonzero(active & (self.later.solved_counts() >= _LATER_SOLVES))
        return users[:: -(-len(users) // MOST_USERS) or 1]

    def precision(self, ranker: Ranker) -> float:
        """The share of each user's ten picks that they went on to solve; 0 without users."""
        solved, later = (
            rivals.solve_matrix(part, len(self.past.catalogue)) for part in (self.past.history, self.later)
        )
        batches = (self.users[first : first + _USERS_AT_ONCE] for first in range(0, len(self.users), _USERS_AT_ONCE))
        found = sum(
            hits(ranker(users), solved[users].toarray() > 0, later[users].toarray() > 0, _PICKS) for users in batches
        )
        return found / (_PICKS * max(len(self.users), 1))


@dataclass
class PastFit:
    """A split in time, and one fit to its past, which both tests share."""

    data: Dataset
    _posterior: Posterior | None = None

    @cached_property
    def split(self) -> TimeSplit:
        return TimeSplit.of(self.data)

    def posterior(self, experiment: Experiment) -> Posterior:
        if self._posterior is None:
            self._posterior = experiment.fit(self.split.past)
        return self._posterior


def later_solves(fit: PastFit, experiment: Experiment) -> Iterator[Row]:
    split = fit.split
    if len(split.users) < FEWEST_CASES:
        raise UnsupportedError(
            f"{FEWEST_CASES} users with {ACTIVE_SOLVES} solves up to {split.day}, and {_LATER_SOLVES} more after it"
        )
    experiment.note(f"the latest fifth of the solves was hidden, from {split.day} on.")
    for method, ranker in rankers(split, fit.posterior(experiment), experiment):
        yield Row(experiment.test, "all", method, "precision_at_10", split.precision(ranker), len(split.users))


def rankers(split: TimeSplit, posterior: Posterior, experiment: Experiment) -> Iterator[tuple[str, Ranker]]:
    """Yield each method's name and ranker. EASE is tuned by running the same test on a split of the past itself."""
    experiment.announce("learning what users solve next")
    data, difficulty = split.past, posterior.difficulty(MEDIAN)[:, 0]
    uptake = Uptake.fit(data, difficulty)
    scores = uptake.scorer(data, difficulty)
    yield "ojskill", lambda users: np.array([scores(user, split.cut) for user in users])
    skill = posterior.skill(MEDIAN)[:, 0]
    yield "newest at their level", partial(newest_at_level, data, uptake.traits.order.series, difficulty, skill)

    experiment.announce("tuning EASE")
    validation, precision = TimeSplit.of(data), {}
    trial = Ease(validation.past)
    for penalty, half_life in product(_EASE_PENALTIES, (np.inf, *_HALF_LIVES)):
        precision[penalty, half_life] = validation.precision(trial.ranker(penalty, half_life))
    del trial
    ease = Ease(data)
    for method, half_lives in (("EASE, recent first", _HALF_LIVES), ("EASE", (np.inf,))):
        yield method, ease.ranker(*max(product(_EASE_PENALTIES, half_lives), key=precision.__getitem__))

    for method, since in (("popularity, recent", validation.cut), ("popularity", -np.inf)):
        yield method, _popularity(data, since)


def _popularity(data: Dataset, since: float) -> Ranker:
    solvers = data.history.keep(data.history.solve_time > since).solver_counts(len(data.catalogue))
    return lambda users: np.tile(solvers.astype(float), (len(users), 1))


class Ease:
    """EASE among the most solved problems. It keeps the weights of the last penalty that was asked for."""

    def __init__(self, data: Dataset) -> None:
        self._history, self._size = data.history, len(data.catalogue)
        self._problems = np.argsort(-data.history.solver_counts(self._size), kind="stable")[:_EASE_PROBLEMS]
        solves = rivals.solve_matrix(data.history, self._size)[:, self._problems].astype(np.float32)
        self._gram = (solves.T @ solves).toarray()
        self._weights: dict[float, Floats] = {}

    def ranker(self, penalty: float, half_life: float) -> Ranker:
        if penalty not in self._weights:
            self._weights = {penalty: np.ascontiguousarray(rivals.ease(self._gram, penalty))}
        weights, recency = self._weights[penalty], rivals.recency(self._history, half_life)
        solves = rivals.solve_matrix(self._history, self._size, recency)[:, self._problems].astype(np.float32)

        def scores(users: Ints) -> Floats:
            table = np.full((len(users), self._size), -np.inf, dtype=np.float32)
            table[:, self._problems] = solves[users] @ weights
            return table

        return scores


def later_submissions(fit: PastFit, experiment: Experiment) -> Iterator[Row]:
    """Score the forecasts of how active users fared on problems that they first submitted to after the cut."""
    split = fit.split
    past, whole = split.past, split.whole
    tries = whole.keep((whole.first_time > split.cut) & (past.history.solved_counts() >= ACTIVE_SOLVES)[whole.user])
    judged, accepted = tries.first_try != UNJUDGED, tries.first_try == ACCEPTED
    if min(accepted.sum(), (judged & ~accepted).sum()) < FEWEST_CASES:
        raise UnsupportedError(
            f"a log with failed submissions, and some dozens after {split.day} by users with {ACTIVE_SOLVES} solves"
        )
    chance = fit.posterior(experiment).chance(tries.user, tries.problem)
    first_try = np.where(judged, accepted, np.nan)
    outcomes = {"chance": chance, "first_try_accepted": first_try, "solved_in_the_end": tries.solved}
    yield from by_band(experiment.test, "joint", chance, outcomes)

    ability, difficulty = rivals.rasch(past)
    estimates = {
        "joint": chance[judged],
        "Rasch": (ability[tries.user] - difficulty[tries.problem])[judged],
        "solver count": past.history.solver_counts(len(past.catalogue))[tries.problem][judged].astype(float),
    }
    for test, happened in (("later first tries", accepted), ("later outcomes", tries.solved)):
        yield from compare(test, estimates, happened[judged], {"auc": auc})
