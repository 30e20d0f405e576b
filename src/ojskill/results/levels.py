"""How skills and difficulties are shown to people. Tables hold them raw."""

import numpy as np
import pandas as pd

from ojskill.data import Floats

_ON_THE_SCALE = ("skill", "difficulty", "contest_level", "label")


def shown_levels(levels: Floats, soft_floor: float | None) -> Floats:
    """A level x below the floor f is shown as f * exp(x / f - 1), which keeps the order and stays above zero."""
    if soft_floor is None:
        return levels
    return np.where(levels < soft_floor, soft_floor * np.exp(np.minimum(levels / soft_floor, 1) - 1), levels)


def as_shown(frame: pd.DataFrame) -> pd.DataFrame:
    """A table from a `Fit`, with its levels as the judge's own site would show them. A second call changes nothing."""
    if (soft_floor := frame.attrs.get("soft_floor")) is None:
        return frame
    names = [name for name in map(str, frame) if name.removesuffix("_low").removesuffix("_high") in _ON_THE_SCALE]
    shown = frame.assign(**{name: shown_levels(frame[name].to_numpy(float), soft_floor).round() for name in names})
    shown.attrs = {**frame.attrs, "soft_floor": None, "places": 0}
    return shown


def level_places(levels: Floats) -> int:
    """Decimal places that suit the scale: none for labels in the hundreds, two for labels from 1 to 5."""
    sizes = np.abs(levels)
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    return int(np.clip(2 - np.floor(np.log10(np.quantile(sizes, 0.9))), 0, 6)) if len(sizes) else 0
