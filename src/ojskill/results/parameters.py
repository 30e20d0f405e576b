"""The table of a model's parameters."""

import numpy as np

from ojskill.fits.people import People
from ojskill.model.posterior import SUMMARY_COLUMNS
from ojskill.results.frames import Table, notes_on_levels, rows


def summary(people: People, *, everything: bool) -> Table:
    axes = {"user": people.history.users, "problem": people.catalogue.ids}
    summaries = people.posterior.summaries(everything=everything)
    names = [
        name
        for row in summaries
        for name in ([f"{row.parameter}[{item}]" for item in axes[row.axis]] if row.axis else [row.parameter])
    ]
    values = np.vstack([np.empty((0, len(SUMMARY_COLUMNS))), *(row.values for row in summaries)])
    frame = rows({"parameter": names, **dict(zip(SUMMARY_COLUMNS, values.T, strict=True))})
    return Table(frame, notes_on_levels(people, people.fitted.bank_notes))
