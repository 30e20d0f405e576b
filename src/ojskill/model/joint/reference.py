"""The joint model's probabilities in plain NumPy. The simulator draws from them, and tests hold the kernels to them."""

import numpy as np
from scipy.special import expit

from ojskill.data import Floats
from ojskill.model.joint.terms import (
    ACTIVITY,
    APPETITE,
    CARE,
    DIFFICULTY,
    FAME,
    FIRST_TRY,
    INTERCEPT,
    PER_DIFFICULTY,
    PER_LAG,
    PER_SKILL,
    SHOWN,
    SKILL,
    STYLE,
    TASTE,
    TRAP,
)

# `user` and `problem` are vectors of terms, or stacks of them that broadcast against each other.


def chance(user: Floats, problem: Floats) -> Floats:
    return np.asarray(expit(user[..., SKILL] - problem[..., DIFFICULTY]))


def try_rate(user: Floats, problem: Floats) -> Floats:
    gap = user[..., SKILL] - problem[..., DIFFICULTY]
    ease = (gap + np.sqrt(gap**2 + 4)) / 2
    liking = np.einsum("...k,...k->...", user[..., TASTE:], problem[..., STYLE:])
    return np.asarray(expit(user[..., ACTIVITY] + problem[..., FAME] - user[..., APPETITE] * ease + liking))


def outcome_probabilities(user: Floats, problem: Floats, coefficients: Floats) -> Floats:
    """Of UNTOUCHED, SOLVED and UNSOLVED, along the first axis."""
    gap = user[..., SKILL] - problem[..., DIFFICULTY]
    shown = expit(coefficients[SHOWN, INTERCEPT] + coefficients[SHOWN, PER_SKILL] * gap)
    tried, solves = try_rate(user, problem), chance(user, problem)
    return np.stack([1 - tried * (solves + (1 - solves) * shown), tried * solves, tried * (1 - solves) * shown])


def trial_probability(user: Floats, problem: Floats, coefficients: Floats, equation: int, lag: Floats) -> Floats:
    """That a solve came at the first submission (FIRST_TRY), or a contestant solves in time (IN_CONTEST)."""
    row = coefficients[equation]
    logit = row[INTERCEPT] + row[PER_SKILL] * user[..., SKILL] - row[PER_DIFFICULTY] * problem[..., DIFFICULTY]
    personal = user[..., CARE] - problem[..., TRAP] if equation == FIRST_TRY else 0
    return np.asarray(expit(logit - row[PER_LAG] * lag + personal))
