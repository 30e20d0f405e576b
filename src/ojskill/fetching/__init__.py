"""Fetching from a judge into the database. Importing this package loads the HTTP client."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ojskill.common.progress import Progress, silent
from ojskill.common.wording import some
from ojskill.errors import InputError, ServiceError
from ojskill.fetching.client import ATTEMPTS, TemporaryError
from ojskill.fetching.fetcher import Fetcher, advising, duration
from ojskill.judges import judge_named
from ojskill.judges.judge import Judge, PermanentError, checked_handles
from ojskill.store.account_marks import marks_following
from ojskill.store.database import connect
from ojskill.store.files import FilePath

if TYPE_CHECKING:  # `fetch` starts sooner without pandas
    from ojskill.tables import Source

_FEW_ATTEMPTS = 2  # where half a minute of retries would only keep someone waiting


@dataclass(frozen=True)
class Fetched:
    db: Path
    handles: tuple[str, ...]  # as the judge spells them
    notes: tuple[str, ...]


def fetch(
    judge: str,
    handles: str | Iterable[str] = (),
    *,
    roster: "Source | None" = None,
    encoding: str | None = None,
    top: int | None = None,
    everything: bool = False,
    db: FilePath | None = None,
    progress: Progress = silent,
    notify: Callable[[str], None] = lambda text: None,
) -> Fetched:
    """Store what is new of some users' submissions, and the judge's catalogue. With no users, store the catalogue.

    Args:
        judge: The judge's name, such as "aoj".
        handles: One handle, or several.
        roster: A table whose `user` column names more handles.
        encoding: That of the roster, if it is not Unicode.
        top: How many users to add from the top of the judge's ranking.
        everything: Whether to fetch every submission to every problem, which not every judge allows.
        db: The SQLite file to fill. By default it is `judges.sqlite` in the user's data folder.
        progress: Is called with the current step, and the share of the work that is done.
        notify: Is called with what cannot wait for the end: how long the fetch will take, and why it retries.
    """
    site = judge_named(judge)
    asked = checked_handles(handles)
    if roster is not None:
        from ojskill.tables import read_roster

        listed = (handles.get(site.name, user) for user, handles in read_roster(roster, encoding).items())
        asked = checked_handles([*asked, *filter(None, listed)])
        if not asked:
            raise InputError("The roster names no user. List one handle a row, under the heading `user`.")
    if top is not None and top < 1:
        raise InputError(f"--top is {top}. Ask for at least one user.")
    if everything and site.problem_history is None:
        raise InputError(f"{site.title} does not list submissions by problem. Use --top N or --roster, not --all.")

    with (
        connect(db, create=True) as database,
        marks_following(database),
        closing(Fetcher(site, database, progress, notify)) as fetcher,
        advising("Run the command again later: it goes on where it stopped."),
    ):
        ranked = site.top_users(fetcher.client, top)[:top] if top else []
        gone = fetcher.users(checked_handles([*asked, *ranked]))
        if everything:
            fetcher.everything()
        if not (asked or top or everything) or database.catalogue_is_due(site.name):
            fetcher.catalogue()
        if unknown := [handle for handle in asked if handle in gone]:
            others = f" The other histories are stored in {database.path}." if fetcher.names else ""
            raise InputError(_no_such_user(site, unknown) + others)
        if gone:
            fetcher.notes.append(f"{site.title} ranks users that it no longer has: {some(gone, 20)}.")
        return Fetched(database.path, tuple(dict.fromkeys(fetcher.names.values())), fetcher.summary())


def refresh_histories(
    judge: str,
    handles: str | Iterable[str],
    *,
    db: FilePath | None = None,
    progress: Progress = silent,
    needed: bool = True,
) -> tuple[list[str], tuple[str, ...]]:
    """Bring these histories up to date, and the catalogue. Return the handles that have one, and some notes.

    Where the judge fails, what was stored earlier serves instead. A handle that is unknown, or has nothing stored,
    is left out and named in a note. It is an error if that leaves nobody, unless none of them is `needed`.
    """
    site, asked = judge_named(judge), checked_handles(handles)
    with connect(db, create=True) as database, marks_following(database):
        states = {handle: database.fetch_state(site.name, "user", handle) for handle in asked}
        whole = {handle: state for handle, state in states.items() if state and state.fetched}
        can_do_without = len(whole) == len(asked) and database.catalogue_fetched(site.name)
        attempts = _FEW_ATTEMPTS if can_do_without else ATTEMPTS
        with closing(Fetcher(site, database, progress, lambda text: progress(text, None), attempts)) as fetcher:
            unknown, errors = _each_history(fetcher, asked)
            stale = [handle for handle in whole if handle not in (*fetcher.names, *unknown)]
            old = [f"history of {whole[handle].name}, {_age(whole[handle].fetched)}" for handle in stale]
            can_answer = bool(fetcher.names) or (not needed and len(unknown) == len(asked))
            if can_answer and database.catalogue_is_due(site.name):
                try:
                    fetcher.catalogue()
                except ServiceError as error:
                    errors.append(error)
                    old.append(f"catalogue, {_age(database.catalogue_fetched(site.name))}")
        fetcher.names |= {handle: whole[handle].name for handle in stale}
        if errors and not ((can_answer or stale) and database.catalogue_fetched(site.name)):
            advice = "" if isinstance(errors[-1], PermanentError) else " Try again later."
            raise ServiceError(f"{errors[-1]}\nToo little is stored to go on without it.{advice}")
        if needed and unknown and not fetcher.names:
            raise InputError(_no_such_user(site, unknown))
        fetcher.notes += [*map(str, errors), *(f"Using the stored {what}." for what in old)]
        if unknown:
            fetcher.notes.append(_no_such_user(site, unknown))
        if failed := [handle for handle in asked if handle not in (*fetcher.names, *unknown)]:
            fetcher.notes.append(f"Left out {some(failed, 20)}, whose history could not be fetched.")
        return [handle for handle in asked if handle in fetcher.names], fetcher.remarks([])


def _each_history(fetcher: Fetcher, handles: list[str]) -> tuple[list[str], list[ServiceError]]:
    """Go on past a handle that fails, unless the judge itself seems to. Return the unknown handles and the failures."""
    unknown, errors, in_a_row = [], [], 0
    for handle in handles:
        try:
            unknown += fetcher.users([handle])
            in_a_row = 0
        except ServiceError as error:
            errors.append(error)
            if needs_rest(error, in_a_row := in_a_row + 1):
                break
    return unknown, errors


def needs_rest(error: ServiceError, failures_in_a_row: int) -> bool:
    """Tell whether to stop asking. One failure may be a handle's, but a second or a request to pause is the judge's."""
    return failures_in_a_row > 1 or (isinstance(error, TemporaryError) and error.retry_after > 0)


def refresh(judge: Judge, handle: str | None, db: FilePath | None, progress: Progress) -> bool:
    """Bring one history up to date, or the catalogue if `handle` is None. Return False if there is no such user."""
    with (
        connect(db, create=True) as database,
        closing(Fetcher(judge, database, progress, lambda text: None, _FEW_ATTEMPTS)) as fetcher,
    ):
        if handle is not None:
            return not fetcher.users([handle])
        fetcher.catalogue()
        return True


def _no_such_user(judge: Judge, handles: Sequence[str]) -> str:
    return f"{judge.title} has no user {some(handles, 20)}. Check the spelling."


def _age(fetched: int | None) -> str:
    return f"fetched {duration(time.time() - (fetched or 0))} ago"
