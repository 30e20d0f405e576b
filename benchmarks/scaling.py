"""The joint fit of a simulated judge of 500,000 users and 40 million submissions, beside a tenth of it."""

import tempfile
from pathlib import Path

from benchmarks.command import ojskill

# About 80 submissions a user.
JUDGE = ("--problems", 1000, "--set", "activity_mean=-2.0", "--set", "open_share=0.2")


def run(data: Path):
    costs = []
    for users in (50_000, 500_000):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            ojskill("demo", "-o", folder / "compiled.html")
            ojskill("simulate", "-o", folder, "--users", users, *JUDGE)
            with (folder / "solves.csv").open("rb") as log:
                submissions = sum(1 for _ in log) - 1
            costs.append(
                ojskill("fit", folder / "solves.csv", "--problems", folder / "problems.csv", "-o", folder / "a.nc")
            )
        yield f"{users:,} users, {submissions:,} submissions", str(costs[-1])
    small, large = costs
    yield (
        "ten times the size",
        f"{large.seconds / small.seconds:.1f} times the time, {large.gigabytes / small.gigabytes:.1f} the memory",
    )
