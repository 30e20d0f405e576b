"""The record of how a fit settled."""

from typing import NamedTuple

import numpy as np

from ojskill.common.wording import counted
from ojskill.data import Floats

TOLERANCE = 0.1  # of the difficulties' movement in a round, in posterior sd: it adds 1% to their variance


class Convergence(NamedTuple):
    """Each array has an entry for each round of `inference`."""

    movement: Floats = np.zeros(0)
    objective: Floats = np.zeros(0)

    def in_words(self) -> str:
        if not len(self.movement):
            return "The log held nothing that the earlier fit had not seen, so no problem was fitted again."
        objective = "" if np.isnan(self.objective[-1]) else f", at an evidence lower bound of {self.objective[-1]:,.1f}"
        return (
            f"The fit converged after {counted(len(self.movement), 'round')}{objective}. In the last, difficulties "
            f"moved by {self.movement[-1]:.3f} of their own uncertainty; the rule is under {TOLERANCE}."
        )
