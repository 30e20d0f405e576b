"""Which encoding a text file is in."""

import codecs
import re
from typing import IO

_UNNAMED = ("cp932", "cp1252")  # what Excel saves in Japan and in the West, which is read without being named
# What spreadsheets save elsewhere. GBK and cp949 stand here by their common cores, gb2312 and euc_kr, since their rare
# characters fill the bytes of Shift_JIS and would make most Japanese ambiguous.
_RIVALS = ("gb2312", "big5", "euc_kr", "euc_jp", "cp850", "cp874", *(f"cp125{digit}" for digit in "0134567"))
_CELL = re.compile(rb'[^\r\n\t,;"]+')  # none of these bytes is part of a character in any of those encodings
# Chinese, Korean and Thai, read as Shift_JIS, become half-width kana, which charset-normalizer finds tidy.
_HALF_WIDTH_KANA = re.compile("[\uff61-\uff9f]")


def codec_of(file: IO[bytes], sample: bytes, named: str | None) -> str:
    """`sample` is the file's first block beyond ASCII. A file in doubt is taken for UTF-8, and so fails to decode."""
    if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf_16"
    if not sample:
        return named or "utf_8"
    # One command may read a file in the named encoding beside others in UTF-8.
    return "utf_8" if _is_utf8(sample) else named or _detected(file) or "utf_8"


def _is_utf8(text: bytes) -> bool:
    return "\N{REPLACEMENT CHARACTER}" not in text.decode(errors="replace")


def _detected(file: IO[bytes]) -> str | None:
    from charset_normalizer import from_bytes

    # Ids, digits and repeats are alike in every encoding, and would drown the few cells that differ.
    cells = {cell for line in file if not line.isascii() for cell in _CELL.findall(line) if not cell.isascii()}
    if any(map(_is_utf8, cells)):
        return None  # rows in two encodings, or UTF-8 with a damaged byte
    readings = from_bytes(
        b" ".join(sorted(cells)),
        cp_isolation=[*_UNNAMED, *_RIVALS],
        threshold=1,  # names and ticks look like noise to it, so only the comparison counts
        preemptive_behaviour=False,
        enable_fallback=False,
    )
    if not readings:
        return None
    # Encodings that give the same text are one reading. The best must be tidier than all others, and not just first.
    best, *others = readings
    if any(other.chaos <= best.chaos for other in others) or _HALF_WIDTH_KANA.search(str(best)):
        return None
    return next((encoding for encoding in _UNNAMED if encoding in best.could_be_from_charset), None)
