"""People's marks: whose they are."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import pandas as pd

from ojskill.assemble import locate
from ojskill.assemble.records import Solves
from ojskill.common.constants import MARKS
from ojskill.common.wording import joined, message, quoted, some
from ojskill.data import Catalogue, History
from ojskill.errors import InputError
from ojskill.judges import JUDGES
from ojskill.store import marks as stored
from ojskill.store.database import connect, default_database
from ojskill.store.files import FilePath
from ojskill.store.marks import Mark


@dataclass(frozen=True)
class MarkBook:
    """The stored marks of one judge or one fit. A person's marks are theirs under any of their handles."""

    owner: stored.Owner
    current_names: Callable[[Collection[str]], dict[str, str]]  # what each of some handles is called today

    @classmethod
    def of_judge(cls, judge: str, db: FilePath | None) -> Self:
        return cls(judge, partial(_names_on_judge, judge, db))

    @classmethod
    def of_fit(cls, path: Path, members: History) -> Self:
        return cls(path, partial(_names_in_fit, members))

    def of(self, handles: Sequence[str] = ()) -> list[Mark]:
        """These people's marks under the handles as given, or everyone's under their current names. Oldest first."""
        return list(dict.fromkeys(mark._replace(user=user) for mark, user in self._stored(handles)))

    def change(self, handle: str, *, add: Sequence[Mark] = (), remove: Sequence[Mark] = ()) -> int:
        """Add and remove marks of this handle, ignoring their `user` field. Return how many of them are new."""
        name, own = self.current_names([handle])[handle], [mark for mark, _ in self._stored([handle])]
        unwanted, held = {mark[1:] for mark in remove}, {mark[1:] for mark in own}
        new = {mark._replace(user=name) for mark in add if mark[1:] not in held}
        gone = [mark for mark in own if mark[1:] in unwanted]
        if new or gone:
            stored.change(self.owner, add=new, remove=gone)
        return len(new)

    def _stored(self, handles: Sequence[str]) -> list[tuple[Mark, str]]:
        if not (marks := stored.read(self.owner)):
            return []
        names = self.current_names({*handles, *(mark.user for mark in marks)})
        asked = {names[handle].casefold(): handle for handle in handles or sorted(names.values())}
        return [(mark, asked[name]) for mark in marks if (name := names[mark.user].casefold()) in asked]


def _names_in_fit(members: History, handles: Collection[str]) -> dict[str, str]:
    places = {handle: members.index.get(handle.strip().casefold()) for handle in handles}
    return {handle: handle if place is None else members.users[place] for handle, place in places.items()}


def _names_on_judge(judge: str, db: FilePath | None, handles: Collection[str]) -> dict[str, str]:
    """Spell each handle as the judge did at its last fetch. This uses no network and creates no file."""
    names, path = {handle: handle.strip() for handle in handles}, Path(db or default_database())
    if not path.exists():
        return names
    with connect(path) as database:
        states = {handle: database.fetch_state(judge, "user", names[handle]) for handle in names}
    return names | {handle: state.name for handle, state in states.items() if state}


def marks_table(marks: Iterable[Mark], *notes: str) -> pd.DataFrame:
    frame = pd.DataFrame(marks, columns=list(Mark._fields))
    frame = frame.assign(time=pd.to_datetime(frame.time.astype("int64"), unit="s", utc=True))
    frame.attrs["notes"] = notes
    return frame


def marks_left_at(path: FilePath, handles: Sequence[str]) -> pd.DataFrame | None:
    """The marks of a fit whose file was renamed or deleted. None if the file is there, or if it left none."""
    if str(path).lower() in JUDGES or Path(path).exists():
        return None
    marks = MarkBook.of_fit(Path(os.path.realpath(path)), History.empty()).of(handles)
    return marks_table(marks, f"{path} is gone. Give its marks to another fit with --load.") if marks else None


def marks_in(table: Solves, handle: str, book: MarkBook, catalogue: Catalogue) -> list[Mark]:
    """This person's marks in a table of solves, such as one that `marks_table` wrote."""
    verdicts = {kind: verdict for verdict, kind in MARKS.items()}
    rows = pd.DataFrame({"user": table.user, "problem": table.problem, "time": table.time, "kind": table.outcome})
    rows = rows[rows.kind.isin(verdicts)]
    names = book.current_names({handle, *rows.user})
    own = rows[rows.user.isin([user for user in names if names[user].casefold() == names[handle].casefold()])]
    if own.empty:
        fault = message("{file} has no marks of {name}.", file=table.name, name=quoted(handle))
        others = message("It has those of {names}.", names=some(rows.user.unique())) if len(rows) else ""
        raise InputError(joined(" ", [fault, others]))
    if len(undated := own.problem[own.time.isna()].unique()):
        raise InputError(
            message("{file} has marks without a time, on {ids}. Fill those in.", file=table.name, ids=some(undated))
        )
    if (locate(catalogue, own.problem) < 0).all():
        raise InputError(
            message(
                "{file} marks only unknown problems, such as {ids}. Check its judge.",
                file=table.name,
                ids=some(own.problem),
            )
        )
    columns = zip(own.problem, own.time, own.kind, strict=True)
    return [Mark(handle, problem, int(time), verdicts[kind]) for problem, time, kind in columns]
