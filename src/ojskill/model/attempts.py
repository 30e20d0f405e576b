"""Attempts: the tries that a person began with a `started` mark, and how each of them ended."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from ojskill.common.constants import ATTEMPT_MINUTES, GAVE_UP, HELPED, STARTED
from ojskill.data import History

Ending = Literal["open", "solved", "gave-up", "helped", "lapsed"]

_SECONDS = 60 * ATTEMPT_MINUTES


class Attempt(NamedTuple):
    user: int
    problem: int
    started: float  # NaN if its mark has no time
    ended: float  # NaN while it is open, and where no time can tell
    ending: Ending


def attempts_of(history: History) -> list[Attempt]:
    """All attempts, by user, problem and time.

    An attempt lapses once the user's history has gone on for over two hours without an end to it. The history is the
    only clock, so the same rows always give the same attempts. That clock stops where the submissions are no longer
    known, since one of them may have been the solve.
    """
    history, marks = history.alone(), history.marks
    solve_time = np.append(history.solve_time, np.nan)[history.find(marks.user, marks.problem)]
    pairs = zip(marks.user.tolist(), marks.problem.tolist(), solve_time.tolist(), strict=True)
    rows = zip(pairs, marks.kind.tolist(), marks.time.tolist(), strict=True)
    attempts, now = [], np.minimum(history.last_time, history.known_until)
    for (user, problem), group in groupby(rows, key=lambda row: row[0][:2]):
        own = list(group)
        timeline = [(kind, time) for _, kind, time in own]
        spans = _spans(timeline, solved_at=own[0][0][2], now=now[user])
        attempts += [Attempt(user, problem, *span) for span in spans]
    return attempts


def _spans(marks: list[tuple[int, float]], solved_at: float, now: float) -> Iterator[tuple[float, float, Ending]]:
    """Yield the start, end and ending of one user's attempts on one problem. `marks` are in order of time."""
    endings: dict[int, Ending] = {GAVE_UP: "gave-up", HELPED: "helped"}
    stops = [(time, endings[kind]) for kind, time in marks if kind in endings]
    had_help = any(kind == HELPED for kind, _ in marks)
    busy_until = -math.inf
    for start in (time for kind, time in marks if kind == STARTED):
        # Someone who has solved a problem knows the way, so a later start is no attempt.
        if start > solved_at or start < busy_until:
            continue
        next_stop = bisect_left(stops, start, key=lambda stop: stop[0])
        ends = stops[next_stop : next_stop + 1]
        if solved_at <= start + _SECONDS:
            ends.append((solved_at, "helped" if had_help else "solved"))
        if ends:
            end, ending = min(ends, key=lambda pair: (math.isnan(pair[0]), pair))
            end = min(end, start + _SECONDS)
        else:
            end, ending = (start + _SECONDS, "lapsed") if now > start + _SECONDS else (math.nan, "open")
        yield start, end, ending
        if math.isnan(end):
            return
        busy_until = max(end, math.nextafter(start, math.inf))  # a repeated row is no second attempt
