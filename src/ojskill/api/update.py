"""Bringing the user's copy of a judge's bank up to date.

Every update starts from the bundled bank, never from the last copy. So the copy depends on the stored histories
alone, and no number of updates can count a submission twice or move the scale.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from ojskill.api import hosts, panel
from ojskill.api.fetching import default_database
from ojskill.assemble import assemble
from ojskill.banks import copies
from ojskill.banks.updating import updated
from ojskill.errors import InputError, ServiceError
from ojskill.fitted import Fitted
from ojskill.judges.judge import Judge, PermanentError
from ojskill.progress import Progress, silent
from ojskill.store import fitfile
from ojskill.store.database import connect
from ojskill.store.solves import stored_solves, with_catalogue
from ojskill.wording import counted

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
    """Fetch the histories of so many active users, by default 300, and fit them from the judge's bundled bank.

    The result is kept in the user's data folder, and `load(judge)` uses it from then on. `reset` removes it instead.
    `notify` gets what should be said before the end: how long it will take, and why a request is being repeated.
    """
    site = hosts.judge_named(judge.lower())
    if reset and users is not None:
        raise InputError("--reset fetches nothing, so it takes no --users. Drop one or the other.")
    if reset:
        return _reset(site.name)
    if users is not None and users < 1:
        raise InputError(f"--users is {users}. Ask for at least one user.")
    if not copies.bundled_path(site.name).exists():
        raise InputError(f"There is no bank for {site.name} to update. `ojskill fetch {site.name}` renews its labels.")

    notes = _fetch(site, users or _USERS, progress, notify)
    bundled = fitfile.load(copies.bundled_path(site.name))
    copy, fit_notes = _fit(site, bundled, progress)
    progress("Saving", None)
    fitfile.save(copy, copies.copy_path(site.name))
    _remove(panel.plan_path(_histories_path(site.name)))

    path, added = copies.copy_path(site.name), len(copy.data.catalogue) - len(bundled.data.catalogue)
    done = (
        f"Wrote your copy of the {site.name} bank, with {counted(added, 'problem')} that the bundled one lacks, to "
        f"{path}. To go back to the bundled bank, run `ojskill update {site.name} --reset`."
    )
    return Updated(path, (*dict.fromkeys(notes), *fit_notes, done))


def _histories_path(judge: str) -> Path:
    """Apart from the default database, whose fit would otherwise gain hundreds of strangers."""
    return copies.copy_path(judge).with_suffix(".sqlite")


def _fetch(site: Judge, users: int, progress: Progress, notify: Callable[[str], None]) -> list[str]:
    with connect(default_database(), create=True) as database:
        known = database.catalogue(site.name)
    with connect(_histories_path(site.name), create=True) as histories:
        try:
            notes = panel.fetch_panel(site, histories, users, known, progress, notify)
        except PermanentError:
            raise  # it names its own remedy, which is not to wait
        except ServiceError as error:
            advice = "The bank is as it was. Run the command again later: it goes on where it stopped."
            raise ServiceError(f"{error}\n{advice}") from None
        catalogue = histories.catalogue(site.name)
    # Picks get their titles there, and a problem that is not listed there is not offered.
    with connect(default_database(), create=True) as database:
        database.save_catalogue(site.name, catalogue)
    return notes


def _fit(site: Judge, bundled: Fitted, progress: Progress) -> tuple[Fitted, tuple[str, ...]]:
    with connect(_histories_path(site.name)) as histories:
        # The missing part of a history would pass for problems that were never solved.
        solves = stored_solves(histories, site.name, histories.users_read_whole(site.name))
        solves = with_catalogue(solves, histories, site.name)
    if not len(solves):
        raise ServiceError(f"{site.title} gave no active user's submissions. The bank is as it was; try again later.")
    data = assemble([solves], known=bundled.data.catalogue, growing=True)
    people, today = counted(len(data.history), "user"), datetime.now(UTC).date()
    credit = f"{bundled.credit} Your copy was updated on {today} with the histories of {people}."
    notes = (*solves.notes, f"Fitted {counted(len(solves), 'submission')} by {people}.")
    return updated(bundled, data, credit=credit, progress=progress), notes


def _reset(judge: str) -> Updated:
    path, histories = copies.copy_path(judge), _histories_path(judge)
    notes = [f"Removed {path}." if _remove(path) else f"You have no copy of the {judge} bank."]
    notes.append(f"The bundled {judge} bank is in use.")
    if histories.exists():
        notes.append(f"The histories in {histories} make the next update quicker. It is safe to delete that file.")
    return Updated(copies.bundled_path(judge), tuple(notes))


def _remove(path: Path) -> bool:
    """Whether it was there."""
    try:
        path.unlink()
    except FileNotFoundError:
        return False
    except OSError as error:
        raise InputError(f"Cannot remove {path}: {error.strerror}. Remove it yourself.") from None
    return True
