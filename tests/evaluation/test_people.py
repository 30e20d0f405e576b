"""Next contests, time to solve, minutes and topics on the report card."""

from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest

from ojskill.data import History
from ojskill.evaluation import people
from ojskill.evaluation.experiment import Experiment, UnsupportedError
from ojskill.evaluation.forward import TimeSplit
from ojskill.model.composed.simulation import simulate
from ojskill.model.tracker.events import Kind

TESTS = (people.next_contests, people.minutes, people.topics_in_contests, people.topics_in_practice)


def world(seed):
    settings = {"label_share": 1, "live_share": 0.6, "topic_scale": 250, "activity_mean": 0.5}
    return simulate(users=130, problems=180, seed=seed, settings=settings).data


@pytest.fixture(scope="module")
def data():
    return world(1)


@pytest.fixture(scope="module")
def backtest(data):
    return people.Backtest(data, Experiment("people"))


@pytest.fixture(scope="module")
def backtests(backtest):
    """Of three judges, since each has only a contest or two to forecast."""
    return [backtest, *(people.Backtest(world(seed), Experiment("people")) for seed in (2, 3))]


def scores(backtest, test, measure):
    return {row.method: row.value for row in test(backtest, backtest.experiment) if row.measure == measure}


@pytest.mark.parametrize(
    ("test", "measure", "rivals"),
    [
        (people.minutes, "log_error", {"problem's median"}),
        (people.topics_in_contests, "log_loss", {"no offsets"}),
        (people.topics_in_practice, "log_error", {"no offsets"}),
    ],
)
def test_where_there_is_something_to_find_joint_beats_its_rivals(backtest, test, measure, rivals):
    found = scores(backtest, test, measure)
    joint = found.pop("joint")
    assert set(found) == rivals
    assert joint < min(found.values())


def test_in_next_contests_joint_beats_the_labels_and_the_ten_hardest_solves(backtests):
    found = [scores(each, people.next_contests, "log_loss") for each in backtests]
    for rival in ("labels alone", "ten hardest"):
        assert sum(losses["joint"] - losses[rival] for losses in found) < 0


def test_the_trials_are_every_problem_of_each_contest_entered_in_the_next_three_months(data, backtest):
    history, catalogue, cut = data.history, data.catalogue, TimeSplit.of(data).cut
    coming, expected = (cut < catalogue.released) & (catalogue.released <= cut + 91 * 86_400), []
    for user, name in enumerate(history.users):
        problem, first, solved = (
            getattr(history, column)[history.entries(user)] for column in ("problem", "first_time", "solve_time")
        )
        entered = catalogue.contest[problem[coming[problem] & (first <= catalogue.ends[problem])]]
        faced = np.flatnonzero(np.isin(catalogue.contest, entered) & ((solved <= cut).sum() >= 10))
        expected += [(name, one, one in problem[solved <= catalogue.ends[problem]]) for one in faced]
    trials = backtest.contest_results()[1]
    found = zip(backtest.past.users[trials.user], trials.problem, trials.kind == Kind.SCORED, strict=True)
    assert sorted(found) == expected


def time_to_solve(backtest):
    """A row for each budget and band of chance."""
    rows = pd.DataFrame(people.time_to_solve(backtest, backtest.experiment))
    bands = rows.pivot(index=["group", "cases"], columns="measure", values="value").reset_index()
    return bands.assign(budget=bands.group.str.split().str[0].astype(int))


def totals(bands):
    """For each budget: the cases, the solves that were forecast, and the solves."""
    counts = bands.assign(forecast=bands.forecast * bands.cases, solved=bands.solved * bands.cases)
    return counts.groupby("budget")[["cases", "forecast", "solved"]].sum()


def test_time_to_solve_counts_each_next_problem_in_line_for_the_budgets_that_its_contest_had_left(data, backtest):
    history, catalogue, cut = data.history, data.catalogue, TimeSplit.of(data).cut
    coming, spells = (cut < catalogue.released) & (catalogue.released <= cut + 91 * 86_400), []
    for entries in map(history.entries, range(len(history))):
        solves = dict(zip(history.problem[entries], history.solve_time[entries], strict=True))
        for contest in set(catalogue.contest[coming]) if sum(time <= cut for time in solves.values()) >= 10 else ():
            line = sorted(np.flatnonzero(catalogue.contest == contest), key=lambda problem: catalogue.label[problem])
            began, ends = catalogue.released[line[0]], catalogue.ends[line[0]]
            for problem in line:
                done = solves[problem] if solves.get(problem, np.nan) <= ends else np.inf
                if problem != line[0] and done > began:
                    spells.append((ends - began, done - began))
                if not began < done <= ends:
                    break
                began = done
    left, taken = np.transpose(spells) / 60
    expected = [[np.sum(left >= budget), np.sum((left >= budget) & (taken <= budget))] for budget in (20, 45, 90)]
    np.testing.assert_allclose(totals(time_to_solve(backtest))[["cases", "solved"]], expected)


def test_time_to_solve_is_calibrated_at_each_budget(backtests):
    found = totals(pd.concat(map(time_to_solve, backtests)))
    assert list(found.index) == [20, 45, 90]
    error = np.sqrt(found.forecast * (1 - found.forecast / found.cases))
    assert ((found.solved - found.forecast).abs() < 4 * error).all()


def test_the_rival_of_minutes_is_each_problems_median_before_the_cut(data, backtest):
    (solves, median), earlier, cut = backtest.timed_solves(), backtest.earlier, TimeSplit.of(data).cut
    assert earlier.time.max() <= cut < solves.time.min()
    practice = earlier[earlier.paced & (earlier.kind == Kind.SOLVED)]
    assert median == pytest.approx([np.median(practice.minutes[practice.problem == one]) for one in solves.problem])


def forecasts(backtest, asked):
    """Every method's estimates for the cases of `asked`, from what `backtest` knows."""
    found, spells = [], asked.spells()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(people, "compare", lambda test, estimates, *_: found.append(estimates) or [])
        patch.setitem(vars(backtest), "later", asked.later)
        patch.setitem(vars(backtest), "spells", lambda: spells)
        for test in TESTS:
            list(test(backtest, backtest.experiment))
        bands = time_to_solve(backtest)
    assert len(found) == len(TESTS)
    assert "Elo" in found[0]
    return [*found, bands.to_dict("list")]


def test_nothing_after_the_cut_moves_a_forecast_unless_a_leak_is_planted(data, backtest, monkeypatch):
    history, cut = data.history, TimeSplit.of(data).cut
    # A week later, and with every first try made unjudged. The solves keep their order, so the cut stays where it is.
    rows = history.submissions
    times = [time + 7 * 86_400 * (time > cut) for time in (rows.time, history.last_time)]
    rows = replace(rows, time=times[0], has_verdict=rows.time <= cut)
    other = replace(history, submissions=rows, last_time=times[1]).keep(history.solved | (history.first_time <= cut))
    changed = people.Backtest(replace(data, history=other), backtest.experiment)
    np.testing.assert_equal(asdict(changed.past), asdict(backtest.past))
    np.testing.assert_equal(forecasts(changed, backtest), forecasts(backtest, backtest))

    monkeypatch.setattr(History, "until", lambda history, cut: history)
    leaky = people.Backtest(data, backtest.experiment)
    honest, leaked = (scores(each, people.next_contests, "log_loss") for each in (backtest, leaky))
    assert all(leaked[method] != honest[method] for method in honest)
    assert forecasts(leaky, backtest)[-1] != forecasts(backtest, backtest)[-1]


def test_a_public_judges_series_is_no_topic(data):
    ids = data.catalogue.ids

    def topics(tags, url):
        columns = {"tags": np.resize(np.array(tags, dtype=object), len(ids)), "url": url + ids}
        described = replace(data, catalogue=replace(data.catalogue, **columns))
        return list(people.Backtest(described, Experiment("people")).tags().names)

    aoj = "https://onlinejudge.u-aizu.ac.jp/problems/"
    assert topics(["ITP1|dp", "icpc prelim"], "https://judge.example/") == ["ITP1", "dp", "icpc prelim"]
    assert topics(["ITP1|dp", "icpc prelim"], aoj) == ["dp"]
    with pytest.raises(UnsupportedError, match="not just a judge's series"):
        topics(["ITP1", "icpc prelim"], aoj)


@pytest.mark.parametrize(
    ("test", "column", "blank"),
    [
        (people.next_contests, "label", np.nan),
        (people.next_contests, "contest", ""),
        (people.time_to_solve, "label", np.nan),
        (people.time_to_solve, "contest", ""),
        (people.topics_in_contests, "tags", ""),
        (people.topics_in_practice, "tags", ""),
    ],
)
def test_a_missing_column_is_named(data, test, column, blank):
    catalogue = replace(data.catalogue, **{column: np.full_like(getattr(data.catalogue, column), blank)})
    with pytest.raises(UnsupportedError, match=f"`{column}`"):
        scores(people.Backtest(replace(data, catalogue=catalogue), Experiment("people")), test, "log_loss")
