"""Bringing the user's copy of a judge's bank up to date.

Every update starts from the bundled bank, never from the last copy. So the copy depends on the stored histories
alone, and no number of updates can count a submission twice or move the scale.
"""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from ojskill.assemble import assemble
from ojskill.banks import copies, save, with_rounds_named
from ojskill.banks.active_users import fetch_active_users
from ojskill.banks.growing import caught_up
from ojskill.banks.refitting import updated
from ojskill.common.progress import Progress, silent
from ojskill.common.wording import counted
from ojskill.errors import InputError, ServiceError
from ojskill.fetching.fetcher import Fetcher, advising
from ojskill.fits.fitted import Fitted
from ojskill.fits.people import People
from ojskill.judges import judge_named
from ojskill.judges.judge import Judge
from ojskill.store import fitfile
from ojskill.store.database import connect, default_database
from ojskill.store.solves import stored_solves, with_catalogue

_USERS = 300  # few enough to fetch in the time of a lunch break, from any judge but AtCoder


@dataclass(frozen=True)
class Updated:
    bank: Path  # the one now in use
    notes: tuple[str, ...]


def update(
    judge: str,
    *,
    users: int | None = None,
    reset: bool = False,
    progress: Progress = silent,
    notify: Callable[[str], None] = lambda text: None,
) -> Updated:
    """Fetch the histories of active users, and fit them from the judge's bundled bank.

    The result is kept in the user's data folder, and `load(judge)` uses it from then on.

    Args:
        judge: The judge's name, such as "aoj".
        users: How many active users to fetch. The default is 300.
        reset: Whether to remove the user's copy instead, and go back to the bundled bank.
        progress: Is called with the current step, and the share of the work that is done.
        notify: Is called with what cannot wait for the end: how long the fetch will take, and why it retries.
    """
    site = judge_named(judge)
    if reset and users is not None:
        raise InputError("--reset fetches nothing, so it takes no --users. Drop one or the other.")
    if reset:
        return _reset(site.name)
    if users is not None and users < 1:
        raise InputError(f"--users is {users}. Ask for at least one user.")
    if not copies.bundled_path(site.name).exists():
        raise InputError(f"There is no bank for {site.name} to update. `ojskill fetch {site.name}` renews its labels.")

    notes = _fetch(site, users or _USERS, progress, notify)
    bundled = fitfile.load(copies.bundled_path(site.name)).fitted
    copy, fit_notes = _fit(site, bundled, progress)
    progress("Saving", None)
    save(caught_up(with_rounds_named(copy), bundled), copies.copy_path(site.name))
    _remove(_plan_path(site.name))

    path, added = copies.copy_path(site.name), len(copy.catalogue) - len(bundled.catalogue)
    done = (
        f"Wrote your copy of the {site.name} bank, with {counted(added, 'problem')} that the bundled one lacks, to "
        f"{path}. To go back to the bundled bank, run `ojskill update {site.name} --reset`."
    )
    return Updated(path, (*dict.fromkeys(notes), *fit_notes, done))


def _histories_path(judge: str) -> Path:
    """These histories are kept out of the default database, or a fit of that would gain hundreds of strangers."""
    return copies.copy_path(judge).with_suffix(".sqlite")


def _plan_path(judge: str) -> Path:
    return copies.copy_path(judge).with_suffix(".json")


def _fetch(site: Judge, users: int, progress: Progress, notify: Callable[[str], None]) -> list[str]:
    with connect(default_database(), create=True) as database:
        known = database.catalogue(site.name)
    with (
        connect(_histories_path(site.name), create=True) as histories,
        closing(Fetcher(site, histories, progress, notify)) as fetcher,
        advising("The bank is as it was. Run the command again later: it goes on where it stopped."),
    ):
        fetch_active_users(fetcher, users, _plan_path(site.name))
        fetcher.catalogue(known)
        catalogue = histories.catalogue(site.name)
    # Picks take their titles from the default database, and a problem that it does not list is not offered.
    with connect(default_database(), create=True) as database:
        database.save_catalogue(site.name, catalogue)
    return [*fetcher.notes, *fetcher.catalogue_notes]


def _fit(site: Judge, bundled: Fitted, progress: Progress) -> tuple[Fitted, tuple[str, ...]]:
    with connect(_histories_path(site.name)) as histories:
        # The missing part of a history would pass for problems that were never solved.
        solves = stored_solves(histories, site.name, histories.users_read_whole(site.name))
        solves = with_catalogue(solves, histories, site.name)
    if not len(solves):
        raise ServiceError(f"{site.title} gave no active user's submissions. The bank is as it was; try again later.")
    data = assemble([solves], earlier=People.nobody(bundled).data)
    copy, users = updated(bundled, data, progress=progress), len(data.history)
    notes = (*solves.notes, f"Fitted {counted(len(solves), 'submission')} by {counted(users, 'user')}.")
    return replace(
        copy, origin=replace(copy.origin, updated_on=str(datetime.now(UTC).date()), updated_users=users)
    ), notes


def _reset(judge: str) -> Updated:
    path, histories = copies.copy_path(judge), _histories_path(judge)
    notes = [f"Removed {path}." if _remove(path) else f"You have no copy of the {judge} bank."]
    notes.append(f"The bundled {judge} bank is in use.")
    if histories.exists():
        notes.append(f"The histories in {histories} make the next update quicker. It is safe to delete that file.")
    return Updated(copies.bundled_path(judge), tuple(notes))


def _remove(path: Path) -> bool:
    """Remove the file, and return whether it was there."""
    try:
        path.unlink()
    except FileNotFoundError:
        return False
    except OSError as error:
        raise InputError(f"Cannot remove {path}: {error.strerror}. Remove it yourself.") from None
    return True
