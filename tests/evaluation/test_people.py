"""Next contests, minutes and topics on the report card."""

from dataclasses import asdict, replace

import numpy as np
import pytest

from ojskill.data import History
from ojskill.evaluation import people
from ojskill.evaluation.examiner import Examiner, UnsupportedError
from ojskill.evaluation.forward import Future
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
def outlook(data):
    return people.Outlook(data, Examiner("people"))


def scores(outlook, test, measure):
    return {row.method: row.value for row in test(outlook, outlook.examiner) if row.measure == measure}


@pytest.mark.parametrize(
    ("test", "measure", "rivals"),
    [
        (people.minutes, "log_error", {"problem's median"}),
        (people.topics_in_contests, "log_loss", {"no offsets"}),
        (people.topics_in_practice, "log_error", {"no offsets"}),
    ],
)
def test_where_there_is_something_to_find_joint_beats_its_rivals(outlook, test, measure, rivals):
    found = scores(outlook, test, measure)
    joint = found.pop("joint")
    assert set(found) == rivals
    assert joint < min(found.values())


def test_in_next_contests_joint_beats_the_labels_and_the_ten_hardest_solves(outlook):
    """Over three judges, since each has only a contest or two to forecast."""
    outlooks = [outlook, *(people.Outlook(world(seed), Examiner("people")) for seed in (2, 3))]
    found = [scores(each, people.next_contests, "log_loss") for each in outlooks]
    for rival in ("labels alone", "ten hardest"):
        assert sum(losses["joint"] - losses[rival] for losses in found) < 0


def test_the_trials_are_every_problem_of_each_contest_entered_in_the_next_three_months(data, outlook):
    history, catalogue, cut = data.history, data.catalogue, Future.of(data).cut
    coming, expected = (cut < catalogue.released) & (catalogue.released <= cut + 91 * 86_400), []
    for user, name in enumerate(history.users):
        problem, first, solved = (
            getattr(history, column)[history.entries(user)] for column in ("problem", "first_time", "solve_time")
        )
        entered = catalogue.contest[problem[coming[problem] & (first <= catalogue.ends[problem])]]
        faced = np.flatnonzero(np.isin(catalogue.contest, entered) & ((solved <= cut).sum() >= 10))
        expected += [(name, one, one in problem[solved <= catalogue.ends[problem]]) for one in faced]
    trials = outlook.trials()[1]
    found = zip(outlook.past.users[trials.user], trials.problem, trials.kind == Kind.SCORED, strict=True)
    assert sorted(found) == expected


def test_the_rival_of_minutes_is_each_problems_median_before_the_cut(data, outlook):
    (solves, median), earlier, cut = outlook.paces(), outlook.earlier, Future.of(data).cut
    assert earlier.time.max() <= cut < solves.time.min()
    practice = earlier[earlier.paced & (earlier.kind == Kind.SOLVED)]
    assert median == pytest.approx([np.median(practice.minutes[practice.problem == one]) for one in solves.problem])


def forecasts(outlook, asked):
    """Every method's estimates for the cases of `asked`, from what `outlook` knows."""
    found = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(people, "compare", lambda test, estimates, *_: found.append(estimates) or [])
        patch.setitem(vars(outlook), "later", asked.later)
        for test in TESTS:
            list(test(outlook, outlook.examiner))
    assert len(found) == len(TESTS)
    return found


def test_nothing_after_the_cut_moves_a_forecast_unless_a_leak_is_planted(data, outlook, monkeypatch):
    history, cut = data.history, Future.of(data).cut
    # A week later, and with every first try reversed. The solves keep their order, so the cut stays where it is.
    times = {name: getattr(history, name) for name in ("first_time", "solve_time", "last_time")}
    times = {name: time + 7 * 86_400 * (time > cut) for name, time in times.items()}
    first_try = np.where(history.first_time > cut, 1 - history.first_try, history.first_try)
    other = replace(history, first_try=first_try, **times).keep(history.solved | (history.first_time <= cut))
    changed = people.Outlook(replace(data, history=other), outlook.examiner)
    np.testing.assert_equal(asdict(changed.past), asdict(outlook.past))
    np.testing.assert_equal(forecasts(changed, outlook), forecasts(outlook, outlook))

    monkeypatch.setattr(History, "until", lambda history, cut: history)
    leaky = people.Outlook(data, outlook.examiner)
    assert scores(leaky, people.next_contests, "log_loss") != scores(outlook, people.next_contests, "log_loss")


@pytest.mark.parametrize(
    ("test", "column", "blank"),
    [
        (people.next_contests, "label", np.nan),
        (people.next_contests, "contest", ""),
        (people.topics_in_contests, "tags", ""),
        (people.topics_in_practice, "tags", ""),
    ],
)
def test_a_missing_column_is_named(data, test, column, blank):
    catalogue = replace(data.catalogue, **{column: np.full_like(getattr(data.catalogue, column), blank)})
    with pytest.raises(UnsupportedError, match=f"`{column}`"):
        scores(people.Outlook(replace(data, catalogue=catalogue), Examiner("people")), test, "log_loss")
