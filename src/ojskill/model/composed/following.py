"""Following a few people's histories once. A rating, the progress, the topics and the picks all need the same run."""

from hashlib import blake2b
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from ojskill.data import History
from ojskill.model.tracker import Ratings, Tags, Tracker, Trajectories
from ojskill.model.tracker.topics import Offsets

# Trajectories take about as much memory as their events, and a few thousand more for their tables. So the cache keeps
# the last 64 at most, and never a whole judge's.
_EVENTS_KEPT, _EVENTS_OF_ANY = 320_000, 5000


def _cache_key(tracker: Tracker, history: History) -> tuple[int, bytes]:
    """Trajectories hold their tracker, so no other tracker can have that id while they are kept."""
    arrays = [history.users, history.last_time, np.array(history.known_until), *history.submissions.columns]
    arrays += [*history.marks, *history.readings]
    contents = ((array.astype(str) if array.dtype == object else array).tobytes() for array in arrays)
    return id(tracker), blake2b(b"".join(contents)).digest()


@cached(LRUCache(_EVENTS_KEPT, lambda paths: len(paths.run.events) + _EVENTS_OF_ANY), _cache_key, Lock())
def followed(tracker: Tracker, history: History) -> Trajectories:
    return tracker.follow(history)


def rated(tracker: Tracker, history: History) -> Ratings:
    """Rate every user. One person's trajectory is kept for the questions about them that come next."""
    return followed(tracker, history).ratings() if len(history) == 1 else tracker.ratings(history)


def topic_offsets(tracker: Tracker, history: History, tags: Tags) -> Offsets:
    if len(history) == 1:
        return followed(tracker, history).topics(tags)
    return Offsets._make(
        map(np.concatenate, zip(*tracker.in_batches(history, lambda paths: paths.topics(tags)), strict=True))
    )
