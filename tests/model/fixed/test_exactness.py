"""The sampler against oracles that share no code with it. The default priors are written out afresh."""

import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import stats
from scipy.special import expit, ndtr

from ojskill.model.fixed import fit
from ojskill.model.fixed.chains import Chains
from ojskill.model.fixed.specification import default_priors
from tests.model.fixed.judges import LABELS, counts_of, judge

LINKS = {"irt": (expit, np.log(20)), "normal": (ndtr, stats.norm.ppf(20 / 21))}


def draw_prior(model, labels, size, users, rng):
    """Shared parameters (size, 5), and skills and try rates (size, users)."""
    medians = np.array([1, 1, labels.std() / 2, LINKS[model][1] / labels.std()])
    alpha, beta, scale, steepness = medians[:, None, None] * rng.lognormal(size=(4, size, 1))
    location = rng.normal(labels.mean(), 2 * labels.std(), (size, 1))
    skill = location + scale * rng.standard_cauchy((size, users))
    return np.hstack([alpha, beta, location, scale, steepness]), skill, rng.beta(alpha, beta, (size, users))


def solve_rate(model, labels, shared, skill, try_rate):
    return try_rate[..., None] * LINKS[model][0](shared[..., 4:, None] * (skill[..., None] - labels))


def sample(model, solved, labels, seed, rounds):
    counts = counts_of(judge(solved, labels))
    chains = Chains(counts, model, default_priors(model, counts), seed)
    for length, thin in rounds[:-1]:
        chains.adapt(chains.run(length, thin, walk_every=2))
    draws = chains.run(*rounds[-1], walk_every=3)
    return chains.shared_in_points(draws), chains.skill_in_points(draws), expit(draws.try_logit.astype(float))


@pytest.mark.parametrize("model", LINKS)
def test_simulation_based_calibration(model):
    """Truths drawn from the prior must rank uniformly among the draws (Talts and others, 2018)."""
    rng, shares = np.random.default_rng(0), []
    for seed in range(80):
        shared, skill, try_rate = (values[0] for values in draw_prior(model, LABELS, 1, 4, rng))
        solved = rng.random((4, len(LABELS))) < solve_rate(model, LABELS, shared, skill, try_rate)
        draws = sample(model, solved, LABELS, seed, rounds=[(32, 8), (32, 24)])
        truth = np.concatenate([shared, skill[:1], try_rate[:1]])
        found = np.concatenate([draws[0], draws[1][..., :1], draws[2][..., :1]], axis=2).reshape(128, -1)
        below, tied = (found < truth).sum(axis=0), (found == truth).sum(axis=0)
        shares.append((below + (tied + 1) * rng.random(len(truth))) / 129)
    # A shift shows in the shares, and a wrong width in their distance from one half.
    tested = np.hstack([shares, np.abs(2 * np.array(shares) - 1)])
    assert stats.kstest(tested, "uniform").pvalue.min() > 0.01 / tested.shape[1]


@pytest.mark.parametrize("model", LINKS)
def test_quantiles_match_importance_sampling_from_the_prior(model):
    labels, solved = np.array([100.0, 100, 400, 400, 900]), np.array([[1, 1, 1, 0, 0], [0, 1, 0, 0, 0]])
    prior = draw_prior(model, labels, 600_000, 2, np.random.default_rng(1))
    rate = solve_rate(model, labels, *prior)
    weight = np.where(solved, rate, 1 - rate).prod(axis=(1, 2))
    draws = np.concatenate(sample(model, solved, labels, 0, [(128, 4), (512, 4), (4000, 8)]), axis=2)
    levels = np.array([0.05, 0.5, 0.95])
    limits = np.quantile(np.hstack(prior), levels, axis=0, weights=weight, method="inverted_cdf")
    below = draws[:, :, None] < limits
    inverse_size = 1 / array_stats.ess(below * 1.0, chain_axis=0, draw_axis=1) + np.sum(weight**2) / weight.sum() ** 2
    error = np.sqrt((levels * (1 - levels))[:, None] * inverse_size)
    assert error.max() < 0.01, "too noisy to expose a bias"
    assert np.all(np.abs(below.mean(axis=(0, 1)) - levels[:, None]) < 4 * error)


def test_one_user_under_the_published_priors_matches_quadrature():
    rng = np.random.default_rng(2)
    labels = rng.uniform(100, 1200, 30)
    solved = rng.random(30) < 0.6 * ndtr((600 - labels) / 100)
    middles = (np.arange(100) + 0.5) / 100
    grids = np.linspace(-800, 3000, 500), middles[2::5], stats.halfcauchy.ppf(middles, scale=100)
    skill, try_rate, noise = np.meshgrid(*grids, sparse=True)
    weight = stats.norm.pdf(skill, 650, 550)
    for label, outcome in zip(labels, solved, strict=True):
        rate = try_rate * ndtr((skill - label) / noise)
        weight = weight * (rate if outcome else 1 - rate)

    draws = fit(judge([solved], labels), model="normal", priors="published").draws

    assert set(draws) == {"noise", "skill", "try_rate"}
    for name, grid, scale in (
        ("skill", skill, np.array),
        ("try_rate", try_rate, np.array),
        ("noise", noise, np.log),
    ):
        found, exact = scale(draws[name]), np.sum(weight * scale(grid)) / weight.sum()
        assert abs(found.mean() - exact) < 4 * found.std() / np.sqrt(array_stats.ess(found, chain_axis=0, draw_axis=1))
