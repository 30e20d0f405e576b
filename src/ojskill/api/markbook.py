"""People's stored marks, on a judge or in a fit, and the tables in which they are listed and loaded."""

import os
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from ojskill.assemble import VirtualContest, locate, round_named, virtual_contests
from ojskill.assemble.records import Solves
from ojskill.common.constants import DAY, MARKS
from ojskill.common.wording import joined, message, plural, quoted, some
from ojskill.data import Catalogue
from ojskill.errors import InputError
from ojskill.fits.people import People
from ojskill.judges import JUDGES
from ojskill.store.account_marks import AccountMarks
from ojskill.store.files import FilePath
from ojskill.store.fit_marks import FitMarks, left_at
from ojskill.store.marks import Kept, Mark, change

_MOST_NAMED = 10


@dataclass(frozen=True)
class MarkBook:
    """The stored marks of one judge or one fit. A person's marks are theirs under any of their handles."""

    _marks: AccountMarks | FitMarks

    @classmethod
    def of_judge(cls, judge: str, db: FilePath | None) -> Self:
        return cls(AccountMarks(judge, db))

    @classmethod
    def of_fit(cls, members: People, path: Path) -> Self:
        return cls(FitMarks(members.fitted.origin.identity, members.data, path.resolve()))

    def current_names(self, handles: Collection[str]) -> dict[str, str]:
        """What each of these handles is called today. This does not open the stored marks."""
        return self._marks.current_names(handles)

    def of(self, handles: Sequence[str] = (), *, postdated: bool = False) -> list[Mark]:
        """These people's marks under the handles as given, or everyone's under their current names. Oldest first.

        Marks that are dated in the future are left out, unless `postdated` asks for them too.
        """
        marks = dict.fromkeys(Mark(handle, *row.mark[1:]) for row, handle in self._rows(handles))
        return [mark for mark in marks if postdated or not is_postdated(mark)]

    def change(
        self, handle: str, *, add: Sequence[Mark] = (), remove: Sequence[Mark] = (), also: Sequence[str] = ()
    ) -> int:
        """Add and remove one person's marks, ignoring their `user` field. Return how many of them are new.

        New marks are kept under `handle`. Those that are kept under the person's other names, `also`, count as held,
        and are removed too.
        """
        own = [row for row, _ in self._rows([handle, *also])]
        unwanted, held = {mark[1:] for mark in remove}, {row.mark[1:] for row in own}
        new = {mark._replace(user=handle) for mark in add if mark[1:] not in held and not is_postdated(mark)}
        gone = [row for row in own if row.mark[1:] in unwanted]
        if new or gone:
            self._marks.change(handle, new, gone)
        return len(new)

    def forecasts(self, handles: Sequence[str]) -> dict[tuple[str, int], float]:
        """The chances that were kept with one person's starts, by the problem and the time of each."""
        return {row.mark[1:3]: row.forecast for row, _ in self._rows(handles) if row.forecast is not None}

    def keep_forecasts(self, handles: Sequence[str], forecasts: Mapping[tuple[str, int], float]) -> None:
        """Keep these chances with the starts that have none yet."""
        bare = [row for row, _ in self._rows(handles) if row.forecast is None and row.mark[1:3] in forecasts]
        if bare:
            change(replace={row: row._replace(forecast=forecasts[row.mark[1:3]]) for row in bare})

    def _rows(self, handles: Sequence[str]) -> list[tuple[Kept, str]]:
        if not (owners := self._marks.read(handles)):
            return []
        names = self.current_names(handles) if handles else {name: name for name in owners.values()}
        asked = {name.casefold(): handle for handle, name in names.items()}
        return [(row, asked[name.casefold()]) for row, name in owners.items() if name.casefold() in asked]


def marked_ids(catalogue: Catalogue, ids: Sequence[str]) -> list[str]:
    """The main id of the problem that each id names, or else of the contest; "" if it names neither."""
    places = locate(catalogue, ids)
    return [
        catalogue.ids[at] if at >= 0 else round_named(catalogue, name) for name, at in zip(ids, places, strict=True)
    ]


def is_markable(catalogue: Catalogue, name: str) -> bool:
    return bool(marked_ids(catalogue, [name])[0])


def contests_begun(catalogue: Catalogue, marks: Sequence[Mark], users: Mapping[str, int]) -> list[VirtualContest]:
    """The virtual contests that these marks began. `users` gives the position of each case-folded name."""
    starts = [mark for mark in marks if mark.verdict == "started"]
    ids = marked_ids(catalogue, [mark.problem for mark in starts])
    begun = [(users.get(mark.user.strip().casefold()), name, mark.time) for mark, name in zip(starts, ids, strict=True)]
    return virtual_contests(
        catalogue, [(user, name, at) for user, name, at in begun if user is not None and name not in catalogue.index]
    )


def is_postdated(mark: Mark) -> bool:
    """Whether a mark lies in the future, by more than a wrong time zone or a fast clock could explain."""
    return mark.time > time.time() + DAY


def postdated_notes(marks: Iterable[Mark]) -> list[str]:
    problems = [mark.problem for mark in marks if is_postdated(mark)]
    note = plural(
        "Left out {count:,} mark that is dated in the future, on {ids}.",
        "Left out {count:,} marks that are dated in the future, on {ids}.",
        len(problems),
        ids=some(dict.fromkeys(problems), _MOST_NAMED),
    )
    return [note] if problems else []


def marks_table(marks: Iterable[Mark], *notes: str) -> pd.DataFrame:
    frame = pd.DataFrame(marks, columns=list(Mark._fields))
    frame = frame.assign(time=pd.to_datetime(frame.time.astype("int64"), unit="s", utc=True))
    frame.attrs["notes"] = notes
    return frame


def marks_left_at(path: FilePath, handles: Sequence[str]) -> pd.DataFrame | None:
    """The marks of a fit whose file is gone. None if the file is there, or if it left none."""
    if str(path).lower() in JUDGES or Path(path).exists():
        return None
    asked, rows = {handle.strip().casefold() for handle in handles}, left_at(Path(os.path.realpath(path)))
    marks = [row.mark for row in rows if not asked or row.mark.user.casefold() in asked]
    return marks_table(marks, f"{path} is gone. Give its marks to another fit with --load.") if marks else None


def marks_in(table: Solves, names: Sequence[str], book: MarkBook, catalogue: Catalogue) -> tuple[list[Mark], list[str]]:
    """Find the marks that a table of solves holds under any of one person's names, and give them the first name.

    The notes name those that were left out, for being dated in the future or on an unknown problem.
    """
    verdicts = {kind: verdict for verdict, kind in MARKS.items()}
    rows = pd.DataFrame({"user": table.user, "problem": table.problem, "time": table.time, "kind": table.outcome})
    rows = rows[rows.kind.isin(verdicts)]
    current = {user: name.casefold() for user, name in book.current_names({*names, *rows.user}).items()}
    own = rows[rows.user.isin([user for user in current if current[user] in map(current.get, names)])]
    if own.empty:
        fault = message("{file} has no marks of {name}.", file=table.name, name=quoted(names[0]))
        others = message("It has those of {names}.", names=some(rows.user.unique())) if len(rows) else ""
        raise InputError(joined(" ", [fault, others]))
    if len(undated := own.problem[own.time.isna()].unique()):
        raise InputError(
            message("{file} has marks without a time, on {ids}. Fill those in.", file=table.name, ids=some(undated))
        )
    is_known = np.array(marked_ids(catalogue, list(own.problem))) != ""
    known, unknown = own[is_known], own.problem[~is_known]
    if known.empty:
        raise InputError(
            message(
                "{file} marks only unknown problems, such as {ids}. Check its judge.",
                file=table.name,
                ids=some(unknown.unique()),
            )
        )
    columns = zip(known.problem, known.time, known.kind, strict=True)
    marks = [Mark(names[0], problem, int(when), verdicts[kind]) for problem, when, kind in columns]
    on_unknown = plural(
        "Left out {count:,} mark on an unknown problem: {ids}.",
        "Left out {count:,} marks on unknown problems: {ids}.",
        len(unknown),
        ids=some(unknown.unique(), _MOST_NAMED),
    )
    notes = [*postdated_notes(marks), *([on_unknown] if len(unknown) else [])]
    return [mark for mark in marks if not is_postdated(mark)], notes
