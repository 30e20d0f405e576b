"""What solver counts say of difficulty on any judge. Each judge's module adds what is its own."""

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ojskill.common.constants import DAY
from ojskill.judges.records import Problem


class Features(NamedTuple):
    """Each list has an entry for each problem."""

    values: dict[str, list[float]]  # by name
    series: list[str]  # the problems of one series share an audience


def log_counts(counts: Sequence[int | None]) -> list[float]:
    return [math.log1p(count or 0) for count in counts]


def solver_features(problems: Sequence[Problem], groups: Sequence[str]) -> dict[str, list[float]]:
    """Few solvers may mean a hard problem or an obscure one. The counts of the others in its group tell which."""
    solvers, of_group = log_counts([problem.solvers for problem in problems]), defaultdict(list)
    for group, count in zip(groups, solvers, strict=True):
        of_group[group].append(count)
    most, mean = ({group: of(counts) for group, counts in of_group.items()} for of in (max, statistics.fmean))
    return {
        "solvers": solvers,
        "most_in_group": [most[group] for group in groups],
        "mean_in_group": [mean[group] for group in groups],
    }


def log_ages(problems: Sequence[Problem]) -> list[float]:
    """Ages are in days before the newest problem. One without a date gets the median."""
    dates = [problem.released for problem in problems if problem.released] or [0]
    newest, usual = max(dates), statistics.median(dates)
    return [math.log1p((newest - (problem.released or usual)) / DAY) for problem in problems]
