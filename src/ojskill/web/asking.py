"""How a route asks a fit or a judge. Handles are checked, the work runs on threads, and every queue has a limit."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, TypeVar

from fastapi import Depends, HTTPException, Path, Request
from pydantic import AfterValidator, StringConstraints

from ojskill.api.asked import Asked
from ojskill.api.served import Readiness, Served
from ojskill.common.wording import message, quoted, some
from ojskill.judges.judge import LONGEST_HANDLE

Result = TypeVar("Result")

MOST_PICKS = 100
MOST_SKIPS = 200  # ids of 30 letters then still fit in an address
MOST_WAITING = 200  # requests in line to be worked out: a few seconds' work
FIRST_FETCH_SECONDS = 20  # how long a JSON route waits for a first fetch; proxies commonly give up at 30 or 60

_REFRESH_SECONDS = 3  # from when a stored history was queued: one request at the slowest judge's pace
_MOST_AWAITING_FETCH = 20  # requests that wait on one judge at a time
_POLL_SECONDS = 0.1
_WORKERS = 2  # Python runs one at a time anyway; the second lets a person pass a large club


def _printable(handle: str) -> str:
    if not handle.isprintable():
        raise ValueError("a handle has no control characters")
    return handle


Handle = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_HANDLE), AfterValidator(_printable)
]


def unavailable(detail: str, retry_after: int) -> HTTPException:
    return HTTPException(503, detail, {"Retry-After": str(retry_after)})


class Workers:
    """The threads that work out answers. They are reused, since the allocator keeps memory for each new one."""

    def __init__(self) -> None:
        self._threads, self._waiting = ThreadPoolExecutor(_WORKERS, "answer"), 0

    async def work(self, task: Callable[[], Result]) -> Result:
        if self._waiting >= MOST_WAITING:
            raise unavailable(message("The server is busy. Try again in a moment."), 5)
        self._waiting += 1
        try:
            return await asyncio.wrap_future(self._threads.submit(task))
        finally:
            self._waiting -= 1


class SourceClient:
    """Lets async routes ask one source without blocking the event loop. It is not safe to call from other threads."""

    def __init__(self, source: Served, workers: Workers) -> None:
        self.source, self.workers, self._waiting = source, workers, asyncio.Semaphore(_MOST_AWAITING_FETCH)
        # The source has threads of its own, so that a wait for its database holds up nothing else.
        self._checking = ThreadPoolExecutor(_WORKERS, f"check {source.name}")

    async def check(self, asked: Asked, watched: bool = False) -> Readiness:
        return await asyncio.wrap_future(self._checking.submit(self.source.check, asked, watched))

    async def await_fetch(self, asked: Asked) -> Readiness:
        """Wait a while for a fetch. If some handle cannot be answered for, that is a 404 or a 503."""
        found, deadline = await self.check(asked), time.monotonic() + FIRST_FETCH_SECONDS
        if not self._waiting.locked():
            async with self._waiting:
                while _worth_waiting(found, asked) and time.monotonic() < deadline:
                    await asyncio.sleep(_POLL_SECONDS)
                    found = await self.check(asked)
        if found.unknown:
            raise HTTPException(404, f"{found.judge or self.source.name} has no user {some(found.unknown, 20)}.")
        if found.missing and found.ready:  # a program could not tell a short table from a whole one
            name = found.judge or self.source.name
            raise unavailable(f"{name} did not answer for {some(found.missing, 20)}.", found.retry_after)
        return self.required(found)

    async def answer(self, asked: Asked, task: Callable[[Sequence[str]], Result]) -> Result:
        """Run a page's task on the handles that the source knows. The page has already reported any unknown ones."""
        found = self.required(await self.check(asked))
        if asked.people and not found.known:
            raise HTTPException(404, message("There is no such user."))
        return await self.workers.work(lambda: task(found.known))

    def required(self, found: Readiness) -> Readiness:
        """Refuse with a 503 that names the cause, unless the source is ready."""
        if found.ready:
            return found
        name = found.judge or self.source.name
        if found.failed:
            raise unavailable(
                message("{site} did not answer, and too little is stored to go on.", site=name), found.retry_after
            )
        if found.turned_away:
            raise unavailable(
                message("Too many histories are waiting to be fetched from {site}.", site=name), found.retry_after
            )
        raise unavailable(message("This is still being fetched from {site}.", site=name), found.retry_after)


def _worth_waiting(found: Readiness, asked: Asked) -> bool:
    if found.pending is None or found.unknown:
        return False
    return not found.ready or (bool(asked.people) and found.pending.waited < _REFRESH_SECONDS)


def clients(sources: dict[str, Served]) -> dict[str, SourceClient]:
    workers = Workers()
    return {name: SourceClient(source, workers) for name, source in sources.items()}


async def _requested_source(
    request: Request,
    source: Annotated[str, Path(description="A judge's name, or a served fit's file name without its suffix.")],
) -> SourceClient:
    served: dict[str, SourceClient] = request.app.state.clients
    if source not in served:
        raise HTTPException(
            404,
            message("There is no source {name}. Choose from {names}.", name=quoted(source), names=", ".join(served)),
        )
    return served[source]


RequestedSource = Annotated[SourceClient, Depends(_requested_source)]
