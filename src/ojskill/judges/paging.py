"""Reading a list of submissions page by page, so as to stop anywhere and later read only what is new."""

import time
from collections.abc import Callable, Iterator, Sequence

from ojskill.common.constants import DAY
from ojskill.judges.records import BY_A_TEAM, Cursor, Page, Submission

UNSETTLED_SECONDS = 2 * DAY
"""Hacks, system tests and late arrivals can change a submission this recent. It is read again."""

PAGE_SIZE = 10_000  # the size that public clients of AOJ and Codeforces use
PEEK_SIZE = 100


def settled_before(limit: int, submissions: Sequence[Submission], pending: str) -> int:
    """Return the latest time, up to `limit`, before which none of these submissions can still change."""
    waiting = (row.time for row in submissions if row.verdict in pending.split() and row.left_out in ("", BY_A_TEAM))
    return min(limit, int(time.time()) - UNSETTLED_SECONDS, *waiting)


def newest_first(get: Callable[[Cursor, int], Page], cursor: Cursor, pending: str) -> Iterator[Page]:
    """Yield the pages of a list that grows at its head.

    `get(cursor, size)` reads the page after the cursor, and `pending` is that field of the judge's `Verdicts`.
    New submissions push the old ones back, so a walk that goes on from a stored place sees some rows
    twice but misses none. What arrived in the meantime is left to a walk of its own.
    """
    if cursor.pages:
        for page in _walk(get, cursor, pending):
            cursor = page.cursor
            yield page._replace(last=False)
    if cursor.settled:
        head = get(Cursor(), PEEK_SIZE)
        if _reaches_settled(head.submissions, cursor.settled):
            yield head._replace(cursor=Cursor(settled=_goal(cursor, head.submissions, pending)), last=True)
            return
    yield from _walk(get, Cursor(settled=cursor.settled), pending)


def _walk(get: Callable[[Cursor, int], Page], cursor: Cursor, pending: str) -> Iterator[Page]:
    """Read on to the settled rows or to an empty page. A short page is no end, since the server may cap its size."""
    previous: Sequence[Submission] = ()
    while True:
        rows = get(cursor, PAGE_SIZE)
        found, goal = rows.submissions, _goal(cursor, rows.submissions, pending)
        if found and found == previous:
            note = "The judge sent the same page twice, so older submissions may be missing."
            yield rows._replace(notes=[*rows.notes, note], cursor=Cursor(settled=cursor.settled), last=True)
            return
        if not found or _reaches_settled(found, cursor.settled):
            yield rows._replace(cursor=Cursor(settled=goal), last=True)
            return
        cursor = cursor._replace(rows=cursor.rows + len(found), pages=cursor.pages + 1, goal=goal)
        previous = found
        yield rows._replace(cursor=cursor)


def _goal(cursor: Cursor, submissions: Sequence[Submission], pending: str) -> int:
    newest = max((row.time for row in submissions), default=cursor.settled)
    return settled_before(cursor.goal if cursor.pages else newest, submissions, pending)


def _reaches_settled(submissions: Sequence[Submission], settled: int) -> bool:
    """Whether all later pages are stored already. A list in another order is read to its end."""
    return len(submissions) > 1 and submissions[0].id > submissions[-1].id and submissions[-1].time < settled
