"""The text of a file of marks that a visitor sends. It is held to far tighter limits than one's own files."""

import csv
import io
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import pandas as pd

from ojskill.assemble.records import Solves
from ojskill.common.constants import MARKS
from ojskill.common.wording import message
from ojskill.errors import InputError
from ojskill.tables.names import OUTCOME_ROLES, keys_of, name_key
from ojskill.tables.solves import read_solves

_ROLES = [("user",), ("problem",), ("time",), OUTCOME_ROLES]  # the first may be missing
_MOST_COLUMNS = 20  # marks need four
_LONGEST_CELL = 1000  # characters, as for the id in any mark that a page sends


def read_uploaded_marks(text: str, user: str, *, most_rows: int) -> Solves:
    """Read CSV, which a spreadsheet may have saved again with semicolons or tabs. Rows of no user are this one's."""
    try:
        header, *rows = _rows_within_limits(text, most_rows)
        if any(len(row) > len(header) for row in rows):
            raise ValueError
        cells = pd.DataFrame([row + [""] * (len(header) - len(row)) for row in rows], columns=header, dtype=object)
    except (csv.Error, ValueError):
        raise InputError(message("The file is not CSV. Load one that this page or `ojskill marks` saved.")) from None
    # Only a log has the times that marks need, and no other column is worth a visitor's wait.
    keys = [name_key(name) for name in header]
    firsts = [next((keys.index(key) for key in keys_of(*roles) if key in keys), None) for roles in _ROLES]
    with suppress(InputError):  # the reader's own advice names options of the command
        if None not in firsts[1:]:
            marks = cells.iloc[:, [at for at in firsts if at is not None]]
            return replace(read_solves(marks, default_user=user), name=message("The file"))
    raise InputError(
        message(
            "The file is not a table of marks. Each row needs a problem, a time and one of these verdicts: {marks}.",
            marks=", ".join(MARKS),
        )
    )


def _rows_within_limits(text: str, most_rows: int) -> list[list[str]]:
    """Measure the rows as they are parsed. Counting lines or commas would miss those that quotes join or hide."""
    delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline=""), delimiter=delimiter)
    rows = list(islice(reader, most_rows + 2))
    if len(rows) > most_rows + 1 or any(len(row) > _MOST_COLUMNS for row in rows):
        fault = message(
            "The file has over {rows:,} rows or {columns} columns. Load it in parts.",
            rows=most_rows,
            columns=_MOST_COLUMNS,
        )
        raise InputError(fault)
    if any(len(cell) > _LONGEST_CELL for row in rows for cell in row):
        raise InputError(message("The file has a cell of over {most:,} characters. Shorten it.", most=_LONGEST_CELL))
    return [row for row in rows if any(map(str.strip, row))]
