"""The routes by which a person's page stores marks, and saves and loads them as CSV."""

import io
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import urlsplit

import pandas as pd
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from ojskill import tables
from ojskill.api.marks import marks_in, marks_table
from ojskill.api.sources import stored_book
from ojskill.assemble.records import Solves
from ojskill.common.constants import MARKS
from ojskill.common.wording import message
from ojskill.errors import InputError
from ojskill.web.asking import Handle
from ojskill.web.visits import MOST_MARKS, CurrentVisit, SentMarks, VisitWithMarks

_MOST_COLUMNS = 20  # of a loaded file, which needs four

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
    if not _is_from_own_page(request):
        raise HTTPException(403, message("Only this server's own pages may store a mark."))

    def store(known: Sequence[str]) -> JSONResponse:
        add, remove = ([mark.of(user) for mark in marks] for marks in (changes.add, changes.remove))
        with visit.book() as book:
            return JSONResponse({"added": book.change(user, add=add, remove=remove)})

    return await visit.answer([user], store)


def _is_from_own_page(request: Request) -> bool:
    """A browser names the origin of every POST that a script sends. Another port of this machine is another site."""
    origin = urlsplit(request.headers.get("origin", ""))
    return (origin.scheme, origin.netloc) == ("http", request.headers["host"])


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
        table = _read_upload(upload.text, user)
        source = visit.client.source
        marks = marks_in(table, user, stored_book(source), source.described().catalogue)
        return JSONResponse({"marks": [mark._asdict() for mark in marks]})

    return await visit.answer([user], view)


def _read_upload(text: str, user: str) -> Solves:
    """Read a file of marks. A spreadsheet may have saved it again with semicolons or tabs."""
    header = text.partition("\n")[0]
    separator = max(",;\t", key=header.count)
    if header.count(separator) > _MOST_COLUMNS or text.count("\n") > MOST_MARKS + 1:
        raise InputError(
            message(
                "The file has over {rows:,} rows or {columns} columns. Load it in parts.",
                rows=MOST_MARKS,
                columns=_MOST_COLUMNS,
            )
        )
    try:
        cells = pd.read_csv(io.StringIO(text), sep=separator, dtype=str, keep_default_na=False)
        return replace(tables.read_solves(cells, default_user=user), name=message("The file"))
    except InputError:  # the reader's own advice names options of the command
        fault = message(
            "The file is not a table of marks. Each row needs a problem, a time and one of these verdicts: {marks}.",
            marks=", ".join(MARKS),
        )
        raise InputError(fault) from None
    except ValueError:
        raise InputError(message("The file is not CSV. Load one that this page or `ojskill marks` saved.")) from None
