"""Solves in any shape: telling a log from a sheet, a scoreboard, a bare list and a judge's JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Unpack

from ojskill.assemble.records import Problems, Solves
from ojskill.errors import InputError
from ojskill.tables.grids import Grid, Json, Source, name_of, open_source
from ojskill.tables.layout import find_sheet, has_columns_of_users, is_wide_despite_its_names, layout_of
from ojskill.tables.long import every_row_solved, read_long
from ojskill.tables.marks import split_helped_solves
from ojskill.tables.names import accepted_names
from ojskill.tables.notation import Notation
from ojskill.tables.outcomes import Grading
from ojskill.tables.replies import read_json
from ojskill.tables.sheets import read_sheet
from ojskill.tables.table import Body, describe_columns, find_bare_list, find_table, stated_columns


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
        elif not any(any(map(any, grid.head)) for grid in content):
            raise InputError(f"{name} is not a table of solves: it is empty. Check that it was saved whole.")
        else:
            stated = stated_columns(name, content, notation.get("column") or {})
            solves = split_helped_solves(_read_grids(name, content, stated, grading, default_user))
    return replace(solves, notes=(*notes, *solves.notes))


def _read_grids(
    name: str, grids: list[Grid], stated: Mapping[str, str], grading: Grading, default_user: str | None
) -> Solves:
    table = find_table(name, grids, "user", "problem", stated=stated)
    if table and not is_wide_despite_its_names(table):
        return read_long(table, grading, default_user)
    if default_user is not None and not table:
        table = find_table(name, grids, "problem", stated=stated)
        if table and not has_columns_of_users(table):
            return read_long(table, grading, default_user)
        if ids := find_bare_list(name, grids, "problem"):
            return every_row_solved(name, Body({"problem": ids}, {}), default_user)
    if sheet := find_sheet(name, grids, stated):
        return read_sheet(layout_of(sheet), grading)
    raise InputError(
        f"{name} is not a table of solves: {describe_columns(grids)}. "
        f"Give it a header with the columns {accepted_names('user')} and {accepted_names('problem')}, "
        "or problem ids in the first column and a 0/1 column for each user."
    )
