"""Every figure of the docs that `ojskill evaluate` does not give: `python -m benchmarks DATA [NAME[:PART,...]]...`.

A benchmark that can be run in parts lists them in its `PARTS`.
"""

import sys
import time
from importlib import import_module
from pathlib import Path

NAMES = (
    "web",
    "startup",
    "whole_judge",
    "tracker",
    "tracker_ablation",
    "accuracy",
    "ablation",
    "teams",
    "coverage",
    "scaling",
    "joint_svi",
    "fixed_label",
)

requests = [request.replace(":", ",").split(",") for request in sys.argv[2:] or NAMES]
if len(sys.argv) < 2 or any(name not in NAMES for name, *_ in requests):
    sys.exit(f"Usage: python -m benchmarks DATA [NAME[:PART,...]]...\nThe names are {', '.join(NAMES)}.")
for name, *parts in requests:
    if parts and not set(parts) <= set(known := getattr(import_module(f"benchmarks.{name}"), "PARTS", ())):
        sys.exit(f"The parts of {name} are: {', '.join(known) or 'none'}.")
for name, *parts in requests:
    began = time.perf_counter()
    for figure, value in import_module(f"benchmarks.{name}").run(Path(sys.argv[1]), *parts):
        print(f"{figure}: {value}", flush=True)
    print(f"({name} took {time.perf_counter() - began:.0f} s)", file=sys.stderr, flush=True)
