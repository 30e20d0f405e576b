"""Tests of what the tracker forecasts for a person: their next contests, their minutes, and their topics."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ojskill.common.constants import DAY
from ojskill.data import Bools, Dataset, Floats, History, Ints, pair_keys
from ojskill.evaluation import elo, rivals
from ojskill.evaluation.experiment import ACTIVE_SOLVES, FEWEST_CASES, Experiment, UnsupportedError
from ojskill.evaluation.forward import TimeSplit
from ojskill.evaluation.scores import Row, auc, by_band, compare, log_error, log_loss
from ojskill.fits.fitted import judge_of, tags_among, topics_of
from ojskill.model.composed.posterior import JointPosterior
from ojskill.model.joint.layout import Layout
from ojskill.model.normal import Normal
from ojskill.model.tracker import Tags
from ojskill.model.tracker.events import LONGEST_PACE, Events, Kind, events_of, unaided_results
from ojskill.model.tracker.spells import Spells, spells_of

_HORIZON = 91 * DAY  # a forecast is for the next few months, and skill moves on after that
_BUDGETS = (20, 45, 90)  # minutes; few contests leave two hours for one problem
_FEWEST_TIMED_SOLVES = 3  # of a problem, for its median to be a fair rival


@dataclass(frozen=True)
class Backtest:
    """A fit to the log up to a cut, and what its users did afterwards. It knows later problems only by their labels."""

    data: Dataset
    experiment: Experiment

    @cached_property
    def _split(self) -> TimeSplit:
        return TimeSplit.of(self.data)

    @cached_property
    def _whole(self) -> History:
        history = self.data.history
        return history.select(np.unique(history.user[history.first_time <= self._split.cut]))

    @cached_property
    def past(self) -> History:
        return self._whole.until(self._split.cut)

    @cached_property
    def earlier(self) -> Events:
        return events_of(self.past, Layout.of(self.data).contests)

    @cached_property
    def later(self) -> Events:
        """The events to forecast, of users who were active before the cut. A contest that spans it is left out."""
        contests, cut = Layout.of(self.data).contests, self._split.cut
        events = events_of(self._whole, contests)
        results = unaided_results(self._whole, contests)
        begun = results.only(results.opens <= cut)
        under_way = events.in_contest & np.isin(pair_keys(events.user, events.problem), pair_keys(*begun[:2]))
        return events[self._is_forecast(events.user, events.time) & ~under_way]

    def _is_forecast(self, user: Ints, time: Floats) -> Bools:
        cut = self._split.cut
        return (time > cut) & (time <= cut + _HORIZON) & (self.past.solved_counts() >= ACTIVE_SOLVES)[user]

    def spells(self) -> Spells:
        """The time that users spent on each problem in later contests, if they took them in order of label."""
        self.contest_results()  # which refuses data with too few
        results = unaided_results(self._whole, Layout.of(self.data).contests)
        label = self.data.catalogue.label
        kept = self._is_forecast(results.user, results.opens) & ~np.isnan(label[results.problem])
        return spells_of(results.only(kept), label)

    @cached_property
    def posterior(self) -> JointPosterior:
        posterior = self.experiment.fit(Dataset(self.data.catalogue, self.past))
        assert isinstance(posterior, JointPosterior)
        return posterior

    def _need(self, what: str) -> UnsupportedError:
        return UnsupportedError(f"{what}, before {self._split.day} and in the three months after")

    def contest_results(self) -> tuple[Events, Events]:
        """Contest results on labelled problems, before the cut and after it."""
        labelled = ~np.isnan(self.data.catalogue.label)
        before, after = (events[events.in_contest & labelled[events.problem]] for events in (self.earlier, self.later))
        if (
            min(np.sum(part.kind == kind) for part in (before, after) for kind in (Kind.SCORED, Kind.MISSED))
            < FEWEST_CASES
        ):
            raise self._need("`contest`, `released` and `label` columns in --problems, and some dozens of results")
        return before, after

    def timed_solves(self) -> tuple[Events, Floats]:
        """Return the later practice solves whose minutes are known, and their problems' earlier median minutes."""
        before, after = (events[events.paced & (events.kind == Kind.SOLVED)] for events in (self.earlier, self.later))
        by_problem = pd.Series(before.minutes).groupby(before.problem)
        median = by_problem.median()[by_problem.size() >= _FEWEST_TIMED_SOLVES].reindex(after.problem).to_numpy(float)
        if np.isfinite(median).sum() < FEWEST_CASES:
            raise self._need("some dozens of solves that came within three hours of the user's last")
        return after[np.isfinite(median)], median[np.isfinite(median)]

    def tags(self) -> Tags:
        catalogue = self.data.catalogue
        if not (topics := topics_of(catalogue, judge_of(catalogue))):
            raise UnsupportedError("a `tags` column in --problems, with topics and not just a judge's series")
        return tags_among(catalogue, topics)

    def gaps(self, events: Events, tags: Tags) -> dict[str, Normal]:
        """Return the gap of each event, both with and without the user's offsets for the problem's tags."""
        posteriors = {"joint": replace(self.posterior, topics=tags), "no offsets": self.posterior}
        return {name: posterior.gap(events.user, events.problem) for name, posterior in posteriors.items()}


def next_contests(backtest: Backtest, experiment: Experiment) -> Iterator[Row]:
    before, after = backtest.contest_results()
    label, hardest = backtest.data.catalogue.label, rivals.ten_hardest(backtest.past, backtest.data.catalogue.label)
    scored, joint = after.kind == Kind.SCORED, backtest.posterior.contest_chance(after.user, after.problem)
    train, test = (np.c_[hardest[trials.user], label[trials.problem]] for trials in (before, after))
    estimates = {"joint": joint, "Elo": elo.forecast(before, after, label, len(backtest.past))} | {
        method: rivals.logistic_forecast(train[:, used], (before.kind == Kind.SCORED).astype(float), test[:, used])
        for method, used in (("ten hardest", [0, 1]), ("labels alone", [1]))
    }
    yield from compare(experiment.test, estimates, scored, {"log_loss": log_loss, "auc": auc})
    yield from by_band("contest calibration", "joint", joint, {"forecast": joint, "solved": scored})


def time_to_solve(backtest: Backtest, experiment: Experiment) -> Iterator[Row]:
    """Check the chance of a solve within each budget of minutes.

    A case counts for a budget only if its contest had that long left, so that the end of a contest cuts none short.
    """
    spells = backtest.spells()
    cases = [(budget, np.flatnonzero(spells.allowed >= budget)) for budget in _BUDGETS]
    if not (cases := [(budget, at) for budget, at in cases if len(at) >= FEWEST_CASES]):
        raise UnsupportedError("contests of up to three hours, in which people solve problems from the easiest up")
    for budget, at in cases:
        chance = backtest.posterior.chance(spells.user[at], spells.problem[at], budget)
        for row in by_band(
            experiment.test, "joint", chance, {"forecast": chance, "solved": spells.minutes[at] <= budget}
        ):
            yield row._replace(group=f"{budget} minutes, {row.group}")


def minutes(backtest: Backtest, experiment: Experiment) -> Iterator[Row]:
    solves, median = backtest.timed_solves()
    estimates = {
        "joint": backtest.posterior.minutes(solves.user, solves.problem, LONGEST_PACE),
        "problem's median": median,
    }
    yield from compare(experiment.test, estimates, solves.minutes, {"log_error": log_error})


def topics_in_contests(backtest: Backtest, experiment: Experiment) -> Iterator[Row]:
    tags, trials = backtest.tags(), backtest.contest_results()[1]
    tracker = backtest.posterior.tracker
    chances = {name: tracker.contest_chance(gap) for name, gap in backtest.gaps(trials, tags).items()}
    yield from compare(experiment.test, chances, trials.kind == Kind.SCORED, {"log_loss": log_loss})


def topics_in_practice(backtest: Backtest, experiment: Experiment) -> Iterator[Row]:
    tags, solves = backtest.tags(), backtest.timed_solves()[0]
    tracker, gaps = backtest.posterior.tracker, backtest.gaps(solves, tags)
    estimates = {name: tracker.median_minutes(gap, solves.problem, LONGEST_PACE) for name, gap in gaps.items()}
    yield from compare(experiment.test, estimates, solves.minutes, {"log_error": log_error})
