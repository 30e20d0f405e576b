"""The approximation against exact MCMC, and against simulated truth."""

from dataclasses import replace

import numpy as np
import pytest

from ojskill.errors import ConvergenceError
from ojskill.model import fixed
from ojskill.model.joint import fitting, inference, reference
from ojskill.model.joint.simulation import simulate
from ojskill.model.joint.terms import DIFFICULTY, FIRST_TRY, SKILL, SOLVED, UNSOLVED

INTERVAL = np.array([0.025, 0.5, 0.975])


def covered(quantiles, truth):
    return (quantiles[:, 0] < truth) & (truth < quantiles[:, 2])


def metropolis(data, bank, users, sweeps, rng):
    """Random-walk Metropolis on each user's and each problem's block, with the shared parameters as fitted."""
    history, shape = data.history, (len(data.history), len(data.catalogue))
    outcome, first_try, lag = np.zeros(shape, int), np.full(shape, -1), np.zeros(shape)
    outcome[history.user, history.problem] = np.where(history.solved, SOLVED, UNSOLVED)
    first_try[history.user, history.problem] = np.where(history.solved, history.first_try, -1)
    for user in range(shape[0]):
        times = history.first_time[history.entries(user)]
        then = (times <= times[:, None]).sum(axis=1)
        lag[user, history.problem[history.entries(user)]] = np.log((100 + len(times)) / (100 + then))

    def cells(user_terms, problem_terms):
        outcomes = reference.outcome_probabilities(user_terms[:, None], problem_terms, bank.coefficients)
        first = reference.trial_probability(user_terms[:, None], problem_terms, bank.coefficients, FIRST_TRY, lag)
        return np.log(np.choose(outcome, outcomes) * np.choose(first_try + 1, [1, 1 - first, first]))

    def prior(population, terms):
        return -0.5 * np.einsum("ik,km,im->i", terms - population.mean, population.precision, terms - population.mean)

    state, draws = [users.mean.copy(), bank.problems.mean.copy()], ([], [])
    current = cells(*state)
    for _ in range(sweeps):
        for side, (blocks, population) in enumerate(
            [(users, bank.user_population), (bank.problems, bank.problem_population)]
        ):
            moved = list(state)
            moved[side] = state[side] + 0.85 * np.einsum(
                "ikm,im->ik", blocks.factor, rng.normal(size=state[side].shape)
            )
            proposed = cells(*moved)
            gain = (
                (proposed - current).sum(axis=1 - side)
                + prior(population, moved[side])
                - prior(population, state[side])
            )
            accepted = np.log(rng.random(len(gain))) < gain
            state[side] = np.where(accepted[:, None], moved[side], state[side])
            current = np.where(np.expand_dims(accepted, 1 - side), proposed, current)
        origin = state[1][:, DIFFICULTY].mean()
        draws[0].append(state[0][:, SKILL] - origin)
        draws[1].append(state[1][:, DIFFICULTY] - origin)
    return [np.array(side)[sweeps // 5 :] for side in draws]


def test_estimates_and_intervals_match_exact_mcmc():
    data = simulate(users=50, problems=50, seed=1, settings={"contest_share": 0, "label_share": 0}).data
    posterior = fitting.fit(data)
    # The chain holds the shared parameters still, so their part of the doubt is taken out.
    bank = replace(posterior.bank, widening=replace(posterior.bank.widening, common_skill=0))
    posterior = replace(posterior, bank=bank)
    exact = metropolis(data, posterior.bank, posterior.users, 10_000, np.random.default_rng(0))

    for quantiles, draws in zip((posterior.skill(INTERVAL), posterior.difficulty(INTERVAL)), exact, strict=True):
        low, middle, high = np.quantile(posterior.bank.scale.to_points(draws), INTERVAL, axis=0)
        error = np.sqrt(np.mean(((quantiles[:, 1] - middle) / ((high - low) / 3.92)) ** 2))
        width = np.median((quantiles[:, 2] - quantiles[:, 0]) / (high - low))
        assert error < 0.35
        assert 0.95 < width < 1.35


def test_intervals_hold_the_simulated_truth():
    skills, difficulties = [], []
    for seed in range(4):
        judge = simulate(users=300, problems=200, seed=seed, settings={})
        posterior = fitting.fit(judge.data)
        skills.append(covered(posterior.skill(INTERVAL), judge.skill))
        difficulties.append(covered(posterior.difficulty(INTERVAL), judge.difficulty))
    assert 0.92 < np.mean(skills) < 0.98
    assert 0.92 < np.mean(difficulties) < 0.98


def test_users_who_work_easiest_first_are_rated_with_under_half_the_bias_of_irt():
    settings = {"strict_share": 1, "contest_share": 0, "label_share": 1, "label_noise": 0}
    judge = simulate(users=200, problems=120, seed=0, settings=settings)
    data = replace(judge.data, catalogue=replace(judge.data.catalogue, label=judge.data.catalogue.label.round(-2)))
    joint, irt = (
        np.mean(posterior.skill(INTERVAL)[:, 1] - judge.skill)
        for posterior in (fitting.fit(data), fixed.fit(data, model="irt"))
    )
    assert irt < -100
    assert abs(joint) < abs(irt) / 2


def test_without_failed_submissions_chance_does_not_take_on_the_edge_where_users_stop():
    settings = {"strict_share": 1, "contest_share": 0, "label_share": 1}
    judge = simulate(users=300, problems=200, seed=0, settings=settings)
    solves = judge.data.history.keep(judge.data.history.solved)
    posterior = fitting.fit(replace(judge.data, history=replace(solves, first_try=np.full_like(solves.first_try, -1))))
    assert posterior.shared["slope"].mean() < 2 * judge.shared["slope"]
    assert covered(posterior.skill(INTERVAL), judge.skill).mean() > 0.6


def test_skill_does_not_reward_volume():
    judge = simulate(users=300, problems=200, seed=5, settings={"contest_share": 0})
    error = fitting.fit(judge.data).skill(INTERVAL)[:, 1] - judge.skill
    counted = np.argsort(np.argsort(judge.data.history.solved_counts())) - np.argsort(np.argsort(judge.skill))
    assert np.corrcoef(counted, judge.try_rate)[0, 1] > 0.7
    assert abs(np.corrcoef(error, judge.try_rate)[0, 1]) < 0.35


def test_a_large_judge_is_fitted_on_its_most_active_users_and_all_are_scored(monkeypatch):
    monkeypatch.setattr(fitting, "_FEWEST_CELLS", 0)
    monkeypatch.setattr(fitting, "_CELLS_PER_PROBLEM", 450)
    monkeypatch.setattr(fitting, "_POPULATION_SAMPLE", 300)
    judge, stages = simulate(users=1000, problems=120, seed=2, settings={}), set()
    posterior = fitting.fit(judge.data, progress=lambda stage, _: stages.add(stage))
    assert "Fitting the population" in stages
    assert covered(posterior.skill(INTERVAL), judge.skill).mean() > 0.88
    assert np.corrcoef(posterior.difficulty(INTERVAL)[:, 1], judge.difficulty)[0, 1] > 0.95


def test_a_fit_that_reaches_its_cap_says_why(monkeypatch):
    monkeypatch.setattr(inference, "MOST_ITERATIONS", 12)
    with pytest.raises(ConvergenceError, match="did not converge in 12 iterations"):
        fitting.fit(simulate(users=20, problems=20, seed=0, settings={}).data)
