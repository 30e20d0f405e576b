"""Choosing the encoding of a text file."""

import codecs
import re
from typing import IO

# Excel saves these in Japan and in the West, so they are read without --encoding.
_DETECTED = ("cp932", "cp1252")
# A file that reads as well in one of these is refused. gb2312 and euc_kr stand for GBK and cp949, whose rare
# characters overlap Shift_JIS and would make most Japanese ambiguous.
_OTHERS = ("gb2312", "big5", "euc_kr", "euc_jp", "cp850", "cp874", *(f"cp125{digit}" for digit in "0134567"))
_CELL = re.compile(rb'[^\r\n\t,;"]+')  # none of these bytes is part of a character in any of those encodings
# Chinese, Korean and Thai turn into half-width kana in Shift_JIS. In Windows-1252, the accents of Mac Roman turn into
# these five letters, and those of ISO 8859-2 into signs at the start of a word or within it.
_GARBLED = re.compile("[\uff61-\uff9f]|[ŠšŽžŸ]|[¡-¿][a-z]")


def codec_of(file: IO[bytes], sample: bytes, named: str | None) -> str:
    """Choose from `sample`, the file's first block beyond ASCII. A file in doubt gets UTF-8, and fails to decode."""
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
        cp_isolation=[*_DETECTED, *_OTHERS],
        threshold=1,  # names and ticks look like noise to it, so only the comparison counts
        preemptive_behaviour=False,
        enable_fallback=False,
    )
    # The library returns its first guess even in a tie, which garbles many short lists of names.
    best = readings.best()
    if not best or sum(other.chaos <= best.chaos for other in readings) > 1 or _GARBLED.search(str(best)):
        return None
    return next((encoding for encoding in _DETECTED if encoding in best.could_be_from_charset), None)
