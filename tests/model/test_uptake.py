from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from ojskill.common.constants import FAILED
from ojskill.data import Catalogue, Dataset, History, Submissions
from ojskill.evaluation.newest import newest_at_level
from ojskill.model.uptake import Signal, Uptake, model
from ojskill.model.uptake.order import Order
from tests.recommend.world import DAY, catalogue_of, history_of

PROBLEMS = 120
PLAIN = catalogue_of(PROBLEMS)
WEEK = 7 * DAY


def scores_of(uptake, history, catalogue=PLAIN, user=0, now=None):
    scorer = uptake.scorer(Dataset(catalogue, history), catalogue.label)
    return scorer(user, history.last_time[user] if now is None else now)


def best(uptake, solves, count, **options):
    scores = scores_of(uptake, history_of([solves], **options))
    scores[solves] = -np.inf
    return list(np.argsort(-scores)[:count])


def two_schools(users=200):
    """Even users solve even problems and odd users odd ones, in no order."""
    rng = np.random.default_rng(1)
    return [list(2 * rng.permutation(PROBLEMS // 2)[:20] + user % 2) for user in range(users)]


@pytest.fixture(scope="module")
def schools():
    data = Dataset(PLAIN, history_of(two_schools()))
    return data, Uptake.fit(data)


def weekly_judge(weeks):
    """Each week has an ABC and an ARC, with problems a to d that get harder. A book of 40 has no dates."""
    rows = [
        (f"{series}{week:03}_{letter}", f"{series}{week:03}", week * WEEK, week * WEEK + 6000, 400 * place)
        for series in ("abc", "arc")
        for week in range(1, weeks + 1)
        for place, letter in enumerate("abcd")
    ]
    rows += [(f"book_{number}", "", np.nan, np.nan, 600) for number in range(1, 41)]
    ids, contest, *numbers = (np.array(column, dtype=object) for column in zip(*sorted(rows), strict=True))
    released, ends, label = np.array(numbers, dtype=float)
    return Catalogue.of(ids, contest=contest, released=released, ends=ends, label=label)


JUDGE = weekly_judge(200)


@pytest.fixture(scope="module")
def untaught():
    return Uptake.fit(Dataset(JUDGE, History.empty()))


def picks(uptake, solves, now, catalogue=JUDGE, count=5):
    """Rank the unsolved problems for someone whose `solves` map ids to times."""
    problems = [catalogue.index[name] for name in solves]
    history = History.of(["ann"], [0] * len(solves), problems, time=list(solves.values()))
    scores = scores_of(uptake, history, catalogue, now=now)
    scores[problems] = -np.inf
    return list(catalogue.ids[np.argsort(-scores)[:count]])


@pytest.mark.parametrize("dated", [True, False])
def test_finds_the_school_of_a_newcomer(dated):
    uptake = Uptake.fit(Dataset(PLAIN, history_of(two_schools(), dated=dated)))
    assert all(pick % 2 == 0 for pick in best(uptake, [4, 18, 30, 52, 90], 10, dated=dated))
    assert all(pick % 2 == 1 for pick in best(uptake, [5, 19, 31, 53, 91], 10, dated=dated))


def test_follows_a_syllabus_from_the_latest_solve():
    rng = np.random.default_rng(2)
    syllabus = list(rng.permutation(PROBLEMS))
    walks = [syllabus[start : start + 25] for start in rng.integers(0, PROBLEMS - 25, 300)]
    uptake = Uptake.fit(Dataset(PLAIN, history_of(walks)))
    early, late = syllabus[20:30], syllabus[70:80]
    assert set(best(uptake, early + late, 3)) <= set(syllabus[80:86])
    assert set(best(uptake, late + early, 3)) <= set(syllabus[30:36])


@pytest.mark.parametrize("series", ["abc", "arc"])
@pytest.mark.parametrize("week", [60, 190])
def test_an_entrant_gets_their_own_series_from_the_weeks_around_the_day_asked_about(untaught, series, week):
    entered = range(week - 20, week, 2)
    solves = {f"{series}{each:03}_{letter}": each * WEEK + 900 for each in entered for letter in "ab"}
    for pick in picks(untaught, solves, week * WEEK + DAY):
        assert pick.startswith(series)
        assert abs(int(pick[3:6]) - week) < 10
        assert pick[-1] in "ab"


def test_someone_in_the_archive_stays_in_their_era_and_at_their_letter(untaught):
    solves = {f"abc{week:03}_c": 200 * WEEK + week * DAY for week in range(30, 45)}
    for pick in picks(untaught, solves, max(solves.values())):
        assert abs(int(pick[3:6]) - 40) < 15
        assert pick[-1] == "c"


def test_someone_in_a_set_goes_on_from_where_they_are(untaught):
    solves = {f"book_{number}": 200 * WEEK + number * DAY for number in range(8, 20)}
    assert set(picks(untaught, solves, max(solves.values()), count=3)) <= {f"book_{n}" for n in range(20, 25)}


def test_problems_newer_than_the_fit_are_picked_as_those_in_it_are(untaught):
    older = weekly_judge(150)
    grown = Uptake.fit(Dataset(older, History.empty())).extended(np.searchsorted(JUDGE.ids, older.ids), JUDGE)
    solves = {f"abc{week}_a": week * WEEK + 900 for week in range(170, 190, 2)}
    assert picks(grown, solves, 190 * WEEK) == picks(untaught, solves, 190 * WEEK)


def test_a_new_problem_borrows_from_its_own_series():
    older = weekly_judge(20)
    arcs = np.flatnonzero([name.startswith("arc") for name in older.ids])
    uptake = Uptake.fit(Dataset(older, history_of([list(range(len(older))), *[list(arcs)] * 9], dated=False)))
    larger = weekly_judge(21)
    solvers = np.exp(uptake.extended(np.searchsorted(larger.ids, older.ids), larger).traits.popularity[:, 0])
    assert solvers[[larger.index["abc021_a"], larger.index["arc021_a"]]] == pytest.approx([1, 10], abs=0.3)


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
        return Uptake.fit(Dataset(PLAIN, history)).weights[Signal.TRIED]

    assert weight(returning=True) > 1
    assert weight(returning=False) < 0.3  # the prior says 0.4


def test_a_log_that_only_reweights_leaves_no_link_between_problems(schools):
    data, _ = schools
    blank = Uptake.fit(Dataset(PLAIN, History.empty()))
    taught = blank.reweighted(data, PLAIN.label)
    assert taught.weights[Signal.NEARBY] < blank.weights[Signal.NEARBY] / 2  # these users solve in no order
    assert not taught.traits.factors.any()
    assert not taught.traits.follower_share.any()


def test_later_submissions_change_no_score(schools):
    data, uptake = schools
    now = 10.5 * DAY
    expected = scores_of(uptake, data.history.until(now), now=now)
    np.testing.assert_array_equal(scores_of(uptake, data.history, now=now), expected)


def test_a_user_without_solves_starts_with_what_is_popular():
    solves = [[7, *own] if 7 not in own else own for own in two_schools()]
    uptake = Uptake.fit(Dataset(PLAIN, history_of(solves, dated=False)))
    assert best(uptake, [], 1) == [7]


@given(
    st.lists(st.lists(st.integers(0, 7), unique=True), min_size=1, max_size=6),
    st.booleans(),
    st.sampled_from([0, 3]),
)
def test_any_small_log_gives_finite_scores(solves, dated, per_contest):
    size = 1 + max(max(own, default=0) for own in solves)
    history = history_of(solves, dated=dated)
    catalogue, larger = (catalogue_of(count, per_contest=per_contest) for count in (size, size + 2))
    uptake = Uptake.fit(Dataset(catalogue, history))
    for user in range(len(solves)):
        assert np.isfinite(scores_of(uptake, history, catalogue, user)).all()
        assert np.isfinite(scores_of(uptake.extended(np.arange(size), larger), history, larger, user)).all()


def test_threads_and_storage_change_nothing(schools):
    data, uptake = schools
    with threadpool_limits(1):
        stored = Uptake.fit(data).groups()
        again = scores_of(Uptake.from_groups(stored, PLAIN), data.history)
    np.testing.assert_array_equal(again, scores_of(uptake, data.history))
    assert all(len(axes) == values.ndim and values.dtype.kind in "iuf" for axes, values in stored["uptake"].values())


def test_a_model_stored_without_an_order_keeps_its_links(schools):
    stored = {name: variable for name, variable in schools[1].groups()["uptake"].items() if name not in Order._fields}
    released = Uptake.from_groups({"uptake": stored | {"weights": (("signal",), np.ones(13))}}, PLAIN)
    assert all(pick % 2 == 0 for pick in best(released, [4, 18, 30, 52, 90], 10))


def test_a_large_log_is_sampled(schools, monkeypatch):
    data, whole = schools
    monkeypatch.setattr(model, "_MOST_ENTRIES", len(data.history.problem) // 2)
    sampled = Uptake.fit(data)
    assert np.mean(whole.traits.popularity[:, 0] - sampled.traits.popularity[:, 0]) == pytest.approx(0.7, abs=0.1)
    assert all(pick % 2 == 0 for pick in best(sampled, [4, 18, 30, 52, 90], 10))


def test_series_run_in_natural_order():
    runs = [
        ["9A", "9B", "10A", "100A"],
        ["ITP1_2_A", "ITP1_2_B", "ITP1_10_A"],
        ["ITP2_1_A"],
        ["book_b", "book_z", "book_aa"],
        ["abc099_1", "abc100_a"],
    ]
    ids = np.array(sorted(name for run in runs for name in run), dtype=object)
    order = Order.of(Catalogue.of(ids))
    ranked = np.argsort(order.rank)
    assert sorted(list(ids[ranked][order.series[ranked] == each]) for each in set(order.series)) == sorted(runs)


def test_a_larger_catalogue_keeps_the_old_traits(schools):
    data, uptake = schools
    ids = np.array(sorted([*data.catalogue.ids, "a1", "a2", "z1"]), dtype=object)
    larger = uptake.extended(2 + np.arange(PROBLEMS), Catalogue.of(ids)).traits
    np.testing.assert_array_equal(larger.popularity[2:-1], uptake.traits.popularity)
    np.testing.assert_array_equal(larger.factors[2:-1], uptake.traits.factors)
    np.testing.assert_array_equal(ids[larger.followers[2:-1]], PLAIN.ids[uptake.traits.followers])


def test_the_simple_rival_takes_the_newest_at_the_level_in_the_usual_series():
    history = history_of([[JUDGE.index[name] for name in ("arc001_a", "arc002_a", "abc001_a")]])
    scores = newest_at_level(
        Dataset(JUDGE, history), Order.of(JUDGE).series, JUDGE.label, np.array([500]), np.array([0])
    )
    assert set(JUDGE.ids[np.argsort(-scores[0])[:4]]) == {"arc200_a", "arc200_b", "arc199_a", "arc199_b"}
