"""Fitting the sampler's proposals to earlier draws."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from ojskill.data import Bools, Floats
from ojskill.model.fixed import kernels
from ojskill.model.fixed.kernels import (
    LOG_LIKELIHOOD,
    LOG_POPULATION,
    OUTPUT,
    ROWS,
    TRY_LOGIT,
    Proposals,
    Target,
)
from ojskill.model.fixed.specification import STEEPNESS, Family

_TRY_BINS, _OUTPUT_BINS = 16, 8
_GRADIENT_DRAWS = 128
_NUDGE = 1e-5
_BENDS = 2.0 ** np.arange(-3, 5)  # in standard deviations; the largest leaves a parameter almost straight


class Draws(NamedTuple):
    """Draws on the sampler's scale, as (chain, draw, shared parameter or user)."""

    shared: Floats
    skill: Floats
    try_logit: Floats


def fit_proposals(target: Target, draws: Draws) -> Proposals:
    """Fit all that the moves need. The exchange rates and the flow are regressions among gradients.

    A user who follows a change in the shared parameters by the right shift and stretch keeps their log
    density, Jacobian included. Least squares finds what comes closest; what is left limits the step.
    """
    shared, skill, try_logit = (values.reshape(-1, values.shape[2]) for values in draws)
    few = slice(None, None, max(1, len(shared) // _GRADIENT_DRAWS))
    gradients = np.stack(
        [gradient(target, *draw) for draw in zip(shared[few], skill[few], try_logit[few], strict=True)]
    )
    by_try, by_skill, by_shared = gradients[:, 0], gradients[:, 1], gradients[:, 2:]

    # At a fixed output, skill falls by exchange_rate * (1 - try_rate) per try logit.
    by_exchange = by_skill * expit(-try_logit[few])
    exchange_rate = _regress(by_exchange[:, None], by_try[:, None])[0][0, 0].clip(0, 3)
    output = skill + exchange_rate.astype(np.float32) * log_expit(try_logit)
    by_try = by_try - exchange_rate * by_exchange

    shifts_and_stretches = [by_try, by_try * try_logit[few] + 1, by_skill, by_skill * output[few] + 1]
    flow, left_over = _regress(np.stack(shifts_and_stretches, axis=1), -by_shared)
    return Proposals(
        exchange_rate,
        *_user_knots(try_logit, output),
        *_shared_approximation(shared, target.priors[:, 0] != Family.FIXED, left_over),
        np.ascontiguousarray(flow).reshape(2, 2, *flow.shape[1:]),
    )


def gradient(target: Target, shared: Floats, skill: Floats, try_logit: Floats) -> Floats:
    """Of each user's log density, as (try logit, skill and each shared parameter; user), by differences."""
    users, no_exchange = np.empty((ROWS, len(skill))), np.zeros(len(skill))

    def move_users(try_nudge: float, skill_nudge: float) -> None:
        users[TRY_LOGIT], users[OUTPUT] = try_logit, skill
        users[TRY_LOGIT] += try_nudge
        users[OUTPUT] += skill_nudge
        kernels.derive_rows(no_exchange, users)

    def density(parameters: Floats, *, same_likelihood: bool = False) -> Floats:
        if not same_likelihood:
            kernels.log_likelihood(target, parameters, users)
        kernels.log_population(target.normal_skills, parameters, users)
        return np.asarray(users[LOG_LIKELIHOOD] + users[LOG_POPULATION])

    heights = []
    for nudges in ((_NUDGE, 0), (0, _NUDGE), (0, 0)):
        move_users(*nudges)
        heights.append(density(shared))
    base = heights.pop()
    for which, nudge in enumerate(_NUDGE * np.eye(len(shared))):
        heights.append(density(shared + nudge, same_likelihood=which < STEEPNESS))
    return np.asarray((np.array(heights) - base) / _NUDGE)


def _regress(inputs: Floats, outputs: Floats) -> tuple[Floats, Floats]:
    """A least-squares fit for each user, from (draw, variable, user) arrays.

    Returns the coefficients, as (input, output, user), and the residuals' covariance summed over users.
    """
    x, y = (np.ascontiguousarray((values - values.mean(axis=0)).T) for values in (inputs, outputs))
    gram = x @ x.mT
    ridge = np.eye(gram.shape[1]) * (1e-6 * gram + 1e-2)  # for a user who has not moved
    coefficients = np.linalg.solve(gram + ridge, x @ y.mT)
    residuals = y - coefficients.mT @ x
    return coefficients.transpose(1, 2, 0), (residuals @ residuals.mT).sum(axis=0) / len(inputs)


def _user_knots(try_logit: Floats, output: Floats) -> tuple[Floats, Floats]:
    """Cut each user's draws into equal bins of try logit, and each of those into equal bins of output."""
    # Complex numbers sort by their real part first, in one order on every machine.
    ordered = np.sort(np.ascontiguousarray((try_logit + 1j * output).T))
    by_bin = np.sort(ordered.imag.reshape(len(ordered) * _TRY_BINS, -1))
    return _knots(ordered.real, _TRY_BINS), _knots(by_bin, _OUTPUT_BINS)


def _knots(ordered: Floats, bins: int) -> Floats:
    """Quantiles that part each sorted row into equal bins, with the medians of the outer bins as the ends."""
    shares = np.clip(np.arange(bins + 1), 0.5, bins - 0.5) / bins
    knots = ordered[:, (shares * ordered.shape[1]).astype(int)].astype(float)
    least_width = 1e-2 * (knots[:, -1:] - knots[:, :1]) + 1e-4  # since a rejected move repeats a draw
    return np.ascontiguousarray(knots + least_width * (np.arange(bins + 1) - bins / 2))


def _shared_approximation(
    shared: Floats, free: Bools, left_over: Floats
) -> tuple[Floats, Floats, Floats, Floats, Floats, Floats, Floats]:
    """The fields of `Proposals` from `centre` to `persistence`."""
    centre, spread = np.median(shared, axis=0), shared.std(axis=0) + _NUDGE
    # Of several bends, take the one under which a normal curve makes the draws most likely.
    candidates = np.arcsinh((shared - centre) / (spread * _BENDS[:, None, None]))
    misfit = np.log((candidates.std(axis=1) + _NUDGE) * _BENDS[:, None]) + np.log(np.cosh(candidates)).mean(axis=1)
    bend = spread * _BENDS[misfit.argmin(axis=0)]
    bent = np.arcsinh((shared - centre) / bend)

    embedding = np.eye(len(free))[:, free]
    covariance = embedding.T @ np.cov(bent.T) @ embedding + _NUDGE**2 * np.eye(free.sum())
    root = embedding @ np.linalg.cholesky(covariance)
    straightened = root * (bend * np.cosh(bent).mean(axis=0))[:, None]
    stiffness, rotation = np.linalg.eigh(straightened.T @ left_over @ straightened)
    # A squared jump of 2 (1 - persistence) costs about that times stiffness / 2 in log acceptance.
    persistence = np.maximum(1 - 0.7 / np.maximum(stiffness, _NUDGE), -0.5)
    axes = root @ rotation
    whitening = np.linalg.inv(axes[free]) @ embedding.T
    return centre, spread, bend, bent.mean(axis=0), axes, whitening, persistence
