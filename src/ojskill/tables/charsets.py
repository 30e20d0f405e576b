"""Choosing the encoding of a text file."""

import codecs
import re
from typing import IO

UTF_8, UTF_16 = "utf-8", "utf-16"
# What Excel saves in Japan, China, Korea, Taiwan, Russia and the West.
_ENCODINGS = ("cp932", "gb18030", "cp949", "big5hkscs", "cp1251", "cp1252")
_CELL = re.compile(rb'[^\r\n\t,;"]+')  # none of these bytes is part of a character in any of those encodings


def codec_of(file: IO[bytes], sample: bytes, named: str | None) -> str:
    """`sample` is the file's first block beyond ASCII. Unicode is read as such, even beside files in `named`."""
    if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return UTF_16
    if not sample:
        return named or UTF_8
    if "\N{REPLACEMENT CHARACTER}" not in sample.decode(errors="replace"):
        return UTF_8
    return named or _detected(file)


def _detected(file: IO[bytes]) -> str:
    import chardet

    # Ids, digits and repeats are alike in every encoding, and would drown the few cells that differ.
    cells = {cell for line in file if not line.isascii() for cell in _CELL.findall(line) if not cell.isascii()}
    found = chardet.detect(b" ".join(sorted(cells)), include_encodings=_ENCODINGS, compat_names=False)
    return found["encoding"] or UTF_8
