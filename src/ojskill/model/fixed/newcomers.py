"""The posterior of users who were not in the fit, by quadrature.

Given the shared parameters, a user has two unknowns, so a grid holds their whole posterior. Averaging
it over the fit's draws gives what a member with the same solves has.
"""

from collections.abc import Callable
from itertools import product

import numpy as np
from scipy.special import betainc, ndtr, ndtri
from threadpoolctl import threadpool_limits

from ojskill.data import Floats
from ojskill.model.fixed.specification import (
    ALPHA,
    BETA,
    LOCATION,
    SCALE,
    STEEPNESS,
    Counts,
    Model,
    advantage_for,
    chance,
)
from ojskill.model.parallel import in_parallel

DRAWS_PER_GRID = 32

_SKILL_CELLS = 224
_TRY_EDGES = betainc(3, 3, np.linspace(0, 1, 81))  # closer near 0 and 1, where a share is known most finely
_USERS_AT_ONCE = 256
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_TINY = 1e-300


def skill_distribution(normal_skills: bool) -> tuple[Callable[[Floats], Floats], Callable[[Floats], Floats]]:
    """The distribution function of (skill - location) / scale, and its inverse."""
    if normal_skills:
        return ndtr, ndtri
    return lambda z: np.arctan2(1, -z) / np.pi, lambda share: -1 / np.tan(np.pi * share)


def even_shares(count: int) -> Floats:
    """Spread numbers evenly over (0, 1), in golden-ratio order so that they correlate with no sorted array."""
    return np.asarray((0.5 + _GOLDEN_RATIO * np.arange(count)) % 1)


def draw_newcomers(model: Model, normal_skills: bool, counts: Counts, shared: Floats) -> tuple[Floats, Floats]:
    """Evenly spread draws of skill and try rate, each as (draw, user).

    Each row of `shared` is a vector of shared parameters, and gives `DRAWS_PER_GRID` draws in turn.
    """
    solved, original = np.unique(counts.solved, axis=1, return_inverse=True)
    offsets = (np.argsort(np.argsort(even_shares(len(shared)))) + 0.5) / len(shared)

    def draw(task: tuple[int, int]) -> Floats:
        first, grid = task
        some = counts._replace(solved=solved[:, first : first + _USERS_AT_ONCE])
        return _draw_on_grid(model, normal_skills, some, shared[grid], offsets[grid])

    tasks = list(product(range(0, solved.shape[1], _USERS_AT_ONCE), range(len(shared))))
    draws = np.empty((2, len(shared), DRAWS_PER_GRID, solved.shape[1]), dtype=np.float32)
    with threadpool_limits(1):
        for (first, grid), drawn in zip(tasks, in_parallel(draw, tasks), strict=True):
            draws[:, grid, :, first : first + _USERS_AT_ONCE] = drawn
    skill, try_rate = draws.reshape(2, len(shared) * DRAWS_PER_GRID, -1)[:, :, original.ravel()]
    return skill, try_rate


def _draw_on_grid(model: Model, normal_skills: bool, counts: Counts, shared: Floats, offset: float) -> Floats:
    """Draw skills and try rates under one vector of shared parameters, as (skill or try rate, draw, user).

    Each cell of the grid is weighted by its prior mass times the likelihood at its middle.
    """
    cumulative, quantile = skill_distribution(normal_skills)
    reach = advantage_for(model, 1e6) / shared[STEEPNESS]
    inner = _skill_edges(counts.labels, reach)
    skills = np.concatenate([inner[:1] - reach, (inner[:-1] + inner[1:]) / 2, inner[-1:] + reach])
    skill_shares = np.concatenate([[0], cumulative((inner - shared[LOCATION]) / shared[SCALE]), [1]])
    try_rates = (_TRY_EDGES[:-1] + _TRY_EDGES[1:]) / 2
    masses = np.outer(np.diff(skill_shares), np.diff(betainc(shared[ALPHA], shared[BETA], _TRY_EDGES)))

    labels, problems, solved = _merge_within_cells(counts, inner)
    chances = chance(model, shared[STEEPNESS] * (skills - labels[:, None]))
    log_unsolved = np.log1p(-chances[:, :, None] * try_rates)
    per_solve = np.log(np.maximum(chances, _TINY))[:, :, None] + np.log(try_rates) - log_unsolved
    weight = np.tensordot(solved.T, per_solve, 1)
    weight += np.log(np.maximum(masses, _TINY)) + np.tensordot(problems, log_unsolved, 1)
    weight -= weight.max(axis=(1, 2), keepdims=True)
    weight = np.exp(np.maximum(weight, -60, dtype=np.float32))

    levels = (np.arange(DRAWS_PER_GRID) + offset) / DRAWS_PER_GRID
    place = _invert(weight.sum(axis=2)[:, None], levels)
    share = np.interp(place, np.arange(len(skill_shares)), skill_shares).clip(1e-15, 1 - 1e-15)
    given_skill = weight[np.arange(len(weight))[:, None], place.astype(int)]
    place = _invert(given_skill, (even_shares(DRAWS_PER_GRID) + offset) % 1)
    try_rate = np.interp(place, np.arange(len(_TRY_EDGES)), _TRY_EDGES)
    return np.stack([shared[LOCATION] + shared[SCALE] * quantile(share), try_rate]).mT


def _merge_within_cells(counts: Counts, edges: Floats) -> Counts:
    """Replace the labels within each cell of the grid by their mean, which bounds the work."""
    _, first = np.unique(np.searchsorted(edges, counts.labels), return_index=True)
    problems = np.add.reduceat(counts.problems, first)
    labels = np.add.reduceat(counts.labels * counts.problems, first) / problems
    return Counts(labels, problems, np.add.reduceat(counts.solved, first))


def _skill_edges(labels: Floats, reach: float) -> Floats:
    """Even steps over the skills within `reach` of a label. Farther off, the likelihood is flat or nil."""
    stops = np.concatenate([[labels[0] - reach], labels, [labels[-1] + reach]])
    travelled = np.concatenate([[0], np.cumsum(np.minimum(np.diff(stops), 2 * reach))])
    return np.asarray(np.interp(np.linspace(0, travelled[-1], _SKILL_CELLS + 1), travelled, stops))


def _invert(weights: Floats, levels: Floats) -> Floats:
    """Where the running share of `weights` (user, level, cell) reaches each level, counted in cells."""
    running = np.cumsum(weights, axis=2, dtype=float)
    wanted = levels[:, None] * running[:, :, -1:]
    cell = (running < wanted).sum(axis=2, keepdims=True)
    overshoot = (np.take_along_axis(running, cell, 2) - wanted) / np.take_along_axis(weights, cell, 2)
    return np.asarray(cell + np.clip(1 - overshoot, 0, 1 - 1e-9))[:, :, 0]
