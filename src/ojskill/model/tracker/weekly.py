"""Events sorted into each user's active weeks, in the order that lets the filter move all users at once."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from ojskill.data import Floats, Ints, Readings, count_before, group_minima, pair_keys
from ojskill.model.tracker.events import Events, week_of


class Breaks(NamedTuple):
    """Moments at which a user's week is cut in two, so that the filter shows its belief just before each."""

    user: Ints
    time: Floats


NO_BREAKS = Breaks(np.zeros(0, dtype=np.int32), np.zeros(0))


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
    break_row: Ints  # the row that each break begins

    @classmethod
    def of(cls, events: Events, readings: Readings, last_time: Floats, breaks: Breaks = NO_BREAKS) -> Self:
        """Every user has a row for the week of their last activity. Events without a time fall in the first."""
        users = len(last_time)
        user = np.concatenate([events.user, readings.user, breaks.user, np.arange(users)])
        time = np.concatenate([events.time, readings.time, breaks.time, last_time])
        first = group_minima(user, time, users)
        age = np.nan_to_num(week_of(time) - week_of(first)[user]).astype(np.int64)
        # Both terms grow with time, so their sum changes whenever a week ends or a break is passed.
        passed = count_before(*breaks, user, np.nextafter(np.nan_to_num(time), np.inf)) if len(breaks.user) else 0
        keys, key = np.unique(pair_keys(user, age + passed), return_inverse=True)
        latest, ages = np.full(len(keys), np.nan), np.empty(len(keys), dtype=np.int64)
        np.fmax.at(latest, key, time)
        ages[key] = age

        user, age = keys >> 32, ages
        weeks = np.bincount(user, minlength=users)
        step = np.arange(len(keys)) - (np.cumsum(weeks) - weeks)[user]
        order = np.lexsort((-weeks[user], step))
        row_of_key = np.argsort(order)
        row, reading_row, break_row, _ = np.split(
            row_of_key[key], np.cumsum([len(events), len(readings.user), len(breaks.user)])
        )
        return cls(
            user=user[order],
            time=latest[order],
            age=age[order],
            waited=np.where(step > 0, np.diff(age, prepend=0), 0)[order],
            steps=[slice(*ends) for ends in pairwise(np.append(0, np.cumsum(np.bincount(step))))],
            last=row_of_key[np.cumsum(weeks) - 1],
            row=row,
            reading_row=reading_row,
            break_row=break_row,
        )

    def __len__(self) -> int:
        return len(self.user)
