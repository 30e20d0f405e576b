"""What was fetched, as the records that `assemble` takes."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ojskill.constants import UNJUDGED
from ojskill.fetched import OUTCOMES, unjudged_note
from ojskill.records import Problems, Solves
from ojskill.store.database import Database


def stored_solves(
    database: Database,
    judge: str,
    users: Sequence[str] | None = None,
    stated: Callable[[str], int | None] = lambda verdict: None,
) -> Solves:
    """Of these users or of all. `stated` is the outcome that the user gives a verdict."""
    rows = database.submissions(judge, users)
    counts = rows.verdict.value_counts(sort=False)
    known = OUTCOMES.get(judge, {})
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
        team_solves=database.team_solves(judge, users),
    )


def with_catalogue(solves: Solves, database: Database, judge: str) -> Solves:
    return replace(solves, listed=Problems.listed(database.catalogue(judge)))
