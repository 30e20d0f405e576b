"""Whatever is hidden may change in any way, and the methods must be given exactly the same data."""

from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest

from ojskill.api.inputs import FitFiles
from ojskill.common.constants import HELPED, SKIP
from ojskill.common.progress import silent
from ojskill.data import Catalogue, Dataset, History
from ojskill.evaluation import forward, levels, splits
from ojskill.evaluation.experiment import Experiment

pytestmark = pytest.mark.usefixtures("quick_fits")


def assert_same(first, second):
    np.testing.assert_equal(asdict(first), asdict(second))


def pairs(history, entries=slice(None)):
    return set(zip(history.user[entries], history.problem[entries], strict=True))


def check_visits_leave_no_trace(data):
    shown, cells = splits.hide_visits(data, 0.3, np.random.default_rng(0))
    history, left = data.history, pairs(shown.history)
    gone = np.array([pair not in left for pair in zip(history.user, history.problem, strict=True)])
    rows, gone = history.submissions, history.per_submission(gone)
    rows = replace(rows, outcome=rows.outcome ^ gone, time=rows.time + 1e8 * gone)
    other = replace(history, submissions=rows, last_time=history.last_time + 1e8)
    shown_again, cells_again = splits.hide_visits(replace(data, history=other), 0.3, np.random.default_rng(0))
    assert (cells.solved != cells_again.solved).any()
    assert_same(shown, shown_again)


def check_future_leaves_no_trace(data):
    history, cut = data.history, np.quantile(data.history.first_time, 0.6) + 1  # between a failure and its solve
    unsolved = history.solve_time > cut
    assert (unsolved & (history.first_time <= cut)).any()
    other = replace(history.without(history.submissions.time > cut), last_time=np.minimum(history.last_time, cut))
    assert_same(splits.split_at(data, cut)[0], splits.split_at(replace(data, history=other), cut)[0])


@pytest.mark.parametrize("check", [check_visits_leave_no_trace, check_future_leaves_no_trace])
def test_splits_leave_no_trace_and_a_planted_one_is_caught(judge, check, monkeypatch):
    check(judge.data)
    monkeypatch.setattr(History, "redated", lambda history: history)
    with pytest.raises(AssertionError, match="last_time"):
        check(judge.data)


def test_hidden_labels_move_no_estimate_unless_a_leak_is_planted(judge, monkeypatch):
    catalogue, hidden = judge.data.catalogue, splits.labels_at_random(judge.data.catalogue, np.random.default_rng(0))
    negated = catalogue.label.copy()
    negated[hidden] *= -1

    def correlations(label):
        data = replace(judge.data, catalogue=replace(catalogue, label=label))
        rows = levels.hidden_labels(data, Experiment("labels"), choose=lambda *_: hidden)
        return np.array([row.value for row in rows if row.measure == "spearman"])

    assert correlations(negated) == pytest.approx(-correlations(catalogue.label))
    monkeypatch.setattr(splits, "without_labels", lambda data, hidden: data)
    assert correlations(negated) != pytest.approx(-correlations(catalogue.label))


def test_hidden_cells_are_whole_visits(judge):
    history, contest = judge.data.history, judge.data.catalogue.contest
    shown, cells = splits.hide_visits(judge.data, 0.3, np.random.default_rng(0))
    visits = {(user, contest[problem]) for user, problem in pairs(history) - pairs(shown.history)}
    assert not visits & {(user, contest[problem]) for user, problem in pairs(shown.history)}
    solves = pairs(history, history.solved)
    expected = [(user, p, (user, p) in solves) for user, name in visits for p in np.flatnonzero(contest == name)]
    assert sorted(zip(cells.user, cells.problem, cells.solved, strict=True)) == sorted(expected)


@pytest.mark.parametrize("seed", range(3))
def test_a_series_is_hidden_whole(seed):
    contest = np.array([f"round {number % 23}" for number in range(140)], dtype=object)
    catalogue = Catalogue.of(np.arange(140).astype(str).astype(object), contest=contest, label=np.arange(140.0))
    hidden = splits.labels_by_series(catalogue, np.random.default_rng(seed))
    assert 50 < len(hidden) < 90
    assert not set(contest[hidden]) & set(np.delete(contest, hidden))


def test_forward_precision_matches_sets_of_names(judge):
    # The first problem and user go unseen before the cut, so that every position shifts.
    history, ids = judge.data.history, judge.data.catalogue.ids
    history = history.keep((history.problem > 0) & (history.user > 0))
    split = forward.TimeSplit.of(Dataset(judge.data.catalogue, history))
    known, precisions = set(ids[history.problem[history.first_time <= split.cut]]), []
    for user in range(len(history)):
        solved, times = ids[history.problem[history.entries(user)]], history.solve_time[history.entries(user)]
        before, after = set(solved[times <= split.cut]), set(solved[times > split.cut]) & known
        if len(before) >= 10 and len(after) >= 5:
            precisions.append(len(after.intersection(sorted(known - before)[-10:])) / 10)
    assert len(split.users) == len(precisions) > 10
    last_ids_first = split.precision(lambda users: np.tile(np.arange(len(known), dtype=float), (len(users), 1)))
    assert last_ids_first == pytest.approx(np.mean(precisions))


def test_marks_stay_on_their_problems_when_later_problems_are_dropped():
    rows = [("a", "AC", 9), ("a", "helped", 9), ("b", "AC", 1), ("b", "helped", 1), ("c", "AC", 2), ("c", "skip", 2)]
    log = pd.DataFrame(rows, columns=["problem", "verdict", "time"]).assign(user="ann")
    past, _ = splits.split_at(FitFiles().dataset(log.assign(time=log.time + 1_700_000_000), silent), 1_700_000_005)
    marks = past.history.marks
    assert list(zip(past.catalogue.ids[marks.problem], marks.kind, strict=True)) == [("b", HELPED), ("c", SKIP)]
