"""What the user says of how their tables are written."""

from collections.abc import Collection, Mapping
from typing import TypedDict


class Notation(TypedDict, total=False):
    """The keywords of everything that reads solves. They mirror the options of the same names."""

    column: Mapping[str, str]  # the name of the user, problem, verdict or time column
    accepted: str | Collection[str]  # more verdicts, of each meaning
    failed: str | Collection[str]
    unjudged: str | Collection[str]
    full_marks: float | None  # the score that is a solve, where a problem has none of its own
    encoding: str | None  # of the text files that are not Unicode
