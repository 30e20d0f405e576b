"""Files and data frames as grids of cells, before anything is known of their header."""

import csv
import gzip
import io
import os
import re
import warnings
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, cast

import pandas as pd

from ojskill.common.wording import quoted
from ojskill.errors import InputError
from ojskill.tables import limits
from ojskill.tables.cells import text_of
from ojskill.tables.charsets import UTF_8, UTF_16, codec_of
from ojskill.tables.names import is_known_name
from ojskill.tables.workbook import read_tabs

Source = str | os.PathLike[str] | pd.DataFrame

HEAD_ROWS = 50  # the header is looked for among this many rows
_HEAD_CELLS = 10_000  # further rows show what each column holds, up to this many cells: most sheets whole
TOO_MANY_CELLS = "a row has more cells than the header. Put text that holds a delimiter in quotes."
_BLOCK_BYTES = 1 << 20
_SNIFFED_CHARACTERS = 4096
_CHUNK_CELLS = 4_000_000
FORMATS = "Save it as CSV, TSV or xlsx."
_OTHER_FILES = {
    b"\xd0\xcf\x11\xe0": f"an xls workbook of the old kind, or is locked by a password. {FORMATS}",
    b"SQLite format 3\0": "a SQLite database. If a fetch made it, give it to `ojskill fit`, or as --db with handles.",
    b"\x89HDF": "a fit or another HDF5 file, not a table. Give a fit as the command's FIT, or to --from.",
}
# A title may start with a bracket too, as in "[Week 1] Results". JSON under a comment or a fence is still JSON.
_JSON = re.compile(r'\s*((```|//|#).*\s*)?(\{\s*["}]|\[\s*([\[\]{"]|[-\d.,\s]*(\]\s*)?\Z))')
_MARKUP = re.compile(r"\s*<([!?]|(html|head|body|meta|table|center|div|style|h\d|p)\b)", re.IGNORECASE)


@dataclass(frozen=True)
class Grid:
    """The cells of a text file, a data frame or one tab of a workbook.

    `head` holds the first rows as text. `chunks(start, texts)` yields the rows from position `start` on, indexed by the
    row numbers that messages show. Columns are numbered from 0, and those in `texts` are never parsed as numbers.
    """

    name: str  # for messages
    head: list[list[str]]
    chunks: Callable[[int, list[int]], Iterator[pd.DataFrame]]
    delimiter: str = ""
    is_frame: bool = False
    tab: str = ""
    is_hidden: bool = False  # then its cells are not loaded

    @property
    def top(self) -> list[list[str]]:
        """The rows that may be the header."""
        return self.head[: 1 if self.is_frame else HEAD_ROWS]

    @property
    def is_empty(self) -> bool:
        return not any(map(any, self.head))

    @property
    def filled_columns(self) -> list[int]:
        return sorted({at for row in self.head for at, cell in enumerate(row) if cell})


@dataclass(frozen=True)
class Json:
    text: str


def name_of(source: Source) -> str:
    return "the data frame" if isinstance(source, pd.DataFrame) else os.fspath(source)


@contextmanager
def open_source(source: Source, encoding: str | None) -> Iterator[tuple[list[Grid] | Json, tuple[str, ...]]]:
    """Yield the grid of each tab of a source, or its JSON, and any note on its encoding. Failures are `InputError`s."""
    name = name_of(source)
    notes: tuple[str, ...] = ()
    try:
        "".encode(encoding or "utf_8")
    except (LookupError, UnicodeError):
        raise InputError(f"--encoding {encoding!r} is not a text encoding. Try cp1252, cp932, gbk or cp1251.") from None
    try:
        if isinstance(source, pd.DataFrame):
            yield [_frame_grid(source)], notes
        else:
            with Path(source).expanduser().open("rb") as file:
                content, codec = _file_content(file, name, encoding)
                if codec != UTF_8:
                    notes = (f"Decoded {name} as {codec}; if its text looks wrong, name another with --encoding.",)
                yield content, notes
    except InputError as error:
        if notes:  # a wrong encoding may be what hid the header or the verdicts
            raise InputError(" ".join([str(error), *notes])) from error
        raise
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{name} is a damaged or cut-off gzip file. Download or pack it again.") from error
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}. Check the path.") from error
    except UnicodeError as error:
        raise InputError(
            f"{name} is not {encoding or 'UTF-8'} text throughout. Save it as UTF-8 or xlsx or, in a command "
            "that reads solves, name its encoding: --encoding cp1252 (Western), cp932 (Shift_JIS), gbk, big5, "
            "cp949 (Korean), cp1251 (Cyrillic) or another."
        ) from error
    except MemoryError as error:
        raise InputError(f"{name} does not fit in memory. Use fewer rows, or a larger machine.") from error


def _starts_with(file: IO[bytes], signature: bytes) -> bool:
    found = file.read(len(signature))
    file.seek(0)
    return found == signature


def _file_content(raw: IO[bytes], name: str, encoding: str | None) -> tuple[list[Grid] | Json, str]:
    """Return what the file holds, and the encoding in which it is read."""
    if not raw.seekable():
        raw = limits.read_whole(name, raw, limits.PIPE_BYTES, "bytes from a pipe")
    size = raw.seek(0, os.SEEK_END)
    raw.seek(0)
    limits.check(name, size, limits.UNPACKED_BYTES, "bytes")
    file = cast(IO[bytes], gzip.GzipFile(fileobj=raw)) if _starts_with(raw, b"\x1f\x8b") else raw
    if _starts_with(file, b"PK\x03\x04"):
        tabs = read_tabs(file, name, size)
        several = sum(map(bool, tabs.values())) > 1
        return [_tab_grid(f"{name} (tab {quoted(tab)})" if several else name, tab, tabs[tab]) for tab in tabs], UTF_8

    for signature, what in _OTHER_FILES.items():
        if _starts_with(file, signature):
            raise InputError(f"{name} is {what}")
    unpacked, lines, sample = _scan(file, raw, name)
    file.seek(0)
    codec = codec_of(file, sample, encoding)
    if b"\0" in sample and codec not in (UTF_16, encoding):  # which would otherwise be blamed on its encoding
        raise InputError(f"{name} is not a table of text. {FORMATS}")
    file.seek(0)
    text = io.TextIOWrapper(file, codec, newline="")
    start = text.read(_SNIFFED_CHARACTERS).removeprefix("\ufeff")
    text.seek(0)
    if "\0" in start:
        raise InputError(f"{name} is not a table of text. {FORMATS}")
    if _MARKUP.match(start):
        raise InputError(f"{name} is HTML or XML, whatever its name says. Open it in a spreadsheet. {FORMATS}")
    if _JSON.match(start):
        limits.check(name, unpacked, limits.JSON_BYTES, "bytes of JSON")
        return Json(text.read().removeprefix("\ufeff")), codec
    return [_text_grid(text, name, lines)], codec


def _scan(file: IO[bytes], raw: IO[bytes], name: str) -> tuple[int, int, bytes]:
    """Check the limits in constant memory. Return the size, the number of lines and the first block beyond ASCII."""
    size, lines, sample = 0, 0, b""
    is_json = bool(_JSON.match(file.read(_SNIFFED_CHARACTERS).decode("utf_8_sig", "ignore")))
    file.seek(0)
    while block := file.read(_BLOCK_BYTES):
        rest = file.readline(limits.LINE_BYTES + 1)
        block += rest
        size += len(block)
        lines += block.count(b"\n") or block.count(b"\r")
        if is_json:  # a reply is often one line
            limits.check(name, size, limits.JSON_BYTES, "bytes of JSON")
        else:
            limits.check(name, len(rest), limits.LINE_BYTES, "bytes in a line")
        limits.check(name, size, limits.UNPACKED_BYTES, "bytes")
        limits.check(name, lines, limits.ROWS, "rows")
        limits.check_packing(name, raw.tell(), size)
        if not sample and not block.isascii():
            sample = block
    return size, lines, sample


def _head(rows: Iterable[Iterable[object]]) -> list[list[str]]:
    head: list[list[str]] = []
    cells = 0
    for row in rows:
        head.append([text_of(cell) for cell in row])
        if (cells := cells + len(head[-1]) + 1) > _HEAD_CELLS and len(head) >= HEAD_ROWS:
            break
    return head


def _split(text: IO[str], name: str, delimiter: str, ends: list[int]) -> Iterator[list[str]]:
    """Yield the rows from the top, and add the number of each one's last line to `ends`."""
    text.seek(0)
    reader = csv.reader((line.removeprefix("\ufeff") for line in text), delimiter=delimiter, skipinitialspace=True)
    with suppress(csv.Error):  # under the wrong delimiter a wide row is one overlong cell; the rows before it stand
        for row in reader:
            limits.check(name, len(row), limits.COLUMNS, "columns")
            ends.append(reader.line_num)
            yield row


def _delimiter(text: IO[str], name: str) -> str:
    """Choose the delimiter that shows a header of the most known names or, without one, splits the most rows."""

    def evidence(delimiter: str) -> tuple[int, ...]:
        rows = list(islice(_split(text, name, delimiter, []), HEAD_ROWS))
        names, width = max(((sum(map(is_known_name, set(row))), len(row)) for row in rows), default=(0, 0))
        return (names, width) if names else (0, sum(len(row) > 1 for row in rows), width)

    return max(",\t;", key=evidence)


def _text_grid(text: IO[str], name: str, lines: int) -> Grid:
    delimiter, lines_before = _delimiter(text, name), [0]
    head = _head(_split(text, name, delimiter, lines_before))

    def chunks(start: int, texts: list[int]) -> Iterator[pd.DataFrame]:
        width = max(map(len, head), default=0) + 1  # the spare column catches cells that spill over
        limits.check(name, lines * (width - 1), limits.CELLS, "cells")
        text.seek(0)
        for _ in range(lines_before[start]):
            text.readline()
        try:
            for chunk in _parse(text, delimiter, width, texts):
                yield chunk.set_axis(chunk.index + start + 1)
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            if "on source failed" in str(error):  # how pandas reports Ctrl-C during a read on Python 3.11
                raise KeyboardInterrupt from None
            raise InputError(_parser_error_in_words(str(error), name, start)) from error

    return Grid(name, head, chunks, delimiter)


def _parse(text: IO[str], delimiter: str, width: int, texts: list[int]) -> Iterator[pd.DataFrame]:
    with pd.read_csv(
        text,
        sep=delimiter,
        names=range(width),
        index_col=False,
        dtype=dict.fromkeys(texts, object) | {width - 1: "category"},  # a category would turn the id 0001 into 1
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        low_memory=False,
        chunksize=_CHUNK_CELLS // width,
    ) as reader:
        while True:
            with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
                chunk = next(reader, None)
            if chunk is None:
                return
            yield chunk


def _parser_error_in_words(complaint: str, name: str, start: int) -> str:
    if found := re.search(r"EOF inside string starting at row (\d+)", complaint):
        return f"{name}, row {start + int(found[1]) + 1}: a quotation mark is never closed. Close or remove it."
    found = re.search(r"fields in line (\d+)", complaint)
    where = f"{name}, row {start + int(found[1])}" if found else name
    return f"{where}: {TOO_MANY_CELLS}"


def _slices(frame: pd.DataFrame, first_row: int) -> Iterator[pd.DataFrame]:
    frame = frame.set_axis(range(frame.shape[1]), axis=1).set_axis(range(first_row, first_row + len(frame)))
    step = _CHUNK_CELLS // (frame.shape[1] + 1)
    return (frame.iloc[first : first + step] for first in range(0, len(frame), step))


def _tab_grid(name: str, tab: str, rows: list[list[object]] | None) -> Grid:
    def chunks(start: int, texts: list[int]) -> Iterator[pd.DataFrame]:
        return _slices(pd.DataFrame((rows or [])[start:], dtype=object), start + 1)

    return Grid(name, _head(rows or []), chunks, tab=tab, is_hidden=rows is None)


def _frame_grid(frame: pd.DataFrame) -> Grid:
    name = name_of(frame)
    limits.check(name, len(frame), limits.ROWS, "rows")
    limits.check(name, frame.shape[1], limits.COLUMNS, "columns")
    index = frame.index
    # An index holds data, unless it only numbers the rows or repeats a column.
    numbering = index.name is None and pd.api.types.is_integer_dtype(index)
    if not numbering and not any(level in frame.columns for level in index.names):
        frame = frame.reset_index(names=[level or "" for level in index.names], allow_duplicates=True)
    head = _head([frame.columns, *frame.iloc[: HEAD_ROWS + _HEAD_CELLS // (frame.shape[1] + 1)].to_numpy(object)])
    return Grid(name, head, lambda *_: _slices(frame, 1), is_frame=True)
