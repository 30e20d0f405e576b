"""What every natural-gradient step needs: the kernels' arrays, the Newton step, and where users start."""

import numpy as np

from ojskill.data import Floats, History, Ints
from ojskill.model.joint import kernels
from ojskill.model.joint.blocks import Blocks
from ojskill.model.joint.evidence import cell_counts
from ojskill.model.joint.terms import (
    ACTIVITY,
    EQUATIONS,
    INTERCEPT,
    PROBLEM_TERMS,
    REGRESSORS,
    SHOWN,
    SKILL,
    USER_TERMS,
    Evidence,
)


def draws_of(blocks: Blocks, noise: Floats) -> Floats:
    """As the kernels read problems: (draw, term, block). Block i takes `noise[i % len(noise)]`."""
    draws = np.empty((noise.shape[1], blocks.mean.shape[1], len(blocks)), dtype=np.float32)
    kernels.draw_problems(blocks.mean, blocks.factor, noise, draws)
    return draws


def newton(score: Floats, information: Floats, prior_precision: Floats) -> tuple[Floats, Floats]:
    """Each block's Newton step and covariance factor, given its packed information."""
    step, factor = np.zeros(score.shape), np.zeros((*score.shape, score.shape[1]))
    score, information = (np.ascontiguousarray(array, dtype=float) for array in (score, information))
    kernels.newton(score, information, prior_precision, step, factor)
    return step, factor


def packed_size(terms: int) -> int:
    return terms * (terms + 1) // 2


def user_totals(users: int) -> tuple[Floats, Floats]:
    """Zeroed `own` arrays for `kernels.sweep`."""
    return np.zeros((users, USER_TERMS)), np.zeros((users, packed_size(USER_TERMS)))


def other_totals(problems: int) -> tuple[Floats, Floats, Floats, Floats]:
    """Zeroed `others` arrays for `kernels.sweep`."""
    return (
        np.zeros((PROBLEM_TERMS, problems), dtype=np.float32),
        np.zeros((packed_size(PROBLEM_TERMS), problems), dtype=np.float32),
        np.zeros((EQUATIONS, REGRESSORS)),
        np.zeros((EQUATIONS, packed_size(REGRESSORS))),
    )


def for_log(coefficients: Floats, *, failures: bool) -> Floats:
    """The coefficients as the kernels take them. In a log of solves alone, no failed try ever shows."""
    single = coefficients.astype(np.float32)
    if not failures:
        single[SHOWN] = 0
        single[SHOWN, INTERCEPT] = -np.inf
    return single


def batches(work: Ints, size: float) -> list[Ints]:
    """Consecutive positions, split so that each part holds about `size` of the work."""
    part = (np.cumsum(work) - work) // size
    return np.split(np.arange(len(work)), np.flatnonzero(np.diff(part)) + 1)


def user_start(history: History, evidence: Evidence, difficulty: Floats) -> Blocks:
    """Skill a little above the mean difficulty of the solves, and activity from the share solved."""
    solved = history.solved_counts()
    total = np.bincount(history.user[history.solved], difficulty[history.problem[history.solved]], len(history))
    mean = np.zeros((len(history), USER_TERMS))
    mean[:, SKILL] = total / np.maximum(solved, 1) + 2.0 * solved / (solved + 3)
    mean[:, ACTIVITY] = np.clip(np.log((solved + 0.5) / (cell_counts(evidence) + 1)) + 1.5, -6, 2)
    return Blocks(mean, np.tile(0.1 * np.eye(USER_TERMS), (len(history), 1, 1)))
