"""One request to a source: whom it is about, and which marks it is answered with.

A server on one's own machine uses the stored marks. A shared server uses those that the visitor's browser sends.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from ipaddress import ip_address
from typing import Annotated, Literal

import numpy as np
from fastapi import Depends, Request
from pydantic import BaseModel, Field

from ojskill.api.asked import Asked, people_named
from ojskill.api.markbook import MarkBook, is_postdated
from ojskill.api.questions import Questions
from ojskill.api.rating import rate
from ojskill.api.sources import Source, stored_book
from ojskill.common.wording import message
from ojskill.errors import InputError, ServiceError
from ojskill.fits.people import People
from ojskill.judges import JUDGES
from ojskill.store.marks import Mark
from ojskill.web.asking import RequestedSource, Result, SourceClient
from ojskill.web.guard import refuse_other_sites
from ojskill.web.language import Language, language_of
from ojskill.web.schemas import Filters

MOST_MARKS = 20_000  # that a visitor brings: nine years of three attempts a day, with two marks to each

_LATEST = 2**32  # Unix seconds, in the year 2106
# Proxies name these headers in many ways, such as X-Forwarded-For, X-Real-IP and CF-Connecting-IP.
_FORWARDING = ("forwarded", "real-ip", "client-ip", "connecting-ip")


class SentMark(BaseModel):
    problem: str = Field(min_length=1, max_length=1000)
    time: int = Field(gt=0, lt=_LATEST)
    verdict: Literal["started", "gave-up", "helped", "skip"]
    forecast: float | None = Field(None, ge=0, le=1)  # of a start: the chance that was first shown for its attempt

    def of(self, user: str) -> Mark:
        return Mark(user, self.problem, self.time, self.verdict)


SentMarks = Annotated[list[SentMark], Field(max_length=MOST_MARKS)]


class Brought(BaseModel):
    """What a browser keeps, and sends in the body of a request."""

    filters: Filters = Filters()
    marks: SentMarks = []
    elsewhere: Annotated[dict[str, SentMarks], Field(max_length=len(JUDGES))] = {}  # by judge


@dataclass(frozen=True)
class Visit:
    client: SourceClient
    shared: bool
    language: Language
    also: Sequence[str]  # the further accounts of the one person whom the request is about
    brought: Brought  # that person's

    def asked(self, handles: Sequence[str]) -> Asked:
        source = self.client.source
        if self.also and not source.judge:
            raise InputError(
                message("Accounts on other judges count only on a judge, and {name} is a fit.", name=source.name)
            )
        return Asked(source.judge, people_named(source.judge, handles, self.also))

    async def answer(self, handles: Sequence[str], task: Callable[[Sequence[str]], Result]) -> Result:
        return await self.client.answer(self.asked(handles), task)

    @property
    def questions(self) -> Questions:
        return Questions(self.client.source, self._marks_on, fetches=False)

    def people(self, known: Sequence[str], without: Collection[Mark] = ()) -> People:
        """Rate the handles that the source knows, with all of their marks but those named."""
        unwanted = {mark[1:] for mark in without}

        def marks_on(source: Source, names: list[str]) -> list[Mark]:
            return [mark for mark in self._marks_on(source, names) if mark[1:] not in unwanted]

        people = rate(self.client.source, self.asked(known), marks_on)
        if self.also and known[0] in self.also:  # with no account here, they go by JUDGE:HANDLE
            handle = np.array([known[0].partition(":")[2]], dtype=object)
            return replace(people, history=replace(people.history, users=handle))
        return people

    def names(self, handle: str) -> list[str]:
        """The names under which a person's marks on this source are kept, with their own first."""
        source = self.client.source
        return list(self.asked([handle]).markers_on(source.judge))

    def marks(self, handle: str) -> list[Mark]:
        """A person's marks on this source, oldest first."""
        marks = {mark._replace(user=handle) for mark in self._marks_on(self.client.source, self.names(handle))}
        return sorted(marks, key=lambda mark: (mark.time, mark))

    def _marks_on(self, source: Source, names: list[str]) -> list[Mark]:
        if self.shared:
            is_home = source is self.client.source
            brought = self.brought.marks if is_home else self.brought.elsewhere.get(source.judge, [])
            marks = [mark.of(name) for name in names[:1] for mark in brought]
            return [mark for mark in marks if not is_postdated(mark)]
        with self.book(source) as book:
            return book.of(names)

    @contextmanager
    def book(self, source: Source | None = None) -> Iterator[MarkBook]:
        """Give the stored marks. An error in reading them names a file, so it is raised as the server's own fault."""
        try:
            yield stored_book(source or self.client.source)
        except InputError as error:
            raise ServiceError(str(error)) from error


async def _visit_of(request: Request, client: SourceClient, own: Brought) -> Visit:
    forwarded = any(name == "via" or any(part in name for part in _FORWARDING) for name in request.headers)
    on_loopback = ip_address(request.scope["server"][0]).is_loopback
    shared = request.app.state.shared or forwarded or not on_loopback
    if not shared:
        refuse_other_sites(request)
    return Visit(client, shared, await language_of(request), request.query_params.getlist("also"), own)


async def _visit(request: Request, client: RequestedSource) -> Visit:
    return await _visit_of(request, client, Brought())


CurrentVisit = Annotated[Visit, Depends(_visit)]


async def _visit_with_marks(request: Request, client: RequestedSource, own: Brought | None = None) -> Visit:
    return await _visit_of(request, client, own or Brought())


VisitWithMarks = Annotated[Visit, Depends(_visit_with_marks)]
