"""The whole `fit` command on all of AOJ, beside an earlier commit.

The earlier commit is exported from git and runs on the same libraries. Compiling is never counted. The commands take
turns, and each figure is the median of three, since a shared machine's speed wanders.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import cache, partial
from operator import attrgetter
from pathlib import Path

import pandas as pd

from benchmarks.command import Cost, ojskill, source_at

PARTS = ("baseline",)
BASELINE = "fbb67aa"  # the last joint model with hand-derived, compiled kernels
WARM_UP_USERS, TURNS = 150, 3


def logs(data: Path) -> list[Path]:
    return sorted((data / "aoj-2020").glob("*.csv.gz"))


@cache
def submissions(data: Path) -> pd.DataFrame:
    kinds = {"problem": "category", "verdict": "category"}
    return pd.concat([pd.read_csv(log, dtype=kinds) for log in logs(data)], ignore_index=True)


@cache
def _scratch() -> tempfile.TemporaryDirectory:
    """Kept until the process ends, so that a later benchmark can use the fit."""
    return tempfile.TemporaryDirectory()


def scratch(name: str) -> Path:
    return Path(_scratch().name) / name


def fit(data: Path, sources: list[Path], output: str, *options, **environment) -> Cost:
    problems = data / "aoj-2020/problems.csv"
    return ojskill("fit", *sources, "--problems", problems, "-o", scratch(output), *options, **environment)


def warm_up(data: Path, **environment) -> None:
    """A few users of the same log take the same paths through the code."""
    log = submissions(data)
    users = log.user.drop_duplicates().sample(WARM_UP_USERS, random_state=0)
    log[log.user.isin(users)].to_csv(scratch("few.csv"), index=False)
    fit(data, [scratch("few.csv")], "few.nc", **environment)


@cache
def fresh_fit(data: Path) -> tuple[Path, Cost]:
    warm_up(data)
    return scratch("fresh.nc"), fit(data, logs(data), "fresh.nc")


def baseline(data: Path) -> Callable[[], Cost]:
    folder = scratch("baseline")
    folder.mkdir()
    environment = {"PYTHONPATH": str(source_at(BASELINE, folder)), "NUMBA_CACHE_DIR": str(folder / "kernels")}
    where = [sys.executable, "-c", "import ojskill; print(ojskill.__file__)"]
    if not subprocess.check_output(where, env=os.environ | environment, text=True).startswith(str(folder)):
        raise RuntimeError(f"The installed package hides the export of {BASELINE}.")
    warm_up(data, **environment)
    kernels = set(folder.rglob("*.nbc"))

    def timed() -> Cost:
        cost = fit(data, logs(data), "baseline.nc", **environment)
        if set(folder.rglob("*.nbc")) != kernels:
            raise RuntimeError(f"{BASELINE} compiled a kernel while it was timed.")
        return cost

    return timed


def run(data: Path, *parts: str):
    parts, times = parts or PARTS, submissions(data).time
    warm_up(data)
    commands = {"fresh": partial(fit, data, logs(data), "again.nc")}
    if "baseline" in parts:
        commands["baseline"] = baseline(data)
    turns = [{name: command() for name, command in commands.items()} for _ in range(TURNS)]
    cost = {name: sorted((turn[name] for turn in turns), key=attrgetter("seconds"))[TURNS // 2] for name in commands}

    yield f"joint on aoj-2020, {len(times):,} submissions, whole command", str(cost["fresh"])
    if "baseline" in parts:
        yield f"the same at commit {BASELINE}", str(cost["baseline"])
        yield f"against {BASELINE}", f"{cost['baseline'].seconds / cost['fresh'].seconds:.1f} times as fast"
