"""The small tables: problems, aliases, pairs, ratings and lists of names."""

from typing import Literal

import numpy as np
import pandas as pd

from ojskill.assemble.records import NUMBER_FIELDS, TEXT_FIELDS, Aliases, Problems
from ojskill.common.wording import quoted
from ojskill.data import Floats
from ojskill.errors import InputError
from ojskill.judges import JUDGES
from ojskill.judges.handles import handles_in
from ojskill.tables.cells import NO_VALUE, key_of
from ojskill.tables.columns import Column
from ojskill.tables.contests import within_contests
from ojskill.tables.grids import Source, name_of, open_grids
from ojskill.tables.numbers import numbers_of
from ojskill.tables.table import Body, find_bare_list, find_table, require_table, stated_columns

_TOTALS = ("total", "totals", "grandtotal", "sum", "合計")


def _read(source: Source, encoding: str | None, *required: str, optional: tuple[str, ...] = ()) -> Body:
    with open_grids(source, encoding) as grids:
        return require_table(name_of(source), grids, *required).read(*required, *optional)


def read_problems(source: Source, encoding: str | None = None) -> Problems:
    """A table with a `problem` column and any of the number and text fields."""
    body = _read(source, encoding, "problem", optional=(*NUMBER_FIELDS, *TEXT_FIELDS))
    ids = body.columns["problem"].as_ids()
    if "contest" in body.columns:
        ids = within_contests(ids, body.columns["contest"], listed=set(ids.texts))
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


def read_aliases(source: Source, encoding: str | None = None) -> Aliases:
    """Pairs from the columns `user` and `same_as`. A row with an empty `same_as` says nothing."""
    columns = _read(source, encoding, "user", "same_as").columns
    pairs = zip(columns["user"].as_ids().values(), columns["same_as"].values(), strict=True)
    return tuple((user, other) for user, other in pairs if other)


def read_pairs(source: Source, encoding: str | None = None) -> pd.DataFrame:
    """The columns `user` and `problem` as text, in order and with repeats."""
    columns = _read(source, encoding, "user", "problem").columns
    return pd.DataFrame({role: column.as_ids().values() for role, column in columns.items()}, dtype=str)


def read_ratings(source: Source, encoding: str | None = None) -> pd.DataFrame:
    """The columns `user` and `rating`, without the rows that have no rating."""
    columns = _read(source, encoding, "user", "rating").columns
    ratings = pd.DataFrame({"user": columns["user"].as_ids().values(), "rating": numbers_of(columns["rating"])})
    return ratings.dropna(ignore_index=True)


def read_names(
    source: Source, kind: Literal["user", "problem"], encoding: str | None = None, column: str | None = None
) -> list[str]:
    """Read the distinct handles or ids, in order, from a table's column or from a list with no header."""
    return list(dict.fromkeys(_names(source, encoding, kind, column)[kind].as_ids().values()))


def read_roster(
    source: Source, encoding: str | None = None, user_column: str | None = None
) -> dict[str, dict[str, str]]:
    """Each user's handle on each judge that has a column. An empty cell says that they have no account there."""
    columns = _names(source, encoding, "user", user_column, *JUDGES)
    users = columns.pop("user").as_ids().values()
    roster: dict[str, dict[str, str]] = {user: {} for user in users}
    for judge, column in columns.items():
        for at, (user, text) in enumerate(zip(users, column.values(), strict=True)):
            handle = "" if key_of(text) in NO_VALUE else " ".join(handles_in(text))
            earlier = roster[user].get(judge, "")
            if handle and earlier and handle.casefold() != earlier.casefold():
                column.refuse_row(at, f"is a second handle of {quoted(user)} there. Keep one.")
            roster[user][judge] = earlier or handle
    return roster


def _names(source: Source, encoding: str | None, kind: str, column: str | None, *optional: str) -> dict[str, Column]:
    name = name_of(source)
    with open_grids(source, encoding) as grids:
        stated = stated_columns(name, grids, {kind: column} if column else {})
        if not find_table(name, grids, kind, stated=stated) and (names := find_bare_list(name, grids, kind)):
            return {kind: names}
        return require_table(name, grids, kind, stated=stated).read(kind, *optional).columns
