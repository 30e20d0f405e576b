from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats

from ojskill.errors import ConvergenceError, InputError
from ojskill.model import parallel
from ojskill.model.fixed import fit, fitting
from tests.model.fixed.judges import LABELS, club, counts_of, judge

INTERVAL = np.array([0.025, 0.5, 0.975])
CONTINUOUS = np.random.default_rng(0).uniform(100, 900, 40)
AWKWARD = {
    "one user": judge(club(1)),
    "a club": judge(club(10)),
    "no solves at all": judge(np.zeros((2, 40))),
    "everything solved": judge(np.ones((2, 40))),
    "continuous labels": judge(club(5, CONTINUOUS), CONTINUOUS),
    "equal labels": judge(club(5), np.full(40, 300)),
    "one problem": judge([[1], [0]], [5]),
    "a mistyped label": judge(club(5), [*LABELS[:-1], 90_000]),
}


@cache
def fitted(case, model):
    return fit(AWKWARD[case], model=model)


@pytest.mark.parametrize("model", ["irt", "normal"])
@pytest.mark.parametrize("case", AWKWARD)
def test_converges_without_tuning_as_arviz_judges_it(case, model):
    axes = {"chain_axis": 0, "draw_axis": 1}
    for draws in fitted(case, model).draws.values():
        assert len(draws) == 4
        assert np.isfinite(draws).all()
        assert np.max(array_stats.rhat(draws, **axes)) <= 1.01
        assert np.min(array_stats.ess(draws, method="bulk", **axes)) >= 400
        assert np.min(array_stats.ess(draws, method="tail", prob=(0.05, 0.95), **axes)) >= 400


@pytest.mark.filterwarnings("error")
def test_cauchy_priors_stay_finite_when_the_data_bound_nothing():
    posterior = fit(AWKWARD["everything solved"], model="irt", priors="published")
    assert np.isfinite(posterior.draws["skill"]).all()
    assert posterior.lower_bound_only().all()


def test_the_published_fit_is_reproduced(real_data):
    table = pd.read_csv(real_data / "aoj-2017" / "data.csv", index_col=0)
    data = judge(table.iloc[:, 1:201].T, table["difficulty"])
    published = [(1.401, 0.166), (0.447, 0.049), (454, 11), (116, 11), (0.013213, 0.000119)]
    draws = fit(data, model="irt", priors="published").shared_draws()
    for values, (mean, sd) in zip(draws.values(), published, strict=True):
        assert values.mean() == pytest.approx(mean, abs=0.2 * sd)
        assert values.std() == pytest.approx(sd, rel=0.2)


def test_little_history_gives_a_finite_skill_and_a_wide_interval():
    beginners = np.arange(40) < np.array([[0], [1], [2]])
    low, skill, high = fit(judge([*beginners, *club(20)]), model="irt").skill(INTERVAL).T
    assert np.isfinite([low, high]).all()
    assert np.all((high - low)[:3] > np.median((high - low)[3:]))
    assert skill[0] < skill[2] < np.median(skill[3:])


def test_a_problem_that_all_or_nearly_all_or_none_solved_does_no_harm():
    solved = club(50)
    solved[:, 0], solved[:, -1] = True, False
    by_all = fit(judge(solved), model="irt")
    solved[0, 0] = False
    by_nearly_all = fit(judge(solved), model="irt")
    low, skill, high = by_all.skill(INTERVAL).T
    assert np.all(np.abs(by_nearly_all.skill(INTERVAL)[1:, 1] - skill[1:]) < 0.1 * (high - low)[1:])
    assert by_all.difficulty(INTERVAL)[[0, -1], 1].tolist() == [100, 900]


def test_only_solves_of_labelled_problems_count():
    data = judge([[1, 1, 1, 1], [0, 1, 1, 0]], [5, np.nan, 3, 5])
    first_fails = replace(data.history.submissions, outcome=np.sign(np.arange(6)))
    counts = counts_of(replace(data, history=replace(data.history, submissions=first_fails)))
    assert [values.tolist() for values in counts] == [[3, 5], [1, 2], [[1, 1], [1, 0]]]


def test_draws_depend_on_the_seed_but_not_on_cores_or_the_order_of_problems(monkeypatch):
    solved = club(10)
    first, reseeded = fitted("a club", "irt").draws, fit(judge(solved), model="irt", seed=1).draws
    monkeypatch.setattr(parallel, "cores", lambda: 3)
    np.testing.assert_equal(fit(judge(solved[:, ::-1], LABELS[::-1]), model="irt").draws, first)
    assert not np.array_equal(reseeded["skill"], first["skill"])


def test_default_priors_follow_the_units_of_the_labels():
    points, stars = fitted("a club", "irt"), fit(judge(club(10), LABELS / 1000 - 7), model="irt")
    low, skill, high = points.skill(INTERVAL).T
    assert np.all(np.abs((stars.skill(INTERVAL)[:, 1] + 7) * 1000 - skill) < 0.05 * (high - low))


@pytest.mark.parametrize("model", ["irt", "normal"])
def test_equal_labels_make_400_points_tenfold_odds(model):
    posterior = fitted("equal labels", model)
    certain = replace(posterior, draws=posterior.draws | {"skill": np.full_like(posterior.draws["skill"], 700)})
    assert certain.chance_curve(np.array([0]), np.array([300.0, 700])) == pytest.approx(np.array([[10 / 11, 0.5]]))
    assert list(posterior.shared_draws()) == ["try_alpha", "try_beta", "skill_location", "skill_scale"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (judge([[1, 0]], [np.nan, np.nan]), "none has a label"),
        (judge(np.zeros((0, 1)), [1]), "no users"),
        (judge(np.ones((10_001, 1)), [1]), "at most 10,000 users, and there are 10,001"),
        (judge(np.zeros((2001, 1000)), range(1000)), "Round the labels"),
    ],
)
def test_unusable_data_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        fit(data, model="irt")


def test_the_cap_ends_a_fit_that_does_not_converge(monkeypatch):
    monkeypatch.setattr(fitting, "MIN_ESS", 10**6)
    monkeypatch.setattr(fitting, "max_sweeps", lambda counts: 2**15)
    with pytest.raises(ConvergenceError, match=r"After 32,768 sweeps of each chain, \w+.* has R-hat 1\.0"):
        fit(AWKWARD["one user"], model="irt")


def test_progress_is_reported_between_batches_and_can_interrupt():
    def interrupt(stage, share):
        if stage.startswith("Sampling"):
            raise KeyboardInterrupt(share)

    with pytest.raises(KeyboardInterrupt) as stopped:
        fit(judge(club(200)), model="irt", progress=interrupt)
    assert 0 < stopped.value.args[0] < 1
