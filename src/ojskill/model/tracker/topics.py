"""How far above or below their skill people are on each topic.

An offset adds to the skill on problems with that tag. Each contest result and each pace gives a score u, the
derivative of its log likelihood with respect to skill, and an information i. With U and I the sums over a user's
problems of one tag, after taking out what all their problems share:

    offset ~ Normal(U / (I + 1 / sd^2), variance 1 / (I + 1 / sd^2))

Most apparent strengths are noise, so each tag has an sd of its own, learned from how well they repeat.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from ojskill.data import Floats, Ints, Texts
from ojskill.model.normal import Normal
from ojskill.model.tracker import forecasts
from ojskill.model.tracker.events import Events, Kind, week_of
from ojskill.model.tracker.model import Coefficients

# The prior of a tag's sd, in logits: about the median over Codeforces' tags. Its square is uncertain by as much.
USUAL_SD = 0.15
_LEAST_SD = 0.05  # no data can show that a topic makes no difference at all


@dataclass(frozen=True)
class Tags:
    names: Texts
    of_problem: sparse.csr_array  # (problem, tag)

    @classmethod
    def of(cls, tags: Texts) -> Self:
        each = pd.Series(tags, dtype=object).str.split("|").explode().reset_index().drop_duplicates()
        each = each[each[0] != ""]
        tag, names = pd.factorize(each[0], sort=True)
        matrix = sparse.csr_array((np.ones(len(tag)), (each["index"].to_numpy(), tag)), (len(tags), len(names)))
        return cls(np.asarray(names, dtype=object), matrix)

    def totals(self, user: Ints, problem: Ints, values: Floats, users: int) -> Floats:
        """The sum of the values for each user and tag."""
        by_problem = sparse.csr_array((values, (user, problem)), (users, self.of_problem.shape[0]))
        return np.asarray((by_problem @ self.of_problem).toarray())


@dataclass(frozen=True)
class Residuals:
    """An entry for each contest result and each pace."""

    user: Ints
    problem: Ints
    week: Ints
    score: Floats
    information: Floats

    def _sums(self, tags: Tags, users: int, weight: Floats) -> tuple[Floats, Floats]:
        """Return U and I, as (user, tag), net of the user's overall skill.

        A tag that holds a share w of a user's information loses w of their total score, and w of its own information.
        """
        parts = weight * self.score, weight * self.information
        score, information = (tags.totals(self.user, self.problem, part, users) for part in parts)
        all_score, all_information = (np.bincount(self.user, part, users)[:, None] for part in parts)
        share = np.divide(information, all_information, out=np.zeros_like(information), where=all_information > 0)
        return score - share * all_score, information * (1 - share)

    def repeats(self, tags: Tags, users: int) -> Floats:
        """Sum U_odd * U_even and I_odd * I_even over the users, for odd and even weeks, as (product, tag)."""
        odd, even = (np.array(self._sums(tags, users, (self.week % 2 == half).astype(float))) for half in (0, 1))
        return np.asarray((odd * even).sum(axis=1))

    def offsets(self, tags: Tags, users: int, sds: Mapping[str, float]) -> Normal:
        """The posterior of each offset, as (user, tag), in logits; NaN for a user without any residual."""
        score, information = self._sums(tags, users, np.ones(len(self.user)))
        variance = 1 / (information + np.array([sds.get(name, USUAL_SD) for name in tags.names]) ** -2)
        variance[np.bincount(self.user, minlength=users) == 0] = np.nan
        return Normal(score * variance, variance)


def sds_of(tags: Tags, repeats: Floats) -> dict[str, float]:
    """Estimate each tag's sd by the method of moments, shrunk towards `USUAL_SD`.

    The scores of odd and even weeks share the offset alone, so E[U_odd * U_even] = sd^2 * I_odd * I_even.
    """
    products, weight = repeats
    # With no offsets, the variance of a product is its weight. That makes the total weight a precision.
    square = (products + USUAL_SD**-2) / (weight + USUAL_SD**-4)
    return dict(zip(tags.names, np.sqrt(np.maximum(square, _LEAST_SD**2)), strict=True))


def residuals_of(c: Coefficients, events: Events, gap: Normal, log_duration: Floats, users: int) -> Residuals:
    """Find the score and information of each contest result and each pace. `gap` is that of each event, in its week.

    With p a contest result's probability and p' its slope in skill, the score is (scored - p) p' / (p (1 - p)).
    For a pace, it is -b * residual / variance, where b is the fall in log minutes for each logit of gap.
    """
    trials, at, nudge = events[events.in_contest], gap.at(events.in_contest), 1e-4
    chance = forecasts.mean_contest_chance(c, at)
    slope = (forecasts.mean_contest_chance(c, at._replace(mean=at.mean + nudge)) - chance) / nudge
    weight = slope / (chance * (1 - chance))

    # Log minutes follow a logistic distribution on the curve of `solved_within`, and this is its variance.
    fall, variance = c.speed_slope, np.pi**2 / 3 / c.time_slope**2
    paced = events[events.paced]
    log_minutes = np.log(paced.minutes) - log_duration[paced.problem]
    slower = _pace_residuals(paced, log_minutes, gap.mean[events.paced], users)
    both = Events.joined(trials, paced)
    return Residuals(
        both.user,
        both.problem,
        week_of(both.time).astype(np.int64),
        score=np.append(weight * ((trials.kind == Kind.SCORED) - chance), -fall * slower / variance),
        information=np.append(weight * slope, np.full(len(paced), fall**2 / variance)),
    )


def _pace_residuals(paced: Events, log_minutes: Floats, gap: Floats, users: int) -> Floats:
    """The residuals of log minutes regressed on the gap. A user has one line for contests, and one for the rest."""
    line = 2 * paced.user + paced.in_contest

    def totals(values: Floats) -> Floats:
        return np.bincount(line, values, 2 * users).astype(float)[line]

    count = totals(np.ones(len(line)))
    gap, log_minutes = gap - totals(gap) / count, log_minutes - totals(log_minutes) / count
    return np.asarray(log_minutes - gap * totals(gap * log_minutes) / np.maximum(totals(gap**2), 1e-12))
