"""The `Judge` that each judge's module defines, and the helpers that those modules share."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar
from urllib.parse import quote

from ojskill.common.constants import ACCEPTED, FAILED, UNJUDGED
from ojskill.common.wording import message
from ojskill.errors import InputError, ServiceError
from ojskill.judges.features import Features
from ojskill.judges.records import Billing, Cursor, FetchState, Page, Problem, ProblemList

if TYPE_CHECKING:  # `--help` and `fetch` start sooner without NumPy
    from ojskill.data import Catalogue

LONGEST_HANDLE = 100

Parsed = TypeVar("Parsed")


class Service(Protocol):
    def get(self, path: str, parse: Callable[[Any], Parsed], /, **query: str | int) -> Parsed:
        """Request this path under the judge's base URL, and return what `parse` makes of the JSON."""

    def get_if_served(self, path: str, parse: Callable[[Any], Parsed], /, **query: str | int) -> Parsed | None:
        """Do as `get` does, but return None if the route is refused or is not there."""

    def status_of(self, url: str) -> int:
        """Request a page of the judge's site, and return its HTTP status."""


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


class Verdicts(NamedTuple):
    """Each field lists some of a judge's verdicts, separated by spaces. Any other verdict counts as unjudged."""

    accepted: str
    failed: str
    unjudged: str = ""  # these are final, but show only a try, as a compile error does
    pending: str = ""  # the judge has yet to replace these with a final one

    @property
    def outcomes(self) -> dict[str, int]:
        groups = zip(self, (ACCEPTED, FAILED, UNJUDGED, UNJUDGED), strict=True)
        return {verdict: outcome for verdicts, outcome in groups for verdict in verdicts.split()}


class SavedReply(NamedTuple):
    """This tells the table reader how to read a list of submissions that someone saved as JSON."""

    title: str  # in messages
    fields: set[str]  # a file is of this kind if its first record has all of them
    parse: Callable[[list[Any]], Iterable[Page]]
    unwrap: Callable[[Any], Any] = lambda document: document  # takes the records out of the judge's envelope


@dataclass(frozen=True, kw_only=True)
class Judge:
    """A `Judge` holds all that is particular to one online judge. The fields with defaults may be left out."""

    name: str  # on the command line, in the database, and of its bank's file
    site_title: str  # on pages
    title: str  # of the service that answers requests, in messages
    verdicts: Verdicts

    # How it is asked.
    base_url: str
    domain: str  # within which a redirect is followed
    gap: float  # seconds from one reply to the next request
    throttle_text: str | None = None  # how it says "too fast", if not by status 429
    # This tells from a refusal's status and path whether the judge will lift it after a while.
    refusal_passes: Callable[[int, str], bool] = lambda status, path: False
    handles_change: bool = False  # whether people can rename themselves, and take a handle that another has left
    catalogue: Callable[[Service, Sequence[Problem]], ProblemList]  # is given the problems that are already stored
    history: Callable[[Service, str, FetchState | None], Iterator[Page]]  # yields what is new for a handle
    problem_history: Callable[[Service, str, Cursor], Iterator[Page]] | None = None  # for `fetch --all`
    top_users: Callable[[Service, int], list[str]]  # may list more than are wanted
    # `update` draws half its users from these, or else from all that `top_users` lists.
    recent_users: Callable[[Service], list[str]] | None = None
    # For `check-judges`, this tries the routes that a first fetch of the handle does not, and yields what differs.
    check_other_routes: Callable[[Service, str], Iterator[str]] | None = None
    requests_for_new_history: int = 2  # `update` forecasts its time from these two
    requests_for_stored_history: int = 1
    saved_reply: SavedReply | None = None

    # How its problems are rated, recognised, offered and shown.
    # This computes, from the whole catalogue, the features that rate a problem with no label and no log.
    features: Callable[[Sequence[Problem]], Features] | None = None
    problem_url: Callable[[str, str], str]  # from a problem's id and its contest or tags; "" if they cannot give it
    problem_domain: str = ""  # of its problems' pages, if that is not `domain`
    # This is true only of a catalogue that could be no other judge's. Any judge may have a 0001 or a 100A.
    recognises: Callable[["Catalogue"], bool] = lambda catalogue: False
    # This flags the problems that are rated but never offered. It is told whether the catalogue is a bank's.
    withheld: Callable[["Catalogue", bool], list[bool]] = lambda catalogue, is_bank: [False] * len(catalogue)
    # This maps the id of a sequel, such as a hard version, to that of the part before it, which need not exist.
    first_parts: Callable[["Catalogue"], dict[str, str]] = lambda catalogue: {}
    is_exercise: Callable[[str], bool] = lambda problem: False  # of a course, and so no practice for a team
    # This is false of its own tags that name no subject, such as a series or a course for beginners.
    is_topic: Callable[[str], bool] = lambda tag: True
    topic_in_id: Callable[[str], str] | None = None  # a tag that the id implies, or ""; any fit's problems gain it
    name_on_vjudge: str = ""
    lag_note: str = ""  # for standings, if its service can be slow to list a submission
    soft_floor: float | None = None  # below which its site squeezes levels towards zero; see `results.LevelFormat`
    # This gives the main id for each further name that people write, and that the judge's own data never use.
    informal_ids: Callable[["Catalogue"], dict[str, str]] = lambda catalogue: {}
    round_in_id: Callable[[str], str] = lambda problem: ""  # the round that an id is named after, or ""
    # This is true only of a name that could be no other contest's. Any club may call a contest 602.
    is_round: Callable[[str], bool] = lambda contest: False
    # This describes a contest from its id, and from its title if the catalogue gave one.
    billing: Callable[[str, str], Billing] = lambda contest, title: Billing(title or contest)
    series: Sequence[str] = ()  # of its contests, in the order in which a page offers them
    # From the id and tags of a problem outside any contest, this gives the lesson or practice set that holds it.
    lesson: Callable[[str, str], Billing | None] = lambda problem, tags: None
    label_name: str = ""  # its own word for a problem's label
    rating_colours: Sequence[tuple[str, int]] = ()  # each colour of its ratings and where it begins, lowest first

    def is_own_link(self, url: str) -> bool:
        host = url.split("//", 1)[-1].partition("/")[0].casefold()
        return f".{host}".endswith(f".{self.problem_domain or self.domain}")

    @property
    def url_variable(self) -> str:
        return f"OJSKILL_{self.name.upper()}_URL"


def checked_handles(given: str | Iterable[str]) -> list[str]:
    """Return each handle once, whatever its case, and refuse any that no judge could have."""
    handles: dict[str, str] = {}
    for handle in map(str.strip, [given] if isinstance(given, str) else given):
        if not (0 < len(handle) <= LONGEST_HANDLE and unicodedata.normalize("NFKC", handle).isprintable()):
            raise InputError(
                message(
                    "{text} is not a handle: it is empty, too long or unprintable.", text=repr(handle[:LONGEST_HANDLE])
                )
            )
        handles.setdefault(handle.casefold(), handle)
    return list(handles.values())


def segment(text: str) -> str:
    """Quote text as one segment of a URL's path. Dots alone are quoted too, or they would mean a step up."""
    return quote(text, safe="") if text.strip(".") else "%2E" * len(text)


def rows_of(body: Any) -> list[Any]:
    """Check that the body is a JSON array, since an object in its place must not pass for an empty list."""
    if not isinstance(body, list):
        raise TypeError(f"expected a list, found {str(body)[:80]}")
    return body


def required(row: dict[str, Any], key: str) -> str:
    """Return a name or id that the row cannot do without."""
    if row[key] in (None, ""):
        raise KeyError(key)
    return str(row[key])


def optional_count(row: dict[str, Any], key: str) -> int | None:
    return None if row.get(key) is None else max(int(row[key]), 0)
