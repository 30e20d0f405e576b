"""Solves tables: long, with a row per submission, or wide, with a column per user."""

from collections.abc import Sequence
from typing import Unpack

import numpy as np
import pandas as pd

from ojskill.data import ACCEPTED
from ojskill.errors import InputError
from ojskill.records import Problems, Solves
from ojskill.tables.grids import Source, name_of, open_grids
from ojskill.tables.notation import Notation
from ojskill.tables.table import Body, find_bare_list, find_table, naming, what_it_has
from ojskill.tables.verdicts import meanings, outcomes_of
from ojskill.tables.wide import find_wide_table, read_wide

_LONG_ROLES = ("user", "problem", "verdict", "time")


def read_solves(
    source: Source,
    *,
    default_user: str | None = None,
    problems: Sequence[Problems] = (),
    **notation: Unpack[Notation],
) -> Solves:
    """Read a solves table of either shape. `accepted` and `failed` add to the known verdicts.

    With `default_user`, a table that names no user, or a bare list of problem ids, is that user's.
    """
    name, meaning = name_of(source), meanings(notation.get("accepted", ()), notation.get("failed", ()))
    with open_grids(source, notation.get("encoding")) as grids:
        if table := find_table(name, grids, "user", "problem"):
            return _long(name, table.read(*_LONG_ROLES), meaning, default_user)
        wide = find_wide_table(name, grids)
        if default_user is not None:
            table = find_table(name, grids, "problem")
            if table and not (wide and wide.is_plainly_wide()):
                return _long(name, table.read(*_LONG_ROLES), meaning, default_user)
            if not isinstance(source, pd.DataFrame) and (ids := find_bare_list(name, grids, "problem")):
                return _long(name, Body({"problem": ids}, {}), meaning, default_user)
        if wide:
            return read_wide(wide)
        raise InputError(
            f"{name} is not a table of solves: {what_it_has(grids)}. "
            f"Give it the columns {naming('user')} and {naming('problem')}, "
            "or problem ids in the first column and a 0/1 column for each user."
        )


def _long(name: str, body: Body, meaning: dict[str, int], default_user: str | None) -> Solves:
    columns = body.columns
    problem = columns["problem"].as_ids().categorical()
    rows = len(problem)
    if "user" in columns and (rows or default_user is None):
        user = columns["user"].as_ids().categorical()
    else:
        user = pd.Categorical.from_codes(np.zeros(rows, np.int8), categories=pd.Index([default_user]))
    verdicts = columns.get("verdict")
    return Solves(
        name,
        user,
        problem,
        outcome=outcomes_of(verdicts, meaning) if verdicts else np.full(rows, ACCEPTED, np.int8),
        time=body.times.get("time", np.broadcast_to(np.nan, rows)),
        has_verdicts=verdicts is not None,
    )
