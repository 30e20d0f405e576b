"""Deciding whether a sheet has a row for each problem (a wide table) or for each user (a scoreboard)."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from string import ascii_uppercase

from ojskill.common.wording import quoted, some
from ojskill.errors import InputError
from ojskill.tables.grids import Grid
from ojskill.tables.marks import LINK_TEXTS, is_mark
from ojskill.tables.names import OUTCOME_ROLES, is_detail, is_tally, keys_of, own_keys_of
from ojskill.tables.table import NO_COLUMN, Table, option_for
from ojskill.tables.verdicts import ANSWERS, VERDICTS, is_known_cell, verdict_key

_NUMBERED_PROBLEM = re.compile(r"(p|q|ex|problem|task|abc|arc|agc)?\d+([a-z]\d?)?|(problem|task)[a-z]")
_PEOPLE = ("user", "student", "pupil", "team", "member", "participant", "contestant", "handle")
_UNIX_TIME = re.compile(r"1\d{9}")


@dataclass(frozen=True)
class Layout:
    table: Table
    ids: int  # position of the column that says what each row is
    row_per_user: bool


def find_sheet(name: str, grids: list[Grid], stated: Mapping[str, str]) -> Table | None:
    """Find the header of a sheet in the fullest grid. Unlike a title, a header fills over half of the width."""
    if not (grids := [grid for grid in grids if any(any(row[1:]) for row in grid.head)]):
        return None
    grid = max(grids, key=lambda grid: sum(any(row[1:]) for row in grid.head))
    margin = _first_filled_column(grid)
    filled = [sum(map(bool, row[margin + 1 :])) for row in grid.head]
    # Several rows may be that full, as when a title is followed by a date. One that starts with a known name wins.
    full = [at for at in range(grid.header_rows) if 2 * filled[at] > max(filled)]
    tables = [Table(name, grid, grid.head[at], at + 1, stated) for at in full]
    known = {*own_keys_of("user"), *keys_of("rank"), "problem"}
    return next((table for table in tables[:3] if table.keys[margin] in known), tables[0] if tables else None)


def _first_filled_column(grid: Grid) -> int:
    return min(next(at for at, cell in enumerate(row) if cell) for row in grid.head if any(row))


def holds_outcomes(table: Table, at: int) -> bool:
    cells = table.sample(at)
    return bool(cells) and all(is_known_cell(verdict_key(cell)) for cell in cells)


def is_wide_despite_its_names(table: Table) -> bool:
    """Tell whether a column such as "team" holds the results of a user of that name, and not a log's users."""
    user, problem = table.position("user") or 0, table.position("problem") or 0
    if table.stated or user < problem or table.keys[user] in own_keys_of("user") or table.positions("verdict"):
        return False
    return holds_outcomes(table, user) and any(holds_outcomes(table, at) for at in range(len(table.keys)) if at != user)


def has_columns_of_users(table: Table) -> bool:
    """Tell whether the columns beside the problem ids are users, and not details of one person's list."""
    outcomes = table.positions(*OUTCOME_ROLES)
    if "verdict" in table.stated or table.positions("verdict"):
        return False
    others = [at for at, key in enumerate(table.keys) if key and not (is_detail(key) or is_tally(key))]
    ticked = [at for at in others if at not in outcomes and holds_outcomes(table, at)]
    # A column of nothing but marks may be someone's notes.
    ticked = [at for at in ticked if not all(is_mark(verdict_key(cell)) for cell in table.sample(at))]
    if len(ticked) > 1:
        return not any(holds_outcomes(table, at) for at in table.positions("done"))
    plain = any(verdict_key(cell) in ANSWERS for at in ticked for cell in table.sample(at))
    return plain and not outcomes and not table.positions("time")


def layout_of(table: Table) -> Layout:
    first = _first_filled_column(table.grid)
    for role in ("problem", "user"):
        if role in table.stated:
            at = first if table.stated[role] == NO_COLUMN else table.position(role)
            return Layout(table, at or 0, row_per_user=role == "user")

    def named(*roles: str) -> list[int]:
        found = [at for at in table.positions(*roles) if at == first or _is_not_a_user(table, at)]
        return sorted(found, key=lambda at: not table.sample(at))  # an export may leave one of them empty

    if problems := named("problem"):
        return Layout(table, problems[0], row_per_user=False)
    # Beside `Username`, a scoreboard's `User` is a real name and its `User ID` a number.
    if users := named("username", "handle", "user") or (named("rank") and named("name")):
        return Layout(table, users[0], row_per_user=True)
    if table.grid.is_frame and not table.header[first] and not {"difficulty", "label"} & set(table.keys):
        raise InputError(
            f"{table.name} does not say whether its rows are users or problems. "
            'Name its index: frame.rename_axis("user") or frame.rename_axis("problem").'
        )
    _check_is_header(table, first)
    if (people := _possible_users(table, first)) is not None:
        raise InputError(
            f"{table.name} does not say whether its rows, such as {some(table.sample(people))}, are users or problems. "
            f"Give {option_for('user', table.header[people])} if they are users, or "
            f"{option_for('problem', table.header[first])} if not. If the table has no header, add one."
        )
    if table.keys[first] in ("difficulty", "label"):
        raise InputError(f"{table.name} starts with the column {quoted(table.header[first])}. Put problem ids first.")
    return Layout(table, first, row_per_user=False)


def _is_not_a_user(table: Table, at: int) -> bool:
    """In a wide table, any column name but "problem" may be a handle. It is one if its cells are outcomes."""
    return table.keys[at] == "problem" or not holds_outcomes(table, at)


def _check_is_header(table: Table, first: int) -> None:
    cells = [verdict_key(cell) for cell in table.header[first + 1 :] if cell]
    is_logged = len(cells) < 10 and any(map(_is_cell_of_a_log, cells))
    all_outcomes = all(holds_outcomes(table, at) for at in range(first + 1, len(table.header)) if table.sample(at))
    is_named = not table.header[first] or is_detail(table.keys[first])
    if not is_named and (all(map(is_known_cell, cells)) or (is_logged and not all_outcomes)):
        raise InputError(
            f"{table.name} has no header: its first row is {some(table.header, 6)}. Add a row above it that names "
            "the columns, such as user, problem, verdict and time."
        )


def _is_cell_of_a_log(key: str) -> bool:
    return key in VERDICTS or bool(_UNIX_TIME.fullmatch(key)) or (is_mark(key) and key not in LINK_TEXTS)


def _possible_users(table: Table, first: int) -> int | None:
    """Find the column that may name users, in a sheet whose header says neither "user" nor "problem"."""
    keys = table.keys
    if {"difficulty", "label"} & set(keys) or any(word in keys[first] for word in ("problem", "task")):
        return None
    if keys[first] in keys_of("name") or any(word in keys[first] for word in _PEOPLE):
        return first
    others = [at for at in range(first + 1, len(keys)) if keys[at] and not (is_detail(keys[at]) or is_tally(keys[at]))]
    worded = [at for at in (*table.positions("name"), *others[:1]) if _holds_words(table, at)]
    if worded and len(others) > 1:
        return worded[0]
    headings, ids = [keys[at] for at in others], table.sample(first)
    lettered = len(headings) > 1 and "".join(headings).upper() == ascii_uppercase[: len(headings)]
    numbered = bool(headings) and all(map(_NUMBERED_PROBLEM.fullmatch, headings))
    numbered_rows = 2 * sum(bool(re.search(r"\d", cell)) for cell in ids) >= len(ids)
    return first if lettered or (numbered and not numbered_rows) or keys[first] in keys_of("rank") else None


def _holds_words(table: Table, at: int) -> bool:
    return any(any(map(str.isalpha, cell)) and not is_known_cell(verdict_key(cell)) for cell in table.sample(at))
