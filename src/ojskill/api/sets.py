"""Sets of problems, as they are named in files and lists."""

from collections.abc import Collection
from os import PathLike

import pandas as pd

from ojskill import results, tables
from ojskill.api.inputs import Day
from ojskill.assemble import locate
from ojskill.common.wording import message, some
from ojskill.data import Ints
from ojskill.errors import InputError
from ojskill.fits.fitted import Fitted
from ojskill.fits.people import People
from ojskill.tables import Source

ProblemSet = Source | Collection[Source]
"""A table of problems, or a list of ids and tables. In a list, a string is an id and a file is a `Path`."""


def ids_in(given: ProblemSet | None, encoding: str | None) -> list[str]:
    if isinstance(given, str | PathLike | pd.DataFrame):
        return tables.read_names(given, "problem", encoding)
    parts = (
        ids_in(part, encoding) if isinstance(part, PathLike | pd.DataFrame) else [str(part)] for part in given or ()
    )
    return list(dict.fromkeys(problem for part in parts for problem in part))


def workbook(fitted: Fitted, ids: list[str]) -> bytes:
    """Write the set as xlsx. VJudge's line is spread over cells, since copying those puts in the tabs that it needs."""
    lettered = results.sheet(fitted, ids)
    rows = [list(lettered.columns), *lettered.to_numpy().tolist()]
    if "vjudge" in lettered:
        rows = [[*row[:-1], *row[-1].split()] for row in rows]
    return tables.to_spreadsheet(rows)


def standings(
    people: People, members: Ints, ids: list[str], since: Day | None, until: Day | None, *, newcomers: bool
) -> results.Standings:
    """Say who has done what on a set. `newcomers` must have only known problems, as their other work was left out."""
    start = None if since is None else tables.parse_moment(since, end=False)
    fitted, end = people.fitted, None if until is None else tables.parse_moment(until, end=True)
    if not ids:
        raise InputError("The set has no problems. Give a table with a `problem` column, and a row for each.")
    places = locate(fitted.catalogue, ids)
    if newcomers and (unknown := [name for name, place in zip(ids, places, strict=True) if place < 0]):
        fault = message("There is no problem {ids} here.", ids=some(unknown))
        raise InputError(
            fault.in_terminal(f"The fit has no problem {some(unknown)}. {fitted.remedy_for_unknown_problems}")
        )
    return results.standings(people, members, results.sheet(fitted, ids), start, end)
