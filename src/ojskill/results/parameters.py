"""The table of a model's parameters."""

import numpy as np
import pandas as pd

from ojskill.fitted import Fitted
from ojskill.model.posterior import SUMMARY_COLUMNS
from ojskill.results.frames import table


def summary(fitted: Fitted, *, everything: bool) -> pd.DataFrame:
    axes = {"user": fitted.data.history.users, "problem": fitted.data.catalogue.ids}
    rows = fitted.posterior.summaries(everything=everything)
    names = [
        name
        for row in rows
        for name in ([f"{row.parameter}[{item}]" for item in axes[row.axis]] if row.axis else [row.parameter])
    ]
    values = np.vstack([np.empty((0, len(SUMMARY_COLUMNS))), *(row.values for row in rows)])
    return table({"parameter": names, **dict(zip(SUMMARY_COLUMNS, values.T, strict=True))}, fitted.scale_notes)
