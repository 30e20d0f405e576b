"""A column of text, held as one small number per row, and its conversion with errors that name the row."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from ojskill.common.wording import quoted
from ojskill.data import Bools, Floats, Ints, Texts
from ojskill.errors import InputError
from ojskill.tables.cells import text_of

Parser = Callable[[str], float]
"""Turns text in one format into a number, and raises ValueError on text in any other."""

_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_FORMULA_ERRORS = ["#REF!", "#N/A", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!"]


class Vocabulary:
    """Numbers the distinct texts of a column, chunk after chunk. The empty text is 0."""

    def __init__(self) -> None:
        self.code_of_text = {"": 0}
        self._code_of_cell: dict[object, int] = {}

    def encode(self, cells: Any) -> Ints:
        try:
            positions, distinct = pd.factorize(cells)
        except TypeError:  # a data frame may hold lists, such as a problem's tags
            return self.encode(np.array([_joined(cell) for cell in cells], dtype=object))
        distinct = np.asarray(distinct, dtype=object)
        codes = np.fromiter(map(self._code_of_cell.get, distinct, repeat(-1)), np.int32, len(distinct))
        new = codes < 0
        codes[new] = [self._learn(cell) for cell in distinct[new]]
        return np.append(codes, np.int32(0))[positions]  # a missing cell is at -1

    def _learn(self, cell: object) -> int:
        code = self._code_of_cell[cell] = self.code_of_text.setdefault(text_of(cell), len(self.code_of_text))
        return code

    def texts(self) -> Texts:
        return np.array(list(self.code_of_text), dtype=object)


def _joined(cell: object) -> str:
    return "|".join(map(text_of, cell)) if isinstance(cell, list | tuple | np.ndarray) else text_of(cell)


@dataclass(frozen=True)
class Column:
    """Row i holds `texts[codes[i]]`. Work is done once per distinct text, however many rows there are."""

    file: str
    name: str
    rows: Ints  # the row numbers that messages show
    codes: Ints
    texts: Texts
    delimiter: str
    headings: pd.Categorical | None = None  # each cell's column name, if the cells come from many columns

    def compact(self) -> "Column":
        """The same column without the texts that no row holds."""
        held = np.zeros(len(self.texts), dtype=bool)
        held[self.codes] = True
        renumbered = np.cumsum(held, dtype=np.int32) - 1
        return replace(self, codes=renumbered[self.codes], texts=self.texts[held])

    def select(self, rows: Bools) -> "Column":
        headings = None if self.headings is None else self.headings[rows]
        return replace(self, rows=self.rows[rows], codes=self.codes[rows], headings=headings).compact()

    def flag(self, test: Callable[[str], object]) -> Bools:
        """Flag the rows whose text passes the test."""
        return np.array([bool(test(text)) for text in self.texts], dtype=bool)[self.codes]

    def or_else(self, other: "Column") -> "Column":
        """Fill the empty cells from another column."""
        renumbered, texts = pd.factorize(np.concatenate([self.texts, other.texts]))
        codes = np.where(self.flag(bool), self.codes, other.codes + len(self.texts))
        return replace(self, codes=renumbered[codes].astype(np.int32), texts=texts).compact()

    def values(self) -> Texts:
        return self.texts[self.codes]

    def refuse(self, wrong: Bools, complaint: str) -> NoReturn:
        """Stop at the first row that holds one of the wrong texts."""
        self.refuse_row(int(wrong[self.codes].argmax()), complaint)

    def refuse_row(self, at: int, complaint: str) -> NoReturn:
        text = self.texts[self.codes[at]]
        found = quoted(text) if text else "an empty cell"
        name = self.name if self.headings is None else str(self.headings[at])
        raise InputError(f"{self.file}, row {self.rows[at]}, column {quoted(name)}: {found} {complaint}")

    def as_ids(self) -> "Column":
        """Return the column, after refusing any empty cell, formula's error or control character."""
        if (empty := self.texts == "").any():
            self.refuse(empty, "names nothing. Fill it in, or delete the row.")
        if (failed := np.isin(self.texts, _FORMULA_ERRORS)).any():
            self.refuse(failed, "is a spreadsheet's error. Mend the formula, or delete the row.")
        if _CONTROL.search("".join(self.texts)):
            broken = np.array([bool(_CONTROL.search(text)) for text in self.texts])
            self.refuse(broken, "holds a line break or control character. Look for a stray quotation mark.")
        return self

    def categorical(self) -> pd.Categorical:
        return pd.Categorical.from_codes(self.codes, categories=pd.Index(self.texts, dtype=object))

    def convert(self, parsers: Iterable[Parser], *, unreadable: str, ambiguous: str) -> Floats:
        """Parse the column with the one parser that reads every row. If several do, their numbers must agree."""
        tried = [np.array([_attempt(parser, text) for text in self.texts]) for parser in parsers]
        fitting = [numbers for numbers in tried if not np.isinf(numbers).any()]
        if not fitting:
            self.refuse(min((np.isinf(numbers) for numbers in tried), key=np.count_nonzero), unreadable)
        for other in fitting[1:]:
            if (differing := np.abs(other - fitting[0]) > 0).any():
                self.refuse(differing, ambiguous)
        return fitting[0][self.codes]


def _attempt(parser: Parser, text: str) -> float:
    try:
        return parser(text)
    except (ValueError, OverflowError):
        return np.inf
