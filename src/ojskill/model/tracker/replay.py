"""Some users' events, laid out so that the filter can run over them with any coefficients."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ojskill.data import Floats, Ints
from ojskill.model.tracker import model
from ojskill.model.tracker.diary import Diary
from ojskill.model.tracker.events import LOG_MINUTES, Events, Kind
from ojskill.model.tracker.model import SKILL_STEP, Coefficients

# Difficulties are rounded to half a step of the grid, so every factor is read from one small table of gaps.
# Past 16 logits each way, odds are millions to one, and the table's last entry serves.
LEVEL_STEP = SKILL_STEP / 2
GAPS = np.arange(-16, 16 + LEVEL_STEP, LEVEL_STEP)

MARGIN = 5.0  # logits of grid beyond the easiest and the hardest problem: there, chances are within 1% of 0 or 1


def skill_grid(difficulty: Floats) -> Floats:
    return np.arange(np.floor(difficulty.min() - MARGIN), np.ceil(difficulty.max() + MARGIN), SKILL_STEP)


def levels_of(logits: Floats) -> Ints:
    return np.asarray(np.rint(logits / LEVEL_STEP), dtype=np.int64)


def gap_places(skills: Floats, levels: Ints) -> Ints:
    """The place in `GAPS` of each skill's gap to each level, as (level, skill)."""
    return np.clip(levels_of(skills) - levels[:, None] + len(GAPS) // 2, 0, len(GAPS) - 1)


def log_start(c: Coefficients, skills: Floats, difficulty: Floats) -> Floats:
    """The log belief about a new account, which has touched none of these problems."""
    levels, problems = np.unique(levels_of(difficulty), return_counts=True)
    untouched = model.log_factors(c, GAPS)[Kind.UNTOUCHED]
    return np.asarray(model.log_new_account(c, skills) + problems @ untouched[gap_places(skills, levels)])


class Normal(NamedTuple):
    mean: Floats
    variance: Floats

    @classmethod
    def of(cls, beliefs: Floats, skills: Floats) -> Self:
        """A grid point stands for its whole step, whose variance is step^2 / 12."""
        mean = beliefs @ skills
        return cls(mean, beliefs @ skills**2 - mean**2 + SKILL_STEP**2 / 12)

    def at(self, positions: Ints) -> Self:
        return type(self)(self.mean[positions], self.variance[positions])


@dataclass(frozen=True)
class Replay:
    events: Events
    diary: Diary  # with a column for each distinct kind of event and level of difficulty
    skills: Floats
    cells: Ints  # the flat place in the table of factors, as (column, skill)

    @classmethod
    def of(cls, events: Events, last_time: Floats, skills: Floats, difficulty: Floats, length: Floats) -> Self:
        """`length` is how much longer each problem takes than its difficulty explains, in log minutes."""
        pace = np.rint((np.log(events.minutes) - length[events.problem] - LOG_MINUTES[0]) / np.diff(LOG_MINUTES)[0])
        kind = events.kind + np.nan_to_num(1 + np.clip(pace, 0, len(LOG_MINUTES) - 1)).astype(np.int64)
        levels, level = np.unique(levels_of(difficulty), return_inverse=True)
        pair = level[events.problem] * Kind.COUNT + kind
        present = np.bincount(pair) > 0
        column_level, column_kind = np.divmod(np.flatnonzero(present), Kind.COUNT)
        cells = column_kind[:, None] * len(GAPS) + gap_places(skills, levels[column_level])
        return cls(events, Diary.of(events, (np.cumsum(present) - 1)[pair], len(cells), last_time), skills, cells)

    def walks(self, c: Coefficients) -> list[Floats]:
        return model.doublings(model.weekly_walk(c, len(self.skills)), self.diary.waited.max(initial=0))

    def beliefs(self, c: Coefficients, start: Floats) -> Iterator[tuple[slice, Floats, Floats]]:
        return model.follow(self.diary, start, self.walks(c), model.log_factors(c, GAPS).ravel()[self.cells])

    def weeks(self, c: Coefficients, start: Floats) -> tuple[Normal, Normal]:
        """The skill before and after each row of the diary."""
        moments = np.empty((2, 2, len(self.diary.user)))
        for rows, *beliefs in self.beliefs(c, start):
            moments[:, :, rows] = [Normal.of(belief, self.skills) for belief in beliefs]
        return Normal(*moments[0]), Normal(*moments[1])
