"""A team's solves, which count as solved for each member and say nothing of their skill."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ojskill.assemble import locate
from ojskill.common.constants import UNJUDGED
from ojskill.common.wording import message, plural
from ojskill.data import ENTRY_FIELDS, History
from ojskill.fits.people import People


def with_team_solves(people: People, solves: pd.DataFrame, until: float | None = None) -> People:
    """Add rows of `user, problem, time` to the history, and a note. The estimates, made without them, stay as they are.

    A row is passed over if the fit lacks its user or its problem, or if the user solved that problem alone too.
    """
    data = people.data
    if until is not None:
        solves = solves[solves.time <= until]
    if solves.empty:
        return people
    users = [data.history.index.get(user.casefold(), -1) for user in solves.user]
    located = solves.assign(user=users, problem=locate(data.catalogue, solves.problem))
    history = _with_solves(data.history, located[(located.user >= 0) & (located.problem >= 0)])
    added = int(history.solved.sum() - data.history.solved.sum())
    count = plural("{count:,} solve", "{count:,} solves", added)
    note = message("Counted {solves} made in a team as solved, but not towards skill.", solves=count)
    return replace(people, history=history).noted(note) if added else people


def _with_solves(history: History, solves: pd.DataFrame) -> History:
    """The history with each of these pairs of positions solved. A member's own tries keep their times and outcomes."""
    pair = ["user", "problem"]
    before = pd.DataFrame({name: getattr(history, name) for name in ("user", *ENTRY_FIELDS)})
    entries = before.merge(solves.groupby(pair, as_index=False).time.min(), on=pair, how="outer", sort=True)
    alone = entries.solved.eq(True)
    entries = entries.assign(
        solved=alone | entries.time.notna(),
        first_try=entries.first_try.fillna(UNJUDGED),
        first_time=np.fmin(entries.first_time, entries.time.mask(alone)),
        solve_time=entries.solve_time.where(alone, entries.time),
        last_try=entries.last_try.where(entries.time.isna()),
        tries=entries.tries.where(alone | entries.time.isna(), 0),
    )
    fields: dict[str, Any] = {name: np.asarray(entries[name], getattr(history, name).dtype) for name in ENTRY_FIELDS}
    return replace(history, start=np.searchsorted(entries.user, np.arange(len(history) + 1)), **fields)
