"""The active users whose histories update a bank: choosing them, and fetching them so as to stop anywhere."""

import json
import math
import time
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ojskill.assemble.accounts import RELAY_PREFIXES
from ojskill.constants import DAY
from ojskill.fetched import Problem
from ojskill.judges import aoj, atcoder, codeforces
from ojskill.judges.client import Client
from ojskill.judges.judge import Judge, Service, UnknownUserError
from ojskill.progress import Progress
from ojskill.store.database import Database
from ojskill.store.files import write_whole
from ojskill.wording import counted, some

_RESUMABLE_SECONDS = 7 * DAY  # after a week, the users who were active then say little of now
_REPLY_SECONDS = 1.0  # a guess at the time to download a page of a history


class _Source(NamedTuple):
    recent_users: Callable[[Service], list[str]]
    first_requests: int  # for a whole history
    later_requests: int  # for what is new of a stored one


_SOURCES = {
    "aoj": _Source(aoj.recent_users, 3, 1),  # the profile, a page, and the empty page that ends the list
    "atcoder": _Source(atcoder.recent_users, 12, 3),  # 500 rows a page, and the ranking's top has some 10,000
    "codeforces": _Source(codeforces.recent_users, 2, 1),
}


class _Panel(NamedTuple):
    wanted: int
    chosen_at: int
    handles: list[str]
    done: int = 0  # of the handles, in order


def plan_path(histories: Path) -> Path:
    """Where an update that has not ended keeps its choice of users, since the judge's lists change by the minute."""
    return histories.with_suffix(".json")


def fetch_panel(
    judge: Judge,
    database: Database,
    wanted: int,
    known: Sequence[Problem],
    progress: Progress,
    notify: Callable[[str], None],
) -> list[str]:
    """Store the histories and then the catalogue, joined with the `known` problems. Return notes."""
    with closing(Client(judge, book_turn=partial(database.book_turn, judge.name), waiting=notify)) as client:
        panel = _unfinished(plan_path(database.path), wanted)
        if panel is None:
            progress("Finding active users", None)
            panel = _Panel(wanted, int(time.time()), _chosen(judge, client, wanted))
            _keep(panel, database)
        due = {handle: database.feed(judge.name, "user", handle) for handle in panel.handles[panel.done :]}
        source = _SOURCES[judge.name]
        requests = sum(source.later_requests if feed else source.first_requests for feed in due.values())
        notify(_forecast(judge, len(due), len(panel.handles), requests))

        notes, gone = list[str](), []
        for done, (handle, feed) in enumerate(due.items()):
            progress(f"Fetching {handle}", done / len(due))
            try:
                for page in judge.history(client, handle, feed):
                    database.save_page(judge.name, "user", handle, page)
                    notes += page.notes
            except UnknownUserError:
                gone.append(handle)
            _keep(panel._replace(done=panel.done + done + 1), database)
        if gone:
            notes.append(f"{judge.title} lists users that it no longer has: {some(gone, 20)}.")

        progress("Fetching the catalogue", None)
        stored = list({problem.id: problem for problem in (*known, *database.catalogue(judge.name))}.values())
        listing = judge.catalogue(client, stored)
        database.save_catalogue(judge.name, [*stored, *listing.problems])
        return [*notes, *listing.notes]


def _keep(panel: _Panel, database: Database) -> None:
    write_whole(plan_path(database.path), json.dumps(panel._asdict()).encode())


def _unfinished(path: Path, wanted: int) -> _Panel | None:
    with suppress(OSError, ValueError, TypeError):  # without a readable plan, the users are chosen again
        panel = _Panel(**json.loads(path.read_bytes()))
        if panel.wanted == wanted and 0 <= time.time() - panel.chosen_at < _RESUMABLE_SECONDS:
            return panel
    return None


def _chosen(judge: Judge, service: Service, wanted: int) -> list[str]:
    """Half from the top of the ranking, who solve the hard and the rare problems, and half from anyone seen lately.

    Those are taken in the order of a hash. It is as fair as a lottery, and favours the same people each time,
    whose histories are already stored.
    """
    ranked = _people(judge.top_users(service, wanted))
    recent = _people(_SOURCES[judge.name].recent_users(service))
    lottery = sorted(recent, key=lambda handle: (zlib.crc32(handle.casefold().encode()), handle))
    handles: dict[str, str] = {}
    for handle in chain(ranked[: math.ceil(wanted / 2)], lottery, ranked):
        handles.setdefault(handle.casefold(), handle)
    return list(handles.values())[:wanted]


def _people(handles: list[str]) -> list[str]:
    return [handle for handle in handles if not handle.casefold().startswith(RELAY_PREFIXES)]


def _forecast(judge: Judge, due: int, chosen: int, requests: int) -> str:
    minutes = counted(max(round(requests * (judge.gap + _REPLY_SECONDS) / 60), 1), "minute")
    whom = counted(chosen, "active user") if due == chosen else f"the remaining {due:,} of {chosen:,} active users"
    return (
        f"Fetching {whom} from {judge.title} takes about {minutes}, and the fit a minute or two more. "
        "It is safe to stop and run again."
    )
