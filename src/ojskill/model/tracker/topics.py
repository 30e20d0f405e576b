"""How far above or below their skill people are on each topic.

An offset adds to the skill on problems with that tag. Each contest result and each pace gives a score u, the
derivative of its log likelihood with respect to skill, and an information i. With U and I the sums over a user's
problems of one tag, after taking out what all their problems share, U / I reads the offset with variance 1 / I.

Most apparent strengths are noise, but now and then someone has never learned a topic. So the prior has heavy tails:

    offset ~ (1 - RARE_SHARE) Normal(0, sd^2) + RARE_SHARE Normal(0, RARE_SD^2)

Each tag has an sd of its own, learned from how well its readings repeat.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit, logit, ndtr

from ojskill.data import Floats, Ints, Texts
from ojskill.model.normal import Normal
from ojskill.model.tracker import forecasts
from ojskill.model.tracker.events import Events, Kind, week_of
from ojskill.model.tracker.model import Coefficients

# The prior of a tag's sd, in logits: about the median over Codeforces' tags. Its square is uncertain by as much.
USUAL_SD = 0.15
_LEAST_SD = 0.05  # no data can show that a topic makes no difference at all
# The sd is set by hand, at some 500 points. The share is the largest power of ten at which offsets improve the
# likelihood of later contests on Codeforces. At 0.01 they made it worse, since chance streaks passed for gaps.
RARE_SHARE, RARE_SD = 1e-6, 2.5

_SLIGHT_STEP = 0.2  # logits; over less than this, the scores are as good as linear
_MOST_STEPS = 12  # of about a logit each, which is enough for three glaring offsets
_HALVINGS = 24  # of the range in which a quantile is sought


@dataclass(frozen=True)
class Tags:
    names: Texts
    of_problem: sparse.csr_array  # (problem, tag)

    @classmethod
    def of(cls, tags: Texts, is_topic: Callable[[str], bool] = bool) -> Self:
        each = pd.Series(tags, dtype=object).str.split("|").explode().reset_index().drop_duplicates()
        each = each[each[0].isin([name for name in each[0].unique() if name and is_topic(name)])]
        tag, names = pd.factorize(each[0], sort=True)
        matrix = sparse.csr_array((np.ones(len(tag)), (each["index"].to_numpy(), tag)), (len(tags), len(names)))
        return cls(np.asarray(names, dtype=object), matrix)

    def totals(self, user: Ints, problem: Ints, values: Floats, users: int) -> Floats:
        """The sum of the values for each user and tag."""
        by_problem = sparse.csr_array((values, (user, problem)), (users, self.of_problem.shape[0]))
        return np.asarray((by_problem @ self.of_problem).toarray())


class Offsets(NamedTuple):
    """The posterior of each tag's offset from a user's other problems, as (user, tag), in logits."""

    usual: Floats  # the mean and variance if it is of the usual size, on a last axis
    rare: Floats  # and if it is a rare one
    rarity: Floats  # the probability that it is
    share: Floats  # of the user's information that the tag holds; NaN for a user without any

    @classmethod
    def given(cls, score: Floats, information: Floats, share: Floats, sds: Floats) -> Self:
        """Under the prior Normal(0, sd^2), the posterior has variance v = 1 / (I + 1 / sd^2) and mean v U.

        The log evidence for that prior is (v U^2 + log(v / sd^2)) / 2.
        """
        parts, evidence = [], []
        for sd in (sds, RARE_SD):
            variance = 1 / (information + 1 / np.square(sd))
            parts.append(np.stack([variance * score, variance], axis=-1))
            evidence.append((variance * score**2 + np.log(variance / np.square(sd))) / 2)
        return cls(parts[0], parts[1], expit(logit(RARE_SHARE) + evidence[1] - evidence[0]), share)

    @property
    def mean(self) -> Floats:
        return np.asarray((1 - self.rarity) * self.usual[..., 0] + self.rarity * self.rare[..., 0])

    def from_skill(self, probabilities: Floats) -> Floats:
        """Quantiles of how far each tag lies from the skill, as (user, tag, probability). They are found by bisection.

        The skill has taken up the tag's share of its offset, so the rest is left.
        """
        mean, variance = np.moveaxis(np.array([self.usual, self.rare])[..., None, :], -1, 0)
        weight = np.array([1 - self.rarity, self.rarity])[..., None]
        found, reach = np.zeros((*self.share.shape, len(probabilities))), np.abs(mean).max(axis=0) + 4 * RARE_SD
        for halving in range(1, _HALVINGS):
            below = (weight * ndtr((found - mean) / np.sqrt(variance))).sum(axis=0)
            found += np.where(below < probabilities, reach, -reach) / 2**halving
        return np.asarray(found * (1 - self.share[..., None]))


def shifts(tags: Tags, offsets: Floats, share: Floats, user: Ints, problem: Ints) -> Floats:
    """What the offsets add to the skill for each pair. Over the problems that gave a user's skill, they add nothing.

    shift = sum over tags of offset * (1 if the problem has the tag - the tag's share)
    """
    pair, tag = tags.of_problem[problem].nonzero()
    return np.asarray(np.bincount(pair, offsets[user[pair], tag], len(user)) - np.nansum(offsets * share, axis=1)[user])


@dataclass(frozen=True)
class Residuals:
    """An entry for each contest result and each pace."""

    user: Ints
    problem: Ints
    week: Ints
    score: Floats
    information: Floats

    def sums(self, tags: Tags, users: int, weight: Floats) -> tuple[Floats, Floats, Floats]:
        """Return U and I, net of the user's overall skill, and each tag's share w. All are as (user, tag).

        A tag that holds a share w of a user's information loses w of their total score, and w of its own information.
        """
        parts = weight * self.score, weight * self.information
        score, information = (tags.totals(self.user, self.problem, part, users) for part in parts)
        all_score, all_information = (np.bincount(self.user, part, users)[:, None] for part in parts)
        share = np.divide(information, all_information, out=np.zeros_like(information), where=all_information > 0)
        return score - share * all_score, information * (1 - share), np.where(all_information > 0, share, np.nan)

    def repeats(self, tags: Tags, users: int) -> Floats:
        """Sum U_odd * U_even and I_odd * I_even over the users, for odd and even weeks, as (product, tag)."""
        odd, even = (np.array(self.sums(tags, users, (self.week % 2 == half).astype(float))[:2]) for half in (0, 1))
        return np.asarray((odd * even).sum(axis=1))


def offsets_of(
    residuals_at: Callable[[Floats], Residuals], events: Events, tags: Tags, users: int, sds: Mapping[str, float]
) -> Offsets:
    """Estimate the offsets by Fisher scoring. `residuals_at` takes what is added to the gap of each event.

    A large offset lies beyond where the scores are linear, and it shows in every tag that often comes with its own. So
    each step takes up only the offset of each user that would move most, and the scores are then found again.
    """
    usual_sds, taken = np.array([sds.get(name, USUAL_SD) for name in tags.names]), np.zeros((users, len(tags.names)))
    residuals = residuals_at(np.zeros(len(events)))
    score, information, share = residuals.sums(tags, users, np.ones(len(residuals.user)))
    for _ in range(_MOST_STEPS):
        offsets = Offsets.given(score + information * taken, information, share, usual_sds)
        step = offsets.mean - taken
        moving = (np.abs(step) > _SLIGHT_STEP) & (np.arange(len(tags.names)) == np.abs(step).argmax(axis=1)[:, None])
        if not moving.any():
            break
        taken += step * moving
        residuals = residuals_at(shifts(tags, taken, share, events.user, events.problem))
        score, information = residuals.sums(tags, users, np.ones(len(residuals.user)))[:2]
    return offsets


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
