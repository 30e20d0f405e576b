"""Finding the header of a table among title rows, sheets and delimiters, and reading its columns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ojskill.data import Floats
from ojskill.errors import InputError
from ojskill.tables.cells import key_of
from ojskill.tables.columns import Column, Vocabulary
from ojskill.tables.grids import TOO_MANY_CELLS, Grid
from ojskill.tables.times import plain_times, times_of
from ojskill.wording import quoted, some

# Where a table has several names of one role, the first here wins. `time` is last because
# beside a `date` it is a time of day or a running time.
NAMES = {
    "user": ("user", "handle", "user_id", "username"),
    "problem": ("problem", "problem_id", "task"),
    "verdict": ("verdict", "result", "status"),
    "time": ("epoch_second", "timestamp", "date", "time"),
    "label": ("label", "difficulty", "point", "rating"),
}
_TIME_ROLES = ("time", "released", "ends")


def keys_of(role: str) -> list[str]:
    return [key_of(name) for name in NAMES.get(role, (role,))]


def naming(role: str) -> str:
    first, *others = NAMES.get(role, (role,))
    return f"{first!r} (or {', '.join(others)})" if others else repr(first)


@dataclass(frozen=True)
class Body:
    """The rows under a header, by the role of each column. Empty rows are gone."""

    columns: dict[str, Column]
    times: dict[str, Floats]


@dataclass(frozen=True)
class Table:
    name: str
    grid: Grid
    header: list[str]
    start: int  # position in the grid of the first row after the header

    @cached_property
    def keys(self) -> list[str]:
        return [key_of(cell) for cell in self.header]

    def position(self, role: str) -> int | None:
        for key in keys_of(role):
            if self.keys.count(key) > 1:
                twice = quoted(self.header[self.keys.index(key)])
                raise InputError(f"{self.name} has more than one column {twice}. Remove or rename all but one.")
            if key in self.keys:
                return self.keys.index(key)
        return None

    def chunks(self, texts: list[int]) -> Iterator[pd.DataFrame]:
        for chunk in self.grid.chunks(self.start, texts):
            for position in chunk.columns[len(self.header) :]:
                if (spilled := Vocabulary().encode(chunk[position].to_numpy())).any():
                    row = chunk.index[spilled > 0][0]
                    raise InputError(f"{self.name}, row {row}: {TOO_MANY_CELLS}")
            yield chunk

    def read(self, *roles: str) -> Body:
        """The columns of those roles that the table has."""
        return self.read_at({role: at for role in roles if (at := self.position(role)) is not None})

    def read_at(self, positions: Mapping[str, int]) -> Body:
        vocabularies = {role: Vocabulary() for role in positions}
        # Byte arrays grow in place, where joining a list of chunks would need twice the memory.
        codes = {role: bytearray() for role in positions}
        plain = {role: bytearray() for role in positions if role in _TIME_ROLES}
        row_numbers = bytearray()
        for chunk in self.chunks([at for role, at in positions.items() if role not in plain]):
            times = {role: plain_times(chunk[positions[role]]) for role in plain}
            found = {role: np.zeros(len(chunk), np.int32) for role in positions}
            empty, header_again = np.ones((2, len(chunk)), dtype=bool)
            for role, at in positions.items():
                unread = np.isnan(times[role]) if role in times else slice(None)
                found[role][unread] = vocabularies[role].encode(chunk[at].to_numpy()[unread])
                empty &= found[role] == 0
                # Files joined end to end repeat their header.
                header_again &= found[role] == vocabularies[role].code_of_text.get(self.header[at], -1)
            kept = ~empty & ~(header_again & (len(positions) > 1))
            row_numbers += chunk.index.to_numpy(np.int32)[kept].tobytes()
            for role in positions:
                codes[role] += found[role][kept].tobytes()
            for role in plain:
                plain[role] += times[role][kept].tobytes()

        rows = np.frombuffer(row_numbers, np.int32)
        columns = {
            role: Column(
                self.name,
                self.header[at] or role,
                rows,
                np.frombuffer(codes.pop(role), np.int32),
                vocabularies[role].texts(),
                self.grid.delimiter,
            ).compact()
            for role, at in positions.items()
        }
        seconds = {role: times_of(np.frombuffer(plain[role]), columns.pop(role)) for role in plain}
        return Body(columns, seconds)


def find_table(name: str, grids: list[Grid], *roles: str) -> Table | None:
    """The table whose header is the first row to name all these roles."""
    wanted = [set(keys_of(role)) for role in roles]
    for grid in grids:
        named = [at for at, row in enumerate(grid.head) if _names_all(row, wanted)]
        full = [at for at in named if sum(map(bool, grid.head[at])) > 1]
        # A lone word may be a title, or a handle in a list. It is a header only at the top of a block.
        lone = [at for at in named if at == 0 or not any(grid.head[at - 1])]
        if headers := full or lone:
            return Table(name, grid, grid.head[headers[0]], headers[0] + 1)
    return None


def _names_all(row: list[str], wanted: list[set[str]]) -> bool:
    keys = {key_of(cell) for cell in set(row)}
    return all(keys & names for names in wanted)


def require_table(name: str, grids: list[Grid], *roles: str) -> Table:
    if table := find_table(name, grids, *roles):
        return table
    needs = " and ".join(f"a column {naming(role)}" for role in roles)
    raise InputError(f"{name} needs {needs}, but {what_it_has(grids)}. Add or rename the header.")


def what_it_has(grids: list[Grid]) -> str:
    filled = ([cell for cell in row if cell] for grid in grids for row in grid.head)
    fullest = max(filled, key=len, default=[])
    return f"its columns are {some(fullest, 8)}" if fullest else "it is empty"


def find_bare_list(name: str, grids: list[Grid], role: str) -> Column | None:
    """The names in a file that has one to a line and no header."""
    if any(any(row[1:]) for grid in grids for row in grid.head):
        return None
    grid = next((grid for grid in grids if any(map(any, grid.head))), None)
    if grid is None:
        none = np.empty(0, np.int32)
        return Column(name, role, none, none, np.empty(0, object), "")
    return Table(name, grid, [role], 0).read_at({role: 0}).columns[role]
