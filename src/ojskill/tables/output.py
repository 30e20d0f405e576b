"""Result tables as CSV, JSON and xlsx: every row, with fractions to six significant digits."""

import io
import json
import math
import re
import zipfile
import zlib
from collections.abc import Sequence
from datetime import date
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ojskill.tables.cells import escape_formula

# A terminal acts on control codes other than tab and line ends, on a lone carriage return, and on the marks that
# reverse the order of text. XML, and so a workbook, cannot hold the surrogates and the last two.
_UNSAFE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]|\r(?!\n)"
)
_WEB_ADDRESS = re.compile(r"https?://[!-~]{1,2000}")  # Excel calls a workbook damaged if a link is much longer
_WIDEST_COLUMN = 80  # characters
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def to_csv(frame: pd.DataFrame) -> str:
    """A missing value is an empty cell. Text that a spreadsheet would run gets an apostrophe in front."""
    rows = [list(map(str, frame.columns)), *_rows(frame)]
    return "".join(",".join(map(_csv_cell, row)) + "\n" for row in rows)


def to_spreadsheet(rows: Sequence[Sequence[str | float]]) -> bytes:
    """An xlsx workbook in which text stays text, and an address is a link. From a CSV, Excel would read 0001 as 1."""
    from openpyxl import Workbook

    book, content = Workbook(), io.BytesIO()
    sheet = book.worksheets[0]
    for place, values in enumerate(zip_longest(*rows, fillvalue=""), start=1):
        for row, value in enumerate(values, start=1):
            cell = sheet.cell(row, place)
            if isinstance(value, str):
                cell.value, cell.data_type = _escaped(value), "s"  # and so never a formula
                if _WEB_ADDRESS.fullmatch(value):
                    cell.hyperlink, cell.style = value, "Hyperlink"
            elif math.isfinite(value):
                cell.value = value
        width = max(len(str(value)) for value in values) + 2
        sheet.column_dimensions[sheet.cell(1, place).column_letter].width = min(width, _WIDEST_COLUMN)
    book.save(content)
    with zipfile.ZipFile(content, "a") as archive:
        archive.comment = _seal(archive)
    return content.getvalue()


def is_untouched_spreadsheet(path: Path) -> bool:
    """Tell whether `to_spreadsheet` wrote this file, and no program has saved it since."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == _seal(archive)
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError):
        return False


def _seal(archive: zipfile.ZipFile) -> bytes:
    """A checksum of a workbook's parts. It covers colours, comments and further tabs, as one of the cells would not."""
    return b"ojskill %08x" % zlib.crc32(b"".join(part.CRC.to_bytes(4) for part in archive.infolist()))


def to_json(frame: pd.DataFrame) -> str:
    """An array with one object to a line. A missing or infinite value is null."""
    names = list(map(str, frame.columns))
    records = (
        {name: None if value in (math.inf, -math.inf) else value for name, value in zip(names, row, strict=True)}
        for row in _rows(frame)
    )
    return "[" + ",".join(f"\n{_escaped(json.dumps(record, ensure_ascii=False))}" for record in records) + "\n]\n"


def _escaped(text: str) -> str:
    """Escape the characters that are unsafe to write. The notation is JSON's, so that JSON reads back unchanged."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _rows(frame: pd.DataFrame) -> list[tuple[Any, ...]]:
    return list(zip(*(map(_plain, column.tolist()) for _, column in frame.items()), strict=True))


def _plain(value: Any) -> str | float | None:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str | int):
        return value
    if pd.isna(value) is True:
        return None
    if isinstance(value, float):
        whole = value.is_integer() and abs(value) < 2**53  # a count or a time, in a column with gaps
        return int(value) if whole else float(f"{value:.6g}")
    return value.isoformat() if isinstance(value, date) else str(value)


def _csv_cell(value: str | float | None) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value).lower()
    text = escape_formula(_escaped(value))
    # The csv module leaves a carriage return or semicolon bare, where a spreadsheet may start a new cell.
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
