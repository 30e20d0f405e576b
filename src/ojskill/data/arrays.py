"""Names for array types, and two ways to search pairs of arrays."""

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
