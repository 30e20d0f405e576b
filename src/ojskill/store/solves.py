"""Reading what was fetched, as the records that `assemble` takes. Nothing here uses the network."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ojskill.assemble.records import Problems, Solves, team_solves_of
from ojskill.common.constants import UNJUDGED
from ojskill.judges import JUDGES
from ojskill.judges.records import unjudged_note
from ojskill.store.database import Database, connect, default_database
from ojskill.store.files import FilePath


def stored_solves(
    database: Database,
    judge: str,
    users: Sequence[str] | None = None,
    stated: Callable[[str], int | None] = lambda verdict: None,
) -> Solves:
    """Read the submissions of these users, or of all. `stated` gives the outcome that options set for a verdict."""
    rows = database.submissions(judge, users)
    counts = rows.verdict.value_counts(sort=False)
    known = JUDGES[judge].verdicts.outcomes if judge in JUDGES else {}
    meanings = {verdict: known.get(verdict) if stated(verdict) is None else stated(verdict) for verdict in counts.index}
    outcomes = np.array([UNJUDGED if outcome is None else outcome for outcome in meanings.values()], dtype=np.int8)
    strange = {verdict: int(counts[verdict]) for verdict, outcome in meanings.items() if outcome is None}
    return Solves(
        str(database.path),
        rows.user.array,
        rows.problem.array,
        outcomes[rows.verdict.cat.codes],
        np.where(rows.time > 0, rows.time, np.nan),
        has_verdicts=True,
        notes=(unjudged_note(strange),) if strange else (),
        contest=rows.contest.array,
        virtual_start=rows.virtual_start.to_numpy(),
        team_solves=team_solves_of(database.team_solves(judge, users)),
    )


def with_catalogue(solves: Solves, database: Database, judge: str) -> Solves:
    return replace(solves, listed=Problems.listed(database.catalogue(judge)))


def stored_histories(database: Database, judge: str, names: Mapping[str, str], people: Mapping[str, str]) -> Solves:
    """Read the submissions of some handles. `names` maps each to the judge's spelling, and `people` to its owner.

    The result's users are those people in the order given, even those with no submission. One who goes by their handle
    takes the judge's capitals. An unconfirmed handle is set apart.
    """
    unconfirmed = tuple(handle for handle in names if database.is_unconfirmed(judge, handle))
    names = {handle: name for handle, name in names.items() if handle not in unconfirmed}
    shown = {
        name.casefold(): name if name.casefold() == people[handle].casefold() else people[handle]
        for handle, name in names.items()
    }
    solves = stored_solves(database, judge, list(names.values()))
    users: Any = pd.Categorical([shown[user.casefold()] for user in solves.user], list(shown.values()))
    teams = solves.team_solves.assign(user=[shown[user.casefold()] for user in solves.team_solves.user])
    unrated = database.unrated_solves(judge, list(names.values()))
    return replace(solves, name=judge, user=users, team_solves=teams, unrated_solves=unrated, unconfirmed=unconfirmed)


def stored_problems(judge: str, db: FilePath | None = None) -> Problems | None:
    """Read the judge's catalogue, if one was ever fetched. This creates no file."""
    path = Path(db or default_database())
    if not path.exists():
        return None
    with connect(path) as database:
        return catalogue_in(database, judge)


def catalogue_in(database: Database, judge: str) -> Problems | None:
    return Problems.listed(database.catalogue(judge)) if database.catalogue_fetched(judge) else None
