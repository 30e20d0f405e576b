"""Fetching from a judge into the database, and reading back what a recommendation needs."""

import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import platformdirs

from ojskill.constants import DAY
from ojskill.errors import InputError, ServiceError
from ojskill.fetched import Cursor, Listing, Page, unjudged_note
from ojskill.judges import JUDGES
from ojskill.judges.client import ATTEMPTS, Client
from ojskill.judges.judge import Judge, PermanentError, RefusalError, UnknownUserError
from ojskill.judges.paging import PAGE_SIZE
from ojskill.progress import Progress, silent
from ojskill.store.database import Database, Kind, connect
from ojskill.store.files import FilePath
from ojskill.wording import counted, some

if TYPE_CHECKING:
    from ojskill.records import Problems, Solves
    from ojskill.tables import Source

CATALOGUE_SECONDS = 3 * DAY  # how long a catalogue is used before it is fetched again
LONGEST_HANDLE = 100
_FEW_ATTEMPTS = 2  # where half a minute of retries would only keep someone waiting


@dataclass(frozen=True)
class Fetched:
    db: Path
    handles: tuple[str, ...]  # as the judge spells them
    notes: tuple[str, ...]


def default_database() -> Path:
    chosen = os.environ.get("OJSKILL_DB")
    return Path(chosen) if chosen else platformdirs.user_data_path("ojskill", appauthor=False) / "judges.sqlite"


def fetch(
    judge: str,
    handles: str | Iterable[str] = (),
    *,
    roster: "Source | None" = None,
    top: int | None = None,
    everything: bool = False,
    db: FilePath | None = None,
    progress: Progress = silent,
    notify: Callable[[str], None] = lambda text: None,
) -> Fetched:
    """Store what is new of some users' submissions, and the judge's catalogue.

    The users are `handles`, those in the `user` column of `roster`, and the `top` of the judge's ranking.
    `everything` walks every problem. With none of these, the catalogue alone is fetched. `notify` gets
    what should be said before the end: how long a walk will take, and why a request is being repeated.
    """
    site = _judge(judge)
    asked = checked_handles(handles)
    if roster is not None:
        from ojskill.tables import read_names

        asked = checked_handles([*asked, *read_names(roster, "user")])
        if not asked:
            raise InputError("The roster names no user. List one handle a row, under the heading `user`.")
    if top is not None and top < 1:
        raise InputError(f"--top is {top}. Ask for at least one user.")
    if everything and site.problem_history is None:
        raise InputError(f"{site.title} does not list submissions by problem. Use --top N or --roster, not --all.")

    with connect(db or default_database(), create=True) as database:
        with _fetcher(site, database, progress, notify) as fetcher:
            try:
                ranked = site.top_users(fetcher.client, top) if top else []
                gone = fetcher.users(checked_handles([*asked, *ranked]))
                if everything:
                    fetcher.everything()
                if not (asked or top or everything) or catalogue_is_due(database, site.name):
                    fetcher.catalogue()
            except PermanentError:
                raise  # it names its own remedy, which is not to wait
            except ServiceError as error:
                raise ServiceError(f"{error}\nRun the command again later: it goes on where it stopped.") from None
        if unknown := [handle for handle in asked if handle in gone]:
            others = f" The other histories are stored in {database.path}." if fetcher.names else ""
            raise InputError(_no_such_user(site, unknown) + others)
        if gone:
            fetcher.notes.append(f"{site.title} ranks users that it no longer has: {some(gone, 20)}.")
        return Fetched(database.path, tuple(dict.fromkeys(fetcher.names.values())), fetcher.summary())


def histories(
    judge: str,
    handles: str | Iterable[str],
    *,
    db: FilePath | None = None,
    progress: Progress = silent,
) -> tuple["Solves", tuple[str, ...]]:
    """Their `stored_histories`, up to date if the judge answers and with its catalogue; and notes."""
    from ojskill.store.solves import with_catalogue

    site, asked = _judge(judge), checked_handles(handles)
    with connect(db or default_database(), create=True) as database:
        feeds = {handle: database.feed(site.name, "user", handle) for handle in asked}
        whole = {handle: feed for handle, feed in feeds.items() if feed and feed.fetched}
        can_do_without = len(whole) == len(asked) and database.catalogue_fetched(site.name)
        attempts = _FEW_ATTEMPTS if can_do_without else ATTEMPTS
        with _fetcher(site, database, progress, lambda text: progress(text, None), attempts) as fetcher:
            try:
                if unknown := fetcher.users(asked):
                    raise InputError(_no_such_user(site, unknown))
                if catalogue_is_due(database, site.name):
                    fetcher.catalogue()
            except ServiceError as error:
                catalogued = database.catalogue_fetched(site.name)
                stale = [handle for handle in asked if handle not in fetcher.names]
                if not catalogued or not whole.keys() >= set(stale):
                    advice = "" if isinstance(error, PermanentError) else " Try again later."
                    raise ServiceError(f"{error}\nToo little is stored to go on without it.{advice}") from None
                fetcher.names |= {handle: whole[handle].name for handle in stale}
                old = [f"history of {whole[handle].name}, {_age(whole[handle].fetched)}" for handle in stale]
                for what in old or [f"catalogue, {_age(catalogued)}"]:
                    fetcher.notes += [str(error), f"Using the stored {what}."]
        names = {handle: fetcher.names[handle] for handle in asked}
        solves = with_catalogue(stored_histories(database, site.name, names), database, site.name)
        return replace(solves, notes=()), (*fetcher.remarks(), *solves.notes)


def stored_histories(database: Database, judge: str, names: Mapping[str, str]) -> "Solves":
    """`names` maps each handle to the judge's spelling.

    Its users are the handles in the order given, even those with no submission, and each is as given but for case.
    """
    import pandas as pd

    from ojskill.store.solves import stored_solves

    shown = {
        name.casefold(): name if name.casefold() == handle.casefold() else handle for handle, name in names.items()
    }
    solves = stored_solves(database, judge, list(names.values()))
    users: Any = pd.Categorical([shown[user.casefold()] for user in solves.user], list(shown.values()))
    teams = solves.team_solves.assign(user=[shown[user.casefold()] for user in solves.team_solves.user])
    return replace(solves, name=judge, user=users, team_solves=teams)


def refresh(judge: Judge, handle: str | None, db: FilePath, progress: Progress) -> bool:
    """Bring one history up to date, or the catalogue if `handle` is None. False if there is no such user."""
    with (
        connect(db, create=True) as database,
        _fetcher(judge, database, progress, lambda text: None, _FEW_ATTEMPTS) as fetcher,
    ):
        if handle is not None:
            return not fetcher.users([handle])
        fetcher.catalogue()
        return True


def catalogue_is_due(database: Database, judge: str) -> bool:
    fetched = database.catalogue_fetched(judge) or 0
    return time.time() - fetched > CATALOGUE_SECONDS or database.has_new_problems(judge)


def stored_problems(judge: str, db: FilePath | None = None) -> "Problems | None":
    """The judge's catalogue, if one was ever fetched. This uses no network and creates no file."""
    from ojskill.records import Problems

    name, path = _judge(judge).name, Path(db or default_database())
    if not path.exists():
        return None
    with connect(path) as database:
        return Problems.listed(database.catalogue(name)) if database.catalogue_fetched(name) else None


class _Fetcher:
    """Moves one judge's pages into the database, and keeps account of them."""

    def __init__(
        self,
        judge: Judge,
        database: Database,
        client: Client,
        progress: Progress,
        notify: Callable[[str], None],
    ) -> None:
        self.judge, self.database, self.client = judge, database, client
        self.progress, self.notify = progress, notify
        self.names: dict[str, str] = {}  # a handle that is up to date -> the judge's spelling
        self.notes: list[str] = []
        self.new = 0
        self.strange_verdicts: dict[int, str] = {}  # by submission, since pages overlap

    def _save(self, kind: Kind, asked: str, page: Page) -> None:
        self.new += self.database.save_page(self.judge.name, kind, asked, page)
        self.notes += page.notes
        known = self.judge.verdicts
        self.strange_verdicts |= {
            row.id: row.verdict for row in page.submissions if row.verdict not in known and not row.left_out
        }

    def users(self, handles: Sequence[str]) -> list[str]:
        """Bring each history up to date, and return the handles that the judge does not know."""
        unknown = []
        for done, handle in enumerate(handles):
            share, before = done / len(handles) if len(handles) > 1 else None, self.new
            self.progress(f"Fetching {handle}", share)
            stored = self.database.feed(self.judge.name, "user", handle)
            name = stored.name if stored else handle
            try:
                for page in self.judge.history(self.client, handle, stored):
                    self._save("user", handle, page)
                    name = page.user or name
                    self.progress(f"Fetching {handle}: {counted(self.new - before, 'new submission')}", share)
            except UnknownUserError:
                unknown.append(handle)
            else:
                self.names[handle] = name
        return unknown

    def catalogue(self) -> Listing:
        self.progress("Fetching the catalogue", None)
        stored = self.database.catalogue(self.judge.name)
        listing = self.judge.catalogue(self.client, stored)
        self.database.save_catalogue(self.judge.name, [*stored, *listing.problems])
        self.notes += listing.notes
        return listing

    def everything(self) -> None:
        """Walk each problem whose count of submissions has changed, or that has one still being judged."""
        assert self.judge.problem_history is not None
        listing = self.catalogue()
        counts, pending = listing.submission_counts, self.database.problems_being_judged(self.judge.name)
        due: dict[str, Cursor] = {}
        for problem in sorted(problem.id for problem in listing.problems):
            feed = self.database.feed(self.judge.name, "problem", problem)
            if feed is None or feed.cursor.listed != counts.get(problem, -1) or problem in pending:
                due[problem] = feed.cursor if feed else Cursor()
        # A first walk ends on an empty page; a later one can end on its first.
        requests = {
            problem: 1 if cursor.settled else 1 - (-counts.get(problem, 1) // PAGE_SIZE)
            for problem, cursor in due.items()
        }
        total, done, refused = sum(requests.values()), 0, []
        self.notify(
            f"Walking {counted(len(due), 'problem')} takes about {counted(total, 'request')}: at least "
            f"{_duration(total * self.judge.gap)}, plus download time. It is safe to stop and run again."
        )
        for problem, cursor in due.items():
            self.progress(f"Fetching problem {problem}", done / total)
            done += requests[problem]
            try:
                for page in self.judge.problem_history(self.client, problem, cursor):
                    listed = counts.get(problem) if page.last else None
                    self._save("problem", problem, replace(page, cursor=page.cursor._replace(listed=listed)))
            except RefusalError:
                refused.append(problem)
        if refused:
            self.notes.append(f"{self.judge.title} refused the submissions to these problems: {some(refused, 20)}.")

    def remarks(self) -> tuple[str, ...]:
        """Whatever was renamed, empty or left out."""
        judge, names, notes = self.judge, list(self.names.values()), list(self.notes)
        notes += [
            f"{handle} is now called {name}."
            for handle, name in self.names.items()
            if handle.casefold() != name.casefold()
        ]
        if empty := [name for name in names if not self.database.submission_count(judge.name, name)]:
            notes.append(f"{judge.title} has no submissions to use from {some(empty, 20)}. {judge.empty_hint}".strip())
        if left_out := self.database.left_out(judge.name, names):
            notes.append(_left_out(left_out, "submission"))
        return tuple(dict.fromkeys(notes))

    def summary(self) -> tuple[str, ...]:
        problems = self.database.catalogue(self.judge.name)
        kept = [problem for problem in problems if not problem.left_out and not problem.same_as]
        labelled = sum(problem.label is not None for problem in kept)
        reasons = Counter(problem.left_out for problem in problems if problem.left_out)
        return (
            *self.remarks(),
            *([unjudged_note(Counter(self.strange_verdicts.values()))] if self.strange_verdicts else []),
            *([_left_out(reasons, "problem")] if reasons else []),
            f"Stored {counted(self.new, 'new submission')} in {self.database.path}. Its {self.judge.name} "
            f"catalogue has {counted(len(kept), 'problem')}, {labelled:,} labelled.",
        )


@contextmanager
def _fetcher(
    judge: Judge,
    database: Database,
    progress: Progress,
    notify: Callable[[str], None],
    attempts: int = ATTEMPTS,
) -> Iterator[_Fetcher]:
    book_turn = partial(database.book_turn, judge.name)
    with closing(Client(judge, book_turn=book_turn, waiting=notify, attempts=attempts)) as client:
        yield _Fetcher(judge, database, client, progress, notify)


def _judge(name: str) -> Judge:
    if name.lower() not in JUDGES:
        raise InputError(f"There is no judge called {name!r}. Choose from {', '.join(JUDGES)}.")
    return JUDGES[name.lower()]


def checked_handles(given: str | Iterable[str]) -> list[str]:
    """Each handle once, whatever its case."""
    handles: dict[str, str] = {}
    for handle in map(str.strip, [given] if isinstance(given, str) else given):
        if not (0 < len(handle) <= LONGEST_HANDLE and handle.isprintable()):
            raise InputError(f"{handle[:LONGEST_HANDLE]!r} is not a handle: it is empty, too long or unprintable.")
        handles.setdefault(handle.casefold(), handle)
    return list(handles.values())


def _no_such_user(judge: Judge, handles: Sequence[str]) -> str:
    return f"{judge.title} has no user {some(handles, 20)}. Check the spelling."


def _left_out(counts: dict[str, int], noun: str) -> str:
    return f"Left out {', '.join(f'{counted(n, noun)} {reason}' for reason, n in sorted(counts.items()))}."


def _duration(seconds: float) -> str:
    for unit, length in (("day", DAY), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(round(max(seconds, 0)), "second")


def _age(fetched: int | None) -> str:
    return f"fetched {_duration(time.time() - (fetched or 0))} ago"
