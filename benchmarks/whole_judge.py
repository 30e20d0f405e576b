"""The joint fit of all of AOJ, beside one NumPy pass over a cell for every user and problem."""

import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.command import ojskill


def one_pass() -> float:
    cells, seconds = np.empty((50_452, 2_497), dtype=np.float32), []
    for seed in range(4):
        np.random.default_rng(seed).standard_normal(dtype=np.float32, out=cells)
        began = time.perf_counter()
        np.log1p(np.exp(cells, out=cells), out=cells)
        seconds.append(time.perf_counter() - began)
    return min(seconds)


def run(data: Path):
    source = data / "aoj-2020"
    with tempfile.TemporaryDirectory() as folder:
        ojskill("demo", "-o", Path(folder) / "compiled.html")
        logs = sorted(source.glob("*.csv.gz"))
        cost = ojskill("fit", *logs, "--problems", source / "problems.csv", "-o", Path(folder) / "aoj.nc")
    unit = one_pass()
    yield "joint on aoj-2020, whole command", f"{cost} = {cost.seconds / unit:.0f} passes of {unit:.2f} s"
