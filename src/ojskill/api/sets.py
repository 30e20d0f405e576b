"""Sets of problems, as they are named in files and lists."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache
from itertools import compress
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from ojskill import banks, results, tables
from ojskill.api.inputs import Day
from ojskill.assemble import locate, round_named
from ojskill.common.wording import message, quoted, some
from ojskill.data import Catalogue, Ints
from ojskill.errors import InputError
from ojskill.fits.fitted import Fitted
from ojskill.fits.people import People
from ojskill.fits.rounds import Round, lettered, rounds_of
from ojskill.judges import JUDGES
from ojskill.tables import Source

ProblemSet = Source | Collection[Source]
"""A table of problems, or a list of ids and tables. In a list, a string is an id and a file is a `Path`."""

ProblemSets = ProblemSet | Mapping[str, ProblemSet]
"""One set, or a term's: a list of tables, or any sets by name."""

_LONGEST_ID = 200  # of a contest; asking whether a much longer path exists is an error
LONGEST_PENALTY = 1440  # minutes; ICPC's is 20, and AtCoder's 5


def ids_in(given: ProblemSet | None, catalogue: Catalogue, encoding: str | None = None) -> list[str]:
    if isinstance(given, str | PathLike | pd.DataFrame):
        return tables.read_names(given, "problem", encoding, known=catalogue.index)
    parts = (
        ids_in(part, catalogue, encoding) if isinstance(part, PathLike | pd.DataFrame) else [str(part)]
        for part in given or ()
    )
    return list(dict.fromkeys(problem for part in parts for problem in part))


def named(given: ProblemSets, fitted: Fitted, encoding: str | None) -> dict[str, list[str]]:
    """Give each set's ids under its name. A single set has the name "", and a list of several tables is a term."""
    if isinstance(given, Mapping) and given:
        return {str(name): _ids_of_set(own, fitted, encoding) for name, own in given.items()}
    parts = [] if isinstance(given, str | PathLike | pd.DataFrame) else list(given)
    if len(parts) < 2 or not all(isinstance(part, PathLike | pd.DataFrame) for part in parts):
        return {"": _ids_of_set(given, fitted, encoding)}
    paths = [Path(part if isinstance(part, PathLike) else str(number)) for number, part in enumerate(parts, 1)]
    names = [path.stem if len({path.stem for path in paths}) == len(set(paths)) else str(path) for path in paths]
    return {name: ids_in(part, fitted.catalogue, encoding) for name, part in zip(names, parts, strict=True)}


def _ids_of_set(given: ProblemSet, fitted: Fitted, encoding: str | None) -> list[str]:
    """Text names a file or, failing that, a contest."""
    if not isinstance(given, str) or Path(given).suffix or len(given) > _LONGEST_ID or Path(given).exists():
        return ids_in(given, fitted.catalogue, encoding)
    if not (round := contest_named(fitted, given)):
        raise InputError(
            f"{quoted(given)} is neither a file nor a contest. Give a table of problems, or a contest's id."
        )
    return problems_of(fitted, round)


def contest_named(fitted: Fitted, name: str) -> Round | None:
    return rounds_of(fitted).get(round_named(fitted.catalogue, name))


def problems_of(fitted: Fitted, round: Round) -> list[str]:
    """A contest's problems, in its own order."""
    return list(fitted.catalogue.ids[lettered(fitted, round)[0]])


def workbook(fitted: Fitted, ids: list[str], *, hide_difficulty: bool = False) -> bytes:
    """Write the set as xlsx. VJudge's line is spread over cells, since copying those puts in the tabs that it needs."""
    lettered, levels = results.sheet(fitted, ids), results.LevelFormat.of(fitted)
    rows = [list(lettered.columns), *lettered.to_numpy().tolist()]
    if "vjudge" in lettered:
        rows = [[*row[:-1], *row[-1].split()] for row in rows]
        rows[0] += ["", "", "", "weight", ""]
    if not hide_difficulty:
        difficulty = np.append(fitted.difficulty, np.nan)[locate(fitted.catalogue, lettered.problem)]
        column = ["difficulty", *levels.shown(difficulty).round(levels.places)]
        rows = [[*row, cell] for row, cell in zip(rows, column, strict=True)]
    return tables.to_spreadsheet(rows)


def hours(since: Day | None, until: Day | None, penalty: int | None = None) -> results.Hours:
    """Read a set's start and end, and check that they can be scored with this penalty."""
    start = -np.inf if since is None else tables.parse_moment(since, end=False)
    end = np.inf if until is None else tables.parse_moment(until, end=True)
    if start >= end:
        raise InputError(
            message("The standings would end before they start. Give a start that is earlier than the end.")
        )
    if penalty is not None and since is None:
        fault = message("Penalty time counts from the start, so give one.")
        raise InputError(fault.in_terminal("Penalty time counts from the start. Give one with --since."))
    if penalty is not None and penalty not in range(LONGEST_PENALTY + 1):
        raise InputError(f"The penalty is {penalty}. Give whole minutes, from 0 to {LONGEST_PENALTY:,}.")
    return results.Hours(start, end)


def standings(
    people: People, members: Ints, ids: list[str], hours: results.Hours, penalty: int | None, *, from_files: bool
) -> results.Standings:
    """Say who has done what on a set. `from_files` says that the histories came with the question."""
    fitted = people.fitted
    if not ids:
        raise InputError("The set has no problems. Give a table with a `problem` column, and a row for each.")
    unknown = [name for name, place in zip(ids, locate(fitted.catalogue, ids), strict=True) if place < 0]
    if unknown and (fitted.bank_of or from_files):  # a newcomer's work on those was left out
        raise InputError(_why_unknown(fitted, unknown))
    found = results.standings(people, members, results.sheet(fitted, ids), hours, penalty)
    if from_files or not fitted.bank_of or (found.cells.status == "solved").all():
        return found
    relayed = message("What is submitted through VJudge's own accounts is not seen. Members must use their own.")
    judge = JUDGES[fitted.bank_of]
    return replace(found, notes=(*found.notes, *filter(None, [judge.lag_note, judge.name_on_vjudge and relayed])))


def _why_unknown(fitted: Fitted, ids: list[str]) -> str:
    for name, judge in JUDGES.items() if fitted.bank_of else ():
        if name != fitted.bank_of and (theirs := list(compress(ids, locate(_catalogue_of(name), ids) >= 0))):
            return message(
                "The set has problems of {site}: {ids}. Standings are for one judge, so make a set for each.",
                site=judge.site_title,
                ids=some(theirs),
            )
    fault = message("There is no problem {ids} here.", ids=some(ids))
    return fault.in_terminal(f"The fit has no problem {some(ids)}. {fitted.remedy_for_unknown_problems}")


@cache
def _catalogue_of(judge: str) -> Catalogue:
    return banks.load(judge).catalogue if banks.path_of(judge).exists() else Catalogue.of(np.zeros(0, dtype=object))
