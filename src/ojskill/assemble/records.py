"""What the input tables say, checked but not yet joined. `tables` makes these and `assemble` joins them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from ojskill.data import Bools, Floats, Ints
from ojskill.judges.records import Problem

NUMBER_FIELDS = ("label", "released", "ends", "logged_from", "full_marks")
TEXT_FIELDS = ("title", "contest", "url", "tags", "same_as")

Aliases = tuple[tuple[str, str], ...]
"""Pairs of a handle and another handle of the same user, usually the newer one."""


@dataclass(frozen=True, eq=False)
class Problems:
    """The rows of one problems table, in which an id may repeat.

    `rows` has a `problem` column and all the number and text fields, and `also_in` as in `Problem`. Whatever is missing
    is NaN.
    """

    rows: pd.DataFrame
    listing: Sequence[Problem] = ()  # all of a judge's own list, with the problems that `rows` leaves out

    def __len__(self) -> int:
        return len(self.rows)

    @classmethod
    def of(cls, **columns: object) -> Self:
        """A table in which every field that is not given, or is "", is missing."""
        types = dict.fromkeys(NUMBER_FIELDS, float) | dict.fromkeys([*TEXT_FIELDS, "also_in"], object)
        rows = pd.DataFrame(columns, dtype=object).reindex(columns=["problem", *types])
        return cls(rows.mask(rows == "", np.nan).astype(types))

    @classmethod
    def listed(cls, problems: Iterable[Problem]) -> Self:
        """Make a table of a judge's own list of problems, without those that a fetch leaves out."""
        listing = list(problems)
        rows = pd.DataFrame([problem for problem in listing if not problem.left_out], columns=Problem._fields)
        return cls(cls.of(problem=rows.id, **{name: rows[name] for name in Problem._fields[1:]}).rows, listing)


def team_solves_of(rows: Iterable[tuple[str, str, int]] = ()) -> pd.DataFrame:
    """Make a table of teams' solves. Its types are fixed, so that joining an empty one changes no other's."""
    types = {"user": "str", "problem": "str", "time": "int64"}
    return pd.DataFrame(rows, columns=list(types)).astype(types)


@dataclass(frozen=True, eq=False)
class Solves:
    """The submissions of one table, in columns of equal length.

    The categories of `user` are all the table's handles as spelled, including a wide table's users
    who solved nothing.
    """

    name: str  # of the file, for messages
    user: pd.Categorical
    problem: pd.Categorical
    outcome: Ints  # ACCEPTED, FAILED or UNJUDGED; or, in a row that is a mark, one of `MARKS`
    time: Floats  # Unix seconds; NaN where there is none
    has_verdicts: bool  # whether each row is one judged submission, so that the earliest is a first try
    listed: Problems | None = None  # the problems that the table itself lists, with any labels
    contests: Problems | None = None  # the contests that its `contest` column gives to its problems
    is_one_contest: bool = False  # its problems may be called A, B and so on, like those of other contests
    notes: tuple[str, ...] = ()  # sentences on how the table was read
    contest: pd.Categorical | None = None  # in which each row was submitted, or ""; None if the table never says
    virtual_start: Floats | None = None  # of the virtual contest in which each row was submitted, or NaN
    judge: pd.Categorical | None = None  # the name of the public judge that each row is from, or ""
    # The solved problems whose rows a fetch left out, each with the time of its first solve.
    unrated_solves: Mapping[str, int] = field(default_factory=dict)
    unconfirmed: tuple[str, ...] = ()  # fetched handles that may be typos, and so are not among the users
    # A team's solves have a row for each member. They count as solved, but are no evidence of skill.
    team_solves: pd.DataFrame = field(default_factory=team_solves_of)

    def __len__(self) -> int:
        return len(self.outcome)

    @property
    def judges(self) -> set[str]:
        """The public judges that its rows name."""
        return set() if self.judge is None else set(self.judge.unique()) - {""}

    def select(self, rows: Bools | Ints) -> Self:
        """Keep these rows. Every handle and problem stays among the categories."""
        names = ("user", "problem", "outcome", "time", "contest", "virtual_start", "judge")
        return replace(self, **{name: column[rows] for name in names if (column := getattr(self, name)) is not None})
