"""Learning the tracker's coefficients from a log.

An objective gives the log likelihood of each of its observations under any coefficients. `learn` differentiates it
numerically, so a new coefficient or kind of event needs nothing here. There are two kinds of evidence:

contests    each contest result and each spell, forecast from the user's tests in earlier weeks
everything  the same, forecast from their tests and their practice
"""

from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from functools import lru_cache

import numpy as np
from scipy.special import expit, logit

from ojskill.data import Floats, History, Ints, count_before
from ojskill.model.parallel import in_parallel
from ojskill.model.tracker import model
from ojskill.model.tracker.events import Kind, unaided_results, week_of
from ojskill.model.tracker.filter import LEVEL_STEP, levels_of, log_all_untouched
from ojskill.model.tracker.model import Coefficients, Evidence
from ojskill.model.tracker.spells import spells_in_attempts, spells_of_regulars
from ojskill.model.tracker.tracker import Tracker

Objective = Callable[[Coefficients], Floats]

_NUDGE = 1e-4  # in prior sd, for finite differences
_LONGEST_STEP = 1.5  # in prior sd; beyond that, the curvature at the start is no guide
_SLIGHT_GAIN = 2.0  # in log likelihood: less than sampling alone would give half a dozen coefficients
ITERATIONS = 4  # a budget of some seconds; the search starts from the defaults, so it has little way to go
_MINUTES_STEP = 0.125  # a spell's log minutes are rounded to multiples of this
_MISSED, _SCORED, _UNFINISHED, _FINISHED = range(4)  # how a contest's problem, or a spell, ended
_LEAST = 1e-12  # probability of any outcome, so that its logarithm is finite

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


def contest_objective(tracker: Tracker, history: History, label: Floats, tests: bool, practice: bool) -> Objective:
    """Build the objective that forecasts each contest result from earlier weeks' `tests`, `practice` or both.

    With tests, it also forecasts the spells, of which older ones weigh less. From practice alone, it forecasts only the
    results that came after some practice. Contestants start as members here, since as beginners they would seem to
    improve very fast.
    """
    difficulty, events = tracker.difficulty.mean, tracker.events(history)
    events = events if practice else events[events.is_test]
    run = tracker.filter(events, history.last_time if practice else np.full(len(history), np.nan))
    weeks, began, solves = run.weeks, np.full(len(history), len(run.weeks)), events.kind == Kind.SOLVED
    np.minimum.at(began, events.user[solves], weeks.row[solves])
    asked = events.in_contest & (tests | (weeks.row > began[events.user]))
    trials = events[asked]

    spells = spells_of_regulars(unaided_results(history, tracker.contests), label, difficulty)
    spells = spells.joined(spells_in_attempts(events))
    spells = spells.only(np.full(len(spells.user), tests))
    week = count_before(weeks.user, np.nan_to_num(week_of(weeks.time)), spells.user, week_of(spells.time))
    minutes = np.log(np.minimum(spells.minutes, spells.allowed)) - tracker.length[spells.problem]

    # Many outcomes have the same probability at every skill. Each such case is one row of a table.
    how = np.append(trials.kind == Kind.SCORED, np.where(np.isinf(spells.minutes), _UNFINISHED, _FINISHED))
    level = levels_of(difficulty)[np.append(trials.problem, spells.problem)]
    minutes = np.append(np.zeros(len(trials)), np.rint(minutes / _MINUTES_STEP))
    cases, case = np.unique([how, level, minutes], axis=1, return_inverse=True)
    how, hardness, log_minutes = cases[0], LEVEL_STEP * cases[1, :, None], _MINUTES_STEP * cases[2, :, None]
    row = np.append(weeks.row[asked], np.lexsort((weeks.age, weeks.user))[week])
    weight, order = np.append(np.ones(len(trials)), spells.weight), np.argsort(row)
    row, case, weight = row[order], case[order], weight[order]

    # Of all events, only attempts are read by the curve. Without any, nudging it need not run the filter again.
    has_attempts = np.isin(events.kind, [Kind.ATTEMPT_FAILED, Kind.ATTEMPT_SOLVED]).any()
    unread = (
        {} if has_attempts else {name: getattr(tracker.coefficients, name) for name in (*model.CURVE, "length_slope")}
    )

    @lru_cache(maxsize=1)
    def beliefs(c: Coefficients) -> list[tuple[slice, Floats]]:
        untouched = log_all_untouched(c, run.skills, difficulty) * practice
        return [(step.rows, step.before) for step in run.run(c, untouched, with_tests=tests)]

    def objective(c: Coefficients) -> Floats:
        longer = c.length_slope * (hardness - run.skills.mean())
        table, found = _probabilities(c, how, run.skills - hardness, log_minutes - longer), np.empty(len(row))
        table[how <= _SCORED] = table[how <= _SCORED] @ model.contest_form(c, run.skills)
        for rows, before in beliefs(replace(c, beginner_share=0, **unread)):
            span = slice(*np.searchsorted(row, [rows.start, rows.stop]))
            found[span] = np.einsum("ik,ik->i", before[row[span] - rows.start], table[case[span]])
        return np.asarray(weight * np.log(found))

    return objective


def _probabilities(c: Coefficients, how: Ints, gap: Floats, log_minutes: Floats) -> Floats:
    """The probability of each case at each skill, as (case, skill). For a finished spell it is a density."""
    table = np.empty_like(gap)
    missed, scored, unfinished, finished = (how == each for each in (_MISSED, _SCORED, _UNFINISHED, _FINISHED))
    table[missed], table[scored] = 1 - model.contest_chance(c, gap[missed]), model.contest_chance(c, gap[scored])
    table[unfinished] = 1 - model.solved_within(c, gap[unfinished], log_minutes[unfinished])
    table[finished] = model.solve_density(c, gap[finished], log_minutes[finished])
    return np.maximum(table, _LEAST)
