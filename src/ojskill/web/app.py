"""Putting the app together: its sources, routes, static files and middleware."""

import mimetypes
from collections.abc import Collection, Sequence
from contextlib import suppress
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from ojskill.api import served
from ojskill.api.sources import stored_book
from ojskill.errors import InputError, ServiceError
from ojskill.report import templates
from ojskill.store.files import FilePath
from ojskill.web import asking, marks, pages, routes
from ojskill.web.guard import Guard, origin_of
from ojskill.web.refusals import FOR_PROGRAMS, refuse

_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def create_app(
    fits: Sequence[FilePath] = (),
    *,
    db: FilePath | None = None,
    name: str = "localhost",
    hosts: Collection[str] = (),
    origins: Sequence[str] = (),
    exposed: bool = False,
) -> ASGIApp:
    """Serve the judges, whose fetches are kept in `db`, and the files in `fits`, under the host name `name`.

    `hosts` are further names of this server, and `origins` the sites whose scripts may read its answers.
    With either of those, or if it is `exposed` beyond loopback, the server is shared and uses no stored marks.
    """
    app = FastAPI(
        title="ojskill",
        version=version("ojskill"),
        summary="Skills, difficulties and practice picks. Each row has the columns of the same command.",
        docs_url=None,  # these two pages load their scripts from another host
        redoc_url=None,
        redirect_slashes=False,
    )
    sources = served.sources(fits, db, reserved=FOR_PROGRAMS)
    app.state.clients = asking.clients(sources)
    app.state.shared = bool(exposed or hosts or origins)
    for source in () if app.state.shared else sources.values():
        with suppress(InputError):  # the requests that need the marks will name their fault
            stored_book(source).of()  # reading anchors them, before a fetch can give a handle to a stranger
    for suffix, media_type in _TYPES.items():  # Windows takes these from its registry, which is often wrong
        mimetypes.add_type(media_type, suffix)
    app.mount("/static", StaticFiles(directory=templates.STATIC))
    app.include_router(routes.router)
    app.include_router(marks.router)
    app.include_router(pages.router)
    for kind in (HTTPException, RequestValidationError, InputError, ServiceError, Exception):
        app.add_exception_handler(kind, refuse)
    app.add_middleware(GZipMiddleware, compresslevel=4)  # within a tenth of the best size, in a third of the time
    if origins:
        headers = ["Retry-After", "X-History-Age", "X-Total-Count"]
        app.add_middleware(CORSMiddleware, allow_origins=list(map(origin_of, origins)), expose_headers=headers)
    return Guard(app, [name, *hosts], refuse)
