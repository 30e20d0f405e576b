"""Deciding whether a sheet has a row for each problem (a wide table), user (a scoreboard) or contest (a grid)."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from string import ascii_uppercase

from ojskill.assemble.spellings import is_public_contest
from ojskill.common.wording import quoted, some
from ojskill.errors import InputError
from ojskill.tables.contests import is_place
from ojskill.tables.grids import Grid
from ojskill.tables.helped import is_about_help, is_help_and_no_user
from ojskill.tables.marks import LINK_TEXTS, is_mark
from ojskill.tables.names import OUTCOME_ROLES, is_detail, is_tally, keys_of, own_keys_of
from ojskill.tables.table import NO_COLUMN, Table, option_for
from ojskill.tables.verdicts import ANSWERS, STATUSES, VERDICTS, is_known_cell, verdict_key

_NUMBERED_PROBLEM = re.compile(r"(p|q|ex|problem|task|abc|arc|agc)?\d+([a-z]\d?)?|(problem|task)[a-z]")
_PEOPLE = ("user", "student", "pupil", "team", "member", "participant", "contestant", "handle")
_CORNER = re.compile(r"(?i)\b(contests?|rounds?|a[brg]c)\b|コンテスト|^回$")  # as in "Round\Problem"
_ATTEMPT = re.compile(r"(\d(st|nd|rd|th)|first|second|third)(try|attempt)|(try|attempt)\d|\d[回周]目")
_UNIX_TIME = re.compile(r"1\d{9}")


@dataclass(frozen=True)
class Layout:
    table: Table
    ids: int  # position of the column that says what each row is
    row_per_user: bool  # if so, or if there is a row for each contest, the columns are problems
    places: tuple[int, ...] = ()  # the columns of results, if this is a grid of contests by places


def find_sheet(grid: Grid, stated: Mapping[str, str]) -> Table | None:
    """Find the header of a sheet. Unlike a title, a header fills over half of the width."""
    if not any(any(row[1:]) for row in grid.head):
        return None
    margin = grid.filled_columns[0]
    filled = [sum(map(bool, row[margin + 1 :])) for row in grid.top]
    # Several rows may be that full, as when a title is followed by a date. One that starts with a known name wins.
    tables = [Table(grid, grid.head[at], at + 1, stated) for at, cells in enumerate(filled) if 2 * cells > max(filled)]
    known = {*own_keys_of("user"), *keys_of("rank", "open_contest"), "problem"}
    return next((table for table in tables[:3] if table.keys[margin] in known), tables[0] if tables else None)


def result_columns(table: Table) -> list[int]:
    """Find the columns after the first that are named neither as a detail nor as a total."""
    first = table.grid.filled_columns[0]
    others = [at for at, key in enumerate(table.keys) if at > first and key and not is_detail(key)]
    return [at for at in others if not is_tally(table.keys[at]) or table.words(at) & STATUSES.keys()]


def contest_grid(table: Table) -> Layout | None:
    """Recognise a row for each contest and a column for each place, or the same lying on its side."""
    if "problem" in table.stated:
        return None
    first, users = table.grid.filled_columns[0], table.positions("user")
    rounds = tuple(at for at, name in enumerate(table.header) if at > first and is_public_contest(name))
    if rounds and not users and _mostly(lambda cell: is_place(cell) and not cell.isdigit(), table.sample(first)):
        return Layout(table, first, row_per_user=False, places=rounds)
    if table.positions("problem") or not (
        places := tuple(at for at, name in enumerate(table.header) if is_place(name))
    ):
        return None
    others = [at for at in sorted(set(range(len(table.header))) - {*places, *users}) if table.sample(at)]
    named = [at for at in others if table.keys[at] in keys_of("any_contest") or _CORNER.search(table.header[at])]
    public = [at for at in others if (at < places[-1] or at in named) and _mostly(is_public_contest, table.sample(at))]
    if not (contests := public or named * (len(places) > 1)):
        return None
    # A scoreboard may give each person's round or lab, which others share. There nobody has two rows.
    front = [at for at in others if at < places[0] and at not in (*public, *named) and _holds_words(table, at)]
    people = users or [at for at in front if table.keys[at] in keys_of("name") or not is_detail(table.keys[at])]
    is_grid = not people or (users and _repeats(table, users[0])) or (public and not _repeats(table, public[0]))
    return Layout(table, contests[0], row_per_user=True, places=places) if is_grid else None


def _mostly(test: Callable[[str], bool], cells: list[str]) -> bool:
    return 2 * sum(map(test, cells)) > len(cells)


def _repeats(table: Table, at: int) -> bool:
    return len(set(cells := table.sample(at))) < len(cells)


def is_wide_despite_its_names(table: Table) -> bool:
    """Tell whether a column such as "team" holds the results of a user of that name, and not a log's users."""
    user, problem = table.position("user") or 0, table.position("problem") or 0
    if table.stated or user < problem or table.keys[user] in own_keys_of("user") or table.positions("verdict"):
        return False
    return table.holds_outcomes(user) and any(table.holds_outcomes(at) for at in range(len(table.keys)) if at != user)


def has_columns_of_users(table: Table) -> bool:
    """Tell whether the columns beside the problem ids are users, and not details of one person's list."""
    outcomes = table.positions(*OUTCOME_ROLES)
    if "verdict" in table.stated or table.positions("verdict"):
        return False
    others = [at for at, key in enumerate(table.keys) if key and not (is_detail(key) or is_tally(key))]
    ticked = [at for at in others if at not in outcomes and table.holds_outcomes(at)]
    # A column of nothing but marks may be someone's notes.
    ticked = [at for at in ticked if not all(map(is_mark, table.words(at))) and not _ATTEMPT.fullmatch(table.keys[at])]
    ticked = [at for at in ticked if not (is_about_help if outcomes else is_help_and_no_user)(table, at)]
    if len(ticked) > 1:
        return not any(table.holds_outcomes(at) for at in table.positions("done"))
    plain = any(verdict_key(cell) in ANSWERS for at in ticked for cell in table.sample(at))
    return plain and not outcomes and not table.positions("time")


def layout_of(table: Table) -> Layout:
    if grid := contest_grid(table):
        return grid
    first = table.grid.filled_columns[0]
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
            f"{option_for('problem', table.header[first])} if they are problems. If they are contests, name that "
            "column 'contest'. If the table has no header, add one."
        )
    if table.keys[first] in ("difficulty", "label"):
        raise InputError(f"{table.name} starts with the column {quoted(table.header[first])}. Put problem ids first.")
    return Layout(table, first, row_per_user=False)


def _is_not_a_user(table: Table, at: int) -> bool:
    """In a wide table, any column name but "problem" may be a handle. It is one if its cells are outcomes."""
    return table.keys[at] == "problem" or not table.holds_outcomes(at)


def _check_is_header(table: Table, first: int) -> None:
    cells = [verdict_key(cell) for cell in table.header[first + 1 :] if cell]
    is_logged = len(cells) < 10 and any(map(_is_cell_of_a_log, cells))
    all_outcomes = all(table.holds_outcomes(at) for at in range(first + 1, len(table.header)) if table.sample(at))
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
