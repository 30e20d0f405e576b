"""The fitted uptake model."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ojskill.common.progress import Progress, silent
from ojskill.data import Catalogue, Dataset, Floats, History, Ints
from ojskill.model.groups import Groups
from ojskill.model.uptake.signals import Signal, UserHistory, links, signals
from ojskill.model.uptake.traits import Traits

_MOST_ENTRIES = 3_000_000  # a larger log is thinned to a random sample of its users
_SECOND_AXES = {
    "popularity": ("span",),
    "factors": ("factor",),
    "followers": ("follower",),
    "follower_share": ("follower",),
}


@dataclass(frozen=True)
class Cause:
    """The solve that adds most to a problem's score."""

    solve: int  # position in the catalogue
    amount: float  # that it adds
    signal: Signal  # that carries most of the amount
    strength: float  # of that signal's link between the two problems, at most 1


@dataclass(frozen=True)
class Uptake:
    """score(user, problem) = weights . signals(user, problem)

    A user's next solve is an unsolved problem with probability proportional to exp(score).
    Nothing is kept about users, so members of the fit and newcomers are scored alike.
    """

    traits: Traits
    weights: Floats

    @classmethod
    def fit(cls, data: Dataset, *, progress: Progress = silent) -> Self:
        # Imported here so that scoring from a stored fit does not wait for SciPy.
        from threadpoolctl import threadpool_limits

        from ojskill.model.uptake.estimate import estimate_traits
        from ojskill.model.uptake.weights import learn_weights

        stage, history, rng = "Learning what users solve next", data.history.alone(), np.random.default_rng(0)
        progress(stage, 0.0)
        if len(history.problem) > _MOST_ENTRIES:
            size = max(1, len(history) * _MOST_ENTRIES // len(history.problem))
            history = history.select(np.sort(rng.choice(len(history), size, replace=False)))
        with threadpool_limits(1):  # BLAS rounds differently on more threads
            weights = learn_weights(data.catalogue, history, rng)
            progress(stage, 0.7)
            traits = estimate_traits(data.catalogue, history)
        progress(stage, 1.0)
        return cls(traits, weights)

    def scores(self, history: History, users: Ints) -> Floats:
        """Score every problem, as (user, problem). Solved problems are scored too, for those who want them again."""
        scores = np.empty((len(users), len(self.traits)), dtype=np.float32)
        for row, user in zip(scores, users, strict=True):
            row[:] = np.einsum("s,sj->j", self.weights, signals(self.traits, UserHistory.of(history, user)))
        return scores

    def causes(self, history: History, user: int, problems: Ints) -> list[Cause | None]:
        """Find, for each problem, the user's solve that adds most to its score. It is None if no solve adds to it.

        A linked signal's term in the score is divided among the solves by their shares of its sum.
        Borrowed factors say nothing about who solved a problem, so they are never named.
        """
        own, linked = UserHistory.of(history, user), links(self.traits)
        if not len(own.solved):
            return [None] * len(problems)
        kinds, observed = list(linked), self.traits.observed
        terms = (self.weights * signals(self.traits, own)[:, problems].T)[:, kinds]

        def cause(problem: int, term: Floats) -> Cause | None:
            strengths = np.array([link.towards(own.solved, problem) for link in linked.values()])
            parts = own.weight * strengths
            totals = parts.sum(axis=1)
            parts *= np.divide(term, totals, out=np.zeros_like(totals), where=totals != 0)[:, None]
            parts[kinds.index(Signal.SAME_SOLVERS)] *= observed[own.solved] * observed[problem]
            amounts = np.where(own.solved == problem, 0, parts.sum(axis=0))
            best = amounts.argmax()
            if amounts[best] <= 0:
                return None
            kind = parts[:, best].argmax()
            return Cause(int(own.solved[best]), amounts[best], kinds[kind], strengths[kind, best])

        return [cause(problem, term) for problem, term in zip(problems, terms, strict=True)]

    def extended(self, positions: Ints, catalogue: Catalogue) -> Self:
        """Return the model of a larger catalogue, which holds the fitted problems at `positions`."""
        return replace(self, traits=self.traits.extended(positions, catalogue))

    def groups(self) -> Groups:
        variables: dict[str, tuple[tuple[str, ...], NDArray[Any]]] = {"weights": (("signal",), self.weights)}
        for name in (field.name for field in fields(Traits)):
            variables[name] = (("problem", *_SECOND_AXES.get(name, ())), getattr(self.traits, name))
        return {"uptake": variables}

    @classmethod
    def from_groups(cls, groups: Groups) -> Self:
        arrays = {name: values for name, (_, values) in groups["uptake"].items()}
        return cls(Traits(**{field.name: arrays[field.name] for field in fields(Traits)}), arrays["weights"])
