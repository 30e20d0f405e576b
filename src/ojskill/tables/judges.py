"""The columns that tell the public judges apart: `judge` in a log, and one for each judge in a roster."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ojskill.judges import JUDGES
from ojskill.tables.cells import key_of
from ojskill.tables.columns import Column
from ojskill.tables.table import Table


def _names_judges(texts: Iterable[str]) -> bool:
    keys = {key_of(text) for text in texts if text}
    return bool(keys) and keys <= JUDGES.keys()


def judge_position(table: Table) -> int | None:
    """A column named `judge` may also hold a grader or a judging host, and is then an ordinary one."""
    return next((at for at in table.positions("judge") if _names_judges(table.sample(at))), None)


def judges_of(column: Column | None) -> pd.Categorical | None:
    if column is None or not _names_judges(column.texts):
        return None
    return pd.Categorical(np.array([key_of(text) for text in column.texts], dtype=object)[column.codes])
