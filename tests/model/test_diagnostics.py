import numpy as np
import pytest
from arviz_stats.base import array_stats
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter
from scipy.stats import gaussian_kde

from ojskill.model.diagnostics import _tail_ess, bulk_ess, r_hat, summarise
from ojskill.model.posterior import SUMMARY_COLUMNS

AXES = {"chain_axis": 0, "draw_axis": 1}


def columns(draws, **options):
    return dict(zip(SUMMARY_COLUMNS, summarise(draws, **options).T, strict=True))


@given(
    seed=st.integers(0, 10**6),
    length=st.integers(200, 700),
    correlation=st.floats(-0.6, 0.95),
    offset=st.sampled_from([0, 0, 1]),
    shape=st.sampled_from([np.asarray, np.sinh, np.round]),
)
def test_diagnostics_match_arviz(seed, length, correlation, offset, shape):
    noise = np.random.default_rng(seed).normal(size=(4, length, 3))
    draws = lfilter([1], [1, -correlation], noise, axis=1)
    draws[0] += offset
    draws = shape(draws)
    bulk = array_stats.ess(draws, method="bulk", **AXES)
    tail = array_stats.ess(draws, method="tail", prob=(0.05, 0.95), **AXES)

    np.testing.assert_allclose(r_hat(draws), array_stats.rhat(draws, **AXES), rtol=1e-4)
    np.testing.assert_allclose(bulk_ess(draws), bulk, rtol=2e-3)
    np.testing.assert_allclose(_tail_ess(np.moveaxis(draws, 2, 0)), tail, rtol=2e-3)
    np.testing.assert_allclose(columns(draws)["ess"], np.minimum(bulk, tail), rtol=2e-3)
    np.testing.assert_allclose(columns(draws)["r_hat"], r_hat(draws))


def test_a_chain_with_another_spread_is_caught():
    draws = np.random.default_rng(0).normal(size=(4, 1000))
    assert r_hat(draws) < 1.01
    draws[0] *= 3
    assert r_hat(draws) > 1.1


def test_moments_and_quantiles_of_more_parameters_than_one_block():
    draws = np.random.default_rng(1).gamma(2, size=(4, 500, 10, 15))
    pooled, found = draws.reshape(2000, 150), columns(draws)
    np.testing.assert_allclose(found["mean"], pooled.mean(axis=0))
    np.testing.assert_allclose(found["sd"], pooled.std(axis=0, ddof=1))
    for percent in (2.5, 25, 50, 75, 97.5):
        np.testing.assert_allclose(found[f"q{percent}"], np.percentile(pooled, percent, axis=0))


def test_mode_matches_scipy():
    draws = np.random.default_rng(2).beta(2, 4, size=(4, 1000))
    grid = np.linspace(*np.quantile(draws, [0.025, 0.975]), 2000)
    expected = grid[gaussian_kde(draws.ravel())(grid).argmax()]
    assert columns(draws)["mode"] == pytest.approx([expected], abs=0.005)


def test_mode_survives_cauchy_tails():
    draws = 500 + 100 * np.random.default_rng(3).standard_cauchy(size=(4, 1000))
    assert columns(draws)["mode"] == pytest.approx([500], abs=25)


@pytest.mark.filterwarnings("error")
def test_mixing_is_blank_without_chains_and_for_a_constant():
    independent = columns(np.random.default_rng(4).normal(size=(1, 100)), chains_ran=False)
    constant = columns(np.full((4, 100), 0.1))
    assert np.isnan([independent["ess"], independent["r_hat"], constant["ess"], constant["r_hat"]]).all()
    assert constant["mode"] == constant["q50"] == 0.1


def test_no_elements_give_no_rows():
    assert summarise(np.empty((4, 100, 0))).shape == (0, len(SUMMARY_COLUMNS))
