"""Fetching for a server's visitors: one queue for each judge, so that no crowd can hurry it or wait on another."""

import logging
import math
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from cachetools import LRUCache

from ojskill.errors import OjskillError, ServiceError
from ojskill.fetching import needs_rest, refresh
from ojskill.fetching.client import TemporaryError
from ojskill.judges.judge import Judge

FRESH_SECONDS = 300  # about the least time in which someone solves a problem and comes back for another
WATCHED_SECONDS = 20  # replaces FRESH_SECONDS while an attempt runs; ten times the slowest judge's pace
REST_SECONDS = 60  # after a failure, unless the judge asks for longer
LONGEST_QUEUE = 100  # two of the largest clubs, which is several minutes at a judge's pace

CATALOGUE = None
"""Stands for the judge's list of problems, where a handle is expected."""

_SHORT_QUEUE = 5  # beyond it, those who wait for a verdict give way to those who have nothing to look at
_OUTCOMES_KEPT = 10_000  # more than a judge's pace allows within FRESH_SECONDS

_log = logging.getLogger(__name__)


class Outcome(Enum):
    PENDING = auto()
    FETCHED = auto()
    UNKNOWN = auto()  # to the judge
    FAILED = auto()
    UNSTORED = auto()  # since the database is full, read-only or locked
    TURNED_AWAY = auto()  # by a full queue


@dataclass
class _Job:
    handle: str | None
    queued: float = field(default_factory=time.monotonic)
    stage: str = ""


@dataclass(frozen=True)
class Place:
    """A place says where the first of a visitor's jobs stands in the queue."""

    ahead: int
    stage: str
    waited: float  # seconds


class FetchQueue:
    """The queue fetches from one judge in a background thread, and remembers how each fetch ended."""

    def __init__(self, judge: Judge, db: Path) -> None:
        self._judge, self._db = judge, db
        self._lock = threading.Lock()
        self._jobs: dict[str | None, _Job] = {}  # in order; the first is under way
        self._outcomes: LRUCache[str | None, tuple[Outcome, float]] = LRUCache(_OUTCOMES_KEPT)  # and when
        self._resting_until = 0.0
        self._failing: set[str | None] = set()  # the jobs with a temporary failure since the last success

    def fresh_seconds(self, watched: bool) -> float:
        """Return how long a fetched history counts as current. `watched` means that someone waits for a verdict."""
        return WATCHED_SECONDS if watched and len(self._jobs) < _SHORT_QUEUE else FRESH_SECONDS

    def ask(self, handles: Sequence[str | None], fresh: float) -> tuple[dict[str | None, Outcome], Place | None]:
        """Queue whichever of these was not tried lately, and return how each stands. This never waits."""
        with self._lock:
            idle = not self._jobs
            # A failure clears the queue, so a handle that failed before goes last, where it holds up nobody.
            failed = {key for key, (outcome, _) in self._outcomes.items() if outcome is Outcome.FAILED}
            ordered = sorted(handles, key=lambda handle: _key(handle) in failed)
            outcomes = {handle: self._outcome(handle, fresh) for handle in ordered}
            if idle and self._jobs:
                threading.Thread(target=self._work, name=f"fetch {self._judge.name}", daemon=True).start()
            keys, now = set(map(_key, handles)), time.monotonic()
            jobs = enumerate(self._jobs.items())
            places = (Place(ahead, job.stage, now - job.queued) for ahead, (key, job) in jobs if key in keys)
            return outcomes, next(places, None)

    def rest_left(self) -> float:
        """Return the seconds until the judge is asked anything again."""
        return max(self._resting_until - time.monotonic(), 0)

    def _outcome(self, handle: str | None, fresh: float) -> Outcome:
        key = _key(handle)
        outcome, when = self._outcomes.get(key, (Outcome.FAILED, -math.inf))
        lasts: dict[Outcome, float] = dict.fromkeys((Outcome.FAILED, Outcome.UNSTORED), REST_SECONDS)
        lasts[Outcome.FETCHED] = fresh if handle else FRESH_SECONDS
        if time.monotonic() < when + lasts.get(outcome, FRESH_SECONDS):
            return outcome
        if key not in self._jobs:
            if self.rest_left():
                return Outcome.FAILED
            if len(self._jobs) >= LONGEST_QUEUE:
                return Outcome.TURNED_AWAY
            self._jobs[key] = _Job(handle)
        return Outcome.PENDING

    def _work(self) -> None:
        """Run jobs until none is left. `ask` then starts a new thread."""
        busy = True
        while busy:
            with self._lock:
                key, job = next(iter(self._jobs.items()))
            outcome, give_up = self._run(job)
            with self._lock:
                self._outcomes[key] = outcome, time.monotonic()
                del self._jobs[key]
                if give_up:
                    self._jobs.clear()
                busy = bool(self._jobs)

    def _run(self, job: _Job) -> tuple[Outcome, bool]:
        """Fetch for one job. Return its outcome, and whether the jobs that wait should be dropped."""

        def progress(stage: str, share: float | None) -> None:
            job.stage = stage

        try:
            found = refresh(self._judge, job.handle, self._db, progress)
        except TemporaryError as error:
            _log.warning("%s", error)
            self._failing.add(_key(job.handle))
            if rests := needs_rest(error, len(self._failing)):
                self._resting_until = time.monotonic() + max(REST_SECONDS, error.retry_after)
            return Outcome.FAILED, rests
        except OjskillError as error:
            _log.warning("%s", error)
            return Outcome.FAILED if isinstance(error, ServiceError) else Outcome.UNSTORED, False
        except Exception:
            _log.exception("Fetching from %s failed.", self._judge.title)  # and the queue must still move
            return Outcome.FAILED, False
        self._resting_until, self._failing = 0.0, set()
        return Outcome.FETCHED if found else Outcome.UNKNOWN, False


def _key(handle: str | None) -> str | None:
    return handle and handle.casefold()
