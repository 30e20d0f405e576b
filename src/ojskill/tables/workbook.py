"""The sheets of an xlsx workbook, measured before they are loaded."""

import io
import re
import zipfile
import zlib
from typing import IO, cast

from ojskill.errors import InputError
from ojskill.tables import limits

_FILLED_CELL = rb"""<(?:\w+:)?c\s[^<>]*?\br\s*=\s*["']%b["'][^<>]*(?<!/)>"""
_COLUMN = re.compile(_FILLED_CELL % rb"([A-Za-z]+)\d+")
_ROW = re.compile(_FILLED_CELL % rb"[A-Za-z]+(\d{1,18})\d*")
_CELL_WITHOUT_ADDRESS = re.compile(rb"<(?:\w+:)?c(?![\w:])(?![^<>]*\br\s*=)")
_ROW_START = re.compile(rb"<(?:\w+:)?row\b")
_ROW_NUMBER = re.compile(_ROW_START.pattern + rb"""[^<>]*?\br\s*=\s*["'](\d{1,18})""")
_ERROR_TYPE = re.compile(rb"""(<(?:\w+:)?c\s[^<>]*?\bt\s*=\s*["'])e(?=["'])""")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s>]")


def read_tabs(file: IO[bytes], name: str, packed: int) -> dict[str, list[list[object]] | None]:
    """Return the rows of each tab, by its name. A hidden tab has None."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    content = limits.read_whole(name, file, limits.WORKBOOK_BYTES, "bytes in a workbook")
    try:
        archive = zipfile.ZipFile(content)
        _check_size(archive, name, packed)
        book = CalamineWorkbook.from_filelike(_with_errors_as_text(archive))
        tabs = {
            tab.name: book.get_sheet_by_name(tab.name, load_merged_cells=False).to_python(skip_empty_area=False)
            if tab.visible == SheetVisibleEnum.Visible
            else None
            for tab in book.sheets_metadata
        }
    except (CalamineError, zipfile.BadZipFile, zlib.error, KeyError, ValueError, RuntimeError) as error:
        raise InputError(f"{name} is damaged or is not an xlsx workbook. Save it as xlsx or CSV.") from error
    return cast(dict[str, list[list[object]] | None], tabs)


def _with_errors_as_text(archive: zipfile.ZipFile) -> IO[bytes]:
    """Copy the workbook so that a cell such as #REF! holds that text, as in a CSV. The reader would leave it empty."""
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as rewritten:
        for name in set(archive.namelist()):
            rewritten.writestr(name, _ERROR_TYPE.sub(rb"\1str", archive.read(name)))
    copy.seek(0)
    return copy


def _check_size(archive: zipfile.ZipFile, name: str, packed: int) -> None:
    """Refuse a small file that would fill the memory: by unpacking, by a far cell, or by repeating a text."""
    archive.getinfo("xl/workbook.xml")  # which raises for a zip file that is no workbook
    unpacked = sum(member.file_size for member in archive.infolist())
    limits.check(name, unpacked, limits.WORKBOOK_BYTES, "unpacked bytes in a workbook")
    limits.check_packing(name, packed, unpacked)
    cells = uses_of_texts = longest_text = 0
    for member in archive.infolist():
        with archive.open(member) as part:
            xml = part.read(member.file_size + 1)  # fails its checksum if the stated size is false
        cells += _extent(xml)
        uses_of_texts += xml.count(b'"s"') + xml.count(b"'s'")
        longest_text = max(longest_text, max(map(len, _SHARED_TEXT.split(xml)[1:]), default=0))
    limits.check(name, cells, limits.WORKBOOK_CELLS, "cells in a workbook, counted up to the farthest")
    limits.check(name, uses_of_texts * longest_text, limits.WORKBOOK_TEXT_BYTES, "bytes of text in a workbook")


def _extent(xml: bytes) -> int:
    """Return an upper bound on the cells in the rectangle from A1 to a sheet's farthest value."""
    width = max(map(_column_number, set(_COLUMN.findall(xml))), default=0)
    height = max(map(int, set(_ROW.findall(xml))), default=0)
    if _CELL_WITHOUT_ADDRESS.search(xml):  # such a cell lies just after the one before it
        rows = _ROW_START.split(xml)[1:]
        width += max((len(_CELL_WITHOUT_ADDRESS.findall(row)) for row in rows), default=0)
        height = max([height, *map(int, _ROW_NUMBER.findall(xml))]) + len(rows)
    return width * height


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters.upper()[::-1][:8]))
