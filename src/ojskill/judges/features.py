"""What solver counts say of difficulty on any judge. Each judge's module adds what is its own."""

import math
import statistics
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from ojskill.common.constants import DAY
from ojskill.judges.records import Problem

Value = TypeVar("Value", float, str)


class Features(NamedTuple):
    """Each list has an entry for each problem."""

    values: dict[str, list[float]]  # by name
    series: list[str]  # the problems of one series share an audience


def log_counts(counts: Sequence[int | None]) -> list[float]:
    return [math.log1p(count or 0) for count in counts]


def only(kept: Sequence[bool], values: Sequence[float]) -> list[float]:
    """Make a feature count for some problems alone."""
    return [value if keep else 0.0 for keep, value in zip(kept, values, strict=True)]


def _by_group(values: Sequence[Value], groups: Sequence[str]) -> dict[str, list[Value]]:
    """Each group's values, in increasing order."""
    of_group = defaultdict(list)
    for group, value in zip(groups, values, strict=True):
        of_group[group].append(value)
    return {group: sorted(own) for group, own in of_group.items()}


def solver_features(problems: Sequence[Problem], groups: Sequence[str]) -> dict[str, list[float]]:
    """Few solvers may mean a hard problem, or an obscure or young one. The others in its group tell which."""
    solvers = log_counts([problem.solvers for problem in problems])
    of_group = _by_group(solvers, groups)
    mean = {group: statistics.fmean(counts) for group, counts in of_group.items()}
    return {
        "solvers": solvers,
        "most_in_group": [of_group[group][-1] for group in groups],
        "mean_in_group": [mean[group] for group in groups],
    }


def log_ranks(keys: Sequence[Value], groups: Sequence[str]) -> list[float]:
    """The least key of each group has rank 1. Ties share their mean rank."""
    of_group = _by_group(keys, groups)
    return [
        math.log((bisect_left(of_group[group], key) + 1 + bisect_right(of_group[group], key)) / 2)
        for key, group in zip(keys, groups, strict=True)
    ]


def log_ages(problems: Sequence[Problem]) -> list[float]:
    """Give log(1 + years before the newest problem). One without a date gets the median.

    A count begins with the contest's own solvers, so it grows by little in the first weeks.
    """
    dates = [problem.released for problem in problems if problem.released] or [0]
    newest, usual = max(dates), statistics.median(dates)
    return [math.log1p((newest - (problem.released or usual)) / (365 * DAY)) for problem in problems]
