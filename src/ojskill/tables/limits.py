"""The largest input that is read. Each limit is checked before the table is loaded."""

import io
from typing import IO

from ojskill.errors import InputError

ROWS = 200_000_000
CELLS = 2_000_000_000
UNPACKED_BYTES = 16_000_000_000
LINE_BYTES = 16_000_000
COLUMNS = 200_000
PIPE_BYTES = 500_000_000

# A workbook is loaded whole, as a rectangle that reaches its farthest cell.
WORKBOOK_BYTES = 500_000_000
WORKBOOK_CELLS = 20_000_000
WORKBOOK_TEXT_BYTES = 2_000_000_000

# JSON is loaded whole too, at about five times its size. The judges' replies nest six deep.
JSON_BYTES = 250_000_000
JSON_DEPTH = 50

# Logs pack about 5 to 1 and sparse wide tables 100 to 1. Runs of one byte, as in a bomb, pack 1,000 to 1.
PACKING_RATIO = 200
ANY_RATIO_BYTES = 50_000_000


def check(name: str, found: int, limit: int, what: str) -> None:
    if found > limit:
        raise InputError(
            f"{name} is past the limit of {limit:,} {what}. "
            "Check that it is the right file, or split it into smaller files."
        )


def read_whole(name: str, file: IO[bytes], limit: int, what: str) -> io.BytesIO:
    content = io.BytesIO()
    while content.write(file.read(1 << 20)):
        check(name, content.tell(), limit, what)
    content.seek(0)
    return content


def check_packing(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(ANY_RATIO_BYTES, PACKING_RATIO * packed):
        raise InputError(
            f"{name} unpacks to more than {PACKING_RATIO} times its size, which is past the limit. "
            "If it is a real table, give it as a plain CSV file."
        )
