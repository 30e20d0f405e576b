"""The tracker of one judge: what it learned from the log, and what it says of anyone's history."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ojskill.data import Bools, Floats, History, Ints
from ojskill.model.contests import Contests
from ojskill.model.parallel import in_parallel
from ojskill.model.tracker import forecasts, model
from ojskill.model.tracker.events import Events, Kind, events_of, week_of
from ojskill.model.tracker.forecasts import LabelLine, Minutes
from ojskill.model.tracker.model import Coefficients
from ojskill.model.tracker.replay import Normal, Replay, log_start, skill_grid
from ojskill.model.tracker.topics import Clues, Tags

BEGINNER_QUANTILE = 0.05  # of the difficulties: without a log, a beginner has even odds on the easiest but for outliers
_BATCH_ENTRIES = 250_000  # about 0.1 GB of work


class Ratings(NamedTuple):
    """An entry per user, as of their last submission, in logits."""

    mean: Floats
    variance: Floats
    slowness: Floats  # in log minutes, beyond what skill explains


class Teacher(NamedTuple):
    """The joint model's skills of some users, which stand in for the truth about untouched problems."""

    users: Ints  # positions, in order
    skill: Normal


class Weeks(NamedTuple):
    """An entry per active week, by user and then by time."""

    user: Ints
    time: Floats  # of the week's last event
    skill: Normal
    solved: Ints  # so far


@dataclass(frozen=True)
class Tracker:
    """Arrays hold an entry per problem, but for the first two."""

    skills: Floats  # the grid
    start: Floats  # the belief about a new account
    coefficients: Coefficients
    difficulty: Normal
    contests: Contests
    length: Floats
    met: Bools  # whether anyone in the log submitted to it
    label_line: LabelLine | None = None  # None on a judge without contests
    minutes: Minutes | None = None  # None on a judge without paces
    topic_sds: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def untaught(cls, difficulty: Normal, contests: Contests, member_mean: float, member_sd: float) -> Self:
        """With the default coefficients, for a judge whose members' skills are about normal with this mean and sd."""
        beginner = min(float(np.quantile(difficulty.mean, BEGINNER_QUANTILE)), member_mean)
        c = Coefficients(member_mean=member_mean, member_sd=member_sd, beginner_mean=beginner)
        skills, problems = skill_grid(difficulty.mean), len(difficulty.mean)
        return cls(skills, skills, c, difficulty, contests, np.zeros(problems), np.zeros(problems, dtype=bool)).using(c)

    def using(self, c: Coefficients) -> Self:
        return replace(self, coefficients=c, start=model.normalised(log_start(c, self.skills, self.difficulty.mean)))

    def extended(self, positions: Ints, difficulty: Normal, contests: Contests) -> Self:
        """For a larger catalogue that holds these problems at `positions`. A new account starts where it did."""
        length, met = np.zeros(len(difficulty.mean)), np.zeros(len(difficulty.mean), dtype=bool)
        length[positions], met[positions] = self.length, self.met
        return replace(self, difficulty=difficulty, contests=contests, length=length, met=met)

    def replay(self, history: History) -> Replay:
        events = events_of(history, self.contests)
        return Replay.of(events, history.last_time, self.skills, self.difficulty.mean, self.length)

    def follow(self, history: History) -> "Course":
        replay = self.replay(history)
        return Course(self, replay, *replay.weeks(self.coefficients, self.start))

    def ratings(self, history: History) -> Ratings:
        """A few users at a time, so that memory does not grow with the judge."""
        count = np.clip(len(history.problem) // _BATCH_ENTRIES, 1, max(len(history), 1))
        batches = np.array_split(np.arange(len(history)), count)
        parts = in_parallel(lambda users: self.follow(history.select(users)).ratings(), batches)
        return Ratings(*map(np.concatenate, zip(*parts, strict=True)))

    def contest_chance(self, skill: Normal, problems: Ints) -> Floats:
        if self.label_line is None:
            return np.full(len(problems), np.nan)
        mean, variance = self.difficulty.at(problems)
        mean = np.where(self.met[problems], mean, self.label_line.offset + self.label_line.slope * mean)
        return forecasts.mean_contest_chance(self.coefficients, Normal(skill.mean - mean, skill.variance + variance))

    def contest_level(self, skill: Normal) -> Floats:
        if self.label_line is None:
            return np.full(len(skill.mean), np.nan)
        return forecasts.contest_level(self.coefficients, skill)

    def median_minutes(self, skill: Floats, slowness: Floats, problems: Ints) -> Floats:
        if self.minutes is None:
            return np.full(len(problems), np.nan)
        usual = self.minutes.log_median(skill, self.difficulty.mean[problems], self.length[problems])
        return Minutes.in_range(usual + slowness)


@dataclass(frozen=True)
class Course:
    """The skills of some users before and after each of their active weeks."""

    tracker: Tracker
    replay: Replay
    before: Normal
    after: Normal

    @property
    def users(self) -> int:
        return len(self.replay.diary.last)

    def at(self, chosen: Bools, skill: Normal) -> tuple[Events, Normal]:
        """Some of the events, and the skill in the week of each."""
        return self.replay.events[chosen], skill.at(self.replay.diary.row[chosen])

    @cached_property
    def _paces(self) -> tuple[Events, Floats]:
        """The paced solves, and how much longer each took than its user's skill explains, in log minutes."""
        tracker = self.tracker
        paced, skill = self.at(self.replay.events.paced & (tracker.minutes is not None), self.after)
        if tracker.minutes is None:
            return paced, np.zeros(0)
        return paced, tracker.minutes.residuals(paced, skill.mean, tracker.difficulty.mean, tracker.length)

    def ratings(self) -> Ratings:
        return Ratings(*self.after.at(self.replay.diary.last), Minutes.slowness(*self._paces, self.users))

    def weeks(self) -> Weeks:
        diary = self.replay.diary
        order = np.argsort(diary.user, kind="stable")
        user, solves = (
            diary.user[order],
            np.bincount(diary.row[self.replay.events.is_solve], minlength=len(order))[order],
        )
        running = np.cumsum(solves)
        earlier_users = (running - solves)[np.searchsorted(user, user)]
        return Weeks(user, diary.time[order], self.after.at(order), running - earlier_users)

    def clues(self) -> Clues:
        """With p a result's probability and p' its slope in skill, the score is (scored - p) p' / (p (1 - p)).

        For a pace it is per_skill * residual / spread^2, with the user's own slowness taken out.
        """
        c, minutes, nudge = self.tracker.coefficients, self.tracker.minutes, 1e-4
        trials, skill = self.at(self.replay.events.in_contest, self.after)
        difficulty = self.tracker.difficulty.at(trials.problem)
        chance, nudged = (
            forecasts.mean_contest_chance(c, Normal(gap, skill.variance + difficulty.variance))
            for gap in (skill.mean - difficulty.mean, skill.mean - difficulty.mean + nudge)
        )
        slope = (nudged - chance) / nudge
        weight = slope / (chance * (1 - chance))

        paced, residuals = self._paces
        residuals = residuals - Minutes.slowness(paced, residuals, self.users)[paced.user]
        per_skill, spread = (minutes.per_skill, minutes.spread) if minutes else (0.0, 1.0)
        both = Events.joined(trials, paced)
        return Clues(
            both.user,
            both.problem,
            week_of(both.time).astype(np.int64),
            score=np.append(weight * ((trials.kind == Kind.SCORED) - chance), per_skill * residuals / spread**2),
            information=np.append(weight * slope, np.full(len(paced), (per_skill / spread) ** 2)),
        )

    def topics(self, tags: Tags) -> Normal:
        return self.clues().offsets(tags, self.users, self.tracker.topic_sds)
