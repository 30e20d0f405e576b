"""How skills and difficulties are shown to people: in the terminal, on pages and in reports. Tables hold them raw."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ojskill.data import Floats
from ojskill.fits.fitted import Fitted


@dataclass(frozen=True)
class LevelFormat:
    """Every level that a person sees goes through one of these, so that it reads the same everywhere."""

    places: int  # after the decimal point
    soft_floor: float | None = None  # below which the judge's own site squeezes levels towards zero

    @classmethod
    def of(cls, fitted: Fitted, levels: ArrayLike | None = None) -> Self:
        """The places suit these levels, or else the fit's difficulties. A judge with a floor shows whole numbers."""
        floor = fitted.judge.soft_floor if fitted.judge else None
        # Scores, and levels as the judge's site shows them, are never negative, and must not be squeezed again.
        if floor is not None and (fitted.bank_of or (fitted.catalogue.label < 0).any()):
            return cls(0, floor)
        return cls(level_places(fitted.difficulty if levels is None else levels))

    def shown(self, levels: ArrayLike) -> Floats:
        """A level x below the floor f becomes f * exp(x / f - 1), which keeps the order and is never negative."""
        raw, floor = np.asarray(levels, dtype=float), self.soft_floor
        if floor is None:
            return raw
        return np.where(raw < floor, floor * np.exp(np.minimum(raw / floor, 1) - 1), raw).round()

    def text(self, level: float) -> str:
        return "" if np.isnan(level) else f"{float(self.shown(level)):z.{self.places}f}"


def level_places(levels: ArrayLike) -> int:
    """Decimal places that suit the scale: none for labels in the hundreds, two for labels from 1 to 5."""
    sizes = np.abs(np.asarray(levels, dtype=float))
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    return int(np.clip(2 - np.floor(np.log10(np.quantile(sizes, 0.9))), 0, 6)) if len(sizes) else 0
