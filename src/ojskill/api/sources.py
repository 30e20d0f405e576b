"""What a question is put to: a fit of a log, or a judge's bank. Each has problems, histories and marks."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ojskill.api import describing
from ojskill.api.asked import Asked
from ojskill.api.markbook import MarkBook
from ojskill.assemble.records import Problems, Solves
from ojskill.common.wording import plural
from ojskill.errors import InputError
from ojskill.fits.people import People
from ojskill.store import fitfile
from ojskill.store.database import Database, connect, default_database
from ojskill.store.files import FilePath
from ojskill.store.fit_marks import identity_at
from ojskill.store.solves import catalogue_in, stored_histories


class FittedLog:
    """A fit whose people are the members of its log."""

    judge = ""

    def __init__(self, members: People, path: Path | None = None) -> None:
        self._as_fitted, self._path = members, path
        self.members = members.history.index
        self._plain = describing.described(members, ())

    def described(self, tables: Sequence[Problems] = (), logs: Sequence[Solves] = ()) -> People:
        """The members, with what these tables say of the problems."""
        return describing.described(self._as_fitted, tables) if tables else self._plain

    @property
    def book(self) -> MarkBook | None:
        """The stored marks. A fit has none until it is saved."""
        return MarkBook.of_fit(self._as_fitted, self._path) if self._path else None

    def save(self, path: FilePath) -> None:
        """The fit is saved as it was made, since what its judge withholds depends on each question's tables."""
        members, fitted = self._as_fitted, self._as_fitted.fitted
        origin = replace(fitted.origin, identity=identity_at(path, fitted.origin.identity, members.data))
        fitfile.save(members := replace(members, fitted=replace(fitted, origin=origin)), path)
        if self._path in (None, Path(path).resolve()):
            self._as_fitted, self._path = members, Path(path).resolve()


class JudgeBank:
    """A judge's bank, with the catalogue and the histories that were fetched. Nothing here uses the network."""

    members = None  # any handle may be one

    def __init__(self, judge: str, db: FilePath | None) -> None:
        self.judge, self.db, self.book = judge, db, MarkBook.of_judge(judge, db)

    def beside(self, judge: str) -> "JudgeBank":
        """Another judge's bank, with the same database."""
        return JudgeBank(judge, self.db)

    def described(self, tables: Sequence[Problems] = (), logs: Sequence[Solves] = ()) -> People:
        """The bank with the stored catalogue, these tables, and the problems that a saved reply lists."""
        replied = [log.listed for log in logs if log.listed and log.has_verdicts]
        return People.nobody(describing.bank_of(self.judge, self.catalogue(), [*replied, *tables]))

    def catalogue(self) -> Problems | None:
        """The judge's catalogue, if one was ever fetched. This creates no file."""
        if not self._has_database():
            return None
        with self.database() as database:
            return catalogue_in(database, self.judge)

    def histories(self, people: Mapping[str, str]) -> Solves:
        """Read the histories that were fetched whole. `people` gives the name by which each handle is to go."""
        with self.database() as database:
            states = {handle: database.fetch_state(self.judge, "user", handle) for handle in people}
            names = {handle: state.name for handle, state in states.items() if state and state.fetched}
            log = stored_histories(database, self.judge, names, people)
            # What a fetch left out of a history bears on an answer only where it explains why nothing remains.
            active = {name.casefold() for name in log.user.unique()}
            empty = [name for handle, name in names.items() if people[handle].casefold() not in active]
            left_out = sum(database.left_out(self.judge, empty).values()) if empty else 0
        note = plural(
            "Left out {count:,} submission that says nothing of skill, as in a marathon, a joke round or the gym.",
            "Left out {count:,} submissions that say nothing of skill, as in a marathon, a joke round or the gym.",
            left_out,
        )
        return replace(log, notes=(*log.notes, note)) if left_out else log

    def fetched_at(self, handles: Iterable[str]) -> float:
        """When the oldest of these histories was fetched. Without any, nothing is known of any time."""
        with self.database() as database:
            states = [database.fetch_state(self.judge, "user", handle) for handle in handles]
        return min((state.fetched for state in states if state and state.fetched), default=-math.inf)

    def has_fetched(self, handle: str) -> bool:
        """This creates no file."""
        return self._has_database() and self.fetched_at([handle]) > -math.inf

    def _has_database(self) -> bool:
        return Path(self.db or default_database()).exists()

    def remembered(self, asked: Asked, work: Callable[[], list[People]]) -> list[People]:
        """Do the work. A server keeps its result for as long as nothing new is fetched."""
        return work()

    @contextmanager
    def database(self) -> Iterator[Database]:
        with connect(self.db) as database:
            yield database

    def save(self, path: FilePath) -> None:
        fitfile.save(self.described(), path)


Source = FittedLog | JudgeBank


def stored_book(source: Source) -> MarkBook:
    if not source.book:
        raise InputError("Marks belong to a fit's file, and this fit has none yet. Call `save` first.")
    return source.book
