"""The marks of a fit's members, which are kept under the fit's identity."""

import os
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ojskill.data import Dataset
from ojskill.errors import InputError
from ojskill.fits.identity import continues, first_identity, identity_after, is_released, sample_of
from ojskill.store import fitfile, marks
from ojskill.store.files import FilePath
from ojskill.store.marks import Kept, Mark, Place


@dataclass(frozen=True)
class FitMarks:
    identity: str
    data: Dataset
    path: Path  # resolved

    def current_names(self, names: Collection[str]) -> dict[str, str]:
        members = self.data.history
        found = {name: members.index.get(name.strip().casefold()) for name in names}
        return {name: name if at is None else members.users[at] for name, at in found.items()}

    def change(self, name: str, add: Iterable[Mark], remove: Iterable[Kept]) -> None:
        name = self.current_names([name])[name]
        new = [Kept(self.identity, mark._replace(user=name)) for mark in add]
        marks.change(add=new, remove=remove, seen=[Place(self.identity, self.path, self._sample)])

    def read(self, names: Sequence[str]) -> dict[Kept, str]:
        """Read the marks of these members, or of all, each with its member's current name."""
        _hand_over_released_marks(but=self.path)
        sources = self.gathered()
        current = self.current_names({user for source in sources for user, *_ in marks.owners(source)})
        asked = {name.casefold() for name in self.current_names(names).values()}
        users = [user for user, name in current.items() if not names or name.casefold() in asked]
        return {row: current[row.mark.user] for row in marks.read(*sources, users=users)}

    def gathered(self) -> list[str]:
        """Take over the marks that are due to the fit by its path, and list the sources that now hold its marks.

        - A fit that was deleted and made again has inherited no identity. It gets a copy of the marks of the fit that
          was last seen at its path, if it continues that one's log.
        - Version 1 kept marks by path, and the fit that lies there takes them.
        - If none does, the fit was moved, and nothing tells where. Each fit of that version and file name gets a copy,
          once, so that what a namesake clears is not lost.
        """
        places, paths = marks.places(), marks.paths()
        own = {place.path: place for place in places if place.source == self.identity}
        replaced = [
            place
            for place in places
            if place.path == self.path and place.source != self.identity and continues(self.data, place.sample)
        ]
        here = [path for path in paths if Path(os.path.realpath(path)) == self.path]
        namesakes = [path for path in paths if is_released(self.identity) and path.name == self.path.name]
        moved = [path for path in namesakes if path not in own and not os.path.lexists(path)]
        earlier = [*(place.source for place in replaced), *map(str, here + moved)]
        # A place is kept only for a fit that has marks, and is brought up to date as its log grows.
        is_recorded = own[self.path].sample == self._sample if self.path in own else not marks.owners(self.identity)
        if is_recorded and not earlier:
            return [self.identity]
        rows = marks.read(*earlier)
        try:
            marks.change(
                add=[row._replace(source=self.identity) for row in rows],
                remove=[row for row in rows if Path(row.source) in here],
                seen=[Place(self.identity, path, self._sample) for path in (self.path, *moved)],
                left=replaced,
            )
        except InputError:  # a read-only file still answers
            return [self.identity, *earlier]
        return [self.identity]

    @cached_property
    def _sample(self) -> list[list[object]]:
        return [list(solve) for solve in sample_of(self.data)]


def identity_at(path: FilePath, identity: str, data: Dataset) -> str:
    """The identity with which to save a fit. One that has inherited none takes that of the same log's fit there."""
    with suppress(InputError):  # no fit lies there
        if identity == first_identity(data):
            earlier = fitfile.load(path)
            identity = identity_after(earlier.fitted.origin.identity, earlier.data, data)
    with suppress(InputError):  # saving does not need the marks, and whatever does will name their fault
        _hand_over_released_marks()
    return identity


def _hand_over_released_marks(but: Path | None = None) -> None:
    """Give the marks that version 1 kept by path to the fits that lie there, before one is moved or replaced."""
    for path in marks.paths():
        with suppress(InputError):  # the file is gone, or is no fit
            if path != but:
                members = fitfile.load(path)
                FitMarks(members.fitted.origin.identity, members.data, path.resolve()).gathered()


def left_at(path: Path) -> list[Kept]:
    """The marks of the fit that was last marked of those that have lain at this resolved path."""
    sources = [str(path), *(place.source for place in marks.places() if place.path == path)]
    return max(map(marks.read, sources), key=lambda rows: rows[-1].mark.time if rows else 0)
