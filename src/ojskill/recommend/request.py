"""What a user asks for."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ojskill.common.constants import ATTEMPT_MINUTES
from ojskill.common.options import LEVELS
from ojskill.data import Floats
from ojskill.errors import InputError

BAND = 0.15
"""How far a pick's chance may lie from its target."""

_LADDER_REACH = 0.3
_LADDER_ENDS = (0.05, 0.95)


@dataclass(frozen=True, kw_only=True)
class Request:
    chance: float | None = LEVELS["moderate"]  # None has no band; `selection.ranked` then gives the order
    minutes: float = ATTEMPT_MINUTES  # that the chance allows for a solve
    count: int = 10
    seed: int = 0
    tags: Sequence[str] = ()  # a pick has all of these
    without_tags: Sequence[str] = ()  # and none of these
    skip: Sequence[int] = ()  # positions in the catalogue
    held_back: Sequence[int] = ()  # positions too: those of a virtual contest that is running
    only: Sequence[int] | None = None  # positions too; picks come from these alone
    review: bool = False  # only problems that are due for review
    until: float | None = None  # Unix seconds; problems released later are left out
    least_chance: float = 0.0  # of a problem to upsolve
    retry: bool = False  # only problems that were submitted to but not solved
    solved_before: float | None = None  # Unix seconds; earlier solves may be offered again
    ladder: bool = False
    team: bool = False  # aim at the chance that anyone solves a problem, and not at the members' mean
    upsolve: bool = False  # only problems of contests that a member entered
    untouched: bool = False  # only problems that no member has submitted to
    since: float | None = None  # Unix seconds; only problems released from then on
    fill: bool = False  # complete a short list with the nearest problems outside the band

    def __post_init__(self) -> None:
        if self.chance is not None and not 0 < self.chance < 1:
            raise InputError(f"The chance to aim at is {self.chance}. Give one between 0 and 1, such as 0.6.")
        if self.count < 1:
            raise InputError(f"The number of picks is {self.count}. Ask for at least 1.")
        if self.seed < 0:
            raise InputError(f"The seed is {self.seed}. Give a whole number from 0 up.")
        if self.untouched and (self.retry or self.review or self.solved_before is not None):
            other = "--retry" if self.retry else "--review" if self.review else "--solved-before"
            raise InputError(f"{other} is for problems with a submission, and --untouched for those without. Drop one.")

    @property
    def names_its_problems(self) -> bool:
        """Whether the picks come from a list that is given, or that the users' own past makes."""
        return self.only is not None or self.upsolve or self.retry or self.review


def targets(chance: float, count: int, *, ladder: bool) -> Floats:
    """The chance that each pick aims at. On a ladder they fall evenly from 0.3 above `chance` to 0.3 below."""
    if not ladder or count == 1:
        return np.full(count, chance)
    top, bottom = np.clip([chance + _LADDER_REACH, chance - _LADDER_REACH], *_LADDER_ENDS)
    return np.asarray(np.linspace(top, bottom, count))
