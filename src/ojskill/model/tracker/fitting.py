"""Teaching a tracker all that a log can teach it."""

from dataclasses import replace

import numpy as np

from ojskill.constants import DAY, FAILED
from ojskill.data import Floats, History, Ints, Texts
from ojskill.model.tracker import forecasts, learning
from ojskill.model.tracker.events import count_before, events_of
from ojskill.model.tracker.forecasts import LabelLine, Minutes
from ojskill.model.tracker.learning import Lesson
from ojskill.model.tracker.replay import Normal
from ojskill.model.tracker.topics import Tags
from ojskill.model.tracker.tracker import Course, Ratings, Teacher, Tracker

# Of a history, that a lesson replays. They keep the learning to some seconds on a large judge.
_CONTEST_ENTRIES, _TEACHER_ENTRIES = 150_000, 40_000
_STUDIED_ENTRIES = 750_000  # that anything is learned from: a budget of about 0.4 GB
_SEASON = 91 * DAY  # about how long a fit stays in use


def fit(tracker: Tracker, history: History, teacher: Teacher, label: Normal, tags: Texts) -> tuple[Tracker, Ratings]:
    """From an untaught tracker. `label` is each problem's reading in logits, or NaN. Also rates the log's users."""
    studied = _studied(history)
    difficulty, events = tracker.difficulty.mean, events_of(studied, tracker.contests)
    met = np.bincount(history.problem, minlength=len(difficulty)) > 0
    tracker = replace(tracker, length=forecasts.lengths(events[events.paced], difficulty), met=met)

    c = tracker.coefficients
    if history.solved.any():
        c = c._replace(beginner_mean=min(_usual_easiest_solve(history, difficulty), c.member_mean))
    if len(history) and not (history.first_try == FAILED).any():
        c = c._replace(first_try_weight=0.0)  # a log that lists successes alone makes every first try look good
    if len(teacher.users):
        sample = _thinned(history, teacher.users, _TEACHER_ENTRIES)
        pupils = history.select(teacher.users[sample])
        c = learning.counting_from(Lesson(tracker.replay(pupils), difficulty, teacher.skill.at(sample)), c)
    if len(contestants := np.unique(events.user[events.in_contest])):
        sample = contestants[_thinned(studied, contestants, _CONTEST_ENTRIES)]
        c = learning.from_contests(Lesson(tracker.replay(studied.select(sample)), difficulty), c)

    course = tracker.using(c).follow(studied)
    course = replace(course, tracker=_with_forecasts(course, label))
    tracker = replace(course.tracker, topic_sds=course.clues().sds(Tags.of(tags), len(studied)))
    return tracker, course.ratings() if studied is history else tracker.ratings(history)


def carry_on(tracker: Tracker, history: History, label: Normal) -> tuple[Tracker, Ratings]:
    """Keep all that the tracker has learned, and take from this log only what it lacks."""
    first_met = ~tracker.met & (np.bincount(history.problem, minlength=len(tracker.met)) > 0)
    if first_met.any():
        meeting = history.select(np.unique(history.user[first_met[history.problem]]))
        events = events_of(meeting, tracker.contests)
        length = np.where(first_met, forecasts.lengths(events[events.paced], tracker.difficulty.mean), tracker.length)
        tracker = replace(tracker, length=length, met=tracker.met | first_met)
    has_contests = tracker.contests.during(history.problem, history.first_time).any()
    if not tracker.minutes or (not tracker.label_line and has_contests):
        found = _with_forecasts(tracker.follow(_studied(history)), label)
        tracker = replace(
            tracker, minutes=tracker.minutes or found.minutes, label_line=tracker.label_line or found.label_line
        )
    return tracker, tracker.ratings(history)


def _usual_easiest_solve(history: History, difficulty: Floats) -> float:
    """Nearly everyone has solved a problem that beginners start with, however strong they are now."""
    solves = history.keep(history.solved)
    return float(
        np.median(np.minimum.reduceat(difficulty[solves.problem], solves.start[:-1][np.diff(solves.start) > 0]))
    )


def _studied(history: History) -> History:
    if len(history.problem) <= _STUDIED_ENTRIES:
        return history
    return history.select(_thinned(history, np.arange(len(history)), _STUDIED_ENTRIES))


def _thinned(history: History, users: Ints, entries: int) -> Ints:
    """Places among the users, at even steps, that hold about so many entries."""
    share = min(entries / max(np.diff(history.start)[users].sum(), 1), 1)
    return np.unique(np.linspace(0, len(users) - 1, int(np.ceil(share * len(users)))).round().astype(np.int64))


def _with_forecasts(course: Course, label: Normal) -> Tracker:
    tracker, events = course.tracker, course.replay.events
    paced, skill = course.at(events.paced, course.after)
    tracker = replace(tracker, minutes=Minutes.fit(paced, skill.mean, tracker.difficulty.mean, tracker.length))
    if not events.in_contest.any():
        return tracker
    trials = events[events.in_contest & ~np.isnan(label.mean[events.problem])]
    if not len(trials):
        return replace(tracker, label_line=LabelLine())
    # A problem that nobody has met lies in the future. So each contest is forecast from the start of its season.
    weeks, end = course.weeks(), trials.time.max()
    season = end - _SEASON * (1 + (end - trials.time) // _SEASON)
    week = count_before(weeks.user, np.nan_to_num(weeks.time), trials.user, season) - 1
    known = (week >= 0) & (weeks.user[week] == trials.user)
    trials, skill = trials[known], weeks.skill.at(week[known])
    return replace(tracker, label_line=LabelLine.fit(tracker.coefficients, trials, skill, label.at(trials.problem)))
