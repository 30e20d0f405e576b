"""Fitting a tracker to a log whose difficulties are known."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from ojskill.common.constants import DAY, FAILED
from ojskill.data import Floats, History, Ints, Texts
from ojskill.model.normal import Normal
from ojskill.model.tracker import forecasts
from ojskill.model.tracker.events import Events, Kind, events_of, unaided_results
from ojskill.model.tracker.filter import log_all_untouched, moments
from ojskill.model.tracker.forecasts import LabelLine
from ojskill.model.tracker.learning import contest_objective, learn, learned_from
from ojskill.model.tracker.model import CURVE, Coefficients
from ojskill.model.tracker.spells import Spells, spells_of_regulars
from ojskill.model.tracker.topics import Tags, sds_of
from ojskill.model.tracker.tracker import Ratings, Tracker, Trajectories, Weeks

# How many entries of a history each objective is given. They keep the learning to some seconds on a large judge.
_CONTEST_ENTRIES, _PRACTICE_ENTRIES, _COUNT_ENTRIES = 150_000, 100_000, 40_000
_STUDIED_ENTRIES = 750_000  # the most entries that any learning uses, which keeps it to a few seconds
_CURVE_SPELLS = 30_000  # enough to settle the curve's five coefficients
_CURVE_LOOSENESS = 0.25  # lets each be adjusted by about a tenth, as they are on Codeforces and AtCoder
# The prior of `count_weight`, on the logit scale. It spans the weights of a club and of a large judge.
_COUNT_PRIOR_MEAN, _COUNT_PRIOR_SD = -3.0, 2.0
_SEASON = 91 * DAY  # about how long a fit stays in use


def fit(
    tracker: Tracker,
    history: History,
    known: Ints,
    skill: Normal,
    label: Normal,
    tags: Texts,
    *,
    is_course: bool = False,
) -> tuple[Tracker, Ratings]:
    """Learn from a log, starting from a tracker with default coefficients, and rate the log's users.

    `skill` is what the joint model found for the `known` users. `label` is each problem's label in logits, or NaN.
    """
    studied = _sample(history, np.arange(len(history)), _STUDIED_ENTRIES)
    difficulty, events = tracker.difficulty.mean, events_of(studied, tracker.contests)
    met = np.bincount(history.problem, minlength=len(difficulty)) > 0
    tracker = replace(tracker, length=forecasts.lengths(events[events.paced], difficulty), met=met)

    c = tracker.coefficients
    if history.solved.any():
        c = replace(c, beginner_mean=min(_usual_easiest_solve(history, difficulty), c.member_mean))
    if len(history) and not (history.first_try == FAILED).any():
        c = replace(c, first_try_weight=0.0)  # a log that lists successes alone makes every first try look good
    if is_course:
        tracker = replace(tracker, due=_due(history, len(difficulty)))
    elif len(known):
        chosen = _thinned(history, known, _COUNT_ENTRIES)
        c = _from_counts(tracker, c, history.select(known[chosen]), skill.at(chosen))
    if len(tested := np.unique(events.user[events.is_test])):
        sample = _sample(studied, tested, _CONTEST_ENTRIES)
        c = learn(
            contest_objective(tracker, sample, label.mean, tests=True, practice=False), c, learned_from("contests")
        )
    if len(both := np.intersect1d(tested, events.user[events.kind == Kind.SOLVED])):
        sample = _sample(studied, both, _PRACTICE_ENTRIES)
        c = learn(
            contest_objective(tracker, sample, label.mean, tests=True, practice=True), c, learned_from("everything")
        )

    tracker, topics = tracker.using(c), Tags.of(tags)
    spells = spells_of_regulars(unaided_results(studied, tracker.contests), label.mean, difficulty)

    def read(paths: Trajectories) -> tuple[Floats, Weeks]:
        return paths.residuals().repeats(topics, len(paths.run.weeks.last)), paths.weeks()

    repeats, batches = zip(*tracker.in_batches(studied, read), strict=True)
    weeks = Weeks.joined(batches)
    tracker = replace(
        tracker,
        length=tracker.length + forecasts.length_errors(c, *_foreseen(tracker, spells, weeks), tracker.log_duration),
        label_line=_label_line(c, events, weeks, label) if events.in_contest.any() else None,
        topic_sds=sds_of(topics, np.sum(repeats, axis=0)),
    )
    if len(spells.user):
        tracker = _with_curve(tracker, studied, spells)
    return tracker, tracker.ratings(history)


def refit(tracker: Tracker, history: History, label: Normal) -> tuple[Tracker, Ratings]:
    """Keep all that the tracker has learned, and take from this log only what it lacks."""
    first_met = ~tracker.met & (np.bincount(history.problem, minlength=len(tracker.met)) > 0)
    if first_met.any():
        meeting = history.select(np.unique(history.user[first_met[history.problem]]))
        events = events_of(meeting, tracker.contests)
        length = np.where(first_met, forecasts.lengths(events[events.paced], tracker.difficulty.mean), tracker.length)
        tracker = replace(tracker, length=length, met=tracker.met | first_met)
        if not np.isinf(tracker.due).all():
            tracker = replace(tracker, due=np.where(first_met, _due(history, len(first_met)), tracker.due))
    if not tracker.label_line and len(unaided_results(history, tracker.contests).user):
        studied = _sample(history, np.arange(len(history)), _STUDIED_ENTRIES)
        weeks = Weeks.joined(tracker.in_batches(studied, Trajectories.weeks))
        tracker = replace(tracker, label_line=_label_line(tracker.coefficients, tracker.events(studied), weeks, label))
    tracker = tracker.using(tracker.coefficients)  # new problems can be left untouched, as well as solved
    return tracker, tracker.ratings(history)


def _from_counts(tracker: Tracker, c: Coefficients, history: History, skill: Normal) -> Coefficients:
    """Learn what an untouched problem says from the joint model's skills, since that model allows for who tries what.

    The share tried is solves / sum of chances. The weight maximises the sum over users of
    E[log Normal(skill; the tracker's mean and variance)]. The joint model takes practice at its word, so here
    practice has no error.
    """
    from scipy.optimize import minimize_scalar

    chances = np.sum(expit(skill.mean[:, None] - tracker.difficulty.mean))
    c = replace(c, try_share=float(np.clip(history.unaided().solved.sum() / chances, 1e-4, 0.99)))
    run = tracker.filter(events_of(history, tracker.contests), history.last_time)

    def at(z: float) -> Coefficients:
        return replace(c, count_weight=float(expit(_COUNT_PRIOR_MEAN + _COUNT_PRIOR_SD * z)))

    def loss(z: float) -> float:
        untouched, found = log_all_untouched(at(z), run.skills, tracker.difficulty.mean), np.empty((2, len(run.weeks)))
        for step in run.run(at(z), untouched, error=np.eye(len(run.skills))):
            found[:, step.rows] = moments(step.after, run.skills)
        mean, variance = found[:, run.weeks.last]
        return float(z**2 + np.sum(np.log(variance) + ((skill.mean - mean) ** 2 + skill.variance) / variance))

    return at(minimize_scalar(loss, bounds=(-3, 4), options={"xatol": 0.05}).x)


def _due(history: History, problems: int) -> Floats:
    """When each problem of a course was due: the median time at which students took it up; infinite if nobody did.

    None is due after the typical student's last submission, so that one who carries on alone prolongs nobody's term.
    """
    taken_up = pd.Series(history.first_time).groupby(history.problem).median()
    due = taken_up.clip(upper=pd.Series(history.last_time).median())
    return due.reindex(range(problems), fill_value=np.inf).to_numpy(float)


def _usual_easiest_solve(history: History, difficulty: Floats) -> float:
    """The median difficulty of users' easiest solves. Even the strong have solved a beginner's problem."""
    solves = history.first_solves(history.solved)
    return float(
        np.median(np.minimum.reduceat(difficulty[solves.problem], solves.start[:-1][np.diff(solves.start) > 0]))
    )


def _sample(history: History, users: Ints, entries: int) -> History:
    chosen = users[_thinned(history, users, entries)]
    return history if len(chosen) == len(history) else history.select(chosen)


def _thinned(history: History, users: Ints, entries: int) -> Ints:
    """Choose evenly spaced positions in `users`, whose histories together hold about `entries` entries."""
    share = min(entries / max(np.diff(history.start)[users].sum(), 1), 1)
    return np.unique(np.linspace(0, len(users) - 1, int(np.ceil(share * len(users)))).round().astype(np.int64))


def _foreseen(tracker: Tracker, spells: Spells, weeks: Weeks) -> tuple[Spells, Normal]:
    """Keep the spells that came after an active week, and give the gap of each as of that week."""
    known, week = weeks.before(spells.user, spells.time)
    return spells.only(known), weeks.skill.at(week).minus(tracker.difficulty.at(spells.problem[known]))


def _with_curve(tracker: Tracker, history: History, spells: Spells) -> Tracker:
    """Adjust the curve of time to solve to the very skills that the finished tracker gives.

    It was first learned from tests alone. Practice and the problems' lengths have moved the skills since.
    Attempts are left out, since the filter reads them by this curve, and the two would chase each other.
    """
    some = np.arange(len(spells.user)) % (1 + len(spells.user) // _CURVE_SPELLS) == 0
    spells, gap = _foreseen(tracker, spells.only(some), Weeks.joined(tracker.in_batches(history, Trajectories.weeks)))

    def objective(c: Coefficients) -> Floats:
        return spells.weight * forecasts.spell_log_likelihood(c, spells, gap, tracker.log_duration)

    return tracker.using(learn(objective, tracker.coefficients, list(CURVE), _CURVE_LOOSENESS))


def _label_line(c: Coefficients, events: Events, weeks: Weeks, label: Normal) -> LabelLine:
    """Fit the line to the contest results on labelled problems, with skills as of the start of each one's season.

    A problem that nobody has met lies in the future, so the line must be fitted to forecasts from as far back.
    """
    trials = events[events.in_contest & ~np.isnan(label.mean[events.problem])]
    end = trials.time.max(initial=0)
    known, week = weeks.before(trials.user, end - _SEASON * (1 + (end - trials.time) // _SEASON))
    return LabelLine.fit(c, trials[known], weeks.skill.at(week), label.at(trials.problem[known]))
