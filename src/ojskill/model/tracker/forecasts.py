"""What follows from a skill: the chance of a solve, at home or in a contest, and the minutes that it takes."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, logit

from ojskill.common.constants import YEAR
from ojskill.data import Floats, Ints
from ojskill.model.normal import Normal
from ojskill.model.tracker.events import Events, Kind
from ojskill.model.tracker.model import Coefficients, solve_density, solved_within
from ojskill.model.tracker.spells import Spells

# A problem's or a user's own mean of log minutes counts fully after about this many solves: the variance of one
# solve (0.8^2 on Codeforces) over the variance between problems or users (0.25^2).
_PACE_SHRINKAGE = 10
_BACKFITS = 5  # rounds of fitting users and problems in turn; a length is shrunk, so it need not be exact
_FEWEST_PACES = 30  # for the four coefficients of `lengths`
_LENGTH_SD = 0.25  # of a length's error, given the paces alone. Held-out spells are forecast alike from 0.15 to 0.3
_SCORING_STEPS = 3  # from there, which leave little to gain
_HALVINGS = 12  # of the range in which a median is sought, which leaves it within a tenth of a percent
_LONGEST_RANGE = 7.0  # of log minutes: from the longest time that can be asked for down to half a minute
# How fast a contest result stops telling what labels mean. Held-out seasons of Codeforces choose about this, both for
# the weights with which the line is fitted and for its fading afterwards.
_LABEL_HALF_LIFE = YEAR / 4
# The prior sds of the offset, the slope's excess over 1, and the yearly trend are about the sizes on Codeforces.
_LABEL_PRIOR_SD = np.array([0.3, 0.1, 0.2])


def mean_chance(c: Coefficients, gap: Normal, log_minutes: Floats) -> Floats:
    """The chance of an unaided solve within the time allowed, averaged over the distribution of the gap."""
    return gap.expectation(lambda gaps: solved_within(c, gaps, log_minutes[..., None]))


def median_log_minutes(c: Coefficients, gap: Normal, log_within: Floats) -> Floats:
    """Find by bisection the median of the solves in the time allowed, where `mean_chance` is half its final value."""
    half, found = mean_chance(c, gap, log_within) / 2, log_within - _LONGEST_RANGE / 2
    for step in _LONGEST_RANGE / 2 ** np.arange(2, 2 + _HALVINGS):
        found = found + np.where(mean_chance(c, gap, found) < half, step, -step)
    return found


def spell_log_likelihood(c: Coefficients, spells: Spells, gap: Normal, log_duration: Floats) -> Floats:
    """The log density of each finished spell's log minutes, and the log chance that another went unfinished."""
    log_minutes = np.log(np.minimum(spells.minutes, spells.allowed)) - log_duration[spells.problem]
    done, found = np.isfinite(spells.minutes), np.empty(len(log_minutes))
    found[done] = gap.at(done).expectation(lambda gaps: solve_density(c, gaps, log_minutes[done, None]))
    found[~done] = 1 - mean_chance(c, gap.at(~done), log_minutes[~done])
    return np.log(found)


def _damping(c: Coefficients, variance: Floats) -> Floats:
    """E[logistic(x)] is close to logistic(mean * damping), with damping = (1 + pi * Var(x) / 8)^-1/2.

    The day's form adds to the gap's `variance`.
    """
    return np.asarray((1 + np.pi / 8 * c.contest_slope**2 * (variance + c.form**2)) ** -0.5)


def mean_contest_chance(c: Coefficients, gap: Normal) -> Floats:
    log_odds = c.contest_slope * (gap.mean - c.contest_handicap) * _damping(c, gap.variance)
    return np.asarray((1 - c.contest_slip) * expit(log_odds))


def contest_level(c: Coefficients, skill: Normal) -> Floats:
    """The difficulty at which `mean_contest_chance` is one half; NaN if it never gets there."""
    log_odds = logit(0.5 / (1 - c.contest_slip)) / _damping(c, skill.variance)
    return np.asarray(skill.mean - c.contest_handicap - log_odds / c.contest_slope)


class LabelLine(NamedTuple):
    """How hard a problem known by its label alone is for someone who was rated on the log's problems.

    It is offset + slope * the label in logits. The offset holds how far labels have drifted from the log's scale, and
    how much contestants improve before they meet such a problem.
    """

    offset: float = 0.0
    slope: float = 1.0
    until: float = -np.inf  # the time of the last result that it was fitted to

    def applied(self, label: Floats, rated_at: Floats) -> Floats:
        """Give each label's difficulty for a person whose skill is as of `rated_at`.

        After `until`, people are rated on such labels themselves, so their skill takes up the drift and the line fades:

            label + (offset + (slope - 1) * label) * 2^(-time since `until` / half-life)
        """
        share = np.nan_to_num(2 ** (-np.maximum(rated_at - self.until, 0) / _LABEL_HALF_LIFE))
        return np.asarray(label + share * (self.offset + (self.slope - 1) * label))

    @classmethod
    def fit(cls, c: Coefficients, trials: Events, skill: Normal, label: Normal) -> Self:
        """Fit the line to contest results, given each one's `skill` some time before it and its `label` in logits.

        What a label means drifts over the years. So recent contests weigh more, and a trend takes up the rest.
        """
        from scipy.optimize import minimize

        if not len(trials):
            return cls()
        age = trials.time.max() - trials.time
        weight, design = 2 ** (-age / _LABEL_HALF_LIFE), np.column_stack([np.ones_like(age), label.mean, -age / YEAR])
        scored, variance = trials.kind == Kind.SCORED, skill.variance + label.variance

        def loss(z: Floats) -> float:
            gap = skill.mean - label.mean - design @ (z * _LABEL_PRIOR_SD)
            chance = mean_contest_chance(c, Normal(gap, variance))
            return float(z @ z / 2 - weight @ np.log(np.where(scored, chance, 1 - chance))) / len(trials)

        offset, excess, _ = minimize(loss, np.zeros(3), tol=1e-7).x * _LABEL_PRIOR_SD
        return cls(float(offset), float(1 + excess), float(trials.time.max()))


def _shrunk_means(group: Ints, values: Floats, groups: int) -> Floats:
    return np.bincount(group, values, groups) / (np.bincount(group, minlength=groups) + _PACE_SHRINKAGE)


def lengths(paced: Events, difficulty: Floats) -> Floats:
    """How much longer each problem takes than others as hard. It needs no skills, so the tracker can use it.

    log minutes = a + b * difficulty + c * difficulty^2 + d * in contest + the user's mean that year + length
    """
    length: Floats = np.zeros(len(difficulty))
    if len(paced) < _FEWEST_PACES:
        return length
    year = ((paced.time - paced.time.min()) // YEAR).astype(np.int64)
    seasons, season = np.unique(paced.user * (year.max() + 1) + year, return_inverse=True)
    design = np.column_stack([np.vander(difficulty[paced.problem], 3), paced.in_contest])
    projection, log_minutes = np.linalg.pinv(design.T @ design) @ design.T, np.log(paced.minutes)
    personal = np.zeros(len(paced))
    for _ in range(_BACKFITS):
        rest = log_minutes - design @ (projection @ (log_minutes - personal))
        personal = (np.bincount(season, rest - length[paced.problem], len(seasons)) / np.bincount(season))[season]
        length = _shrunk_means(paced.problem, rest - personal, len(difficulty))
    return length


def length_errors(c: Coefficients, spells: Spells, gap: Normal, log_duration: Floats) -> Floats:
    """How much longer each problem took than `log_duration` says, given the gap of each of its spells.

    Paces show only those who finished, and cannot compare problems whose solvers never meet. Spells do both.
    This is Fisher scoring for the posterior mode. A finished spell's information is that of a logistic's location,
    time_slope^2 / 3, and an unfinished one's is taken as its squared score.
    """
    error, nudge, problems = np.zeros(len(log_duration)), 1e-4, len(log_duration)
    for _ in range(_SCORING_STEPS):
        here, there = (spell_log_likelihood(c, spells, gap, log_duration + error + by) for by in (0, nudge))
        score = (there - here) / nudge
        information = np.where(np.isfinite(spells.minutes), c.time_slope**2 / 3, score**2)
        slope = np.bincount(spells.problem, score, problems) - error / _LENGTH_SD**2
        error += slope / (np.bincount(spells.problem, information, problems) + _LENGTH_SD**-2)
    return error
