"""The routes by which a person's page stores marks, and saves and loads them as CSV."""

from collections.abc import Sequence

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from ojskill import tables
from ojskill.api.markbook import marks_in, marks_table
from ojskill.api.sources import stored_book
from ojskill.common.wording import message, page_notes
from ojskill.web.asking import Handle
from ojskill.web.guard import is_from_own_page
from ojskill.web.visits import MOST_MARKS, CurrentVisit, SentMarks, Visit, VisitWithMarks

router = APIRouter(prefix="/data/{source}/marks", include_in_schema=False)


class Changes(BaseModel):
    add: SentMarks = []
    remove: SentMarks = []
    forecast: SentMarks = []  # starts that are stored already, each with the chance to keep


class Upload(BaseModel):
    text: str


def kept_forecasts(visit: Visit, user: str) -> dict[tuple[str, int], float]:
    """The chances that were first shown for a person's attempts, by the problem and the time of each start."""
    if visit.shared:
        return _forecasts_in(visit.brought.marks)
    with visit.book() as book:
        return book.forecasts(visit.names(user))


def _forecasts_in(marks: SentMarks) -> dict[tuple[str, int], float]:
    return {(mark.problem, mark.time): mark.forecast for mark in marks if mark.forecast is not None}


def _check_may_store(request: Request, visit: Visit) -> None:
    if visit.shared:
        raise HTTPException(403, message("This server is shared, so it stores no marks. Load the page again."))
    if not is_from_own_page(request):
        raise HTTPException(403, message("Only this server's own pages may store a mark."))


@router.post("")
async def change(request: Request, visit: CurrentVisit, user: Handle, changes: Changes) -> JSONResponse:
    _check_may_store(request, visit)

    def store(known: Sequence[str]) -> JSONResponse:
        add, remove = ([mark.of(user) for mark in marks] for marks in (changes.add, changes.remove))
        with visit.book() as book:
            added = book.change(user, add=add, remove=remove, also=visit.names(user))
            book.keep_forecasts(visit.names(user), _forecasts_in([*changes.add, *changes.forecast]))
        return JSONResponse({"added": added})

    return await visit.answer([user], store)


@router.post("/saved")
async def saved(visit: VisitWithMarks, user: Handle) -> JSONResponse:
    """Give the person's marks as the text that `ojskill marks --format csv` writes."""

    def view(known: Sequence[str]) -> JSONResponse:
        with visit.book() as book:
            name = book.current_names([user])[user]
        marks = [mark._replace(user=name) for mark in visit.marks(user)]
        return JSONResponse({"text": tables.to_csv(marks_table(marks))})

    return await visit.answer([user], view)


@router.post("/loaded")
async def loaded(visit: CurrentVisit, user: Handle, upload: Upload) -> Response:
    """Find the person's marks in the text of a CSV file. This stores nothing."""

    def view(known: Sequence[str]) -> JSONResponse:
        table = tables.read_uploaded_marks(upload.text, user, most_rows=MOST_MARKS)
        source = visit.client.source
        marks, notes = marks_in(table, visit.names(user), stored_book(source), source.described().catalogue)
        shown = page_notes(notes, visit.language.translations)
        return JSONResponse({"marks": [mark._asdict() for mark in marks], "notes": shown})

    return await visit.answer([user], view)
