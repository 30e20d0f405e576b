"""Opening the socket, and running uvicorn on it."""

import gc
import logging
import socket

import uvicorn
from starlette.types import ASGIApp
from threadpoolctl import threadpool_limits

from ojskill.errors import InputError

_GRACE_SECONDS = 2  # for answers under way at Ctrl-C; a visitor who waits on a judge is cut off


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port.") from None
    # asyncio sets this only on sockets of its own making. Without it, each answer waits 40 ms for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def server_of(app: ASGIApp) -> uvicorn.Server:
    """The server logs failures alone, since an access log would be a list of who looked at whom."""
    config = uvicorn.Config(
        app,
        log_level="warning",
        ws="none",
        lifespan="off",
        server_header=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    return uvicorn.Server(config)


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serve until a signal comes."""
    gc.freeze()  # the libraries and fits stay for good, and each full collection would walk through them all
    # The server stops by cutting off those who still wait, so that is not logged as an error.
    logging.getLogger("uvicorn.error").addFilter(lambda record: "graceful shutdown" not in str(record.msg))
    with threadpool_limits(1):  # the matrices are small, and BLAS's idle threads would spin on the other cores
        server_of(app).run([listener])
