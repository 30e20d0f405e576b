"""Events counted by user and week, in the order that lets the filter move all users at once."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from scipy import sparse

from ojskill.data import Floats, Ints, pair_keys
from ojskill.model.tracker.events import Events, week_of


@dataclass(frozen=True)
class Diary:
    """A row for everyone's first active week, then for everyone's second, and so on. Each such run is a step.

    Users with more weeks come first, so a step holds the leading users of the step before.
    """

    user: Ints  # of each row
    time: Floats  # of the row's last event; NaN for a user without times
    waited: Ints  # weeks since the user's previous row
    bounds: Ints  # of the steps, in rows
    last: Ints  # the last row of each user
    row: Ints  # of each event
    counts: sparse.csr_array  # (row, column)

    @classmethod
    def of(cls, events: Events, column: Ints, columns: int, last_time: Floats) -> Self:
        """Every user has a row for the week of their last submission. Events without a time fall in the first."""
        users = len(last_time)
        user, time = np.append(events.user, np.arange(users)), np.append(events.time, last_time)
        first = np.full(users, np.nan)
        np.fmin.at(first, user, time)
        elapsed = np.nan_to_num(week_of(time) - week_of(first)[user]).astype(np.int64)
        keys, key = np.unique(pair_keys(user, elapsed), return_inverse=True)
        latest = np.full(len(keys), np.nan)
        np.fmax.at(latest, key, time)

        user, elapsed = keys >> 32, keys & 0xFFFFFFFF
        weeks = np.bincount(user, minlength=users)
        step = np.arange(len(keys)) - (np.cumsum(weeks) - weeks)[user]
        order = np.lexsort((-weeks[user], step))
        row_of_key = np.argsort(order)
        row = row_of_key[key[: len(events)]]
        return cls(
            user=user[order],
            time=latest[order],
            waited=np.where(step > 0, np.diff(elapsed, prepend=0), 0)[order],
            bounds=np.append(0, np.cumsum(np.bincount(step))),
            last=row_of_key[np.cumsum(weeks) - 1],
            row=row,
            counts=sparse.csr_array((np.ones(len(row)), (row, column)), (len(keys), columns)),
        )

    @cached_property
    def steps(self) -> list[tuple[slice, sparse.csr_array]]:
        return [(slice(low, high), self.counts[low:high]) for low, high in pairwise(self.bounds)]
