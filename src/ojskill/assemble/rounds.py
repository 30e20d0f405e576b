"""What the tables tell of parallel rounds and virtual contests."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ojskill.assemble.log import Log
from ojskill.data import Bools, Catalogue, Ints, RoundSubmissions
from ojskill.model.rounds import SEPARATOR, rounds_by_id, rounds_of
from ojskill.records import Solves


def held_by(rows: pd.DataFrame, entries: pd.DataFrame, twins: Mapping[str, str]) -> dict[str, tuple[str, ...]]:
    """`Catalogue.held_by`, from the problems tables' rows and the entries that they were merged into.

    Each id has the contests of the latest table to give it any.
    """
    rows = rows[rows.contest.notna()]
    rows = rows[rows.age == rows.groupby("problem").age.transform("min")]
    entry = entries.reindex([twins.get(problem, problem) for problem in rows.problem])
    # A later contest that only reused problems would be given their times, and pass for a parallel round.
    datable = ~(rows.released > entry.released.to_numpy()) | rows.contest.isin(entries.contest)
    special = (rows.contest != entry.contest.to_numpy()) | rows.also_in.notna() | rows.problem.isin(twins)
    rows = rows[datable & rows.problem.isin(rows.problem[special])]
    rounds: dict[str, set[str]] = {}
    for problem, contest, others in zip(rows.problem, rows.contest, rows.also_in.fillna(""), strict=True):
        rounds.setdefault(problem, set()).update([contest], filter(None, others.split("|")))
    return {problem: tuple(sorted(names)) for problem, names in sorted(rounds.items())}


def round_submissions(
    solves: Sequence[Solves], log: Log, catalogue: Catalogue, user_of: Ints, problem_of: Ints, kept: Bools
) -> RoundSubmissions:
    """Those of the kept rows that were virtual, or that tell in which round a shared problem was met.

    `user_of` and `problem_of` give the final position of each handle and id.
    """
    rounds, by_id = np.append(rounds_of(catalogue), "")[problem_of], rounds_by_id(catalogue)
    shared = np.array([SEPARATOR in cell for cell in rounds], dtype=bool)
    of_id = np.array([held[0] if len(held := by_id.get(name, ())) == 1 else "" for name in log.ids], dtype=object)
    found, first_row = RoundSubmissions.of(), 0
    for table in solves:
        span = slice(first_row, first_row := first_row + len(table))
        virtual = np.zeros(len(table), dtype=bool) if table.virtual_start is None else ~np.isnan(table.virtual_start)
        rows = np.flatnonzero(kept[span] & (shared[log.problem[span]] | virtual))
        problem = log.problem[span][rows]
        stated = "" if table.contest is None else np.asarray(table.contest[rows], dtype=object)
        more = RoundSubmissions(
            user_of[log.handle[span][rows]],
            problem_of[problem],
            np.where(stated == "", of_id[problem], stated),
            np.full(len(rows), np.nan) if table.virtual_start is None else table.virtual_start[rows],
            table.time[rows],
        )
        found = found.joined(more.only((more.round != "") | virtual[rows]))
    return found
