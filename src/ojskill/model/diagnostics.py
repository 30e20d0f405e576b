"""Summaries of draws, with ArviZ's diagnostics of Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021).

Public functions take draws as (chain, draw, ...). ArviZ is slow to import, and is loaded only where chains were run.
"""

import numpy as np

from ojskill.data import Floats

_QUANTILES = (0.025, 0.25, 0.5, 0.75, 0.975)
_DENSITY_POINTS = 512
_BLOCK = 2**17  # draws handled at once: few enough to stay in the processor's cache


def r_hat(draws: Floats) -> Floats:
    """Rank-normalised split R-hat: the larger of that of the draws and of their distance from the median."""
    from arviz_stats.base import array_stats

    with np.errstate(divide="ignore", invalid="ignore"):  # a chain that has not moved has no variance to divide by
        return np.asarray(array_stats.rhat(draws, chain_axis=0, draw_axis=1))


def ess(draws: Floats) -> Floats:
    """The smaller of the bulk and the tail effective sample size."""
    from arviz_stats.base import array_stats

    bulk = array_stats.ess(draws, chain_axis=0, draw_axis=1, method="bulk")
    tail = array_stats.ess(draws, chain_axis=0, draw_axis=1, method="tail", prob=(0.05, 0.95))
    return np.asarray(np.minimum(bulk, tail))


def summarise(draws: Floats, *, chains_ran: bool = True) -> Floats:
    """A row of `SUMMARY_COLUMNS` for each element of a parameter; a scalar has one row.

    `ess` and `r_hat` are NaN unless `chains_ran`, and for a constant.
    """
    if draws.size == 0:
        return np.empty((0, len(_QUANTILES) + 5))
    chains, length = draws.shape[:2]
    elements, step = np.moveaxis(draws.reshape(chains, length, -1), 2, 0), max(1, _BLOCK // (chains * length))
    blocks = (np.ascontiguousarray(elements[first : first + step], float) for first in range(0, len(elements), step))
    return np.concatenate([_summary_rows(block, chains_ran) for block in blocks])


def _summary_rows(block: Floats, chains_ran: bool) -> Floats:
    """Summarise draws that are laid out as (element, chain, draw)."""
    pooled = np.sort(block.reshape(len(block), -1))
    quantiles, sd = _quantiles(pooled, _QUANTILES), pooled.std(axis=1, ddof=1)
    mixing = np.full((2, len(block)), np.nan)
    if chains_ran:
        by_chain = np.moveaxis(block, 0, 2)
        mixing = np.where(pooled[:, 0] < pooled[:, -1], [ess(by_chain), r_hat(by_chain)], np.nan)
    return np.column_stack([pooled.mean(axis=1), sd, *quantiles, _mode(pooled, sd, quantiles), *mixing])


def _quantiles(ordered: Floats, probabilities: tuple[float, ...]) -> Floats:
    """Quantiles of sorted rows, as (probability, row); `np.quantile` would partition them again."""
    place = np.array(probabilities) * (ordered.shape[1] - 1)
    below, above = ordered[:, np.floor(place).astype(int)], ordered[:, np.ceil(place).astype(int)]
    return np.asarray(below + (above - below) * (place % 1)).T


def _mode(pooled: Floats, sd: Floats, quantiles: Floats) -> Floats:
    """The highest point of a Gaussian kernel density estimate inside the 95% interval.

    The bandwidth is Scott's, n^(-1/5) sd, with IQR / 1.349 for sd where heavy tails make that smaller. All rows are
    binned and smoothed at once, since SciPy's `gaussian_kde` takes some hundreds of times as long.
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
