"""Named arrays, as a netCDF file holds them. Each stage of a model stores itself in these."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Groups = Mapping[str, Mapping[str, tuple[tuple[str, ...], NDArray[Any]]]]
"""Group -> variable -> (dimension names, values)."""

Stored = Mapping[str, Mapping[str, Any]]
"""Groups without their dimensions, and with plain numbers for scalars."""


def plain(groups: Groups) -> Stored:
    """Drop the names of the dimensions, and turn scalar arrays into plain numbers."""
    return {
        group: {name: values if values.ndim else values.item() for name, (_, values) in variables.items()}
        for group, variables in groups.items()
    }


def group(values: Mapping[str, Any], axis: str = "") -> dict[str, tuple[tuple[str, ...], Any]]:
    """Make a group of these values, each of which is a scalar or a vector along `axis`."""
    return {name: ((axis,) * np.ndim(value), np.asarray(value)) for name, value in values.items()}
