"""What the fit predicts of a user's own problems, beside what happened."""

from dataclasses import dataclass

import numpy as np

from ojskill.data import Bools, Floats, Ints
from ojskill.fits.people import People


@dataclass(frozen=True)
class Cells:
    """An entry for each pair of a user and a problem that counts for them."""

    row: Ints  # of the user, among those asked about
    problem: Ints
    solved: Bools
    chance: Floats
    try_rate: Floats

    @property
    def predicted(self) -> Floats:
        return self.chance * self.try_rate


def cells_of(people: People, users: Ints) -> Cells:
    """Predict every problem that counts for these users, whose positions must be increasing."""
    history = people.history.select(users)
    counts = people.posterior.counted(history)
    solved = np.zeros_like(counts)
    solved[history.user, history.problem] = history.solved
    posterior, (row, problem) = people.posterior, np.nonzero(counts)
    return Cells(row, problem, solved[counts], posterior.chance(users[row], problem), posterior.try_rate()[users[row]])
