"""What a person waits for: picks from each bank, and the fits of AOJ's 1,000 users. Every run is a cold process.

A first ever run has empty caches of its own, for kernels and all else, and the kernels that it compiles are counted.
Python's bytecode is left alone, since an installer writes it.

With a git revision in BASELINE, the part `baseline` times picks from the two in turn. Noise only ever
adds time, so it compares the quickest run of each. The handles are users of the real logs, served on loopback.
"""

import compileall
import os
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.command import ojskill, source_at
from ojskill.judges import JUDGES
from tests.judges.fake import FAKES, Reply

PARTS = ("picks", "contests", "joint", "irt", "baseline")
SOLVES, LATER_RUNS, COMPARED_RUNS = 100, 3, 9
LOGS = {
    "aoj": "aoj-2020/volumes.csv.gz",
    "atcoder": "atcoder-2021/submissions.csv.gz",
    "codeforces": "codeforces-2019/submissions.csv.gz",
}


def first_and_later(name: str, arguments: tuple, later_runs: int):
    with tempfile.TemporaryDirectory() as home:
        fresh = {"NUMBA_CACHE_DIR": home, "XDG_CACHE_HOME": home, "OJSKILL_DB": str(Path(home) / "none.sqlite")}
        first = ojskill(*arguments, **fresh)
        yield f"{name}, first ever run", f"{first}, {len(list(Path(home).rglob('*.nbc')))} kernels compiled"
        later = sorted(ojskill(*arguments, **fresh) for _ in range(later_runs))
    yield f"{name}, later" + f" (median of {later_runs})" * (later_runs > 1), str(later[later_runs // 2])


def write_solves(data: Path, folder: Path) -> None:
    atcoder = data / "atcoder-2021/problems.csv"
    solved = {
        "aoj": [f"{number:04}" for number in range(0, 2 * SOLVES, 2)],
        "codeforces": [f"{number}A" for number in range(900, 900 + SOLVES)],
        "atcoder": pd.read_csv(atcoder).nsmallest(SOLVES, "label").problem,
    }
    for judge, problems in solved.items():
        pd.DataFrame({"problem": problems}).to_csv(folder / f"{judge}.csv", index=False)


def picks(data: Path, folder: Path):
    today = data / "catalogues-2026"
    for judge, name, catalogue in (
        ("aoj", "the aoj bank", None),
        ("aoj", "the aoj bank with the catalogue of 2026", today / "aoj-problems.csv"),
        ("codeforces", "the codeforces bank", None),
        ("codeforces", "the codeforces bank with the catalogue of 2026", today / "codeforces-problems.csv"),
        ("atcoder", "the atcoder bank", None),
        ("atcoder", "the atcoder bank with the catalogue of 2026", atcoder_catalogue(today, folder)),
    ):
        options = ("--problems", catalogue) if catalogue else ()
        command = ("recommend", judge, "--solved", folder / f"{judge}.csv", *options)
        yield from first_and_later(f"picks from {name}", command, LATER_RUNS)


def contests(data: Path, folder: Path):
    """`contests` beside `recommend`, for the Codeforces user who was active in the most rounds."""
    log, problems = (pd.read_csv(data / f"codeforces-2019/{name}") for name in ("submissions.csv.gz", "problems.csv"))
    timed = log.merge(problems[["problem", "contest", "released"]]).query("0 <= time - released < 7200")
    entered = timed.groupby("user").contest.nunique()
    log[log.user == entered.idxmax()].to_csv(path := folder / "regular.csv", index=False)
    commands = ("recommend",), ("contests",), ("contests", "--untouched")
    runs = [[ojskill(*each, "codeforces", "--solved", path) for each in commands] for _ in range(COMPARED_RUNS)]
    quickest = [min(run.seconds for run in own) for own in zip(*runs, strict=True)]
    for each, seconds in zip(commands, quickest, strict=True):
        yield f"{' '.join(each)}, with {entered.max()} contests", f"{seconds:.2f} s, {seconds / quickest[0]:.2f} times"


def atcoder_catalogue(today: Path, folder: Path) -> Path:
    """As a problems table, from the saved replies of AtCoder Problems."""
    listed = pd.read_json(today / "atcoder-merged-problems.json.gz")
    models = pd.read_json(today / "atcoder-problem-models.json.gz", orient="index")
    table = {"problem": listed.id, "title": listed.title, "contest": listed.contest_id}
    pd.DataFrame(table | {"label": listed.id.map(models.difficulty)}).to_csv(folder / "catalogue.csv", index=False)
    return folder / "catalogue.csv"


def beside_baseline(data: Path, folder: Path, baseline: Path):
    sources = {"baseline": baseline, "this": Path(__file__).parents[1] / "src"}
    for source in sources.values():
        compileall.compile_dir(source, quiet=1)

    def compared(*arguments, **settings) -> str:
        def cost(name: str):
            home = folder / f"{name}-{arguments[0]}"
            own = {"PYTHONPATH": str(sources[name]), "XDG_DATA_HOME": str(home), "OJSKILL_DB": str(home / "db.sqlite")}
            return ojskill("recommend", *arguments, **own, **settings)

        runs = [[cost(name) for name in sources] for _ in range(1 + COMPARED_RUNS)][1:]  # the first one fetches
        figures = []
        for measure in ("seconds", "cpu_seconds"):
            theirs, ours = (min(getattr(run, measure) for run in side) for side in zip(*runs, strict=True))
            figures.append(f"{ours:.2f} s against {theirs:.2f} s, {theirs / ours:.2f} times as fast")
        return "; in CPU time, ".join(figures)

    for judge, fake in FAKES.items():
        yield f"picks from {judge} for a file", compared(judge, "--solved", folder / f"{judge}.csv")
        with fake() as server:
            fill(server, judge, data, folder)
            settings = {JUDGES[judge].url_variable: server.url, "OJSKILL_PAUSE_SCALE": "0.001", "no_proxy": "127.0.0.1"}
            yield f"picks from {judge} for a stored history", compared(judge, "ann", **settings)


def fill(server, judge: str, data: Path, folder: Path) -> None:
    """Serve the catalogue of 2026, and as `ann` the median one of the users who have `SOLVES` accepted rows."""
    today = data / "catalogues-2026"
    path = atcoder_catalogue(today, folder) if judge == "atcoder" else today / f"{judge}-problems.csv"
    for row in pd.read_csv(path, dtype={"problem": str, "contest": str}).to_dict("records"):
        tags = row["tags"].split("|") if isinstance(row.get("tags"), str) else []
        label = None if pd.isna(row.get("label")) else row["label"]
        contest = None if pd.isna(row.get("contest")) else row["contest"]
        server.add_problem(row["problem"], str(row["title"]), label, contest, tags=tags)
    # Version 0.2.0 asks AtCoder Problems for the shorter of its two lists.
    shorter, longer = "/resources/problems.json", "/resources/merged-problems.json"
    server.fault = lambda request: Reply(server.answer(longer, {})) if request.path.endswith(shorter) else None
    log = pd.read_csv(data / LOGS[judge], dtype={"problem": str})
    solves = log[log.verdict == "AC"].user.value_counts()
    active = solves[solves >= SOLVES].index
    for row in log[log.user == active[len(active) // 2]].sort_values("time").itertuples():
        server.submit("ann", row.problem, row.verdict if row.verdict in ("AC", "CE") else "WA", row.time)


def run(data: Path, *parts: str):
    yield "--help", str(ojskill("--help"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_solves(data, folder)
        for part in parts or PARTS:
            if part == "picks":
                yield from picks(data, folder)
            elif part == "contests":
                yield from contests(data, folder)
            elif part == "baseline":
                if baseline := os.environ.get("BASELINE"):
                    yield from beside_baseline(data, folder, source_at(baseline, folder))
                else:
                    yield "baseline", "not compared, since BASELINE names no revision"
            else:
                fit = ("fit", data / "aoj-2017/named.csv", "--model", part, "-o", folder / "fit.nc")
                yield from first_and_later(f"{part} on aoj-2017", fit, 1)
