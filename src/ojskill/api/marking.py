"""Making a mark, taking back those on a problem, and loading and listing them."""

import math
import time
from collections.abc import Sequence
from datetime import datetime

import pandas as pd

from ojskill.api.asked import Asked
from ojskill.api.markbook import (
    MarkBook,
    contests_begun,
    is_markable,
    is_postdated,
    marked_ids,
    marks_in,
    marks_table,
    postdated_notes,
)
from ojskill.api.sources import JudgeBank
from ojskill.assemble import catalogue_of
from ojskill.assemble.records import Solves
from ojskill.common.constants import MARKS
from ojskill.common.progress import Progress
from ojskill.common.wording import counted, quoted
from ojskill.data import Catalogue
from ojskill.errors import InputError, ServiceError
from ojskill.judges import JUDGES
from ojskill.store.files import FilePath
from ojskill.store.marks import Mark
from ojskill.store.solves import stored_problems

CLEAR = "clear"

_CONSEQUENCES = {
    "started": "A first solve within two hours ends the attempt, and so does `gave-up` or `helped`.",
    "gave-up": "It rests, and comes back for review in two weeks.",
    "helped": "A solve of it will not count towards skill. It comes back for review in two weeks.",
    "skip": "It is never offered.",
}


def check_mark(verdict: str) -> None:
    if verdict not in (*MARKS, CLEAR):
        raise InputError(f"There is no mark {quoted(verdict)}. Choose from {', '.join(MARKS)} and {CLEAR}.")


def record(
    book: MarkBook, catalogue: Catalogue, user: str, problem: str, verdict: str, also: Sequence[str] = ()
) -> pd.DataFrame:
    """Store or clear a mark, and return the user's marks on that problem. `also` are that person's other names."""
    name = book.current_names([user])[user]
    marks = [mark._replace(user=name) for mark in book.of([name, *also], postdated=verdict == CLEAR)]
    typed = [problem, *(mark.problem for mark in marks)]
    problem, *ids = (main or name for name, main in zip(typed, marked_ids(catalogue, typed), strict=True))
    earlier = [mark for mark, main in zip(marks, ids, strict=True) if main == problem]
    # A mark can be taken back even after its problem has left the catalogue.
    if not is_markable(catalogue, problem) and not (verdict == CLEAR and earlier):
        raise InputError(
            f"There is no problem or contest {quoted(problem)} here. Write its id as `ojskill problems` lists it, "
            f"such as {quoted(catalogue.ids[0])}."
        )
    if verdict == CLEAR:
        book.change(name, remove=earlier, also=also)
        return marks_table([], f"Took back {counted(len(earlier), 'mark')} of {name} on {problem}.")
    if problem not in catalogue.index:
        return _begin_contest(book, catalogue, Mark(name, problem, int(time.time()), verdict), earlier)
    # Times are whole seconds, and they alone keep the order of the marks on a problem.
    now = max([int(time.time()), *(mark.time + 1 for mark in earlier)])
    is_repeat = verdict == "skip" and any(mark.verdict == verdict for mark in earlier)
    new = [] if is_repeat else [Mark(name, problem, now, verdict)]
    book.change(name, add=new)
    return marks_table([*earlier, *new], f"Marked {problem} as {verdict} for {name}. {_CONSEQUENCES[verdict]}")


def unseen_notes(bank: JudgeBank, asked: Asked) -> tuple[str, ...]:
    """Marking works offline, so a mistyped handle shows only in that its history was never fetched."""
    return tuple(
        f"{quoted(handle)} was never fetched from {bank.judge}. If it is mistyped, take the mark back with `clear`."
        for handle in asked.handles_on(bank.judge)
        if not bank.has_fetched(handle)
    )


def _begin_contest(book: MarkBook, catalogue: Catalogue, mark: Mark, earlier: Sequence[Mark]) -> pd.DataFrame:
    if mark.verdict != "started":
        raise InputError(f"{mark.problem} is a contest, which can only be `started`. Mark its problems one by one.")
    contest = contests_begun(catalogue, [*earlier, mark], {mark.user.casefold(): 0})[-1]
    new = [mark] if contest.opens == mark.time and mark not in earlier else []
    book.change(mark.user, add=new)
    ends = f"{datetime.fromtimestamp(contest.closes).astimezone():%H:%M %Z}"
    left = counted(math.ceil((contest.closes - mark.time) / 60), "minute")
    news = f"{mark.user} {'has begun' if new else 'is already in'} a virtual {mark.problem}."
    news += f" It ends in {left}, at {ends}."
    return marks_table([*earlier, *new], f"{news} Submit on the judge as usual, and then see `ojskill contests`.")


def load(book: MarkBook, catalogue: Catalogue, names: Sequence[str], table: Solves) -> list[str]:
    """Store the marks that a table holds under any of one person's names, and return notes on what was done."""
    marks, notes = marks_in(table, names, book, catalogue)
    new = book.change(names[0], add=marks, also=names[1:])
    return [*notes, f"Stored {counted(new, 'new mark')}."]


def listed(book: MarkBook, handles: Sequence[str], *notes: str) -> pd.DataFrame:
    """List these people's marks under their current names, or everyone's."""
    marks = book.of(list(book.current_names(handles).values()), postdated=True)
    unused = [f"{note} `ojskill mark` with `clear` takes such a mark back." for note in postdated_notes(marks)]
    return marks_table([mark for mark in marks if not is_postdated(mark)], *notes, *unused)


def judges_catalogue(judge: str, db: FilePath | None, problem: str, progress: Progress) -> Catalogue:
    """Return the judge's stored catalogue, after fetching it again if it lacks the problem."""
    from ojskill import fetching

    fetched = stored_problems(judge, db)
    if not fetched or not is_markable(catalogue_of([fetched]), problem):
        try:
            fetching.refresh(JUDGES[judge], None, db, progress)
        except ServiceError as error:
            raise ServiceError(
                f"{error}\nNothing was marked: {quoted(problem)} is not a known problem, and only the judge can tell "
                "whether it is a new one. Check its id, or try again later."
            ) from None
        fetched = stored_problems(judge, db)
    return catalogue_of([fetched] if fetched else [])
