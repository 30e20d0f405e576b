"""A fit that builds on an earlier one."""

from dataclasses import replace

import numpy as np

from ojskill.data import Dataset, Ints
from ojskill.errors import InputError
from ojskill.fitted import UNKNOWN_SOLVERS, Fitted, check_seed, percentiles_of
from ojskill.model.composed.posterior import JointPosterior
from ojskill.model.uptake import Uptake
from ojskill.progress import Progress, silent
from ojskill.wording import counted, quoted, some

_MOVES_LISTED = 5
_MUCH_LARGER = 1.1  # a log with this many times the earlier one's solves has its own news of what users take up


def check_earlier(earlier: Fitted, model: str) -> None:
    if model != "joint":
        raise InputError(f"--from is for the joint model, and {model} takes its labels as true. Drop one or the other.")
    earlier.joint_for("a fit to build on")


def refit(data: Dataset, earlier: Fitted, *, seed: int = 0, progress: Progress = silent) -> Fitted:
    """The data's catalogue must hold all of the earlier fit's entries."""
    from threadpoolctl import threadpool_limits

    from ojskill.model.composed import fitting

    check_seed(seed)
    catalogue, known = data.catalogue, earlier.data.catalogue
    positions = np.searchsorted(catalogue.ids, known.ids)
    if len(data.history.problem) and not np.isin(data.history.problem, positions).any():
        raise InputError(
            f"None of the log's problems, such as {some(catalogue.ids[np.unique(data.history.problem)])}, is in the "
            f"earlier fit, whose ids look like {quoted(known.ids[0])}. Check the judge, or drop --from."
        )
    with threadpool_limits(1):  # BLAS rounds differently on more threads
        posterior = fitting.refit(data, earlier.joint_for("a fit to build on"), positions, seed=seed, progress=progress)

    solvers, offered = data.history.solver_counts(len(catalogue)), np.ones(len(catalogue), dtype=bool)
    offered[positions] = earlier.offered
    outgrown = (earlier.solvers != UNKNOWN_SOLVERS).all() and solvers.sum() > _MUCH_LARGER * earlier.solvers.sum()
    notes = (*data.notes, *filter(None, [earlier.credit]), _changes(earlier, posterior, positions))
    notes += (posterior.convergence.in_words(),)
    return Fitted(
        model="joint",
        data=replace(data, notes=notes),
        posterior=posterior,
        uptake=Uptake.fit(data, progress=progress) if outgrown else earlier.uptake.extended(positions, catalogue),
        labels=earlier.labels,
        solvers=solvers,
        offered=offered,
        skill_percentiles=percentiles_of(posterior),
    )


def _changes(earlier: Fitted, posterior: JointPosterior, positions: Ints) -> str:
    before, now = (fit.difficulty(np.array([0.5]))[:, 0] for fit in (earlier.posterior, posterior))
    added, now = len(now) - len(before), now[positions]
    # Under a hundredth of the difficulties' spread, a move is lost in the digits that are shown.
    moved = np.flatnonzero(np.abs(now - before) > before.std() / 100)
    most = moved[np.argsort(-np.abs(now - before)[moved], kind="stable")[:_MOVES_LISTED]]
    listed = ", ".join(f"{earlier.data.catalogue.ids[at]} from {before[at]:.4g} to {now[at]:.4g}" for at in most)
    moves = f"{len(moved):,} moved, most of all {listed}" if len(moved) else "none moved"
    return f"Added {counted(added, 'problem')} to the earlier fit's scale. Of its own {len(before):,}, {moves}."
