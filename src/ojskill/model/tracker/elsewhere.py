"""One person on two judges: what a history on the other judge says of their skill on this one.

Their level on the other judge is a noisy reading of the skill. The noise belongs to the person, as that of practice
does, so a long history there never averages it out. The other judge's tracker runs without its prior, so that being a
beginner is supposed only once.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ojskill.data import Floats, History, Readings, count_before
from ojskill.model.tracker.filter import Filter, Step
from ojskill.model.tracker.tracker import Tracker

_FLAT_SD = 1e3  # logits; a normal prior this wide is flat over any grid
_BEGINNERS_NOISE = 2.0  # the noise is this many times larger below `Line.tested_from`. Set by hand


class Line(NamedTuple):
    """The level on the other judge is about intercept + slope * skill, in each judge's own logits."""

    intercept: float
    slope: float
    noise: float  # the scale of a logistic error
    tested_from: float  # the level on the other judge below which the line was learned from hardly anyone
    drift: float  # of this judge's walk, in the other judge's logits

    def skill_at(self, levels: Floats) -> Floats:
        return np.asarray((levels - self.intercept) / self.slope)

    def density(self, levels: Floats, skills: Floats) -> Floats:
        """The density of the other judge's level given the skill, as (level, skill).

        With w(x) = x above `tested_from`, and less steep below it, this is proportional to

            logistic density((w(level) - w(intercept + slope * skill)) / noise) * w'(level)

        That density is log-concave and w rises, so whatever raises the level raises the skill too.
        """

        def warped(level: Floats) -> Floats:
            return np.maximum(level, self.tested_from + (level - self.tested_from) / _BEGINNERS_NOISE)

        error = np.abs(warped(levels)[:, None] - warped(self.intercept + self.slope * skills)) / self.noise
        density = np.gradient(warped(levels))[:, None] * np.exp(-error) / (1 + np.exp(-error)) ** 2
        return np.asarray(density / density.sum(axis=0))


def without_prior(tracker: Tracker, history: History, drift: float) -> tuple[Filter, Iterator[Step]]:
    """Run the filter from a flat prior, so that each belief is the likelihood of the history so far.

    The walk must keep pace with that of the judge which reads it. A faster one would forget what that judge still
    remembers, and tell it the same news again and again. A slower one would not renew what that judge forgets.
    """
    run = tracker.filter(tracker.events(history), history.last_time)
    flat = replace(tracker.coefficients, beginner_share=0.0, member_sd=_FLAT_SD, drift=drift)
    return run, run.run(flat, tracker.untouched)


def readings_from(other: Tracker, history: History, line: Line, skills: Floats) -> Readings:
    """For each active week of a history on the other judge, log(L K after the week) - log(L K before it).

    L is the likelihood of each level there, and K is `line.density` over this judge's grid of `skills`.
    """
    (run, steps), density = without_prior(other, history, line.drift), line.density(other.skills, skills)
    factors = np.empty((len(run.weeks), len(skills)))
    for step in steps:
        factors[step.rows] = np.log(step.after @ density) - np.log(step.before @ density)
    weeks = run.weeks
    tests = np.bincount(weeks.row[run.events.is_test], minlength=len(weeks))
    # Each solve counts in the first of its user's weeks that ends no earlier, and one without a time in the first.
    order, solved = np.lexsort((weeks.age, weeks.user)), history.keep(history.solved)
    place = count_before(weeks.user, np.nan_to_num(weeks.time), solved.user, np.nan_to_num(solved.solve_time))
    solves = np.bincount(order[place], minlength=len(weeks))
    return Readings(weeks.user.astype(np.int32), weeks.time, factors, tests, solves)
