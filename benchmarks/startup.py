"""What a person waits for: picks from each bank, and the fits of AOJ's 1,000 users. Every run is a cold process.

A first ever run has empty caches of its own, for kernels and all else, and the kernels that it compiles are counted.
Python's bytecode is left alone, since an installer writes it. AtCoder has no bundled bank: its labels stand in for one.
"""

import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.command import ojskill

PARTS = ("picks", "joint", "irt")
SOLVES, LATER_RUNS = 100, 3


def first_and_later(name: str, arguments: tuple, later_runs: int):
    with tempfile.TemporaryDirectory() as home:
        fresh = {"NUMBA_CACHE_DIR": home, "XDG_CACHE_HOME": home, "OJSKILL_DB": str(Path(home) / "none.sqlite")}
        first = ojskill(*arguments, **fresh)
        yield f"{name}, first ever run", f"{first}, {len(list(Path(home).rglob('*.nbc')))} kernels compiled"
        later = sorted(ojskill(*arguments, **fresh) for _ in range(later_runs))
    yield f"{name}, later" + f" (median of {later_runs})" * (later_runs > 1), str(later[later_runs // 2])


def picks(data: Path, folder: Path):
    today, atcoder = data / "catalogues-2026", data / "atcoder-2021/problems.csv"
    solved = {
        "aoj": [f"{number:04}" for number in range(0, 2 * SOLVES, 2)],
        "codeforces": [f"{number}A" for number in range(900, 900 + SOLVES)],
        "atcoder": pd.read_csv(atcoder).nsmallest(SOLVES, "label").problem,
    }
    for judge, problems in solved.items():
        pd.DataFrame({"problem": problems}).to_csv(folder / f"{judge}.csv", index=False)
    for judge, name, catalogue in (
        ("aoj", "the aoj bank", None),
        ("aoj", "the aoj bank with the catalogue of 2026", today / "aoj-problems.csv"),
        ("codeforces", "the codeforces bank", None),
        ("codeforces", "the codeforces bank with the catalogue of 2026", today / "codeforces-problems.csv"),
        ("atcoder", "atcoder's labels of 2026", atcoder_catalogue(today, folder)),
    ):
        options = ("--problems", catalogue) if catalogue else ()
        command = ("recommend", judge, "--solved", folder / f"{judge}.csv", *options)
        yield from first_and_later(f"picks from {name}", command, LATER_RUNS)


def atcoder_catalogue(today: Path, folder: Path) -> Path:
    """As a problems table, from the saved replies of AtCoder Problems."""
    listed = pd.read_json(today / "atcoder-merged-problems.json.gz")
    models = pd.read_json(today / "atcoder-problem-models.json.gz", orient="index")
    table = {"problem": listed.id, "title": listed.title, "contest": listed.contest_id}
    pd.DataFrame(table | {"label": listed.id.map(models.difficulty)}).to_csv(folder / "catalogue.csv", index=False)
    return folder / "catalogue.csv"


def run(data: Path, *parts: str):
    yield "--help", str(ojskill("--help"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part in parts or PARTS:
            if part == "picks":
                yield from picks(data, folder)
            else:
                fit = ("fit", data / "aoj-2017/named.csv", "--model", part, "-o", folder / "fit.nc")
                yield from first_and_later(f"{part} on aoj-2017", fit, 1)
