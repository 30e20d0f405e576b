"""A fit that builds on an earlier one.

The earlier fit's own log is fitted again from wherever that fit started, and keeps only the scale. So corrections take
effect, and a chain of refits ends where one fit would. Any other log is added to the earlier fit. A note says which.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ojskill.assemble import narrowed
from ojskill.common.progress import Progress, silent
from ojskill.common.wording import counted, quoted, some
from ojskill.data import Dataset, Ints
from ojskill.errors import InputError
from ojskill.fits.fitted import Fitted, Origin
from ojskill.fits.fitting import check_seed, fit_dataset, members_of
from ojskill.fits.people import People

_MOVES_LISTED = 5
_SAME_LOG = 0.75  # the share of an earlier log's entries that a log must hold to be that log again
_ANOTHER_LOG = (
    "Added this log to the earlier fit, since it holds only {:,} of the {:,} pairs of a user and a problem there. "
    "The other pairs still count towards the difficulties. If they should not, drop --from."
)
_SEVERAL_LOGS = (
    "Added this log's new rows to the earlier fit, since that rests on other logs too. A row that was corrected still "
    "counts as it was. To fit afresh, give all the logs and drop --from."
)


def check_earlier(earlier: People, model: str) -> None:
    if model != "joint":
        raise InputError(f"--from is for the joint model, and {model} takes its labels as true. Drop one or the other.")
    earlier.joint_for("a fit to build on")


def refit(
    data: Dataset,
    earlier: People,
    *,
    load_bank: Callable[[str], People] | None = None,
    course: bool | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> People:
    """Fit a log whose catalogue holds all the earlier fit's problems. `load_bank` opens its `built_on` bank."""
    check_seed(seed)
    positions = np.searchsorted(data.catalogue.ids, earlier.catalogue.ids)
    _check_overlap(data, earlier.data, positions)
    posterior, built_on = earlier.joint_for("a fit to build on"), earlier.fitted.origin.built_on
    held = data.history.find_entries_of(posterior.history, positions) >= 0
    if not len(held):
        base, how = earlier, "Added this log to the earlier fit."
    elif held.mean() < _SAME_LOG:
        base, how = earlier, _ANOTHER_LOG.format(int(held.sum()), len(held))
    elif posterior.calibration.seen_until == -np.inf:
        base, how = None, "Fitted this log afresh on the earlier scale, since it is the earlier fit's own."
    elif load_bank and built_on and (bank := load_bank(built_on)).catalogue.index.keys() <= data.catalogue.index.keys():
        base, how = bank, f"Fitted this log afresh on the {built_on} bank, since it is the earlier fit's own."
    else:
        base, how = earlier, _SEVERAL_LOGS
    if base:
        members = _added_to(data, base, course, seed, progress)
    else:
        course = posterior.calibration.reading.kept if course is None else course
        members = _fit_afresh(data, earlier, positions, course, seed, progress)
    origin = members.fitted.origin
    origin = replace(origin, notes=(*origin.notes, how, _note_on_changes(earlier.fitted, members.fitted)))
    return replace(members, fitted=replace(members.fitted, origin=origin))


def _check_overlap(data: Dataset, earlier: Dataset, positions: Ints) -> None:
    """Refuse a log that shares no problem with the earlier fit, unless it is a new contest among the same people."""
    ids = data.catalogue.ids[np.unique(data.history.problem)]
    if not len(ids) or np.isin(data.history.problem, positions).any():
        return
    are_places = all("/" in problem for problem in ids)
    if not are_places or data.history.index.keys().isdisjoint(earlier.history.index):
        remedy = "It is another contest among other people, so" if are_places else "Check the judge, or"
        raise InputError(
            f"None of the log's problems, such as {some(ids)}, is in the earlier fit, whose ids look like "
            f"{quoted(earlier.catalogue.ids[0])}. {remedy} drop --from."
        )


def _fit_afresh(
    data: Dataset, earlier: People, positions: Ints, course: bool | None, seed: int, progress: Progress
) -> People:
    """Fit from scratch. Varied labels give the scale, as before; without them, the earlier problems keep their mean."""
    catalogue, before = data.catalogue, earlier.joint_for("a fit to build on")
    # A problem that only the earlier log named, such as a mistyped id, is dropped.
    gone = np.isin(np.arange(len(catalogue)), np.setdiff1d(positions[before.history.problem], data.history.problem))
    in_a_table = (catalogue.title + catalogue.tags != "") | ~np.isnan(catalogue.label) | ~np.isnan(catalogue.released)
    kept = ~gone | in_a_table
    history = data.history if kept.all() else data.history.renumbered(np.cumsum(kept, dtype=np.int32) - 1)
    data = replace(data, catalogue=narrowed(catalogue, kept), history=history)
    if earlier.fitted.labels == "varied":
        return fit_dataset(data, course=course, seed=seed, progress=progress)
    unlabelled = replace(data.catalogue, label=np.full(len(data.catalogue), np.nan))
    members = fit_dataset(replace(data, catalogue=unlabelled), course=course, seed=seed, progress=progress)
    fitted, posterior, still = members.fitted, members.joint_for("a fit to build on"), kept[positions]
    then, now = earlier.fitted.difficulty[still], fitted.difficulty[(np.cumsum(kept) - 1)[positions[still]]]
    precision = 1 / before.calibration.difficulty.variance[still]
    posterior = posterior.shifted(float(np.average(then - now, weights=precision)))
    return members_of(data, "joint", posterior, fitted.uptake, earlier.fitted.labels, fitted.origin)


def _added_to(data: Dataset, earlier: People, course: bool | None, seed: int, progress: Progress) -> People:
    """Keep all that the earlier fit learned of how people behave, and move its problems only for new evidence."""
    from threadpoolctl import threadpool_limits

    from ojskill.model.composed import fitting

    if course not in (None, was_course := earlier.fitted.calibration.reading.is_course):
        raise InputError(
            f"This log would be added to an earlier fit that is {'a' if was_course else 'no'} course, and must be read "
            f"in the same way. Drop {'--no-course' if was_course else '--course'}, or drop --from."
        )
    catalogue = data.catalogue
    positions = np.searchsorted(catalogue.ids, earlier.catalogue.ids)
    with threadpool_limits(1):  # BLAS rounds differently on more threads
        posterior = fitting.refit(data, earlier.joint_for("a fit to build on"), positions, seed=seed, progress=progress)

    offered = np.ones(len(catalogue), dtype=bool)
    offered[positions] = earlier.fitted.offered
    notes = (*data.notes, *earlier.fitted.origin.provenance, posterior.convergence.in_words())
    uptake = earlier.fitted.uptake.extended(positions, catalogue)
    origin = Origin(notes, built_on=earlier.fitted.bank_of)
    members = members_of(data, "joint", posterior, uptake, earlier.fitted.labels, origin)
    return replace(members, fitted=replace(members.fitted, offered=offered))


def _note_on_changes(earlier: Fitted, fitted: Fitted) -> str:
    ids, old, new = np.intersect1d(earlier.catalogue.ids, fitted.catalogue.ids, True, return_indices=True)
    before, now, added = earlier.difficulty[old], fitted.difficulty[new], len(fitted.catalogue) - len(ids)
    # Under a hundredth of the difficulties' spread, a move is lost in the digits that are shown.
    moved = np.flatnonzero(np.abs(now - before) > before.std() / 100)
    most = moved[np.argsort(-np.abs(now - before)[moved], kind="stable")[:_MOVES_LISTED]]
    listed = ", ".join(f"{ids[at]} from {before[at]:.4g} to {now[at]:.4g}" for at in most)
    moves = f"{len(moved):,} moved, most of all {listed}" if len(moved) else "none moved"
    return f"The scale gained {counted(added, 'problem')}. Of the earlier fit's {len(before):,}, {moves}."
