"""Learning the tracker's coefficients from a log.

Where there are contests, the coefficients maximise the likelihood of each contest result given the user's earlier
weeks alone. How much an untouched problem says is first taken from the joint model, which knows who tries what.
The gradient comes from running the filter backwards once.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse
from scipy.special import expit, logit

from ojskill.data import Bools, Floats, Ints
from ojskill.model.parallel import in_parallel
from ojskill.model.tracker import model
from ojskill.model.tracker.events import Kind
from ojskill.model.tracker.model import Coefficients
from ojskill.model.tracker.replay import GAPS, LEVEL_STEP, Normal, Replay, levels_of, log_start

_COUNTING = ("try_share", "count_weight")
_NEVER_LEARNED = ("contest_handicap", "beginner_mean", "beginner_share")
_SHARES = ("contest_slip", *_COUNTING)  # learned as logits; all that are not these or `_SIGNED`, as logarithms
_SIGNED = ("contest_pace_level", "reach", "pace_level", "first_try_intercept", "member_mean")

# Priors are normal around the starting values. A judge may well differ from Codeforces by a half in a coefficient,
# and by orders of magnitude in how much its users try.
PRIOR_SD, _COUNTING_PRIOR_SD = 0.4, 2.0
_FARTHEST = 4.0  # prior sd that a coefficient may move
_FASTEST_DRIFT = 1.4  # beyond this, one week's walk would no longer keep beliefs in order
ITERATIONS = 20  # a budget of some seconds; the search starts from the defaults, so it has little way to go
_NUDGE = 1e-6  # for finite differences of the small tables


class Tables(NamedTuple):
    """All that depends on the coefficients; or the derivatives of a log likelihood with respect to it."""

    factors: Floats
    log_start: Floats
    walk: Floats
    contest_chance: Floats  # as (level, skill)


class Marks(NamedTuple):
    """A log likelihood, and its derivatives."""

    value: float
    before: Floats  # with respect to the belief before each row of the diary
    after: Floats
    contest_chance: Floats


@dataclass(frozen=True)
class Lesson:
    """Users to replay, and what their beliefs are marked against: the `teacher`'s skills, or else their contests."""

    replay: Replay
    difficulty: Floats
    teacher: Normal | None = None
    asked: Bools | bool = True  # which events, if they are contest results, are to be forecast

    def from_practice(self) -> "Lesson":
        """With no contest as evidence, and only those to forecast that came after some practice."""
        diary, events, kind = self.replay.diary, self.replay.events, self.replay.cells[:, 0] // len(GAPS)
        practice = sparse.diags_array(((kind < Kind.MISSED) | (kind >= Kind.SOLVED)).astype(float))
        began = np.full(len(diary.last), len(diary.user))
        np.minimum.at(began, events.user[events.kind == Kind.SOLVED], diary.row[events.kind == Kind.SOLVED])
        replay = replace(self.replay, diary=replace(diary, counts=diary.counts @ practice))
        return replace(self, replay=replay, asked=diary.row > began[events.user])

    @cached_property
    def _trials(self) -> tuple[Ints, Ints, Ints]:
        """The positions of the contest results, their distinct levels of difficulty, and each one's among those."""
        trials = np.flatnonzero(self.replay.events.in_contest & self.asked)
        return trials, *np.unique(levels_of(self.difficulty)[self.replay.events.problem[trials]], return_inverse=True)

    def tables(self, c: Coefficients) -> Tables:
        skills = self.replay.skills
        return Tables(
            model.log_factors(c, GAPS),
            log_start(c, skills, self.difficulty),
            model.weekly_walk(c, len(skills)),
            model.contest_chance(c, skills - LEVEL_STEP * self._trials[1][:, None]),
        )

    def _mark_contests(self, before: Floats, chance: Floats) -> Marks:
        """The sum over results of log P(result), where P(solved) = sum over skills of belief * contest chance."""
        trials, _, level = self._trials
        row, scored = self.replay.diary.row[trials], self.replay.events.kind[trials] == Kind.SCORED
        solves = (before @ chance.T)[row, level]
        probability = np.where(scored, solves, 1 - solves)
        slopes = sparse.csr_array((np.where(scored, 1, -1) / probability, (row, level)), (len(before), len(chance)))
        return Marks(np.log(probability).sum(), slopes @ chance, np.zeros_like(before), slopes.T @ before)

    def _mark_skills(self, after: Floats, teacher: Normal, chance: Floats) -> Marks:
        """The sum over users of E[log Normal(skill; mean, variance)], with the skill drawn from the teacher's."""
        last, skills = self.replay.diary.last, self.replay.skills
        mean, variance = Normal.of(after[last], skills)
        squares = (teacher.mean - mean) ** 2 + teacher.variance
        by_mean, by_variance = (teacher.mean - mean) / variance, (squares / variance - 1) / (2 * variance)
        slopes = np.zeros_like(after)
        slopes[last] = np.outer(by_mean - 2 * mean * by_variance, skills) + np.outer(by_variance, skills**2)
        return Marks(-np.sum(np.log(variance) + squares / variance) / 2, np.zeros_like(after), slopes, 0 * chance)

    def likelihood(self, c: Coefficients) -> tuple[float, Tables]:
        """The log likelihood, and its derivatives with respect to `tables(c)`."""
        tables, diary = self.tables(c), self.replay.diary
        start = model.normalised(tables.log_start)
        before, after = np.empty((2, len(diary.user), len(start)))
        for rows, *beliefs in self.replay.beliefs(c, start):
            before[rows], after[rows] = beliefs
        if self.teacher is None:
            marks = self._mark_contests(before, tables.contest_chance)
        else:
            marks = self._mark_skills(after, self.teacher, tables.contest_chance)

        by_before, by_after, by_evidence = marks.before, marks.after, np.empty_like(after)
        carried: Floats = np.zeros((0, len(start)))
        backwards = [walk.T for walk in self.replay.walks(c)]
        for rows, _ in reversed(diary.steps):
            by_after[rows][: len(carried)] += carried
            by_evidence[rows] = _through_normalising(after[rows], by_after[rows])
            by_before[rows] += by_evidence[rows] / before[rows]
            carried = model.wait(by_before[rows], diary.waited[rows], backwards)

        by_factors = np.zeros_like(tables.factors)
        np.add.at(by_factors.reshape(-1), self.replay.cells, diary.counts.T @ by_evidence)
        # d(b W^n) = n (b W^n) W^-1 dW. The exact inverse would spread rounding errors, and 2 - W is very near it.
        by_walk = (2 * np.eye(len(start)) - tables.walk).T @ (before.T * diary.waited) @ by_before
        by_start = _through_normalising(start, carried.sum(axis=0))
        return marks.value, Tables(by_factors, by_start, by_walk, marks.contest_chance)

    def gradient(self, c: Coefficients, nudged: Sequence[Coefficients]) -> tuple[float, Floats]:
        """The log likelihood at `c`, and its first-order change on the way to each of `nudged`."""
        value, slopes = self.likelihood(c)
        here = self.tables(c)
        changes = [
            sum(np.vdot(slope, new - old) for slope, new, old in zip(slopes, self.tables(there), here, strict=True))
            for there in nudged
        ]
        return value, np.array(changes)


def _through_normalising(beliefs: Floats, slopes: Floats) -> Floats:
    """Derivatives with respect to log beliefs, from those with respect to the normalised beliefs."""
    return np.asarray(beliefs * (slopes - (slopes * beliefs).sum(axis=-1, keepdims=True)))


def counting_from(lesson: Lesson, c: Coefficients) -> Coefficients:
    """With the two coefficients of untouched problems that bring the tracker nearest to the lesson's teacher.

    The share tried is at least solves / sum of chances. Below that, solves would be counted and untouched problems
    not, which rewards volume.
    """
    assert lesson.teacher is not None
    chances = np.sum(expit(lesson.teacher.mean[:, None] - lesson.difficulty))
    least = np.clip(lesson.replay.events.is_solve.sum() / chances, 1e-4, 0.99)
    guess = c._replace(try_share=float(least), count_weight=0.05)  # between a class's weight and a large judge's
    return _climb([lesson], guess, dict.fromkeys(_COUNTING, _COUNTING_PRIOR_SD), ITERATIONS)


def from_contests(
    lesson: Lesson, c: Coefficients, *, prior_sd: float = PRIOR_SD, iterations: int = ITERATIONS
) -> Coefficients:
    """Each contest is forecast twice, once from practice alone, or contests would drown what practice teaches.

    Contestants start as members here. Started as beginners, they would seem to improve very fast.
    """
    priors = {name: prior_sd for name in c._fields if name not in _NEVER_LEARNED}
    priors["count_weight"] = _COUNTING_PRIOR_SD
    learned = _climb([lesson, lesson.from_practice()], c._replace(beginner_share=0), priors, iterations)
    return learned._replace(beginner_share=c.beginner_share)


def _moved(name: str, value: float, step: float) -> float:
    if name in _SHARES:
        return float(expit(logit(value) + step))
    return float(value + step if name in _SIGNED else value * np.exp(step))


def _climb(lessons: list[Lesson], start: Coefficients, prior_sd: dict[str, float], iterations: int) -> Coefficients:
    """The posterior mode, sought in units of each coefficient's prior sd."""

    def at(point: Floats) -> Coefficients:
        steps = zip(prior_sd.items(), point, strict=True)
        return start._replace(**{name: _moved(name, getattr(start, name), sd * z) for (name, sd), z in steps})

    def loss(point: Floats) -> tuple[float, Floats]:
        nudged = [at(there) for there in point + _NUDGE * np.eye(len(point))]
        values, changes = zip(*in_parallel(lambda lesson: lesson.gradient(at(point), nudged), lessons), strict=True)
        return float(point @ point / 2 - sum(values)), point - np.sum(changes, axis=0) / _NUDGE

    limits = dict.fromkeys(prior_sd, (-_FARTHEST, _FARTHEST)) | {"try_share": (0.0, _FARTHEST)}
    if "drift" in limits:
        limits["drift"] = -_FARTHEST, min(np.log(_FASTEST_DRIFT / start.drift) / prior_sd["drift"], _FARTHEST)
    return at(_minimum(loss, optimize.Bounds(*np.array(list(limits.values())).T), iterations))


def _minimum(loss: Callable[[Floats], tuple[float, Floats]], bounds: optimize.Bounds, iterations: int) -> Floats:
    """From zero. L-BFGS-B's first step is the gradient itself, so the loss is scaled to make that step short."""
    origin = np.zeros(len(bounds.ub))
    size = 2 * max(float(np.linalg.norm(loss(origin)[1])), 1.0)

    def scaled(point: Floats) -> tuple[float, Floats]:
        value, slopes = loss(point)
        return value / size, slopes / size

    found = optimize.minimize(
        scaled,
        origin,
        jac=True,
        method="L-BFGS-B",
        bounds=bounds,
        options={"maxiter": iterations, "maxcor": iterations, "gtol": 0.1 / size},
    )
    return found.x
