"""The whole `fit` command on simulated judges of 15,000 and 150,000 users, each with 1,000 problems.

The problems are fitted on a bounded sample of users, so much of the smaller judge's time does not grow at all.
"""

import tempfile
from pathlib import Path

from benchmarks.command import ojskill

USERS, PROBLEMS = 15_000, 1000
JUDGE = ("--problems", PROBLEMS, "--set", "activity_mean=-2.0", "--set", "open_share=0.2")


def run(data: Path):
    costs = []
    for users in (USERS, 10 * USERS):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            ojskill("simulate", "-o", folder, "--users", users, *JUDGE)
            with (folder / "solves.csv").open("rb") as log:
                submissions = sum(1 for _ in log) - 1
            costs.append(
                ojskill("fit", folder / "solves.csv", "--problems", folder / "problems.csv", "-o", folder / "a.nc")
            )
        yield f"{users:,} users, {PROBLEMS:,} problems, {submissions:,} submissions", str(costs[-1])
    small, large = costs
    yield (
        "ten times the size",
        f"{large.seconds / small.seconds:.1f} times the time, {large.gigabytes / small.gigabytes:.1f} the memory",
    )
