"""What a server answers from: fits and judges that stay loaded, and that many threads ask at once."""

import math
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from cachetools import LRUCache

from ojskill import banks
from ojskill.api import inputs, preparing
from ojskill.api.fit import Fit
from ojskill.api.marks import MarkBook, with_marks
from ojskill.api.sources import Prepared
from ojskill.assemble.records import Problems, Solves
from ojskill.common.wording import plural
from ojskill.errors import InputError, ServiceError
from ojskill.fetching import background
from ojskill.fetching.background import CATALOGUE, FetchQueue, Outcome, Place
from ojskill.judges import JUDGES
from ojskill.judges.handles import handles_in
from ojskill.judges.records import FetchState
from ojskill.store import fitfile
from ojskill.store.database import Database, connect
from ojskill.store.files import FilePath
from ojskill.store.marks import Mark
from ojskill.store.solves import stored_histories

_SCORED_KEPT = 256  # people or clubs of one judge; a long history takes about 200 kB
_LOCK_SECONDS = 5  # longer than a fetch takes to store a page, and short of a visitor's patience


def marked(fit: Fit, handles: Sequence[str], marks: Sequence[Mark], until: date | None = None) -> Fit:
    """Narrow the fit to these users, and add their marks. It is never cached, as the marks may be one visitor's."""
    if not marks:
        return fit
    alone = fit.fitted.select(np.unique(fit.fitted.user_positions(list(handles))))
    return Fit(Prepared(with_marks(alone, marks, inputs.end_of(until))))


@dataclass(frozen=True, kw_only=True)
class Readiness:
    """Whether some handles can be answered for. With no handles, it is about the problems alone."""

    ready: bool = True
    known: tuple[str, ...] = ()  # each has a stored history
    names: tuple[str, ...] = ()  # what those are called today, and then any aliases of theirs
    unknown: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()  # each could not be fetched, and has no stored history
    pending: Place | None = None  # of the fetch that will bring something newer
    age: float | None = None  # seconds, of the oldest of their histories
    failed: bool = False  # the judge did not answer
    unstored: bool = False  # the database could not take what was fetched
    turned_away: bool = False  # its queue is full
    retry_after: int = 0  # seconds, if something is lacking
    judge: str = ""  # where the fetch or the failure is, if that is not the source itself


class Source(Protocol):
    name: str
    book: MarkBook

    def handles_in(self, text: str) -> list[str]:
        """The handles in a text that someone typed or pasted."""

    def check(self, handles: Sequence[str], watched: bool = False) -> Readiness:
        """Say at once how these handles stand, and start any fetch that is due. A `watched` one falls due sooner."""

    def answers(self, known: Sequence[str], until: date | None = None) -> Fit:
        """Return a fit that rates the handles that `check` found ready. It holds no stored marks."""


class ServedFit:
    def __init__(self, name: str, path: FilePath) -> None:
        self.name = name
        self._answers = Fit(Prepared(preparing.described(fitfile.load(path), [])))
        self.book = MarkBook.of_fit(Path(path).resolve(), self._answers.fitted.data.history)

    def handles_in(self, text: str) -> list[str]:
        return handles_in(text, self._answers.fitted.data.history.index)

    def check(self, handles: Sequence[str], watched: bool = False) -> Readiness:
        history = self._answers.fitted.data.history
        known = tuple(handle for handle in handles if handle.casefold() in history.index)
        names = [history.users[history.index[handle.casefold()]] for handle in known]
        names += [alias for alias, member in history.aliases.items() if member in names]
        return Readiness(known=known, names=tuple(names), unknown=tuple(each for each in handles if each not in known))

    def answers(self, known: Sequence[str], until: date | None = None) -> Fit:
        if until is not None:
            raise InputError("Only a judge's handles can be rated as of a day. A fit's users have `progress`.")
        return self._answers


class ServedJudge:
    def __init__(self, name: str, db: Path) -> None:
        self.name, self._db = name, db
        self._queue = FetchQueue(JUDGES[name], db)
        self._loading, self._lock = threading.Lock(), threading.Lock()
        self._bank: tuple[object, Fit] | None = None  # with the versions of its catalogue and its file
        self._scored: LRUCache[tuple[Any, ...], Fit] = LRUCache(_SCORED_KEPT)
        self.book = MarkBook.of_judge(name, db)

    def handles_in(self, text: str) -> list[str]:
        return handles_in(text)

    def check(self, handles: Sequence[str], watched: bool = False) -> Readiness:
        return self._check(handles, watched, for_person=bool(handles))

    def check_catalogue(self) -> Readiness:
        """Check that problems can be offered to someone who has no history here."""
        return self._check([], watched=False, for_person=True)

    def _check(self, handles: Sequence[str], watched: bool, *, for_person: bool) -> Readiness:
        fresh = self._queue.fresh_seconds(watched)
        with self._database() as database:
            states = self._fetch_states(database, handles)
            ages = _ages(states)
            due = [handle for handle in handles if ages.get(handle, math.inf) >= fresh]
            outcomes, place = self._queue.ask([*due, CATALOGUE] if database.catalogue_is_due(self.name) else due, fresh)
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
        missing = tuple(handle for handle in due if handle not in ages and outcomes[handle] is Outcome.FAILED)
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
            unstored=unstored,
            pending=place,
            age=max((ages[handle] for handle in known), default=None),
            failed=failed,
            turned_away=turned_away,
            retry_after=0 if ready and not missing else math.ceil(wait),
        )

    def answers(self, known: Sequence[str], until: date | None = None) -> Fit:
        with self._database() as database:
            bank, states = self._current_bank(database), self._fetch_states(database, known)
            if not known:
                return bank
            key = (bank, until, *states.items())
            with self._lock:
                if key in self._scored:
                    return self._scored[key]
            names = {handle: state.name for handle, state in states.items()}
            stored = stored_histories(database, self.name, names)
            # The count bears on the answer only where it explains an empty history.
            left_out = 0 if len(stored) else sum(database.left_out(self.name, list(names.values())).values())
        rated = preparing.with_handles(bank.fitted, known, stored, inputs.end_of(until))
        note = plural(
            "Left out {count:,} submission that says nothing of skill, as in a marathon or the gym.",
            "Left out {count:,} submissions that say nothing of skill, as in a marathon or the gym.",
            left_out,
        )
        answers = Fit(Prepared(replace(rated, remarks=(*rated.remarks, note)) if left_out else rated))
        with self._lock:
            self._scored[key] = answers
        return answers

    def history(self, handle: str) -> Solves | None:
        """What is stored of this handle, if it was ever fetched."""
        with self._database() as database:
            state = database.fetch_state(self.name, "user", handle)
            return stored_histories(database, self.name, {handle: state.name}) if state and state.fetched else None

    def _fetch_states(self, database: Database, handles: Sequence[str]) -> dict[str, FetchState]:
        return {handle: state for handle in handles if (state := database.fetch_state(self.name, "user", handle))}

    def _current_bank(self, database: Database) -> Fit:
        with self._loading:
            catalogued, file = database.catalogue_fetched(self.name), banks.path_of(self.name)
            version = catalogued, file, file.exists() and file.stat().st_mtime_ns  # `update` changes the file
            if not self._bank or self._bank[0] != version:
                catalogue = Problems.listed(database.catalogue(self.name) if catalogued else ())
                self._bank = version, Fit(Prepared(preparing.bank_of(self.name, catalogue)))
            return self._bank[1]

    @contextmanager
    def _database(self) -> Iterator[Database]:
        """Open the database. An error in the block names a file, so it is raised as the server's own fault."""
        try:
            with connect(self._db, patience=_LOCK_SECONDS) as database:
                yield database
        except InputError as error:
            raise ServiceError(str(error)) from error


def _ages(states: dict[str, FetchState]) -> dict[str, float]:
    """Return the seconds since each history was last read to its end, for those that ever were."""
    return {handle: time.time() - state.fetched for handle, state in states.items() if state.fetched}


def sources(fits: Sequence[FilePath], db: FilePath | None = None, reserved: Sequence[str] = ()) -> dict[str, Source]:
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
    served: dict[str, Source] = {file.stem: ServedFit(file.stem, file) for file in files}
    with connect(db, create=True) as database:
        return served | {judge: ServedJudge(judge, database.path) for judge in JUDGES}
