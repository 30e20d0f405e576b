"""The regression on a catalogue, against made-up judges whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest

from ojskill.model.regression import FORMS, Design, Form, Regression, chosen, trial


def made_up(seed, series=150, bend=0.0, between=0.0):
    """Ten problems to a series. The noise has sd exp(y / 2), and each series an offset with sd `between`."""
    rng = np.random.default_rng(seed)
    (x, y), of = rng.normal(size=(2, 10 * series)), np.repeat(np.arange(series), 10)
    offset = rng.normal(0, between, series)[of]
    difficulty = 1 - 2 * x + bend * x * y + offset + rng.normal(0, np.exp(y / 2))
    return Design({"x": x, "y": y}, np.array([f"{seed} {number}" for number in of], dtype=object)), difficulty, offset


@pytest.mark.parametrize("seed", range(3))
def test_intervals_hold_new_problems_where_noise_is_low_and_where_it_is_high(seed):
    regression = Regression.fit(*made_up(seed)[:2], Form(curved=False, precision=1))
    design, difficulty, _ = made_up(seed + 10, series=600)
    mean, variance = regression.predict(design)
    inside, noisy = np.abs(difficulty - mean) < 1.96 * np.sqrt(variance), design.features["y"] > 0
    assert [inside[noisy].mean(), inside[~noisy].mean()] == pytest.approx([0.95, 0.95], abs=0.025)


@pytest.mark.parametrize("seed", range(3))
def test_held_out_likelihood_finds_a_bend(seed):
    design, difficulty, _ = made_up(seed, bend=1)
    trials = [trial(design, difficulty, np.ones(len(difficulty), dtype=bool), form) for form in FORMS]
    assert chosen(trials).form.curved


@pytest.mark.parametrize("seed", range(3))
def test_a_few_known_problems_mend_their_whole_series(seed):
    regression = replace(Regression.fit(*made_up(seed)[:2], FORMS[0]), series_variance=9)
    design, difficulty, offset = made_up(seed + 10, between=3)
    known = np.arange(len(difficulty)) % 10 < 3
    before = regression.predict(design.only(~known))
    after = regression.with_offsets(design.only(known), difficulty[known]).predict(design.only(~known))
    assert np.std(after.mean - before.mean - offset[~known]) < 0.8
    assert np.std((difficulty[~known] - after.mean) / np.sqrt(after.variance)) == pytest.approx(1, abs=0.12)


def test_a_trial_hides_only_the_series_that_it_scores():
    """A large series that is not scored teaches the slope, so no fold may lose it."""
    design, difficulty, _ = made_up(0)
    scored = np.arange(len(difficulty)) < 30
    design = design._replace(series=np.where(scored, design.series, "the rest"))
    mean, variance = trial(design, difficulty, scored, FORMS[0]).predicted
    assert np.std((difficulty[scored] - mean) / np.sqrt(variance)) == pytest.approx(1, abs=0.3)
