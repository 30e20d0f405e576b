"""Which cells, first tries and contest results count, against the oracle."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from ojskill.assemble import with_rounds
from ojskill.data import Catalogue
from ojskill.model.composed.simulation import simulate
from ojskill.model.joint import model, neighbours, observations
from ojskill.model.joint.layout import NEIGHBOURS, NO_NEIGHBOUR, Layout
from tests.model.joint import oracle
from tests.model.joint.judges import bare, described, observed_in, solve_table

KINDS = {
    model.CELL: "cell",
    model.CELL_WITHOUT_FAILURES: "cell",
    model.FIRST_TRY: "first_try",
    model.IN_CONTEST: "in_contest",
}


def awkward_log(seed):
    """Sparse, with late problems, a log that starts late, and first tries that were not judged."""
    settings = {"activity_mean": -2, "open_share": 0.7, "live_share": 0.4}
    data, rng = simulate(users=25, problems=60, seed=seed, settings=settings).data, np.random.default_rng(seed)
    catalogue, history = data.catalogue, data.history
    hidden = history.per_submission(rng.random(len(history.problem)) < 0.2)
    rows = replace(history.submissions, has_verdict=~hidden)
    late = (catalogue.contest == "") & (rng.random(60) < 0.3)
    return described(
        replace(data, history=replace(history, submissions=rows)),
        released=np.where(late, np.nanmedian(history.last_time), catalogue.released),
        logged_from=np.where(np.arange(60) % 7 == 0, np.quantile(history.first_time, 0.05), np.nan),
    )


def rows_of(kind):
    (covariate,) = kind.covariates.values()
    return np.array(sorted(zip(kind.user, kind.problem, kind.outcome, covariate, kind.weight, strict=True)))


def assert_as_the_oracle_has_it(data, kinds, *, failures):
    observed, near = observed_in(data)
    expected = oracle.observations(data, near, failures=failures)
    assert [KINDS[kind.outcomes] for kind in observed] == kinds
    assert set(expected) == set(kinds)
    assert observed[0].outcomes == (model.CELL if failures else model.CELL_WITHOUT_FAILURES)
    assert set(observed[0].covariates["far"]) == {0, 1}
    for kind in observed:
        assert rows_of(kind) == pytest.approx(np.array(expected[KINDS[kind.outcomes]]), abs=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_a_full_log_is_observed_as_the_oracle_has_it(seed):
    assert_as_the_oracle_has_it(awkward_log(seed), ["cell", "first_try", "in_contest"], failures=True)


@pytest.mark.parametrize("contests", [False, True])
def test_a_bare_log_is_observed_as_the_oracle_has_it(contests):
    full = awkward_log(0)
    data = bare(solve_table(full))
    data = described(data, contest=full.catalogue.contest) if contests else data
    assert_as_the_oracle_has_it(data, ["cell"], failures=False)


def test_a_problem_with_a_late_log_counts_only_for_those_who_began_after_it():
    data = awkward_log(0)
    history, cut = data.history, np.nanmax(data.catalogue.logged_from)
    early, partial = np.unique(history.user[history.first_time < cut]), np.isfinite(data.catalogue.logged_from)

    def users_of_partial_problems(data):
        return {user for kind in observed_in(data)[0] for user in kind.user[partial[kind.problem]]}

    everyone = users_of_partial_problems(described(data, logged_from=np.full(60, np.nan)))
    assert 0 < len(early) < len(everyone)
    assert users_of_partial_problems(data) == everyone - set(early)


def test_neighbours_are_the_nearest_problems_by_shared_users():
    data = awkward_log(1)
    for problem, found in enumerate(neighbours.find(Layout.of(data), data.history)[0].neighbours):
        near = {other: oracle.nearness(data.history, problem, other) for other in range(60) if other != problem}
        best = sorted((value for value in near.values() if value is not None), reverse=True)[:NEIGHBOURS]
        expected = [] if data.catalogue.contest[problem] else best
        values = sorted((near[other] for other in found[found != NO_NEIGHBOUR]), reverse=True)
        assert values == pytest.approx(expected, abs=1e-5)


def test_a_user_is_near_a_problem_by_the_neighbours_that_the_other_folds_give_it():
    data = bare(solve_table(awkward_log(1)))
    touched, near, decided = solve_table(data), observed_in(data)[1], []
    for fold in range(neighbours.FOLDS):
        inside = np.arange(25) % neighbours.FOLDS == fold
        rest = data.history.select(np.flatnonzero(~inside))
        for problem in range(60):
            values = np.array([oracle.nearness(rest, problem, other) for other in range(60)], dtype=float)
            values[problem] = np.nan
            # Ties for the last place may fall either way.
            surely = np.sum(values >= values[:, None] - 1e-5, axis=1) <= NEIGHBOURS
            perhaps = np.sum(values > values[:, None] + 1e-5, axis=1) < NEIGHBOURS
            least, most = (touched[inside][:, among & ~np.isnan(values)].any(axis=1) for among in (surely, perhaps))
            assert (least <= near[inside, problem]).all()
            assert (near[inside, problem] <= most).all()
            decided.append(least == most)
    assert np.mean(decided) > 0.8


def test_a_secluded_problem_starts_harder_and_one_in_a_contest_or_without_cells_at_zero():
    far = np.concatenate([np.zeros(70), np.arange(70) >= 20, np.zeros(10)])
    problem = np.repeat([0, 1, 2], [70, 70, 10])
    cells = model.Observations(model.CELL, 0 * problem, 0 * problem, problem, np.ones(150), {"far": far})
    half = 1.5 * np.log(100 / 50) / 2
    assert model.prior_difficulty(cells, np.array([1, 1, 0, 1], dtype=bool)) == pytest.approx([-half, half, 0, 0])


@pytest.mark.parametrize("stride", [2, 7])
def test_over_all_turns_each_sampled_cell_has_a_mean_weight_of_one(stride):
    data = described(awkward_log(2), logged_from=np.full(60, np.nan))
    history, (total, expected) = data.history, np.zeros((2, 25, 60))
    layout, near = neighbours.find(Layout.of(data), history)
    for shift in range(stride):
        cells = observations.cells(history, layout, near, (np.arange(25) + shift) % stride, stride, failures=True)
        assert set(cells.weight) == {1, stride}
        np.add.at(total, (cells.user, cells.problem), cells.weight)
    user, problem, *_ = oracle.columns(oracle.observations(data, near.toarray()))["cell"]
    expected[user, problem] = 1
    assert total / stride == pytest.approx(expected)


def test_a_large_log_is_sampled_and_each_problem_keeps_its_weight(monkeypatch):
    data = bare(np.random.default_rng(0).random((600, 100)) < 0.02)
    monkeypatch.setattr(observations, "_FEW_CELLS", 0)
    (cells,), _ = observed_in(data)
    assert len(cells.user) < 600 * 100 / 3
    assert (cells.outcome == oracle.SOLVED).sum() == len(data.history.problem)
    weights = np.bincount(cells.problem, cells.weight)
    assert weights.mean() == pytest.approx(600, rel=0.01)
    assert weights == pytest.approx(600, rel=0.15)


@pytest.mark.parametrize(("touched", "counted"), [(0, [1, 2, 3]), (2, [3]), (4, [5]), (5, [4])])
def test_a_problem_of_two_rounds_opens_only_what_both_rounds_hold(touched, counted):
    ids = np.array(["abc107_a", "abc107_b", "arc101_a", "arc101_b", "arc101_c", "arc101_d"], dtype=object)
    contest = np.array(["abc107"] * 4 + ["arc101"] * 2, dtype=object)
    layout = Layout.timed(np.array([0, 0, 0, 0, 1, 1]), np.zeros(6), with_rounds(Catalogue.of(ids, contest=contest)))
    assert layout.near(sparse.csr_array(np.eye(6)[[touched]])).toarray()[0].nonzero()[0].tolist() == counted
