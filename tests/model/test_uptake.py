from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from ojskill.common.constants import FAILED
from ojskill.data import Catalogue, Dataset, Submissions
from ojskill.model.uptake import Signal, Uptake, model
from ojskill.model.uptake.signals import UserHistory, links
from ojskill.model.uptake.traits import successors
from tests.recommend.world import catalogue_of, history_of

PROBLEMS = 120


def best(uptake, solves, count, **options):
    scores = uptake.scores(history_of([solves], **options), np.array([0]))[0]
    scores[solves] = -np.inf
    return list(np.argsort(-scores)[:count])


def two_schools(users=200):
    """Even users solve even problems and odd users odd ones, in no order."""
    rng = np.random.default_rng(1)
    return [list(2 * rng.permutation(PROBLEMS // 2)[:20] + user % 2) for user in range(users)]


@pytest.fixture(scope="module")
def schools():
    data = Dataset(catalogue_of(PROBLEMS, per_contest=6), history_of(two_schools()))
    return data, Uptake.fit(data)


@pytest.mark.parametrize("dated", [True, False])
def test_finds_the_school_of_a_newcomer(dated):
    uptake = Uptake.fit(Dataset(catalogue_of(PROBLEMS), history_of(two_schools(), dated=dated)))
    assert all(pick % 2 == 0 for pick in best(uptake, [4, 18, 30, 52, 90], 10, dated=dated))
    assert all(pick % 2 == 1 for pick in best(uptake, [5, 19, 31, 53, 91], 10, dated=dated))


def test_follows_a_syllabus_from_the_latest_solve():
    rng = np.random.default_rng(2)
    syllabus = list(rng.permutation(PROBLEMS))
    walks = [syllabus[start : start + 25] for start in rng.integers(0, PROBLEMS - 25, 300)]
    uptake = Uptake.fit(Dataset(catalogue_of(PROBLEMS), history_of(walks)))
    early, late = syllabus[20:30], syllabus[70:80]
    assert set(best(uptake, early + late, 3)) <= set(syllabus[80:86])
    assert set(best(uptake, late + early, 3)) <= set(syllabus[30:36])


def test_learns_whether_people_return_to_their_failures():
    def weight(returning):
        rng = np.random.default_rng(3)
        solves = [list(rng.permutation(PROBLEMS)[:41]) for _ in range(300)]
        history = history_of(solves)
        marked = np.isin(
            history.user * PROBLEMS + history.problem,
            [user * PROBLEMS + problem for user, own in enumerate(solves) for problem in own[-4:]],
        )
        failures = Submissions.of(history.user, history.problem, FAILED, 0.0).only(marked)
        history = replace(history, submissions=history.keep(~marked | returning).submissions.joined(failures))
        return Uptake.fit(Dataset(catalogue_of(PROBLEMS), history)).weights[Signal.TRIED]

    assert weight(returning=True) > 1
    assert weight(returning=False) < 0.25  # the prior says 0.5


def test_a_user_without_solves_starts_with_what_is_popular():
    solves = [[7, *own] if 7 not in own else own for own in two_schools()]
    uptake = Uptake.fit(Dataset(catalogue_of(PROBLEMS), history_of(solves, dated=False)))
    assert best(uptake, [], 1) == [7]


@given(
    st.lists(st.lists(st.integers(0, 7), unique=True), min_size=1, max_size=6),
    st.booleans(),
    st.sampled_from([0, 3]),
)
def test_any_small_log_gives_finite_scores(solves, dated, per_contest):
    size = 1 + max(max(own, default=0) for own in solves)
    history = history_of(solves, dated=dated)
    uptake = Uptake.fit(Dataset(catalogue_of(size, per_contest=per_contest), history))
    larger = uptake.extended(np.arange(size), catalogue_of(size + 2, per_contest=per_contest))
    for fitted in (uptake, larger):
        assert np.isfinite(fitted.scores(history, np.arange(len(solves)))).all()


def test_threads_and_storage_change_nothing(schools):
    data, uptake = schools
    users = np.arange(20)
    with threadpool_limits(1):
        stored = Uptake.fit(data).groups()
        again = Uptake.from_groups(stored).scores(data.history, users)
    np.testing.assert_array_equal(again, uptake.scores(data.history, users))
    assert all(len(axes) == values.ndim and values.dtype.kind in "iuf" for axes, values in stored["uptake"].values())


def test_a_large_log_is_sampled(schools, monkeypatch):
    data, whole = schools
    monkeypatch.setattr(model, "_MOST_ENTRIES", len(data.history.problem) // 2)
    sampled = Uptake.fit(data)
    assert np.mean(whole.traits.popularity[:, 0] - sampled.traits.popularity[:, 0]) == pytest.approx(0.7, abs=0.1)
    assert all(pick % 2 == 0 for pick in best(sampled, [4, 18, 30, 52, 90], 10))


def test_each_link_reads_the_same_by_row_and_by_column(schools):
    data, uptake = schools
    submissions = UserHistory.of(data.history, 0)
    for link in links(uptake.traits).values():
        by_column = [submissions.weight @ link.towards(submissions.solved, problem) for problem in range(PROBLEMS)]
        assert np.any(by_column)
        np.testing.assert_allclose(link.spread(submissions.solved, submissions.weight), by_column, atol=1e-12)


def test_the_named_solve_is_the_one_whose_loss_costs_most(schools):
    _, uptake = schools
    solves = [10, 41, 83]  # only the first is of the even school
    (cause,) = uptake.causes(history_of([solves], dated=False), 0, np.array([60]))
    without = history_of([[kept for kept in solves if kept != lost] for lost in solves], dated=False)
    assert cause.solve == solves[uptake.scores(without, np.arange(3))[:, 60].argmin()] == 10
    assert cause.signal == Signal.SAME_SOLVERS
    assert uptake.causes(history_of([[]]), 0, np.array([60])) == [None]


def test_series_run_in_natural_order():
    ids = np.array(["100A", "10A", "9A", "9B", "ITP_10", "ITP_2"], dtype=object)
    assert list(ids[successors(ids)]) == ["100A", "100A", "9B", "10A", "ITP_10", "ITP_10"]


def test_a_larger_catalogue_keeps_the_old_scores(schools):
    data, uptake = schools
    ids = np.array(sorted([*data.catalogue.ids, "a1", "a2", "z1"]), dtype=object)
    larger = uptake.extended(2 + np.arange(PROBLEMS), Catalogue.of(ids))
    before = uptake.scores(history_of([[3, 50, 8]]), np.array([0]))
    np.testing.assert_allclose(larger.scores(history_of([[5, 52, 10]]), np.array([0]))[:, 2:-1], before, rtol=1e-6)


def test_a_user_whose_solves_are_all_newer_than_the_fit_is_followed(schools):
    _, uptake = schools
    larger = uptake.extended(np.arange(PROBLEMS), catalogue_of(PROBLEMS + 60, per_contest=6))
    solves = [150, 151, 152]
    picks = best(larger, solves, 3)
    assert set(picks) <= set(range(153, 161))
    for cause in larger.causes(history_of([solves]), 0, np.array(picks)):
        assert cause.solve in solves
        assert cause.signal in (Signal.SAME_CONTEST, Signal.LATER_ID)
