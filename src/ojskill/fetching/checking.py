"""Trying each route of a judge once, to find where it differs from what its module assumes. Nothing is stored."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice
from typing import Any

from ojskill.common.constants import DAY
from ojskill.common.wording import quoted, some, utc_day
from ojskill.errors import ServiceError
from ojskill.fetching.client import Client
from ojskill.judges.judge import Judge, Parsed, RefusalError, UnknownUserError
from ojskill.judges.records import Cursor, Page, Problem

_NOBODY = "no_such_user_9f3k2q"
_EARLIEST = 946_684_800  # the start of 2000, before any of these judges
_PAGES = 2  # enough to show that paging moves on


class _StrictClient(Client):
    def get_if_served(self, path: str, parse: Callable[[Any], Parsed], /, **query: str | int) -> Parsed | None:
        """A fetch goes on without an optional route, but a check must report that it is gone."""
        try:
            return self.get(path, parse, **query)
        except RefusalError as refusal:
            if refusal.status == 404:
                raise
            return None


def check(judge: Judge, handle: str) -> dict[str, list[str]]:
    """Return what differs, for each thing that was tried. An empty list means that all is as assumed."""
    client = _StrictClient(judge, book_turn=lambda earliest, gap: earliest, waiting=lambda text: None, attempts=1)
    problems: list[Problem] = []

    def catalogue() -> Iterator[str]:
        listed = judge.catalogue(client, []).problems
        problems.extend(problem for problem in listed if problem.url and not problem.left_out)
        if not any(problem.title for problem in problems):
            yield "It lists no problem with a title."

    def unknown_handle() -> Iterator[str]:
        try:
            next(judge.history(client, _NOBODY, None))
        except UnknownUserError:
            return
        yield f"It has a history for {quoted(_NOBODY)}."

    def link() -> Iterator[str]:
        if (status := client.status_of(problems[-1].url)) != 200:
            yield f"{problems[-1].url} answers HTTP {status}."

    with closing(client):
        found = {
            "catalogue": _differences(catalogue),
            "history": _differences(lambda: _oddities(judge, judge.history(client, handle, None))),
            "unknown handle": _differences(unknown_handle),
            "ranking": _differences(lambda: _complain_if_empty(judge.top_users(client, 1))),
        }
        if recent := judge.recent_users:
            found["recent users"] = _differences(lambda: _complain_if_empty(recent(client)))
        if other_routes := judge.check_other_routes:
            found["other routes"] = _differences(lambda: other_routes(client, handle))
        if problems and (by_problem := judge.problem_history):
            pages = islice(by_problem(client, problems[0].id, Cursor()), 1)
            found["a problem's submissions"] = _differences(lambda: _oddities(judge, pages))
        found["problem link"] = _differences(link) if problems else ["It was not tried, for lack of a catalogue."]
    return found


def _differences(differences: Callable[[], Iterator[str]]) -> list[str]:
    try:
        return list(differences())
    except UnknownUserError as error:
        return [f"It has no user {quoted(str(error))}. Give your handle there, with --judge."]
    except ServiceError as error:
        return [str(error)]


def _complain_if_empty(users: list[str]) -> Iterator[str]:
    if not users:
        yield "It lists nobody."


def _oddities(judge: Judge, pages: Iterator[Page]) -> Iterator[str]:
    read = list(islice(pages, _PAGES))
    rows = [row for page in read for row in page.submissions]
    yield from dict.fromkeys(note for page in read for note in page.notes)
    if not rows:
        yield "It lists no submissions, so their form was not checked."
    if verdicts := {row.verdict for row in rows} - judge.verdicts.outcomes.keys():
        yield f"It has verdicts that ojskill counts as unjudged without knowing them: {some(sorted(verdicts), 20)}."
    if times := [row.time for row in rows if not _EARLIEST < row.time < time.time() + DAY]:
        yield f"It has a time of {times[0]} s, which is not between {utc_day(_EARLIEST)} and today."
