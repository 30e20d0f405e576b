"""Sources as a server holds them: loaded once, asked by many threads, and fetched for in the background."""

import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from cachetools import LRUCache

from ojskill import banks
from ojskill.api.asked import Asked
from ojskill.api.sources import FittedLog, JudgeBank
from ojskill.assemble.records import Problems, Solves
from ojskill.errors import InputError, ServiceError
from ojskill.fetching import background
from ojskill.fetching.background import CATALOGUE, FetchQueue, Outcome, Place
from ojskill.fits.people import People
from ojskill.judges import JUDGES
from ojskill.judges.records import FetchState
from ojskill.store import fitfile
from ojskill.store.database import Database, connect
from ojskill.store.files import FilePath

_SCORED_KEPT = 256  # people or clubs of one judge; a long history takes about 200 kB
_LOCK_SECONDS = 5  # longer than a fetch takes to store a page, and short of a visitor's patience


@dataclass(frozen=True, kw_only=True)
class Readiness:
    """Whether some handles can be answered for. With no handles, it is about the problems alone."""

    ready: bool = True
    known: tuple[str, ...] = ()  # each has a stored history
    names: tuple[str, ...] = ()  # what those are called today, and then any aliases of theirs
    unknown: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()  # each could not be fetched, and has no stored history
    stale: tuple[str, ...] = ()  # each could not be fetched again, so its stored history serves
    unconfirmed: tuple[str, ...] = ()  # those of `known` that have no submission, and may be typos
    pending: Place | None = None  # of the fetch that will bring something newer
    age: float | None = None  # seconds, of the oldest of their histories
    failed: bool = False  # the judge did not answer
    unstored: bool = False  # the database could not take what was fetched
    turned_away: bool = False  # its queue is full
    retry_after: int = 0  # seconds, if something is lacking
    judge: str = ""  # where the fetch or the failure is, if that is not the source itself


class ServedFit(FittedLog):
    def __init__(self, name: str, path: FilePath) -> None:
        super().__init__(fitfile.load(path), Path(path).resolve())
        self.name = name

    def check(self, asked: Asked, watched: bool = False) -> Readiness:
        history = self.described().history
        known = tuple(handle for handle in asked.names if handle.casefold() in history.index)
        names = [history.users[history.index[handle.casefold()]] for handle in known]
        names += [alias for alias, member in history.aliases.items() if member in names]
        unknown = tuple(handle for handle in asked.names if handle not in known)
        return Readiness(known=known, names=tuple(names), unknown=unknown)


class ServedJudge(JudgeBank):
    def __init__(self, judge: str, db: Path, judges: Mapping[str, "ServedJudge"]) -> None:
        super().__init__(judge, db)
        self.name, self._judges, self._queue = judge, judges, FetchQueue(JUDGES[judge], db)
        self._loading, self._lock = threading.Lock(), threading.Lock()
        self._bank: tuple[object, People] | None = None  # with the versions of its catalogue and its file
        self._rated: LRUCache[Asked, tuple[object, list[People]]] = LRUCache(_SCORED_KEPT)

    def beside(self, judge: str) -> "ServedJudge":
        return self._judges[judge]

    def check(self, asked: Asked, watched: bool = False) -> Readiness:
        """Say at once how the people stand, and start any fetch that is due. A `watched` one falls due sooner."""
        here = self._check(list(asked.handles_on(self.judge)), watched, for_person=bool(asked.people))
        if not asked.other_judges:
            return here
        if here.unknown:  # the other judges can still rate them
            here = self._check([], watched=False, for_person=True)
        parts = [here]
        for other in map(self.beside, asked.other_judges):
            found = other._check(handles := list(asked.handles_on(other.judge)), watched=False, for_person=True)
            if not (found.ready or found.pending):  # that judge is down or crowded, and the rest go on without it
                found = replace(found, missing=tuple(handle for handle in handles if handle not in found.known))
            parts.append(replace(found, judge=other.judge))
        if any(part.known for part in parts):
            parts[1:] = [replace(part, ready=part.ready or not part.pending) for part in parts[1:]]
        worst = max(parts, key=lambda one: (not one.ready, bool(one.pending), one.unknown, one.missing, one.failed))
        age = max((part.age for part in parts if part.age is not None), default=None)
        return replace(worst, known=tuple(asked.names), names=here.names, age=age)

    def _check(self, handles: Sequence[str], watched: bool, *, for_person: bool) -> Readiness:
        fresh = background.WATCHED_SECONDS if watched else background.FRESH_SECONDS
        with self.database() as database:
            states = self._fetch_states(database, handles)
            ages = _ages(states)
            due = [handle for handle in handles if ages.get(handle, math.inf) >= fresh]
            early = {handle for handle, age in ages.items() if age < background.FRESH_SECONDS}
            outcomes, place = self._queue.ask([*due, CATALOGUE] if database.catalogue_is_due(self.name) else due, early)
            # A fetch is stored before the queue calls it ended, so only a later reading holds all that has ended.
            states |= self._fetch_states(database, due)
            catalogued = database.catalogue_fetched(self.name) is not None
        ages = _ages(states)
        unknown = tuple(handle for handle in due if outcomes[handle] is Outcome.UNKNOWN)
        known = tuple(handle for handle in handles if handle in ages and handle not in unknown)
        if handles and len(unknown) == len(handles):
            return Readiness(unknown=unknown)

        # A bank alone can list its problems, but only the catalogue says which of them a person may be offered.
        listed = catalogued or (not for_person and banks.path_of(self.name).exists())
        lost = [handle for handle in due if outcomes[handle] is Outcome.FAILED]
        missing = tuple(handle for handle in lost if handle not in ages)
        ready = listed and len(known) + len(unknown) + len(missing) == len(handles) and bool(known or not handles)
        failed, turned_away = (outcome in outcomes.values() for outcome in (Outcome.FAILED, Outcome.TURNED_AWAY))
        if (unstored := Outcome.UNSTORED in outcomes.values()) and not ready:
            raise ServiceError(f"What is fetched from {self.name} cannot be stored.")
        if not (ready or place or failed or turned_away):
            place = Place(0, "", 0)  # the database has lost a recent fetch, which the queue will soon repeat
        jobs = place.ahead + len(outcomes) if place else background.LONGEST_QUEUE
        wait = (self._queue.rest_left() or background.REST_SECONDS) if failed else jobs * JUDGES[self.name].gap
        return Readiness(
            ready=ready,
            known=known,
            names=tuple(states[handle].name for handle in known),
            unknown=unknown,
            missing=missing,
            stale=tuple(handle for handle in lost if handle in ages),
            unconfirmed=tuple(handle for handle in known if states[handle].cursor.unconfirmed),
            unstored=unstored,
            pending=place,
            age=max((ages[handle] for handle in known), default=None),
            failed=failed,
            turned_away=turned_away,
            retry_after=0 if ready and not missing else math.ceil(wait),
        )

    def described(self, tables: Sequence[Problems] = (), logs: Sequence[Solves] = ()) -> People:
        """A request brings no files, so the bank is kept until its catalogue or its file changes."""
        with self._loading, self.database() as database:
            file = banks.path_of(self.judge)
            version = database.catalogue_fetched(self.judge), file, file.exists() and file.stat().st_mtime_ns
            if not self._bank or self._bank[0] != version:
                self._bank = version, super().described()
            return self._bank[1]

    def remembered(self, asked: Asked, work: Callable[[], list[People]]) -> list[People]:
        """Only a question's latest answer is kept, since a watched club has a new one every few seconds."""
        version = [self.beside(judge)._version(asked) for judge in (self.judge, *asked.other_judges)]
        with self._lock:
            kept = self._rated.get(asked)
        if not kept or kept[0] != version:
            kept = version, work()
            with self._lock:
                self._rated[asked] = kept
        return kept[1]

    def _version(self, asked: Asked) -> object:
        """Whatever changes when the bank does, or when more is fetched of these people."""
        with self.database() as database:
            states = self._fetch_states(database, list(asked.handles_on(self.judge)))
        return self.described(), *states.items()

    def _fetch_states(self, database: Database, handles: Sequence[str]) -> dict[str, FetchState]:
        return {handle: state for handle in handles if (state := database.fetch_state(self.name, "user", handle))}

    @contextmanager
    def database(self) -> Iterator[Database]:
        """Open the database. An error in the block names a file, so it is raised as the server's own fault."""
        try:
            with connect(self.db, patience=_LOCK_SECONDS) as database:
                yield database
        except InputError as error:
            raise ServiceError(str(error)) from error


Served = ServedFit | ServedJudge


def _ages(states: dict[str, FetchState]) -> dict[str, float]:
    """Return the seconds since each history was last read to its end, for those that ever were."""
    return {handle: time.time() - state.fetched for handle, state in states.items() if state.fetched}


def sources(fits: Sequence[FilePath], db: FilePath | None = None, reserved: Sequence[str] = ()) -> dict[str, Served]:
    """Each fit under its file's name without the suffix, and then the judges. No fit may have a `reserved` name."""
    files = [Path(fit) for fit in fits if str(fit).lower() not in JUDGES or Path(fit).is_file()]
    taken = {*JUDGES, *reserved}
    for file in files:
        if file.stem in taken:
            raise InputError(
                f"{file} would be served as {file.stem!r}, and that name is taken. "
                f"Rename the file, such as to {file.stem}-fit{file.suffix}."
            )
        taken.add(file.stem)
    served: dict[str, Served] = {file.stem: ServedFit(file.stem, file) for file in files}
    judges: dict[str, ServedJudge] = {}
    with connect(db, create=True) as database:
        judges |= {judge: ServedJudge(judge, database.path, judges) for judge in JUDGES}
    return served | judges
