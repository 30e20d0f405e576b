"""Learning the tracker's coefficients from a log.

An objective gives the log likelihood of each of its observations under any coefficients. `learn` differentiates it
numerically, so a new coefficient or kind of event needs nothing here. There are three kinds of evidence:

contests   each contest result and each spell, forecast from the user's tests in earlier weeks
practice   each contest result, forecast from the user's earlier practice alone
counts     the joint model's skills, which know who tries what, and so what an untouched problem says
"""

from collections.abc import Callable, Mapping
from dataclasses import fields, replace

import numpy as np
from scipy.special import expit, logit

from ojskill.data import Floats, History, Ints, count_before
from ojskill.model.normal import Normal
from ojskill.model.parallel import in_parallel
from ojskill.model.tracker import model
from ojskill.model.tracker.events import Kind, events_of, unaided_results, week_of
from ojskill.model.tracker.filter import LEVEL_STEP, Filter, levels_of, log_untouched, moments
from ojskill.model.tracker.model import Coefficients, Evidence
from ojskill.model.tracker.spells import spells_of
from ojskill.model.tracker.tracker import Tracker

Objective = Callable[[Coefficients], Floats]

_NUDGE = 1e-4  # in prior sd, for finite differences
_LONGEST_STEP = 1.5  # in prior sd; beyond that, the curvature at the start is no guide
_SLIGHT_GAIN = 2.0  # in log likelihood: less than sampling alone would give half a dozen coefficients
ITERATIONS = 4  # a budget of some seconds; the search starts from the defaults, so it has little way to go
_MINUTES_STEP = 0.125  # to which a spell's log minutes are rounded

_LINKS: Mapping[str, tuple[Callable[[float], float], Callable[[float], float]]] = {
    "identity": (float, float),
    "log": (np.log, np.exp),
    "logit": (logit, expit),
}


def learned_from(evidence: Evidence) -> list[str]:
    return [field.name for field in fields(Coefficients) if evidence in field.metadata.get("evidence", ())]


def learn(
    objective: Objective, start: Coefficients, names: list[str], looseness: float = 1, iterations: int = ITERATIONS
) -> Coefficients:
    """The posterior mode of the named coefficients, with their priors centred on `start` and `looseness` times as wide.

    This is Fisher scoring, with the information taken from the observations' own scores (Berndt, Hall, Hall and
    Hausman, 1974). With z in units of prior sd, and S the scores as (observation, coefficient):

        step = (S'S + I)^-1 (S'1 - z),  halved until it gains
    """
    about = {field.name: field.metadata for field in fields(Coefficients)}
    names = [name for name in names if about[name]["link"] == "identity" or getattr(start, name) > 0]

    def at(point: Floats) -> Coefficients:
        values = {}
        for name, z in zip(names, point, strict=True):
            link, inverse = _LINKS[about[name]["link"]]
            values[name] = float(inverse(link(getattr(start, name)) + looseness * about[name]["prior_sd"] * z))
        return replace(start, **values)

    point: Floats = np.zeros(len(names))
    here = objective(start)
    for _ in range(iterations):
        nudged = in_parallel(objective, map(at, point + _NUDGE * np.eye(len(names))))
        scores = np.array([(there - here) / _NUDGE for there in nudged])
        slope = scores.sum(axis=1) - point
        step = np.linalg.solve(scores @ scores.T + np.eye(len(names)), slope)
        step /= max(np.abs(step).max() / _LONGEST_STEP, 1)
        for moved in point + np.outer(0.5 ** np.arange(4), step):
            there = objective(at(moved))
            if (gain := np.sum(there - here) - (moved @ moved - point @ point) / 2) > 0:
                point, here = moved, there
                break
        if not gain > _SLIGHT_GAIN:
            break
    return at(point)


class _Forecasts:
    """The probabilities of some observations, each from its user's belief before its week.

    Many observations share a function of skill, so each names its row in a table of such functions.
    """

    def __init__(self, run: Filter, row: Ints, function: Ints) -> None:
        self._run, order = run, np.argsort(row, kind="stable")
        self._row, self._function, self._place = row[order], function[order], np.argsort(order)

    def of(self, c: Coefficients, untouched: Floats, table: Floats, *, tests: bool, practice: bool) -> Floats:
        run, probability = self._run, np.empty(len(self._row))
        for rows, before, *_ in run.run(c, untouched, run.tests if tests else None, run.practice if practice else None):
            own = slice(*np.searchsorted(self._row, [rows.start, rows.stop]))
            probability[own] = np.einsum("ik,ik->i", before[self._row[own] - rows.start], table[self._function[own]])
        return probability[self._place]


def contest_objective(tracker: Tracker, history: History, tests: bool, practice: bool) -> Objective:
    """Contest results and spells, forecast from tests, from practice or from both.

    From practice alone, only the results that came after some practice are forecast. Contestants start as members
    here. Started as beginners, they would seem to improve very fast.
    """
    difficulty, length, events = tracker.difficulty.mean, tracker.length, events_of(history, tracker.contests)
    events, last_time = (
        (events, history.last_time) if practice else (events[events.is_test], history.last_time * np.nan)
    )
    run = tracker.filter(events, last_time)
    weeks, began, solves = run.weeks, np.full(len(history), len(run.weeks)), events.kind == Kind.SOLVED
    np.minimum.at(began, events.user[solves], weeks.row[solves])
    trials = np.flatnonzero(events.in_contest & (tests | (weeks.row > began[events.user])))
    results = unaided_results(history, tracker.contests)
    spells = spells_of(results.only(np.full(len(results.user), tests)), difficulty)
    by_time = np.lexsort((weeks.age, weeks.user))
    spell_row = by_time[count_before(weeks.user, week_of(weeks.time), spells.user, week_of(spells.began))]
    log_minutes = np.log(np.minimum(spells.minutes, spells.allowed)) - length[spells.problem]

    # The columns are: whether it is a spell, whether it was solved, the level of difficulty, and a spell's minutes.
    level = levels_of(difficulty)
    of_trials = np.broadcast_arrays(0, events.kind[trials] == Kind.SCORED, level[events.problem[trials]], 0)
    of_spells = np.broadcast_arrays(
        1, spells.minutes <= spells.allowed, level[spells.problem], np.rint(log_minutes / _MINUTES_STEP)
    )
    cases, case = np.unique(np.hstack([of_trials, of_spells]).astype(int), axis=1, return_inverse=True)
    forecasts = _Forecasts(run, np.append(weeks.row[trials], spell_row), case)
    is_spell, solved = cases[:2] == 1
    gap, log_minutes = run.skills - LEVEL_STEP * cases[2, :, None], _MINUTES_STEP * cases[3, :, None]
    finished, censored = is_spell & solved, is_spell & ~solved

    def objective(c: Coefficients) -> Floats:
        table, chance = np.empty_like(gap), model.contest_chance(c, gap[~is_spell])
        table[~is_spell] = np.where(solved[~is_spell, None], chance, 1 - chance)
        table[finished] = model.solve_density(c, gap[finished], log_minutes[finished])
        table[censored] = 1 - model.solved_within(c, gap[censored], log_minutes[censored])
        untouched = log_untouched(c, run.skills, difficulty)
        return np.log(forecasts.of(replace(c, beginner_share=0), untouched, table, tests=tests, practice=practice))

    return objective


def counts_objective(tracker: Tracker, history: History, skill: Normal) -> Objective:
    """For each user, E[log Normal(skill; the tracker's mean and variance)], with `skill` as the joint model has it.

    The joint model takes practice at its word, so here practice has no error.
    """
    run = tracker.filter(events_of(history, tracker.contests), history.last_time)

    def objective(c: Coefficients) -> Floats:
        untouched, found = log_untouched(c, run.skills, tracker.difficulty.mean), np.empty((2, len(run.weeks)))
        for step in run.run(c, untouched, run.tests, run.practice, error=np.eye(len(run.skills))):
            found[:, step.rows] = moments(step.after, run.skills)
        mean, variance = found[:, run.weeks.last]
        return np.asarray(-(np.log(variance) + ((skill.mean - mean) ** 2 + skill.variance) / variance) / 2)

    return objective
