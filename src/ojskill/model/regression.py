"""A problem's difficulty from what its judge's catalogue says of it, such as how many people solved it.

    difficulty ~ Normal(terms . weights + offset of its series, exp(linear terms . spread))
    offset     ~ Normal(0, series_variance)

The linear terms are 1 and the standardised features. A curved model adds the product of each pair of features.
A series has an audience of its own, so its counts mislead in one direction: experts solve few tutorials, and nearly
everyone tries a famous set. Whichever of its problems have a known difficulty tell its offset.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ojskill.data import Bools, Floats, Texts
from ojskill.model.groups import Groups, Stored, group
from ojskill.model.normal import Normal

_FOLDS = 10
_SWEEPS = 20  # of weights and spread in turn
_SPREAD_PRECISION = 4.0  # one sd of a feature is thought to change the variance by a factor of 1.6 or less
_AXES = {"weights": "term", "spread": "linear", "series": "series", "offset": "series", "offset_variance": "series"}


class Design(NamedTuple):
    """An entry for each problem."""

    features: Mapping[str, Floats]
    series: Texts

    def only(self, kept: Bools) -> "Design":
        return Design({name: values[kept] for name, values in self.features.items()}, self.series[kept])

    @classmethod
    def joined(cls, designs: Sequence["Design"]) -> Self:
        features = {name: np.concatenate([each.features[name] for each in designs]) for name in designs[0].features}
        return cls(features, np.concatenate([each.series for each in designs]))


class Form(NamedTuple):
    """One of the models that held-out likelihood chooses between."""

    curved: bool
    precision: float  # of the normal prior on each weight but the first


FORMS = [Form(curved=False, precision=1.0), Form(curved=True, precision=10.0), Form(curved=True, precision=100.0)]


@dataclass(frozen=True)
class Regression:
    features: Texts  # their names; the next four arrays have an entry for each
    least: Floats  # a feature is held within the range that was learned from, since a product runs away outside it
    most: Floats
    centre: Floats
    unit: Floats
    weights: Floats
    spread: Floats
    series_variance: float
    series: Texts  # those whose offsets were measured; the next two arrays have an entry for each
    offset: Floats
    offset_variance: Floats

    @classmethod
    def fit(cls, design: Design, difficulty: Floats, form: Form) -> Self:
        """Take turns at weighted ridge regression for the mean and Fisher scoring for the spread. Offsets stay zero."""
        x = np.column_stack(list(design.features.values()))
        centre, unit = x.mean(axis=0), np.where(x.std(axis=0) > 0, x.std(axis=0), 1)
        linear, terms = _terms((x - centre) / unit)
        used = terms if form.curved else linear
        ridge = form.precision * np.diag(np.arange(used.shape[1]) > 0)
        steady = _SPREAD_PRECISION * np.diag(np.arange(linear.shape[1]) > 0)
        spread = np.append(np.log(difficulty.var()), np.zeros(linear.shape[1] - 1))
        for _ in range(_SWEEPS):
            precision = np.exp(-linear @ spread)
            weights = np.linalg.solve(used.T * precision @ used + ridge, used.T * precision @ difficulty)
            slope = linear.T @ ((difficulty - used @ weights) ** 2 * precision - 1) / 2 - steady @ spread
            spread = spread + np.linalg.solve(linear.T @ linear / 2 + steady, slope)
        weights = np.pad(weights, (0, terms.shape[1] - len(weights)))
        names, none = np.array(list(design.features), dtype=object), np.zeros(0)
        return cls(names, x.min(axis=0), x.max(axis=0), centre, unit, weights, spread, 0.0, names[:0], none, none)

    def with_offsets(self, design: Design, difficulty: Floats) -> Self:
        """Measure each series' offset by the residuals r of these problems, whose variances are v.

        variance = 1 / (1 / series_variance + sum of 1 / v),  offset = variance * sum of r / v
        """
        (mean, variance), (series, of) = self._before_offsets(design), np.unique(design.series, return_inverse=True)
        left = self.series_variance / (1 + self.series_variance * np.bincount(of, 1 / variance, len(series)))
        offset = left * np.bincount(of, (difficulty - mean) / variance, len(series))
        return replace(self, series=series, offset=offset, offset_variance=left)

    def predict(self, design: Design) -> Normal:
        mean, variance = self._before_offsets(design)
        position = {name: at for at, name in enumerate(self.series)}
        of = np.array([position.get(name, -1) for name in design.series], dtype=int)
        offset = Normal(np.append(self.offset, 0), np.append(self.offset_variance, self.series_variance)).at(of)
        return Normal(mean + offset.mean, variance + offset.variance)

    def _before_offsets(self, design: Design) -> Normal:
        x = np.column_stack([design.features[name] for name in self.features]).clip(self.least, self.most)
        linear, terms = _terms((x - self.centre) / self.unit)
        return Normal(terms @ self.weights, np.exp(linear @ self.spread))

    def groups(self) -> Groups:
        variables = (group({name: value}, f"each_{_AXES.get(name, 'feature')}") for name, value in asdict(self).items())
        return {"regression": {name: variable for each in variables for name, variable in each.items()}}

    @classmethod
    def from_stored(cls, stored: Stored) -> Self | None:
        return cls(**stored["regression"]) if "regression" in stored else None


def _terms(standard: Floats) -> tuple[Floats, Floats]:
    """Return the linear terms, and those followed by the products."""
    linear = np.column_stack([np.ones(len(standard)), standard])
    first, second = np.triu_indices(standard.shape[1])
    return linear, np.column_stack([linear, standard[:, first] * standard[:, second]])


class Trial(NamedTuple):
    """How one form does on series that it did not see."""

    form: Form
    series_variance: float
    predicted: Normal  # of the scored problems
    by_series: Floats  # each series' part of `log_likelihood`

    @property
    def log_likelihood(self) -> float:
        """The mean over the scored problems."""
        return float(self.by_series.sum())


def trial(design: Design, difficulty: Floats, scored: Bools, form: Form) -> Trial:
    """Predict each scored problem with its whole series hidden, and find the series variance that suits them best."""
    fold = np.where(
        np.isin(design.series, design.series[scored]), np.unique(design.series, return_inverse=True)[1] % _FOLDS, -1
    )
    found = np.empty((2, len(difficulty)))
    for hidden in (fold == number for number in np.unique(fold[scored])):
        regression = Regression.fit(design.only(~hidden), difficulty[~hidden], form)
        found[:, hidden] = regression.predict(design.only(hidden))
    (mean, own), candidates = found[:, scored], np.linspace(0, difficulty.std(), 101) ** 2
    variance = own + candidates[:, None]
    scores = -((difficulty[scored] - mean) ** 2 / variance + np.log(2 * np.pi * variance)) / 2
    best = scores.sum(axis=1).argmax()
    by_series = np.bincount(np.unique(design.series[scored], return_inverse=True)[1], scores[best]) / scored.sum()
    return Trial(form, float(candidates[best]), Normal(mean, own + candidates[best]), by_series)


def chosen(trials: Sequence[Trial]) -> Trial:
    """Take the best trial, but a straight form unless a curved one wins by two standard errors over the series.

    A curved form can turn back where it saw few problems, and call one with more solvers harder.
    """
    best = max(trials, key=lambda each: each.log_likelihood)
    straight = max((each for each in trials if not each.form.curved), key=lambda each: each.log_likelihood)
    gain = best.by_series - straight.by_series
    return best if gain.sum() > 2 * gain.std() * np.sqrt(len(gain)) else straight
