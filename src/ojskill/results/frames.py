"""What all the tables share."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ojskill.data import Floats

INTERVAL = np.array([0.025, 0.5, 0.975])


def table(columns: dict[str, Any] | pd.DataFrame, notes: Iterable[str] = ()) -> pd.DataFrame:
    frame = pd.DataFrame(columns).reset_index(drop=True)
    frame.attrs["notes"] = tuple(notes)
    return frame


def interval(name: str, quantiles: Floats) -> dict[str, Floats]:
    return {name: quantiles[:, 1], f"{name}_low": quantiles[:, 0], f"{name}_high": quantiles[:, 2]}
