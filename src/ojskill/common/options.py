"""The choices and limits of options. The command lists them without importing the library."""

from collections.abc import Mapping
from typing import Literal, get_args

Model = Literal["joint", "irt", "normal"]
MODELS: tuple[Model, ...] = get_args(Model)

Priors = Literal["default", "published"]
PRIORS: tuple[Priors, ...] = get_args(Priors)

LEVELS: Mapping[str, float | None] = {"easy": 0.8, "moderate": 0.5, "hard": 0.2, "any": None}
"""The chance that each level of recommendation aims at."""

MOST_MINUTES = 600  # of `--minutes`: twice an ICPC contest, and far longer than any solve that the model learns from
SOLVE_FIELDS = ("user", "problem", "verdict", "time")  # the columns that `--column` can name
