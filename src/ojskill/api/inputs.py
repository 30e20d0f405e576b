"""From paths and data frames to a data set."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date
from os import PathLike

import pandas as pd

from ojskill import tables
from ojskill.assemble import assemble
from ojskill.data import Dataset
from ojskill.progress import Progress
from ojskill.records import Problems, Solves
from ojskill.store import database
from ojskill.tables import Source

Sources = Source | Sequence[Source]
Names = str | Collection[str]
Day = str | date


def several(sources: Sources | None) -> list[Source]:
    if isinstance(sources, str | PathLike | pd.DataFrame):
        return [sources]
    return list(sources or ())


def names(given: Names) -> list[str]:
    return [given] if isinstance(given, str) else [str(name) for name in given]


def read_problems(sources: Sources | None) -> list[Problems]:
    return [tables.read_problems(source) for source in several(sources)]


def end_of(day: Day | None) -> float | None:
    return None if day is None else tables.parse_day_end(day)


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read solves. `fit` and `evaluate` take these as keywords."""

    problems: Sources | None = None
    aliases: Source | None = None
    until: Day | None = None
    exclude: Names = ()
    keep_relays: bool = False
    accepted: Names = ()
    failed: Names = ()
    judge: str | None = None

    def dataset(self, solves: Sources, progress: Progress) -> Dataset:
        until, given = end_of(self.until), read_problems(self.problems)
        aliases = None if self.aliases is None else tables.read_aliases(self.aliases)
        logs, stored = [], []
        for source in several(solves):
            progress("Reading the solves", None)
            if not isinstance(source, pd.DataFrame) and database.is_database(source):
                _, submissions, catalogue = database.read(source, self.judge)
                stored += read_problems(catalogue if len(catalogue) else None)
                logs.append(replace(self._read(submissions), name=str(source)))
            else:
                logs.append(self._read(source))
        return assemble(
            logs,
            problems=[*stored, *given],
            aliases=aliases,
            until=until,
            exclude=names(self.exclude),
            keep_relays=self.keep_relays,
        )

    def _read(self, source: Source) -> Solves:
        return tables.read_solves(source, accepted=names(self.accepted), failed=names(self.failed))
