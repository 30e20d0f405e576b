"""A fit's contests and lessons as people know them: with a title, a series, a date and lettered problems."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from ojskill.assemble import problems_by_round
from ojskill.common.constants import NUMBERED
from ojskill.data import Ints
from ojskill.fits.fitted import Fitted
from ojskill.judges.records import Billing
from ojskill.model.contests import LONGEST_CONTEST

_LETTER = re.compile(r"_?([A-Za-z]{1,2})(\d?)")  # what follows a round's name in an id, as in abc400_a and 1900C2


class Round(NamedTuple):
    name: str  # the judge's id for it
    billing: Billing
    problems: Ints
    opens: float  # NaN if it has no date
    closes: float  # NaN unless its hours are known; `opens` may then be just the start of its year

    @property
    def time(self) -> float:
        """When it was held; NaN if only its year is known, or nothing."""
        return self.closes if np.isnan(self.closes) else self.opens


@lru_cache(maxsize=8)  # the three judges and a few fits
def rounds_of(fitted: Fitted) -> dict[str, Round]:
    """The contests by name, newest first. A bank's groups of problems that have only a number are none."""
    catalogue, titles = fitted.catalogue, {problem.contest: problem.contest_title for problem in fitted.listing}
    own = dict(zip(catalogue.contest, range(len(catalogue)), strict=True))
    closes = np.where(catalogue.ends - catalogue.released <= LONGEST_CONTEST, catalogue.ends, np.nan)
    rounds = []
    for name, problems in problems_by_round(catalogue).items():
        if not (fitted.bank_of and name.startswith(NUMBERED)):
            billing = fitted.judge.billing(name, titles.get(name, "")) if fitted.judge else Billing(name)
            at = own.get(name, problems[0])
            rounds.append(Round(name, billing, problems, float(catalogue.released[at]), float(closes[at])))
    rounds.sort(key=lambda each: (np.inf if np.isnan(each.opens) else -each.opens, in_natural_order(each.name)))
    return {each.name: each for each in rounds}


def lessons_of(fitted: Fitted) -> list[Round]:
    """The lessons of the judge's courses, and its practice sets, in their own order."""
    if not fitted.judge:
        return []
    catalogue, held = fitted.catalogue, defaultdict[Billing, list[int]](list)
    for at in np.flatnonzero((catalogue.contest == "") & ~catalogue.superseded).tolist():
        if billing := fitted.judge.lesson(catalogue.ids[at], catalogue.tags[at]):
            held[billing].append(at)
    lessons = [Round(billing.title, billing, np.array(places), np.nan, np.nan) for billing, places in held.items()]
    return sorted(lessons, key=lambda each: in_natural_order(each.name))


def lettered(fitted: Fitted, round: Round) -> tuple[Ints, list[str]]:
    """Put a round's problems in its own order, with their letters there. Where ids tell none, places give them."""
    names, ids = _other_names(fitted), fitted.catalogue.ids
    found = [_letter_in(round.name, [*names.get(ids[at], ()), ids[at]]) for at in round.problems]
    if all(found) and len(set(found)) == len(found):
        # A longer letter comes last, as Ex does after G and AA after Z.
        order = sorted(range(len(found)), key=lambda at: (len(found[at].rstrip("0123456789")), found[at]))
        return round.problems[order], [found[at] for at in order]
    problems = sorted(round.problems, key=lambda at: in_natural_order(str(ids[at])))
    return np.array(problems), list(map(letter, range(len(problems))))


def letter(place: int) -> str:
    """A, B and so on from place 0, and AA after Z."""
    rounds, last = divmod(place, len(ascii_uppercase))
    return (letter(rounds - 1) if rounds else "") + ascii_uppercase[last]


def in_natural_order(name: str) -> str:
    """A key by which ITP1_2 comes before ITP1_10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name)


def _letter_in(round: str, names: Sequence[str]) -> str:
    for name in names:
        if name[: len(round)].casefold() == round.casefold() and (rest := _LETTER.fullmatch(name, len(round))):
            return ("Ex" if rest[1] == "Ex" else rest[1].upper()) + rest[2]
    return ""


@lru_cache(maxsize=8)
def _other_names(fitted: Fitted) -> dict[str, list[str]]:
    """What else each problem is called: first as its contests showed it, and then under its twins' ids."""
    names = defaultdict(list)
    informal = fitted.judge.informal_ids(fitted.catalogue) if fitted.judge else {}
    for name, problem in [*informal.items(), *fitted.catalogue.twins.items()]:
        names[problem].append(name)
    return dict(names)
