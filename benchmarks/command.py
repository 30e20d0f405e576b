"""Timing the real command in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

# A child's peak memory starts from its parent's, so a small process stands between the benchmark and the command.
_LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - began, usage.ru_maxrss, usage.ru_utime + usage.ru_stime)
sys.exit(status)
"""


class Cost(NamedTuple):
    seconds: float
    gigabytes: float
    cpu_seconds: float

    def __str__(self) -> str:
        return f"{self.seconds:.{1 + (self.seconds < 3)}f} s, {self.gigabytes:.2f} GB"


def ojskill(*arguments, **environment) -> Cost:
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", "ojskill", *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    seconds, kibibytes, cpu_seconds = map(float, done.stdout.split())
    return Cost(seconds, kibibytes * 1024 / 1e9, cpu_seconds)


def source_at(revision: str, folder: Path) -> Path:
    """Export the source of a git revision into the folder, and give the path to import it from."""
    archive = subprocess.check_output(["git", "archive", revision, "src"], cwd=Path(__file__).parents[1])
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return folder / "src"
