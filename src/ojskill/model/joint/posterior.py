"""A fitted joint model, answering in label points."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from statistics import NormalDist
from typing import Any, Self

import numpy as np

from ojskill.data import Bools, Catalogue, Floats, History, Ints
from ojskill.model.diagnostics import summarise
from ojskill.model.joint import kernels
from ojskill.model.joint.blocks import Blocks, Widening, sigma_points
from ojskill.model.joint.evidence import NO_CONTEST, Layout
from ojskill.model.joint.population import Population
from ojskill.model.joint.scale import Scale
from ojskill.model.joint.terms import ACTIVITY, APPETITE, DIFFICULTY, FAME, SHOWN, SKILL, USER_TERMS
from ojskill.model.joint.users import Scorer, for_log
from ojskill.model.posterior import SUMMARY_COLUMNS, Groups, Summary
from ojskill.progress import Progress, silent

_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(24)
_WEIGHTS /= _WEIGHTS.sum()
_SUMMARY_QUANTILES = np.array([0.025, 0.25, 0.5, 0.75, 0.975])
_PAIRS_AT_ONCE = 200_000


@dataclass(frozen=True)
class Bank:
    """All of a fit but its users: what a newcomer is scored against."""

    layout: Layout
    problems: Blocks  # by catalogue position
    problem_population: Population
    user_population: Population
    coefficients: Floats
    scale: Scale
    widening: Widening

    @cached_property
    def draws(self) -> Floats:
        return self.problems[self.layout.order].draws(sigma_points(1))

    def scorer(self, history: History) -> Scorer:
        difficulty, coefficients = self.problems.mean[:, DIFFICULTY], for_log(self.coefficients, history)
        return Scorer(self.layout, difficulty, self.draws, coefficients, self.user_population)

    def extended(self, positions: Ints, catalogue: Catalogue) -> Self:
        """For a larger catalogue that holds these problems at `positions`. All the others must have labels.

        A new problem's difficulty is its label's reading, give or take the label noise, and its other terms
        are as the prior has them. It joins the contest of any older problem that shares its contest's name.
        """
        new = np.ones(len(catalogue), dtype=bool)
        new[positions] = False
        scales = np.tile(self.problem_population.scale, (len(catalogue), 1))
        scales[:, DIFFICULTY] = self.scale.label_noise
        mean, factor = np.zeros(scales.shape), scales[:, :, None] * np.eye(scales.shape[1])
        mean[new, DIFFICULTY] = self.scale.to_logits(catalogue.label[new])
        mean[positions], factor[positions] = self.problems.mean, self.problems.factor
        return replace(self, layout=self.layout.extended(positions, catalogue), problems=Blocks(mean, factor))


@dataclass(frozen=True)
class JointPosterior:
    bank: Bank
    users: Blocks
    mean_try_rate: Floats
    shown: Floats  # the coefficients of a failed try's showing, in the log that these users came from
    shared: dict[str, Floats]  # approximate draws, as (1, draw)
    movement: Floats  # at each iteration of the fit; see `inference`

    @classmethod
    def without_users(cls, bank: Bank) -> Self:
        nobody = Blocks(np.zeros((0, USER_TERMS)), np.zeros((0, USER_TERMS, USER_TERMS)))
        return cls(bank, nobody, np.zeros(0), bank.coefficients[SHOWN].astype(np.float32), {}, np.zeros(0))

    def score(self, newcomers: History, progress: Progress = silent) -> Self:
        users, try_rate = self.bank.scorer(newcomers).score(newcomers, progress)
        shown = for_log(self.bank.coefficients, newcomers)[SHOWN]
        return replace(self, users=users.rounded(), mean_try_rate=try_rate, shown=shown)

    def _spread(self, mean: Floats, variance: Floats) -> Floats:
        """The sd in logits, including the doubt about which logit belongs to which points."""
        return np.sqrt(variance + self.bank.scale.variance_at(mean))

    def quantiles(self, mean: Floats, variance: Floats, probabilities: Floats) -> Floats:
        """In points, of a level that is Normal(mean, variance) in logits."""
        z = np.array([NormalDist().inv_cdf(probability) for probability in probabilities])
        return self.bank.scale.to_points(mean[:, None] + self._spread(mean, variance)[:, None] * z)

    @cached_property
    def _skill(self) -> tuple[Floats, Floats]:
        widening, prior = self.bank.widening, self.bank.user_population.scale[SKILL] ** 2
        variance = np.minimum(widening.skill * self.users.variance(SKILL), prior) + widening.common_skill
        return self.users.mean[:, SKILL], variance

    @cached_property
    def _difficulty(self) -> tuple[Floats, Floats]:
        problems, prior = self.bank.problems, self.bank.problem_population.scale[DIFFICULTY] ** 2
        variance = np.minimum(self.bank.widening.difficulty * problems.variance(DIFFICULTY), prior)
        return problems.mean[:, DIFFICULTY], variance

    def skill(self, probabilities: Floats) -> Floats:
        return self.quantiles(*self._skill, probabilities)

    def difficulty(self, probabilities: Floats) -> Floats:
        return self.quantiles(*self._difficulty, probabilities)

    def lower_bound_only(self) -> Bools:
        """Above the hardest problem, nothing is left to fail at."""
        difficulty, variance = self._difficulty
        # A problem that nobody has met sits at the prior's mean, and says nothing of where the judge ends.
        return np.asarray(self._skill[0] + np.sqrt(self._skill[1]) > (difficulty - np.sqrt(variance)).max())

    def try_rate(self) -> Floats:
        return self.mean_try_rate

    def chance(self, users: Ints, problems: Ints) -> Floats:
        gap = self._skill[0][users] - self._difficulty[0][problems]
        return _mean_logistic(gap, self._skill[1][users] + self._difficulty[1][problems])

    def predict(self, users: Ints, problems: Ints) -> tuple[Floats, Floats]:
        chance, try_rate = np.empty(len(users)), np.empty(len(users))
        layout = self.bank.layout
        by_visit = np.lexsort((layout.contest[problems], users))
        for first in range(0, len(users), _PAIRS_AT_ONCE):
            pairs = by_visit[first : first + _PAIRS_AT_ONCE]
            user, problem = users[pairs], problems[pairs]
            chance[pairs] = self.chance(user, problem)
            present, row = np.unique(user, return_inverse=True)
            draws = np.ascontiguousarray(self.users[present].draws(sigma_points(0)[:1]).transpose(2, 0, 1))
            contest = layout.contest[problem][:, None]
            spans = np.where(contest == NO_CONTEST, 0, layout.bounds[contest + np.array([0, 1])])
            rates = np.empty(len(pairs))
            kernels.try_rates(row, layout.place[problem], spans, draws, self.bank.draws, self.shown, rates)
            try_rate[pairs] = rates
        return chance, try_rate

    def chance_curve(self, users: Ints, levels: Floats) -> Floats:
        mean, variance = self._skill
        return _mean_logistic(mean[users, None] - self.bank.scale.to_logits(levels), variance[users, None])

    def population(self, count: int, history: History) -> tuple[Floats, Floats]:
        terms = self.bank.user_population.sample(count, np.random.default_rng(0))
        real = history.select(np.arange(count if len(history) else 0) * len(history) // count)
        return self.bank.scale.to_points(terms[:, SKILL]), self.bank.scorer(real).try_rates(real, terms[: len(real)])

    def shared_draws(self) -> dict[str, Floats]:
        return self.shared

    def summaries(self, *, everything: bool) -> list[Summary]:
        rows = [Summary(name, None, summarise(draws, chains_ran=False)) for name, draws in self.shared.items()]
        if not everything:
            return rows
        try_rate = np.full((len(self.users), len(SUMMARY_COLUMNS)), np.nan)
        try_rate[:, SUMMARY_COLUMNS.index("mean")] = self.mean_try_rate
        logits, problems = Scale.linear(0, 0, 1), self.bank.problems
        rows += [
            Summary("skill", "user", _normal_summary(*self._skill, self.bank.scale)),
            Summary("activity", "user", _normal_summary(*self.users.marginal(ACTIVITY), logits)),
            Summary("appetite", "user", _normal_summary(*self.users.marginal(APPETITE), logits)),
            Summary("difficulty", "problem", _normal_summary(*self._difficulty, self.bank.scale)),
            Summary("fame", "problem", _normal_summary(*problems.marginal(FAME), logits)),
        ]
        return [*rows, Summary("try_rate", "user", try_rate)]

    def groups(self) -> Groups:
        bank = self.bank
        return {
            "posterior": {name: (("chain", "draw"), draws) for name, draws in self.shared.items()},
            "user_blocks": _block_group(self.users, "user") | {"try_rate": (("user",), self.mean_try_rate)},
            "problem_blocks": _block_group(bank.problems, "problem"),
            "layout": {field.name: (("problem",), getattr(bank.layout, field.name)) for field in fields(Layout)},
            "user_population": _record_group(bank.user_population, "term"),
            "problem_population": _record_group(bank.problem_population, "term"),
            "scale": _record_group(bank.scale, "knot"),
            "widening": _record_group(bank.widening, ""),
            "equations": {
                "coefficients": (("equation", "regressor"), bank.coefficients),
                "shown": (("regressor",), self.shown),
            },
            "convergence": {"movement": (("iteration",), self.movement)},
        }

    @classmethod
    def from_groups(cls, groups: Groups) -> Self:
        stored: dict[str, dict[str, Any]] = {
            group: {name: values if values.ndim else values.item() for name, (_, values) in variables.items()}
            for group, variables in groups.items()
        }
        users, problems = (
            Blocks(stored[group]["mean"].astype(float), stored[group]["factor"].astype(float))
            for group in ("user_blocks", "problem_blocks")
        )
        bank = Bank(
            Layout(**stored["layout"]),
            problems,
            Population(**stored["problem_population"]),
            Population(**stored["user_population"]),
            stored["equations"]["coefficients"],
            Scale(**stored["scale"]),
            Widening(**stored["widening"]),
        )
        try_rate, shown = stored["user_blocks"]["try_rate"], stored["equations"]["shown"]
        return cls(bank, users, try_rate, shown, stored["posterior"], stored["convergence"]["movement"])


def _mean_logistic(mean: Floats, variance: Floats) -> Floats:
    """E[logistic(x)] for x ~ Normal(mean, variance), by Gauss-Hermite quadrature."""
    x = mean[..., None] + np.sqrt(variance)[..., None] * _NODES
    return np.asarray(0.5 + 0.5 * np.tanh(x / 2) @ _WEIGHTS)


def _normal_summary(mean: Floats, variance: Floats, scale: Scale) -> Floats:
    """Rows of `SUMMARY_COLUMNS` for g(x), with x normal. The density of g(x) is that of x over g'(x)."""
    sd = np.sqrt(variance + scale.variance_at(mean))[:, None]
    values = scale.to_points(mean[:, None] + sd * _NODES)
    average = values @ _WEIGHTS
    spread = np.sqrt((values - average[:, None]) ** 2 @ _WEIGHTS)
    quantiles = scale.to_points(mean[:, None] + sd * [NormalDist().inv_cdf(p) for p in _SUMMARY_QUANTILES])
    z = np.linspace(-1.96, 1.96, 99)
    grid = scale.to_points(mean[:, None] + sd * z)
    peak = np.argmax(np.exp(-(z**2) / 2) / np.gradient(grid, axis=1), axis=1)
    no_chain = np.full((len(mean), 2), np.nan)
    return np.column_stack([average, spread, quantiles, grid[np.arange(len(mean)), peak], no_chain])


def _block_group(blocks: Blocks, axis: str) -> dict[str, tuple[tuple[str, ...], Floats]]:
    return {
        "mean": ((axis, "term"), blocks.mean.astype(np.float32)),
        "factor": ((axis, "term", "source"), blocks.factor.astype(np.float32)),
    }


def _record_group(record: Population | Scale | Widening, axis: str) -> dict[str, tuple[tuple[str, ...], Floats]]:
    values = {field.name: np.asarray(getattr(record, field.name)) for field in fields(record)}
    return {name: ((axis,) * value.ndim, value) for name, value in values.items()}
