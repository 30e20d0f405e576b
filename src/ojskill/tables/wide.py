"""Wide solves tables: a row per problem, and a column of 0 and 1 per user."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ojskill.data import ACCEPTED, Bools
from ojskill.errors import InputError
from ojskill.records import Problems, Solves
from ojskill.tables.cells import NO_VALUE, text_of
from ojskill.tables.columns import Vocabulary
from ojskill.tables.grids import Grid
from ojskill.tables.lists import labels_of
from ojskill.tables.table import Table, keys_of, naming
from ojskill.wording import quoted

_MARK = re.compile(r"(?P<solved>1([.,]0+)?|true|yes)|0([.,]0+)?|false|no", re.IGNORECASE)
_LABEL_KEYS = ("difficulty", "label")


@dataclass(frozen=True)
class WideTable:
    table: Table
    ids: int  # positions of columns
    label: int | None
    users: list[int]

    def is_plainly_wide(self) -> bool:
        """Whether this cannot be one user's list of problems with a few more columns."""
        table = self.table
        if any(key in table.keys for role in ("verdict", "time") for key in keys_of(role)):
            return False
        first = next(table.chunks(self.users), pd.DataFrame(columns=self.users))
        columns = (set(map(text_of, first[at].tolist())) - NO_VALUE for at in self.users)
        # One column of marks is enough: read as a list, its zeros would count as solves.
        return any(texts and all(map(_MARK.fullmatch, texts)) for texts in columns)


def _solved(text: str) -> bool | None:
    if text.casefold() in NO_VALUE:
        return False
    mark = _MARK.fullmatch(text)
    return bool(mark["solved"]) if mark else None


def find_wide_table(name: str, grids: list[Grid]) -> WideTable | None:
    """In the fullest grid, the header is the first row to fill over half the width, as no title does."""
    if not (grids := [grid for grid in grids if any(any(row[1:]) for row in grid.head)]):
        return None
    grid = max(grids, key=lambda grid: sum(any(row[1:]) for row in grid.head))
    margin = min(next(at for at, cell in enumerate(row) if cell) for row in grid.head if any(row))
    if len(grid.head) == 1:  # a data frame shows only its header, in which the first name may be empty
        margin = 0
    filled = [sum(map(bool, row[margin + 1 :])) for row in grid.head]
    at = next((at for at, count in enumerate(filled) if 2 * count > max(filled)), None)
    if at is None:
        return None
    table = Table(name, grid, grid.head[at], at + 1)
    ids = table.keys.index("problem") if "problem" in table.keys else margin
    label = next((table.keys.index(key) for key in _LABEL_KEYS if key in table.keys), None)
    # A nameless column before the ids is a margin, or the row numbers of a saved data frame.
    others = (at for at, handle in enumerate(table.header) if at > ids or (at < ids and handle))
    users = [at for at in others if table.keys[at] not in _LABEL_KEYS]
    return WideTable(table, ids, label, users) if any(table.header[at] for at in users) else None


def read_wide(wide: WideTable) -> Solves:
    table = wide.table
    if table.keys[wide.ids] in (*keys_of("user"), *_LABEL_KEYS):
        raise InputError(
            f"{table.name} starts with the column {quoted(table.header[wide.ids])}. "
            f"A long table also needs a column {naming('problem')}. "
            "A wide table needs problem ids first, then a column for each user."
        )
    solved_rows, solvers = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for chunk in table.chunks(wide.users):
        row, column = np.nonzero(_marks(table, chunk[wide.users]))
        solved_rows.append(chunk.index.to_numpy()[row])
        solvers.append(column)
    rows, solver = np.concatenate(solved_rows), np.concatenate(solvers)

    columns = table.read_at({"problem": wide.ids} | ({} if wide.label is None else {"label": wide.label})).columns
    ids = columns["problem"].as_ids()
    if len(nameless := rows[~np.isin(rows, ids.rows)]):
        raise InputError(f"{table.name}, row {nameless[0]}: solves have no problem id. Add it, or delete the row.")
    if len(ids.codes) > 2 and set(ids.texts) <= {"0", "1"}:
        raise InputError(f"{table.name} has only 0 and 1 in its first column. Put the problem ids there.")
    handles = pd.Categorical([table.header[at] or None for at in wide.users])
    if (unnamed := handles.codes[solver] < 0).any():
        where = f"{table.name}, row {rows[unnamed][0]}, column {wide.users[solver[unnamed][0]] + 1}"
        raise InputError(f"{where}: a solve has no handle above it. Add one, or delete the column.")
    labels = labels_of(ids, columns["label"]) if "label" in columns else np.nan
    return Solves(
        table.name,
        user=handles.take(solver),
        problem=ids.categorical().take(np.searchsorted(ids.rows, rows)),
        outcome=np.full(len(rows), ACCEPTED, np.int8),
        time=np.broadcast_to(np.nan, len(rows)),
        has_verdicts=False,
        listed=Problems.of(problem=ids.values(), label=labels),
    )


def _marks(table: Table, cells: pd.DataFrame) -> Bools:
    vocabulary = Vocabulary()
    codes = vocabulary.encode(cells.to_numpy().ravel()).reshape(cells.shape)
    meaning = [_solved(text) for text in vocabulary.texts()]
    if None in meaning:
        row, column = np.argwhere(codes == meaning.index(None))[0]
        handle = table.header[int(cells.columns[column])]
        raise InputError(
            f"{table.name}, row {cells.index[row]}, column {quoted(handle)}: "
            f"{quoted(vocabulary.texts()[codes[row, column]])} is not 0, 1 or empty, as a wide table needs. "
            f"If this is a long table, name its columns {naming('user')} and {naming('problem')}."
        )
    return np.array(meaning, dtype=bool)[codes]
