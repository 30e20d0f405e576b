"""Variational inference for the joint model, with a full-covariance normal block per user and per problem.

Each iteration averages the score and the Fisher information over fixed draws from the current blocks.
A block's covariance becomes the inverse of information plus prior precision, and its mean takes a
natural-gradient step with momentum. The priors and the label map take an EM step. Since the draws are
fixed, this is a deterministic map, and the fit is its fixed point.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ojskill.data import Floats, History, Ints
from ojskill.errors import ConvergenceError
from ojskill.model.compiled import in_parallel
from ojskill.model.joint import kernels
from ojskill.model.joint.blocks import FULL_DRAWS, Blocks, sigma_points
from ojskill.model.joint.evidence import Layout, cell_counts, gather, shows_failures
from ojskill.model.joint.population import COEFFICIENT_GUESS, COEFFICIENT_SD, Population
from ojskill.model.joint.scale import LabelModel
from ojskill.model.joint.start import problem_start
from ojskill.model.joint.steps import batches, draws_of, for_log, newton, other_totals, user_start, user_totals
from ojskill.model.joint.terms import DIFFICULTY, PROBLEM_TERMS, SHOWN, SKILL

TOLERANCE = 0.05  # of the movement over one window, in posterior sd
WINDOW = 10
MOST_ITERATIONS = 2000

# A small judge has flat directions along which the fit creeps, and its iterations are cheap. So it goes on
# towards a tighter rule, for at most so many iterations and so many evaluations of a cell.
_FINE_TOLERANCE, _FINE_ITERATIONS, _FINE_WORK = 0.015, 400, 200_000_000

_COEFFICIENT_PRECISION = np.diag(COEFFICIENT_SD**-2)

# Users and problems step at once, and both mend the same error, so each takes half a step.
_STEP, _MOMENTUM, _LONGEST_STEP = 0.5, 0.9, 0.5
_RUN_UP = 2  # the iteration at which momentum has reached one half
# Far from the answer, one pair of draws serves, and steps are longer than could ever settle.
_ROUGH_ITERATIONS, _ROUGH_STRIDE = 40, 1.5
_COVARIANCE_STEP = 0.3
_PATIENCE, _SHORTEST_STRIDE = 100, 1 / 16
_WARM_UP = 2  # iterations before the blocks say anything about their priors
_CELL_DRAWS = 2_500_000  # per iteration; a small judge spends them on more draws of each user
_VISIT_COST = 5  # of a cell in a visit, against one in the long span of loose problems
_SD_FLOOR = 0.1  # a change of a small part of this, in logits, matters to nobody


@dataclass(frozen=True)
class Pace:
    """How one iteration moves."""

    iteration: int
    stride: float = 1.0  # on every step
    scales: bool = True  # whether the priors' scales and the label map may change

    @property
    def warm(self) -> bool:
        return self.iteration > _WARM_UP

    @property
    def rough(self) -> bool:
        return self.scales and self.iteration <= _ROUGH_ITERATIONS

    @property
    def length(self) -> float:
        return _ROUGH_STRIDE if self.rough else self.stride


@dataclass
class _Momentum:
    velocity: Floats | float = 0.0

    def advance(self, mean: Floats, step: Floats, pace: Pace) -> None:
        inertia = min(_MOMENTUM, pace.iteration / (pace.iteration + _RUN_UP))
        velocity = inertia * self.velocity + _STEP * pace.length * step
        longest = _LONGEST_STEP * (2 if pace.rough else 1)
        self.velocity = velocity / np.maximum(1, np.abs(velocity).max(axis=1, keepdims=True) / longest)
        mean += self.velocity


class _UserFit:
    """Some users and their population, moving towards the fixed point."""

    def __init__(self, history: History, layout: Layout, seed: int) -> None:
        self.history, self.layout, self.failures = history, layout, shows_failures(history)
        self.evidence = gather(history, layout, failures=self.failures)
        loose = layout.loose_counts(history)
        cells = loose + _VISIT_COST * (cell_counts(self.evidence) - loose)
        self._draws = 2 * int(np.clip(_CELL_DRAWS // (2 * cells.sum() + 1), 1, FULL_DRAWS // 2))
        self._noise = sigma_points((seed, 1))
        work = (cells + 50) * self._draws
        self._batches = batches(work, np.clip(work.sum() / 4, 50_000, 1_500_000))
        self._momentum = _Momentum()
        self.fine_iterations = min(_FINE_ITERATIONS, _FINE_WORK // int(work.sum()))

    def start(self, problems: Floats, population: Population) -> None:
        self.blocks = user_start(self.history, self.evidence, problems[self.layout.place, DIFFICULTY])
        self.population = population
        self.tilt = np.zeros_like(self.blocks.mean)  # added to the score; see `response`

    def step(self, problem_draws: Floats, coefficients: Floats, pace: Pace, *, alone: bool) -> list[Floats]:
        """Move the users. Unless `alone`, return the score and information that they give to all else."""
        score, information = own = user_totals(len(self.history))
        problems, mean, factor = problem_draws.shape[2], self.blocks.mean, self.blocks.factor
        coefficients, precision = for_log(coefficients, failures=self.failures), self.population.precision
        steps, factors = np.empty_like(mean), np.empty_like(factor)
        draws = 2 if pace.rough else self._draws
        noise = np.ascontiguousarray(self._noise[:, :draws])

        def sweep(users: Ints) -> tuple[Floats, ...]:
            others, work = other_totals(0 if alone else problems), kernels.scratch(problems)
            kernels.sweep(
                self.evidence,
                users,
                mean,
                factor,
                noise,
                problem_draws,
                coefficients,
                own,
                others,
                work,
            )
            slope = score[users] / draws + self.population.score(mean[users]) + self.tilt[users]
            steps[users], factors[users] = newton(slope, information[users] / draws, precision)
            return others

        totals: list[Floats] = list(other_totals(0 if alone else problems))
        for others in in_parallel(sweep, self._batches):
            for total, part in zip(totals, others, strict=True):
                total += part
        self._momentum.advance(mean, steps, pace)
        factor += _COVARIANCE_STEP * pace.length * (factors - factor)
        if pace.warm:
            refitted = self.population.refit_users(self.blocks)
            self.population = refitted if pace.scales else replace(refitted, scale=self.population.scale)
        return [total / draws for total in totals]


class JointFit:
    """Users, problems and all that they share. Problems stand in the layout's order."""

    def __init__(self, history: History, layout: Layout, labels: Floats, seed: int, taste_scale: float = 0.5) -> None:
        self.users = _UserFit(history, layout, seed)
        mean = problem_start(history, self.users.evidence, layout)
        self.users.start(mean, Population.start_users(taste_scale))
        self.problems = Blocks(mean, np.tile(0.1 * np.eye(PROBLEM_TERMS), (len(mean), 1, 1)))
        self.population = Population.guess_problems()
        self.tilt = np.zeros_like(mean)
        self.coefficients = COEFFICIENT_GUESS.copy()
        self.labelled = np.flatnonzero(~np.isnan(labels[layout.order]))
        given = labels[layout.order[self.labelled]]
        varied = len(np.unique(given)) > 1
        self.labels = LabelModel.guess(given, self.population.scale[DIFFICULTY]) if varied else None
        self._noise = sigma_points((seed, 2))
        self._momenta = _Momentum(), _Momentum()

    def step(self, pace: Pace) -> None:
        draws = draws_of(self.problems, self._noise)
        score, information, shared_score, shared_information = self.users.step(
            draws, self.coefficients, pace, alone=False
        )
        self._step_problems(score.T, information.T, pace)
        if not self.users.failures:
            shared_score[SHOWN] = shared_information[SHOWN] = 0
        shared_score += (COEFFICIENT_GUESS - self.coefficients) @ _COEFFICIENT_PRECISION
        step, self.coefficient_factor = newton(shared_score, shared_information, _COEFFICIENT_PRECISION)
        self._momenta[1].advance(self.coefficients, step / 2, pace)

    def _step_problems(self, score: Floats, information: Floats, pace: Pace) -> None:
        mean, factor, precision = self.problems.mean, self.problems.factor, self.population.precision
        score = score + self.population.score(mean) + self.tilt
        if self.labels:
            rows, weight = self.labelled, self.labels.noise**-2
            pull = weight * (self.labels.readings - mean[rows, DIFFICULTY])
            if pace.scales:
                # A Newton step without the labels leads to what the solves alone say. Early ones can be wild.
                away = Blocks(*newton(score[rows], information[rows], precision))
                variance = away.variance(DIFFICULTY)
                reach = 3 * np.sqrt(variance)
                unlabelled = mean[rows, DIFFICULTY] + np.clip(away.mean[:, DIFFICULTY], -reach, reach)
                self.labels = self.labels.refit(unlabelled, variance, self.population.scale[DIFFICULTY], pace.stride)
            score[rows, DIFFICULTY] += pull
            information[rows, 0] += weight
        step, new_factor = newton(score, information, precision)
        self._momenta[0].advance(mean, step, pace)
        factor += _COVARIANCE_STEP * pace.length * (new_factor - factor)
        # Only differences matter to the solves, so nothing but the weak prior would hold the origin.
        origin = mean[:, DIFFICULTY].mean()
        mean[:, DIFFICULTY] -= origin
        self.users.blocks.mean[:, SKILL] -= origin
        if pace.warm and pace.scales:
            self.population = self.population.refit_problems(self.problems, len(self.users.history))

    def run(self, report: Callable[[float], None]) -> Floats:
        return _converge(
            self.step, [(self.users.blocks, SKILL), (self.problems, DIFFICULTY)], report, self.users.fine_iterations
        )

    def population_of(self, history: History, seed: int, report: Callable[[float], None]) -> _UserFit:
        """Fit other users and their own population, with the problems held still."""
        others = _UserFit(history, self.users.layout, seed)
        others.start(self.problems.mean, self.users.population)
        draws = draws_of(self.problems, self._noise)
        _converge(lambda at: others.step(draws, self.coefficients, at, alone=True), [(others.blocks, SKILL)], report, 0)
        return others


def _converge(
    step: Callable[[Pace], object],
    watched: list[tuple[Blocks, int]],
    report: Callable[[float], None],
    fine_iterations: int,
) -> Floats:
    """Step until no watched term has moved over the last window; return the movement after each iteration.

    Movement is the root mean square, over users or over problems, of the change in posterior sd. Where the
    Fisher information understates the curvature, steps circle the fixed point, so the stride is halved when
    progress stops. Movement is divided by the stride, so that slowing down cannot pass for converging.
    """
    past: deque[list[Floats]] = deque(maxlen=WINDOW)
    movements: list[float] = []
    stride, least, least_at = 1.0, np.inf, 0
    for iteration in range(1, MOST_ITERATIONS + 1):
        past.append([blocks.mean[:, term].copy() for blocks, term in watched])
        step(Pace(iteration, stride))
        squares = [
            np.mean((blocks.mean[:, term] - before) ** 2 / (blocks.variance(term) + _SD_FLOOR**2))
            for (blocks, term), before in zip(watched, past[0], strict=True)
        ]
        movements.append(float(np.sqrt(np.max(squares))) / stride)
        tolerance = _FINE_TOLERANCE if iteration < fine_iterations else TOLERANCE
        if iteration >= _ROUGH_ITERATIONS + 2 * WINDOW and max(movements[-WINDOW // 2 :]) < tolerance:
            return np.array(movements)
        if iteration >= WINDOW and movements[-1] < least:
            least, least_at = movements[-1], iteration
            report(float(np.clip(np.log(max(least, TOLERANCE) / 5) / np.log(TOLERANCE / 5), 0, 1)))
        elif iteration - least_at > _PATIENCE and stride > _SHORTEST_STRIDE:
            stride, least_at = stride / 2, iteration
    raise ConvergenceError(
        f"The joint model did not converge in {MOST_ITERATIONS:,} iterations: its estimates still move by "
        f"{movements[-1]:.2f} posterior sd in {WINDOW} iterations, and the rule is {TOLERANCE}. "
        "Try another --seed, or --model irt if the problems have labels."
    )
