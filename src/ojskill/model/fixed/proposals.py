"""Fitting the sampler's proposals to earlier draws. A poor fit slows the chains, and cannot bias them."""

from typing import NamedTuple

import numpy as np

from ojskill.data import Floats
from ojskill.model.fixed.kernels import Proposals

_BINS, _TRY_BINS = 16, 8


class Draws(NamedTuple):
    """Draws on the sampler's scale, as (chain, draw, shared parameter or user)."""

    shared: Floats
    skill: Floats
    try_logit: Floats


def fit_proposals(draws: Draws) -> Proposals:
    """Cut each user's draws into equal bins of skill, and each of those into equal bins of try logit."""
    shared, skill, try_logit = (np.ascontiguousarray(x.reshape(-1, x.shape[2]).T) for x in draws)
    by_skill = np.take_along_axis(try_logit, np.argsort(skill, kind="stable"), axis=1).reshape(
        len(skill), _BINS, -1
    )
    return Proposals(_knots(shared, _BINS), _knots(skill, _BINS), _knots(by_skill, _TRY_BINS))


def _knots(draws: Floats, bins: int) -> Floats:
    """Quantiles that part equal bins along the last axis, with the medians of the outer bins as the ends."""
    shares = np.clip(np.arange(bins + 1), 0.5, bins - 0.5) / bins
    knots = np.sort(draws)[..., (shares * draws.shape[-1]).astype(int)].astype(float)
    least_width = 1e-3 * (knots[..., -1:] - knots[..., :1]) + 1e-6  # a rejected move repeats a draw
    return np.ascontiguousarray(knots + least_width * np.arange(bins + 1))
