"""From paths and data frames to a data set."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from os import PathLike

import pandas as pd

from ojskill import tables
from ojskill.assemble import assemble
from ojskill.assemble.records import Problems, Solves
from ojskill.common.progress import Progress
from ojskill.data import Dataset
from ojskill.errors import InputError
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


def names(*given: Names) -> list[str]:
    return [str(name) for some in given for name in ([some] if isinstance(some, str) else some)]


def read_problems(sources: Sources | None, encoding: str | None = None) -> list[Problems]:
    return [tables.read_problems(source, encoding) for source in several(sources)]


def team_solves(logs: list[Solves]) -> pd.DataFrame:
    return pd.concat([log.team_solves for log in logs])


def end_of(day: Day | None) -> float | None:
    return None if day is None else tables.parse_day_end(day)


@dataclass(frozen=True, kw_only=True)
class _Files:
    """The keywords of `tables.Notation`, and the problems tables, which may hold full marks."""

    problems: Sources | None = None
    column: Mapping[str, str] = field(default_factory=dict)
    accepted: Names = ()
    failed: Names = ()
    unjudged: Names = ()
    full_marks: float | None = None
    encoding: str | None = None

    @cached_property
    def problem_tables(self) -> list[Problems]:
        return read_problems(self.problems, self.encoding)

    def _read(self, source: Source, default_user: str | None = None) -> Solves:
        return tables.read_solves(
            source,
            default_user=default_user,
            problems=self.problem_tables,
            column=self.column,
            accepted=self.accepted,
            failed=self.failed,
            unjudged=self.unjudged,
            full_marks=self.full_marks,
            encoding=self.encoding,
        )


class NewcomerKeywords(tables.Notation, total=False):
    """The files that come with a question. `tables.Notation` adds the keywords that say how to read them."""

    solved: Sources | None  # tables of solves, whose people are rated without refitting
    problems: Sources | None  # tables that add titles, tags, links and twins
    also: Names  # one user's accounts on other judges, each as "JUDGE:HANDLE"
    handles: Mapping[str, Mapping[str, str]]  # each user's handle by judge, as in a roster; "" for no account


class LogKeywords(tables.Notation, total=False):
    """The files that come with a log, and what to keep of it. `tables.Notation` adds how to read them."""

    problems: Sources | None  # tables of labels, titles, contests and tags
    aliases: Source | None  # a table that joins several handles into one user
    until: Day | None  # the last day whose submissions count
    exclude: Names  # handles to leave out
    keep_relays: bool  # keep the accounts through which virtual judges submit
    judge: str | None  # whose problems these are, so that picks get links


@dataclass(frozen=True, kw_only=True)
class NewcomerFiles(_Files):
    """The files that come with a question to a fit. Its methods take these as keywords."""

    solved: Sources | None = None
    also: Names = ()
    handles: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    def solves(self, named: list[str]) -> list[Solves]:
        """A table without a `user` column is the named user's, if there is one."""
        # `column` may also name the users of a roster.
        notation = self.column.keys() - {"user"}, self.accepted, self.failed, self.unjudged, self.full_marks
        if any(notation) and not several(self.solved):
            raise InputError(
                "--column, --accepted, --failed, --unjudged and --full-marks say how to read --solved FILE. "
                "Give that too, or drop them."
            )
        owner = named[0] if len(named) == 1 else "you"
        read = [_with_team_mates(self._read(source, owner), named) for source in several(self.solved)]
        # Beside other files, one with only a header, such as an export of no marks, brings in no "you".
        return [log for log in read if len(log.problem.categories) or list(log.user.categories) != ["you"]] or read


def _with_team_mates(solves: Solves, named: list[str]) -> Solves:
    """Someone who is in a file only as a member of a team is one of its users if they are asked about."""
    asked = {name.strip().casefold() for name in named}
    mates = {member for member in solves.team_solves.user if member.casefold() in asked}
    return replace(solves, user=solves.user.add_categories(pd.Index(sorted(mates - set(solves.user.categories)))))


@dataclass(frozen=True, kw_only=True)
class FitFiles(_Files):
    """How to read solves. `fit` and `evaluate` take these as keywords."""

    aliases: Source | None = None
    until: Day | None = None
    exclude: Names = ()
    keep_relays: bool = False
    judge: str | None = None

    def dataset(self, solves: Sources, progress: Progress) -> Dataset:
        return self.dataset_and_team_solves(solves, progress)[0]

    def dataset_and_team_solves(
        self, solves: Sources, progress: Progress, earlier: Dataset | None = None
    ) -> tuple[Dataset, pd.DataFrame]:
        """What a model is fitted to, and the solves that it must not see. It keeps all the `earlier` problems."""
        until, given = end_of(self.until), self.problem_tables
        aliases = None if self.aliases is None else tables.read_aliases(self.aliases, self.encoding)
        logs = []
        for source in several(solves):
            progress("Reading the solves", None)
            is_fetched = not isinstance(source, pd.DataFrame) and database.is_database(source)
            logs.append(self._read_fetched(str(source)) if is_fetched else self._read(source))
        data = assemble(
            logs,
            problems=given,
            aliases=aliases,
            until=until,
            exclude=names(self.exclude),
            keep_relays=self.keep_relays,
            earlier=earlier,
        )
        return data, team_solves(logs)

    def _read_fetched(self, path: str) -> Solves:
        """Only the verdicts apply here. The other keywords describe the user's own files, which may come with it."""
        stated = tables.stated_outcome({"accepted": self.accepted, "failed": self.failed, "unjudged": self.unjudged})
        with database.connect(path) as opened:
            judge = database.chosen_judge(opened, self.judge and self.judge.lower())
            return with_catalogue(stored_solves(opened, judge, stated=stated), opened, judge)
