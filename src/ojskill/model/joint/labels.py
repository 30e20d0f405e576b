"""Checking the labels against the solves, before a fit believes them."""

import numpy as np

from ojskill.common.wording import counted, some
from ojskill.data import Bools, Catalogue, Floats, Ints
from ojskill.errors import InputError
from ojskill.model.joint.start import ranks

_FEWEST_TO_SCREEN = 8  # with fewer, the middle 80% would reach the extremes themselves
_SURELY_REVERSED = -3.0  # standard errors of a rank correlation; sound labels never come near it
_EXTRA_ZERO = 9  # times the range of the other labels, at least, by which it moves the highest


def screened(catalogue: Catalogue, rough: Floats, solvers: Ints) -> tuple[Bools, list[str]]:
    """Return which labels to use, and notes on the rest. `rough` is each problem's difficulty from counts alone."""
    wild = typos(catalogue.label, rough)
    used, notes = ~np.isnan(catalogue.label) & ~wild, []
    if wild.any():
        count, ids = counted(int(wild.sum()), "label"), some(catalogue.ids[wild])
        notes.append(f"Ignored {count} far outside the others' range, of {ids}. Check for a typo.")

    label, rough = catalogue.label[used & (solvers > 0)], rough[used & (solvers > 0)]
    if len(label) < 3 or np.ptp(label) == 0 or np.ptp(rough) == 0:
        return used, notes
    correlation = np.corrcoef(ranks(label), ranks(rough))[0, 1]
    finding = f"The labels run against the solves (correlation {correlation:.2f})"
    rule = "A higher label must mean a harder problem"
    if correlation * np.sqrt(len(label) - 1) < _SURELY_REVERSED:
        raise InputError(f"{finding}. {rule}: negate them, or leave them out.")
    return used, notes + [f"{finding}, so the points mean little. {rule}."] * bool(correlation < 0)


def typos(labels: Floats, difficulty: Floats) -> Bools:
    """Find the labels that would bend the scale, as one with an extra zero would.

    A suspect lies outside the middle 80% of the labels by over twice their range. It is cleared if another problem has
    the same label. It is cleared too if the solves put its problem in the outer quarter on that side, unless it is
    as far from the rest as an extra zero would put it.
    """
    wild, labelled = np.zeros(len(labels), dtype=bool), np.flatnonzero(~np.isnan(labels))
    if len(labelled) < _FEWEST_TO_SCREEN:
        return wild
    given, rank = labels[labelled], ranks(difficulty[labelled]) / len(labelled)
    low, high = np.quantile(given, [0.1, 0.9], method="nearest")
    beyond = given - np.clip(given, low, high)
    for at in np.flatnonzero((high > low) & (np.abs(beyond) > 2 * (high - low))):
        milder = given[np.abs(beyond) <= abs(beyond[at])]
        milder = np.delete(milder, np.argmax(milder == given[at]))
        alone = np.abs(milder - given[at]).min() >= _EXTRA_ZERO * np.ptp(milder)
        twinned = np.any(milder == given[at])
        wild[labelled[at]] = alone or not (twinned or np.sign(beyond[at]) * (rank[at] - 0.5) >= 0.25)
    return wild
