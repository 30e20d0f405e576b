"""The tables about problems."""

import numpy as np
import pandas as pd

from ojskill.assemble.rounds import rounds_told_by
from ojskill.common.constants import NUMBERED
from ojskill.common.wording import counted
from ojskill.data import Floats, Ints, Texts
from ojskill.errors import InputError
from ojskill.fits.fitted import UNKNOWN_SOLVERS, Fitted
from ojskill.results.frames import INTERVAL, Table, interval, rows
from ojskill.results.levels import LevelFormat

_VOTES_LISTED = 20


def _solvers(fitted: Fitted) -> Ints:
    """A bank keeps no counts of its own, so it shows the judge's."""
    solvers, index = fitted.solvers.copy(), fitted.catalogue.index
    for problem in fitted.listing:
        if problem.solvers is not None and problem.id in index:
            solvers[index[problem.id]] = max(solvers[index[problem.id]], problem.solvers)
    return solvers


def _problem_columns(fitted: Fitted, difficulty: Floats) -> pd.DataFrame:
    catalogue, solvers = fitted.catalogue, pd.Series(_solvers(fitted), dtype="Int64")
    columns = {"problem": catalogue.ids, "title": catalogue.title, **interval("difficulty", difficulty)}
    return pd.DataFrame(columns | {"solvers": solvers.mask(solvers == UNKNOWN_SOLVERS), "label": catalogue.label})


def _from_a_bank(fitted: Fitted) -> bool:
    return bool(fitted.bank_of or fitted.origin.built_on)


def _basis(fitted: Fitted) -> Texts:
    """Name the best evidence on each difficulty. In someone's own log, that nobody tried a problem is evidence too."""
    if not fitted.joint:
        return np.where(np.isnan(fitted.catalogue.label), "", "label")
    evidence = [fitted.joint.tracker.met, fitted.calibration.label_used]
    return np.select(evidence, ["log", "label"], "catalogue" if _from_a_bank(fitted) else "log")


def problems(fitted: Fitted) -> Table:
    """List every problem, easiest first. A twin id has a row of its own, with its twin's estimate."""
    catalogue = fitted.catalogue
    names, at = np.array(list(catalogue.index), dtype=object), np.array(list(catalogue.index.values()), dtype=int)
    contest, twins = catalogue.contest[at], names != catalogue.ids[at]
    own_round = rounds_told_by(names[twins], at[twins], catalogue)
    contest[twins] = np.where(own_round == "", contest[twins], own_round)
    if _from_a_bank(fitted):
        contest[[name.startswith(NUMBERED) for name in contest]] = ""
    frame = _problem_columns(fitted, fitted.posterior.difficulty(INTERVAL)).iloc[at]
    frame = frame.assign(
        problem=list(names), url=catalogue.url[at], contest=contest, tags=catalogue.tags[at], basis=_basis(fitted)[at]
    )
    frame = rows(frame.sort_values(["difficulty", "problem"]))
    return Table(frame, (*fitted.bank_notes, *fitted.scale_notes), LevelFormat.of(fitted, frame.difficulty))


def audit(fitted: Fitted) -> Table:
    """Contradicted labels, worst first, and then the unlabelled problems where a vote would help most."""
    from ojskill.model.joint.audit import CONTRADICTED, audit

    posterior = fitted.joint_for("an audit of labels")
    if fitted.bank_of:
        raise InputError("A bundled bank holds no labels to audit. Fit the judge's solves with `ojskill fit`.")
    if fitted.labels != "varied":
        raise InputError("An audit needs at least two different labels. Give them to `ojskill fit` with --problems.")
    found = audit(posterior.calibration, fitted.catalogue.label, posterior.tracker.met)
    frame = _problem_columns(fitted, found.estimate).assign(surprise=found.surprise)

    contradicted = frame[frame.surprise.abs() > CONTRADICTED].sort_values("surprise", key=abs, ascending=False)
    contradicted["finding"] = np.where(contradicted.surprise > 0, "harder than labelled", "easier than labelled")
    # A vote is worth more on a problem that many solve.
    met = np.log1p(fitted.solvers)
    worth = pd.Series(found.vote_value * (met + 0.1)).dropna()
    votes = frame.loc[worth.nlargest(_VOTES_LISTED).index].assign(finding="a vote would help")
    labelled = int(frame.surprise.notna().sum())
    note = (
        f"The solves contradict {len(contradicted):,} of {counted(labelled, 'label')}; chance alone would give about "
        f"{labelled / 80:.0f}. Each difficulty here is estimated without its own label."
    )
    frame = rows(pd.concat([contradicted, votes]))
    return Table(frame, (note,), LevelFormat.of(fitted, frame.difficulty))
