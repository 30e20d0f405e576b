"""The options that say how a table of solves is written."""

from collections.abc import Collection, Mapping
from typing import TypedDict


class Notation(TypedDict, total=False):
    """The keywords of every function that reads solves. Each mirrors the option of the same name."""

    column: Mapping[str, str]  # the name of the user, problem, verdict or time column
    accepted: str | Collection[str]  # more verdicts, of each meaning
    failed: str | Collection[str]
    unjudged: str | Collection[str]
    full_marks: float | None  # the score that is a solve, where a problem has none of its own
    encoding: str | None  # of the text files that are not Unicode
