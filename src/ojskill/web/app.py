"""Putting the app together, and what it says when something goes wrong."""

import logging
import mimetypes
from collections.abc import Collection, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from ojskill.api import served
from ojskill.common.wording import Message, message, worded
from ojskill.errors import InputError, ServiceError
from ojskill.report import templates
from ojskill.store.files import FilePath
from ojskill.web import asking, marks, pages, routes
from ojskill.web.guard import Guard, origin_of
from ojskill.web.language import language_of

_FOR_PROGRAMS = ("api", "data", "static")  # the first step of each address that is not a page
_FOLDERS = {
    "app": Path(__file__).with_name("static"),
    "shared": templates.FOLDER / "shared",
    "vendor": templates.FOLDER / "vendor",
}
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}

_log = logging.getLogger(__name__)


def create_app(
    fits: Sequence[FilePath] = (),
    *,
    db: FilePath | None = None,
    name: str = "localhost",
    hosts: Collection[str] = (),
    origins: Sequence[str] = (),
    exposed: bool = False,
) -> ASGIApp:
    """`hosts` are further names of this server, and `origins` the sites whose scripts may read its answers.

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
    app.state.clients = asking.clients(served.sources(fits, db, reserved=_FOR_PROGRAMS))
    app.state.shared = bool(exposed or hosts or origins)
    for suffix, media_type in _TYPES.items():  # Windows takes these from its registry, which is often wrong
        mimetypes.add_type(media_type, suffix)
    for part, folder in _FOLDERS.items():
        app.mount(f"/static/{part}", StaticFiles(directory=folder))
    app.include_router(routes.router)
    app.include_router(marks.router)
    app.include_router(pages.router)
    for kind in (HTTPException, RequestValidationError, InputError, ServiceError, Exception):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(GZipMiddleware, compresslevel=4)  # within a tenth of the best size, in a third of the time
    if origins:
        headers = ["Retry-After", "X-History-Age", "X-Total-Count"]
        app.add_middleware(CORSMiddleware, allow_origins=list(map(origin_of, origins)), expose_headers=headers)
    return Guard(app, [name, *hosts])


async def _refuse(request: Request, error: Exception) -> Response:
    status, detail, headers = _explained(error)
    step, language = request.url.path.split("/")[1], await language_of(request)
    if step != "api" and language.code != "en":
        detail = worded(detail if isinstance(detail, Message) else _in_general(status), language.translations)
    if step in _FOR_PROGRAMS:
        return JSONResponse({"detail": detail}, status, headers)
    page = pages.render("error", language, status=status, missing=status == 404, detail=detail)
    page.headers.update(headers or {})
    return page


def _in_general(status: int) -> Message:
    """For an error that has no translation of its own."""
    if status == 404:
        return message("Check the address.")
    if status >= 500:
        return message("Something went wrong on the server. Its log says what.")
    return message("Something in the address or the file cannot be used. The English page says what.")


def _explained(error: Exception) -> tuple[int, str, Mapping[str, str] | None]:
    """The server's own troubles may name its files, so those go to the log alone."""
    match error:
        case HTTPException():
            return error.status_code, error.detail, error.headers
        case RequestValidationError():
            return 422, " ".join(f"{fault['loc'][:2][-1]}: {fault['msg']}." for fault in error.errors()[:5]), None
        case InputError():
            return 400, error.args[0], None
        case ServiceError():
            _log.warning("%s", error)
            return 503, "The server cannot use its database. Its log says why.", {"Retry-After": "60"}
        case _:
            # uvicorn logs it and drops the connection, which a client must not use again.
            return 500, "Something went wrong on the server. Its log says what.", {"Connection": "close"}
