"""Widening the variational intervals by linear response.

Independent normal blocks are too sure of themselves: they ignore that users and problems could all be wrong together.
But adding t . x to a log density moves its mean by Cov(x) t, and the means of a variational fit are far better than
its variances. So the fit is tilted, left to settle, and the variances are read off its movement.
"""

from copy import copy

import numpy as np

from ojskill.data import Floats
from ojskill.model.joint.inference import DIFFICULTY, SKILL, Approximation
from ojskill.model.joint.likelihood import PROBLEMS, USERS

_TILT = 0.4  # in posterior sd: large beside the fit's own last movement, while 1 is no longer linear
_WIDEST = 3.0  # with few problems the estimate is noisy, and against exact MCMC the factor is near 1.5


def linear_response(fitted: Approximation) -> tuple[float, float]:
    """Return a factor for the difficulties' variances, and the variance of a shift of all skills against them.

    Problem i, of sd s_i, is tilted by e_i / s_i with random signs e_i, and each of the n skills by c. Then

    factor = mean(e_i * movement_i / s_i)             Hutchinson's estimate of a trace
    shift  = mean(movement of the skills) / (c * n), less what their own variances explain
    """
    sd, skill_variance = np.sqrt(fitted.difficulty.variance), fitted.facets[USERS].marginals.variance[:, SKILL]
    signs, push = _balanced_signs(sd, fitted.rng), _TILT / np.sqrt(skill_variance.sum())
    tilts = [np.zeros_like(facet.mean) for facet in fitted.facets]
    tilts[USERS][:, SKILL] = push
    tilts[PROBLEMS][:, DIFFICULTY] = _TILT * signs / sd - push * len(skill_variance) / len(sd)
    # Half the difference between opposite tilts is free of whatever way the fit still had to go.
    up, down = (_settled(fitted, [way * tilt for tilt in tilts]) for way in (1, -1))
    moved = (up.difficulty.mean - down.difficulty.mean) / 2
    factor = signs @ (moved / sd) / (_TILT * max(int(np.count_nonzero(signs)), 1))
    shift = np.mean(up.facets[USERS].mean[:, SKILL] - down.facets[USERS].mean[:, SKILL]) / 2 - moved.mean()
    return float(np.clip(factor, 1, _WIDEST)), max(float(shift / push - skill_variance.mean()) / len(skill_variance), 0)


def _settled(fitted: Approximation, tilts: list[Floats]) -> Approximation:
    tilted = copy(fitted)
    tilted.facets, tilted.tilts = [copy(facet) for facet in fitted.facets], tilts
    tilted.update_means()
    return tilted


def _balanced_signs(sd: Floats, rng: np.random.Generator) -> Floats:
    """Draw opposite signs for pairs of blocks with a similar sd, so that the tilt moves nothing that all share."""
    pairs = np.argsort(sd, kind="stable")[: len(sd) // 2 * 2].reshape(-1, 2)
    signs = np.zeros(len(sd))
    signs[pairs] = rng.choice([-1.0, 1.0], size=(len(pairs), 1)) * [1, -1]
    return signs
