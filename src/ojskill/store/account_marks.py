"""The marks of accounts on a judge, which stay with them when handles change.

No judge gives an account's number, but a submission's id stays with its author. So a mark keeps a few such ids as its
anchors, and belongs to whoever the fetched file shows to have made those submissions.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ojskill.errors import InputError
from ojskill.judges import JUDGES
from ojskill.store import marks
from ojskill.store.database import Database, connect, default_database, former_name
from ojskill.store.files import FilePath
from ojskill.store.marks import Kept, Mark

# These places in a history stay the same as it grows, and lie too far apart for one hidden contest to hold them all.
_ANCHOR_PLACES = (0, 1, 3, 7, 15, 31, 63, 127)


class _Account(NamedTuple):
    name: str
    anchors: tuple[int, ...] = ()


@dataclass(frozen=True)
class AccountMarks:
    """The marks on one judge. A name is a handle there, or JUDGE:HANDLE for an account on another judge."""

    judge: str
    db: FilePath | None

    def current_names(self, names: Collection[str]) -> dict[str, str]:
        """Spell each name as its judge did at the last fetch. This uses no network and creates no file."""
        with self._fetched() as database:
            return {name: self._name(database, name) for name in names}

    def change(self, name: str, add: Iterable[Mark], remove: Iterable[Kept]) -> None:
        with self._fetched() as database:
            name, anchors = self._holder(database, name)
        marks.change(add=[Kept(self.judge, mark._replace(user=name), anchors) for mark in add], remove=remove)

    def read(self, names: Sequence[str]) -> dict[Kept, str]:
        """Read the marks of these people, or of all, each with its account's current name."""
        if not (known := marks.owners(self.judge)):
            return {}
        with self._fetched() as database:
            owners = self.followed(database, known)
            asked = {self._name(database, name).casefold() for name in names}
        # The file has the old names if it could not be written.
        users = {each.name for pair in owners.items() for each in pair if pair[1].name.casefold() in asked}
        rows = marks.read(self.judge, users=users if names else None)
        return {row: owners.get(kept := _Account(row.mark.user, row.anchors), kept).name for row in rows}

    def followed(
        self, database: Database | None, known: Iterable[tuple[str, tuple[int, ...], int]]
    ) -> dict[_Account, _Account]:
        """Find what each account's name and anchors now are, and store those, since the fetched file may be deleted."""
        last_marks = {_Account(name, anchors): time for name, anchors, time in known}
        owners = {old: self._owner(database, old, time) if database else old for old, time in last_marks.items()}
        if changed := {old: new for old, new in owners.items() if old != new}:
            current = {
                row: row._replace(mark=row.mark._replace(user=new.name), anchors=new.anchors)
                for row in marks.read(self.judge, users={old.name for old in changed})
                if (new := changed.get(_Account(row.mark.user, row.anchors)))
            }
            with suppress(InputError):  # a read-only file still answers
                marks.change(replace=current)
        return owners

    def _owner(self, database: Database, known: _Account, last_mark: int) -> _Account:
        """Find the account that was `known` by this name and these anchors."""
        prefix, judge, handle = self._parts(known.name)
        if not known.anchors:
            return self._holder(database, known.name)
        if authors := Counter(database.authors(judge, known.anchors)):
            # A hidden submission is never fetched again, so it stays under the old handle. A tie goes to the new one.
            author = max(authors, key=lambda name: (authors[name], name.casefold() != handle.casefold()))
            return _Account(prefix + author, _anchors(database, judge, author))
        state, holder = database.fetch_state(judge, "user", handle), self._holder(database, known.name)
        if not (state.fetched if state else holder.anchors):  # this file cannot tell who has the handle
            return known
        # One missing submission may only have been hidden, unless the handle now has an earlier one.
        if len(known.anchors) == 1 and not (holder.anchors and holder.anchors < known.anchors):
            return known._replace(name=holder.name)
        return known._replace(name=former_name(known.name, last_mark))

    def _holder(self, database: Database | None, name: str) -> _Account:
        """Find the account that a name leads to today."""
        _, judge, handle = self._parts(name := self._name(database, name))
        return _Account(name, _anchors(database, judge, handle) if database else ())

    def _name(self, database: Database | None, name: str) -> str:
        prefix, judge, handle = self._parts(name)
        state = database.fetch_state(judge, "user", handle) if database else None
        return prefix + (state.name if state else handle)

    def _parts(self, name: str) -> tuple[str, str, str]:
        """Split a name into its prefix, the account's judge and the handle there."""
        judge, _, handle = name.strip().partition(":")
        if not handle or (judge := judge.lower()) not in JUDGES:
            return "", self.judge, name.strip()
        return "" if judge == self.judge else f"{judge}:", judge, handle

    @contextmanager
    def _fetched(self) -> Iterator[Database | None]:
        if Path(self.db or default_database()).exists():
            with connect(self.db) as database:
                yield database
        else:
            yield None


def _anchors(database: Database, judge: str, handle: str) -> tuple[int, ...]:
    ids = database.first_ids(judge, handle, _ANCHOR_PLACES[-1] + 1) if JUDGES[judge].handles_change else []
    return tuple(ids[place] for place in _ANCHOR_PLACES if place < len(ids))


@contextmanager
def marks_following(database: Database) -> Iterator[None]:
    """Anchor the marks before a fetch, which may give a handle to a stranger, and after it, as it may be the first."""

    def follow() -> None:
        with suppress(InputError):  # a fetch does not need the marks, and whatever does will name their fault
            for judge in JUDGES:
                AccountMarks(judge, database.path).followed(database, marks.owners(judge))

    follow()
    try:
        yield
    finally:
        follow()
