"""Rating all of AOJ's users with a fitted tracker, and a random tenth of them. Each time is the median of three.

It uses the fit of `whole_judge`, and makes that fit only if this run has not. Reading the log is not counted.
The tracker reads one entry for each user and problem, however many submissions lie behind it, so both are counted.
"""

import statistics
import time
from pathlib import Path

import numpy as np

from benchmarks import whole_judge
from ojskill.store import fitfile

REPEATS = 3


def seconds_to_rate(posterior, history, users) -> float:
    chosen = history.select(users)  # anew each time, since a history caches what is derived from it
    began = time.perf_counter()
    posterior.score(chosen)
    return time.perf_counter() - began


def run(data: Path):
    fitted = fitfile.load(whole_judge.fresh_fit(data)[0])
    posterior, history = fitted.posterior, fitted.history
    submitted = whole_judge.submissions(data).user.value_counts().rename(str).reindex(history.users).to_numpy()
    order, costs = np.random.default_rng(0).permutation(len(history)), []
    seconds_to_rate(posterior, history, np.sort(order[:100]))
    for count in (len(history) // 10, len(history)):
        users = np.sort(order[:count])
        seconds = statistics.median(seconds_to_rate(posterior, history, users) for _ in range(REPEATS))
        rows, entries = submitted[users].sum(), np.diff(history.start)[users].sum()
        costs.append(1e6 * seconds / rows)
        yield (
            f"tracker, {count:,} users, {rows:,} submissions, {entries:,} entries",
            f"{seconds:.2f} s; {costs[-1]:.2f} microseconds a submission, {1e6 * seconds / entries:.2f} an entry",
        )
    yield "tracker, time for each submission, all users against a tenth", f"{costs[1] / costs[0]:.2f} times"
