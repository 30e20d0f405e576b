"""Learning the tracker's coefficients from a log.

An objective gives the log likelihood of each of its observations under any coefficients. `learn` differentiates it
numerically, so a new coefficient or kind of event needs nothing here. There are three kinds of evidence:

counts      the joint model's skills, which know who tries what, and so what an untouched problem says
contests    each contest result and each spell, forecast from the user's tests in earlier weeks
everything  the same, forecast from their tests and their practice
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, replace

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from ojskill.data import Floats, History, Ints, count_before
from ojskill.model.normal import Normal
from ojskill.model.parallel import in_parallel
from ojskill.model.tracker import model
from ojskill.model.tracker.events import Kind, events_of, unaided_results, week_of
from ojskill.model.tracker.filter import LEVEL_STEP, Filter, Step, levels_of, log_untouched, moments
from ojskill.model.tracker.model import Coefficients, Evidence
from ojskill.model.tracker.spells import spells_of
from ojskill.model.tracker.tracker import Tracker

Objective = Callable[[Coefficients], Floats]

_NUDGE = 1e-4  # in prior sd, for finite differences
_LONGEST_STEP = 1.5  # in prior sd; beyond that, the curvature at the start is no guide
_SLIGHT_GAIN = 2.0  # in log likelihood: less than sampling alone would give half a dozen coefficients
ITERATIONS = 4  # a budget of some seconds; the search starts from the defaults, so it has little way to go
_MINUTES_STEP = 0.125  # to which a spell's log minutes are rounded
_MISSED, _SCORED, _UNFINISHED, _FINISHED = range(4)  # how a contest's problem, or a spell, ended
_LEAST = 1e-12  # probability of any outcome, so that a whole contest's cannot round to zero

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
    """Some observations, each of one or more outcomes that are forecast from a user's belief before their week.

    Many outcomes have the same probability at every skill, so each is one `case`: a row in a table of those.
    """

    def __init__(self, run: Filter, row: Ints, observation: Ints, case: Ints, cases: int) -> None:
        rows = np.zeros(observation.max(initial=-1) + 1, dtype=np.int64)
        rows[observation] = row
        order = np.argsort(rows, kind="stable")
        self._row, self._place = rows[order], np.argsort(order)
        outcomes = sparse.csr_array((np.ones(len(case)), (self._place[observation], case)), (len(rows), cases))
        spans = [slice(*np.searchsorted(self._row, [step.start, step.stop])) for step in run.weeks.steps]
        self._steps = [(span, outcomes[span]) for span in spans]

    def log_likelihoods(self, steps: Iterable[Step], log_table: Floats) -> Floats:
        found = np.empty(len(self._row))
        for (rows, before, *_), (span, outcomes) in zip(steps, self._steps, strict=True):
            found[span] = np.einsum("ik,ik->i", before[self._row[span] - rows.start], np.exp(outcomes @ log_table))
        return np.log(found[self._place])


def contest_objective(tracker: Tracker, history: History, tests: bool, practice: bool) -> Objective:
    """Contest results, forecast from tests, from practice or from both. Tests also forecast each contest's spells.

    From practice alone, only the results that came after some practice are forecast. Contestants start as
    members here. Started as beginners, they would seem to improve very fast.

    Only someone who has solved the earlier problems of a contest has a later spell, and that says that they are
    strong. So a contest's spells are one observation, whose likelihood is P(opener and spells) / P(opener).
    """
    difficulty, events = tracker.difficulty.mean, events_of(history, tracker.contests)
    events = events if practice else events[events.is_test]
    run = tracker.filter(events, history.last_time if practice else np.full(len(history), np.nan))
    weeks, began, solves = run.weeks, np.full(len(history), len(run.weeks)), events.kind == Kind.SOLVED
    np.minimum.at(began, events.user[solves], weeks.row[solves])
    asked = events.in_contest & (tests | (weeks.row > began[events.user]))
    trials, results = events[asked], unaided_results(history, tracker.contests)

    spells = spells_of(results.only(np.full(len(results.user), tests)), difficulty)
    _, first, line = np.unique(spells.user + 1j * spells.opens, return_index=True, return_inverse=True)
    week = count_before(weeks.user, np.nan_to_num(week_of(weeks.time)), spells.user, week_of(spells.opens))
    spell_row = np.lexsort((weeks.age, weeks.user))[week]
    minutes = np.log(np.minimum(spells.minutes, spells.allowed)) - tracker.length[spells.problem]
    how = np.where(np.isinf(spells.minutes), _UNFINISHED, _FINISHED)

    # An outcome has its row, its observation, how it ended, its problem, and a spell's rounded log minutes.
    lines, openers = slice(len(trials), len(trials) + len(first)), slice(len(trials) + len(first), None)
    row, observation, how, problem, minutes = np.hstack(
        [
            np.broadcast_arrays(*outcomes)
            for outcomes in (
                (weeks.row[asked], np.arange(len(trials)), trials.kind == Kind.SCORED, trials.problem, 0),
                (spell_row, lines.start + line, how, spells.problem, np.rint(minutes / _MINUTES_STEP)),
                (spell_row[first], lines.start + np.arange(len(first)), _SCORED, spells.opener[first], 0),
                (spell_row[first], openers.start + np.arange(len(first)), _SCORED, spells.opener[first], 0),
            )
        ]
    ).astype(np.int64)
    cases, case = np.unique([how, levels_of(difficulty)[problem], minutes], axis=1, return_inverse=True)
    forecasts = _Forecasts(run, row, observation, case, cases.shape[1])
    how, gap, log_minutes = cases[0], run.skills - LEVEL_STEP * cases[1, :, None], _MINUTES_STEP * cases[2, :, None]

    def objective(c: Coefficients) -> Floats:
        c = replace(c, beginner_share=0)
        untouched = log_untouched(c, run.skills, difficulty) * practice
        steps = run.run(c, untouched, run.tests if tests else None, run.practice if practice else None)
        found = forecasts.log_likelihoods(steps, np.log(_probabilities(c, how, gap, log_minutes)))
        return np.append(found[: len(trials)], found[lines] - found[openers])

    return objective


def _probabilities(c: Coefficients, how: Ints, gap: Floats, log_minutes: Floats) -> Floats:
    """As (case, skill). For a finished spell it is a density."""
    table = np.empty_like(gap)
    missed, scored, unfinished, finished = (how == each for each in (_MISSED, _SCORED, _UNFINISHED, _FINISHED))
    table[missed], table[scored] = 1 - model.contest_chance(c, gap[missed]), model.contest_chance(c, gap[scored])
    table[unfinished] = 1 - model.solved_within(c, gap[unfinished], log_minutes[unfinished])
    table[finished] = model.solve_density(c, gap[finished], log_minutes[finished])
    return np.maximum(table, _LEAST)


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
