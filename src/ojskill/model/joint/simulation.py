"""A made-up judge, drawn from the joint model."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ojskill.data import ACCEPTED, FAILED, UNJUDGED, Catalogue, Dataset, Floats, History, Ints
from ojskill.errors import InputError
from ojskill.model.joint import reference
from ojskill.model.joint.evidence import CONTEST_SECONDS, NO_CONTEST
from ojskill.model.joint.population import Population
from ojskill.model.joint.scale import ELO_ORIGIN, ELO_SLOPE
from ojskill.model.joint.terms import (
    ACTIVITY,
    DIFFICULTY,
    FIRST_TRY,
    IN_CONTEST,
    SKILL,
    SOLVED,
    TASTES,
    UNSOLVED,
)
from ojskill.model.posterior import Simulation, numbered

DEFAULTS = {
    "skill_location": 1450.0,
    "skill_scale": 330.0,
    "difficulty_scale": 430.0,
    "slope": ELO_SLOPE,
    "label_noise": 90.0,
    "activity_mean": -0.5,
    "activity_scale": 0.8,
    "appetite_scale": 0.3,  # below zero a user works easiest-first; above it, skips easy problems
    "taste_scale": 0.4,
    "fame_scale": 0.8,
    "label_share": 0.3,
    "contest_share": 0.5,  # of the problems
    "open_share": 0.4,  # of the contests that a user opens
    "live_share": 0.25,  # of the visits, made while the contest ran
    "strict_share": 0.0,  # of the users, who ignore the model: they try problems easiest-first, and stop at random
}

_COEFFICIENTS = np.array([[0.0, 0.3, 0.3, 0.0], [-3.0, 0.6, 0.6, 0.0], [-1.5, 0.5, 0.0, 0.0]])
_CONTEST_SIZE = 6
_CELLS_AT_ONCE = 1_000_000
_OPENING, _YEAR = 1_704_067_200, 365 * 86_400  # contests run in 2024, and users practise in 2025


def simulate(*, users: int, problems: int, seed: int, settings: Mapping[str, float]) -> Simulation:
    values = _checked(settings)
    rng, slope = np.random.default_rng(seed), values["slope"]
    scales = [slope * values["skill_scale"], 0.4, values["activity_scale"], values["appetite_scale"]]
    mean = np.zeros(len(scales) + TASTES)
    mean[SKILL], mean[ACTIVITY] = slope * (values["skill_location"] - ELO_ORIGIN), values["activity_mean"]
    user_terms = Population(mean, np.array(scales + [values["taste_scale"]] * TASTES)).sample(users, rng)
    scales = [slope * values["difficulty_scale"], 0.5, values["fame_scale"], *[1.0] * TASTES]
    problem_terms = rng.standard_normal((problems, len(scales))) * scales
    problem_terms[:, DIFFICULTY] -= problem_terms[:, DIFFICULTY].mean()
    difficulty = ELO_ORIGIN + problem_terms[:, DIFFICULTY] / slope

    contests = int(values["contest_share"] * problems) // _CONTEST_SIZE
    contest = np.arange(problems) // _CONTEST_SIZE
    contest[contest >= contests] = NO_CONTEST
    released = _OPENING + np.round((contest + 1) / (contests + 2) * _YEAR, -2)
    label = np.round(difficulty + values["label_noise"] * rng.standard_normal(problems), -1)
    catalogue = Catalogue.of(
        numbered("p", problems),
        label=np.where(rng.permutation(problems) < values["label_share"] * problems, label, np.nan),
        contest=np.append(numbered("round", contests), "")[contest],
        released=released,
    )

    batches = np.array_split(user_terms, -(-users * problems // _CELLS_AT_ONCE))
    parts = [_behave(batch, problem_terms, contest, released, values, rng) for batch in batches if len(batch)]
    touched, try_rate, problem, solved, first_try, first_time, solve_time = map(
        np.concatenate, zip(*parts, strict=True)
    )
    start, last_time = np.append(0, np.cumsum(touched)), np.full(users, np.nan)
    last_time[touched > 0] = np.maximum.reduceat(np.fmax(first_time, solve_time), start[:-1][touched > 0])
    history = History(numbered("user", users), last_time, start, problem, solved, first_try, first_time, solve_time)
    return Simulation(
        Dataset(catalogue, history), ELO_ORIGIN + user_terms[:, SKILL] / slope, try_rate, difficulty, values
    )


def _behave(
    users: Floats,
    problems: Floats,
    contest: Ints,
    released: Floats,
    values: Mapping[str, float],
    rng: np.random.Generator,
) -> tuple[NDArray[Any], ...]:
    """What some users do: their counts of touched problems and try rates, then the columns of their `History`."""
    grid, shape = users[:, None], (len(users), len(problems))
    tried = reference.try_rate(grid, problems)
    probabilities = reference.outcome_probabilities(grid, problems, _COEFFICIENTS)
    visit = rng.random((len(users), contest.max() + 2))[:, contest]
    opened = (visit < values["open_share"]) | (contest == NO_CONTEST)
    live = (visit < values["open_share"] * values["live_share"]) & (contest != NO_CONTEST)

    strict = rng.random((len(users), 1)) < values["strict_share"]
    reached = np.argsort(np.argsort(problems[:, DIFFICULTY])) < rng.uniform(0, len(problems), strict.shape)
    probabilities *= np.where(strict, reached / tried, opened)
    tried, live = np.where(strict, reached, tried), live & ~strict

    luck = rng.random(shape)
    user, problem = np.nonzero(luck < probabilities[SOLVED] + probabilities[UNSOLVED])
    luck, live, solved = (
        luck[user, problem],
        live[user, problem],
        (luck < probabilities[SOLVED])[user, problem],
    )
    first, in_contest = (
        reference.trial_probability(users[user], problems[problem], _COEFFICIENTS, equation, np.zeros(1))
        for equation in (FIRST_TRY, IN_CONTEST)
    )
    first_try = np.where(solved & (rng.random(len(user)) < first), ACCEPTED, FAILED).astype(np.int8)
    late = live & solved & (luck >= in_contest)  # one draw of luck, since a solve in time is also a solve
    first_try[late] = UNJUDGED
    practice = _OPENING + _YEAR + rng.integers(_YEAR - 86_400, size=len(user))
    first_time = np.where(live, released[problem] + rng.integers(CONTEST_SECONDS - 600, size=len(user)), practice)
    solve_time = np.where(late, practice, first_time + np.where(first_try == ACCEPTED, 0, 600))

    counts = np.zeros((len(users), contest.max() + 2), dtype=bool)
    counts[user, contest[problem]] = counts[:, NO_CONTEST] = True
    cells = counts[:, contest]
    try_rate = (tried * cells).sum(axis=1) / np.maximum(cells.sum(axis=1), 1)
    touched = np.bincount(user, minlength=len(users))
    return (
        touched,
        try_rate,
        problem.astype(np.int32),
        solved,
        first_try,
        first_time,
        np.where(solved, solve_time, np.nan),
    )


def _checked(settings: Mapping[str, float]) -> dict[str, float]:
    for name, value in settings.items():
        if name not in DEFAULTS:
            raise InputError(f"The joint model has no parameter {name!r} to set. It has {', '.join(DEFAULTS)}.")
        if not np.isfinite(value):
            raise InputError(f"{name} is {value}. Give a finite number.")
        if name.endswith("_share") and not 0 <= value <= 1:
            raise InputError(f"{name} is {value:g}. Give a share from 0 to 1.")
        if (name.endswith(("_scale", "_noise")) and value < 0) or (name == "slope" and value <= 0):
            raise InputError(f"{name} is {value:g}. Give a positive number.")
    return DEFAULTS | dict(settings)
