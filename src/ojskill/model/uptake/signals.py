"""The evidence, for one user at one moment, that each problem will be among the next solved.

Held-out likelihood chose the signals, and chose among a few round values for the constants.
These added next to nothing: having entered a problem's contest, other solves in that contest, a release since one's
last visit, and the tracker's skill in place of the reach.
Sums use `einsum` or `bincount`, and not BLAS, whose rounding depends on the number of threads.
"""

from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np

from ojskill.common.constants import DAY
from ojskill.data import Bools, Catalogue, Floats, History, Ints
from ojskill.model.uptake.traits import FACTOR_UNIT, SHARE_UNIT, Traits, standardised


class Signal(IntEnum):
    """The rows of `Scene.signals`. A fit stores its weights in this order."""

    POPULAR = 0
    POPULAR_LATELY = 1
    POPULAR_NOW = 2
    POPULAR_FOR_A_NOVICE = 3
    AGE = 4
    FRESH = 5
    DIFFICULTY = 6
    UNSEEN = 7
    TRIED = 8
    SAME_SOLVERS = 9
    SOLVED_AFTER = 10
    NEXT_IN_SET = 11
    NEARBY = 12
    SERIES = 13
    LETTER = 14
    ERA = 15
    USUAL_AGE = 16
    USUAL_DIFFICULTY = 17
    ABOVE_REACH = 18
    POPULARITY_GAP = 19


# The means of the prior: round values between those that AOJ's, AtCoder's and Codeforces' logs give.
_PRIOR = {
    Signal.POPULAR: 0.3,
    Signal.POPULAR_LATELY: 0.2,
    Signal.POPULAR_NOW: 0.2,
    Signal.POPULAR_FOR_A_NOVICE: 0.6,
    Signal.AGE: -0.3,
    Signal.FRESH: 1.0,
    Signal.DIFFICULTY: 0.2,
    Signal.UNSEEN: 0.5,
    Signal.TRIED: 0.4,
    Signal.SAME_SOLVERS: 3.0,
    Signal.SOLVED_AFTER: 0.4,
    Signal.NEXT_IN_SET: 0.3,
    Signal.NEARBY: 0.4,
    Signal.SERIES: 0.3,
    Signal.LETTER: 0.1,
    Signal.ERA: 0.1,
    Signal.USUAL_AGE: 0.5,
    Signal.USUAL_DIFFICULTY: 0.7,
    Signal.ABOVE_REACH: -1.0,
    Signal.POPULARITY_GAP: -0.2,
}
PRIOR_WEIGHTS = np.array([_PRIOR[signal] for signal in Signal])

_MEMORY = 10  # solves, which hold about half of a long history's weight
_IN_CONTEST = 0.2  # what a solve in a running contest counts for, since the contest chose the problem
_COOLING_DAYS = 14  # after which a solve says half as much about where its solver is
_NOVICE_SOLVES = 30  # at which someone is half a novice
_REACH = 0.9  # the quantile of a user's recent difficulties that stands for their skill
_WEEK, _SEASON = 7, 90  # days
_BINS_PER_LOG_AGE, _BINS_PER_SD = 4, 10


def _laplace(scale: int) -> Floats:
    kernel = np.exp(-np.abs(np.arange(-4 * scale, 4 * scale + 1)) / scale)
    return np.asarray(kernel / kernel.sum())


# A kernel spreads a solve's weight over the bins around its own, which is the middle one.
_SAME, _CLOSE, _AROUND = np.ones(1), _laplace(2), _laplace(5)
_AHEAD = np.append(np.zeros(11), 0.5 ** (np.arange(10) / 3))


class Past(NamedTuple):
    """One user's submissions up to a moment, as the signals see them."""

    solved: Ints
    day: Floats  # of each solve, in Unix days
    weight: Floats  # of each solve; they sum to 1
    tried: Ints  # submitted to but unsolved
    tried_weight: Floats  # 1 for the latest submission, falling towards 0
    solves_anywhere: float

    @classmethod
    def of(cls, history: History, user: int, now: float, ends: Floats) -> Self:
        """An entry that r solves have followed weighs 1 / (r + 10)^2. Ties share their mean r."""
        entries = history.entries(user)
        begun = entries.start + np.flatnonzero(~(history.first_time[entries] > now))
        problem, solved = history.problem[begun], history.solved[begun] & ~(history.solve_time[begun] > now)
        time = np.where(solved, history.solve_time[begun], history.first_time[begun])
        counts = np.where(time <= ends[problem], _IN_CONTEST, 1) * solved
        moment = np.unique(np.nan_to_num(-time, nan=np.inf), return_inverse=True)[1]
        at_once = np.bincount(moment, counts)
        recency = (_MEMORY / (_MEMORY + (np.cumsum(at_once) - at_once / 2)[moment])) ** 2
        weight = (counts * recency)[solved]
        anywhere = solved.sum() + history.readings.solves[history.readings.user == user].sum()
        return cls(
            problem[solved], time[solved] / DAY, weight / weight.sum(), problem[~solved], recency[~solved], anywhere
        )


class Scene:
    """A catalogue's problems, with all that their signals need and that is the same for every user."""

    def __init__(self, traits: Traits, catalogue: Catalogue, difficulty: Floats) -> None:
        self.traits, self.ends, order = traits, catalogue.ends, traits.order
        self._level = standardised(difficulty)
        self._factors = (traits.factors.T / FACTOR_UNIT).astype(np.float32, order="C")
        self._dated = ~np.isnan(traits.released)
        days = traits.released[self._dated] if self._dated.any() else np.zeros(1)
        self._newest = float(days.max())
        self._released = np.where(self._dated, traits.released, np.median(days))
        self._season = ((self._released - days.min()) // _SEASON).astype(int)
        self._level_bin = (_BINS_PER_SD * (self._level - self._level.min())).round().astype(int)
        # Empty bins lie between one series and the next, so that no kernel reaches across.
        self._turn = order.turn + len(_AROUND) // 2 * order.series.astype(int)
        self._letter = np.unique(order.series.astype(int) << 32 | order.place, return_inverse=True)[1]
        self._series_share = np.bincount(order.series) / len(traits)
        self._ranked = np.argsort(order.rank)

    def signals(self, own: Past, now: float) -> Floats:
        """Compute every signal, as (signal, problem). If `now` is NaN, it is the day of the newest problem."""
        traits, order, solved, weight = self.traits, self.traits.order, own.solved, own.weight
        today = self._newest if np.isnan(now) else now / DAY
        warm = weight / (1 + np.nan_to_num(today - own.day, nan=_COOLING_DAYS) / _COOLING_DAYS)
        x = np.zeros((len(Signal), len(traits)), dtype=np.float32)

        x[: Signal.POPULAR_FOR_A_NOVICE] = traits.popularity.T
        x[Signal.POPULAR_FOR_A_NOVICE] = x[Signal.POPULAR] * _NOVICE_SOLVES / (_NOVICE_SOLVES + own.solves_anywhere)
        age = self._age(today, slice(None))
        x[Signal.AGE] = age
        x[Signal.FRESH] = np.exp(-age) * self._dated
        x[Signal.DIFFICULTY] = self._level
        x[Signal.UNSEEN] = traits.observed == 0
        x[Signal.TRIED, own.tried] = 1 + own.tried_weight

        taste = np.einsum("ks,s->k", self._factors[:, solved], weight).astype(np.float32)
        x[Signal.SAME_SOLVERS] = np.einsum("kj,k->j", self._factors, taste)
        shares = weight[:, None] * (traits.follower_share[solved] / SHARE_UNIT) ** 2
        x[Signal.SOLVED_AFTER] = np.bincount(traits.followers[solved].ravel(), shares.ravel(), len(traits))
        x[Signal.SOLVED_AFTER] = np.log1p(300 * x[Signal.SOLVED_AFTER])

        queue, in_contest = self._queue(solved), order.place > 0
        x[Signal.NEXT_IN_SET] = _habit(queue, queue[solved], 100 * warm, _AHEAD) * ~in_contest
        x[Signal.NEARBY] = _habit(self._turn, self._turn[solved], 4000 * warm, _AROUND)
        series = order.series[solved]
        x[Signal.SERIES] = _habit(order.series, series, weight / self._series_share[series], _SAME)
        x[Signal.LETTER] = _habit(self._letter, self._letter[solved], 30 * weight, _SAME) * in_contest
        x[Signal.ERA] = _habit(self._season, self._season[solved], 100 * warm * self._dated[solved], _CLOSE)
        x[Signal.ERA] *= self._dated
        age_then = self._age(np.nan_to_num(own.day, nan=today), solved)
        of_solves = _age_bins(age_then, self._dated[solved])
        x[Signal.USUAL_AGE] = _habit(_age_bins(age, self._dated), of_solves, 100 * weight, _CLOSE)
        x[Signal.USUAL_DIFFICULTY] = _habit(self._level_bin, self._level_bin[solved], 100 * weight, _CLOSE)
        x[Signal.ABOVE_REACH] = np.maximum(self._level - self._reach(own), 0)
        if len(solved):
            lately = x[Signal.POPULAR_LATELY]
            x[Signal.POPULARITY_GAP] = np.abs(lately - (weight * lately[solved]).sum())
        return x

    def _age(self, day: float | Floats, problems: Ints | slice) -> Floats:
        """Give log(1 + weeks between release and that day). A later problem is as remote as an equally earlier one."""
        return np.asarray(np.log1p(np.abs(day - self._released[problems]) / _WEEK))

    def _queue(self, solved: Ints) -> Ints:
        """Number the unsolved problems of each series in order. A solved one has the number of the last before it."""
        order, unsolved = self.traits.order, np.ones(len(self.traits), dtype=int)
        unsolved[solved] = 0
        return np.asarray(np.cumsum(unsolved[self._ranked])[order.rank] + len(_AHEAD) // 2 * order.series)

    def _reach(self, own: Past) -> float:
        if not len(own.solved):
            return float(self._level.min())
        levels = np.cumsum(np.bincount(self._level_bin[own.solved], own.weight))
        return float(self._level.min() + np.searchsorted(levels, _REACH) / _BINS_PER_SD)


def _age_bins(age: Floats, dated: Bools) -> Ints:
    """Problems without a date have a bin to themselves, beyond the kernel's reach."""
    return np.where(dated, (_BINS_PER_LOG_AGE * age).astype(int) + len(_CLOSE), 0)


def _habit(bins: Ints, of_solves: Ints, weight: Floats, kernel: Floats) -> Floats:
    """Give log(1 + sum over solves s of weight[s] * kernel[bins[j] - of_solves[s]]), for every problem j.

    So a little evidence counts, and much of it levels off. A caller scales the weights to say how much is a little.
    """
    totals = np.bincount(of_solves, weight, bins.max() + 1)
    return np.asarray(np.log1p(np.convolve(totals, kernel)[len(kernel) // 2 :], dtype=np.float32)[bins])
