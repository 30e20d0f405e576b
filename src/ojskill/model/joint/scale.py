"""The increasing map g from logits to label points, and how it is learned from the labels."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ojskill.data import Bools, Floats, Ints
from ojskill.model.normal import Normal

ELO_ORIGIN = 1500.0
ELO_SLOPE = math.log(10) / 400  # logits per point

# Difficulty in units of its own spread: fine near the middle, and reaching past any skill.
_GRID = 2 * np.sinh(np.linspace(-5, 5, 401))
_MIDDLE = len(_GRID) // 2

# Chebyshev polynomials of tanh(x / 2). They level off, so g is linear far from the middle.
_BASIS = np.polynomial.chebyshev.chebvander(np.tanh(_GRID / 2), 3)
# The slope may be off, or change from end to end, by a factor of e; AOJ's does. Each finer bend is held to be smaller.
_SHAPE_PRIOR_SD = np.array([1.0, 1.0, 0.3, 0.15])
_DAMPING, _LONGEST_STEP = 0.5, 0.3  # a step in the log slope is then nearly linear in its effect

# A label's error, in units of the difficulties' spread, about as on AOJ and Codeforces; and its worth in labels.
_NOISE_GUESS, _NOISE_GUESS_WEIGHT = 0.25, 4.0


@dataclass(frozen=True)
class Scale:
    """The map g, as a table. A label measures its problem's difficulty with an error of `label_noise` logits."""

    logits: Floats
    points: Floats
    variance: Floats  # of the logit that truly belongs to each row's points
    label_noise: float

    @classmethod
    def linear(cls, logit: float, points: float, slope: float, label_noise: float = math.nan) -> Self:
        """Build the straight line through one point, at `slope` logits per point."""
        offsets = 2 * _GRID
        return cls(logit + offsets, points + offsets / slope, np.zeros_like(offsets), label_noise)

    def to_points(self, logits: Floats) -> Floats:
        return np.interp(logits, self.logits, self.points)

    def to_logits(self, points: Floats) -> Floats:
        return np.interp(points, self.points, self.logits)

    def slope(self, logit: float) -> float:
        """Give the logits per point around `logit`."""
        return float(np.interp(logit, self.logits, np.gradient(self.logits, self.points)))

    def spread_in_points(self, centre: Floats | float, sd: Floats) -> Floats:
        """Give half the distance in points between the logits that lie `sd` on either side of `centre`."""
        return (self.to_points(centre + sd) - self.to_points(centre - sd)) / 2

    def variance_at(self, logits: Floats) -> Floats:
        return np.interp(logits, self.logits, self.variance)


@dataclass(frozen=True)
class LabelModel:
    """A transformation model of the labels, with x = difficulty / spread:

        inverse_g(label) ~ Normal(difficulty, noise)
        g(x) = origin + integral from 0 to x of exp(shape . basis)

    Noise in logits grows in points wherever g is steep, as the disagreement between voters does.
    """

    problems: Ints
    labels: Floats
    origin: float
    shape: Floats
    spread: float
    noise: float
    precision: Floats  # of (origin, shape)

    @classmethod
    def guess(cls, labels: Floats, used: Bools, spread: float) -> Self | None:
        """Start from a straight line. Without two different labels there is nothing to learn, so return None."""
        problems, labels = np.flatnonzero(used), labels[used]
        if len(np.unique(labels)) < 2:
            return None
        return cls(
            problems, labels, float(labels.mean()), _shape_guess(labels), spread, _NOISE_GUESS * spread, np.eye(5)
        )

    @cached_property
    def _slopes(self) -> Floats:
        return np.asarray(np.exp(_BASIS @ self.shape))

    @cached_property
    def _points(self) -> Floats:
        return np.asarray(self.origin + _integral(self._slopes[:, None])[:, 0])

    @cached_property
    def _shifts(self) -> Floats:
        """The derivative of inverse_g by (origin, shape) along the grid, in units of x."""
        raises = np.column_stack([np.ones(len(_GRID)), _integral(self._slopes[:, None] * _BASIS)])
        return np.asarray(-raises / self._slopes[:, None])

    @cached_property
    def label_logits(self) -> Floats:
        """The value of inverse_g at each label."""
        return np.asarray(self.spread * np.interp(self.labels, self._points, _GRID))

    def refit(self, mean: Floats, variance: Floats, spread: float) -> Self:
        """Take one damped Gauss-Newton step, given what the solves alone say of each labelled difficulty.

        The step raises the sum over labels of

            log Normal(inverse_g(label); mean, variance + noise^2) - log g'(inverse_g(label)).

        A label is rounded, so each counts half at either of two points that stand for its whole step. Otherwise g
        would gain by going flat at a value that many problems share.
        """
        x = np.interp(self.labels + np.outer([-1, 1], _steps(self.labels)) / math.sqrt(12), self._points, _GRID).ravel()
        mean, variance = np.tile(mean, 2), np.tile(variance, 2)
        shifts, basis = _rows_at(x, self._shifts), _rows_at(x, _BASIS)
        bend = np.interp(x, _GRID, np.gradient(_BASIS @ self.shape, _GRID))
        steepens = np.column_stack([np.zeros(len(x)), basis]) + shifts * bend[:, None]  # d log g'
        shifts = shifts * spread
        weight, residual = 1 / (variance + self.noise**2), mean - spread * x
        prior = np.append(0, _SHAPE_PRIOR_SD**-2)
        pull = prior * np.append(0, _shape_guess(self.labels) - self.shape)
        score = (shifts.T @ (weight * residual) - steepens.sum(axis=0)) / 2 + pull
        precision = (shifts.T @ (shifts * weight[:, None]) + steepens.T @ steepens) / 2 + np.diag(prior)
        step = np.linalg.solve(precision, score)
        step *= _DAMPING / max(1, np.abs(step[1:]).max() / _LONGEST_STEP)

        share = self.noise**2 * weight  # of each residual that is the label's own error
        squares = np.sum((share * residual) ** 2 + share * variance) / 2
        guess = _NOISE_GUESS_WEIGHT * (_NOISE_GUESS * spread) ** 2
        return replace(
            self,
            origin=self.origin + step[0],
            shape=self.shape + step[1:],
            spread=spread,
            noise=math.sqrt((squares + guess) / (len(self.labels) + _NOISE_GUESS_WEIGHT)),
            precision=precision,
        )

    def slope_error(self, logit: float) -> float:
        """The standard error of log g' at `logit`."""
        basis = np.append(0, _rows_at(np.array([logit / self.spread]), _BASIS))
        return math.sqrt(basis @ np.linalg.solve(self.precision, basis))

    def scale(self) -> Scale:
        """The fitted map. Beyond the labelled range it never steepens, and its error stops growing faster."""
        x = np.clip(_GRID, self.label_logits.min() / self.spread, self.label_logits.max() / self.spread)
        slopes = np.minimum(self._slopes, np.interp(x, _GRID, self._slopes))
        points = _integral(slopes[:, None])[:, 0]
        inside = np.median(self.label_logits) / self.spread
        points += np.interp(inside, _GRID, self._points - points)
        shifts = self.spread * _rows_at(np.clip(_GRID, x[0] - 1, x[-1] + 1), self._shifts)
        variance = np.einsum("ik,ki->i", shifts, np.linalg.solve(self.precision, shifts.T))
        return Scale(self.spread * _GRID, points, variance, self.noise)


def without_label(difficulty: Normal, reading: Normal, prior_variance: float) -> Normal:
    """Give what the solves alone say of each difficulty. A label is one normal factor, so dividing by it leaves

        1 / variance' = 1 / variance - 1 / noise^2
        mean'         = mean - variance' * (reading - mean) / noise^2

    That is a first-order step: from a label that is far out, it comes back only most of the way.
    """
    # The solves never leave a greater variance than the prior had.
    variance = 1 / np.maximum(1 / difficulty.variance - 1 / reading.variance, 1 / prior_variance)
    return Normal(difficulty.mean - variance * (reading.mean - difficulty.mean) / reading.variance, variance)


def _steps(labels: Floats) -> Floats:
    """Give the distance from each label to the nearest other value."""
    values, place = np.unique(labels, return_inverse=True)
    gaps = np.pad(np.diff(values), 1, constant_values=np.inf)
    return np.asarray(np.minimum(gaps[:-1], gaps[1:])[place])


def _shape_guess(labels: Floats) -> Floats:
    """Give the shape of a straight line on which the labels spread as the difficulties do."""
    return np.array([math.log(labels.std()), 0, 0, 0])


def _integral(columns: Floats) -> Floats:
    """Integrate each column from the middle of the grid to each row, by the trapezoid rule."""
    areas = (columns[1:] + columns[:-1]) / 2 * np.diff(_GRID)[:, None]
    running = np.vstack([np.zeros(columns.shape[1]), np.cumsum(areas, axis=0)])
    return np.asarray(running - running[_MIDDLE])


def _rows_at(x: Floats, table: Floats) -> Floats:
    return np.column_stack([np.interp(x, _GRID, column) for column in table.T])
