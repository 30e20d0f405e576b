"""Turning cells into text when a table is read, and keeping text from running as a formula when it is written."""

import re
import unicodedata
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

NO_VALUE = frozenset({"", "-", "\u2013", "\u2014", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"})
"""Ways to leave out a number or a time, case-folded. An id or a handle may be any of them."""

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\x1a"))
# Apostrophes in front count too, so that taking one off again always restores the text.
_FORMULA = re.compile(r"'*[\t\r]|['\s]*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")
_NO_CELL = re.compile(r"```\w*|sep=.?")  # the fence of a table pasted from Markdown, and a hint for Excel
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how exports protect 0001 from a spreadsheet


def escape_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula. `text_of` takes it off again."""
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def text_of(cell: Any) -> str:
    """The text that a cell stands for; "" if it is empty."""
    if isinstance(cell, str):
        return cell if cell.isascii() and cell.isalnum() else _tidy(cell)
    if pd.isna(cell) is True:
        return ""
    if isinstance(cell, float | np.floating) and cell.is_integer():
        return str(int(cell))  # a spreadsheet holds the id 1124 as 1124.0
    return cell.isoformat() if isinstance(cell, date) else str(cell)


def _tidy(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    text = text.strip()
    if text.startswith("'") and _FORMULA.match(text, 1):
        return text[1:].strip()
    if _NO_CELL.fullmatch(text):
        return ""
    kept = _KEPT_AS_TEXT.fullmatch(text)
    return kept[1] if kept else text


def key_of(text: str) -> str:
    """A column name or verdict without its case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", text)).casefold()
