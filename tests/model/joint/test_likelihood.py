"""The log density against the oracle, and all that the fit derives from it against finite differences."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import geninvgauss, multivariate_normal, norm, sem

from ojskill.model.composed.simulation import simulate
from ojskill.model.joint import likelihood, model
from ojskill.model.joint.inference import Approximation, Facet
from ojskill.model.joint.likelihood import DRAWS, NAMES, PROBLEMS, SHARED, USERS, Likelihood, standard_draws
from ojskill.model.joint.priors import SHARED_MEANS, SHARED_SDS, FixedPrior, LearnedPrior, MultivariateNormal
from ojskill.model.joint.terms import PROBLEM_TERMS, SHARED_TERMS, USER_TERMS
from ojskill.model.normal import Normal
from tests.model.joint import oracle
from tests.model.joint.judges import bare, named, observed_in, solve_table

GUESSES = oracle.USER_GUESSES | oracle.PROBLEM_GUESSES
PRIOR_DIFFICULTY = np.cos(np.arange(24))
PROBLEM_SDS = np.where(np.array(NAMES[PROBLEMS]) == "difficulty", 1.5, 1)
READINGS, NOISE = np.where(np.arange(24) % 3, np.nan, np.linspace(-2, 2, 24)), 0.6


@pytest.fixture(scope="module", params=[True, False], ids=["full", "bare"])
def failures(request):
    return request.param


@pytest.fixture(scope="module")
def data(failures):
    full = simulate(users=6, problems=24, seed=2, settings={"open_share": 0.9, "live_share": 0.5}).data
    return full if failures else bare(solve_table(full))


@pytest.fixture(scope="module")
def weighted(data):
    """As if the observations had been sampled."""
    rng = np.random.default_rng(0)
    return [kind._replace(weight=kind.weight * rng.integers(1, 4, len(kind.user))) for kind in observed_in(data)[0]]


def point(seed):
    rng = np.random.default_rng(seed)
    shared = SHARED_MEANS + rng.normal(0, 0.2, (1, len(NAMES[SHARED])))
    return [
        rng.normal(0.3, 0.7, (6, len(NAMES[USERS]))),
        rng.normal(0, 1, (24, len(NAMES[PROBLEMS]))) * PROBLEM_SDS,
        shared,
    ]


def certain(facets):
    """Draws that all lie at this point."""
    return [np.repeat(facet[..., None], count, 2) for facet, count in zip(facets, (DRAWS, DRAWS, 1), strict=True)]


def density(observed, facets, sds=GUESSES, mean_skill=0.0):
    return model.log_density(
        observed, named(facets), sds, {"skill": mean_skill, "difficulty": PRIOR_DIFFICULTY}, READINGS, NOISE
    )


def slopes_of(function, facets):
    return [
        oracle.gradient(lambda facet, at=at: function([*facets[:at], facet, *facets[at + 1 :]]), facets[at])
        for at in range(len(facets))
    ]


def test_the_log_density_is_the_oracles_up_to_a_constant(data, failures):
    observed, near = observed_in(data)
    assert len(observed) == (3 if failures else 1)
    rows, differences = oracle.columns(oracle.observations(data, near, failures=failures)), []
    for seed in range(4):
        rng, terms = np.random.default_rng(seed), named(point(seed))
        sds, mean_skill = {name: rng.uniform(0.3, 2) for name in GUESSES}, rng.normal()
        expected = oracle.log_likelihood(rows, terms, failures=failures)
        means = {"skill": mean_skill, "difficulty": PRIOR_DIFFICULTY}
        for name, guess in GUESSES.items():
            expected += norm.logpdf(terms[name], means.get(name, 0), sds[name]).sum()
            expected += geninvgauss.logpdf((sds[name] / guess) ** 2, p=1, b=4)
        expected += norm.logpdf(0, mean_skill / sds["skill"])
        expected += sum(norm.logpdf(terms[name], *prior) for name, prior in SHARED_TERMS.items())
        expected += np.nansum(norm.logpdf(READINGS, terms["difficulty"], NOISE))
        differences.append(density(observed, point(seed), sds, mean_skill) - expected)
    assert np.ptp(differences) < 1e-4


@pytest.mark.parametrize("batch", [100_000, 300])
def test_the_gradient_matches_finite_differences(weighted, batch, monkeypatch):
    def log_likelihood(facets):
        return density(weighted, facets) - density([], facets)

    monkeypatch.setattr(likelihood, "_BATCH", batch)
    value, slopes = Likelihood.of(weighted, np.random.default_rng(0)).gradient(certain(point(0)))
    assert value == pytest.approx(log_likelihood(point(0)), rel=1e-5)
    for found, expected in zip(slopes, slopes_of(log_likelihood, point(0)), strict=True):
        assert found == pytest.approx(expected, rel=1e-4, abs=1e-4)


def test_the_information_is_the_variance_of_the_score(weighted, failures):
    facets, nudge = point(1), 1e-5
    terms, expected = named(facets), [np.zeros((*facet.shape, facet.shape[1])) for facet in facets]
    for name, kind in zip(("cell", "first_try", "in_contest"), weighted, strict=False):

        def chances(terms, name=name, kind=kind):
            covariate = next(iter(kind.covariates.values())).astype(float)
            return np.array(oracle.probabilities(name, terms, kind.user, kind.problem, covariate, failures=failures))

        for facet, block in enumerate((kind.user, kind.problem, 0 * kind.user)):
            scores = [np.log(chances(terms | {term: terms[term] + nudge}) / chances(terms)) for term in NAMES[facet]]
            variances = np.einsum("aon,bon,on,n->nab", scores, scores, chances(terms), kind.weight) / nudge**2
            np.add.at(expected[facet], block, variances)
    for found, variance in zip(
        Likelihood.of(weighted, np.random.default_rng(0)).information(certain(facets)), expected, strict=True
    ):
        assert found == pytest.approx(variance, rel=1e-3, abs=1e-3)


def approximation(observed, sd):
    rng, centre = np.random.default_rng(0), np.outer(PRIOR_DIFFICULTY, np.array(NAMES[PROBLEMS]) == "difficulty")
    shared = FixedPrior(MultivariateNormal.independent(SHARED_MEANS, SHARED_SDS**2))
    priors = LearnedPrior(USER_TERMS), LearnedPrior(PROBLEM_TERMS, centre), shared
    facets = list(map(Facet, point(2), priors))
    for facet, width in zip(facets, (sd, sd, 1e-5), strict=True):
        shape = facet.factor.shape
        facet.factor = width * (np.eye(shape[1]) + np.tril(rng.normal(0, 0.3, shape), -1))
    label_logits = Normal(np.nan_to_num(READINGS), np.where(np.isnan(READINGS), np.inf, NOISE**2))
    return Approximation(Likelihood.of(observed, rng), facets, rng, label_logits)


def population_and_entropy(fitted):
    users, problems = (facet.current_prior for facet in fitted.facets[:SHARED])
    sds = dict(
        zip(
            NAMES[USERS] + NAMES[PROBLEMS],
            np.append(np.diag(users.precision), np.diag(problems.precision)) ** -0.5,
            strict=True,
        )
    )
    entropy = sum(np.linalg.slogdet(facet.factor)[1].sum() for facet in fitted.facets)
    return (sds, users.mean[NAMES[USERS].index("skill")]), entropy


def test_with_narrow_blocks_the_objective_is_the_log_density_plus_the_entropy(weighted):
    fitted = approximation(weighted, 1e-5)
    population, entropy = population_and_entropy(fitted)
    value, slopes = fitted.objective()(point(2))
    assert value - entropy == pytest.approx(density(weighted, point(2), *population), abs=0.01)
    expected = slopes_of(lambda facets: density(weighted, facets, *population), point(2))
    for found, slope in zip(slopes, expected, strict=True):
        assert found == pytest.approx(slope, rel=1e-3, abs=1e-3)


def test_with_wide_blocks_the_objective_is_the_expected_log_density_plus_the_entropy(weighted):
    fitted, rng, values = approximation(weighted, 0.3), np.random.default_rng(1), []
    population, entropy = population_and_entropy(fitted)
    for _ in range(400):
        steps = [np.einsum("ikm,im->ik", facet.factor, rng.normal(size=facet.mean.shape)) for facet in fitted.facets]
        mirrored = [[mean + sign * step for mean, step in zip(point(2), steps, strict=True)] for sign in (1, -1)]
        values.append(np.mean([density(weighted, facets, *population) for facets in mirrored]))
    cost_of_variance = density(weighted, point(2), *population) - np.mean(values)
    # The objective rests on a few fixed draws, so it is right on average over their seed.
    seeded = (Approximation(Likelihood.of(weighted, rng), fitted.facets, rng, fitted.label_logits) for _ in range(30))
    objectives = [other.objective()(point(2))[0] - entropy for other in seeded]
    error = np.hypot(sem(values), sem(objectives))
    assert error < 0.025 * cost_of_variance, "too noisy to expose a bias"
    assert np.mean(objectives) == pytest.approx(np.mean(values), abs=4 * error)


def test_a_given_prior_with_correlations_between_its_terms_is_a_multivariate_normal():
    rng = np.random.default_rng(0)
    roots, centre, mean = rng.normal(size=(2, 3, 3)), *rng.normal(size=(2, 2, 3))
    covariance = roots @ roots.mT + np.eye(3)
    facet = Facet(mean, FixedPrior(MultivariateNormal(centre, np.linalg.inv(covariance))))
    draws = mean + np.einsum("ikm,nim->nik", facet.factor, rng.normal(size=(200_000, 2, 3)))
    sampled = sum(multivariate_normal(centre[at], covariance[at]).logpdf(draws[:, at]) for at in range(2))
    value, slope = facet.expected_log_prior()(mean)
    assert value - 3 * np.log(2 * np.pi) == pytest.approx(sampled.mean(), abs=4 * sem(sampled))
    assert slope == pytest.approx(oracle.gradient(lambda x: facet.expected_log_prior()(x)[0], mean), abs=1e-6)


def test_the_learned_population_is_the_peak_of_the_log_density():
    (sds, mean_skill), _ = population_and_entropy(approximation([], 1e-5))

    def at(x):
        moved = {"skill": x[1], "activity": x[2], "difficulty": x[3], "taste_1": x[4], "taste_2": x[4]}
        return density([], point(2), sds | moved, x[0])

    found = np.array([mean_skill, *(sds[name] for name in ("skill", "activity", "difficulty", "taste_1"))])
    assert oracle.gradient(at, found) == pytest.approx(0, abs=1e-4)
    assert (sds["taste_2"], sds["style_1"], sds["style_2"]) == (sds["taste_1"], 1, 1)


@settings(max_examples=15)
@given(skill=st.floats(-200, 200), activity=st.floats(-200, 200))
def test_extreme_terms_give_finite_gradients_and_information(weighted, skill, activity):
    facets, found = point(0), Likelihood.of(weighted, np.random.default_rng(0))
    facets[USERS][0, [NAMES[USERS].index("skill"), NAMES[USERS].index("activity")]] = skill, activity
    value, slopes = found.gradient(certain(facets))
    assert all(np.isfinite(part).all() for part in (value, *slopes, *found.information(certain(facets))))


def test_the_fixed_draws_have_a_standard_normals_first_three_moments():
    draws = standard_draws(6, np.random.default_rng(0))
    assert draws[::2] == pytest.approx(-draws[1::2])
    assert draws.T @ draws / DRAWS == pytest.approx(np.eye(6))
