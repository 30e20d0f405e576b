"""The problems that picks are drawn from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, wraps
from typing import Concatenate, ParamSpec, TypeVar, cast

import numpy as np
from cachetools import LRUCache

from ojskill.common.constants import DAY
from ojskill.data import Bools, Catalogue, Dataset, Floats, Ints
from ojskill.model.contests import Contests
from ojskill.model.joint.layout import Layout
from ojskill.model.posterior import Posterior
from ojskill.model.uptake import Scorer, Signal, Uptake

NO_FIRST_PART = -1

_FEW_SOLVERS = 5
_RESULTS_KEPT = 256  # by `once_per_group`: a few for each of the users whom the report asks about at a time

Rest = ParamSpec("Rest")
Result = TypeVar("Result")


@lru_cache(maxsize=8)  # a server asks about a few catalogues again and again
def _contests(catalogue: Catalogue) -> Contests:
    return Layout.timed(catalogue.contest_numbers() - 1, catalogue.released, catalogue).contests


@dataclass(frozen=True)
class Candidates:
    """A fit's problems. Whatever is the same for every list of picks is worked out once and kept here."""

    data: Dataset
    posterior: Posterior
    uptake: Uptake
    solvers: Ints  # of each problem in the fit; -1 if unknown
    offered: Bools  # whether each problem may be picked
    day: float | None = None  # the moment that is asked about; without one, it is each user's last activity
    first_parts: Ints | None = None  # the problem that comes before each, or NO_FIRST_PART
    memory: LRUCache[object, object] = field(default_factory=lambda: LRUCache(_RESULTS_KEPT), init=False)

    def now(self, user: int) -> float:
        """The moment for which a user's picks are made, in Unix seconds. It is NaN if nothing has a time."""
        return float(self.data.history.last_time[user]) if self.day is None else self.day

    def flagged(self, problems: Ints | Sequence[int]) -> Bools:
        """Turn some positions in the catalogue into a flag for each problem."""
        flags = np.zeros(len(self.offered), dtype=bool)
        flags[np.asarray(problems, dtype=int)] = True
        return flags

    @cached_property
    def difficulty(self) -> Floats:
        """The low end, the median and the high end of each 95% interval."""
        return self.posterior.difficulty(np.array([0.025, 0.5, 0.975]))

    @cached_property
    def rough(self) -> Bools:
        """Whether each difficulty is a rough estimate.

        It is if the problem has no label, few solvers, and a 95% interval wider than the standard deviation of all
        difficulties.
        """
        low, median, high = self.difficulty.T
        rated = median[~np.isnan(median)]
        wide = high - low > (rated.std() if len(rated) else 0)
        return np.asarray(np.isnan(self.data.catalogue.label) & (self.solvers < _FEW_SOLVERS) & wide)

    @cached_property
    def obscure(self) -> Bools:
        """The rough problems that few people take up. A bank keeps no solver counts, so there popularity tells."""
        popular = self.uptake.traits.popularity[:, Signal.POPULAR] >= np.log(_FEW_SOLVERS)
        return np.asarray(self.rough & ~(popular & (self.solvers < 0)))

    @cached_property
    def solved_anywhere(self) -> Ints:
        return self.data.history.solved_anywhere()

    @property
    def contests(self) -> Contests:
        return _contests(self.data.catalogue)

    @cached_property
    def debuts(self) -> Floats:
        """When each problem was released, or else first submitted to in the fitted log; NaN if neither is known."""
        released = self.data.catalogue.released
        return np.where(np.isnan(released), self.uptake.traits.released.astype(float) * DAY, released)

    @cached_property
    def uptake_scores(self) -> Scorer:
        return self.uptake.scorer(self.data, self.difficulty[:, 1])

    def chances(self, users: Ints, problems: Ints, minutes: float) -> Floats:
        """The chance of each user on each problem, with a row for each user."""
        if not len(problems):
            return np.empty((len(users), 0))
        chance = self.posterior.chance(np.repeat(users, len(problems)), np.tile(problems, len(users)), minutes)
        return chance.reshape(len(users), len(problems))


def once_per_group(
    work: Callable[Concatenate[Candidates, Ints, Rest], Result],
) -> Callable[Concatenate[Candidates, Ints, Rest], Result]:
    """Cache a result for a user or a group, since each of their lists needs it. Callers must not change it."""

    @wraps(work)
    def once(candidates: Candidates, users: Ints, /, *rest: Rest.args, **named: Rest.kwargs) -> Result:
        if (key := (work, tuple(users), *rest, *named.items())) not in candidates.memory:
            candidates.memory[key] = work(candidates, users, *rest, **named)
        return cast(Result, candidates.memory[key])

    return once
