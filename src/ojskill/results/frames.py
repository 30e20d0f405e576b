"""What all results share: rows, notes, and how a caller in Python gets them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import pandas as pd

from ojskill.common.constants import DAY
from ojskill.data import Floats, Texts
from ojskill.fits.people import People
from ojskill.results.levels import LevelFormat

INTERVAL = np.array([0.025, 0.5, 0.975])


class Result(Protocol):
    """Any answer that can be written as rows."""

    @property
    def frame(self) -> pd.DataFrame: ...

    @property
    def notes(self) -> tuple[str, ...]: ...

    def to_frame(self) -> pd.DataFrame: ...


@dataclass(frozen=True)
class Table:
    """The answer to one question. `frame` has the documented columns, with raw levels."""

    frame: pd.DataFrame
    notes: tuple[str, ...] = ()
    levels: LevelFormat = field(default_factory=lambda: LevelFormat(0))
    lower_bound_only: frozenset[str] = frozenset()  # the users whose skill has no upper bound in the data

    def to_frame(self) -> pd.DataFrame:
        """The public form, with the notes in English in `attrs["notes"]`."""
        frame = self.frame.copy(deep=False)
        frame.attrs["notes"] = tuple(map(str, self.notes))
        return frame


def days(times: Floats) -> Texts:
    """The day in UTC of each time, or None."""
    return np.asarray((times // DAY).astype("datetime64[D]").astype(object))


def rows(columns: dict[str, Any] | pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(columns).reset_index(drop=True)


def notes_on_levels(people: People, more: Iterable[str] = ()) -> tuple[str, ...]:
    """The notes of any table that holds levels: on the people, on the fit's scale, and then `more`."""
    return tuple(dict.fromkeys((*people.notes, *people.skill_notes, *people.fitted.scale_notes, *more)))


def interval(name: str, quantiles: Floats) -> dict[str, Floats]:
    return {name: quantiles[:, 1], f"{name}_low": quantiles[:, 0], f"{name}_high": quantiles[:, 2]}
