"""What every request must pass, and the headers that every answer gets."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ojskill.common.wording import message
from ojskill.errors import InputError

LONGEST_ADDRESS = 8000  # bytes of path and query; RFC 9110 asks every server and proxy to take this many
LONGEST_BODY = 2_000_000  # bytes: the most marks that a visitor may bring, at 100 bytes each

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}
_STATIC_SECONDS = 600  # a class's first views then fetch each file once, and an upgrade still shows soon
_USUAL_PORTS = {"http": 80, "https": 443}


class Guard:
    """Refuses a request that is too long or malformed, or whose Host header is not one of this server's names.

    Without the latter check, another site could read a loopback server by pointing its own name at 127.0.0.1.
    Starlette's check takes a fixed list. This one also knows the address that a request came in on, which is all
    that a server on 0.0.0.0 can know of its own names.
    """

    def __init__(
        self, app: ASGIApp, hosts: Collection[str], refuse: Callable[[Request, Exception], Awaitable[Response]]
    ) -> None:
        self._app, self._refuse = app, refuse
        self._hosts = {"localhost", *(host_name(host) for host in hosts)} - {None}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        is_static, started = scope["path"].startswith("/static/"), False

        async def send_with_headers(event: Message) -> None:
            nonlocal started
            if event["type"] == "http.response.start":
                started = True
                caching = f"max-age={_STATIC_SECONDS}" if is_static and event["status"] < 400 else "no-cache"
                MutableHeaders(scope=event).update(_HEADERS | {"Cache-Control": caching})
            await send(event)

        try:
            if not (refusal := self._refusal(scope)):
                return await _while_wanted(self._app, scope, receive, send_with_headers)
        except asyncio.CancelledError:  # the visitor has left, or the server is stopping
            refusal = HTTPException(503, message("The server is stopping."))
        if not started:
            await (await self._refuse(Request(scope), refusal))(scope, receive, send_with_headers)
        return None

    def _refusal(self, scope: Scope) -> HTTPException | None:
        headers = Headers(scope=scope)
        host = host_name(headers.get("host", ""))
        length = math.inf if "transfer-encoding" in headers else int(headers.get("content-length", 0))
        if host not in self._hosts and host != scope["server"][0]:
            status, detail = (
                400,
                message("This server does not answer to that host name. Its operator can add --allow-host."),
            )
        elif not _is_url(headers.get("origin", "")):
            status, detail = 400, message("The Origin header does not name a site.")
        elif len(scope["raw_path"]) + len(scope["query_string"]) > LONGEST_ADDRESS:
            status, detail = (
                414,
                message("The address is over {most:,} bytes long. Ask for less at once.", most=LONGEST_ADDRESS),
            )
        elif length and not (scope["method"] == "POST" and scope["path"].startswith("/data/")):
            status, detail = 413, message("This route takes no body. Send a GET, with the options in its query.")
        elif length > LONGEST_BODY:
            status, detail = (
                413,
                message("A body must state its length, and be at most {most:,} bytes.", most=LONGEST_BODY),
            )
        else:
            return None
        return HTTPException(status, detail, {"Connection": "close"})


async def _while_wanted(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    """Cancel a GET whose visitor has left, so that its work leaves the queue. A POST may be storing a mark."""
    if scope["method"] != "GET":
        return await app(scope, receive, send)
    events = asyncio.Queue[Message]()
    answering = asyncio.ensure_future(app(scope, events.get, send))

    async def listen() -> None:
        while (event := await receive())["type"] != "http.disconnect":
            events.put_nowait(event)
        answering.cancel()

    listening = asyncio.ensure_future(listen())
    try:
        return await answering
    finally:
        listening.cancel()


def is_from_own_page(request: Request) -> bool:
    """A browser names the origin of every POST that a script sends. Another port of this machine is another site."""
    return request.headers.get("origin") == f"http://{request.headers['host']}"


def refuse_other_sites(request: Request) -> None:
    """Guard whatever is answered with the stored marks. A program, or a link that is followed, names no origin."""
    if "origin" in request.headers and not is_from_own_page(request):
        raise HTTPException(403, message("Another site may not ask this server. Its operator can add --allow-origin."))


def _is_url(text: str) -> bool:
    try:
        urlsplit(text)
    except ValueError:
        return False
    return True


def origin_of(url: str) -> str:
    """Write a site as browsers do in `Origin`: in lower case, without a path or its scheme's usual port."""
    if url == "*":
        return url
    scheme, _, rest = url.lower().partition("://")
    authority = rest.partition("/")[0]
    if scheme not in _USUAL_PORTS or not host_name(authority):
        raise InputError(f"--allow-origin {url!r} is not a site. Write it as https://judge.example.org.")
    return f"{scheme}://{authority.removesuffix(f':{_USUAL_PORTS[scheme]}')}"


def host_name(authority: str) -> str | None:
    """Give the host in lower case and without its port, or None if the text is not a host."""
    try:
        parts = urlsplit(f"//{authority}")
    except ValueError:
        return None
    return parts.hostname if parts.netloc == authority and "@" not in authority else None
