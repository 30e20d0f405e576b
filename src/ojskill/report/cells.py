"""What the fit predicts of a user's own problems, beside what happened."""

from dataclasses import dataclass

import numpy as np

from ojskill.data import Bools, Floats, History, Ints
from ojskill.fitted import Fitted
from ojskill.model.joint.layout import counted_cells
from ojskill.model.joint.posterior import JointPosterior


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


def cells_of(fitted: Fitted, users: Ints) -> Cells:
    """The positions of `users` must be increasing."""
    history = fitted.data.history.select(users)
    counts = _counted(fitted, history)
    solved = np.zeros_like(counts)
    solved[history.user, history.problem] = history.solved
    row, problem = np.nonzero(counts)
    return Cells(row, problem, solved[counts], *fitted.posterior.predict(users[row], problem))


def _counted(fitted: Fitted, history: History) -> Bools:
    """Which problems count for whom, as (user, problem).

    Under `joint`, a problem counts if it was there by the user's last submission, or is in a contest that they
    opened. Under the other models, it counts if it has a label.
    """
    if not isinstance(fitted.posterior, JointPosterior):
        return np.tile(~np.isnan(fitted.data.catalogue.label), (len(history), 1))
    return counted_cells(history, fitted.posterior.bank.layout)
