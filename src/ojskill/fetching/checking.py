"""Trying each route of a judge once, to find where it differs from what its module assumes. Nothing is stored."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from ojskill.common.constants import DAY
from ojskill.common.wording import quoted, some, utc_day
from ojskill.errors import ServiceError
from ojskill.fetching.client import Client, TemporaryError
from ojskill.fetching.network import BlockedError
from ojskill.judges.judge import Judge, Parsed, RefusalError, UnknownUserError
from ojskill.judges.paging import UNSETTLED_SECONDS
from ojskill.judges.records import Cursor, Page, Problem

_NOBODY = "no_such_user_9f3k2q"
_EARLIEST = 946_684_800  # the start of 2000, before any of these judges
_PAGES = 2  # enough to show that paging moves on
_GONE = (404, 410)


@dataclass
class Finding:
    """What came of trying one thing. If all three lists are empty, it is as assumed."""

    differences: list[str] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)  # why the API could not be checked
    closed_pages: list[str] = field(default_factory=list)  # why a page of the judge's site could not be

    @property
    def passes(self) -> bool:
        """A healthy site may keep programs from its pages, and no fetch needs them."""
        return not (self.differences or self.obstacles)

    def __str__(self) -> str:
        parts = {"differs": self.differences, "could not be checked": self.obstacles + self.closed_pages}
        told = [f"{verdict}. {' '.join(dict.fromkeys(causes))}" for verdict, causes in parts.items() if causes]
        return " The rest ".join(told) or "as assumed"


class _UncheckedError(Exception):
    """There is too little to tell whether the judge is as assumed."""


class _Witness(Client):
    """This client also adds to a finding the failures that a fetch would pass over."""

    finding: Finding

    def get_if_served(self, path: str, parse: Callable[[Any], Parsed], /, **query: str | int) -> Parsed | None:
        try:
            return self.get(path, parse, **query)
        except RefusalError as refusal:
            self.finding.differences.append(str(refusal))
            return None

    def status_of(self, url: str) -> int:
        try:
            status = super().status_of(url)
        except ServiceError as error:
            self.finding.closed_pages.append(str(error))
            raise
        if status not in (200, *_GONE):
            cause = ", as a bot check does" if status == 403 else ""
            self.finding.closed_pages.append(f"{url} answers HTTP {status}{cause}. Try it in a browser.")
        return status


def check(judge: Judge, handle: str) -> dict[str, Finding]:
    """Return a finding for each thing that was tried."""
    with closing(
        _Witness(judge, book_turn=lambda earliest, gap: earliest, waiting=lambda _: None, attempts=1)
    ) as client:
        return _Trial(judge, client, handle).findings()


@dataclass
class _Trial:
    """Each step yields what differs. A later one may need what an earlier one read."""

    judge: Judge
    client: _Witness
    handle: str
    problems: list[Problem] = field(default_factory=list)
    has_history: bool = False

    def findings(self) -> dict[str, Finding]:
        judge, client = self.judge, self.client
        found = {
            "catalogue": self._try(self._catalogue),
            "history": self._try(self._history),
            "unknown handle": self._try(self._unknown_handle),
            "ranking": self._try(lambda: _if_empty(judge.top_users(client, 1))),
        }
        if recent := judge.recent_users:
            found["recent users"] = self._try(lambda: _if_empty(recent(client)))
        if judge.check_other_routes:
            found["other routes"] = self._try(self._other_routes)
        if judge.problem_history:
            found["a problem's submissions"] = self._try(self._submissions_to_a_problem)
        return found | {"problem link": self._try(self._link)}

    def _try(self, step: Callable[[], Iterable[str]]) -> Finding:
        self.client.finding = finding = Finding()
        try:
            for difference in step():
                finding.differences.append(difference)
        except UnknownUserError as error:  # any refusal on the way was of that handle
            return Finding(obstacles=[f"It has no user {quoted(str(error))}. Give your handle there, with --judge."])
        except (TemporaryError, BlockedError, _UncheckedError) as error:
            finding.obstacles.append(str(error))
        except ServiceError as error:
            finding.differences.append(str(error))
        return finding

    def _catalogue(self) -> Iterator[str]:
        """The parsers do without any one problem's fields, so a field that was renamed shows only as a lack in all."""
        listed = self.judge.catalogue(self.client, []).problems
        self.problems = [problem for problem in listed if problem.url and not problem.left_out]
        if not self.problems:
            yield "It lists no problem."
            return
        expected = {"title": "a title", "contest": "a contest", "released": "a date"}
        expected |= {"label": "a label"} if self.judge.label_name else {}
        expected |= {"solvers": "a count of solvers"} if self.judge.features else {}
        for name, words in expected.items():
            if not any(getattr(problem, name) for problem in self.problems):
                yield f"It lists no problem with {words}."

    def _history(self) -> Iterator[str]:
        pages = list(islice(self.judge.history(self.client, self.handle, None), _PAGES))
        rows = [row for page in pages for row in page.submissions]
        if not rows:
            raise _UncheckedError(f"It lists no submission by {quoted(self.handle)}. Give a handle that has some.")
        self.has_history = True
        yield from _oddities(self.judge, pages)
        listed = {problem.id for problem in self.problems}
        if listed and listed.isdisjoint(row.problem for row in rows):
            raise _UncheckedError(
                f"No submission by {quoted(self.handle)} is to a listed problem, such as {quoted(min(listed))}. "
                "If that is so of other handles too, its ids have changed."
            )

    def _unknown_handle(self) -> Iterator[str]:
        finding = self.client.finding
        try:
            page = next(self.judge.history(self.client, _NOBODY, None))
        except UnknownUserError:
            finding.differences.clear()  # a route that follows renames is right to refuse it
            finding.closed_pages.clear()
            return
        if not page.cursor.unconfirmed:
            yield f"It takes {quoted(_NOBODY)} for a user."
        elif not finding.closed_pages:
            finding.closed_pages.append(f"{self.judge.site_title} serves neither a profile nor its home page.")

    def _other_routes(self) -> Iterator[str]:
        assert self.judge.check_other_routes
        if not self.has_history:
            raise _UncheckedError("They need a history.")
        return self.judge.check_other_routes(self.client, self.handle)

    def _most_solved(self) -> Problem:
        """Any other problem might be closed, or have no submissions."""
        if not self.problems:
            raise _UncheckedError("It needs the catalogue.")
        return max(self.problems, key=lambda problem: problem.solvers or 0)

    def _submissions_to_a_problem(self) -> Iterator[str]:
        assert self.judge.problem_history
        problem = self._most_solved().id
        page = next(self.judge.problem_history(self.client, problem, Cursor()))
        if {row.problem for row in page.submissions} != {problem}:
            yield f"It does not list the submissions to {quoted(problem)}."
        yield from _oddities(self.judge, [page])

    def _link(self) -> Iterator[str]:
        url = self._most_solved().url
        try:
            status = self.client.status_of(url)
        except ServiceError:  # the client has noted why
            return
        if status in _GONE:
            yield f"{url} answers HTTP {status}."


def _if_empty(users: list[str]) -> list[str]:
    return [] if users else ["It lists nobody."]


def _oddities(judge: Judge, pages: list[Page]) -> Iterator[str]:
    rows, now = [row for page in pages for row in page.submissions], time.time()
    yield from (note for page in pages for note in page.notes)
    if verdicts := {row.verdict for row in rows} - judge.verdicts.outcomes.keys():
        yield f"It has verdicts that ojskill counts as unjudged without knowing them: {some(sorted(verdicts), 20)}."
    # A row without a verdict is read as one that is still being judged.
    old = {row.verdict for row in rows if row.time < now - UNSETTLED_SECONDS}
    if old and {row.verdict for row in rows} <= set(judge.verdicts.pending.split()):
        yield "It gives no submission a final verdict."
    # A time of zero is read as unknown, which some may be.
    times = [row.time for row in rows if row.time] or [row.time for row in rows]
    if odd := [second for second in times if not _EARLIEST < second < now + DAY]:
        yield f"It has a time of {odd[0]} s, which is not between {utc_day(_EARLIEST)} and today."
