"""Timing the real command in a process of its own."""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


def ojskill(*arguments, **environment) -> Cost:
    command = [sys.executable, "-m", "ojskill", *map(str, arguments)]
    began = time.perf_counter()
    process = subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    messages = process.stderr.read().decode()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(messages)
    return Cost(time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e9)
