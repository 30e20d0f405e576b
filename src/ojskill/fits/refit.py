"""A fit that builds on an earlier one.

Given the earlier fit's own log again, it starts over from whatever that fit started from, and keeps only the scale. So
corrections take effect, and a chain of refits ends where one fit would. A whole judge's log starts over only
once it has changed enough. Until then it is added to the earlier fit, as any other log is.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ojskill.assemble import narrowed
from ojskill.common.progress import Progress, silent
from ojskill.common.wording import counted, quoted, some
from ojskill.data import Dataset, Ints
from ojskill.errors import InputError
from ojskill.fits.fitted import UNKNOWN_SOLVERS, Fitted, Origin
from ojskill.fits.fitting import check_seed, fit_dataset, members_of
from ojskill.fits.people import People
from ojskill.model.uptake import Uptake

_MOVES_LISTED = 5
_SAME_LOG = 0.75  # the share of an earlier log's entries that a log must hold to be that log again
# A log with this many entries takes ten seconds or more to fit afresh, so that waits until this share has changed.
_LARGE_LOG, _SLIGHT_CHANGE = 300_000, 0.001
_MUCH_LARGER = 1.1  # a log that has grown by this factor is worth a new uptake model, or a fresh fit


def check_earlier(earlier: People, model: str) -> None:
    if model != "joint":
        raise InputError(f"--from is for the joint model, and {model} takes its labels as true. Drop one or the other.")
    earlier.joint_for("a fit to build on")


def refit(
    data: Dataset,
    earlier: People,
    *,
    load_bank: Callable[[str], People] | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> People:
    """Fit a log whose catalogue holds all the earlier fit's problems. `load_bank` opens its `built_on` bank."""
    check_seed(seed)
    catalogue = data.catalogue
    positions = np.searchsorted(catalogue.ids, earlier.catalogue.ids)
    _check_overlap(data, earlier.data, positions)
    posterior = earlier.joint_for("a fit to build on")
    entry = data.history.find_entries_of(posterior.history, positions)
    if not len(entry) or np.mean(entry >= 0) < _SAME_LOG:
        members = _added_to(data, earlier, seed, progress)
    elif (
        load_bank
        and earlier.fitted.origin.built_on
        and (bank := load_bank(earlier.fitted.origin.built_on)).catalogue.index.keys() <= catalogue.index.keys()
    ):
        members = _added_to(data, bank, seed, progress)
    elif posterior.calibration.seen_until == -np.inf and _needs_fresh_fit(data, earlier, positions, entry):
        members = _fit_afresh(data, earlier, positions, seed, progress)
    else:
        # Entries that have left the log were mistakes, so the earlier fit must not count them any more.
        corrected = replace(earlier, posterior=replace(posterior, history=posterior.history.keep(entry >= 0)))
        members = _added_to(data, corrected, seed, progress)
    origin = members.fitted.origin
    origin = replace(origin, notes=(*origin.notes, _note_on_changes(earlier.fitted, members.fitted)))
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


def _needs_fresh_fit(data: Dataset, earlier: People, positions: Ints, entry: Ints) -> bool:
    """A large log is only added to, until it is corrected or its size passes a power of `_MUCH_LARGER`."""
    before, now = earlier.joint_for("a fit to build on").history, data.history
    changed = (entry < 0) | (before.solved & ~now.solved[entry])
    relabelled = np.abs(data.catalogue.label[positions] - earlier.catalogue.label) > 0
    then, today = np.log([len(before.problem), len(now.problem)]) // np.log(_MUCH_LARGER)
    return bool(len(entry) < _LARGE_LOG or changed.mean() > _SLIGHT_CHANGE or relabelled.any() or then != today)


def _fit_afresh(data: Dataset, earlier: People, positions: Ints, seed: int, progress: Progress) -> People:
    """Fit from scratch. Varied labels give the scale, as before; without them, the earlier problems keep their mean."""
    catalogue, before = data.catalogue, earlier.joint_for("a fit to build on")
    # A problem that only the earlier log named, such as a mistyped id, is dropped.
    gone = np.isin(np.arange(len(catalogue)), np.setdiff1d(positions[before.history.problem], data.history.problem))
    in_a_table = (catalogue.title + catalogue.contest + catalogue.tags != "") | ~np.isnan(catalogue.label)
    kept = ~gone | in_a_table
    history = data.history if kept.all() else data.history.renumbered(np.cumsum(kept, dtype=np.int32) - 1)
    data = replace(data, catalogue=narrowed(catalogue, kept), history=history)
    if earlier.fitted.labels == "varied":
        return fit_dataset(data, seed=seed, progress=progress)
    unlabelled = replace(data.catalogue, label=np.full(len(data.catalogue), np.nan))
    members = fit_dataset(replace(data, catalogue=unlabelled), seed=seed, progress=progress)
    fitted, posterior, still = members.fitted, members.joint_for("a fit to build on"), kept[positions]
    then, now = earlier.fitted.difficulty[still], fitted.difficulty[(np.cumsum(kept) - 1)[positions[still]]]
    precision = 1 / before.calibration.difficulty.variance[still]
    posterior = posterior.shifted(float(np.average(then - now, weights=precision)))
    return members_of(data, "joint", posterior, fitted.uptake, earlier.fitted.labels, fitted.origin)


def _added_to(data: Dataset, earlier: People, seed: int, progress: Progress) -> People:
    from threadpoolctl import threadpool_limits

    from ojskill.model.composed import fitting

    catalogue = data.catalogue
    positions = np.searchsorted(catalogue.ids, earlier.catalogue.ids)
    with threadpool_limits(1):  # BLAS rounds differently on more threads
        posterior = fitting.refit(data, earlier.joint_for("a fit to build on"), positions, seed=seed, progress=progress)

    solvers, offered = data.history.solver_counts(len(catalogue)), np.ones(len(catalogue), dtype=bool)
    offered[positions] = earlier.fitted.offered
    outgrown = (
        earlier.fitted.solvers != UNKNOWN_SOLVERS
    ).all() and solvers.sum() > _MUCH_LARGER * earlier.fitted.solvers.sum()
    notes = (*data.notes, *earlier.fitted.origin.provenance, posterior.convergence.in_words())
    uptake = Uptake.fit(data, progress=progress) if outgrown else earlier.fitted.uptake.extended(positions, catalogue)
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
    return f"Added {counted(added, 'problem')} to the earlier fit's scale. Of its own {len(before):,}, {moves}."
