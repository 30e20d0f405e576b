import gzip
import io
import subprocess
import sys
import zipfile

import pytest

from ojskill.errors import InputError
from ojskill.tables import limits, read_solves

SHEET = "xl/worksheets/sheet1.xml"
CAPPED_READ = """
import resource, sys
from ojskill.errors import InputError
from ojskill.tables import read_solves
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 300_000_000,) * 2)
for path in sys.argv[1:]:
    try:
        read_solves(path)
    except InputError as error:
        print(error)
"""


def workbook(write, name, parts):
    """A valid workbook with some of its parts replaced by these pieces of XML."""
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(write([["user", "problem"]])) as plain,
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for member, pieces in ({member: [plain.read(member)] for member in plain.namelist()} | parts).items():
            with archive.open(member, "w") as part:
                part.writelines(pieces)
    return write(packed.getvalue(), name=name)


def sheet(cells):
    return [b"<worksheet><sheetData>", cells, b"</sheetData></worksheet>"]


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_small_files_that_would_fill_the_memory_are_refused_under_a_cap(write):
    far = b'<row><c r="A1"><v>1</v></c></row><row><c r="XFD1048576"><v>1</v></c></row>'
    far_unmarked = b"<row>" + b"<c><v>1</v></c>" * 16_000 + b"</row>" + b"<row><c><v>1</v></c></row>" * 100_000
    long_text = [b"<sst><si><t>", b"x" * 1_000_000, b"</t></si></sst>"]
    repeats = b'<row><c t="s"><v>0</v></c></row>' * 10_000
    bombs = {
        write(gzip.compress(b"u,p\n" * 2_500_000) * 1000, name="rows.gz"): "200 times its size",
        write(gzip.compress(b"0" * 10_000_000) * 1000, name="line.gz"): "bytes in a line",
        workbook(write, "big.xlsx", {SHEET: [b" " * 1_000_000] * 100}): "200 times its size",
        workbook(write, "far.xlsx", {SHEET: sheet(far)}): "cells in a workbook",
        workbook(write, "unmarked.xlsx", {SHEET: sheet(far_unmarked)}): "cells in a workbook",
        workbook(write, "text.xlsx", {SHEET: sheet(repeats), "xl/sharedStrings.xml": long_text}): "bytes of text",
    }
    done = subprocess.run([sys.executable, "-c", CAPPED_READ, *bombs], capture_output=True, text=True, check=True)
    for line, expected in zip(done.stdout.splitlines(), bombs.values(), strict=True):
        assert expected in line


@pytest.mark.parametrize(("limit", "size"), [("ROWS", 3), ("CELLS", 6), ("COLUMNS", 2), ("UNPACKED_BYTES", 21)])
def test_a_table_at_a_limit_is_read_and_one_past_it_is_refused(write, monkeypatch, limit, size):
    path = write("user,problem\nu,p\nv,q\n")
    monkeypatch.setattr(limits, limit, size)
    assert len(read_solves(path)) == 2
    monkeypatch.setattr(limits, limit, size - 1)
    with pytest.raises(InputError, match=f"past the limit of {size - 1} "):
        read_solves(path)
