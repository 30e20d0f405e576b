"""What the tests of one report card share: the seed, the progress bar, the notes, and how models are fitted."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ojskill.data import Dataset, Floats, Ints
from ojskill.errors import ConvergenceError
from ojskill.evaluation.splits import at_most
from ojskill.fitted import fit_posterior
from ojskill.model.posterior import Posterior
from ojskill.options import Model
from ojskill.progress import Progress, silent
from ojskill.wording import counted

MEDIAN = np.array([0.5])
ACTIVE_SOLVES = 10  # a user with fewer says too little to be a test case
FEWEST_CASES = 10
MOST_USERS = 5000  # in a test that the least active users hardly bear on

_FIXED_MODELS: tuple[Model, ...] = ("irt", "normal")
_FIXED_USERS, _FIXED_LEVELS = 1000, 30


class UnsupportedError(Exception):
    """The data cannot support a test. The message says what it needs."""


@dataclass(frozen=True)
class Examiner:
    test: str
    seed: int = 0
    progress: Progress = silent
    notes: list[str] = field(default_factory=list)

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def note(self, text: str) -> None:
        self.notes.append(f"{self.test.capitalize()}: {text}")

    def doing(self, work: str) -> None:
        self.progress(f"{self.test.capitalize()}: {work}", None)

    def fit(self, data: Dataset, model: Model = "joint") -> Posterior:
        return fit_posterior(data, model=model, seed=self.seed, progress=lambda *_: self.doing(f"fitting {model}"))

    def fixed_fits(self, data: Dataset, wanted: Ints) -> Iterator[tuple[Model, Posterior, Ints]]:
        """Each fixed-label model that can be fitted to a sample of the wanted users, with that sample."""
        history, label = data.history, data.catalogue.label
        solves = history.keep(~np.isnan(label[history.problem])).solved_counts()
        users = at_most(_FIXED_USERS, wanted[solves[wanted] >= ACTIVE_SOLVES], self.rng())
        if len(users) < FEWEST_CASES:
            self.note(f"irt and normal need {FEWEST_CASES} users with {ACTIVE_SOLVES} solves of labelled problems.")
            return
        self.note(
            f"irt and normal ran on {counted(len(users), 'user')} with at least {ACTIVE_SOLVES} solves of labelled "
            "problems. Any rows marked 'sample' hold just the cases that every method can rate."
        )
        sample = Dataset(replace(data.catalogue, label=coarse(label, _FIXED_LEVELS)), history.select(users))
        for model in _FIXED_MODELS:
            try:
                yield model, self.fit(sample, model), users
            except ConvergenceError as error:
                self.note(f"{model} did not converge, and is left out. {str(error).splitlines()[0]}")


def coarse(label: Floats, levels: int) -> Floats:
    """Labels with at most so many distinct values, on which the sampler's time depends: each is its bin's mean."""
    known = ~np.isnan(label)
    distinct, level = np.unique(label[known], return_inverse=True)
    bins = level * min(levels, len(distinct)) // len(distinct)
    rounded = label.copy()
    rounded[known] = (np.bincount(bins, label[known]) / np.bincount(bins))[bins]
    return rounded
