"""Finding the submissions that were made in a virtual contest or in one of several parallel rounds."""

from collections.abc import Sequence

import numpy as np

from ojskill.assemble.catalogue import narrowed, without_fitted_twins
from ojskill.assemble.log import Log
from ojskill.assemble.records import Solves
from ojskill.data import Bools, Catalogue, Ints, RoundSubmissions
from ojskill.model.rounds import SEPARATOR, rounds_by_id, rounds_of


def round_submissions(
    solves: Sequence[Solves], log: Log, catalogue: Catalogue, user_of: Ints, problem_of: Ints, kept: Bools
) -> RoundSubmissions:
    """Collect the kept rows that were virtual, or that show in which round a user met a shared problem.

    `user_of` and `problem_of` give the final position of each handle and id.
    """
    # One person's log names few of a bank's problems, so the rounds are worked out for those alone.
    catalogue = without_fitted_twins(catalogue)
    in_log = np.isin(np.arange(len(catalogue)), [*problem_of, *(catalogue.index.get(name, -1) for name in log.ids)])
    logged = narrowed(catalogue, in_log)
    has_many_rounds = np.flatnonzero(in_log)[[SEPARATOR in rounds for rounds in rounds_of(logged)]]
    shared, by_id = np.isin(problem_of, has_many_rounds), rounds_by_id(logged)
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
