"""What the server says when something goes wrong: in the visitor's language on a page, and in English to a program."""

import logging
from collections.abc import Mapping
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from ojskill.common.wording import joined, message, quoted, worded
from ojskill.errors import InputError, ServiceError
from ojskill.web import pages
from ojskill.web.language import language_of

FOR_PROGRAMS = ("api", "data", "static")  # the first step of each address that is not a page

_log = logging.getLogger(__name__)


async def refuse(request: Request, error: Exception) -> Response:
    status, detail, headers = _explained(error)
    step, language = request.scope["path"].lstrip("/").partition("/")[0], await language_of(request)
    if step != "api":
        detail = worded(detail, language.translations)
    if step in FOR_PROGRAMS:
        return JSONResponse({"detail": detail}, status, headers)
    page = pages.render("error", language, status=status, missing=status == 404, detail=detail)
    page.headers.update(headers or {})
    return page


def _explained(error: Exception) -> tuple[int, str, Mapping[str, str] | None]:
    """Give an error's status, text and headers. The server's own errors may name its files, so they are only logged."""
    match error:
        case HTTPException(detail="Not Found"):
            return 404, message("Check the address."), None
        case HTTPException():
            return error.status_code, error.detail, error.headers
        case RequestValidationError():
            return 422, joined(" ", map(_validation_message, error.errors()[:5])), None
        case InputError():
            return 400, error.args[0], None
        case ServiceError():
            _log.warning("%s", error)
            return (
                503,
                message("The server cannot use its database or a bank. Its log says why."),
                {"Retry-After": "60"},
            )
        case _:
            # uvicorn logs it and drops the connection, which a client must not use again.
            return 500, message("Something went wrong on the server. Its log says what."), {"Connection": "close"}


def _validation_message(fault: Mapping[str, Any]) -> str:
    """Word one invalid parameter for a page. A program gets pydantic's own words, which are English only."""
    name, limits = fault["loc"][:2][-1], fault.get("ctx", {})
    if most := limits.get("max_length", limits.get("le")):
        words = message("“{name}” is over its limit of {most:,}.", name=name, most=int(most))
    elif fault["type"] == "missing":
        words = message("“{name}” is missing.", name=name)
    else:
        words = message("“{name}” cannot be {value}.", name=name, value=quoted(str(fault["input"])))
    return words.in_terminal(f"{name}: {fault['msg']}.")
