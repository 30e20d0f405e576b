"""Banks: fits without their users, against which anyone can be scored. The bundled ones lie in this folder."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from ojskill.assemble import round_in_id, with_rounds
from ojskill.banks import copies
from ojskill.banks.growing import caught_up
from ojskill.common.constants import DAY, NUMBERED
from ojskill.data import Bools, Catalogue
from ojskill.errors import InputError
from ojskill.fits.fitted import UNKNOWN_SOLVERS, Fitted, Origin
from ojskill.fits.people import People
from ojskill.model.joint.layout import NO_CONTEST
from ojskill.model.normal import Normal
from ojskill.model.uptake import Uptake
from ojskill.store import fitfile


def path_of(judge: str) -> Path:
    """Return the path of the user's updated copy if there is one, and else that of the bundled bank."""
    return copies.copy_path(judge) if copies.copy_path(judge).exists() else copies.bundled_path(judge)


def load(judge: str) -> Fitted:
    """Read the judge's bank. A damaged copy is an error, since going without it would change the answers."""
    path = path_of(judge)
    if not path.exists():
        raise InputError(
            f"There is no bank for {judge}. Use `ojskill fetch {judge}` and `ojskill fit`, and name that fit."
        )
    try:
        bank = with_rounds_named(fitfile.load(path).fitted)
    except InputError as error:
        if path != copies.copy_path(judge):
            raise
        raise InputError(
            f"Your copy of the {judge} bank, {path}, is damaged or cannot be read. Make it again with "
            f"`ojskill update {judge}`, or go back to the bundled bank with `ojskill update {judge} --reset`."
        ) from error
    bundled = copies.bundled_path(judge)
    return caught_up(bank, fitfile.load(bundled).fitted) if path != bundled and bundled.exists() else bank


def save(bank: Fitted, path: Path) -> None:
    fitfile.save(People.nobody(bank), path)


def with_rounds_named(bank: Fitted) -> Fitted:
    """Rename each numbered contest to the round that its ids name, which is how tables and twins refer to it."""
    catalogue = bank.catalogue
    names = [
        (group.startswith(NUMBERED) and round_in_id(name)) or group
        for name, group in zip(catalogue.ids, catalogue.contest, strict=True)
    ]
    if names == catalogue.contest.tolist():
        return bank
    return replace(bank, catalogue=with_rounds(replace(catalogue, contest=np.array(names, dtype=object))))


def rounded(terms: Mapping[str, Normal]) -> dict[str, Normal]:
    """Three significant digits are plenty, and compress to a quarter of the size."""
    return {name: Normal(*(part.astype(np.float16).astype(float) for part in term)) for name, term in terms.items()}


def distil(members: People, *, offered: Bools, judge: str, credit: str) -> Fitted:
    """Make a bank of a fit. It keeps the ids and the estimates, numbers the contests, and drops the data's times."""
    posterior, catalogue = members.joint_for("a bank"), members.catalogue
    layout = posterior.calibration.layout
    layout = replace(
        layout,
        rounds=np.full(len(catalogue), "", dtype=object),
        available=np.floor(layout.available / DAY) * DAY,
        contest_start=np.full(len(catalogue), np.nan),
        contest_end=np.full(len(catalogue), np.nan),
    )
    seen_until = np.ceil(np.nan_to_num(members.history.last_time).max(initial=0) / DAY) * DAY
    bank = replace(
        posterior.calibration,
        layout=layout,
        correlation_root=posterior.calibration.correlation_root.astype(np.float16).astype(np.float32),
        problems=rounded(posterior.calibration.problems),
        seen_until=max(seen_until, posterior.calibration.seen_until),
    )
    groups = np.array(["" if group == NO_CONTEST else f"{NUMBERED}{group}" for group in layout.contest], dtype=object)
    return replace(
        members.fitted,
        catalogue=Catalogue.of(catalogue.ids, contest=groups, twins=catalogue.twins, held_by=catalogue.held_by),
        posterior=posterior.with_calibration(bank, np.arange(len(catalogue))),
        uptake=Uptake.fit(members.data, members.fitted.difficulty),
        solvers=np.full(len(catalogue), UNKNOWN_SOLVERS),
        offered=offered,
        origin=Origin(bank_of=judge, credit=credit),
    )
