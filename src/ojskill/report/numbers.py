"""Keeping the page small: short numbers, and even samples."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ojskill.data import Ints
from ojskill.results import LevelFormat

Part = dict[str, Any]
"""The data from which a script draws one part of a page. It can be written as JSON."""


def rounded(values: ArrayLike, places: int) -> Any:
    """Give the values as nested lists, with None where one is missing."""
    numbers = np.round(np.asarray(values, dtype=float), places)
    known = np.isfinite(numbers)
    short = np.where(known, numbers, 0).astype(int) if places == 0 else numbers
    return np.where(known, short.astype(object), np.array(None)).tolist()


def shown(values: ArrayLike, levels: LevelFormat) -> Any:
    """Give skills or difficulties as a page shows them."""
    return rounded(levels.shown(values), levels.places)


def significant(values: ArrayLike, digits: int = 4) -> list[float | None]:
    return [float(f"{value:.{digits}g}") if np.isfinite(value) else None for value in np.ravel(values)]


def evenly(total: int, most: int) -> Ints:
    """The middles of `most` equal slices of `range(total)`, or all of it if it is no longer."""
    count = min(total, most)
    return ((np.arange(count) + 0.5) * total / max(count, 1)).astype(int)
