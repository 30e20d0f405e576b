"""The small tables: problems, aliases, pairs, ratings and lists of names."""

import logging
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import reduce
from typing import Literal

import numpy as np
import pandas as pd

from ojskill.assemble.records import NUMBER_FIELDS, TEXT_FIELDS, Aliases, Problems
from ojskill.common.wording import quoted
from ojskill.data import Floats
from ojskill.errors import InputError
from ojskill.judges.handles import handles_in, without_numbering
from ojskill.tables.cells import NO_VALUE, key_of
from ojskill.tables.columns import Column
from ojskill.tables.contests import find_problems, naming_positions, problem_ids, qualified
from ojskill.tables.grids import FORMATS, Grid, Json, Source, name_of, open_source
from ojskill.tables.judges import handle_positions
from ojskill.tables.leftovers import account_for_columns, account_for_tabs
from ojskill.tables.numbers import numbers_of
from ojskill.tables.table import (
    Body,
    Table,
    check_has_columns,
    find_bare_list,
    find_table,
    refuse_header,
    stated_columns,
)

_TOTALS = ("total", "totals", "grandtotal", "sum", "合計")
_NO_ACCOUNT = {*NO_VALUE, "なし", "無し", "未登録", "noaccount"}

Found = tuple[Table, dict[str, int]]
"""A table, and the position of each role's column."""

_log = logging.getLogger(__name__)


def _read(
    source: Source,
    encoding: str | None,
    required: tuple[str, ...],
    find: Callable[[Grid], Found | None],
    column: Mapping[str, str] | None = None,
) -> list[tuple[Table, Body]]:
    """Read each tab in which `find` finds a table. Lists with no header count only where no tab has one.

    What is read has no place for notes, so they are logged, to standard error.
    """
    name = name_of(source)
    with open_source(source, encoding) as (grids, decoding):
        if isinstance(grids, Json):
            raise InputError(f"{name} is JSON, which is read only as solves. {FORMATS}")
        filled = [grid for grid in grids if not grid.is_empty] or grids[:1]
        found = list(filter(None, map(find, filled)))
        found = [each for each in found if each[0].has_header] or found
        for grid in [table.grid for table, _ in found] or filled[:1]:
            check_has_columns(grid, column or {})
        if not found:
            refuse_header(filled[0], *required)
        bodies = [(table, table.read_at(positions)) for table, positions in found]
    notes = account_for_tabs(grids, [table.grid for table, _ in found])
    notes += [note for table, positions in found for note in account_for_columns(table, positions.values())]
    for note in [*decoding, *(f"{name}: {note}" for note in dict.fromkeys(notes))]:
        _log.warning("%s", note)
    return bodies


def _read_roles(source: Source, encoding: str | None, *required: str, optional: tuple[str, ...] = ()) -> list[Body]:
    def find(grid: Grid) -> Found | None:
        if not (table := find_table(grid, *required)):
            return None
        return table, {role: at for role in (*required, *optional) if (at := table.position(role)) is not None}

    return [body for _, body in _read(source, encoding, required, find)]


def read_problems(source: Source, encoding: str | None = None) -> Problems:
    """A table with a `problem` column and any of the number and text fields."""
    bodies = _read_roles(source, encoding, "problem", optional=(*NUMBER_FIELDS, *TEXT_FIELDS))
    return Problems(pd.concat([_problems_in(body).rows for body in bodies], ignore_index=True))


def _problems_in(body: Body) -> Problems:
    ids, _ = problem_ids(body.columns, listed=set(body.columns["problem"].as_ids().texts))
    fields: dict[str, object] = {role: column.values() for role, column in (body.columns | {"problem": ids}).items()}
    if "label" in body.columns:
        fields["label"] = labels_of(ids, body.columns["label"])
    if given := body.columns.get("full_marks"):
        fields["full_marks"] = full_marks = numbers_of(given)
        if (full_marks <= 0).any():
            given.refuse_row(int((full_marks <= 0).argmax()), "is not above 0. Correct it, or leave it empty.")
    if tags := body.columns.get("tags"):
        tidy = ["|".join(filter(None, map(str.strip, text.split("|")))) for text in tags.texts]
        fields["tags"] = np.array(tidy, dtype=object)[tags.codes]
    return Problems.of(**fields, **body.times)


def labels_of(ids: Column, column: Column) -> Floats:
    """Read the label in each row, and refuse a problem whose rows disagree."""
    words = [text.replace(" ", "").isalpha() and text.casefold() not in {*NO_VALUE, "inf"} for text in column.texts]
    if any(words):
        column.refuse(
            np.array(words), "is a word, and labels are numbers. Number them in order, as in Easy 1, Medium 2, Hard 3."
        )
    labels = numbers_of(column)
    if len(labels) > 2 and np.isclose(labels[-1], np.nansum(labels[:-1])):
        totals = np.array([key_of(text) in _TOTALS for text in ids.texts])
        if totals[ids.codes[-1]]:
            ids.refuse(totals, "is a row of totals, not a problem. Delete it.")
    first = pd.Series(labels).groupby(ids.codes).transform("first").to_numpy()
    if (differing := np.abs(labels - first) > 0).any():
        at = differing.argmax()
        problem = quoted(ids.texts[ids.codes[at]])
        earlier = ((ids.codes == ids.codes[at]) & (labels == first)).argmax()
        raise InputError(
            f"{ids.file}, rows {ids.rows[earlier]} and {ids.rows[at]}: problem {problem} has "
            f"the labels {first[at]:g} and {labels[at]:g}. Keep one."
        )
    return labels


def _read_pairs(source: Source, encoding: str | None, other: str, values: Callable[[Column], object]) -> pd.DataFrame:
    """Read the column `user` and one other."""
    tabs = [body.columns for body in _read_roles(source, encoding, "user", other)]
    frames = [pd.DataFrame({"user": tab["user"].as_ids().values(), other: values(tab[other])}) for tab in tabs]
    return pd.concat(frames, ignore_index=True)


def read_aliases(source: Source, encoding: str | None = None) -> Aliases:
    """Pairs from the columns `user` and `same_as`. A row with an empty `same_as` says nothing."""
    pairs = _read_pairs(source, encoding, "same_as", Column.values)
    return tuple((user, other) for user, other in pairs.to_numpy() if other)


def read_pairs(source: Source, encoding: str | None = None) -> pd.DataFrame:
    """The columns `user` and `problem` as text, in order and with repeats."""
    return _read_pairs(source, encoding, "problem", lambda column: column.as_ids().values()).astype(str)


def read_ratings(source: Source, encoding: str | None = None) -> pd.DataFrame:
    """The columns `user` and `rating`, without the rows that have no rating."""
    return _read_pairs(source, encoding, "rating", numbers_of).dropna(ignore_index=True)


def read_names(
    source: Source,
    kind: Literal["user", "problem"],
    encoding: str | None = None,
    column: str | None = None,
    known: Collection[str] = (),
) -> list[str]:
    """Read the distinct handles or ids, in order, from a table's column or from a list with no header.

    Ids that are `known` need no contest in front, even if they look like places.
    """
    if kind == "user":
        return list(read_roster(source, encoding, column))
    given: dict[str, str] = {kind: column} if column else {}

    def find(grid: Grid) -> Found | None:
        if table := find_problems(grid, stated_columns(given)) or find_bare_list(grid, kind):
            return table, {kind: table.position(kind) or 0} | naming_positions(table)
        return None

    pairs = []
    tabs = _read(source, encoding, (kind,), find, given)
    for table, body in tabs:
        ids, _ = problem_ids(body.columns, known)
        contest = table.grid.tab if len(tabs) > 1 else ""
        pairs += [(contest, text) for text in ids.select(ids.flag(bool)).as_ids().values()]
    return list(dict.fromkeys(qualified(pairs, known)))


def read_roster(
    source: Source, encoding: str | None = None, user_column: str | None = None
) -> dict[str, dict[str, str]]:
    """Each user's handle on each judge that has a column. An empty cell says that they have no account there.

    Without a column of users, each goes by their name, or else by their first handle.
    """
    given = {"user": user_column} if user_column else {}
    stated = stated_columns(given)

    def find(grid: Grid) -> Found | None:
        if table := find_table(grid, "user", stated=stated):
            return table, {"user": table.position("user") or 0} | handle_positions(table)
        for at, row in enumerate(grid.top):
            table = Table(grid, row, at + 1)
            if (sum(map(bool, row)) > 1 or len(grid.filled_columns) == 1) and (handles := handle_positions(table)):
                return table, handles | dict(zip(["user"], table.positions("name"), strict=False))
            if any(row) and len(grid.filled_columns) == 1:
                break
        return (bare, {"user": len(bare.header) - 1}) if (bare := find_bare_list(grid, "user")) else None

    roster: dict[str, dict[str, str]] = {}
    for table, body in _read(source, encoding, ("user",), find, given):
        handles = {judge: _handles(column) for judge, column in body.columns.items() if judge != "user"}
        users = reduce(Column.or_else, [*filter(None, [body.columns.get("user")]), *handles.values()]).as_ids()
        names = users.values()
        if len(table.grid.filled_columns) > 1 and len(names) > 1 and key_of(names[-1]) in _TOTALS:
            users.refuse_row(len(names) - 1, "is a row of totals, not a user. Delete it.")
        for at, user in enumerate(names if table.has_header else map(without_numbering, names)):
            own = roster.setdefault(user, {})
            for judge, column in handles.items():
                handle, earlier = column.texts[column.codes[at]], own.get(judge, "")
                if handle and earlier and handle.casefold() != earlier.casefold():
                    column.refuse_row(at, f"is a second handle of {quoted(user)} there. Keep one.")
                own[judge] = earlier or handle
    return roster


def _handles(column: Column) -> Column:
    texts = ["" if key_of(text) in _NO_ACCOUNT else " ".join(handles_in(text)) for text in column.texts]
    return replace(column, texts=np.array(texts, dtype=object))
