"""Finding the header of a table below its title rows, and reading its columns."""

import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NoReturn

import numpy as np
import pandas as pd

from ojskill.common.options import SOLVE_FIELDS
from ojskill.common.wording import quoted, some
from ojskill.data import Bools, Floats
from ojskill.errors import InputError
from ojskill.tables.columns import Column, Vocabulary
from ojskill.tables.grids import TOO_MANY_CELLS, Grid
from ojskill.tables.names import accepted_names, keys_of, name_key
from ojskill.tables.times import EARLIEST, machine_times, times_of
from ojskill.tables.verdicts import is_known_cell, verdict_key

NO_COLUMN = ""
_SHORT_HEADER = (
    "this row has more cells than the header, as all the first rows do. Add the name that the header lacks or, if a "
    "column's text holds the delimiter, put it in quotes."
)
_TIME_ROLES = ("time", "released", "ends", "logged_from")
_HEADING = re.compile(
    r"(.* )?(names|users|usernames|handles|members|students|roster|problems|tasks|list):?"
    r"|.*(名簿|一覧|リスト|部員|メンバー)|(# |[Ww]eek \d).*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Body:
    """The rows under a header, by the role of each column. Empty rows are gone."""

    columns: dict[str, Column]
    times: dict[str, Floats]

    def select(self, rows: Bools) -> "Body":
        columns = {role: column.select(rows) for role, column in self.columns.items()}
        return Body(columns, {role: times[rows] for role, times in self.times.items()})


@dataclass(frozen=True)
class Table:
    grid: Grid
    header: list[str]
    start: int  # position in the grid of the first row after the header
    stated: Mapping[str, str] = field(default_factory=dict)  # the key of each column that the user has named
    has_header: bool = True  # False for a bare list, whose header is made up

    @property
    def name(self) -> str:
        return self.grid.name

    @cached_property
    def keys(self) -> list[str]:
        return [name_key(cell) for cell in self.header]

    def positions(self, *roles: str) -> list[int]:
        """Find the columns whose names belong to these roles, the likeliest first."""
        return [self.keys.index(key) for role in roles for key in _keys_for(role, self.stated) if key in self.keys]

    def position(self, role: str) -> int | None:
        at = next(iter(self.positions(role)), None)
        if at is not None:
            self._check_is_single(at)
        return at

    def _check_is_single(self, at: int) -> None:
        if self.keys[at] and self.keys.count(self.keys[at]) > 1:
            twice = quoted(self.header[at])
            raise InputError(f"{self.name} has more than one column {twice}. Remove or rename all but one.")

    def sample(self, at: int) -> list[str]:
        """The filled cells of a column's first rows."""
        return [row[at] for row in self.grid.head[self.start :] if any(row[at : at + 1])]

    def words(self, at: int) -> set[str]:
        """The distinct cells of the sample, as verdicts' keys."""
        return set(map(verdict_key, set(self.sample(at))))

    def holds_outcomes(self, at: int) -> bool:
        return bool(words := self.words(at)) and all(map(is_known_cell, words))

    @property
    def surplus(self) -> int:
        """How many more cells than the header the first rows have, if there are several and they all agree."""
        widths = [len(row) for row in self.grid.head[self.start :] if any(row)]
        return max(widths[0] - len(self.header), 0) if len(widths) > 1 and len(set(widths)) == 1 else 0

    def chunks(self, texts: list[int]) -> Iterator[pd.DataFrame]:
        for chunk in self.grid.chunks(self.start, texts):
            for position in chunk.columns[len(self.header) :]:
                if (spilled := Vocabulary().encode(chunk[position].array)).any():
                    row = chunk.index[spilled > 0][0]
                    fault = _SHORT_HEADER if self.surplus else TOO_MANY_CELLS
                    raise InputError(f"{self.name}, row {row}: {fault}")
            yield chunk

    def read_at(self, positions: Mapping[str, int]) -> Body:
        for at in positions.values():
            if self.keys[at] in keys_of("verdict", "time"):
                self._check_is_single(at)
        vocabularies = {role: Vocabulary() for role in positions}
        # Byte arrays grow in place, where joining a list of chunks would need twice the memory.
        codes = {role: bytearray() for role in positions}
        plain = {role: bytearray() for role in positions if role in _TIME_ROLES}
        row_numbers = bytearray()
        for chunk in self.chunks([at for role, at in positions.items() if role not in plain]):
            times = {role: machine_times(chunk[positions[role]]) for role in plain}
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
                self.header[at] or f"column {at + 1}",
                rows,
                np.frombuffer(codes.pop(role), np.int32),
                vocabularies[role].texts(),
                self.grid.delimiter,
            ).compact()
            for role, at in positions.items()
        }
        seconds = {
            role: (_submission_times if role == "time" else times_of)(np.frombuffer(plain[role]), columns.pop(role))
            for role in plain
        }
        return Body(columns, seconds)


def _submission_times(plain: Floats, rest: Column) -> Floats:
    remedy = "Name the column of dates with --column time=NAME, or do without one: --column time=none."
    seconds = times_of(plain, rest, f" Is it another kind of time? {remedy}")
    early = seconds < EARLIEST
    if (early & (seconds > 0)).any() and not (seconds >= EARLIEST).any():
        at = (seconds > 0).argmax()
        raise InputError(
            f"{rest.file}, row {rest.rows[at]}, column {quoted(rest.name)}: {seconds[at]:g} is too small to be a date, "
            f"like the whole column, which may hold running times. {remedy}"
        )
    seconds[early] = np.nan
    return seconds


def _keys_for(role: str, stated: Mapping[str, str]) -> list[str]:
    keys = [stated[role]] if role in stated else [key for key in keys_of(role) if key not in stated.values()]
    return [key for key in keys if key != NO_COLUMN]


def stated_columns(column: Mapping[str, str]) -> dict[str, str]:
    """Return the key of the name that `--column` gives to each field. "none" becomes `NO_COLUMN`."""
    if unknown := [str(role) for role in column if role not in SOLVE_FIELDS]:
        raise InputError(f"--column takes the fields {', '.join(SOLVE_FIELDS)}, not {some(unknown)}.")
    stated = {role: NO_COLUMN if (key := name_key(str(given))) == "none" else key for role, given in column.items()}
    if twice := [role for role, key in stated.items() if key and list(stated.values()).count(key) > 1]:
        raise InputError(f"--column gives {quoted(str(column[twice[0]]))} to two fields. Keep one.")
    return stated


def check_has_columns(grid: Grid, column: Mapping[str, str]) -> None:
    """Refuse a grid that lacks a column named by `--column`."""
    for role, key in stated_columns(column).items():
        if key and not any(_names_all(row, [{key}]) for row in grid.top):
            given = quoted(str(column[role]))
            raise InputError(f"{grid.name} has no column {given}: {describe_columns(grid)}. Correct --column.")


def option_for(role: str, name: str) -> str:
    """The option that names a column, as it is typed in a shell."""
    name = " ".join(name.split()) or "none"
    return f"--column {role}={shlex.quote(name) if name.isprintable() else 'NAME'}"


def find_table(grid: Grid, *roles: str, stated: Mapping[str, str] | None = None) -> Table | None:
    """The table whose header is the first row to name all these roles."""
    wanted = [set(_keys_for(role, stated or {})) for role in roles]
    named = [at for at, row in enumerate(grid.top) if _names_all(row, wanted)]
    full = [at for at in named if sum(map(bool, grid.head[at])) > 1]
    # A lone word may be a title, or a handle in a list. It is a header only at the top of a block, or under a title.
    lone = [
        at for at in named if at == 0 or not any(grid.head[at - 1]) or " " in " ".join(filter(None, grid.head[at - 1]))
    ]
    return next((Table(grid, grid.head[at], at + 1, stated or {}) for at in full or lone), None)


def _names_all(row: list[str], wanted: list[set[str]]) -> bool:
    keys = {name_key(cell) for cell in set(row)}
    return all(keys & names for names in wanted)


def refuse_header(grid: Grid, *roles: str) -> NoReturn:
    needs = " and ".join(f"a column {accepted_names(role)}" for role in roles)
    raise InputError(f"{grid.name} needs {needs}, but {describe_columns(grid)}. Add or rename the header.")


def describe_columns(grid: Grid) -> str:
    fullest = max(([cell for cell in row if cell] for row in grid.top), key=len, default=[])
    return f"its columns are {some(fullest, 12)}" if fullest else "it is empty"


def find_bare_list(grid: Grid, role: str) -> Table | None:
    """Find the one column of a file that has a name to a line. A heading such as "Club members" is none of them."""
    if grid.is_frame or len(filled := grid.filled_columns) > 1:
        return None
    at = max(filled, default=0)
    lines = [row[at] if any(row) else "" for row in grid.top]
    first = next((number for number, line in enumerate(lines) if line), len(lines))
    top, *rest = lines[first:] or [""]
    # A handle or an id holds no space. Further down, even "user" may be someone's handle.
    is_title = " " in top and rest[:1] == [""] and any(rest) and " " not in "".join(rest)
    is_heading = is_title or _HEADING.fullmatch(top) or name_key(top) in keys_of("name", "link")
    start = first + 1 if is_heading else 0
    return Table(grid, [*[""] * at, role], start, has_header=False)
