"""How each contest went for its entrant: what was forecast before it, and the level that its result alone suggests."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ojskill.data import Bools, Floats, History, Ints, group_minima
from ojskill.model.contests import ContestResults, sittings_of
from ojskill.model.normal import Normal
from ojskill.model.parallel import in_parallel
from ojskill.model.tracker import forecasts
from ojskill.model.tracker.events import Events, in_contests
from ojskill.model.tracker.filter import moments
from ojskill.model.tracker.tracker import Tracker
from ojskill.model.tracker.weekly import Breaks


class Outcomes(NamedTuple):
    """An entry for each time that a user sat a round. Problems that they had solved before count in no column."""

    user: Ints
    round: Ints  # as in `Contests.numbers`
    is_virtual: Bools
    opens: Floats
    solved: Ints  # in time, and unaided
    expected: Floats  # NaN if nothing came before
    performance: Floats  # in logits


def outcomes_of(tracker: Tracker, history: History) -> Outcomes:
    def of_batch(users: Ints) -> Outcomes:
        found = _outcomes(tracker, history.select(users))
        return found._replace(user=users[found.user])

    return Outcomes._make(map(np.concatenate, zip(*in_parallel(of_batch, tracker.batches(history)), strict=True)))


def _outcomes(tracker: Tracker, history: History) -> Outcomes:
    user, round, is_virtual, results = sittings_of(history, tracker.contests, tracker.difficulty.mean)
    sitting, count = results.user, len(user)
    faced = np.bincount(sitting, minlength=count) > 0
    opens = np.nan_to_num(group_minima(sitting, results.opens, count))
    if not faced.any():
        return Outcomes(user[faced], round[faced], is_virtual[faced], opens[faced], sitting, opens[faced], opens[faced])
    skill = _skill_before(tracker, history, Breaks(user[faced], opens[faced])).at((np.cumsum(faced) - 1)[sitting])
    chance = forecasts.mean_contest_chance(tracker.coefficients, tracker.gap(skill, results.opens, results.problem))
    solved = np.bincount(sitting[~np.isnan(results.solve_time)], minlength=count)
    columns = user, round, is_virtual, opens, solved, np.bincount(sitting, chance, count)
    return Outcomes._make(column[faced] for column in (*columns, performance(tracker, results, count)))


def _skill_before(tracker: Tracker, history: History, breaks: Breaks) -> Normal:
    """The skill at each moment, from all that came before it; NaN if nothing did. One run of the filter gives all."""
    run = tracker.filter(tracker.events(history), history.last_time, history.readings, breaks)
    before = np.empty((2, len(run.weeks)))
    for step in run.run(tracker.coefficients, tracker.untouched):
        before[:, step.rows] = moments(step.before, tracker.skills)
    before[:, run.weeks.steps[0]] = np.nan
    return Normal(*before[:, run.weeks.break_row])


def performance(tracker: Tracker, results: ContestResults, count: int) -> Floats:
    """The contest level that each of `count` results suggests, which `results.user` numbers.

    It is the mean level of the day, given the tracker's factors for that contest's solves, paces and misses:

        p(level | result)  ~  normal(level; the mean difficulty of its problems, member_sd) * product of the factors

    No history enters. The prior is there because solving everything, or nothing, bounds the level on one side only.
    People choose contests that suit them, so on both AtCoder and Codeforces real results are likelier under this prior
    than under that of all members. They are likeliest with an sd close to the members' own.
    """
    c, difficulty, levels = tracker.coefficients, tracker.difficulty.mean, tracker.skills
    likelihood = tracker.filter(Events.joined(*in_contests(results)), np.full(count, np.nan)).log_likelihood(c)
    size = np.bincount(results.user, minlength=count).clip(min=1)
    centre = np.bincount(results.user, difficulty[results.problem], count) / size
    belief = softmax(likelihood - ((levels - centre[:, None]) / c.member_sd) ** 2 / 2, axis=1)
    return forecasts.contest_level(c, Normal(belief @ levels, np.zeros(count)))
