import subprocess
import sys

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import gaussian_kde

from ojskill.model.diagnostics import r_hat, summarise
from ojskill.model.posterior import SUMMARY_COLUMNS


def columns(draws, **options):
    return dict(zip(SUMMARY_COLUMNS, summarise(draws, **options).T, strict=True))


@pytest.mark.parametrize("seed", range(3))
def test_each_element_gets_the_ess_of_its_own_autocorrelation(seed):
    correlations, rng = np.array([0, 0.5, 0.8]), np.random.default_rng(seed)
    draws = np.stack([lfilter([1], [1, -each], rng.normal(size=(4, 4000))) for each in correlations], axis=2)
    found = columns(draws)
    assert found["ess"] == pytest.approx(16_000 * (1 - correlations) / (1 + correlations), rel=0.2)
    assert (found["r_hat"] < 1.01).all()


def test_a_tail_that_is_visited_in_one_stretch_lowers_the_ess():
    draws = np.random.default_rng(0).normal(size=(4, 1000))
    draws[:, 400:425] += 4
    draws[:, 425:450] -= 4
    assert columns(draws)["ess"] < 400


def test_draws_that_are_not_from_chains_do_not_load_arviz():
    script = """
import sys, ojskill
ojskill.load("aoj").summary()
sys.exit("arviz_stats" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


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
