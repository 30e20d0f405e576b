"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5 or 1 234,5."""

import math
import re
import unicodedata
from functools import partial

from ojskill.data import Floats
from ojskill.tables.cells import NO_VALUE
from ojskill.tables.columns import Column

LARGEST = 1e20
_NUMERAL = re.compile(r"[-\u2212]?[.,]?\d+([., ]\d+)*([eE][+-]\d+)?")


def number(text: str, *, decimal: str) -> float:
    """The value of `text` if `decimal` is its decimal mark; the other mark may only group thousands."""
    if text.casefold() in NO_VALUE:
        return math.nan
    text = unicodedata.normalize("NFKC", text).replace("\u2212", "-")
    grouping = f"[{',' if decimal == '.' else '.'} '\u2019]"
    whole = rf"(\d*|[1-9]\d{{0,2}}({grouping}\d{{3}})+)"
    if not re.fullmatch(rf"[+-]?{whole}([{decimal}]\d*)?([eE][+-]?\d+)?", text):
        raise ValueError(text)
    value = float(re.sub(grouping, "", text).replace(decimal, "."))
    if abs(value) > LARGEST:
        raise ValueError(text)
    return value


def is_number(text: str) -> bool:
    return bool(_NUMERAL.fullmatch(unicodedata.normalize("NFKC", text)))


def numbers_of(column: Column) -> Floats:
    return column.convert(
        [partial(number, decimal=mark) for mark in _decimal_marks(column)],
        unreadable="is not a number written like the others. Write it as 1234.5, or leave it empty.",
        ambiguous="could have a decimal mark or a thousands mark. Write it as 1234 or as 1.2340.",
    )


def _decimal_marks(column: Column) -> str:
    """Return the characters that could be the decimal mark in this column."""
    lines = "\n".join(column.texts)
    # Beside a bare 800, 1,200 is no fraction: a format that pads decimals with zeros pads every number.
    padded = re.search(r"^-?[1-9]\d{0,2}([.,])\d\d0$", lines, re.MULTILINE)
    if padded and re.search(r"^-?\d{3}$", lines, re.MULTILINE):
        return "." if padded[1] == "," else ","
    # Semicolons are the delimiter of the countries that write decimal commas.
    return ".," if "," in lines or column.delimiter == ";" or re.search(r"\.\d+\.", lines) else "."
