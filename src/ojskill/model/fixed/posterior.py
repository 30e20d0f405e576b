"""A fitted fixed-label model: its draws, and all that is read from them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import betaincinv

from ojskill.common.constants import ATTEMPT_MINUTES
from ojskill.common.wording import counted
from ojskill.data import Bools, Floats, History, Ints
from ojskill.model.diagnostics import summarise
from ojskill.model.fixed.newcomers import DRAWS_PER_GRID, draw_newcomers, even_shares, skill_distribution
from ojskill.model.fixed.specification import (
    ALPHA,
    BETA,
    LOCATION,
    SCALE,
    STEEPNESS,
    Model,
    advantage_for,
    chance,
    count_solves,
    shared_names,
    steepness,
)
from ojskill.model.groups import Groups, plain
from ojskill.model.posterior import SUMMARY_COLUMNS, Summary

_GRIDS = 32  # draws of the shared parameters under which a newcomer is scored
_PREDICTION_DRAWS = 1024
_PAIRS_AT_ONCE = 1024
_PER_USER = ("skill", "try_rate")


@dataclass(frozen=True)
class FixedPosterior:
    """Implements `Posterior` for `irt` and `normal`."""

    model: Model
    normal_skills: bool
    label: Floats  # of every problem; NaN where there is none
    solved: Ints  # labelled problems, by each user
    draws: dict[str, Floats]  # (chain, draw) or (chain, draw, user)
    constants: dict[str, float]  # the shared parameters that the priors fix
    summary: dict[str, Floats]  # of each entry of `draws`
    published_priors: bool = False
    scored: bool = False  # the users are newcomers, drawn under `_typical_shared`

    @property
    def notes(self) -> tuple[str, ...]:
        count = int(np.isnan(self.label).sum())
        note = f"Left out {counted(count, 'problem')} without a label; unlike {self.model}, joint rates those too."
        return (note,) if count else ()

    def convergence_in_words(self) -> str:
        rows = np.vstack([summary.values for summary in self.summaries(everything=True)])
        r_hat, ess = (rows[:, SUMMARY_COLUMNS.index(name)] for name in ("r_hat", "ess"))
        return (
            f"The fit converged: its {len(self.draws['skill'])} chains agree. Over all {len(rows):,} parameters, the "
            f"worst R-hat is {np.nanmax(r_hat):.3f} and the least effective sample size is {np.nanmin(ess):,.0f}."
        )

    def select(self, users: Ints) -> Self:
        draws = self.draws | {name: self.draws[name][..., users] for name in _PER_USER}
        summary = self.summary | {name: self.summary[name][users] for name in _PER_USER}
        return replace(self, solved=self.solved[users], draws=draws, summary=summary)

    def counted(self, history: History) -> Bools:
        return np.tile(~np.isnan(self.label), (len(history), 1))

    def chance_above(self, skill: float, steps: Floats) -> Floats:
        return chance(self.model, -steps * np.median(self._steepness()))

    def skill(self, probabilities: Floats) -> Floats:
        by_user = np.sort(self._pooled("skill").T)
        return np.asarray(np.quantile(by_user, probabilities, axis=1), dtype=float).T

    def lower_bound_only(self) -> Bools:
        """Those with a solve whose interval reaches odds of 20 to 1 on the hardest problem."""
        beyond_hardest = np.nanmax(self.label) + advantage_for(self.model, 20) / np.median(self._steepness())
        return np.asarray((self.solved > 0) & (self._statistic("skill", "q97.5") > beyond_hardest))

    def try_rate(self) -> Floats:
        return self._statistic("try_rate", "q50")

    def difficulty(self, probabilities: Floats) -> Floats:
        return np.repeat(self.label[:, None], len(probabilities), axis=1)

    def chance(self, users: Ints, problems: Ints, minutes: float = ATTEMPT_MINUTES) -> Floats:
        """These models have no clock, so the minutes make no difference."""
        rated = ~np.isnan(self.label[problems])
        labels, level = np.unique(self.label[problems[rated]], return_inverse=True)
        pairs, original = np.unique(users[rated].astype(np.int64) * len(labels) + level, return_inverse=True)
        user, level = np.divmod(pairs, max(len(labels), 1))
        chances = np.full(len(users), np.nan)
        chances[rated] = self._mean_chance(user, labels[level])[original]
        return chances

    def chance_curve(self, users: Ints, levels: Floats) -> Floats:
        chances = self._mean_chance(np.repeat(users, len(levels)), np.tile(levels, len(users)))
        return chances.reshape(len(users), len(levels))

    def population(self, count: int) -> tuple[Floats, Floats]:
        shared = self._shared()
        rng = np.random.default_rng(0)
        shared = shared[rng.integers(len(shared), size=count)]
        _, quantile = skill_distribution(self.normal_skills)
        skill = shared[:, LOCATION] + shared[:, SCALE] * quantile((np.arange(count) + 0.5) / count)
        return skill, betaincinv(shared[:, ALPHA], shared[:, BETA], even_shares(count))

    def shared_draws(self) -> dict[str, Floats]:
        return {name: draws for name, draws in self.draws.items() if name not in _PER_USER}

    def summaries(self, *, everything: bool) -> list[Summary]:
        shared = [Summary(name, None, self.summary[name]) for name in self.shared_draws()]
        return shared + [Summary(name, "user", self.summary[name]) for name in _PER_USER if everything]

    def score(self, newcomers: History) -> Self:
        counts, shared = count_solves(self.label, newcomers.unaided()), self._typical_shared()
        draws = draw_newcomers(self.model, self.normal_skills, counts, shared)
        theirs = {name: values[None] for name, values in zip(_PER_USER, draws, strict=True)}
        return replace(
            self,
            solved=counts.solved.sum(axis=0).astype(np.int32),
            draws=self.draws | theirs,
            summary=self.summary | {name: summarise(theirs[name], chains_ran=False) for name in theirs},
            scored=True,
        )

    def groups(self) -> Groups:
        return {
            "posterior": {name: (("chain", "draw", "user")[: draws.ndim], draws) for name, draws in self.draws.items()},
            "summary": {
                name: (("user", "statistic"), rows) if name in _PER_USER else (("statistic",), rows[0])
                for name, rows in self.summary.items()
            },
            "constant_data": {
                "label": (("problem",), self.label),
                "solved": (("user",), self.solved),
                "normal_skills": ((), np.array(self.normal_skills, dtype=np.int8)),
                "published_priors": ((), np.array(self.published_priors, dtype=np.int8)),
                **{name: ((), np.array(value)) for name, value in self.constants.items()},
            },
        }

    @classmethod
    def from_groups(cls, groups: Groups) -> Self:
        stored = plain(groups)
        draws, summary, known = stored["posterior"], stored["summary"], stored["constant_data"]
        model: Model = "normal" if "noise" in draws or "noise" in known else "irt"
        sampled = [name for name in (*shared_names(model), *_PER_USER) if name in draws]
        return cls(
            model=model,
            normal_skills=bool(known["normal_skills"]),
            label=known["label"],
            solved=known["solved"],
            draws={name: draws[name] for name in sampled},
            constants={name: float(known[name]) for name in shared_names(model) if name in known},
            summary={name: np.atleast_2d(summary[name]) for name in sampled},
            # An older file does not say. Of its priors, only the published ones of `normal` can be told.
            published_priors=bool(known.get("published_priors", known["normal_skills"])),
        )

    def _pooled(self, name: str) -> Floats:
        chains, length, *users = self.draws[name].shape
        return self.draws[name].reshape(chains * length, *users)

    def _statistic(self, name: str, column: str) -> Floats:
        return self.summary[name][:, SUMMARY_COLUMNS.index(column)]

    def _shared(self) -> Floats:
        """Vectors of shared parameters, as (draw, parameter)."""
        values = {name: self._pooled(name) for name in self.shared_draws()} | self.constants
        count = max(np.size(draws) for draws in values.values())
        shared = np.column_stack([np.broadcast_to(values[name], count) for name in shared_names(self.model)])
        shared[:, STEEPNESS] = steepness(self.model, shared[:, STEEPNESS])
        return shared

    def _typical_shared(self) -> Floats:
        """A few draws that stand for all: one from each equal slice by steepness, which matters most.

        Each is chosen so that every parameter's share below a few quantiles stays near the posterior's.
        """
        shared = self._shared()
        shared = shared[np.argsort(shared[:, STEEPNESS], kind="stable")]
        below = np.hstack([shared < limit for limit in np.quantile(shared, [0.1, 0.3, 0.5, 0.7, 0.9], axis=0)])
        excess, chosen = np.zeros(below.shape[1]), []
        for candidates in np.array_split(np.arange(len(shared)), _GRIDS):
            excesses = excess + below[candidates] - below[candidates].mean(axis=0)
            best = np.argmin((excesses**2).sum(axis=1))
            excess = excesses[best]
            chosen.append(candidates[best])
        return np.asarray(shared[chosen])

    def _steepness(self) -> Floats:
        """The steepness that goes with each pooled draw of skill."""
        if self.scored:
            return np.repeat(self._typical_shared()[:, STEEPNESS], DRAWS_PER_GRID)
        return np.broadcast_to(self._shared()[:, STEEPNESS], len(self._pooled("skill")))

    def _mean_chance(self, users: Ints, levels: Floats) -> Floats:
        skill = self._pooled("skill")
        step = max(1, len(skill) // _PREDICTION_DRAWS)
        skill, steep = skill[::step].T, self._steepness()[::step]
        means = np.empty(len(users))
        for first in range(0, len(users), _PAIRS_AT_ONCE):
            pairs = slice(first, first + _PAIRS_AT_ONCE)
            means[pairs] = chance(self.model, steep * (skill[users[pairs]] - levels[pairs, None])).mean(axis=1)
        return means
