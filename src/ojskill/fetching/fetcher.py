"""The one loop that moves a judge's pages into the database."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain

from ojskill.common.constants import DAY
from ojskill.common.progress import Progress
from ojskill.common.wording import counted, message, plural, some
from ojskill.errors import ServiceError
from ojskill.fetching.client import ATTEMPTS, Client
from ojskill.judges.judge import Judge, PermanentError, RefusalError, UnknownUserError
from ojskill.judges.paging import PAGE_SIZE
from ojskill.judges.records import Cursor, FetchState, Page, Problem, ProblemList, unconfirmed_note, unjudged_note
from ojskill.store.database import Database, Kind, former_name


class Fetcher:
    """A fetcher stores one judge's pages, and keeps the notes that its caller may show. Close it after use."""

    def __init__(
        self,
        judge: Judge,
        database: Database,
        progress: Progress,
        notify: Callable[[str], None],
        attempts: int = ATTEMPTS,
    ) -> None:
        self.judge, self.database, self.progress, self.notify = judge, database, progress, notify
        self.client = Client(
            judge, book_turn=partial(database.book_turn, judge.name), waiting=notify, attempts=attempts
        )
        self.names: dict[str, str] = {}  # the judge's spelling of each handle that is up to date
        self.notes: list[str] = []
        self.catalogue_notes: Sequence[str] = ()  # they bear on a fit, and on no answer about a person
        self._new = 0
        self._checked: set[str] = set()  # the case-folded handles whose owner is known to be current
        self._unknown_verdicts: dict[int, str] = {}  # by submission, since pages overlap

    def close(self) -> None:
        self.client.close()

    def _save(self, kind: Kind, asked: str, page: Page) -> None:
        self._new += self.database.save_page(self.judge.name, kind, asked, page)
        self.notes += page.notes
        known = self.judge.verdicts.outcomes
        self._unknown_verdicts |= {
            row.id: row.verdict for row in page.submissions if row.verdict not in known and not row.left_out
        }

    def users(self, handles: Sequence[str], on_done: Callable[[int], None] = lambda count: None) -> list[str]:
        """Bring each history up to date, and return the handles that the judge does not know.

        After each handle, `on_done` is told how many are finished.
        """
        unknown = []
        for done, handle in enumerate(handles):
            share, before = done / len(handles) if len(handles) > 1 else None, self._new
            self.progress(message("Fetching {name}", name=handle), share)
            try:
                for page in self._history(handle):
                    self._save("user", handle, page)
                    new = plural("{count:,} new submission", "{count:,} new submissions", self._new - before)
                    self.progress(message("Fetching {name}: {submissions}", name=handle, submissions=new), share)
            except UnknownUserError:
                unknown.append(handle)
            else:
                stored = self.database.fetch_state(self.judge.name, "user", handle)
                self.names[handle] = stored.name if stored else handle
            on_done(done + 1)
        return unknown

    def _history(self, handle: str) -> Iterator[Page]:
        """Yield what is new for a handle. Its stored history follows a rename, and is set apart from a new owner's.

        The handle has kept its owner if any stored submission comes back. A fetch reads the latest ones again, but
        those may have been hidden, so only the whole history can show that the owner is new.
        """
        judge, database = self.judge, self.database
        stored = database.fetch_state(judge.name, "user", handle)
        if not judge.handles_change:
            yield from self._pages(handle, stored)
            return
        name = stored.name if stored else handle
        if not (known := database.submission_ids(judge.name, name)):
            yield from self._pages(handle, stored if stored and not stored.cursor.settled else None)
            return
        for start in dict.fromkeys([stored, None]):
            pages, read = self._pages(handle, start), []
            for page in pages:
                read.append(page)
                if any(row.id in known for row in page.submissions):
                    yield from self._following_renames(name, chain(read, pages))
                    return
        if name.casefold() == handle.casefold():
            former = former_name(name, (stored and stored.fetched) or time.time())
            database.rename(judge.name, name, former)
            self.notes.append(f"{handle} is now another person's handle. The earlier history is kept as {former}.")
        database.forget_handle(judge.name, handle)
        yield from read

    def _following_renames(self, name: str, pages: Iterator[Page]) -> Iterator[Page]:
        for page in pages:
            if page.user and page.user.casefold() != name.casefold():
                self.database.rename(self.judge.name, name, name := page.user)
            yield page

    def _pages(self, handle: str, stored: FetchState | None) -> Iterator[Page]:
        """Yield the judge's pages. If they show a rename to a stored handle, first find out whose that history is."""
        self._checked.add(handle.casefold())
        for page in self.judge.history(self.client, handle, stored):
            if page.user and page.user.casefold() not in self._checked and not (stored and stored.name == page.user):
                self._checked.add(page.user.casefold())
                judge, database = self.judge.name, self.database
                if database.fetch_state(judge, "user", page.user) or database.submission_ids(judge, page.user):
                    for own in self._history(page.user):
                        self._save("user", page.user, own)
            yield page

    def catalogue(self, known: Sequence[Problem] = ()) -> ProblemList:
        """Fetch the catalogue, and store it together with the problems that are stored or `known` from elsewhere."""
        self.progress(message("Fetching the catalogue"), None)
        stored = list({problem.id: problem for problem in (*known, *self.database.catalogue(self.judge.name))}.values())
        listing = self.judge.catalogue(self.client, stored)
        self.database.save_catalogue(self.judge.name, [*stored, *listing.problems])
        self.catalogue_notes = listing.notes
        return listing

    def everything(self) -> None:
        """Walk each problem whose count of submissions has changed, or that has one still being judged."""
        assert self.judge.problem_history is not None
        listing = self.catalogue()
        counts = {problem.id: problem.submissions for problem in listing.problems if problem.submissions}
        pending = self.database.problems_being_judged(self.judge.name)
        due: dict[str, Cursor] = {}
        for problem in sorted(problem.id for problem in listing.problems):
            state = self.database.fetch_state(self.judge.name, "problem", problem)
            if state is None or state.cursor.listed != counts.get(problem, -1) or problem in pending:
                due[problem] = state.cursor if state else Cursor()
        # A first walk ends on an empty page; a later one can end on its first.
        requests = {
            problem: 1 if cursor.settled else 1 - (-counts.get(problem, 1) // PAGE_SIZE)
            for problem, cursor in due.items()
        }
        total, done, refused = sum(requests.values()), 0, []
        self.notify(
            f"Walking {counted(len(due), 'problem')} takes about {counted(total, 'request')}: at least "
            f"{duration(total * self.judge.gap)}, plus download time. It is safe to stop and run again."
        )
        for problem, cursor in due.items():
            self.progress(f"Fetching problem {problem}", done / total)
            done += requests[problem]
            try:
                for page in self.judge.problem_history(self.client, problem, cursor):
                    listed = counts.get(problem) if page.last else None
                    self._save("problem", problem, page._replace(cursor=page.cursor._replace(listed=listed)))
            except RefusalError:
                refused.append(problem)
        if refused:
            self.notes.append(f"{self.judge.title} refused the submissions to these problems: {some(refused, 20)}.")

    def remarks(self, counted_for: Sequence[str]) -> tuple[str, ...]:
        """Return the notes so far, and add who was renamed and how much was left out of the `counted_for` histories."""
        notes = self.notes + [
            f"{handle} is now called {name}."
            for handle, name in self.names.items()
            if handle.casefold() != name.casefold()
        ]
        if left_out := self.database.left_out(self.judge.name, [self.names[handle] for handle in counted_for]):
            notes.append(_left_out_note(left_out, "submission"))
        return tuple(dict.fromkeys(notes))

    def summary(self) -> tuple[str, ...]:
        """Return the remarks, and add which histories are empty and what the database now holds."""
        judge = self.judge
        empty = [name for name in self.names.values() if not self.database.submission_count(judge.name, name)]
        unconfirmed = [name for name in empty if self.database.is_unconfirmed(judge.name, name)]
        newcomers = [name for name in empty if name not in unconfirmed]
        problems = self.database.catalogue(self.judge.name)
        kept = [problem for problem in problems if not problem.left_out and not problem.same_as]
        labelled = sum(problem.label is not None for problem in kept)
        reasons = Counter(problem.left_out for problem in problems if problem.left_out)
        return (
            *self.remarks(list(self.names)),
            *self.catalogue_notes,
            *([unconfirmed_note(judge.site_title, unconfirmed)] if unconfirmed else []),
            *([f"{judge.title} has no submissions to use from {some(newcomers, 20)}."] if newcomers else []),
            *([unjudged_note(Counter(self._unknown_verdicts.values()))] if self._unknown_verdicts else []),
            *([_left_out_note(reasons, "problem")] if reasons else []),
            f"Stored {counted(self._new, 'new submission')} in {self.database.path}. Its {self.judge.name} "
            f"catalogue has {counted(len(kept), 'problem')}, {labelled:,} labelled.",
        )


@contextmanager
def advising(advice: str) -> Iterator[None]:
    """Add advice to a temporary failure. A permanent one names its own remedy, and waiting would not help."""
    try:
        yield
    except PermanentError:
        raise
    except ServiceError as error:
        raise ServiceError(f"{error}\n{advice}") from None


def _left_out_note(counts: dict[str, int], noun: str) -> str:
    return f"Left out {', '.join(f'{counted(n, noun)} {reason}' for reason, n in sorted(counts.items()))}."


def duration(seconds: float) -> str:
    for unit, length in (("day", DAY), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(round(max(seconds, 0)), "second")
