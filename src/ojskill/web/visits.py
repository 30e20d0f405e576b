"""Which marks a request is answered with.

A server on one's own machine uses the stored marks. A shared server uses those that the visitor's browser sends.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from ipaddress import ip_address
from typing import Annotated, Literal

from fastapi import Depends, Request
from pydantic import BaseModel, Field

from ojskill.api.fit import Fit
from ojskill.api.marks import MarkBook
from ojskill.api.served import Source, marked
from ojskill.api.served_person import ServedPerson
from ojskill.errors import InputError, ServiceError
from ojskill.judges import JUDGES
from ojskill.store.marks import Mark
from ojskill.web.asking import RequestedSource, SourceClient
from ojskill.web.language import Language, language_of

MOST_MARKS = 20_000  # that a visitor brings: nine years of three attempts a day, with two marks to each

_LATEST = 2**32  # Unix seconds, in the year 2106
# Proxies name these headers in many ways, such as X-Forwarded-For, X-Real-IP and CF-Connecting-IP.
_FORWARDING = ("forwarded", "real-ip", "client-ip", "connecting-ip")


class SentMark(BaseModel):
    problem: str = Field(min_length=1, max_length=1000)
    time: int = Field(gt=0, lt=_LATEST)
    verdict: Literal["started", "gave-up", "helped", "skip"]

    def of(self, user: str) -> Mark:
        return Mark(user, self.problem, self.time, self.verdict)


SentMarks = Annotated[list[SentMark], Field(max_length=MOST_MARKS)]


class OwnMarks(BaseModel):
    marks: SentMarks = []
    elsewhere: Annotated[dict[str, SentMarks], Field(max_length=len(JUDGES))] = {}  # by judge


@dataclass(frozen=True)
class Visit:
    client: SourceClient
    shared: bool
    language: Language
    brought: Sequence[SentMark] = ()  # of the one person whom the request is about

    def marks(self, handles: Sequence[str]) -> list[Mark]:
        if not handles:
            return []
        if self.shared:
            return [mark.of(handles[0]) for mark in self.brought]
        with self.book() as book:
            return book.of(handles)

    def answers(self, known: Sequence[str], until: date | None = None) -> Fit:
        return marked(self.client.source.answers(known, until), known, self.marks(known), until)

    @contextmanager
    def book(self) -> Iterator[MarkBook]:
        """Give the stored marks. An error in reading them names a file, so it is raised as the server's own fault."""
        try:
            yield self.client.source.book
        except InputError as error:
            raise ServiceError(str(error)) from error


async def _visit_of(request: Request, client: SourceClient, own: OwnMarks) -> Visit:
    forwarded = any(name == "via" or any(part in name for part in _FORWARDING) for name in request.headers)
    on_loopback = ip_address(request.scope["server"][0]).is_loopback
    shared = request.app.state.shared or forwarded or not on_loopback
    clients: Mapping[str, SourceClient] = request.app.state.clients
    language = await language_of(request)

    def marks_on(judge: Source, handle: str) -> list[Mark]:
        return Visit(clients[judge.name], shared, language, own.elsewhere.get(judge.name, ())).marks([handle])

    if also := request.query_params.getlist("also"):
        sources = {name: each.source for name, each in clients.items()}
        client = client.seen_as(ServedPerson(client.source, sources, also, marks_on))
    return Visit(client, shared, language, own.marks)


async def _visit(request: Request, client: RequestedSource) -> Visit:
    return await _visit_of(request, client, OwnMarks())


CurrentVisit = Annotated[Visit, Depends(_visit)]


async def _visit_with_marks(request: Request, client: RequestedSource, own: OwnMarks | None = None) -> Visit:
    return await _visit_of(request, client, own or OwnMarks())


VisitWithMarks = Annotated[Visit, Depends(_visit_with_marks)]
