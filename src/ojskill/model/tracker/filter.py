"""The forward filter, which carries each user's belief about their skill through their active weeks.

A belief is a row of probabilities over a grid of skills. Beside it runs P, the likelihood of each practice level given
all practice so far. Both spread by the walk between weeks. With K the density of practice's error, a week then gives

    P      <- P * the week's practice factors
    belief <- belief * the week's test factors * its readings from other judges * (P K after) / (P K before)

The factors of a week's contests bear on that week's form, and are averaged over it first.

Without the walk these ratios would cancel, to leave prior * tests * P K. Taking them week by week is what keeps the
laws: waiting leaves the mean where it is, a factor that rises with the gap can only raise it, and one that falls can
only lower it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from ojskill.data import Bools, Floats, Ints, Readings
from ojskill.model.normal import Normal
from ojskill.model.tracker import model
from ojskill.model.tracker.events import Events
from ojskill.model.tracker.model import LOG_MINUTES, SKILL_STEP, Coefficients
from ojskill.model.tracker.weekly import ActiveWeeks

# Difficulties are rounded to half a step of the grid, so every factor is read from one small table of gaps.
# Past 16 logits each way, odds are millions to one, and the table's last entry serves.
LEVEL_STEP = SKILL_STEP / 2
GAPS = np.arange(-16, 16 + LEVEL_STEP, LEVEL_STEP)

MARGIN = 5.0  # logits of grid beyond the easiest and the hardest problem: there, chances are within 2% of 0 or 1

_LEAST = 1e-130  # keeps every skill possible, and products clear of slow subnormal numbers

Counts = sparse.csr_array | Floats


def skill_grid(difficulty: Floats) -> Floats:
    return np.arange(np.floor(difficulty.min() - MARGIN), np.ceil(difficulty.max() + MARGIN), SKILL_STEP)


def levels_of(logits: Floats) -> Ints:
    return np.asarray(np.rint(logits / LEVEL_STEP), dtype=np.int64)


def gap_places(skills: Floats, levels: Ints) -> Ints:
    """The place in `GAPS` of each skill's gap to each level, as (level, skill)."""
    return np.clip(levels_of(skills) - levels[:, None] + len(GAPS) // 2, 0, len(GAPS) - 1)


def log_all_untouched(c: Coefficients, skills: Floats, difficulty: Floats) -> Floats:
    """The log likelihood of each practice level, for an account that has touched none of these problems."""
    levels, problems = np.unique(levels_of(difficulty), return_counts=True)
    return np.asarray(problems @ model.log_untouched(c, GAPS)[gap_places(skills, levels)])


def moments(beliefs: Floats, skills: Floats) -> Normal:
    """The mean and variance of each belief. A grid point stands for its whole step, which adds step^2 / 12."""
    mean = beliefs @ skills
    return Normal(mean, beliefs @ skills**2 - mean**2 + SKILL_STEP**2 / 12)


class Step(NamedTuple):
    """Some rows of `ActiveWeeks`, with a belief over the grid of skills for each."""

    rows: slice
    before: Floats  # the belief before the week's evidence
    after: Floats


@dataclass(frozen=True)
class Filter:
    """Some users' events, laid out so that the filter can run over them with any coefficients."""

    events: Events
    readings: Readings
    weeks: ActiveWeeks
    skills: Floats
    column: Ints  # of each event; there is one for each distinct kind, minutes and level of difficulty
    cells: Ints  # the flat place in the table of factors, as (column, skill)

    @classmethod
    def of(
        cls,
        events: Events,
        readings: Readings,
        weeks: ActiveWeeks,
        skills: Floats,
        difficulty: Floats,
        log_duration: Floats,
    ) -> Self:
        log_minutes = np.log(events.minutes) - log_duration[events.problem]
        pace = np.rint((log_minutes - LOG_MINUTES[0]) / np.diff(LOG_MINUTES)[0])
        pace = np.nan_to_num(1 + np.clip(pace, 0, len(LOG_MINUTES) - 1)).astype(np.int64)
        levels, level = np.unique(levels_of(difficulty), return_inverse=True)
        key = (events.kind.astype(np.int64) * (1 + len(LOG_MINUTES)) + pace) * len(levels) + level[events.problem]
        present = np.bincount(key) > 0
        factor, level = np.divmod(np.flatnonzero(present), len(levels))
        cells = factor[:, None] * len(GAPS) + gap_places(skills, levels[level])
        return cls(events, readings, weeks, skills, (np.cumsum(present) - 1)[key], cells)

    def _counts(self, chosen: Bools) -> list[Counts | None]:
        """For each step, how many of the chosen events each of its rows has in each column; None if no row has any."""
        places, shape = (self.weeks.row[chosen], self.column[chosen]), (len(self.weeks), len(self.cells))
        counts = sparse.csr_array((np.ones(len(places[0])), places), shape)
        # One person's steps have a row each, and slicing a sparse array would take longer than using the slice.
        sliced = counts.toarray() if len(self.weeks.last) == 1 else counts
        return [
            sliced[rows] if counts.indptr[rows.start] < counts.indptr[rows.stop] else None for rows in self.weeks.steps
        ]

    @cached_property
    def _contests(self) -> list[Counts | None]:
        return self._counts(self.events.in_contest)

    @cached_property
    def _other_tests(self) -> list[Counts | None]:
        return self._counts(self.events.is_test & ~self.events.in_contest)

    @cached_property
    def _practice(self) -> list[Counts | None]:
        return self._counts(~self.events.is_test)

    @cached_property
    def _elsewhere(self) -> Floats:
        """The log factors from other judges, as (row, skill)."""
        factors = np.zeros((len(self.weeks), len(self.skills)))
        np.add.at(factors, self.weeks.reading_row, self.readings.log_factor)
        return factors

    def log_likelihood(self, c: Coefficients) -> Floats:
        """The sum of the log factors of each user's events, as (user, skill)."""
        shape = len(self.weeks.last), len(self.cells)
        counts = sparse.csr_array((np.ones(len(self.events)), (self.events.user, self.column)), shape)
        return np.asarray(counts @ model.log_factors(c, GAPS).ravel()[self.cells])

    def run(
        self, c: Coefficients, untouched: Floats, *, with_tests: bool = True, error: Floats | None = None
    ) -> Iterator[Step]:
        """Yield each step in turn.

        `untouched` is the log likelihood of each practice level before any event. `error`, if given, replaces
        `model.practice_error`.
        """
        factors, form = model.log_factors(c, GAPS).ravel()[self.cells], model.contest_form(c, self.skills)
        error = model.practice_error(c, self.skills) if error is None else error
        waits = model.walked(c, self.weeks.age) - model.walked(c, self.weeks.age - self.weeks.waited)
        walks = _doublings(model.weekly_walk(c, len(self.skills)), waits.max(initial=0))
        backwards = [walk.T for walk in walks]  # a likelihood spreads by the transpose, which keeps a flat one flat
        level = _scaled(untouched[None])
        after = _normalised(model.new_account(c, self.skills, level @ error)[None])
        level, after = (np.repeat(start, len(self.weeks.last), axis=0) for start in (level, after))
        has_practice = not self.events.is_test.all()
        for step, rows in enumerate(self.weeks.steps):
            waited = waits[rows]
            after = before = _wait(after[: len(waited)], waited, walks)
            if has_practice:
                level = _wait(level[: len(waited)], waited, backwards)
            if (counts := self._practice[step]) is not None:
                earlier, level = level, _weighed(level, counts @ factors)
                after = _normalised(after * (level @ error) / (earlier @ error))
            if with_tests and (counts := self._contests[step]) is not None:
                entrants, after = np.flatnonzero(counts.sum(axis=1)), after.copy()
                after[entrants] = _normalised(after[entrants] * (_scaled((counts @ factors)[entrants]) @ form))
            if with_tests and (counts := self._other_tests[step]) is not None:
                after = _weighed(after, counts @ factors)
            if len(self.readings.user):
                after = _weighed(after, self._elsewhere[rows])
            yield Step(rows, before, after)


def _doublings(walk: Floats, longest: int) -> list[Floats]:
    """The transitions of 1, 2, 4, ... weeks, as far as a wait of `longest` needs them."""
    walks = [walk]
    while 2 ** len(walks) <= longest:
        walks.append(walks[-1] @ walks[-1])
    return walks


def _wait(beliefs: Floats, weeks: Ints, walks: list[Floats]) -> Floats:
    """Carry each row through its number of weeks, with one of the `_doublings` for each binary digit of that number."""
    beliefs = beliefs.copy()
    for digit, walk in enumerate(walks[: int(weeks.max()).bit_length()]):
        if len(waiting := (weeks >> digit & 1).nonzero()[0]):
            beliefs[waiting] = beliefs[waiting] @ walk
    return beliefs


def _weighed(beliefs: Floats, log_factors: Floats) -> Floats:
    return _scaled(np.log(beliefs) + log_factors)


def _scaled(log_weights: Floats) -> Floats:
    return _normalised(np.exp(np.maximum(log_weights - log_weights.max(axis=-1, keepdims=True), np.log(_LEAST))))


def _normalised(weights: Floats) -> Floats:
    return np.asarray(np.maximum(weights / weights.sum(axis=-1, keepdims=True), _LEAST))
