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
from ojskill.web.visits import MOST_MARKS, CurrentVisit, SentMarks, VisitWithMarks

router = APIRouter(prefix="/data/{source}/marks", include_in_schema=False)


class Changes(BaseModel):
    add: SentMarks = []
    remove: SentMarks = []


class Upload(BaseModel):
    text: str


@router.post("")
async def change(request: Request, visit: CurrentVisit, user: Handle, changes: Changes) -> JSONResponse:
    if visit.shared:
        raise HTTPException(403, message("This server is shared, so it stores no marks. Load the page again."))
    if not is_from_own_page(request):
        raise HTTPException(403, message("Only this server's own pages may store a mark."))

    def store(known: Sequence[str]) -> JSONResponse:
        add, remove = ([mark.of(user) for mark in marks] for marks in (changes.add, changes.remove))
        with visit.book() as book:
            return JSONResponse({"added": book.change(user, add=add, remove=remove, also=visit.names(user))})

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
