"""The log likelihood of some observations, its gradient and its Fisher information, for any terms of the model.

Each user and each problem is a block of terms with a normal posterior. An observation meets one of a few fixed draws
from its user's block, and one from its problem's, so that the sum over observations estimates an expectation.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeVar

import numpy as np
from autograd import make_vjp
from scipy import sparse

from ojskill.data import Floats, Ints
from ojskill.model.joint.model import Observations, Probability
from ojskill.model.joint.terms import PROBLEM_TERMS, SHARED_TERMS, USER_TERMS
from ojskill.model.parallel import in_parallel

USERS, PROBLEMS, SHARED = range(3)
NAMES = (
    [term.name for term in USER_TERMS],
    [term.name for term in PROBLEM_TERMS],
    list(SHARED_TERMS),
)
"""The terms of each facet, or owner of terms: the users, the problems, and the judge, whose terms form one block."""

# Each axis has a draw and its mirror image, and each term has at least one axis. `_batches` needs a power of two.
DRAWS = 2 << (max(8, *map(len, NAMES[:SHARED])) - 1).bit_length()
_BATCH = 100_000  # observations: enough to hide Python's overhead, and few enough to stay in the cache
_FEW_EVALUATIONS = 200_000  # a small log repeats each observation with further draws, up to so many in all
_WORTH_THREADS = 400_000  # observations: on two cores threads break even here, and double the time of a class's fit

Result = TypeVar("Result")


def standard_draws(terms: int, rng: np.random.Generator) -> Floats:
    """Give fixed draws, as (draw, term), that have the first three moments of a standard normal.

    Each even row is followed by its mirror image.
    """
    axes = np.linalg.qr(rng.standard_normal((DRAWS // 2, terms)))[0] * np.sqrt(DRAWS // 2)
    return np.stack([axes, -axes], axis=1).reshape(DRAWS, terms)


@cache
def terms_used(outcomes: tuple[Probability, ...]) -> list[tuple[int, int]]:
    """List the facet and column of each term that these probabilities read."""
    read: set[str] = set()

    class Recorder:
        def __getattr__(self, name: str) -> float:
            read.add(name)
            return 0.0

    for probability in outcomes:
        probability(Recorder())
    return [(facet, column) for facet, names in enumerate(NAMES) for column, name in enumerate(names) if name in read]


class _Batch(NamedTuple):
    """Observations of one kind that had the same outcome."""

    outcomes: tuple[Probability, ...]
    outcome: int
    adders: tuple[sparse.csr_array, ...]  # as (user, observation) and (problem, observation)
    draws: tuple[Ints, Ints]  # block * DRAWS + draw
    weight: Floats
    covariates: Mapping[str, Floats]

    def values(self, tables: list[Floats]) -> list[Any]:
        """Look up each used term for each observation. `tables` has each facet's draws, as (term, block * DRAWS +
        draw).
        """
        return [
            tables[facet][column].take(self.draws[facet]) if facet < SHARED else tables[facet][column, 0]
            for facet, column in terms_used(self.outcomes)
        ]

    def differentiated(self, outcome: int, values: list[Any]) -> tuple[Any, Floats]:
        """Return a function from weights to the weighted derivatives of an outcome's probability, and its value."""
        names = [NAMES[facet][column] for facet, column in terms_used(self.outcomes)]

        def probability(*values: Any) -> Any:
            return self.outcomes[outcome](SimpleNamespace(**dict(zip(names, values, strict=True)), **self.covariates))

        derivatives, probabilities = make_vjp(probability, tuple(range(len(names))))(*values)
        return derivatives, probabilities

    def total(self, facet: int, values: Any) -> Floats:
        """Sum the values within each block, up to the last block that has any of these observations."""
        return np.asarray(self.adders[facet] @ values) if facet < SHARED else np.array([np.sum(values, dtype=float)])


@dataclass(frozen=True)
class Likelihood:
    batches: list[_Batch]

    @classmethod
    def of(cls, observed: Iterable[Observations], rng: np.random.Generator) -> "Likelihood":
        """Sort the observations into batches."""
        observed = list(observed)
        affordable = _FEW_EVALUATIONS // max(sum(len(kind.user) for kind in observed), 1)
        repeats = min(2 ** max(affordable.bit_length() - 1, 0), DRAWS)
        return cls([batch for kind in observed for batch in _batches(kind, repeats, rng)])

    def _each_batch(self, work: Callable[[_Batch], Result]) -> Iterator[Result]:
        is_large = sum(len(batch.weight) for batch in self.batches) > _WORTH_THREADS
        return in_parallel(work, self.batches) if is_large else map(work, self.batches)

    def gradient(self, draws: list[Floats]) -> tuple[float, list[Floats]]:
        """Return the log likelihood and each facet's gradient, as (block, term). `draws` are (block, term, draw)."""
        tables = _tables(draws)
        slopes: list[Floats] = [np.zeros(facet.shape[:2]) for facet in draws]

        def of_batch(batch: _Batch) -> tuple[float, list[Any]]:
            derivatives, probability = batch.differentiated(batch.outcome, batch.values(tables))
            by_term = zip(terms_used(batch.outcomes), derivatives(batch.weight / probability), strict=True)
            totals = [batch.total(facet, values) for (facet, _), values in by_term]
            return float(np.sum(batch.weight * np.log(probability), dtype=float)), totals

        value = 0.0
        for batch, (part, totals) in zip(self.batches, self._each_batch(of_batch), strict=True):
            value += part
            for (facet, column), total in zip(terms_used(batch.outcomes), totals, strict=True):
                slopes[facet][: len(total), column] += total
        return value, slopes

    def information(self, draws: list[Floats]) -> list[Floats]:
        """Give each facet's Fisher information, as (block, term, term).

        It is the sum of p' p'^T / p over the observations and their possible outcomes.
        """
        tables = _tables(draws)
        matrices: list[Floats] = [np.zeros((len(facet), facet.shape[1], facet.shape[1])) for facet in draws]

        def of_batch(batch: _Batch) -> dict[tuple[int, int, int], Any]:
            values, roots = np.broadcast_arrays(*batch.values(tables)), []
            for outcome in range(len(batch.outcomes)):
                derivatives, probability = batch.differentiated(outcome, list(values))
                roots.append(derivatives(np.sqrt(batch.weight / probability)))
            pairs = combinations_with_replacement(enumerate(terms_used(batch.outcomes)), 2)
            return {
                (facet, row, column): batch.total(facet, sum(root[a] * root[b] for root in roots))
                for (a, (facet, row)), (b, (other, column)) in pairs
                if facet == other
            }

        for totals in self._each_batch(of_batch):
            for (facet, row, column), total in totals.items():
                matrices[facet][: len(total), row, column] += total
                matrices[facet][: len(total), column, row] += total * (row != column)
        return matrices


def _tables(draws: list[Floats]) -> list[Floats]:
    return [
        np.ascontiguousarray(facet.transpose(1, 0, 2), dtype=np.float32).reshape(facet.shape[1], -1) for facet in draws
    ]


def _batches(kind: Observations, repeats: int, rng: np.random.Generator) -> Iterator[_Batch]:
    # Which two draws meet depends on the user alone. So in a small log, where each observation takes every draw,
    # problems with the same outcomes get the same estimate.
    first = np.tile(rng.integers(DRAWS, size=len(kind.user)) * (repeats < DRAWS), (2, 1))
    first[1] ^= rng.integers(DRAWS, size=kind.user.max(initial=0) + 1)[kind.user]
    for outcome in range(len(kind.outcomes)):
        happened = np.flatnonzero(kind.outcome == outcome)
        # Flipping a draw's lowest bit gives its mirror image, and the higher bits give other axes.
        draw = (first[:, happened, None] ^ np.arange(repeats)).reshape(2, -1)
        happened = np.repeat(happened, repeats)
        for start in range(0, len(happened), _BATCH):
            rows = happened[start : start + _BATCH]
            user, problem = kind.user[rows].astype(np.intp), kind.problem[rows].astype(np.intp)
            of_user, of_problem = draw[:, start : start + _BATCH]
            covariates = {name: values[rows] for name, values in kind.covariates.items()}
            draws = user * DRAWS + of_user, problem * DRAWS + of_problem
            ones, column = np.ones(len(rows), dtype=np.float32), np.arange(len(rows))
            adders = tuple(sparse.csr_array((ones, (block, column))) for block in (user, problem))
            yield _Batch(kind.outcomes, outcome, adders, draws, kind.weight[rows] / repeats, covariates)
