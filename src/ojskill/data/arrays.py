"""Names for array types, and the searches and reductions that NumPy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Texts = NDArray[np.object_]


def pair_keys(first: Ints, second: Ints) -> Ints:
    """Pack each pair of positions into one integer, which sorts as the pairs do. It is negative if either is."""
    return first.astype(np.int64) << 32 | second


def count_before(users: Ints, times: Floats, user: Ints, time: Floats) -> Ints:
    """Count the pairs (users, times) that sort before each (user, time): by user first, and then by time."""
    # Complex numbers sort by their real part first.
    return np.searchsorted(np.sort(users + 1j * times), user + 1j * time)


def find_pairs(keys: Ints, first: Ints, second: Ints) -> Ints:
    """Give the first place of each pair among the sorted `pair_keys`, or -1."""
    keys, wanted = np.append(keys, np.iinfo(np.int64).max), pair_keys(first, second)
    place = np.searchsorted(keys, wanted)
    return np.where(keys[place] == wanted, place, -1)


def group_minima(group: Ints, values: Floats, groups: int) -> Floats:
    """Give the least value of each group, ignoring NaN. A group without a value gets NaN."""
    least = np.full(groups, np.nan)
    np.fmin.at(least, group, values)
    return least


def is_broadcast(column: NDArray[Any]) -> bool:
    """Tell whether a column is one value in memory, however many rows it has."""
    return column.strides == (0,)


def as_codes(texts: Texts) -> tuple[Texts, Ints]:
    """Give the distinct texts in order, and the place of each text among them. `np.unique` would sort them all."""
    place = {text: at for at, text in enumerate(sorted(set(texts)))}
    return np.array(list(place), dtype=object), np.fromiter(map(place.get, texts), np.int32, len(texts))
