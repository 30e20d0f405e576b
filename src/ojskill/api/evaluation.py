"""A report card on the user's own data."""

from dataclasses import replace
from typing import Unpack

import pandas as pd

from ojskill import tables
from ojskill.api.describing import with_topics
from ojskill.api.inputs import FitFiles, LogKeywords, Sources
from ojskill.common.keywords import with_named_keywords
from ojskill.common.progress import Progress, silent
from ojskill.evaluation import report_card
from ojskill.fits.fitted import judge_of
from ojskill.tables import Source


@with_named_keywords
def evaluate(
    solves: Sources,
    *,
    ratings: Source | None = None,
    course: bool | None = None,
    seed: int = 0,
    progress: Progress = silent,
    **reading: Unpack[LogKeywords],
) -> pd.DataFrame:
    """Hide parts of the data, and score the models and simple rivals on recovering them.

    The result has a row for each figure: `test`, `group`, `method`, `measure`, `value` and `cases`. A test that the
    data cannot support is skipped, and `frame.attrs["notes"]` says what it needs.

    Args:
        solves: As for `fit`.
        ratings: A table with `user` and `rating` columns, to compare the skills with.
        course: As for `fit`.
        seed: Another seed hides other parts.
        progress: As for `fit`.
        reading: As for `fit`.
    """
    outside = None if ratings is None else tables.read_ratings(ratings, reading.get("encoding"))
    data = FitFiles(**reading).dataset(solves, progress)
    catalogue = with_topics(data.catalogue, judge) if (judge := judge_of(data.catalogue)) else data.catalogue
    alone = replace(data, catalogue=catalogue, history=data.history.alone())
    return report_card(alone, ratings=outside, course=course, seed=seed, progress=progress)
