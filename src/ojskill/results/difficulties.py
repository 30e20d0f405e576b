"""The tables about problems."""

import numpy as np
import pandas as pd

from ojskill.common.wording import counted
from ojskill.data import Floats
from ojskill.errors import InputError
from ojskill.fits.fitted import UNKNOWN_SOLVERS, Fitted
from ojskill.results.frames import INTERVAL, Table, interval, rows
from ojskill.results.levels import LevelFormat

_VOTES_LISTED = 20


def _problem_columns(fitted: Fitted, difficulty: Floats) -> pd.DataFrame:
    catalogue, solvers = fitted.catalogue, pd.array(fitted.solvers, dtype="Int64")
    solvers[fitted.solvers == UNKNOWN_SOLVERS] = pd.NA
    columns = {"problem": catalogue.ids, "title": catalogue.title, **interval("difficulty", difficulty)}
    return pd.DataFrame(columns | {"solvers": solvers, "label": catalogue.label})


def problems(fitted: Fitted) -> Table:
    """List every problem, easiest first. A twin id has a row of its own, with its twin's estimate."""
    catalogue = fitted.catalogue
    frame = _problem_columns(fitted, fitted.posterior.difficulty(INTERVAL))
    names = list(catalogue.index)
    frame = frame.iloc[[catalogue.index[name] for name in names]].assign(problem=names)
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
