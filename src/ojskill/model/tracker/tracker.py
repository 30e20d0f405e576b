"""The tracker of one judge: what it learned from the log, and what it says of anyone's history."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self, TypeVar

import numpy as np

from ojskill.common.constants import ATTEMPT_MINUTES
from ojskill.data import Bools, Floats, History, Ints, Readings, count_before
from ojskill.model.contests import Contests
from ojskill.model.normal import Normal
from ojskill.model.parallel import in_parallel
from ojskill.model.tracker import forecasts, topics
from ojskill.model.tracker.events import Events, Kind, events_of, homework_of, week_of
from ojskill.model.tracker.filter import Filter, log_all_untouched, moments, skill_grid
from ojskill.model.tracker.forecasts import LabelLine
from ojskill.model.tracker.model import Coefficients
from ojskill.model.tracker.topics import Offsets, Residuals, Tags
from ojskill.model.tracker.weekly import NO_BREAKS, ActiveWeeks, Breaks

BEGINNER_QUANTILE = 0.05  # without a log, a beginner's skill is this quantile of the difficulties
_RECENT_WEEKS = 27  # six months
_NO_READINGS = Readings()
_BATCH_ENTRIES = 150_000  # about 0.1 GB of work

Result = TypeVar("Result")


class Ratings(NamedTuple):
    """An entry per user, as of their last activity, in logits."""

    mean: Floats
    variance: Floats
    recent_tests: Floats  # how many contest results and attempts their last six months hold, on any judge

    @classmethod
    def joined(cls, parts: Iterable["Ratings"]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Weeks(NamedTuple):
    """An entry per active week, by user and then by time."""

    user: Ints
    time: Floats  # of the week's last event
    skill: Normal

    @classmethod
    def joined(cls, batches: Sequence["Weeks"]) -> Self:
        """Number each batch's users on from those of the batch before. Every user has at least one week."""
        user, time, skill = zip(*batches, strict=True)
        first = np.cumsum([0, *(each.max(initial=-1) + 1 for each in user[:-1])])
        return cls(np.concatenate(list(map(np.add, user, first))), np.concatenate(time), Normal(*np.hstack(skill)))

    def before(self, user: Ints, time: Floats) -> tuple[Bools, Ints]:
        """Mark the users who were active before the week of their `time`, and give the last such entry of each."""
        entry = count_before(self.user, np.nan_to_num(week_of(self.time)), user, week_of(time)) - 1
        known = (entry >= 0) & (self.user[entry] == user)
        return known, entry[known]


def _unmet(problems: int) -> tuple[Floats, Bools, Floats]:
    """The `length`, `met` and `due` of problems that no log has shown."""
    return np.zeros(problems), np.zeros(problems, dtype=bool), np.full(problems, np.inf)


@dataclass(frozen=True)
class Tracker:
    """What rating a history needs. `skills` and `untouched` run over the grid, and the other arrays over problems."""

    skills: Floats  # the grid
    untouched: Floats  # over the grid: the log likelihood of having touched no problem
    coefficients: Coefficients
    difficulty: Normal
    contests: Contests
    length: Floats  # how much longer it takes than others as hard, in log minutes
    met: Bools  # whether anyone in the log submitted to it
    due: Floats  # when a course wanted it done: NaN in a course without times, and infinite if it was not assigned
    label_line: LabelLine | None = None  # None on a judge without contests
    topic_sds: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def with_defaults(cls, difficulty: Normal, contests: Contests, member_mean: float, member_sd: float) -> Self:
        """Make a tracker with default coefficients, for members whose skills are about normal with this mean and sd."""
        beginner = min(float(np.quantile(difficulty.mean, BEGINNER_QUANTILE)), member_mean)
        c = Coefficients(member_mean=member_mean, member_sd=member_sd, beginner_mean=beginner)
        skills, problems = skill_grid(difficulty.mean), len(difficulty.mean)
        return cls(skills, skills, c, difficulty, contests, *_unmet(problems)).using(c)

    def using(self, c: Coefficients) -> Self:
        return replace(self, coefficients=c, untouched=log_all_untouched(c, self.skills, self.difficulty.mean))

    def extended(self, positions: Ints, difficulty: Normal, contests: Contests) -> Self:
        """Move to a larger catalogue that holds these problems at `positions`. A new account starts where it did."""
        length, met, due = _unmet(len(difficulty.mean))
        length[positions], met[positions], due[positions] = self.length, self.met, self.due
        return replace(self, difficulty=difficulty, contests=contests, length=length, met=met, due=due)

    @cached_property
    def log_duration(self) -> Floats:
        """How much longer each problem takes than one in the middle of the judge's range, at the same gap."""
        return np.asarray(self.length + self.coefficients.length_slope * (self.difficulty.mean - self.skills.mean()))

    def events(self, history: History) -> Events:
        """A solve of an assigned problem counts as homework, so as practice it can add nothing but a pace."""
        events = events_of(history, self.contests)
        told = (events.kind == Kind.SOLVED) & ~events.paced & ~np.isinf(self.due[events.problem])
        return Events.joined(events[~told], homework_of(history, self.due))

    def filter(
        self, events: Events, last_time: Floats, readings: Readings = _NO_READINGS, breaks: Breaks = NO_BREAKS
    ) -> Filter:
        weeks = ActiveWeeks.of(events, readings, last_time, breaks)
        return Filter.of(events, readings, weeks, self.skills, self.difficulty.mean, self.log_duration)

    def follow(self, history: History) -> "Trajectories":
        return self.trajectories(self.filter(self.events(history), history.last_time, history.readings))

    def trajectories(self, run: Filter) -> "Trajectories":
        found = np.empty((2, len(run.weeks)))
        for step in run.run(self.coefficients, self.untouched):
            found[:, step.rows] = moments(step.after, self.skills)
        return Trajectories(self, run, Normal(*found))

    def batches(self, history: History) -> list[Ints]:
        """Split the users, so that the memory which following them takes does not grow with the judge."""
        entries = len(history.problem) + len(history) * np.count_nonzero(~np.isinf(self.due))
        return np.array_split(np.arange(len(history)), np.clip(entries // _BATCH_ENTRIES, 1, max(len(history), 1)))

    def in_batches(self, history: History, read: Callable[["Trajectories"], Result]) -> list[Result]:
        return list(in_parallel(lambda users: read(self.follow(history.select(users))), self.batches(history)))

    def ratings(self, history: History) -> Ratings:
        return Ratings.joined(self.in_batches(history, Trajectories.ratings))

    def skill_before(self, history: History, times: Floats) -> Normal:
        """The skill of a history's only user just before each time. Each time is run as if it were another user."""
        events = self.events(history)
        moment, event = np.nonzero(~(events.time >= times[:, None]))
        read_at, reading = np.nonzero(~(history.readings.time >= times[:, None]))
        readings = history.readings.only(reading)._replace(user=read_at)
        ratings = self.trajectories(self.filter(replace(events[event], user=moment), times, readings)).ratings()
        return Normal(ratings.mean, ratings.variance)

    def gap(self, skill: Normal, rated_at: Floats, problems: Ints) -> Normal:
        """Give each skill less its problem's difficulty. `rated_at` is the time as of which each skill holds.

        In a forecast, a problem that no log has met takes its difficulty through `label_line`. The filter rates people
        on the labels as they are.
        """
        mean, variance = self.difficulty.at(problems)
        if self.label_line:
            mean = np.where(self.met[problems], mean, self.label_line.applied(mean, rated_at))
        return skill.minus(Normal(mean, variance))

    def chance(self, gap: Normal, problems: Ints, minutes: float = ATTEMPT_MINUTES) -> Floats:
        return forecasts.mean_chance(self.coefficients, gap, np.log(minutes) - self.log_duration[problems])

    def median_minutes(self, gap: Normal, problems: Ints, within: float = ATTEMPT_MINUTES) -> Floats:
        longer = self.log_duration[problems]
        return np.exp(forecasts.median_log_minutes(self.coefficients, gap, np.log(within) - longer) + longer)

    def contest_chance(self, gap: Normal) -> Floats:
        if self.label_line is None:
            return np.full(len(gap.mean), np.nan)
        return forecasts.mean_contest_chance(self.coefficients, gap)

    def contest_level(self, skill: Normal) -> Floats:
        if self.label_line is None:
            return np.full(len(skill.mean), np.nan)
        return forecasts.contest_level(self.coefficients, skill)


@dataclass(frozen=True)
class Trajectories:
    """The skills of some users after each of their active weeks."""

    tracker: Tracker
    run: Filter
    skill: Normal  # for each row of `run.weeks`

    def ratings(self) -> Ratings:
        weeks, events = self.run.weeks, self.run.events
        elsewhere = np.repeat(weeks.reading_row, self.run.readings.tests)
        rows = np.append(weeks.row[events.is_test], elsewhere)
        recent = rows[weeks.age[rows] >= weeks.age[weeks.last][weeks.user[rows]] - _RECENT_WEEKS]
        tests = np.bincount(weeks.user[recent], minlength=len(weeks.last))
        return Ratings(*self.skill.at(weeks.last), tests.astype(float))

    def weeks(self) -> Weeks:
        weeks = self.run.weeks
        order = np.argsort(weeks.user, kind="stable")
        return Weeks(weeks.user[order], weeks.time[order], self.skill.at(order))

    def residuals(self, shift: Floats | float = 0.0) -> Residuals:
        tracker, events = self.tracker, self.run.events
        mean, variance = self.skill.at(self.run.weeks.row).minus(tracker.difficulty.at(events.problem))
        gap = Normal(mean + shift, variance)
        return topics.residuals_of(tracker.coefficients, events, gap, tracker.log_duration, len(self.run.weeks.last))

    def topics(self, tags: Tags) -> Offsets:
        return topics.offsets_of(
            self.residuals, self.run.events, tags, len(self.run.weeks.last), self.tracker.topic_sds
        )
