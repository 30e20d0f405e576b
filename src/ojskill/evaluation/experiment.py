"""What each test of the report card runs with: its name, the seed, the progress bar, the notes, and model fitting."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ojskill.common.options import Model
from ojskill.common.progress import Progress, silent
from ojskill.common.wording import counted
from ojskill.data import Dataset, Floats, Ints
from ojskill.errors import ConvergenceError
from ojskill.evaluation.splits import at_most
from ojskill.fits.fitting import fit_posterior
from ojskill.model.joint import fitting as joint
from ojskill.model.posterior import Posterior

MEDIAN = np.array([0.5])
ACTIVE_SOLVES = 10  # a user with fewer says too little to be a test case
FEWEST_CASES = 10
MOST_USERS = 5000  # some tests keep only this many, since the least active users hardly affect them

_FIXED_MODELS: tuple[Model, ...] = ("irt", "normal")
_FIXED_USERS, _FIXED_LEVELS = 1000, 30


class UnsupportedError(Exception):
    """The data cannot support a test. The message says what it needs."""


@dataclass(frozen=True)
class Experiment:
    """One run of one test."""

    test: str
    seed: int = 0
    progress: Progress = silent
    notes: list[str] = field(default_factory=list)
    course: bool | None = None

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def note(self, text: str) -> None:
        self.notes.append(f"{self.test.capitalize()}: {text}")

    def announce(self, work: str) -> None:
        self.progress(f"{self.test.capitalize()}: {work}", None)

    def fit(self, data: Dataset, model: Model = "joint") -> Posterior:
        course = self.course if model == "joint" else None
        return fit_posterior(
            data, model=model, course=course, seed=self.seed, progress=lambda *_: self.announce(f"fitting {model}")
        )

    def first_stage(self, data: Dataset) -> joint.JointFit:
        """Fit the joint model alone, without the tracker."""
        return joint.fit(data, course=self.course, seed=self.seed, progress=lambda *_: self.announce("fitting joint"))

    def fixed_fits(self, data: Dataset, wanted: Ints) -> Iterator[tuple[Model, Posterior, Ints]]:
        """Fit `irt` and `normal` to a sample of the wanted users. Yield each one's name, posterior and sample."""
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
        sample = Dataset(replace(data.catalogue, label=binned(label, _FIXED_LEVELS)), history.select(users))
        for model in _FIXED_MODELS:
            try:
                yield model, self.fit(sample, model), users
            except ConvergenceError as error:
                self.note(f"{model} did not converge, and is left out. {str(error).splitlines()[0]}")


def binned(label: Floats, levels: int) -> Floats:
    """Replace each label by the mean of its bin, since the sampler's time grows with the distinct labels."""
    known = ~np.isnan(label)
    distinct, level = np.unique(label[known], return_inverse=True)
    bins = level * min(levels, len(distinct)) // len(distinct)
    rounded = label.copy()
    rounded[known] = (np.bincount(bins, label[known]) / np.bincount(bins))[bins]
    return rounded
