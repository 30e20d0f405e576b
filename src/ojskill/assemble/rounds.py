"""Which rounds held each problem, as the tables and the judges' ids tell it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ojskill.data import ROUND_SEPARATOR, Catalogue, Ints, Texts
from ojskill.judges import JUDGES


@lru_cache(maxsize=65_536)  # a bank's ids are read again for each table that is joined to it
def round_in_id(problem: str) -> str:
    """The round that an id such as 602C or arc090_a is named after, on any judge; or ""."""
    for judge in JUDGES.values():
        if name := judge.round_in_id(problem):
            return name
    return ""


def with_rounds(catalogue: Catalogue) -> Catalogue:
    """Settle the rounds of a catalogue whose contests or twins have changed."""
    named = {contest for contest in set(catalogue.contest) if any(judge.is_round(contest) for judge in JUDGES.values())}
    entries = zip(catalogue.ids, catalogue.contest, strict=True)
    elsewhere = [name for name, contest in entries if contest in named and round_in_id(name) != contest]
    # Any other id says no more than its entry's contest does.
    telling = {*elsewhere, *catalogue.twins, *catalogue.twins.values(), *catalogue.held_by}
    others = defaultdict[str, dict[str, None]](dict)
    for name, held in _rounds_by_id(catalogue, sorted(telling)).items():
        if contest := catalogue.contest[at := catalogue.index[name]]:
            others[catalogue.ids[at]].update((each, None) for each in held if each != contest)
    return replace(catalogue, other_rounds={name: tuple(rounds) for name, rounds in others.items() if rounds})


def rounds_told_by(ids: Texts, positions: Ints, catalogue: Catalogue) -> Texts:
    """Give the round that each id singles out, among several that share the problem at its position; or else ""."""
    shared = [
        name for name, at in zip(ids, positions, strict=True) if at >= 0 and ROUND_SEPARATOR in catalogue.rounds[at]
    ]
    told = {name: held[0] for name, held in _rounds_by_id(catalogue, shared).items() if len(held) == 1}
    return np.array([told.get(name, "") for name in ids], dtype=object)


def _rounds_by_id(catalogue: Catalogue, ids: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Give the rounds that held a problem under each of these ids. A problem in no contest is left out.

    Where the tables do not say, an id's own round is taken, but only if the problem's contest is named in the same
    way. A club that borrows 602C for its "week 1" has not held round 602.
    """
    contest_of = dict(zip(catalogue.ids, catalogue.contest, strict=True))
    named_by_a_twin = {main for twin, main in catalogue.twins.items() if round_in_id(twin) == contest_of[main]}
    rounds = {}
    for name in ids:
        entry = name if name in contest_of else catalogue.twins.get(name, "")
        if not (contest := contest_of.get(entry)):
            continue
        own, held = round_in_id(name), catalogue.held_by.get(name, ())
        if not held and own and (entry in named_by_a_twin or round_in_id(entry) == contest):
            held = (own,)
        elif not held and name == entry:
            held = (contest,)
        if own not in held and any(judge.is_round(own) and judge.is_round(contest) for judge in JUDGES.values()):
            held = (*held, own)
        rounds[name] = held
    return rounds
