"""The page's first words: what was read, whether the fit converged, and what its points mean."""

from collections.abc import Sequence

import numpy as np

from ojskill.common.wording import counted
from ojskill.fits.people import People
from ojskill.report.numbers import Part
from ojskill.results import LevelFormat

_ROUND_STEPS = np.outer(10.0 ** np.arange(-6, 10), [1, 2, 5]).ravel()
_TELLING_CHANCE = 0.2  # far enough from even to show the scale, and not so far as to be all tail
_UNEVEN = "That holds only near the median: the scale follows the labels, so elsewhere a point is worth more or less."
_BANK_CONVERGENCE = "These estimates were made beforehand: nothing was fitted again for this page."


def opening(people: People, notes: Sequence[str], levels: LevelFormat) -> Part:
    catalogue, history = people.catalogue, people.history
    counts = {
        "user": len(history),
        "problem": int((~catalogue.superseded).sum()) + len(people.fitted.unrated),  # the rows of the table
        "solve": int(history.solved.sum()),
        "label": int(np.isfinite(catalogue.label).sum()),
    }
    convergence = _BANK_CONVERGENCE if people.fitted.bank_of else people.posterior.convergence_in_words()
    bends = bool(people.joint) and people.fitted.labels == "varied"
    return {
        "model": people.fitted.model,
        "counts": [counted(count, noun).split() for noun, count in counts.items() if count],
        "read": [note for note in notes if note != convergence],
        "scale": [_scale_in_words(people, levels), *[_UNEVEN] * bends, *people.fitted.scale_notes],
        "convergence": convergence,
    }


def _scale_in_words(people: People, levels: LevelFormat) -> str:
    """Say what a round number of points is worth near the median problem, or at the floor if that is higher."""
    places = levels.places
    middle = round(float(np.nanmedian(people.fitted.difficulty)), places - 1)
    if levels.soft_floor is not None:
        middle = max(middle, levels.soft_floor)  # below it, a shown point is not a fitted point
    chances = people.posterior.chance_above(middle, _ROUND_STEPS)
    best = np.argmin(np.abs(chances - _TELLING_CHANCE))
    return (
        f"Around {middle:.{max(places - 1, 0)}f}, a problem harder by {_ROUND_STEPS[best]:g} "
        f"point{'' if _ROUND_STEPS[best] == 1 else 's'} takes a 50% chance to {chances[best]:.0%}."
    )
