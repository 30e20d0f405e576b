"""Variational inference for the joint model: a normal block for each user, each problem, and the shared terms.

The objective is the evidence lower bound: E[`model.log_density`] + the entropy of the blocks. Each round sets every
block's covariance to the inverse of its information, moves all the means at once by L-BFGS, in units of those
covariances, and refits the map from labels to logits.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import OptimizeResult, minimize

from ojskill.data import Floats
from ojskill.errors import ConvergenceError
from ojskill.model.joint.convergence import TOLERANCE, Convergence
from ojskill.model.joint.likelihood import NAMES, PROBLEMS, SHARED, USERS, Likelihood, standard_draws
from ojskill.model.joint.priors import LearnedPrior, MultivariateNormal, Prior
from ojskill.model.joint.scale import LabelModel, without_label
from ojskill.model.normal import Normal

MOST_ROUNDS = 200
SKILL, DIFFICULTY = NAMES[USERS].index("skill"), NAMES[PROBLEMS].index("difficulty")

_STEPS = 10  # of L-BFGS in a round; by then the covariances are out of date
# After so many rounds the information is averaged over rounds. Taken afresh, it can swing to and fro for ever where
# the data are thin, and carry the means with it.
_UNDAMPED_ROUNDS = 10
_REFITS = 10  # in a round, of the populations' sds and the label map: damped steps that cost little beside L-BFGS
_FIRST_STEP = 0.3  # root mean square, in posterior sd; from there L-BFGS finds its own lengths
_IDLE_STEP = TOLERANCE / _STEPS  # in posterior sd: a whole round of shorter steps would count as standing still
_START_SD = 0.3  # of every term, in logits, before its first information is known; only the path depends on it
_SLIGHT_STRETCH = 0.02  # in a round; it changes no chance by more than half a point in a hundred
_SLIGHT_SHIFT = 0.05  # logits in a round; even if no skill followed it, a chance would change by about a point
_FIRST_MOVE = 3.0  # typical of a first round; the progress bar runs from here to the tolerance
_SD_FLOOR = 0.1  # a change of a small part of this, in logits, matters to nobody


@dataclass
class Facet:
    """The approximate posterior of one facet: the users, the problems or the shared terms.

    Block i is Normal(mean[i], factor[i] @ factor[i]').
    """

    mean: Floats
    prior: Prior
    factor: Floats = field(init=False)
    information: Floats | float = 0.0  # from the observations and labels

    def __post_init__(self) -> None:
        precision = self.prior.at(Normal(self.mean, np.ones_like(self.mean)))[0].precision
        sd = np.minimum(np.einsum("...kk->...k", precision) ** -0.5, np.full_like(self.mean, _START_SD))
        self.factor = sd[:, :, None] * np.eye(self.mean.shape[1])

    @property
    def marginals(self) -> Normal:
        """The mean and variance of each term, as (block, term)."""
        return Normal(self.mean, np.einsum("ikm,ikm->ik", self.factor, self.factor))

    @property
    def correlation_root(self) -> Floats:
        """A square root of each block's correlation matrix."""
        return np.asarray(self.factor / np.sqrt(self.marginals.variance)[..., None])

    @property
    def current_prior(self) -> MultivariateNormal:
        """The prior, with a learned population at its best fit to the present blocks."""
        return self.prior.at(self.marginals)[0]

    @property
    def spread(self) -> Floats:
        """The sd of each term over a learned population, including the spread of the prior means."""
        mean, precision = self.current_prior
        return np.asarray(np.sqrt(1 / np.diag(precision) + np.var(np.atleast_2d(mean), axis=0)))

    def moved_by(self, steps: Floats) -> Floats:
        """Give the means after these steps, which are in units of the posterior sd and may be flattened."""
        return np.asarray(self.mean + np.einsum("ikm,im->ik", self.factor, steps.reshape(self.mean.shape)))

    def take_information(self, information: Floats, share: float) -> None:
        """Move the information by `share` of the way to this new value, and set the covariances from it.

        The covariances and a learned population depend on each other, so they are updated in turn.
        """
        self.information = share * information + (1 - share) * self.information
        for _ in range(_REFITS if isinstance(self.prior, LearnedPrior) else 1):
            self.factor = np.linalg.inv(np.linalg.cholesky(self.information + self.current_prior.precision)).mT

    def expected_log_prior(self) -> Callable[[Floats], tuple[float, Floats]]:
        """Return a function from the means to the expected log prior and its gradient.

        With P the prior's precision and C the block's covariance, each block adds

            (log |P| - (mean - prior mean)' P (mean - prior mean) - trace(P C)) / 2.

        A learned population is at its best for these blocks, so its own change adds nothing to the gradient.
        """
        variance, covariance = self.marginals.variance, self.factor @ self.factor.mT

        def at(mean: Floats) -> tuple[float, Floats]:
            (centre, precision), of_population = self.prior.at(Normal(mean, variance))
            slope = np.einsum("...km,...m->...k", precision, centre - mean)
            squares = np.sum(slope * (centre - mean)) + np.sum(precision * covariance)
            return of_population + (len(mean) * np.linalg.slogdet(precision)[1].mean() - squares) / 2, slope

        return at


@dataclass
class Approximation:
    likelihood: Likelihood
    facets: list[Facet]
    rng: np.random.Generator
    label_logits: Normal  # what its label says of each problem's difficulty; an infinite variance without one
    labels: LabelModel | None = None  # which refits `label_logits` in each round; with None they stay fixed
    tilts: list[Floats] = field(default_factory=list)  # the objective gains tilt * mean for each facet; see `response`

    def __post_init__(self) -> None:
        self._noise = [standard_draws(len(names), self.rng) for names in NAMES[:SHARED]]
        self._noise.append(np.zeros((1, len(NAMES[SHARED]))))  # the shared terms are known far better than the rest

    @property
    def difficulty(self) -> Normal:
        mean, variance = self.facets[PROBLEMS].marginals
        return Normal(mean[:, DIFFICULTY], variance[:, DIFFICULTY])

    def _offsets(self) -> list[Floats]:
        return [facet.factor @ noise.T for facet, noise in zip(self.facets, self._noise, strict=True)]

    def objective(self) -> Callable[[list[Floats]], tuple[float, list[Floats]]]:
        """Return a function from each facet's means to the evidence lower bound and its gradient."""
        offsets, variance = self._offsets(), self.difficulty.variance
        priors = [facet.expected_log_prior() for facet in self.facets]
        entropy = sum(np.log(np.einsum("ikk->ik", facet.factor)).sum() for facet in self.facets)

        def at(means: list[Floats]) -> tuple[float, list[Floats]]:
            value, slopes = self.likelihood.gradient(_draws(means, offsets))
            for prior, mean, slope in zip(priors, means, slopes, strict=True):
                of_prior, pull = prior(mean)
                value += of_prior
                slope += pull
            difficulty = Normal(means[PROBLEMS][:, DIFFICULTY], variance)
            labelled = np.flatnonzero(np.isfinite(self.label_logits.variance))
            value += _expected_log_normal(difficulty.at(labelled), self.label_logits.at(labelled))
            slopes[PROBLEMS][:, DIFFICULTY] += (self.label_logits.mean - difficulty.mean) / self.label_logits.variance
            for mean, slope, tilt in zip(means, slopes, self.tilts, strict=False):
                value += float(np.sum(tilt * mean))
                slope += tilt
            return float(value + entropy), slopes

        return at

    def update_covariances(self, rounds_done: int) -> None:
        """Set each block's covariance to the inverse of its Fisher information plus its prior precision."""
        share = 1 / max(rounds_done + 2 - _UNDAMPED_ROUNDS, 1)
        matrices = self.likelihood.information(_draws([facet.mean for facet in self.facets], self._offsets()))
        matrices[PROBLEMS][:, DIFFICULTY, DIFFICULTY] += 1 / self.label_logits.variance
        for facet, information in zip(self.facets, matrices, strict=True):
            facet.take_information(information, share)

    def update_means(self) -> float:
        """Move the means by a few steps of L-BFGS, and return the objective that they reach."""
        objective, edges = self.objective(), np.cumsum([facet.mean.size for facet in self.facets])
        blocks = len(self.facets[USERS].mean) + len(self.facets[PROBLEMS].mean)
        length, losses = _FIRST_STEP * np.sqrt(blocks), [np.inf]

        def means(point: Floats) -> list[Floats]:
            steps = zip(self.facets, np.split(length * point, edges[:-1]), strict=True)
            return [facet.moved_by(z) for facet, z in steps]

        def loss(point: Floats) -> tuple[float, Floats]:
            value, slopes = objective(means(point))
            whitened = [
                np.einsum("ikm,ik->im", facet.factor, slope) for facet, slope in zip(self.facets, slopes, strict=True)
            ]
            return -value, -length * np.concatenate(whitened, axis=None)

        def stop_if_done(intermediate_result: OptimizeResult) -> None:
            """Stop after an idle step. Near the optimum, a step of s posterior sd gains s^2 / 2 in each block."""
            losses.append(intermediate_result.fun)
            if len(losses) > _STEPS or losses[-2] - losses[-1] < blocks * _IDLE_STEP**2 / 2:
                raise StopIteration

        found = minimize(loss, np.zeros(edges[-1]), jac=True, method="L-BFGS-B", callback=stop_if_done, tol=0)
        for facet, mean in zip(self.facets, means(found.x), strict=True):
            facet.mean = mean
        return float(-found.fun)

    def _refit_labels(self) -> None:
        if self.labels is None:
            return
        rows, spread = self.labels.problems, float(self.facets[PROBLEMS].spread[DIFFICULTY])
        from_solves = without_label(self.difficulty.at(rows), self.label_logits.at(rows), spread**2)
        for _ in range(_REFITS):
            self.labels = self.labels.refit(*from_solves, spread)
        self.label_logits.mean[rows], self.label_logits.variance[rows] = self.labels.label_logits, self.labels.noise**2

    def _movement_from(self, before: Floats) -> float:
        """Give the root mean square of the difficulties' changes, each in units of its posterior sd.

        A label map follows the difficulties, so a slight stretch or shift of them all moves no problem's points.
        """
        now, variance = self.difficulty
        weight = 1 / (variance + _SD_FLOOR**2)
        if self.labels:
            centred = before - np.average(before, weights=weight)
            stretch = weight @ (now * centred) / (weight @ centred**2 + 1e-12)
            before = before * np.clip(stretch, 1 - _SLIGHT_STRETCH, 1 + _SLIGHT_STRETCH)
            before = before + np.clip(np.average(now - before, weights=weight), -_SLIGHT_SHIFT, _SLIGHT_SHIFT)
        return float(np.sqrt(np.mean(weight * (now - before) ** 2)))

    def run(self, report: Callable[[float], None]) -> Convergence:
        """Run rounds until the difficulties have stood still for two. `report` gets the progress, from 0 to 1."""
        movements, objectives = [], []
        for done in range(MOST_ROUNDS):
            before = self.difficulty.mean
            self.update_covariances(done)
            objectives.append(self.update_means())
            movements.append(self._movement_from(before))
            if len(movements) > 2 and max(movements[-2:]) < TOLERANCE:
                return Convergence(np.array(movements), np.array(objectives))
            self._refit_labels()
            report(float(np.clip(np.log(min(movements) / _FIRST_MOVE + 1e-9) / np.log(TOLERANCE / _FIRST_MOVE), 0, 1)))
        raise ConvergenceError(
            f"The joint model did not converge in {MOST_ROUNDS:,} rounds: its difficulties still move by "
            f"{movements[-1]:.2f} posterior sd in a round, and the rule is {TOLERANCE}. "
            "Try another --seed, or --model irt if the problems have labels."
        )


def _draws(means: list[Floats], offsets: list[Floats]) -> list[Floats]:
    return [mean[..., None] + offset for mean, offset in zip(means, offsets, strict=True)]


def _expected_log_normal(blocks: Normal, prior: Normal) -> float:
    squares = (blocks.mean - prior.mean) ** 2 + blocks.variance
    return float(-np.sum(np.log(prior.variance) + squares / prior.variance) / 2)
