from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ojskill.evaluation import rivals
from ojskill.evaluation.experiment import binned
from ojskill.evaluation.splits import Cells, most_active


def dense(data):
    solved = np.zeros((len(data.history), len(data.catalogue)))
    solved[data.history.user, data.history.problem] = data.history.solved
    return solved


def newton(design, outcome, prior_sd):
    """Penalised logistic regression, as in a textbook."""
    weights, penalty = np.zeros(design.shape[1]), np.eye(design.shape[1]) / prior_sd**2
    for _ in range(15):
        p = 1 / (1 + np.exp(-design @ weights))
        weights += np.linalg.solve(
            design.T * (p * (1 - p)) @ design + penalty, design.T @ (outcome - p) - penalty @ weights
        )
    return weights


@pytest.mark.parametrize("share", [1, 0.4])
def test_rasch_is_logistic_regression_on_indicators(judge, share):
    solved = dense(judge.data)
    users, problems = solved.shape
    user, problem = np.nonzero(np.random.default_rng(0).random(solved.shape) < share)
    design = np.hstack([np.eye(users)[user], -np.eye(problems)[problem]])
    cells = Cells(user, problem, solved[user, problem] > 0)
    found = rivals.rasch(judge.data) if share == 1 else rivals.rasch_on(cells, users, problems)
    assert np.concatenate(found) == pytest.approx(newton(design, cells.solved, rivals.RASCH_PRIOR_SD), abs=0.02)


def test_recalibration_matches_newton():
    rng = np.random.default_rng(0)
    x = rng.normal([500, 0], [200, 1], (300, 2))
    outcome = (x @ [-0.005, 1] + 2 + rng.logistic(size=300) > 0).astype(float)
    design = np.column_stack([np.ones(300), (x - x.mean(axis=0)) / x.std(axis=0)])
    expected = 1 / (1 + np.exp(-design[:9] @ newton(design, outcome, 1)))
    assert rivals.logistic_forecast(x, outcome, x[:9]) == pytest.approx(expected, abs=1e-4)


def test_ridge_chooses_the_penalty_that_refitting_without_each_row_would():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(25, 12))
    y, penalties = x[:, 0] + rng.normal(size=25), np.array([0.01, 10, 10_000])

    def coefficients(rows, penalty):
        return np.linalg.solve(x[rows].T @ x[rows] + penalty * np.eye(12), x[rows].T @ y[rows])

    errors = [np.mean([abs(y[i] - x[i] @ coefficients(np.arange(25) != i, p)) for i in range(25)]) for p in penalties]
    error, weights = rivals.kernel_ridge(x @ x.T, y, penalties)
    assert error == pytest.approx(min(errors))
    assert x.T @ weights == pytest.approx(coefficients(slice(None), penalties[np.argmin(errors)]))


def test_ridge_finds_labels_that_are_linear_in_the_solvers(judge):
    data = most_active(judge.data, 12)
    truth = 1000 + np.linspace(-100, 100, 12) @ dense(data)
    data = replace(data, catalogue=replace(data.catalogue, label=np.where(np.arange(100) % 4, truth, np.nan)))
    assert rivals.ridge(data, np.random.default_rng(0)) == pytest.approx(truth, abs=2)


def test_ease_regresses_each_problem_on_the_others(judge):
    solved = dense(judge.data)[:, 60:75]
    weights = rivals.ease(solved.T @ solved, 7.0)
    for problem in range(15):
        others = np.delete(solved, problem, axis=1)
        expected = np.linalg.solve(others.T @ others + 7 * np.eye(14), others.T @ solved[:, problem])
        assert weights[:, problem] == pytest.approx(np.insert(expected, problem, 0))


def test_ten_hardest_matches_a_loop(judge):
    label = judge.data.catalogue.label
    solves = [sorted(label[(row > 0) & ~np.isnan(label)]) for row in dense(judge.data)]
    expected = [np.mean(own[-10:]) if own else np.nanmin(label) for own in solves]
    assert min(map(len, solves)) < 10 < max(map(len, solves))
    assert rivals.ten_hardest(judge.data.history, label) == pytest.approx(expected)


def test_recency_halves_with_the_solves_since(judge):
    history = judge.data.history
    weight = rivals.recency(history, 4)
    for entry in np.flatnonzero(history.solved)[::17]:
        since = (history.solve_time[history.entries(history.user[entry])] > history.solve_time[entry]).sum()
        assert weight[entry] == pytest.approx(0.5 ** (since / 4))


def test_points_pool_labels_that_are_out_of_order():
    points = rivals.in_points(np.array([0.0, 1, 2, 3, 4, -1]), np.array([100, 300, 200, 400, np.nan, np.nan]))
    assert points == pytest.approx([100, 200, 300, 400, 500, 0])


@given(st.lists(st.integers(0, 50), min_size=1, max_size=60), st.integers(1, 60))
def test_coarse_labels_keep_their_order_and_mean(values, levels):
    label = np.array([*sorted(values), np.nan])
    rounded = binned(label, levels)
    assert np.isnan(rounded[-1])
    assert len(set(rounded[:-1])) == min(levels, len(set(values)))
    assert (np.diff(rounded[:-1]) >= 0).all()
    assert np.nanmean(rounded) == pytest.approx(np.mean(values))
