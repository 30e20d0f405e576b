"""The tracker's model: its coefficients, and what each thing that a person did says of their skill.

Skill follows a random walk. Each event has a factor, which is a function of gap = skill - difficulty, in logits.
The factors of tests bear on skill itself. Those of practice bear on a practice level, which differs from skill by an
error that belongs to the person, so that no amount of practice averages it out. `filter` puts the two together.

To add a coefficient, list it in `Coefficients` and use it. Learning and storage follow from that list.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from scipy.special import expit, log_expit, logit

from ojskill.common.constants import ATTEMPT_MINUTES, WEEK, YEAR
from ojskill.data import Floats, Ints
from ojskill.model.tracker.events import Kind

SKILL_STEP = 0.25  # logits between grid points: less than the sd of the best-known skills
WEEKS_A_YEAR = YEAR / WEEK

LOG_MINUTES = np.log(ATTEMPT_MINUTES) + 0.25 * np.arange(-19, 3)
"""The grid to which an event's log minutes are rounded. It runs from 1 minute to about 200."""

# These and `Coefficients.overstatement` bound what practice can claim, and are never learned. Nobody in a recorded
# history is following our picks, so held-out likelihood would loosen them all. Without them editorials would add up
# without end, one pasted solution would make an expert, a quick editorial would be read as speed, and easy problems
# would make a champion.
HELP, HELP_REACH = 0.15, 4.0  # how well help explains a solve above a person, and the gap at which that has halved
STUCK_MINUTES = 65.0  # the usual pace in practice levels off here below zero gap, since stuck people get help
EASIEST_GAP = 3.0  # outside contests, a history can show a chance of about 92% on a problem and no more

_LEAST_IN_TIME = 0.55  # with under a half, no insight could make the chance at zero gap a half

_EARLY_WEEKS = WEEKS_A_YEAR  # held-out contests are forecast alike with half a year
BEGINNER_SD = 1.5  # logits; wide enough to reach from the first lesson to the problems of a first contest

Link = Literal["identity", "log", "logit"]
Evidence = Literal["contests", "everything"]


def _learned(default: float, link: Link, *evidence: Evidence, prior_sd: float = 0.4) -> Any:
    """Declare a coefficient whose prior is normal around its default, on the scale of its link.

    The usual `prior_sd` lets a positive coefficient differ from that of Codeforces by a factor of about 1.5. A fit
    learns it from the kinds of `evidence` named (see `learning`). If none is, only scripts/learn_defaults.py learns it.
    """
    return field(default=default, metadata={"link": link, "evidence": evidence, "prior_sd": prior_sd})


@dataclass(frozen=True)
class Coefficients:
    """The learned defaults are the values that best forecast users' next contests on Codeforces, except for `drift`."""

    # The curve of `solved_within` comes first, so that `learning` can nudge it while it still has the filter's beliefs.
    insight_slope: float = _learned(0.781, "log", "contests")
    coding_minutes: float = _learned(3.33, "log", "contests")
    thinking_minutes: float = _learned(50.3, "log", "contests")
    speed_slope: float = _learned(0.456, "log", "contests")
    time_slope: float = _learned(2.69, "log", "contests")
    # At the same gap, harder problems take longer, by this many log minutes for each logit.
    length_slope: float = _learned(0.045, "identity", "contests", prior_sd=0.02)

    # The sd of the walk over a year. A few contests say little of it, and most logs are of learners. So the default is
    # set by hand, a little above AtCoder's 0.65. The experts of Codeforces show 0.43.
    drift: float = _learned(0.8, "log", "contests", prior_sd=0.15)

    # How much more variance the walk has at an account's start; see `walked`. Codeforces and AtCoder both gain by it.
    early_walk: float = 2.0

    form: float = _learned(0.5, "log", "contests")  # the sd of how far above or below their skill someone competes
    contest_slope: float = _learned(1.3, "log", "contests")
    contest_handicap: float = _learned(0.423, "identity", "contests")
    contest_slip: float = _learned(0.0468, "logit", "contests")
    contest_pace_floor: float = _learned(0.123, "log")
    contest_pace_level: float = _learned(4.78, "identity", "contests")
    contest_pace_slope: float = _learned(0.71, "log", "contests")
    contest_pace_spread: float = _learned(0.961, "log", "contests")

    practice_bias: float = _learned(0.0, "identity", "everything")  # a judge's usual practice level, less skill
    overstatement: float = 0.75  # the scale of practice's error above skill: about 150 points on Codeforces
    understatement: float = _learned(0.709, "log")  # and below it
    reach: float = _learned(4.83, "identity")
    reach_weight: float = _learned(12.5, "log")
    pace_floor: float = _learned(0.0914, "log")
    pace_slope: float = _learned(0.708, "log")
    pace_spread: float = _learned(0.392, "log")
    first_try_intercept: float = _learned(2.56, "identity")
    first_try_weight: float = _learned(0.293, "log")
    give_up_weight: float = _learned(1.78, "log")

    # The rest describe one judge. All but the last come from its own log.
    try_share: float = 0.5
    count_weight: float = _learned(0.0, "logit", "everything", prior_sd=2.0)
    member_mean: float = _learned(0.0, "identity", "contests", prior_sd=2.0)  # loose, since help inflates its start
    member_sd: float = _learned(2.0, "log", "contests")
    beginner_mean: float = -4.0
    beginner_share: float = 0.8  # never learned: a log of experts must still start a stranger as a beginner


CURVE = ("insight_slope", "coding_minutes", "thinking_minutes", "speed_slope", "time_slope")


def solved_within(c: Coefficients, gap: Floats, log_minutes: Floats | float) -> Floats:
    """The chance of an unaided solve within t minutes. A person must find a way, and finish in time. With s = logistic:

        s(insight + insight_slope * gap) * s(time_slope * log(t / median))
        median = coding_minutes + thinking_minutes * exp(-speed_slope * gap)

    `insight` is whatever makes this one half at zero gap and two hours, which is what skill means.
    """
    return np.asarray(_finds_a_way(c, gap) * expit(_in_time(c, gap, log_minutes)))


def _finds_a_way(c: Coefficients, gap: Floats) -> Floats:
    in_time_at_par = max(float(expit(_in_time(c, np.array(0.0), np.log(ATTEMPT_MINUTES)))), _LEAST_IN_TIME)
    return np.asarray(expit(logit(0.5 / in_time_at_par) + c.insight_slope * gap))


def _in_time(c: Coefficients, gap: Floats, log_minutes: Floats | float) -> Floats:
    median = c.coding_minutes + c.thinking_minutes * np.exp(-c.speed_slope * gap)
    return np.asarray(c.time_slope * (log_minutes - np.log(median)))


def solve_density(c: Coefficients, gap: Floats, log_minutes: Floats | float) -> Floats:
    """The derivative of `solved_within` with respect to log minutes."""
    in_time = expit(_in_time(c, gap, log_minutes))
    return np.asarray(_finds_a_way(c, gap) * c.time_slope * in_time * (1 - in_time))


def minutes_to_solve(c: Coefficients, gap: Floats, chance: Floats) -> Floats:
    """The inverse of `solved_within`: when the chance is reached. Infinite if it never is."""
    odds = logit(np.minimum(chance / _finds_a_way(c, gap), 1)) - _in_time(c, gap, np.log(ATTEMPT_MINUTES))
    return np.asarray(ATTEMPT_MINUTES * np.exp(odds / c.time_slope))


def contest_chance(c: Coefficients, gap: Floats) -> Floats:
    """P(solved in time | entered) = (1 - slip) * logistic(slope * (gap - handicap)), with the day's form in the gap."""
    return np.asarray((1 - c.contest_slip) * expit(c.contest_slope * (gap - c.contest_handicap)))


def log_untouched(c: Coefficients, gap: Floats) -> Floats:
    """A problem may be untouched because it is too hard: (1 - try_share * logistic(gap)) ^ count_weight."""
    return np.asarray(c.count_weight * np.log(1 - c.try_share + c.try_share * expit(-np.minimum(gap, EASIEST_GAP))))


def log_factors(c: Coefficients, gap: Floats) -> Floats:
    """Tabulate the log factor of every event, as (kind, minutes, gap). The gaps must be increasing.

    The first row of minutes is for events whose minutes are unknown, and the rest follow `LOG_MINUTES`.
    With s = logistic, the factors are:

    counted         s(gap) ^ count_weight / untouched
    solved          (HELP / (1 + (min(gap, 0) / HELP_REACH)^2) + s(gap + reach) ^ weight) * pace
    first try       s(gap + intercept) ^ weight if accepted, and (1 - s(...)) ^ weight if not
    left unsolved   (1 - s(gap - EASIEST_GAP)) ^ weight, which tells most where the problem looked easy
    missed          1 - contest_chance
    scored          contest_chance * pace
    homework        s(gap) if done, and 1 - s(gap) if not
    attempt failed  1 - solved_within(its minutes)
    attempt solved  solve_density(its minutes), or solved_within(two hours) if they are unknown

    The gap is capped at EASIEST_GAP, except in contests and homework.
    """
    factors = np.zeros((len(Kind), 1 + len(LOG_MINUTES), len(gap)))
    capped, log_minutes = np.minimum(gap, EASIEST_GAP), LOG_MINUTES[:, None]

    factors[Kind.COUNTED] = c.count_weight * log_expit(capped) - log_untouched(c, gap)
    factors[Kind.FIRST_TRY_ACCEPTED] = c.first_try_weight * log_expit(capped + c.first_try_intercept)
    factors[Kind.FIRST_TRY_FAILED] = c.first_try_weight * log_expit(-capped - c.first_try_intercept)
    factors[Kind.LEFT_UNSOLVED] = left = c.give_up_weight * log_expit(EASIEST_GAP - capped)
    ease = np.logaddexp(0, 2 * capped) / 2  # a smooth max(gap, 0)
    usual = np.log(STUCK_MINUTES) - c.pace_slope * ease
    with_help = HELP / (1 + (np.minimum(gap, 0) / HELP_REACH) ** 2)
    within_reach = np.log(with_help + expit(capped + c.reach) ** c.reach_weight)
    factors[Kind.SOLVED] = _no_worse_than(left, within_reach + _log_pace(usual, c.pace_floor, c.pace_spread))

    chance, usual = contest_chance(c, gap), c.contest_pace_level - c.contest_pace_slope * gap
    pace = _log_pace(usual, c.contest_pace_floor, c.contest_pace_spread)
    factors[Kind.MISSED] = missed = np.log1p(-chance)
    factors[Kind.SCORED] = _no_worse_than(missed, np.log(chance) + pace)

    factors[Kind.HOMEWORK_DONE], factors[Kind.HOMEWORK_MISSED] = log_expit(gap), log_expit(-gap)

    chance = solved_within(c, capped, np.log(ATTEMPT_MINUTES))
    factors[Kind.ATTEMPT_FAILED] = np.log1p(-np.vstack([chance, solved_within(c, capped, log_minutes)]))
    solves = np.log(np.vstack([chance, solve_density(c, capped, log_minutes)]))
    factors[Kind.ATTEMPT_SOLVED] = _no_worse_than(np.log1p(-chance), solves)
    return factors


def _log_pace(usual: Floats, floor: float, spread: float) -> Floats:
    """The log factors of pace: a row of zeros for a solve without one, then a row for each y of `LOG_MINUTES`.

    The factor is Student's t plus a floor, which allows for breaks and pasted code. It has three degrees of freedom,
    the fewest that leave a finite variance:

    pace = floor + (1 + z^2 / 3)^-2,  where z = (y - usual log minutes) / spread
    """
    z = (LOG_MINUTES[:, None] - usual) / spread
    return np.vstack([np.zeros_like(usual), np.log(floor + (1 + z**2 / 3) ** -2)])


def _no_worse_than(failure: Floats, solves: Floats) -> Floats:
    """Raise the slope of each solve's log factor to at least the failure's, so that slowness never costs more."""
    slopes = np.maximum(np.diff(solves, prepend=solves[:, :1]), np.diff(failure, prepend=failure[0]))
    return np.asarray(np.cumsum(slopes, axis=1))


def practice_error(c: Coefficients, skills: Floats) -> Floats:
    """The density of practice level - skill - bias, as (practice level, skill). It is an asymmetric Laplace:

        exp(-error / overstatement) above zero, and exp(error / understatement) below

    It is log-concave, so whatever raises the practice level raises skill too. And however sure practice is, it tilts
    the log belief about skill by at most 1 / overstatement for each logit.
    """
    error = skills[:, None] - skills - c.practice_bias
    density = np.exp(np.maximum(-np.where(error > 0, error / c.overstatement, -error / c.understatement), -300))
    return np.asarray(density / density.sum(axis=0))


def new_account(c: Coefficients, skills: Floats, untouched: Floats) -> Floats:
    """The prior of a new account's skill. It mixes two normals: one for beginners, and one for the log's members.

    `untouched` is the likelihood of each skill, given that no problem has been touched. It shapes each part, but
    not their shares, or being new would count twice as a sign of a beginner.
    """
    mean, sd = np.array([[c.beginner_mean], [c.member_mean]]), np.array([[BEGINNER_SD], [c.member_sd]])
    parts = np.exp(np.maximum(-(((skills - mean) / sd) ** 2) / 2, -300)) * untouched
    return np.asarray(np.array([c.beginner_share, 1 - c.beginner_share]) / parts.sum(axis=1) @ parts)


def weekly_walk(c: Coefficients, size: int) -> Floats:
    """A week's transition: one step up or down, with equal chances. The ends of the grid absorb, to keep the mean."""
    moves = np.eye(size, k=1) - 2 * np.eye(size) + np.eye(size, k=-1)
    moves[[0, -1]] = 0
    # With a chance above one third for each step, a week would no longer keep beliefs in their order.
    return np.asarray(np.eye(size) + min(c.drift**2 / WEEKS_A_YEAR / (2 * SKILL_STEP**2), 1 / 3) * moves)


def walked(c: Coefficients, age: Ints) -> Ints:
    """How many ordinary weeks of the walk an account has been through at an age in weeks. Newcomers change fastest:

    d walked / d age = 1 + early_walk * exp(-age / a year)
    """
    return age - np.rint(c.early_walk * _EARLY_WEEKS * np.expm1(-age / _EARLY_WEEKS)).astype(np.int64)


def contest_form(c: Coefficients, skills: Floats) -> Floats:
    """The density of the level at which someone competes in a week, as (level, skill). It is normal around the skill.

    A contest's results share it, so they say less than as many results on different days would.
    """
    density = np.exp(np.maximum(-(((skills[:, None] - skills) / c.form) ** 2) / 2, -300))
    return np.asarray(density / density.sum(axis=0))
