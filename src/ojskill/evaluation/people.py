"""Tests of what the tracker forecasts for a person: their next contests, their minutes, and their topics."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ojskill.constants import DAY
from ojskill.data import Bools, Dataset, Floats, History, Ints, pair_keys
from ojskill.evaluation import rivals
from ojskill.evaluation.examiner import ACTIVE_SOLVES, FEWEST_CASES, Examiner, UnsupportedError
from ojskill.evaluation.forward import Future
from ojskill.evaluation.scores import Row, auc, by_band, compare, log_error, log_loss
from ojskill.model.composed.posterior import JointPosterior
from ojskill.model.joint.layout import Layout
from ojskill.model.normal import Normal
from ojskill.model.tracker import Tags
from ojskill.model.tracker.events import LONGEST_PACE, Events, Kind, events_of, unaided_results
from ojskill.model.tracker.spells import Spells, spells_of

_HORIZON = 91 * DAY  # a forecast is for the next few months, and skill moves on after that
_BUDGETS = (20, 45, 90)  # minutes; few contests leave two hours for one problem
_FEWEST_PACES = 3  # of a problem, for its median to be a fair rival


@dataclass(frozen=True)
class Outlook:
    """One fit of the past, which knows later problems by their labels alone, and what its users did next."""

    data: Dataset
    examiner: Examiner

    @cached_property
    def _future(self) -> Future:
        return Future.of(self.data)

    @cached_property
    def _whole(self) -> History:
        history = self.data.history
        return history.select(np.unique(history.user[history.first_time <= self._future.cut]))

    @cached_property
    def past(self) -> History:
        return self._whole.until(self._future.cut)

    @cached_property
    def earlier(self) -> Events:
        return events_of(self.past, Layout.of(self.data).contests)

    @cached_property
    def later(self) -> Events:
        """Of users who were active before the cut. A contest that was under way then counts for neither side."""
        contests, cut = Layout.of(self.data).contests, self._future.cut
        events = events_of(self._whole, contests)
        results = unaided_results(self._whole, contests)
        begun = results.only(results.opens <= cut)
        under_way = events.in_contest & np.isin(pair_keys(events.user, events.problem), pair_keys(*begun[:2]))
        return events[self._is_forecast(events.user, events.time) & ~under_way]

    def _is_forecast(self, user: Ints, time: Floats) -> Bools:
        cut = self._future.cut
        return (time > cut) & (time <= cut + _HORIZON) & (self.past.solved_counts() >= ACTIVE_SOLVES)[user]

    def spells(self) -> Spells:
        """Of those users' later contests, whose problems are put in line by their labels."""
        self.trials()
        results = unaided_results(self._whole, Layout.of(self.data).contests)
        label = self.data.catalogue.label
        kept = self._is_forecast(results.user, results.opens) & ~np.isnan(label[results.problem])
        return spells_of(results.only(kept), label)

    @cached_property
    def posterior(self) -> JointPosterior:
        posterior = self.examiner.fit(Dataset(self.data.catalogue, self.past))
        assert isinstance(posterior, JointPosterior)
        return posterior

    def _need(self, what: str) -> UnsupportedError:
        return UnsupportedError(f"{what}, before {self._future.day} and in the three months after")

    def trials(self) -> tuple[Events, Events]:
        """Contest results on labelled problems, before the cut and after it."""
        labelled = ~np.isnan(self.data.catalogue.label)
        before, after = (events[events.in_contest & labelled[events.problem]] for events in (self.earlier, self.later))
        if (
            min(np.sum(part.kind == kind) for part in (before, after) for kind in (Kind.SCORED, Kind.MISSED))
            < FEWEST_CASES
        ):
            raise self._need("`contest`, `released` and `label` columns in --problems, and some dozens of results")
        return before, after

    def paces(self) -> tuple[Events, Floats]:
        """Later solves in practice whose minutes are known, and each one's problem's median before the cut."""
        before, after = (events[events.paced & (events.kind == Kind.SOLVED)] for events in (self.earlier, self.later))
        by_problem = pd.Series(before.minutes).groupby(before.problem)
        median = by_problem.median()[by_problem.size() >= _FEWEST_PACES].reindex(after.problem).to_numpy(float)
        if np.isfinite(median).sum() < FEWEST_CASES:
            raise self._need("some dozens of solves that came within three hours of the user's last")
        return after[np.isfinite(median)], median[np.isfinite(median)]

    def tags(self) -> Tags:
        tags = Tags.of(self.data.catalogue.tags)
        if not len(tags.names):
            raise UnsupportedError("a `tags` column in --problems")
        return tags

    def skills(self, events: Events, tags: Tags) -> dict[str, Normal]:
        """Each event's user's skill, with the offsets of its problem's tags and without."""
        tracker, ratings = self.posterior.tracker, self.posterior.ratings
        offsets = np.nan_to_num(tracker.follow(self.past).topics(tags).mean)
        offset = tags.of_problem[events.problem].multiply(offsets[events.user]).sum(axis=1)
        mean, variance = self.posterior.against_problems(Normal(ratings.mean, ratings.variance)).at(events.user)
        return {"joint": Normal(mean + offset, variance), "no offsets": Normal(mean, variance)}


def next_contests(outlook: Outlook, examiner: Examiner) -> Iterator[Row]:
    before, after = outlook.trials()
    label, hardest = outlook.data.catalogue.label, rivals.ten_hardest(outlook.past, outlook.data.catalogue.label)
    scored, joint = after.kind == Kind.SCORED, outlook.posterior.contest_chance(after.user, after.problem)
    taught, asked = (np.c_[hardest[trials.user], label[trials.problem]] for trials in (before, after))
    estimates = {"joint": joint} | {
        method: rivals.logistic_forecast(taught[:, used], (before.kind == Kind.SCORED).astype(float), asked[:, used])
        for method, used in (("ten hardest", [0, 1]), ("labels alone", [1]))
    }
    yield from compare(examiner.test, estimates, scored, {"log_loss": log_loss, "auc": auc})
    yield from by_band("contest calibration", "joint", joint, {"forecast": joint, "solved": scored})


def time_to_solve(outlook: Outlook, examiner: Examiner) -> Iterator[Row]:
    """A spell counts for each budget of minutes that its contest still had left, so that none of those is censored."""
    spells = outlook.spells()
    cases = [(budget, np.flatnonzero(spells.allowed >= budget)) for budget in _BUDGETS]
    if not (cases := [(budget, at) for budget, at in cases if len(at) >= FEWEST_CASES]):
        raise UnsupportedError("contests of up to three hours, in which people solve problems from the easiest up")
    for budget, at in cases:
        chance = outlook.posterior.chance(spells.user[at], spells.problem[at], budget)
        for row in by_band(
            examiner.test, "joint", chance, {"forecast": chance, "solved": spells.minutes[at] <= budget}
        ):
            yield row._replace(group=f"{budget} minutes, {row.group}")


def minutes(outlook: Outlook, examiner: Examiner) -> Iterator[Row]:
    solves, median = outlook.paces()
    estimates = {
        "joint": outlook.posterior.minutes(solves.user, solves.problem, LONGEST_PACE),
        "problem's median": median,
    }
    yield from compare(examiner.test, estimates, solves.minutes, {"log_error": log_error})


def topics_in_contests(outlook: Outlook, examiner: Examiner) -> Iterator[Row]:
    tags, trials = outlook.tags(), outlook.trials()[1]
    tracker = outlook.posterior.tracker
    chances = {
        name: tracker.contest_chance(skill, trials.problem) for name, skill in outlook.skills(trials, tags).items()
    }
    yield from compare(examiner.test, chances, trials.kind == Kind.SCORED, {"log_loss": log_loss})


def topics_in_practice(outlook: Outlook, examiner: Examiner) -> Iterator[Row]:
    tags, solves = outlook.tags(), outlook.paces()[0]
    tracker, skills = outlook.posterior.tracker, outlook.skills(solves, tags)
    estimates = {name: tracker.median_minutes(skill, solves.problem, LONGEST_PACE) for name, skill in skills.items()}
    yield from compare(examiner.test, estimates, solves.minutes, {"log_error": log_error})
