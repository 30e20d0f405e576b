"""All submissions as one log, and its reduction to one entry per user and problem."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ojskill.assemble.records import Solves
from ojskill.common.constants import ACCEPTED, FAILED, STARTED, UNJUDGED
from ojskill.data import Bools, Floats, Ints, Texts, pair_keys
from ojskill.model.parallel import in_parallel

_BLOCK_ROWS = 250_000
_ENTRY_TYPES = {
    "user": "int32",
    "problem": "int32",
    "solved": "bool",
    "first_try": "int8",
    "first_time": "float64",
    "solve_time": "float64",
    "last_try": "float64",
    "tries": "int32",
}

# Submissions at one instant are put in this order, since people stop once they are accepted.
# Last comes a success from a table without verdicts, which may hide earlier tries.
_FIRST_TRY_BY_RANK = np.array([UNJUDGED, FAILED, ACCEPTED, UNJUDGED], dtype=np.int8)
_SOLVE_WITHOUT_VERDICT = 3


@dataclass(frozen=True)
class Log:
    handles: Texts  # as spelled
    ids: Texts
    handle: Ints  # of each row, as a position in `handles`
    problem: Ints  # of each row, as a position in `ids`
    outcome: Ints
    time: Floats
    has_verdict: Bools  # False for a row from a bare list of solves, which may hide earlier tries

    @property
    def is_mark(self) -> Bools:
        return np.asarray(self.outcome >= STARTED)


def join(solves: Sequence[Solves]) -> Log:
    handles, handle = _concatenated_codes([table.user for table in solves])
    ids, problem = _concatenated_codes([table.problem for table in solves])
    return Log(
        handles,
        ids,
        handle,
        problem,
        outcome=_concatenated([table.outcome for table in solves]),
        time=_concatenated([table.time for table in solves]),
        has_verdict=np.repeat([table.has_verdicts for table in solves], [len(table) for table in solves]),
    )


def _concatenated(parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _concatenated_codes(columns: list[pd.Categorical]) -> tuple[Texts, Ints]:
    names = [column.categories.to_numpy(object) for column in columns]
    positions, distinct = pd.factorize(np.concatenate(names))
    recodings = np.split(positions.astype(np.int32), np.cumsum([len(each) for each in names])[:-1])
    return distinct, _concatenated([new[column.codes] for new, column in zip(recodings, columns, strict=True)])


def entries_of(log: Log, user_of: Ints, problem_of: Ints, kept: Bools, users: int) -> dict[str, NDArray[Any]]:
    """Reduce the kept rows to one entry for each user and problem, as the fields of a `History`.

    `user_of` and `problem_of` give the final position of each handle and id. A radix sort first splits the rows into
    blocks of users, so that the time is linear in the rows and each block fits in the cache.
    """
    blocks = len(kept) // _BLOCK_ROWS + 1
    block_of = (np.maximum(user_of, 0).astype(np.int64) * blocks // users).astype(np.uint16)
    block = np.where(kept, block_of[log.handle], np.uint16(blocks))
    order = np.argsort(block, kind="stable")
    edges = np.searchsorted(block[order], np.arange(blocks + 1, dtype=np.uint16))
    # Room for one entry per row costs nothing until it is written to.
    fields = {name: np.empty(edges[-1], dtype) for name, dtype in _ENTRY_TYPES.items()}
    filled = 0
    for part in in_parallel(lambda rows: _reduced(log, rows, user_of, problem_of), np.split(order, edges[1:])[:-1]):
        for name, values in part.items():
            fields[name][filled : filled + len(values)] = values
        filled += len(part["user"])
    fields = {name: values[:filled] for name, values in fields.items()}
    return {"start": np.searchsorted(fields.pop("user"), np.arange(users + 1, dtype=np.int32))} | fields


def _reduced(log: Log, rows: Ints, user_of: Ints, problem_of: Ints) -> dict[str, NDArray[Any]]:
    pair = pair_keys(user_of[log.handle[rows]], problem_of[log.problem[rows]])
    order = np.lexsort((log.outcome[rows], log.time[rows], pair))
    pair, rows = pair[order], rows[order]
    starts = np.flatnonzero(np.diff(pair, prepend=-1))
    time, outcome, has_verdict = log.time[rows], log.outcome[rows], log.has_verdict[rows]

    first_time = np.fmin.reduceat(time, starts)
    is_first = time == np.repeat(first_time, np.diff(starts, append=len(rows)))
    rank = np.where(is_first & has_verdict, outcome - UNJUDGED, _SOLVE_WITHOUT_VERDICT)
    rank[has_verdict & np.isnan(time)] = 0  # it may have come first, so the log cannot tell
    solved = np.logical_or.reduceat(outcome == ACCEPTED, starts)
    solve_time = np.fmin.reduceat(np.where(outcome == ACCEPTED, time, np.nan), starts)
    # Files may overlap, so a row that repeats another's time and outcome is no further try.
    distinct = np.any([np.diff(column, prepend=-2) != 0 for column in (pair, time, outcome)], axis=0)
    tried = distinct & ~(time > np.repeat(solve_time, np.diff(starts, append=len(rows))))
    countable = np.logical_and.reduceat(has_verdict & ~np.isnan(time), starts)
    return {
        "user": pair[starts] >> 32,
        "problem": pair[starts] & 0xFFFFFFFF,
        "solved": solved,
        "first_try": _FIRST_TRY_BY_RANK[np.minimum.reduceat(rank, starts)],
        "first_time": first_time,
        "solve_time": solve_time,
        "last_try": np.where(solved, np.nan, np.fmax.reduceat(time, starts)),
        "tries": np.add.reduceat(tried, starts, dtype=np.int32) * countable,
    }
