"""The text of a file of marks that a visitor sends. It is held to far tighter limits than one's own files."""

import csv
import io
from dataclasses import replace
from itertools import islice

import pandas as pd

from ojskill.assemble.records import Solves
from ojskill.common.constants import MARKS
from ojskill.common.wording import message
from ojskill.errors import InputError
from ojskill.tables.solves import read_solves

_MOST_COLUMNS = 20  # marks need four
_LONGEST_CELL = 1000  # characters, as for the id in any mark that a page sends


def read_uploaded_marks(text: str, user: str, *, most_rows: int) -> Solves:
    """Read CSV, which a spreadsheet may have saved again with semicolons or tabs. Rows of no user are this one's."""
    try:
        header, *rows = _rows_within_limits(text, most_rows)
        cells = pd.DataFrame([row + [""] * (len(header) - len(row)) for row in rows], columns=header, dtype=object)
    except (csv.Error, ValueError):
        raise InputError(message("The file is not CSV. Load one that this page or `ojskill marks` saved.")) from None
    try:
        return replace(read_solves(cells, default_user=user), name=message("The file"))
    except InputError:  # the reader's own advice names options of the command
        fault = message(
            "The file is not a table of marks. Each row needs a problem, a time and one of these verdicts: {marks}.",
            marks=", ".join(MARKS),
        )
        raise InputError(fault) from None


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
