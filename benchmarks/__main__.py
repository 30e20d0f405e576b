"""Every speed figure of the docs, and the simulated coverage: `python -m benchmarks DATA [NAME...]`."""

import sys
from importlib import import_module
from pathlib import Path

NAMES = ("startup", "whole_judge", "joint_svi", "fixed_label", "scaling", "coverage")

if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(NAMES):
    sys.exit(f"Usage: python -m benchmarks DATA [{'|'.join(NAMES)}]...")
for name in sys.argv[2:] or NAMES:
    for figure, value in import_module(f"benchmarks.{name}").run(Path(sys.argv[1])):
        print(f"{figure}: {value}", flush=True)
