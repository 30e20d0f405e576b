"""What the uptake model keeps about each problem, in the small types that it is stored in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ojskill.common.constants import DAY
from ojskill.data import Bools, Catalogue, Floats, Ints, Texts
from ojskill.model.uptake.links import Blocks, Factors, Neighbours

FACTOR_UNIT = 127  # factors have length at most 1, and are kept as int8
SHARE_UNIT = 255  # square roots of the followers' shares are kept as uint8

_IDS_AHEAD = 8  # a contest, or two lessons of a course
_PEERS = 15  # enough that no single odd problem decides what a new one borrows
# Problems are alike if they differ by under one of each: three places in a contest, a factor of 1.6 in age, and a third
# of the labels' sd. Set by hand.
_LIKENESS_STEPS = np.array([3, 1 / 2, 1 / 3])


@dataclass(frozen=True)
class Traits:
    """Each array has a row for each problem of the catalogue."""

    popularity: Floats  # (problem, span): log solves, in all, lately and very lately
    factors: Ints  # (problem, factor): close for problems that the same people solve
    followers: Ints  # (problem, follower): what its solvers most often solved next
    follower_share: Ints
    successor: Ints  # the next id in its series; itself at the end of one
    contest: Ints  # numbered from 1; 0 for none
    released: Floats  # Unix days, of the first submission if no release is known; NaN if neither is
    age: Floats  # log(1 + months before the newest problem)
    observed: Ints  # 1 if the fit saw a solver of it, else 0

    def __len__(self) -> int:
        return len(self.observed)

    @cached_property
    def same_solvers(self) -> Factors:
        return Factors(self.factors / FACTOR_UNIT)

    @cached_property
    def solved_after(self) -> Neighbours:
        return Neighbours(self.followers, (self.follower_share / SHARE_UNIT) ** 2)

    @cached_property
    def same_contest(self) -> Blocks:
        return Blocks(self.contest)

    @cached_property
    def later_id(self) -> Neighbours:
        """A link to the next few ids of the series, whose strength halves with every second id."""
        steps: list[Ints] = [np.arange(len(self))]
        for _ in range(_IDS_AHEAD):
            steps.append(self.successor[steps[-1]])
        path = np.column_stack(steps)
        moved = path[:, 1:] != path[:, :-1]
        return Neighbours(path[:, 1:], moved * 0.5 ** (np.arange(_IDS_AHEAD) / 2))

    def extended(self, positions: Ints, catalogue: Catalogue) -> "Traits":
        """Return the traits of a larger catalogue, which holds these problems at `positions`.

        A new problem has no followers. It borrows its popularity and factors from the observed
        problems that were most like it, when they were fitted, in age, label and place in their contest.
        """

        def placed(values: NDArray[Any], missing: float = 0) -> NDArray[Any]:
            larger = np.full((len(catalogue), *values.shape[1:]), missing, dtype=values.dtype)
            larger[positions] = values
            return larger

        named = catalogue.contest_numbers().astype(np.int32)
        kept = placed(self.contest)
        contest = np.where((named == 0) & (kept > 0), kept + named.max(initial=0), named)
        released = np.where(np.isnan(catalogue.released), placed(self.released, np.nan), catalogue.released / DAY)
        popularity, factors, observed = placed(self.popularity), placed(self.factors), placed(self.observed)

        new = np.setdiff1d(np.arange(len(catalogue)), positions)
        lenders = np.flatnonzero(observed)
        age = ages(released)
        age[positions] = self.age  # as it was when their popularity was measured
        if len(new):  # `_places` and `successors` sort every id, which takes longer than all the rest
            looks = np.column_stack([_places(catalogue.ids, contest), age, _standardised(catalogue.label)])
            for borrowers, peers in _lookalikes(looks[new] / _LIKENESS_STEPS, looks[lenders] / _LIKENESS_STEPS):
                popularity[new[borrowers]] = popularity[lenders[peers]].mean(axis=0)
                factors[new[borrowers]] = factors[lenders[peers]].mean(axis=0).round()

        return Traits(
            popularity=popularity,
            factors=factors,
            followers=placed(positions[self.followers]),
            follower_share=placed(self.follower_share),
            successor=successors(catalogue.ids) if len(new) else self.successor,
            contest=contest,
            released=released.astype(np.float32),
            age=age,
            observed=observed,
        )


def ages(released: Floats) -> Floats:
    """Give log(1 + months before the newest problem). A problem without a date gets the mean age."""
    dated = ~np.isnan(released)
    if not dated.any():
        return np.zeros(len(released), dtype=np.float32)
    age: Floats = np.log1p((released[dated].max() - released) / 30)
    return np.where(dated, age, age[dated].mean()).astype(np.float32)


def successors(ids: Texts) -> Ints:
    """Give each id's next among those that open with the same letters. So 10A follows 9B, and ITP1_1_A does not."""
    successor = np.arange(len(ids), dtype=np.int32)
    for (key, position), (next_key, next_position) in pairwise(_in_natural_order(ids)):
        if key[0] == next_key[0]:
            successor[position] = next_position
    return successor


def _lookalikes(wanted: Floats, known: Floats) -> Iterator[tuple[Bools, Ints]]:
    """Yield each group of rows of `wanted` that round to the same values, with the nearest rows of `known`."""
    kinds, kind = np.unique(wanted.round(), axis=0, return_inverse=True)
    for number, look in enumerate(kinds if len(known) else ()):
        yield kind == number, np.argsort(np.abs(known - look).sum(axis=1), kind="stable")[:_PEERS]


def _standardised(labels: Floats) -> Floats:
    """Give the labels' z-scores. A missing label counts as the mean."""
    given = labels[~np.isnan(labels)]
    if not len(given):
        return np.zeros(len(labels))
    return np.where(np.isnan(labels), 0, (labels - given.mean()) / (given.std() or 1))


def _places(ids: Texts, contest: Ints) -> Ints:
    """Give each problem's place in its contest, from 1. It is 0 outside contests."""
    place, taken = np.zeros(len(ids), dtype=int), np.zeros(contest.max(initial=0) + 1, dtype=int)
    for _, position in _in_natural_order(ids):
        taken[contest[position]] += 1
        place[position] = taken[contest[position]]
    return np.where(contest > 0, place, 0)


def _in_natural_order(ids: Texts) -> list[tuple[list[str], int]]:
    """Sort the ids so that runs of digits compare as numbers, and give each one's key and position."""
    keys = ([part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)] for name in ids)
    return sorted((key, position) for position, key in enumerate(keys))
