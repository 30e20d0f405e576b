"""Which fit is which, so that marks stay with their own.

A log's first fit takes its identity from the solves, and so equal data give equal files. A later fit of the same log
inherits it. Nothing here depends on a file's name.
"""

import hashlib
import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ojskill.data import Dataset

_SAMPLE = 200  # solves; they measure a share to within 0.07
_RELEASED = "released-"


class Solve(NamedTuple):
    user: str
    problem: str
    time: float | None


def first_identity(data: Dataset) -> str:
    """The identity of a fit that continues no other."""
    described = [[user.casefold() for user in data.history.users], int(data.history.solved.sum()), sample_of(data)]
    return hashlib.sha256(json.dumps(described).encode()).hexdigest()[:32]


def released_identity(data: Dataset) -> str:
    """The identity of a file that was saved without one. Stored marks refer to it, so it must never change."""
    return _RELEASED + first_identity(data)


def is_released(identity: str) -> bool:
    """Whether the fit descends from a file that was saved without an identity, when marks were kept by path."""
    return identity.startswith(_RELEASED)


def identity_after(identity: str, earlier: Dataset, data: Dataset) -> str:
    """The identity of a fit of `data` that builds on, or replaces, the fit of `earlier` with this identity."""
    return identity if continues(data, sample_of(earlier)) else first_identity(data)


def sample_of(data: Dataset) -> list[Solve]:
    """Some evenly spaced solves, by which the log can be recognised after it has grown."""
    history = data.history
    solves = np.flatnonzero(history.solved)
    size = min(len(solves), _SAMPLE)
    entries = solves[np.arange(size) * len(solves) // max(size, 1)]
    users = history.users[np.searchsorted(history.start, entries, side="right") - 1]
    return [
        Solve(user.casefold(), problem, None if np.isnan(time) else float(time))
        for user, problem, time in zip(
            users, data.catalogue.ids[history.problem[entries]], history.solve_time[entries], strict=True
        )
    ]


def continues(data: Dataset, sample: Sequence[Solve]) -> bool:
    """Tell whether a log is the one that gave the sample, though it may have grown, been cut or been corrected.

    It must hold most of the sampled solves that fall in its period, by the same user and at the same time. Without
    exact times, another class with the same seat numbers holds many by chance. So among the members of both logs, the
    share held must also be nearer to 1 than to the share that a classmate holds: held >= (1 + chance) / 2.
    """
    history = data.history
    begins, ends = (bound.reduce(history.solve_time, initial=np.nan) for bound in (np.fmin, np.fmax))
    held, by_classmates, is_member = [], [], []
    for user, problem, time in sample:
        when = np.nan if time is None else time
        if when < begins or when > ends:
            continue
        entries = np.flatnonzero(history.problem == data.catalogue.index.get(problem, -1))
        solvers = history.user[entries[history.solved[entries] & ~(abs(history.solve_time[entries] - when) > 0)]]
        held.append(history.index.get(user, -1) in solvers)
        by_classmates.append((len(solvers) - held[-1]) / max(len(history) - 1, 1))
        is_member.append(user in history.index)
    if 2 * sum(held) <= len(held):
        return False
    return bool(np.average(held, weights=is_member) >= (1 + np.average(by_classmates, weights=is_member)) / 2)
