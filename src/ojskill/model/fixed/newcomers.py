"""The posterior of users who were not in the fit, by quadrature.

Given the shared parameters, a user has two unknowns, so a grid holds their whole posterior. Averaging
it over the fit's draws gives exactly what a member with the same solves has.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import betainc, ndtr, ndtri

from ojskill.data import Floats
from ojskill.model.fixed.specification import LOCATION, SCALE, STEEPNESS, Counts, Model, advantage_for, chance

DRAWS_PER_GRID = 32

_SKILL_CELLS, _TRY_CELLS = 192, 80
_USERS_AT_ONCE = 64
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_TINY = 1e-300


def skill_distribution(normal_skills: bool) -> tuple[Callable[[Floats], Floats], Callable[[Floats], Floats]]:
    """The distribution function of (skill - location) / scale, and its inverse."""
    if normal_skills:
        return ndtr, ndtri
    return lambda z: np.arctan2(1, -z) / np.pi, lambda share: -1 / np.tan(np.pi * share)


def even_shares(count: int, first: int = 0) -> Floats:
    """Numbers that fill (0, 1) evenly, in an order that has nothing to do with any other."""
    return np.asarray((0.5 + _GOLDEN_RATIO * np.arange(first, first + count)) % 1)


def draw_newcomers(
    model: Model, normal_skills: bool, counts: Counts, shared: Floats
) -> tuple[Floats, Floats]:
    """Evenly spread draws of skill and try rate, each as (draw, user).

    Each row of `shared` is a vector of shared parameters, and gives `DRAWS_PER_GRID` draws in turn.
    """
    solved, original = np.unique(counts.solved, axis=1, return_inverse=True)
    offsets = (np.argsort(np.argsort(even_shares(len(shared)))) + 0.5) / len(shared)
    draws = [
        _draw_on_grid(model, normal_skills, counts._replace(solved=solved), parameters, offset)
        for parameters, offset in zip(shared, offsets, strict=True)
    ]
    skill, try_rate = np.concatenate(draws, axis=1)[:, :, original.ravel()]
    return skill, try_rate


def _draw_on_grid(model: Model, normal_skills: bool, counts: Counts, shared: Floats, offset: float) -> Floats:
    """Draws as (skill or try rate, draw, user). A cell weighs its prior mass times the likelihood at its middle."""
    cumulative, quantile = skill_distribution(normal_skills)
    inner = _skill_edges(counts.labels, reach=advantage_for(model, 1e5) / shared[STEEPNESS])
    skills = np.concatenate([[2 * inner[0] - inner[1]], (inner[:-1] + inner[1:]) / 2, inner[-1:]])
    skill_shares = np.concatenate([[0], cumulative((inner - shared[LOCATION]) / shared[SCALE]), [1]])
    # Cells narrow towards 0 and 1, where a share is measured most finely.
    try_edges = betainc(3, 3, np.linspace(0, 1, _TRY_CELLS + 1))
    try_rates = (try_edges[:-1] + try_edges[1:]) / 2
    masses = np.outer(np.diff(skill_shares), np.diff(betainc(*shared[:LOCATION], try_edges)))

    chances = chance(model, shared[STEEPNESS] * (skills - counts.labels[:, None]))
    log_unsolved = np.log1p(-chances[:, :, None] * try_rates)
    if_none_solved = np.log(np.maximum(masses, _TINY)) + np.tensordot(counts.problems, log_unsolved, 1)
    per_solve = np.log(np.maximum(chances, _TINY))[:, :, None] + np.log(try_rates) - log_unsolved

    skill_levels = (np.arange(DRAWS_PER_GRID) + offset) / DRAWS_PER_GRID
    try_levels = (even_shares(DRAWS_PER_GRID) + offset) % 1
    draws = np.empty((2, DRAWS_PER_GRID, counts.solved.shape[1]), dtype=np.float32)
    for first in range(0, draws.shape[2], _USERS_AT_ONCE):
        users = slice(first, first + _USERS_AT_ONCE)
        log_weight = if_none_solved + np.tensordot(counts.solved[:, users].T, per_solve, 1)
        weight = np.exp(log_weight - log_weight.max(axis=(1, 2), keepdims=True))
        place = _invert(weight.sum(axis=2)[:, None], skill_levels)
        share = np.interp(place, np.arange(len(skill_shares)), skill_shares).clip(1e-15, 1 - 1e-15)
        draws[0, :, users] = shared[LOCATION] + shared[SCALE] * quantile(share).T
        place = _invert(np.take_along_axis(weight, place.astype(int)[:, :, None], axis=1), try_levels)
        draws[1, :, users] = np.interp(place, np.arange(len(try_edges)), try_edges).T
    return draws


def _skill_edges(labels: Floats, reach: float) -> Floats:
    """Even steps over the skills within `reach` of a label. Farther off, the likelihood is flat or nil."""
    stops = np.concatenate([[labels[0] - reach], labels, [labels[-1] + reach]])
    travelled = np.concatenate([[0], np.cumsum(np.minimum(np.diff(stops), 2 * reach))])
    return np.interp(np.linspace(0, travelled[-1], _SKILL_CELLS + 1), travelled, stops)


def _invert(weights: Floats, levels: Floats) -> Floats:
    """Where the running share of `weights` (user, level, cell) reaches each level, counted in cells."""
    shares = weights / weights.sum(axis=2, keepdims=True)
    before = np.cumsum(shares, axis=2) - shares
    return np.asarray(np.clip((levels[:, None] - before) / np.maximum(shares, _TINY), 0, 1).sum(axis=2))
