"""One person's list for one sitting. It opens with a likely solve, holds what is due, and ends with a stretch.

Easier problems keep people going and harder ones teach more, so the list has both. Nothing shows what chances are best.
"""

from dataclasses import replace
from typing import Literal

import numpy as np

from ojskill.common.constants import DAY
from ojskill.data import Bools, Ints
from ojskill.recommend import filters, review, selection
from ojskill.recommend.band import Bands
from ojskill.recommend.candidates import Candidates
from ojskill.recommend.request import BAND, Request

Kind = Literal["upsolve", "review", "new"]

WARM_UP, MIDDLE, STRETCH = 0.85, 0.55, 0.3  # the chances that new problems aim at
FEWEST = 3

_TRIVIAL = 0.95  # above this chance, a problem is too easy to warm up on
_MOST_OF_A_KIND = 2  # of reviews, and of problems to upsolve, so that a backlog never fills the sitting
_FRESH_CONTEST = 14 * DAY  # after which a contest's problems are forgotten, and no more urgent than any others
_WORTH_UPSOLVING = STRETCH - BAND  # a day's list holds nothing harder than its stretch may be


def days_list(candidates: Candidates, user: int, request: Request) -> tuple[Ints, list[Kind]]:
    """Choose the problems, in the order in which to do them, and say what kind each is."""
    users = np.array([user])
    # Without a chance to aim at, the filters leave in the problems that are resting after a failure.
    bands = selection.bands_of(candidates, users, replace(request, chance=None, count=1))
    setbacks, entered = review.setbacks(candidates, users), filters.last_entered(candidates, users)
    unmarked = bands.allowed & ~candidates.flagged(setbacks.problem)

    due = setbacks.due[:0] if request.untouched else selection.ranked(candidates, users, replace(request, review=True))
    reviews = due[:_MOST_OF_A_KIND]
    is_fresh = entered > candidates.now(user) - _FRESH_CONTEST
    left_over = np.flatnonzero(unmarked & is_fresh & (bands.chance >= _WORTH_UPSOLVING))
    upsolves = left_over[np.lexsort((-bands.chance[left_over], -entered[left_over]))][:_MOST_OF_A_KIND]

    rested = unmarked & ~filters.resting(candidates, users)
    new: list[int] = []

    def add(target: float, preferred: Bools) -> None:
        taken = np.array([*reviews, *upsolves, *new], dtype=int)
        left = replace(bands, sequels=bands.sequels.after(taken))
        new.extend(
            _nearest(left, target, [pool & ~candidates.flagged(taken) for pool in (preferred, unmarked, bands.allowed)])
        )

    add(WARM_UP, rested & ~np.isfinite(entered) & (bands.chance < _TRIVIAL))
    has_stretch = (bands.chance[upsolves] <= STRETCH + BAND).any()
    for _ in range(FEWEST - len(reviews) - len(upsolves) - len(new) - (not has_stretch)):
        add(MIDDLE, rested)
    if not has_stretch:
        add(STRETCH, rested)

    rest = np.array([*new, *upsolves], dtype=int)
    rest = bands.sequels.among(rest).ordered(rest[np.argsort(-bands.chance[rest], kind="stable")])
    problems = np.concatenate([rest[:1], reviews, rest[1:]])
    return problems, ["review" if at in due else "upsolve" if np.isfinite(entered[at]) else "new" for at in problems]


def _nearest(bands: Bands, target: float, pools: list[Bools]) -> Ints:
    """Draw one problem in the band from the first pool. Failing that, take the nearest from the others in turn."""
    if len(drawn := replace(bands, allowed=pools[0]).draw(target)):
        return drawn
    found = (replace(bands, allowed=pool).nearest(target, drawn, 1) for pool in pools[1:])
    return next((each for each in found if len(each)), drawn)
