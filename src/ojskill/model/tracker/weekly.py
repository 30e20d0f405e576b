"""Events sorted into each user's active weeks, in the order that lets the filter move all users at once."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from ojskill.data import Floats, Ints, Readings, group_minima, pair_keys
from ojskill.model.tracker.events import Events, week_of


@dataclass(frozen=True)
class ActiveWeeks:
    """A row for everyone's first active week, then for everyone's second, and so on. Each such run is a step.

    Users with more weeks come first, so the users of each step are a prefix of those of the step before.
    """

    user: Ints  # of each row
    time: Floats  # of the row's last event; NaN for a user without times
    age: Ints  # weeks since the user's first row
    waited: Ints  # weeks since the user's previous row
    steps: list[slice]
    last: Ints  # the last row of each user
    row: Ints  # of each event
    reading_row: Ints

    @classmethod
    def of(cls, events: Events, readings: Readings, last_time: Floats) -> Self:
        """Every user has a row for the week of their last activity. Events without a time fall in the first."""
        users = len(last_time)
        user = np.concatenate([events.user, readings.user, np.arange(users)])
        time = np.concatenate([events.time, readings.time, last_time])
        first = group_minima(user, time, users)
        age = np.nan_to_num(week_of(time) - week_of(first)[user]).astype(np.int64)
        keys, key = np.unique(pair_keys(user, age), return_inverse=True)
        latest = np.full(len(keys), np.nan)
        np.fmax.at(latest, key, time)

        user, age = keys >> 32, keys & 0xFFFFFFFF
        weeks = np.bincount(user, minlength=users)
        step = np.arange(len(keys)) - (np.cumsum(weeks) - weeks)[user]
        order = np.lexsort((-weeks[user], step))
        row_of_key = np.argsort(order)
        return cls(
            user=user[order],
            time=latest[order],
            age=age[order],
            waited=np.where(step > 0, np.diff(age, prepend=0), 0)[order],
            steps=[slice(*ends) for ends in pairwise(np.append(0, np.cumsum(np.bincount(step))))],
            last=row_of_key[np.cumsum(weeks) - 1],
            row=row_of_key[key[: len(events)]],
            reading_row=row_of_key[key[len(events) : len(key) - users]],
        )

    def __len__(self) -> int:
        return len(self.user)
