"""Widening the variational intervals by linear response.

Independent normal blocks are too sure of themselves: they ignore that users and problems could all be
wrong together, and they cannot bend along the ridge between skill and activity. But adding t . x to a
log-density moves its mean by Cov(x) t, and the means of a variational fit are far better than its
variances. So we tilt the fit once, let it settle, and read the variances off its movement.
"""

import copy

import numpy as np

from ojskill.data import Floats
from ojskill.model.joint.blocks import Widening
from ojskill.model.joint.inference import JointFit, Pace
from ojskill.model.joint.terms import DIFFICULTY, SKILL

_TILT = 0.3  # in posterior sd: small enough to act linearly, large beside the fit's own last movement
_ITERATIONS = range(6, 36)
_AVERAGED = 15  # the last iterations, over which momentum's swings cancel


def linear_response(joint: JointFit, rng: np.random.Generator) -> Widening:
    """Block i, of sd s_i, is tilted by 0.3 e_i / s_i with random signs e_i, and every skill by c more. Then

    factor       = mean(e_i * movement_i / s_i) / 0.3           Hutchinson's estimate of a trace
    common_skill = mean(movement of the skills) / (c * users)
    """
    watched = ((joint.users.blocks, SKILL), (joint.problems, DIFFICULTY))
    skill_sd, difficulty_sd = (np.sqrt(blocks.variance(term)) for blocks, term in watched)
    skill_signs, difficulty_signs = _balanced_signs(skill_sd, rng), _balanced_signs(difficulty_sd, rng)
    users = len(skill_sd)
    common = 1 / np.sqrt(np.sum(skill_sd**2))

    tilted = copy.deepcopy(joint)
    tilted.users.tilt[:, SKILL] = _TILT * skill_signs / skill_sd + common
    tilted.tilt[:, DIFFICULTY] = _TILT * difficulty_signs / difficulty_sd
    skill_move, difficulty_move = (-blocks.mean[:, term] for blocks, term in watched)
    for iteration in _ITERATIONS:
        tilted.step(Pace(iteration, scales=False))
        if iteration in _ITERATIONS[-_AVERAGED:]:
            skill_move += tilted.users.blocks.mean[:, SKILL] / _AVERAGED
            difficulty_move += tilted.problems.mean[:, DIFFICULTY] / _AVERAGED

    skill_factor = _factor(skill_signs, skill_move / skill_sd)
    own_share = skill_factor * np.mean(skill_sd**2) / users
    return Widening(
        skill=skill_factor,
        difficulty=_factor(difficulty_signs, difficulty_move / difficulty_sd),
        common_skill=max(float(skill_move.mean() / (common * users) - own_share), 0.0),
    )


def _balanced_signs(sd: Floats, rng: np.random.Generator) -> Floats:
    """Blocks of like sd pair off with opposite signs, so that the signs push nothing that all blocks share."""
    pairs = np.argsort(sd, kind="stable")[: len(sd) // 2 * 2].reshape(-1, 2)
    signs = np.zeros(len(sd))
    signs[pairs] = rng.choice([-1.0, 1.0], size=(len(pairs), 1)) * [1, -1]
    return signs


def _factor(signs: Floats, movement: Floats) -> float:
    """With few blocks the estimate is noisy, and a variational variance is never too large."""
    return float(np.clip(signs @ movement / (_TILT * max(int(np.count_nonzero(signs)), 1)), 1, 3))
