"""Solves in any shape: recognising the shape of each tab, and reading the tabs that say the most."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import IntEnum, auto
from typing import NamedTuple, Unpack

from ojskill.assemble.records import Problems, Solves
from ojskill.common.wording import some
from ojskill.errors import InputError
from ojskill.tables.contests import find_problems
from ojskill.tables.grids import Grid, Json, Source, name_of, open_source
from ojskill.tables.layout import (
    contest_grid,
    find_sheet,
    has_columns_of_users,
    is_wide_despite_its_names,
    layout_of,
    result_columns,
)
from ojskill.tables.leftovers import account_for_tabs
from ojskill.tables.long import has_outcomes, read_long
from ojskill.tables.marks import split_helped_solves
from ojskill.tables.names import accepted_names
from ojskill.tables.notation import Notation
from ojskill.tables.numbers import is_number
from ojskill.tables.outcomes import Grading
from ojskill.tables.replies import read_json
from ojskill.tables.sheets import read_sheet
from ojskill.tables.table import Table, check_has_columns, describe_columns, find_bare_list, find_table, stated_columns
from ojskill.tables.tabs import check_are_one_persons, joined_tabs


class Shape(IntEnum):
    """Of a workbook, the tabs of the latest shape here are read. The others are notes, summaries or lists to do."""

    NONE = auto()
    BARE_LIST = auto()  # one person's ids, with no header
    UNCLEAR_SHEET = auto()  # several columns, of which none clearly holds results
    LIST = auto()  # one person's problems, with no outcomes
    SCORES = auto()  # a sheet of numbers, which may be points or only totals
    SHEET = auto()  # a status for each user and problem
    CHECKLIST = auto()  # one person's problems and their outcomes, as rows or as a grid of contests
    PLAIN_LOG = auto()  # users and problems, with no outcomes
    LOG = auto()


class _Tab(NamedTuple):
    shape: Shape
    table: Table
    is_sheet: bool = False


def read_solves(
    source: Source,
    *,
    default_user: str | None = None,
    problems: Sequence[Problems] = (),
    **notation: Unpack[Notation],
) -> Solves:
    """Read solves of any shape. `problems` may give the full marks that tell a solve from a partial score.

    With `default_user`, a table that names no user, or a bare list of problem ids, is that user's.
    """
    name, grading = name_of(source), Grading.of(notation, problems)
    with open_source(source, notation.get("encoding")) as (content, notes):
        if isinstance(content, Json):
            solves = read_json(name, content, grading)
        else:
            solves = _read_tabs(name, content, notation.get("column") or {}, grading, default_user)
    return replace(solves, name=name, notes=(*notes, *solves.notes))


def _read_tabs(name: str, grids: list[Grid], column: Mapping[str, str], grading: Grading, owner: str | None) -> Solves:
    stated = stated_columns(column)
    tabs = [_recognised(grid, stated, owner) for grid in grids if not grid.is_empty]
    if not tabs:
        raise InputError(f"{name} is not a table of solves: it is empty. Check that it was saved whole.")
    tabs = _chosen(name, tabs, owner)
    read = {}
    for shape, table, is_sheet in tabs:
        check_has_columns(table.grid, column)
        if shape == Shape.NONE:
            raise InputError(
                f"{table.name} is not a table of solves: {describe_columns(table.grid)}. "
                f"Give it a header with the columns {accepted_names('user')} and {accepted_names('problem')}, "
                "or problem ids in the first column and a 0/1 column for each user."
            )
        solves = read_sheet(layout_of(table), grading, owner) if is_sheet else read_long(table, grading, owner)
        read[table.grid.tab] = split_helped_solves(solves)
    if shape in (Shape.BARE_LIST, Shape.LIST, Shape.CHECKLIST):
        check_are_one_persons(name, read, are_solves=shape == Shape.CHECKLIST or "verdict" in stated)
    solves = joined_tabs(read, grading.listed)
    return replace(solves, notes=(*account_for_tabs(grids, [tab.table.grid for tab in tabs]), *solves.notes))


def _recognised(grid: Grid, stated: Mapping[str, str], owner: str | None) -> _Tab:
    log = find_table(grid, "user", "problem", stated=stated)
    if log and not is_wide_despite_its_names(log):
        return _Tab(Shape.LOG if has_outcomes(log) else Shape.PLAIN_LOG, log)
    sheet = find_sheet(grid, stated)
    if sheet and owner is not None and contest_grid(sheet):
        return _Tab(Shape.CHECKLIST, sheet, is_sheet=True)
    if owner is not None and not log:
        own = find_problems(grid, stated)
        if own and not has_columns_of_users(own):
            return _Tab(Shape.CHECKLIST if has_outcomes(own) else Shape.LIST, own)
        if bare := find_bare_list(grid, "problem"):
            return _Tab(Shape.BARE_LIST, bare)
    if not sheet:
        return _Tab(Shape.NONE, Table(grid, [], 0))
    columns = result_columns(sheet)
    if any(sheet.holds_outcomes(at) and sheet.words(at) != {"0"} for at in columns):
        return _Tab(Shape.SHEET, sheet, is_sheet=True)
    scored = sheet.positions("user", "problem") and any(any(map(is_number, sheet.words(at))) for at in columns)
    return _Tab(Shape.SCORES if scored else Shape.UNCLEAR_SHEET, sheet, is_sheet=True)


def _chosen(name: str, tabs: list[_Tab], owner: str | None) -> list[_Tab]:
    own = [tab for tab in tabs if tab.shape in (Shape.LIST, Shape.CHECKLIST)]
    if named := [tab for tab in own if tab.table.grid.tab.casefold() == (owner or "").casefold()]:
        return named
    best = max(tabs, key=lambda tab: (tab.shape, len(tab.table.grid.head)))
    if best.shape == Shape.CHECKLIST and (others := [tab.table.grid.tab for tab in tabs if tab.shape == Shape.SHEET]):
        raise InputError(
            f"{name} has one person's results on the tab {some([best.table.grid.tab])}, and results in another form "
            f"on {some(others, 40)}. Give those tabs the same header, or hide them."
        )
    # This week's sheet may be too empty to show its shape.
    is_clear = best.shape not in (Shape.NONE, Shape.UNCLEAR_SHEET)
    return [
        tab
        for tab in tabs
        if tab is best
        or (is_clear and tab.shape == best.shape)
        or (tab.is_sheet and best.is_sheet and tab.table.keys == best.table.keys)
    ]
