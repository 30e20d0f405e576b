"""What the uptake model keeps about each problem, in the small types that it is stored in."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ojskill.common.constants import DAY
from ojskill.data import Bools, Catalogue, Floats, Ints
from ojskill.model.uptake.order import Order

FACTOR_UNIT = 127  # factors have length at most 1, and are kept as int8
SHARE_UNIT = 255  # square roots of the followers' shares are kept as uint8

_PEERS = 15  # enough that no single odd problem decides what a new one borrows
# Problems are alike if they differ by under one of each: three places in a contest, two years, and a third of the
# difficulties' sd. Being of another series counts as three such steps. Set by hand.
_LIKENESS_STEPS, _OTHER_SERIES = np.array([3, 730, 1 / 3]), 3


@dataclass(frozen=True)
class Traits:
    """Each array has a row for each problem of the catalogue."""

    popularity: Floats  # (problem, span): log solves, in all, lately and very lately
    factors: Ints  # (problem, factor): close for problems that the same people solve
    followers: Ints  # (problem, follower): what its solvers most often solved next
    follower_share: Ints
    released: Floats  # Unix days, of the first submission if no release is known; NaN if neither is
    observed: Ints  # 1 if the fit saw a solver of it, else 0
    order: Order

    def __len__(self) -> int:
        return len(self.observed)

    def extended(self, positions: Ints, catalogue: Catalogue) -> "Traits":
        """Return the traits of a larger catalogue, which holds these problems at `positions`."""

        def placed(values: NDArray[Any], missing: float = 0) -> NDArray[Any]:
            larger = np.full((len(catalogue), *values.shape[1:]), missing, dtype=values.dtype)
            larger[positions] = values
            return larger

        released = np.where(np.isnan(catalogue.released), placed(self.released, np.nan), catalogue.released // DAY)
        new = ~placed(np.ones(len(self), dtype=bool))
        regrouped = new.any() or (catalogue.contest[self.order.place == 0] != "").any()
        return Traits(
            popularity=placed(self.popularity),
            factors=placed(self.factors),
            followers=placed(positions[self.followers]),
            follower_share=placed(self.follower_share),
            released=released.astype(np.float32),
            observed=placed(self.observed),
            order=Order.of(catalogue) if regrouped else self.order,  # sorting every id takes longer than all the rest
        ).lent_to(new, catalogue.label)

    def lent_to(self, new: Bools, difficulty: Floats) -> Self:
        """Give each new problem the mean popularity and factors of the known problems that are most like it."""
        lenders = np.flatnonzero(self.observed if self.observed.any() else ~new)
        if not (new.any() and len(lenders)):
            return self
        newest = np.nan_to_num(self.released[lenders]).max()
        looks = np.column_stack([self.order.place, np.fmin(self.released, newest), standardised(difficulty)])
        looks, series = looks / _LIKENESS_STEPS, self.order.series
        kinds, kind = np.unique(np.column_stack([series, looks.round()])[new], axis=0, return_inverse=True)
        known, borrowers = looks[lenders].T.copy(), np.flatnonzero(new)
        popularity, factors = self.popularity.copy(), self.factors.copy()
        for number, look in enumerate(kinds):
            distance = np.abs(known - look[1:, None]).sum(axis=0) + _OTHER_SERIES * (series[lenders] != look[0])
            peers = lenders[distance <= np.sort(distance)[:_PEERS][-1]]
            popularity[borrowers[kind == number]] = self.popularity[peers].mean(axis=0)
            factors[borrowers[kind == number]] = self.factors[peers].mean(axis=0).round()
        return replace(self, popularity=popularity, factors=factors)


def standardised(difficulty: Floats) -> Floats:
    """Give z-scores, so that one set of weights suits every scale. A missing difficulty counts as the mean."""
    given = difficulty[~np.isnan(difficulty)]
    if not len(given):
        return np.zeros(len(difficulty))
    return np.asarray(np.nan_to_num((difficulty - given.mean()) / (given.std() or 1)))
