"""Which problems users try, given their skills from the tracker. Only a try rate for one problem needs this."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ojskill.data import Floats, History, Ints
from ojskill.model.compiled import in_parallel
from ojskill.model.joint import kernels
from ojskill.model.joint.bank import Bank
from ojskill.model.joint.blocks import Blocks, sigma_points
from ojskill.model.joint.evidence import NO_CONTEST, gather
from ojskill.model.joint.steps import batches, draws_of, for_log, newton, other_totals, user_start, user_totals
from ojskill.model.joint.terms import DIFFICULTY, SHOWN, SKILL, USER_TERMS
from ojskill.model.tracker import Normal

_BATCH_CELLS = 250_000  # about a third of a second's work
_PAIRS_AT_ONCE = 200_000
_SETTLED = 0.05  # a step shorter than this many posterior sd ends a user's fit
_MOST_STEPS = 40
_ROUGH_STEPS = 4  # far from the answer, one pair of draws serves
_PINNED = 1e8  # a prior precision that lets no step move the skill


@dataclass(frozen=True)
class Habits:
    """Fits each user's block on its own, by natural-gradient steps over the same fixed draws for all."""

    bank: Bank

    @cached_property
    def _problem_draws(self) -> Floats:
        return draws_of(self.bank.problems[self.bank.layout.order], sigma_points(1))

    @cached_property
    def _coefficients(self) -> Floats:
        return for_log(self.bank.coefficients, failures=self.bank.shows_failures)

    def try_rates(self, history: History, skill: Normal, users: Ints, problems: Ints) -> Floats:
        """For each pair. `skill` has an entry for each user of the history."""
        present, row = np.unique(users, return_inverse=True)
        blocks, layout = self._blocks(history.select(present), skill.at(present)), self.bank.layout
        by_visit, rates = np.lexsort((layout.contest[problems], row)), np.empty(len(users))
        for first in range(0, len(users), _PAIRS_AT_ONCE):
            pairs = by_visit[first : first + _PAIRS_AT_ONCE]
            some, own = np.unique(row[pairs], return_inverse=True)
            draws = np.ascontiguousarray(draws_of(blocks[some], sigma_points(0)[:1]).transpose(2, 0, 1))
            contest, found = layout.contest[problems[pairs]][:, None], np.empty(len(pairs))
            spans = np.where(contest == NO_CONTEST, 0, layout.bounds[contest + np.array([0, 1])])
            places = layout.place[problems[pairs]]
            kernels.try_rates(own, places, spans, draws, self._problem_draws, self._coefficients[SHOWN], found)
            rates[pairs] = found
        return rates

    def _blocks(self, history: History, skill: Normal) -> Blocks:
        work = self.bank.layout.loose_counts(history) + 10 * np.diff(history.start) + 200
        parts = list(
            in_parallel(lambda some: self._settle(history.select(some), skill.mean[some]), batches(work, _BATCH_CELLS))
        )
        return Blocks(np.concatenate([part.mean for part in parts]), np.concatenate([part.factor for part in parts]))

    def _settle(self, history: History, skill: Floats) -> Blocks:
        bank, population = self.bank, self.bank.user_population
        evidence = gather(history, bank.layout, failures=bank.shows_failures)
        users = user_start(history, evidence, bank.problems.mean[:, DIFFICULTY])
        users.mean[:, SKILL] = skill
        precision = population.precision
        precision[SKILL, SKILL] = _PINNED

        score, information = own = user_totals(len(history))
        noise, work, no_others = sigma_points(0)[:1], kernels.scratch(len(bank.problems)), other_totals(0)
        moving = np.arange(len(history))
        stride, last_step = np.ones(len(history)), np.zeros_like(users.mean)
        for iteration in range(_MOST_STEPS):
            rough = iteration < _ROUGH_STEPS
            draws = 2 if rough else noise.shape[1]
            score[moving], information[moving] = 0, 0
            kernels.sweep(
                evidence, moving, users.mean, users.factor, np.ascontiguousarray(noise[:, :draws]),
                self._problem_draws[:draws], self._coefficients, own, no_others, work,
            )  # fmt: skip
            slope = score[moving] / draws + population.score(users.mean[moving])
            step, factor = newton(slope, information[moving] / draws, precision)
            overshot = np.einsum("ik,ik->i", slope, last_step[moving]) < 0
            stride[moving] = np.where(overshot, 0.7 * stride[moving], np.minimum(1.2 * stride[moving], 1.0))
            last_step[moving] = step * (stride[moving] / np.maximum(1, np.abs(step).max(axis=1) / 1.5))[:, None]
            users.mean[moving] += last_step[moving]
            users.factor[moving] += 0.7 * (factor - users.factor[moving])
            if not rough:
                moving = moving[np.einsum("ik,ik->i", slope, step) / USER_TERMS > _SETTLED**2]
                if not len(moving):
                    break
        return users
