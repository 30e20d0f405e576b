"""No sequel comes before its first part, such as the start of its lesson or its easy version."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from ojskill.data import Bools, Ints
from ojskill.recommend import filters
from ojskill.recommend.candidates import NO_FIRST_PART, Candidates, once_per_group
from ojskill.recommend.request import Request

_FORMALITY = 0.9  # a first part with this chance has nothing to teach, and need not be done


@once_per_group
def _formalities(candidates: Candidates, users: Ints, minutes: float) -> Ints:
    assert candidates.first_parts is not None
    parts = np.setdiff1d(candidates.first_parts, [NO_FIRST_PART])
    return np.asarray(parts[candidates.chances(users, parts, minutes).mean(axis=0) >= _FORMALITY])


@dataclass(frozen=True)
class Sequels:
    first: Ints  # for each problem, the part that has yet to come before it, or NO_FIRST_PART

    @classmethod
    def of(cls, candidates: Candidates, users: Ints, request: Request, rules: filters.Rules) -> Self:
        """A first part that is solved, skipped or a formality holds nothing up. Nor does any in a given list."""
        first = candidates.first_parts
        if first is None or request.names_its_problems:
            return cls(np.full(len(candidates.offered), NO_FIRST_PART))
        sequels = cls(first).after(np.flatnonzero(rules[filters.SOLVED] | rules[filters.SKIPPED]))
        return sequels.after(_formalities(candidates, users, request.minutes))

    def after(self, done: Ints) -> Self:
        """What still has to come first, once these problems have."""
        return type(self)(np.where(np.isin(self.first, done), NO_FIRST_PART, self.first))

    def among(self, problems: Ints) -> Self:
        """Keep only the first parts that are among these problems."""
        return type(self)(np.where(np.isin(self.first, problems), self.first, NO_FIRST_PART))

    def reachable(self, pool: Bools) -> Bools:
        """Keep those of the pool whose earlier parts are all in it too."""
        while (stranded := pool & ~np.append(pool, True)[self.first]).any():
            pool = pool & ~stranded
        return pool

    def ordered(self, problems: Iterable[int]) -> Ints:
        """Put each problem's earlier parts before it, and list none twice."""
        listed: dict[int, None] = {}
        for problem in problems:
            parts = [problem]
            while self.first[parts[-1]] != NO_FIRST_PART:
                parts.append(self.first[parts[-1]])
            listed |= dict.fromkeys(reversed(parts))
        return np.array(list(listed), dtype=int)
