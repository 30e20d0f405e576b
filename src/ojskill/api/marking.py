"""Making one mark, or taking back those on a problem."""

import time
from collections.abc import Sequence

import pandas as pd

from ojskill.api.marks import MarkBook, marks_table
from ojskill.assemble import catalogue_of, locate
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
    "gave-up": "It rests, and --retry lists it.",
    "helped": "Its solve counts as solved, but not towards skill.",
    "skip": "It is never offered.",
}


def check_mark(verdict: str) -> None:
    if verdict not in (*MARKS, CLEAR):
        raise InputError(f"There is no mark {quoted(verdict)}. Choose from {', '.join(MARKS)} and {CLEAR}.")


def record(book: MarkBook, catalogue: Catalogue, user: str, problem: str, verdict: str) -> pd.DataFrame:
    """Store or clear a mark, and return the user's marks on that problem."""
    name = book.current_names([user])[user]
    marks = book.of([name])
    problem, *ids = _main_ids(catalogue, [problem, *(mark.problem for mark in marks)])
    earlier = [mark for mark, main in zip(marks, ids, strict=True) if main == problem]
    # A mark can be taken back even after its problem has left the catalogue.
    if problem not in catalogue.index and not (verdict == CLEAR and earlier):
        raise InputError(
            f"There is no problem {quoted(problem)} here. Write its id as `ojskill problems` lists it, "
            f"such as {quoted(catalogue.ids[0])}."
        )
    if verdict == CLEAR:
        book.change(name, remove=earlier)
        return marks_table([], f"Took back {counted(len(earlier), 'mark')} of {name} on {problem}.")
    # Times are whole seconds, and they alone keep the order of the marks on a problem.
    now = max([int(time.time()), *(mark.time + 1 for mark in earlier)])
    is_repeat = verdict == "skip" and any(mark.verdict == verdict for mark in earlier)
    new = [] if is_repeat else [Mark(name, problem, now, verdict)]
    book.change(name, add=new)
    return marks_table([*earlier, *new], f"Marked {problem} as {verdict} for {name}. {_CONSEQUENCES[verdict]}")


def _main_ids(catalogue: Catalogue, ids: Sequence[str]) -> list[str]:
    return [name if at < 0 else catalogue.ids[at] for name, at in zip(ids, locate(catalogue, ids), strict=True)]


def judges_catalogue(judge: str, db: FilePath | None, problem: str, progress: Progress) -> Catalogue:
    """Return the judge's stored catalogue, after fetching it again if it lacks the problem."""
    from ojskill import fetching

    listed = stored_problems(judge, db)
    if not listed or locate(catalogue_of([listed]), [problem])[0] < 0:
        try:
            fetching.refresh(JUDGES[judge], None, db, progress)
        except ServiceError as error:
            raise ServiceError(
                f"{error}\nNothing was marked: {quoted(problem)} is not a known problem, and only the judge can tell "
                "whether it is a new one. Check its id, or try again later."
            ) from None
        listed = stored_problems(judge, db)
    return catalogue_of([listed] if listed else [])
