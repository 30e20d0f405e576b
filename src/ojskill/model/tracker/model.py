"""The tracker: a forward filter over a grid of skills, with one factor for each thing that a person did.

Skill follows a random walk. Each event multiplies the belief by a function of gap = skill - difficulty, in logits.
A factor that rises with the gap can only raise the mean of this belief and of every later one, and a factor that
falls can only lower it. Waiting leaves the mean where it is. docs/skill.md lists the laws that follow.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from ojskill.data import Floats, Ints
from ojskill.model.tracker.diary import Diary
from ojskill.model.tracker.events import LOG_MINUTES, Kind

SKILL_STEP = 0.25  # logits between grid points: less than the sd of the best-known skills
WEEKS_A_YEAR = 365.25 / 7

# Practice can show a chance of 95% on a problem and no more, since a pasted solution looks like a champion's. Held-out
# likelihood prefers no cap; this one leaves a paster of Codeforces' easiest problems below its median.
EASIEST_GAP = 3.0
# How often a solve says nothing of skill, as when it comes from an editorial. The likelihood is flat around this.
FLUKE = 0.003
BEGINNER_SD = 1.5  # logits; wide enough to reach from the first lesson to the problems of a first contest


class Coefficients(NamedTuple):
    """The defaults above the blank line best forecast next contests on Codeforces: see scripts/learn_defaults.py."""

    drift: float = 0.533  # sd of the walk over a year
    contest_slope: float = 1.36
    contest_handicap: float = 0.735  # never learned, since it fixes where zero gap is
    contest_slip: float = 0.0633
    contest_pace_floor: float = 0.0806
    contest_pace_level: float = 5.04
    contest_pace_slope: float = 0.765
    contest_pace_spread: float = 1.11
    reach: float = 4.32
    reach_weight: float = 1.44
    pace_floor: float = 0.388
    pace_level: float = 4.52
    pace_slope: float = 0.692
    pace_spread: float = 0.754
    first_try_intercept: float = 1.89
    first_try_weight: float = 0.0562
    give_up_weight: float = 1.19

    try_share: float = 0.5  # this and the rest describe one judge, and come from its own log
    count_weight: float = 0.0
    member_mean: float = 0.0
    member_sd: float = 2.0
    beginner_mean: float = -4.0
    beginner_share: float = 0.8  # never learned: a log of experts must still start a stranger as a beginner


def contest_chance(c: Coefficients, gap: Floats) -> Floats:
    """P(solved in time | entered) = (1 - slip) * logistic(slope * (gap - handicap))."""
    return np.asarray((1 - c.contest_slip) * expit(c.contest_slope * (gap - c.contest_handicap)))


def log_factors(c: Coefficients, gap: Floats) -> Floats:
    """The log factor of each kind of event, as (kind, gap). With s = logistic, and increasing gaps:

    untouched    (1 - try_share * s(gap)) ^ count_weight          for every problem, at the start
    any solve    s(gap) ^ count_weight / untouched
    missed       1 - contest_chance
    scored       contest_chance * pace * any solve
    first try    s(gap + intercept) ^ weight if accepted, and (1 - s(...)) ^ weight if not
    gave up      (1 - s(gap - EASIEST_GAP)) ^ weight                  it tells most where the problem looked easy
    solved       (FLUKE + s(gap + reach)) ^ weight * pace * any solve

    The gap is capped at EASIEST_GAP, but in a contest's chance and pace.
    """
    factors = np.empty((Kind.COUNT, len(gap)))
    capped = np.minimum(gap, EASIEST_GAP)

    factors[Kind.UNTOUCHED] = untouched = c.count_weight * np.log1p(-c.try_share * expit(capped))
    any_solve = c.count_weight * log_expit(capped) - untouched

    chance = contest_chance(c, gap)
    pace = _log_pace(gap, c.contest_pace_floor, c.contest_pace_level, c.contest_pace_slope, c.contest_pace_spread)
    factors[Kind.MISSED] = missed = np.log1p(-chance)
    factors[Kind.SCORED : Kind.SOLVED] = _no_worse_than(missed, np.log(chance) + pace + any_solve)

    first_try = capped + c.first_try_intercept
    factors[Kind.FIRST_TRY_ACCEPTED] = c.first_try_weight * log_expit(first_try)
    factors[Kind.FIRST_TRY_FAILED] = c.first_try_weight * log_expit(-first_try)

    factors[Kind.GAVE_UP] = gave_up = c.give_up_weight * log_expit(EASIEST_GAP - capped)
    within_reach = c.reach_weight * np.log(FLUKE + expit(capped + c.reach))
    pace = _log_pace(capped, c.pace_floor, c.pace_level, c.pace_slope, c.pace_spread)
    factors[Kind.SOLVED :] = _no_worse_than(gave_up, within_reach + pace + any_solve)
    return factors


def _log_pace(gap: Floats, floor: float, level: float, slope: float, spread: float) -> Floats:
    """A row of zeros for a solve without a pace, then one for each y of `LOG_MINUTES`. Student's t, with a floor.

    Its three degrees of freedom are the fewest that leave a variance:

    pace = floor + (1 + z^2 / 3)^-2,  where z = (y - level + slope * gap) / spread
    """
    z = (LOG_MINUTES[:, None] - level + slope * gap) / spread
    return np.vstack([np.zeros_like(gap), np.log(floor + (1 + z**2 / 3) ** -2)])


def _no_worse_than(failure: Floats, solves: Floats) -> Floats:
    """Log factors of solves, with each slope raised to the failure's: being slow never costs more than failing."""
    slopes = np.maximum(np.diff(solves, prepend=solves[:, :1]), np.diff(failure, prepend=failure[0]))
    return np.asarray(np.cumsum(slopes, axis=1))


def log_new_account(c: Coefficients, skills: Floats) -> Floats:
    """A mixture of two normals: most new accounts are beginners, and the rest are like the log's members."""
    mean, sd = np.array([[c.beginner_mean], [c.member_mean]]), np.array([[BEGINNER_SD], [c.member_sd]])
    densities = np.exp(np.maximum(-(((skills - mean) / sd) ** 2) / 2, -300)) / sd
    return np.asarray(np.log(np.array([c.beginner_share, 1 - c.beginner_share]) @ densities))


def weekly_walk(c: Coefficients, size: int) -> Floats:
    """A week's transition: one step up or down, with equal chances. The ends of the grid absorb, to keep the mean."""
    moves = np.eye(size, k=1) - 2 * np.eye(size) + np.eye(size, k=-1)
    moves[[0, -1]] = 0
    return np.asarray(np.eye(size) + c.drift**2 / WEEKS_A_YEAR / (2 * SKILL_STEP**2) * moves)


def doublings(walk: Floats, longest: int) -> list[Floats]:
    """The transitions of 1, 2, 4, ... weeks, as far as a wait of `longest` needs them."""
    walks = [walk]
    while 2 ** len(walks) <= longest:
        walks.append(walks[-1] @ walks[-1])
    return walks


def wait(beliefs: Floats, weeks: Ints, walks: list[Floats]) -> Floats:
    """Each row, carried through its number of weeks by that number's binary digits."""
    beliefs = beliefs.copy()
    for digit, walk in enumerate(walks[: int(weeks.max()).bit_length()]):
        waiting = np.flatnonzero(weeks >> digit & 1)
        beliefs[waiting] = beliefs[waiting] @ walk
    return beliefs


def normalised(log_beliefs: Floats) -> Floats:
    # The floor keeps every skill possible, and the arithmetic clear of slow subnormal numbers.
    beliefs = np.exp(np.maximum(log_beliefs - log_beliefs.max(axis=-1, keepdims=True), -300))
    return np.asarray(beliefs / beliefs.sum(axis=-1, keepdims=True))


def follow(diary: Diary, start: Floats, walks: list[Floats], factors: Floats) -> Iterator[tuple[slice, Floats, Floats]]:
    """Everyone's first active week, then everyone's second, and so on: its rows, and the beliefs before and after.

    `factors` has the log factor of each column of the diary, over the grid of skills.
    """
    after = np.broadcast_to(start, (len(diary.last), len(start)))
    for rows, counts in diary.steps:
        before = wait(after[: counts.shape[0]], diary.waited[rows], walks)
        after = normalised(np.log(before) + counts @ factors)
        yield rows, before, after
