"""Choosing the active users whose histories update a bank, and fetching them so that a stopped update can resume."""

import json
import math
import time
import zlib
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ojskill.assemble.accounts import RELAY_PREFIXES
from ojskill.common.constants import DAY
from ojskill.common.wording import counted, some
from ojskill.fetching.fetcher import Fetcher
from ojskill.judges.judge import Judge, Service
from ojskill.store.files import write_whole

_RESUMABLE_SECONDS = 7 * DAY  # after a week, the users who were active then say little of now
_REPLY_SECONDS = 1.0  # a guess at the time to download a page of a history


class _Plan(NamedTuple):
    """An update saves its choice of users until it ends, since the judge's lists change by the minute."""

    wanted: int
    chosen_at: int
    handles: list[str]
    done: int = 0  # of the handles, in order


def fetch_active_users(fetcher: Fetcher, wanted: int, plan_path: Path) -> None:
    """Store the histories of `wanted` users, going on from the plan at this path if there is one."""
    judge, plan = fetcher.judge, _unfinished_plan(plan_path, wanted)
    if plan is None:
        fetcher.progress("Finding active users", None)
        plan = _Plan(wanted, int(time.time()), _choose_users(judge, fetcher.client, wanted))
        _save(plan, plan_path)
    due = plan.handles[plan.done :]
    stored = sum(fetcher.database.fetch_state(judge.name, "user", handle) is not None for handle in due)
    requests = stored * judge.requests_for_stored_history + (len(due) - stored) * judge.requests_for_new_history
    fetcher.notify(_forecast(judge, len(due), len(plan.handles), requests))
    if gone := fetcher.users(due, lambda count: _save(plan._replace(done=plan.done + count), plan_path)):
        fetcher.notes.append(f"{judge.title} lists users that it no longer has: {some(gone, 20)}.")


def _save(plan: _Plan, path: Path) -> None:
    write_whole(path, json.dumps(plan._asdict()).encode())


def _unfinished_plan(path: Path, wanted: int) -> _Plan | None:
    with suppress(OSError, ValueError, TypeError):  # without a readable plan, the users are chosen again
        plan = _Plan(**json.loads(path.read_bytes()))
        if plan.wanted == wanted and 0 <= time.time() - plan.chosen_at < _RESUMABLE_SECONDS:
            return plan
    return None


def _choose_users(judge: Judge, service: Service, wanted: int) -> list[str]:
    """Take half from the top of the ranking, who solve the hard and rare problems, and half from recent users.

    Recent users are taken in the order of a hash. It is as fair as a lottery, and favours the same people each
    time, whose histories are already stored.
    """
    ranked = _without_relays(judge.top_users(service, wanted))
    recent = _without_relays(judge.recent_users(service)) if judge.recent_users else ranked
    lottery = sorted(recent, key=lambda handle: (zlib.crc32(handle.casefold().encode()), handle))
    handles: dict[str, str] = {}
    for handle in chain(ranked[: math.ceil(wanted / 2)], lottery, ranked):
        handles.setdefault(handle.casefold(), handle)
    return list(handles.values())[:wanted]


def _without_relays(handles: list[str]) -> list[str]:
    return [handle for handle in handles if not handle.casefold().startswith(RELAY_PREFIXES)]


def _forecast(judge: Judge, due: int, chosen: int, requests: int) -> str:
    minutes = counted(max(round(requests * (judge.gap + _REPLY_SECONDS) / 60), 1), "minute")
    whom = counted(chosen, "active user") if due == chosen else f"the remaining {due:,} of {chosen:,} active users"
    return (
        f"Fetching {whom} from {judge.title} takes about {minutes}, and the fit a minute or two more. "
        "It is safe to stop and run again."
    )
