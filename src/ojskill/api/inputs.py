"""From paths and data frames to a data set."""

from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from os import PathLike
from typing import Unpack

import numpy as np
import pandas as pd

from ojskill import tables
from ojskill.assemble import assemble
from ojskill.assemble.records import Problems, Solves
from ojskill.common.keywords import keywords_of
from ojskill.common.progress import Progress
from ojskill.data import Dataset
from ojskill.errors import InputError
from ojskill.judges import judge_named
from ojskill.judges.handles import handles_in
from ojskill.store import database
from ojskill.store.solves import stored_solves, with_catalogue
from ojskill.tables import Source

Sources = Source | Sequence[Source]
Names = str | Collection[str]
Day = str | date


def several(sources: Sources | None) -> list[Source]:
    if isinstance(sources, str | PathLike | pd.DataFrame):
        return [sources]
    listed = [] if sources is None else list(sources)
    if not all(isinstance(source, str | PathLike | pd.DataFrame) for source in listed):
        raise InputError(
            "A table must be a path or a data frame. Give an array its names, as in "
            'pd.DataFrame(array, index=users, columns=problems).rename_axis("user").'
        )
    return listed


def table_of_pairs(pairs: Source | Collection[tuple[str, str]]) -> Source:
    if isinstance(pairs, str | PathLike | pd.DataFrame):
        return pairs
    if any(np.shape(pair) != (2,) for pair in pairs):
        raise InputError('Each pair must be a user and a problem, as in [("ann", "1681"), ("bob", "2200")].')
    return pd.DataFrame(list(pairs), columns=["user", "problem"])


def names(*given: Names) -> list[str]:
    return [str(name) for some in given for name in ([some] if isinstance(some, str) else some)]


def handles_meant(typed: Iterable[str], members: Container[str] | None) -> list[str]:
    """Read texts as people paste them. `members` are a fit's case-folded users, or None on a judge.

    A text is split only where a part of it is a member, so that a name such as "Ann Lee" stays whole even if mistyped.
    """

    def meant(text: str) -> list[str]:
        found = handles_in(text, members)
        is_list = any(members is None or handle.casefold() in members for handle in found)
        return found if len(found) == 1 or is_list else [text]

    return [handle for text in typed for handle in meant(text)]


def read_problems(sources: Sources | None, encoding: str | None = None) -> list[Problems]:
    return [tables.read_problems(source, encoding) for source in several(sources)]


def end_of(day: Day | None) -> float | None:
    return None if day is None else tables.parse_day_end(day)


class NewcomerKeywords(tables.Notation, total=False):
    """The files that come with a question. `tables.Notation` adds the keywords that say how to read them."""

    solved: Sources | None  # tables of solves, whose people are rated without refitting
    problems: Sources | None  # tables that add titles, tags, links and twins
    also: Names  # one user's accounts on other judges, each as "JUDGE:HANDLE"
    roster: Source | None  # a table of more users, perhaps with a column of handles for each judge
    handles: Mapping[str, Mapping[str, str]]  # each user's handle by judge, as in a roster; "" for no account


class LogKeywords(tables.Notation, total=False):
    """The files that come with a log, and what to keep of it. `tables.Notation` adds how to read them."""

    problems: Sources | None  # tables of labels, titles, contests and tags
    aliases: Source | None  # a table that joins several handles into one user
    until: Day | None  # the last day whose submissions count
    exclude: Names  # handles to leave out
    keep_relays: bool  # keep the accounts through which virtual judges submit
    judge: str | None  # whose problems these are, so that picks get links


def roster_in(given: NewcomerKeywords) -> dict[str, dict[str, str]]:
    """Read the roster, if one is given: its users, and each one's handle by judge."""
    # Beside `solved`, `column` is about the solves.
    column = None if several(given.get("solved")) else given.get("column", {}).get("user")
    if (roster := given.get("roster")) is None:
        if column and not given.get("handles"):
            raise InputError("--column user=NAME needs a table: give --solved FILE or --roster FILE.")
        return {}
    if not (listed := tables.read_roster(roster, given.get("encoding"), column)):
        raise InputError("The roster names no users. Add a row for each.")
    return listed


class NewcomerFiles:
    """The files and accounts that come with a question to a fit."""

    def __init__(self, **given: Unpack[NewcomerKeywords]) -> None:
        self.solved, self.also = several(given.get("solved")), names(given.get("also", ()))
        self.listed, self._notation = roster_in(given), keywords_of(tables.Notation, given)
        self.handles = {**self.listed, **given.get("handles", {})}
        self.problems = read_problems(given.get("problems"), given.get("encoding"))
        # `column` may also name the users of a roster.
        stated = [value for name, value in self._notation.items() if name not in ("column", "encoding")]
        if not self.solved and (any(stated) or given.get("column", {}).keys() - {"user"}):
            raise InputError(
                "--column, --accepted, --failed, --unjudged and --full-marks say how to read --solved FILE. "
                "Give that too, or drop them."
            )

    def solves(self, typed: list[str]) -> list[Solves]:
        """A table without a `user` column is the named user's, if there is one."""
        owner = handles_meant(typed, ())[0] if len(typed) == 1 else "you"
        read = [
            _with_team_mates(
                tables.read_solves(source, default_user=owner, problems=self.problems, **self._notation), typed
            )
            for source in self.solved
        ]
        # Beside other files, one with only a header, such as an export of no marks, brings in no "you".
        return [log for log in read if len(log.problem.categories) or list(log.user.categories) != ["you"]] or read


def _with_team_mates(solves: Solves, typed: list[str]) -> Solves:
    """Someone who is in a file only as a member of a team is one of its users if they are asked about."""
    members = set(solves.team_solves.user)
    asked = set(map(str.casefold, handles_meant(typed, set(map(str.casefold, members)))))
    mates = {member for member in members if member.casefold() in asked}
    return replace(solves, user=solves.user.add_categories(pd.Index(sorted(mates - set(solves.user.categories)))))


class FitFiles:
    """The files and options that come with a log to be fitted."""

    def __init__(self, **given: Unpack[LogKeywords]) -> None:
        self._given, self.until = given, end_of(given.get("until"))
        self.judge = None if (name := given.get("judge")) is None else judge_named(name)
        self._problems = read_problems(given.get("problems"), given.get("encoding"))

    def dataset(self, solves: Sources, progress: Progress, earlier: Dataset | None = None) -> Dataset:
        """Return the data to fit, with all the `earlier` problems."""
        given, aliases = self._given, self._given.get("aliases")
        joined = None if aliases is None else tables.read_aliases(aliases, given.get("encoding"))
        progress("Reading the solves", None)
        logs = list(map(self._read, several(solves)))
        return assemble(
            logs,
            problems=self._problems,
            aliases=joined,
            until=self.until,
            exclude=names(given.get("exclude", ())),
            keep_relays=given.get("keep_relays", False),
            earlier=earlier,
        )

    def _read(self, source: Source) -> Solves:
        notation = keywords_of(tables.Notation, self._given)
        if isinstance(source, pd.DataFrame) or not database.is_database(source):
            return tables.read_solves(source, problems=self._problems, **notation)
        # Only the verdicts apply to a fetched file. The other keywords describe the user's own, which may come with it.
        with database.connect(source) as opened:
            judge = database.chosen_judge(opened, self.judge.name if self.judge else None)
            return with_catalogue(stored_solves(opened, judge, stated=tables.stated_outcome(notation)), opened, judge)
