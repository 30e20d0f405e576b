import copy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import erfcx, expit

from ojskill.model.fixed import kernels
from ojskill.model.fixed.chains import Chains
from ojskill.model.fixed.proposals import gradient
from ojskill.model.fixed.specification import PUBLISHED_PRIORS, Family, default_priors
from tests.model.fixed import twins
from tests.model.fixed.judges import club, counts_of, judge

COUNTS = counts_of(judge(club(11)))  # enough users to fill a vector register, and some left over


def chains_for(model, priors="default"):
    return Chains(COUNTS, model, default_priors(model, COUNTS) if priors == "default" else PUBLISHED_PRIORS[model], 0)


@pytest.fixture(scope="module", params=["irt default", "irt published", "normal default", "normal published"])
def chains(request):
    return chains_for(*request.param.split())


def test_elementary_functions_match_the_c_library():
    x = np.concatenate([np.linspace(0, 3, 500), np.geomspace(3, 480, 500)])
    for signed in (x, -x):
        np.testing.assert_allclose([*map(kernels.vector_exp, signed)], np.exp(signed), rtol=1e-12)
        np.testing.assert_allclose([*map(kernels.vector_log, np.exp(signed))], signed, rtol=1e-12, atol=1e-13)
    z = np.concatenate([x, np.geomspace(480, 1e12, 50)])
    np.testing.assert_allclose([*map(kernels.scaled_normal_tail, z)], erfcx(z / 2**0.5) / 2, rtol=1e-10)


@given(seed=st.integers(0, 10**6), reach=st.sampled_from([1, 10, 40]))
def test_densities_match_their_twins_far_into_the_tails(chains, seed, reach):
    rng, target = np.random.default_rng(seed), chains.target
    shared, other = rng.normal(size=(2, 5))
    users, exchange_rate = np.empty((kernels.ROWS, 11)), rng.random(11)
    users[:2] = reach * rng.normal(size=(2, 11))
    skill = twins.skill(exchange_rate, users[:2])

    kernels.derive_rows(exchange_rate, users)
    totals = (
        kernels.log_likelihood(target, shared, users),
        kernels.log_population(target.normal_skills, shared, users),
    )

    expected = [twin(target, shared, skill, users[0]) for twin in (twins.log_likelihood, twins.log_population)]
    np.testing.assert_allclose(users[[kernels.LOG_LIKELIHOOD, kernels.LOG_POPULATION]], expected, rtol=1e-9, atol=1e-8)
    np.testing.assert_allclose(totals, np.sum(expected, axis=1), rtol=1e-9)
    np.testing.assert_allclose(users[[kernels.TRY_RATE, kernels.SKIP_RATE]], expit([users[0], -users[0]]))
    ours, theirs = (
        prior(target.priors, shared) - prior(target.priors, other) for prior in (kernels.log_prior, twins.log_prior)
    )
    assert ours == pytest.approx(theirs)


@given(st.floats(0, 1, exclude_max=True))
def test_knots_give_the_density_that_they_draw_from(uniform):
    knots = np.array([[-3, -1, 0.5, 0.75, 4]])
    value, _, spacing = kernels.draw_between(knots, 0, uniform)
    assert value == pytest.approx(twins.draw_between(knots[0], uniform))
    chosen, density = twins.locate_between(knots[0], value)
    assert kernels.locate_between(knots, 0, value) == pytest.approx((chosen, 1 / density))
    assert value in knots or spacing == pytest.approx(1 / density)


@given(st.integers(0, 10**6))
def test_carrying_users_is_undone_by_the_opposite_change(seed):
    rng = np.random.default_rng(seed)
    flow, (shared, moved), users = (
        rng.normal(0, 0.3, (2, 2, 5, 3)),
        rng.normal(size=(2, 5)),
        rng.normal(size=(2, 3)),
    )
    there, back, one_further = np.empty((3, 2, 3))
    log_jacobian = kernels.carry_users(flow, shared, moved, users, there)
    kernels.carry_users(flow, moved, shared, there, back)
    kernels.carry_users(flow, shared, moved, users + 1, one_further)
    np.testing.assert_allclose(back, users, atol=1e-8)
    assert log_jacobian == pytest.approx(np.log(one_further - there).sum())


@pytest.mark.parametrize("model", ["irt", "normal"])
def test_sliding_users_matches_its_twin(model):
    chains = chains_for(model)
    users, trial, exchange_rate = chains._users[0], np.empty((2, 11)), chains._proposals.exchange_rate
    kernels.derive_rows(exchange_rate, users)
    twin = twins.Chain(chains.target, chains._proposals, np.zeros(5), users, np.random.default_rng(0))
    possible = []
    for _ in range(30):
        moved, expected, gain = twin.propose_slide()
        if gain > -np.inf:
            assert kernels.slide_users(chains.target, exchange_rate, 1.0, moved[2], users, trial) == pytest.approx(gain)
            np.testing.assert_allclose(trial, expected)
            possible.append(moved)
    assert len(possible) > 10
    assert kernels.slide_users(chains.target, exchange_rate, 1.0, -10.0, users, trial) == -np.inf


def test_gradient_matches_central_differences_of_the_twin(chains):
    rng = np.random.default_rng(0)
    shared, (try_logit, skill) = rng.normal(size=5), rng.normal(size=(2, 11))

    def density(nudge):
        state = chains.target, shared + nudge[2:], skill + nudge[1], try_logit + nudge[0]
        return twins.log_likelihood(*state) + twins.log_population(*state)

    expected = [(density(nudge) - density(-nudge)) / 2e-6 for nudge in 1e-6 * np.eye(7)]
    np.testing.assert_allclose(gradient(chains.target, shared, skill, try_logit), expected, rtol=1e-3, atol=1e-3)


def test_a_chain_follows_its_twin_draw_for_draw(chains):
    chains.warm_up()
    state = chains._shared[0], chains._users[0], copy.deepcopy(chains._rngs[0])
    twin = twins.Chain(chains.target, chains._proposals, *state)
    draws = chains.run(30, 1, walk_every=3)
    for sweep in range(30):
        twin.sweep(walking=sweep % 3 == 0, sliding=sweep % 6 == 3 and chains.target.priors[2, 0] != Family.FIXED)
        skill = twins.skill(twin.proposals.exchange_rate, twin.users)
        for ours, theirs in zip(draws, (twin.shared, skill, twin.users[0]), strict=True):
            np.testing.assert_allclose(ours[0, sweep], theirs, rtol=1e-5, atol=1e-5)
    assert len(np.unique(draws.shared[0, :, 4])) > 5, "too few joint moves were accepted to test them"
