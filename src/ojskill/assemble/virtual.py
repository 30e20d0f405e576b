"""Virtual contests that a mark began. They are settled here, so the models see them as those that a judge reports."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ojskill.assemble.spellings import loose_key
from ojskill.data import ROUND_SEPARATOR, Catalogue, History, Ints
from ojskill.judges import JUDGES
from ojskill.model.contests import LONGEST_CONTEST, USUAL_CONTEST


class VirtualContest(NamedTuple):
    user: int
    round: str
    opens: float
    closes: float


@lru_cache(maxsize=8)  # a server asks about a few catalogues again and again
def problems_by_round(catalogue: Catalogue) -> dict[str, Ints]:
    held: dict[str, list[int]] = {}
    for at, cell in enumerate(catalogue.rounds):
        for name in filter(None, cell.split(ROUND_SEPARATOR)):
            held.setdefault(name, []).append(at)
    return {name: np.array(places) for name, places in held.items()}


@lru_cache(maxsize=8)
def _by_loose_key(catalogue: Catalogue) -> dict[str, str]:
    return {loose_key(name): name for name in problems_by_round(catalogue)}


def round_named(catalogue: Catalogue, name: str) -> str:
    """The round that an id or a link names, or ""."""
    return name if name in problems_by_round(catalogue) else _by_loose_key(catalogue).get(loose_key(name), "")


def length_of(catalogue: Catalogue, round: str) -> float:
    """How many seconds a round lasts. Its own problems tell, since a borrowed one has the times of another round."""
    problems = problems_by_round(catalogue)[round]
    first = problems[np.argmax(catalogue.contest[problems] == round)]
    if 0 < (length := catalogue.ends[first] - catalogue.released[first]) <= LONGEST_CONTEST:
        return float(length)
    return next(filter(None, (judge.billing(round, "").seconds for judge in JUDGES.values())), USUAL_CONTEST)


def virtual_contests(catalogue: Catalogue, starts: Iterable[tuple[int, str, float]]) -> list[VirtualContest]:
    """Give the contests that some `started` marks begin, oldest first. Each mark is a user, a round and a time.

    A mark begins nothing if it lacks a round or a time, or if that user is still in the same round.
    """
    found: list[VirtualContest] = []
    busy_until: dict[tuple[int, str], float] = {}
    dated = [(time, user, round) for user, round, time in starts if round and not np.isnan(time)]
    for time, user, round in sorted(dated):
        if time >= busy_until.get((user, round), time):
            found.append(VirtualContest(user, round, time, time + length_of(catalogue, round)))
            busy_until[user, round] = found[-1].closes
    return found


def with_virtual_contests(history: History, catalogue: Catalogue, contests: Iterable[VirtualContest]) -> History:
    """Say of each submission to a contest's problems, in its hours, that it was made there.

    A contest that is still running, as far as the history is known, is no evidence yet.
    """
    if not (ended := [contest for contest in contests if contest.closes <= history.known_until]):
        return history
    rows = history.submissions
    rounds, start, end = rows.round.copy(), rows.virtual_start.copy(), rows.virtual_end.copy()
    for user, round, opens, closes in ended:
        own = np.arange(*np.searchsorted(rows.user, [user, user + 1]))
        # The judge's own word on a virtual contest stands.
        own = own[(rows.time[own] >= opens) & (rows.time[own] < closes) & np.isnan(start[own])]
        own = own[np.isin(rows.problem[own], problems_by_round(catalogue)[round])]
        rounds[own], start[own], end[own] = round, opens, closes
    return replace(history, submissions=replace(rows, round=rounds, virtual_start=start, virtual_end=end))
