"""Users given the problems. Members and newcomers alike get their final estimates here."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ojskill.data import Floats, History, Ints
from ojskill.model.compiled import in_parallel
from ojskill.model.joint import kernels
from ojskill.model.joint.blocks import Blocks, newton, sigma_points
from ojskill.model.joint.evidence import Layout, cell_counts, gather, shows_failures
from ojskill.model.joint.population import Population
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
from ojskill.progress import Progress

_BATCH_CELLS = 250_000  # about a third of a second's work
_SETTLED = 0.05  # a step in skill shorter than this many posterior sd ends a user's fit
_MOST_STEPS = 40
_ROUGH_STEPS = 4  # far from the answer, one pair of draws serves


def packed_size(terms: int) -> int:
    return terms * (terms + 1) // 2


def user_totals(users: int) -> tuple[Floats, Floats, Floats]:
    """Zeroed `own` arrays for `kernels.sweep`."""
    return np.zeros((users, USER_TERMS)), np.zeros((users, packed_size(USER_TERMS))), np.zeros(users)


def other_totals(problems: int) -> tuple[Floats, Floats, Floats, Floats]:
    """Zeroed `others` arrays for `kernels.sweep`."""
    return (
        np.zeros((PROBLEM_TERMS, problems), dtype=np.float32),
        np.zeros((packed_size(PROBLEM_TERMS), problems), dtype=np.float32),
        np.zeros((EQUATIONS, REGRESSORS)),
        np.zeros((EQUATIONS, packed_size(REGRESSORS))),
    )


def for_log(coefficients: Floats, history: History) -> Floats:
    """The coefficients as the kernels take them. In a log of solves alone, no failed try ever shows."""
    single = coefficients.astype(np.float32)
    if not shows_failures(history):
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


@dataclass(frozen=True)
class Scorer:
    """Fits each user's block on its own, by natural-gradient steps over the same fixed draws for all."""

    layout: Layout
    difficulty: Floats  # by catalogue position
    problem_draws: Floats
    coefficients: Floats
    population: Population

    def score(self, history: History, progress: Progress) -> tuple[Blocks, Floats]:
        """Each user's block, and mean try rate over the cells that count."""
        done = []
        for part in self._parts(history):
            done.append(part)
            progress("Scoring users", sum(len(rates) for _, rates in done) / max(len(history), 1))
        means, factors, rates = zip(*((blocks.mean, blocks.factor, rate) for blocks, rate in done), strict=True)
        return Blocks(np.concatenate(means), np.concatenate(factors)), np.concatenate(rates)

    def try_rates(self, history: History, terms: Floats) -> Floats:
        """The mean try rates of users with exactly these terms, over the cells that count in `history`."""
        own, certain = user_totals(len(history)), np.zeros((*terms.shape, USER_TERMS))
        kernels.sweep(
            gather(history, self.layout), np.arange(len(history)), terms, certain, sigma_points(0)[:1, :2].copy(),
            self.problem_draws, self.coefficients, own, other_totals(0), kernels.scratch(len(self.difficulty)),
        )  # fmt: skip
        return own[2][~np.isnan(own[2])]

    def _parts(self, history: History) -> Iterator[tuple[Blocks, Floats]]:
        work = self.layout.loose_counts(history) + 10 * np.diff(history.start) + 200
        return in_parallel(lambda users: self._settle(history.select(users)), batches(work, _BATCH_CELLS))

    def _settle(self, history: History) -> tuple[Blocks, Floats]:
        evidence = gather(history, self.layout)
        users = user_start(history, evidence, self.difficulty)
        score, information, try_rate = own = user_totals(len(history))
        noise, work, no_others = sigma_points(0)[:1], kernels.scratch(len(self.difficulty)), other_totals(0)
        precision = self.population.precision
        moving = np.arange(len(history))
        stride, last_step = np.ones(len(history)), np.zeros_like(users.mean)
        for iteration in range(_MOST_STEPS):
            rough = iteration < _ROUGH_STEPS
            draws = 2 if rough else noise.shape[1]
            score[moving], information[moving] = 0, 0
            kernels.sweep(
                evidence, moving, users.mean, users.factor, np.ascontiguousarray(noise[:, :draws]),
                self.problem_draws[:draws], self.coefficients, own, no_others, work,
            )  # fmt: skip
            slope = score[moving] / draws + self.population.score(users.mean[moving])
            step, factor = newton(slope, information[moving] / draws, precision)
            overshot = np.einsum("ik,ik->i", slope, last_step[moving]) < 0
            stride[moving] = np.where(overshot, 0.7 * stride[moving], np.minimum(1.2 * stride[moving], 1.0))
            last_step[moving] = step * (stride[moving] / np.maximum(1, np.abs(step).max(axis=1) / 1.5))[:, None]
            users.mean[moving] += last_step[moving]
            reshaped = np.abs(factor - users.factor[moving])[:, SKILL].max(axis=1)
            users.factor[moving] += 0.7 * (factor - users.factor[moving])
            if not rough:
                sd = np.linalg.norm(factor[:, SKILL], axis=1)
                length = np.sqrt(np.einsum("ik,ik->i", slope, step) / USER_TERMS)
                moving = moving[np.maximum(length, np.maximum(np.abs(step[:, SKILL]), reshaped) / sd) > _SETTLED]
                if not len(moving):
                    break
        # No cell counts for someone who has opened no contest on a judge of contests alone.
        return users, np.where(np.isnan(try_rate), 1 / (1 + np.exp(-users.mean[:, ACTIVITY])), try_rate)
