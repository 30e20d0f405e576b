"""What a judge's module provides, and what it is given."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar
from urllib.parse import quote

from ojskill.errors import InputError, ServiceError
from ojskill.fetched import OUTCOMES, Cursor, Feed, Listing, Page, Problem

Parsed = TypeVar("Parsed")


class Service(Protocol):
    def get(self, path: str, parse: Callable[[Any], Parsed], /, **query: str | int) -> Parsed:
        """The parsed JSON at this path under the judge's base URL."""

    def get_if_served(self, path: str, parse: Callable[[Any], Parsed], /, **query: str | int) -> Parsed | None:
        """The same for a route that ojskill can do without: None if it is refused or not there."""


class PermanentError(ServiceError):
    """A failure that asking again will not mend, such as an address that is gone."""


class RefusalError(PermanentError):
    """The service itself, and not some page in front of it, said no to one request."""

    def __init__(self, message: str, status: int, body: Any) -> None:
        super().__init__(message)
        self.status = status
        self.body = body


class UnknownUserError(InputError):
    """The judge has no user with this handle."""


@dataclass(frozen=True, kw_only=True)
class Judge:
    name: str  # as typed on the command line
    title: str  # of the service, in messages
    base_url: str
    domain: str  # the judge's own site, within which a redirect is followed
    gap: float  # seconds from one reply to the next request
    problem_url: Callable[[str, str], str]  # from a problem's id and contest; "" if they cannot give it
    catalogue: Callable[[Service, Sequence[Problem]], Listing]  # given the problems that are stored
    history: Callable[[Service, str, Feed | None], Iterator[Page]]  # what is new for a handle
    top_users: Callable[[Service, int], list[str]]
    problem_history: Callable[[Service, str, Cursor], Iterator[Page]] | None = None
    throttle_text: str | None = None  # how it says "too fast", if not by status 429
    empty_hint: str = ""  # what else a history with no rows can mean
    problem_domain: str = ""  # of its problems' pages, if that is not `domain`
    # Whether a catalogue's ids, tags and links could be no other judge's. Any judge may have a 0001 or a 100A.
    marks: Callable[[Collection[str], Collection[str], Collection[str]], bool] = lambda ids, tags, urls: False
    soft_floor: float | None = None  # below which its site squeezes levels towards zero; see `results.shown_levels`

    def hosts(self, url: str) -> bool:
        """Whether a link leads to this judge's problems."""
        host = url.partition("//")[2].partition("/")[0].casefold()
        return f".{host}".endswith(f".{self.problem_domain or self.domain}")

    @property
    def verdicts(self) -> Mapping[str, int]:
        return OUTCOMES[self.name]

    @property
    def url_variable(self) -> str:
        return f"OJSKILL_{self.name.upper()}_URL"


def segment(text: str) -> str:
    """Text as one segment of a URL's path. Dots alone would be read as a step up."""
    return quote(text, safe="") if text.strip(".") else "%2E" * len(text)


def rows_of(body: Any) -> list[Any]:
    """A JSON array. An object in its place must not pass for an empty list."""
    if not isinstance(body, list):
        raise TypeError(f"expected a list, found {str(body)[:80]}")
    return body


def required(row: dict[str, Any], key: str) -> str:
    """A name or id that a row cannot do without."""
    if row[key] in (None, ""):
        raise KeyError(key)
    return str(row[key])
