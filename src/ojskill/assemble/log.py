"""The rows of all tables as one log, and its submissions in order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ojskill.assemble.records import Solves
from ojskill.common.constants import STARTED
from ojskill.data import Bools, Floats, Ints, Submissions, Texts
from ojskill.model.parallel import in_parallel

_BLOCK_ROWS = 250_000


@dataclass(frozen=True)
class Log:
    handles: Texts  # as spelled
    ids: Texts
    handle: Ints  # of each row, as a position in `handles`
    problem: Ints  # of each row, as a position in `ids`
    outcome: Ints
    time: Floats
    has_verdict: Bools  # False for a row from a bare list of solves, which may hide earlier tries
    round: Texts | None  # None if no table tells any, as in `Solves`
    virtual_start: Floats | None

    @property
    def is_mark(self) -> Bools:
        return np.asarray(self.outcome >= STARTED)


def join(solves: Sequence[Solves]) -> Log:
    handles, handle = _concatenated_codes([table.user for table in solves])
    ids, problem = _concatenated_codes([table.problem for table in solves])
    rounds = [None if table.contest is None else np.asarray(table.contest, dtype=object) for table in solves]
    return Log(
        handles,
        ids,
        handle,
        problem,
        outcome=_concatenated([table.outcome for table in solves]),
        time=_concatenated([table.time for table in solves]),
        has_verdict=np.repeat([table.has_verdicts for table in solves], [len(table) for table in solves]),
        round=_where_told(solves, rounds, ""),
        virtual_start=_where_told(solves, [table.virtual_start for table in solves], np.nan),
    )


def _where_told(solves: Sequence[Solves], columns: Sequence[NDArray[Any] | None], blank: Any) -> NDArray[Any] | None:
    if all(column is None for column in columns):
        return None
    parts = zip(solves, columns, strict=True)
    return _concatenated([np.full(len(table), blank) if column is None else column for table, column in parts])


def _concatenated(parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _concatenated_codes(columns: list[pd.Categorical]) -> tuple[Texts, Ints]:
    names = [column.categories.to_numpy(object) for column in columns]
    positions, distinct = pd.factorize(np.concatenate(names))
    recodings = np.split(positions.astype(np.int32), np.cumsum([len(each) for each in names])[:-1])
    return distinct, _concatenated([new[column.codes] for new, column in zip(recodings, columns, strict=True)])


def submissions_of(log: Log, kept: Bools, user_of: Ints, problem_of: Ints, round_of: Texts) -> Submissions:
    """Put the kept rows in order.

    `user_of` and `problem_of` give the final position of each handle and id, and `round_of` the round that an id tells.
    A radix sort first splits the rows into blocks of users, so that the time is linear in the rows and each block fits
    in the cache.
    """
    rounds: Any = round_of[log.problem] if any(round_of) else ""
    if log.round is not None:
        rounds = np.where(log.round == "", rounds, log.round)
    start = np.nan if log.virtual_start is None else log.virtual_start
    positions = user_of[log.handle], problem_of[log.problem]
    rows = Submissions.of(*positions, log.outcome, log.time, log.has_verdict, rounds, start)

    blocks = len(kept) // _BLOCK_ROWS + 1
    block_of = (np.maximum(user_of, 0).astype(np.int64) * blocks // (user_of.max() + 1)).astype(np.uint16)
    block = np.where(kept, block_of[log.handle], np.uint16(blocks))
    order = np.argsort(block, kind="stable").astype(np.min_scalar_type(len(block)))
    edges = np.searchsorted(block[order], np.arange(1, blocks + 1, dtype=np.uint16))
    parts = in_parallel(lambda at: at[_distinct_in_order(rows.only(at))], np.split(order, edges)[:-1])
    return rows.only(np.concatenate(list(parts)))


def _distinct_in_order(rows: Submissions) -> Ints:
    """Files may overlap, so a row that repeats another's time and outcome is no further submission."""
    order = rows.order()
    columns = (column[order] for column in (rows.user, rows.problem, rows.outcome, np.nan_to_num(rows.time)))
    return order[np.any([np.diff(column, prepend=-2) != 0 for column in columns], axis=0)]
