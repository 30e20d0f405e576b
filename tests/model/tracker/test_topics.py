"""A heavy-tailed prior shrinks noise, and lets a glaring offset through."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import ojskill
from ojskill import banks
from ojskill.model.tracker.topics import RARE_SD, RARE_SHARE, Offsets

PROBABILITIES = np.array([0.025, 0.5, 0.975])


@pytest.mark.parametrize(("reading", "information"), [(0.1, 2.0), (-0.9, 20.0), (-1.4, 8.0), (4.0, 10.0)])
def test_the_posterior_of_an_offset_matches_quadrature(reading, information):
    grid = np.linspace(-12, 12, 240_001)
    prior = (1 - RARE_SHARE) * norm.pdf(grid, 0, 0.15) + RARE_SHARE * norm.pdf(grid, 0, RARE_SD)
    density = prior * norm.pdf(reading, grid, information**-0.5)
    one = np.ones((1, 1))
    found = Offsets.given(one * reading * information, one * information, 0 * one, np.array([0.15]))
    assert found.mean.item() == pytest.approx(np.average(grid, weights=density), abs=1e-4)
    exact = np.interp(PROBABILITIES, density.cumsum() / density.sum(), grid)
    assert found.from_skill(PROBABILITIES).ravel() == pytest.approx(exact, abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_a_glaring_weakness_shows_in_full_in_its_own_topic_and_counts_in_the_chance(seed):
    """Half of the "dp" problems are also "bits", at which this person is as good as at the rest."""
    rng, bank = np.random.default_rng(seed), banks.load("atcoder")
    ids = [f"abc{number}_{letter}" for number in range(320, 400) for letter in "abcdefg"]
    problems = pd.DataFrame(
        {"problem": ids, "tags": rng.choice(["dp", "dp|bits", "bits", "math", "trees", "greedy"], len(ids))}
    )
    at = [bank.catalogue.index[problem] for problem in ids]
    is_dp = problems.tags.str.contains("dp").to_numpy()
    gap = 1400 - bank.difficulty[at] - 1200 * is_dp
    solved = rng.random(len(ids)) < 1 / (1 + np.exp(-gap / 220))
    log = problems.assign(user="ann", time=bank.catalogue.released[at] + 10, verdict="AC")[solved].drop(columns="tags")
    asked = {"solved": log, "problems": problems}

    topics = ojskill.load("atcoder").topics(**asked).set_index("tag")
    assert list(topics.index[topics.offset_high < 0]) == ["dp"]
    assert -1200 < topics.offset["dp"] < -500  # the skill itself has taken up about a third of it
    middling = problems[np.abs(bank.difficulty[at] - 900) < 200].assign(user="ann")
    chance = ojskill.load("atcoder").predict(middling[["user", "problem"]], **asked).chance.to_numpy()
    weak = middling.tags.str.contains("dp").to_numpy()
    assert chance[weak].mean() < chance[~weak].mean() - 0.4
