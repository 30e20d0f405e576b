"""What a person waits for: the first run's compiling, picks from a bank, and the fits of AOJ's 1,000 users."""

import tempfile
from pathlib import Path

from benchmarks.command import ojskill


def run(data: Path):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        fresh = {"NUMBA_CACHE_DIR": str(folder / "cache"), "OJSKILL_DB": str(folder / "none.sqlite")}
        for model in ("joint", "irt"):
            fit = ("fit", data / "aoj-2017/named.csv", "--model", model, "-o", folder / "fit.nc")
            first, second = ojskill(*fit, **fresh), ojskill(*fit, **fresh)
            yield f"{model} on aoj-2017, whole command", str(second)
            yield f"{model}, compiling on the first run", f"{first.seconds - second.seconds:.1f} s"

        (folder / "aoj.csv").write_text("problem\n" + "".join(f"{number:04}\n" for number in range(0, 200, 2)))
        (folder / "codeforces.csv").write_text("problem\n" + "".join(f"{number}A\n" for number in range(900, 1000)))
        for judge in ("aoj", "codeforces"):
            runs = [ojskill("recommend", judge, "--solved", folder / f"{judge}.csv", **fresh) for _ in range(6)]
            yield f"picks from the {judge} bank, cold process, median of 5", str(sorted(runs[1:])[2])
        yield "--help", str(ojskill("--help"))
