"""Refitting a bank to newer histories."""

from dataclasses import replace

import numpy as np

from ojskill.assemble import narrowed
from ojskill.banks import distil
from ojskill.common.progress import Progress
from ojskill.data import Dataset
from ojskill.fits.fitted import Fitted
from ojskill.fits.people import People
from ojskill.fits.refit import refit
from ojskill.model.uptake.estimate import estimate_traits
from ojskill.model.uptake.traits import Traits


def updated(bank: Fitted, data: Dataset, *, progress: Progress) -> Fitted:
    """Return the bank after it has learned from the data, whose catalogue must hold all of the bank's problems."""
    members = refit(_without_unratable(data, bank), People.nobody(bank), progress=progress)
    fitted, catalogue = members.fitted, members.catalogue
    positions = np.searchsorted(catalogue.ids, bank.catalogue.ids)

    # A problem without a title is known only from a submission, so it may not be open to all.
    offered = (catalogue.title != "") & ~catalogue.superseded
    # What the bank withholds stays withheld, unless that was only because nobody had submitted to it.
    first_solved = ~bank.joint_for("a bank").tracker.met & (fitted.solvers[positions] > 0)
    offered[positions] = bank.offered | (offered[positions] & first_solved)

    # A few hundred keen users are not typical, so their uptake is used only if the bank saw no practice.
    copy = distil(members, offered=offered, judge=bank.bank_of, credit=bank.origin.credit)
    posterior = replace(copy.joint_for("a bank"), members=bank.joint_for("a bank").members)
    copy = replace(copy, posterior=posterior, skill_percentiles=bank.skill_percentiles)
    if not bank.uptake.traits.observed.any():
        return copy
    return replace(copy, uptake=replace(fitted.uptake, traits=_with_own_popularity(fitted.uptake.traits, members.data)))


def _with_own_popularity(traits: Traits, data: Dataset) -> Traits:
    """Give each problem that is new to the bank the popularity of the old ones that rank beside it in this data.

    Otherwise it would get a mean of other problems' popularity, and never reach the top of a list.
    """
    found = estimate_traits(data.catalogue, data.history, traits.order)
    old, new = (found.observed > 0) & (traits.observed > 0), (found.observed > 0) & (traits.observed == 0)
    if not old.any():
        return traits
    popularity = traits.popularity.copy()
    for ours, theirs in zip(popularity.T, found.popularity.T, strict=True):
        ours[new] = np.interp(theirs[new], np.sort(theirs[old]), np.sort(ours[old]))
    return replace(traits, popularity=popularity)


def _without_unratable(data: Dataset, bank: Fitted) -> Dataset:
    """Drop the new problems that have neither a label nor a solver. A later label can still bring them in."""
    catalogue = data.catalogue
    kept = np.array([name in bank.catalogue.index for name in catalogue.ids], dtype=bool)
    kept |= ~np.isnan(catalogue.label) | (data.history.solver_counts(len(catalogue)) > 0)
    history = data.history.keep(kept[data.history.problem])
    position = np.cumsum(kept, dtype=history.problem.dtype) - 1
    return Dataset(narrowed(catalogue, kept), history.renumbered(position))
