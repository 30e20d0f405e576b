"""Making a mark, taking back those on a problem, and loading and listing them."""

import time
from collections.abc import Sequence

import pandas as pd

from ojskill.api.markbook import MarkBook, is_postdated, marks_in, marks_table, postdated_notes
from ojskill.assemble import catalogue_of, locate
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
    "helped": "Its solve counts as solved, but not towards skill. It comes back for review in two weeks.",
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
    problem, *ids = _main_ids(catalogue, [problem, *(mark.problem for mark in marks)])
    earlier = [mark for mark, main in zip(marks, ids, strict=True) if main == problem]
    # A mark can be taken back even after its problem has left the catalogue.
    if problem not in catalogue.index and not (verdict == CLEAR and earlier):
        raise InputError(
            f"There is no problem {quoted(problem)} here. Write its id as `ojskill problems` lists it, "
            f"such as {quoted(catalogue.ids[0])}."
        )
    if verdict == CLEAR:
        book.change(name, remove=earlier, also=also)
        return marks_table([], f"Took back {counted(len(earlier), 'mark')} of {name} on {problem}.")
    # Times are whole seconds, and they alone keep the order of the marks on a problem.
    now = max([int(time.time()), *(mark.time + 1 for mark in earlier)])
    is_repeat = verdict == "skip" and any(mark.verdict == verdict for mark in earlier)
    new = [] if is_repeat else [Mark(name, problem, now, verdict)]
    book.change(name, add=new)
    return marks_table([*earlier, *new], f"Marked {problem} as {verdict} for {name}. {_CONSEQUENCES[verdict]}")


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


def _main_ids(catalogue: Catalogue, ids: Sequence[str]) -> list[str]:
    return [name if at < 0 else catalogue.ids[at] for name, at in zip(ids, locate(catalogue, ids), strict=True)]


def judges_catalogue(judge: str, db: FilePath | None, problem: str, progress: Progress) -> Catalogue:
    """Return the judge's stored catalogue, after fetching it again if it lacks the problem."""
    from ojskill import fetching

    fetched = stored_problems(judge, db)
    if not fetched or locate(catalogue_of([fetched]), [problem])[0] < 0:
        try:
            fetching.refresh(JUDGES[judge], None, db, progress)
        except ServiceError as error:
            raise ServiceError(
                f"{error}\nNothing was marked: {quoted(problem)} is not a known problem, and only the judge can tell "
                "whether it is a new one. Check its id, or try again later."
            ) from None
        fetched = stored_problems(judge, db)
    return catalogue_of([fetched] if fetched else [])
