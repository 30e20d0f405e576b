"""The fitted uptake model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from ojskill.common.constants import DAY
from ojskill.common.progress import Progress, silent
from ojskill.data import Catalogue, Dataset, Floats, Ints
from ojskill.model.groups import Groups
from ojskill.model.parallel import in_parallel
from ojskill.model.uptake.order import Order
from ojskill.model.uptake.signals import PRIOR_WEIGHTS, Past, Scene
from ojskill.model.uptake.traits import Traits

_MOST_ENTRIES = 3_000_000  # a larger log is thinned to a random sample of its users
_HELD_OUT = 0.08  # of the solves; twice as many forecast no better, since the traits are then staler
_STORED_AXES = {
    "popularity": ("span",),
    "factors": ("factor",),
    "followers": ("follower",),
    "follower_share": ("follower",),
    "released": (),
    "observed": (),
}

Scorer = Callable[[int, float], Floats]
"""Takes a user and a moment, and scores every problem. Solved ones are scored too, for those who want them again."""


@dataclass(frozen=True)
class Uptake:
    """score(user, problem) = weights . signals(user, problem)

    A user's next solve is an unsolved problem with probability proportional to exp(score).
    Nothing is kept about users, so members of the fit and newcomers are scored alike.
    """

    traits: Traits
    weights: Floats

    @classmethod
    def fit(cls, data: Dataset, difficulty: Floats | None = None, *, progress: Progress = silent) -> Self:
        """Estimate the traits from the whole log. The weights are those that best forecast its end from the rest.

        Without difficulties, the labels stand in for them.
        """
        # Imported here so that scoring from a stored fit does not wait for SciPy.
        from threadpoolctl import threadpool_limits

        from ojskill.model.uptake.estimate import estimate_traits
        from ojskill.model.uptake.weights import examples, learn_weights

        stage, history, order = "Learning what users solve next", data.history.alone(), Order.of(data.catalogue)
        progress(stage, 0.0)
        difficulty = data.catalogue.label if difficulty is None else difficulty
        if len(history.problem) > _MOST_ENTRIES:
            size = max(1, len(history) * _MOST_ENTRIES // len(history.problem))
            history = history.select(np.sort(np.random.default_rng(0).choice(len(history), size, replace=False)))
        times = history.solve_time[~np.isnan(history.solve_time)]
        cut = float(np.quantile(times, 1 - _HELD_OUT, method="lower")) if len(times) else np.inf
        with threadpool_limits(1):  # BLAS rounds differently on more threads
            traits, then = in_parallel(partial(estimate_traits, data.catalogue, history, order), (np.inf, cut))
            progress(stage, 0.5)
            # What came out after the cut is treated as a problem newer than a fit is, so the weights suit both kinds.
            then = then.lent_to((then.observed == 0) & (then.released >= np.floor(cut / DAY)), difficulty)
            scene = Scene(then, data.catalogue, difficulty)
            weights = learn_weights(examples(scene, history, cut, traits.observed == 1))
        progress(stage, 1.0)
        return cls(traits, weights)

    def reweighted(self, data: Dataset, difficulty: Floats) -> Self:
        """Learn the weights from the whole of a log that the traits were not estimated from."""
        from ojskill.model.uptake.weights import examples, learn_weights

        scene, known = Scene(self.traits, data.catalogue, difficulty), np.ones(len(self.traits), dtype=bool)
        return replace(self, weights=learn_weights(examples(scene, data.history.alone(), -np.inf, known)))

    def scorer(self, data: Dataset, difficulty: Floats) -> Scorer:
        scene, weights = Scene(self.traits, data.catalogue, difficulty), self.weights.astype(np.float32)

        def scores(user: int, now: float) -> Floats:
            signals = scene.signals(Past.of(data.history, user, now, scene.ends), now)
            return np.asarray(np.einsum("s,sj->j", weights, signals))

        return scores

    def extended(self, positions: Ints, catalogue: Catalogue) -> Self:
        """Return the model of a larger catalogue, which holds the fitted problems at `positions`."""
        return replace(self, traits=self.traits.extended(positions, catalogue))

    def groups(self) -> Groups:
        arrays = {name: getattr(self.traits, name) for name in _STORED_AXES} | self.traits.order._asdict()
        variables = {name: (("problem", *_STORED_AXES.get(name, ())), values) for name, values in arrays.items()}
        return {"uptake": {"weights": (("signal",), self.weights), **variables}}

    @classmethod
    def from_groups(cls, groups: Groups, catalogue: Catalogue) -> Self:
        arrays = {name: values for name, (_, values) in groups["uptake"].items()}
        learned = {name: arrays[name] for name in _STORED_AXES}
        if "series" not in arrays:  # formats 1 to 3 hold no order, and the weights of other signals
            return cls(Traits(**learned, order=Order.of(catalogue)), PRIOR_WEIGHTS)
        return cls(Traits(**learned, order=Order(*(arrays[name] for name in Order._fields))), arrays["weights"])
