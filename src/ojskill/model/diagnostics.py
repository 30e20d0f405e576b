"""Summaries of draws, and the diagnostics of Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021).

Public functions take draws as (chain, draw, ...). They work on many parameters at once, as
(parameter, chain, draw), because a fit has thousands and ArviZ visits them one at a time.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtri

from ojskill.data import Floats

_QUANTILES = (0.025, 0.25, 0.5, 0.75, 0.975)
_DENSITY_POINTS = 512
_BLOCK = 2**17  # draws handled at once: few enough to stay in the processor's cache


def r_hat(draws: Floats) -> Floats:
    """Rank-normalised split R-hat: the larger of that of the draws and of their distance from the median."""
    return _each_parameter(lambda block: _r_hat(block, _normal_scores(_split(block))), draws)


def bulk_ess(draws: Floats) -> Floats:
    """Effective sample size of the rank-normalised draws."""
    return _each_parameter(lambda block: _ess(_normal_scores(_split(block))), draws)


def summarise(draws: Floats, *, chains_ran: bool = True) -> Floats:
    """A row of `SUMMARY_COLUMNS` for each element of a parameter; a scalar has one row.

    `ess` is the smaller of bulk and tail ESS. It and `r_hat` are NaN unless `chains_ran`, and for a constant.
    """

    def rows(block: Floats) -> Floats:
        pooled = np.sort(block.reshape(len(block), -1))
        quantiles = _quantiles(pooled, _QUANTILES)
        sd = pooled.std(axis=1, ddof=1)
        mixing = np.full((2, len(block)), np.nan)
        if chains_ran:
            scores = _normal_scores(_split(block))
            mixing[:] = np.minimum(_ess(scores), _tail_ess(block)), _r_hat(block, scores)
            mixing[:, pooled[:, 0] == pooled[:, -1]] = np.nan
        return np.column_stack([pooled.mean(axis=1), sd, *quantiles, _mode(pooled, sd, quantiles), *mixing])

    if draws.size == 0:
        return np.empty((0, len(_QUANTILES) + 5))
    return _each_parameter(rows, draws.reshape(*draws.shape[:2], -1))


def _each_parameter(statistic: Callable[[Floats], Floats], draws: Floats) -> Floats:
    chains, length, *shape = draws.shape
    parameters = np.moveaxis(draws.reshape(chains, length, -1), 2, 0)
    step = max(1, _BLOCK // (chains * length))
    with np.errstate(divide="ignore", invalid="ignore"):  # a constant has no variance to divide by
        values = np.concatenate(
            [
                statistic(np.ascontiguousarray(parameters[first : first + step], dtype=np.float64))
                for first in range(0, len(parameters), step)
            ]
        )
    return values.reshape((*shape, *values.shape[1:]))


def _split(block: Floats) -> Floats:
    """Count each half of a chain as a chain, so that a drift shows as disagreement."""
    half = block.shape[2] // 2
    return np.concatenate([block[..., :half], block[..., -half:]], axis=1)


def _quantiles(ordered: Floats, probabilities: tuple[float, ...]) -> Floats:
    """Quantiles of sorted rows, as (probability, row); `np.quantile` would partition them again."""
    place = np.array(probabilities) * (ordered.shape[1] - 1)
    below, above = ordered[:, np.floor(place).astype(int)], ordered[:, np.ceil(place).astype(int)]
    return np.asarray(below + (above - below) * (place % 1)).T


def _normal_scores(block: Floats) -> Floats:
    """Phi^-1((rank - 3/8) / (n + 1/4)) over the pooled chains; tied draws share their mean rank."""
    pooled = block.reshape(len(block), -1)
    count = pooled.shape[1]
    order = (np.argsort(pooled) + count * np.arange(len(pooled))[:, None]).ravel()
    ordered = pooled.ravel()[order]
    starts_run = np.concatenate([[True], ordered[1:] != ordered[:-1]])
    starts_run[::count] = True
    first = np.flatnonzero(starts_run)
    tied = np.diff(first, append=ordered.size)
    score_of_half_rank = ndtri((np.arange(2, 2 * count + 1) / 2 - 3 / 8) / (count + 1 / 4))
    scores = np.empty(block.size)
    scores[order] = np.repeat(score_of_half_rank[2 * (first % count) + tied - 1], tied)
    return scores.reshape(block.shape)


def _variances(chains: Floats) -> tuple[Floats, Floats]:
    """W, the mean variance within a chain, and W (n - 1) / n plus the variance of the chains' means."""
    within = chains.var(axis=2, ddof=1).mean(axis=1)
    return within, within * (1 - 1 / chains.shape[2]) + chains.mean(axis=2).var(axis=1, ddof=1)


def _r_hat(block: Floats, scores: Floats) -> Floats:
    halves = _split(block)
    median = _quantiles(np.sort(halves.reshape(len(block), -1)), (0.5,))[0]
    folded = _normal_scores(np.abs(halves - median[:, None, None]))
    ratios = [total / within for within, total in map(_variances, (scores, folded))]
    return np.asarray(np.sqrt(np.fmax(*ratios)))


def _ess(chains: Floats) -> Floats:
    """Draws / (1 + 2 sum of autocorrelations), summed in pairs while these are positive and falling."""
    _, count, length = chains.shape
    spectrum = np.fft.rfft(chains - chains.mean(axis=2, keepdims=True), 2 * length)
    power = (spectrum.real**2 + spectrum.imag**2).mean(axis=1)
    autocovariance = np.fft.irfft(power)[:, : 2 * ((length - 1) // 2)] / length
    within, total = _variances(chains)
    correlation = 1 - (within[:, None] - autocovariance) / total[:, None]
    correlation[:, 0] = 1

    pairs = correlation[:, 0::2] + correlation[:, 1::2]
    pairs[:, -1] = 0
    falling = np.minimum.accumulate(np.maximum(pairs, 0), axis=1)
    next_lag = correlation[np.arange(len(pairs)), 2 * np.argmax(falling == 0, axis=1)]
    time = 2 * falling.sum(axis=1) - 1 + np.maximum(next_lag, 0)
    draws = count * length
    return np.asarray(np.where(total > 0, draws / np.maximum(time, 1 / np.log10(draws)), draws))


def _tail_ess(block: Floats) -> Floats:
    limits = _quantiles(np.sort(block.reshape(len(block), -1)), (0.05, 0.95))
    halves = _split(block)
    return np.asarray(np.minimum(*(_ess((halves <= limit[:, None, None]) * 1.0) for limit in limits)))


def _mode(pooled: Floats, sd: Floats, quantiles: Floats) -> Floats:
    """The highest point of a Gaussian kernel density estimate inside the 95% interval.

    The bandwidth is Scott's, n^(-1/5) sd, with IQR / 1.349 for sd where heavy tails make that smaller.
    """
    low, lower_quartile, median, upper_quartile, high = quantiles[:, :, None]
    bandwidth = np.minimum(sd[:, None], (upper_quartile - lower_quartile) / 1.349) * pooled.shape[1] ** -0.2
    # The margin keeps the two ends apart, since smoothing by Fourier transform wraps round.
    origin, span = low - 4 * bandwidth, high - low + 8 * bandwidth
    step = np.where(span > 0, span, 1) / _DENSITY_POINTS
    cell = np.clip(np.nan_to_num(np.rint((pooled - origin) / step)), 0, _DENSITY_POINTS - 1).astype(int)
    cell += _DENSITY_POINTS * np.arange(len(pooled))[:, None]
    counts = np.bincount(cell.ravel(), minlength=len(pooled) * _DENSITY_POINTS).reshape(len(pooled), -1)
    smoothing = np.exp(-2 * (np.pi * np.fft.rfftfreq(_DENSITY_POINTS) * bandwidth / step) ** 2)
    density = np.fft.irfft(np.fft.rfft(counts) * smoothing)
    grid = origin + step * np.arange(_DENSITY_POINTS)
    peak = np.argmax(np.where((low <= grid) & (grid <= high), density, -1), axis=1, keepdims=True)
    return np.asarray(np.where(bandwidth > 0, np.take_along_axis(grid, peak, axis=1), median))[:, 0]
