"""Which rounds held each problem. Parallel rounds, such as two divisions or an ABC and an ARC, share some."""

import re

import numpy as np

from ojskill.data import Catalogue, Texts

SEPARATOR = "\x1f"  # ASCII's unit separator, since a contest's name may hold any printable character

_CODEFORCES_ID = re.compile(r"(\d+)[A-Z][A-Z\d]*")
_ATCODER_ROUND = re.compile(r"a[brg]c\d+")


def round_in_id(problem: str) -> str:
    """The round that an id such as 602C or arc090_a is named after, or ""."""
    if lettered := _CODEFORCES_ID.fullmatch(problem):
        return lettered[1]
    stem = problem.partition("_")[0]
    return stem if _ATCODER_ROUND.fullmatch(stem) else ""


def rounds_by_id(catalogue: Catalogue) -> dict[str, tuple[str, ...]]:
    """The rounds that held a problem under each of its ids. A problem in no contest is left out.

    Where the tables do not say, an id's own round is taken, but only if the problem's contest is named in the same
    way. A club that borrows 602C for its "week 1" has not held round 602.
    """
    contest_of = dict(zip(catalogue.ids, catalogue.contest, strict=True))
    entry_of = {**catalogue.twins, **{name: name for name in contest_of}}
    named_by_an_id = {entry for name, entry in entry_of.items() if round_in_id(name) == contest_of[entry]}
    rounds = {}
    for name, entry in entry_of.items():
        if not (contest := contest_of[entry]):
            continue
        own, held = round_in_id(name), catalogue.held_by.get(name, ())
        if not held and own and entry in named_by_an_id:
            held = (own,)
        elif not held and name == entry:
            held = (contest,)
        if _ATCODER_ROUND.fullmatch(own) and _ATCODER_ROUND.fullmatch(contest) and own not in held:
            held = (*held, own)
        rounds[name] = held
    return rounds


def rounds_of(catalogue: Catalogue, *, twins_joined: bool = False) -> Texts:
    """Each entry's rounds, joined by `SEPARATOR`, with its own contest first.

    Twins that were fitted as two entries each keep to their own round, unless `twins_joined`.
    """
    rounds = {name: [contest] for name, contest in zip(catalogue.ids, catalogue.contest, strict=True) if contest}
    for name, held in sorted(rounds_by_id(catalogue).items()):
        if name in rounds:
            rounds[name] += held
        if name in catalogue.twins and (twins_joined or name not in rounds):
            rounds.get(catalogue.twins[name], []).extend(held)
    return np.array([SEPARATOR.join(dict.fromkeys(rounds.get(name, ()))) for name in catalogue.ids], dtype=object)
