"""Sets of problems that were handed out: their lettered sheets, and who has done what on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ojskill.assemble import locate
from ojskill.common.constants import FAILED, SKIP, UNJUDGED
from ojskill.common.wording import message, some
from ojskill.data import ROUND_SEPARATOR, History, Ints
from ojskill.fits.fitted import Fitted
from ojskill.fits.people import People
from ojskill.fits.rounds import letter, lettered, rounds_of
from ojskill.results.frames import Table

_COUNTED = ["solved", "helped", "upsolved"]


class Hours(NamedTuple):
    """When a set was open, in Unix seconds. The closing second is already late."""

    start: float = -np.inf
    end: float = np.inf


def sheet(fitted: Fitted, ids: Sequence[str]) -> pd.DataFrame:
    """List each problem once, with a letter. The column `vjudge` holds its line for a contest's list on VJudge."""
    catalogue, places = fitted.catalogue, locate(fitted.catalogue, ids)
    first = (places < 0) | ~pd.Index(places).duplicated()
    places, given = places[first], np.array(ids, dtype=object)[first]
    problems = np.where(places < 0, given, catalogue.ids[places])
    columns = {"letter": _letters(fitted, places), "problem": problems}
    columns |= {name: np.where(places < 0, "", getattr(catalogue, name)[places]) for name in ("title", "url")}
    if (judge := fitted.judge) and judge.name_on_vjudge:
        columns["vjudge"] = [f"{judge.name_on_vjudge}\t|\t{problem}\t|\t1\t|\t" for problem in problems]
    return pd.DataFrame(columns)


def _letters(fitted: Fitted, places: Ints) -> list[str]:
    """A whole contest in its own order keeps its letters, such as C1 and C2. Any other set is lettered from A."""
    held = [set(fitted.catalogue.rounds[at].split(ROUND_SEPARATOR)) if at >= 0 else set() for at in places]
    for name in sorted(set.intersection(*held) - {""} if held else ()):
        if round := rounds_of(fitted).get(name):
            problems, letters = lettered(fitted, round)
            if np.array_equal(problems, places):
                return letters
    return list(map(letter, range(len(places))))


@dataclass(frozen=True)
class Standings:
    """The members are in order of rank, and each has a row of `cells` for each row of `problems`."""

    problems: pd.DataFrame  # as `sheet` gives them
    cells: pd.DataFrame  # its `status` is "before" where there is only a solve from before the start
    totals: pd.DataFrame  # a row for each member: `user`, how many they solved, had help with and upsolved; `penalty`
    notes: tuple[str, ...]

    @property
    def frame(self) -> pd.DataFrame:
        return self.cells.replace({"status": {"before": "untouched"}})

    def to_frame(self) -> pd.DataFrame:
        return Table(self.frame, self.notes).to_frame()


@dataclass(frozen=True)
class Term:
    """The standings of several sets by name, and the members' `totals` over all of them, in order of rank."""

    sets: Mapping[str, Standings]
    totals: pd.DataFrame
    notes: tuple[str, ...]

    @property
    def solved(self) -> pd.DataFrame:
        """How many problems of each set were solved in time, with a row for each of `totals`."""
        counts = {name: own.totals.set_index("user").solved for name, own in self.sets.items()}
        return pd.DataFrame(counts).loc[self.totals.user]

    @property
    def frame(self) -> pd.DataFrame:
        return _in_order(pd.concat([own.frame.assign(set=name) for name, own in self.sets.items()]), self.totals)

    def to_frame(self) -> pd.DataFrame:
        return Table(self.frame, self.notes).to_frame()


def standings(people: People, members: Ints, problems: pd.DataFrame, hours: Hours, penalty: int | None) -> Standings:
    """Score a set as a contest is scored, from the judged submissions within its hours.

    With a `penalty`, each solve costs its whole minutes from the start, plus that many for each wrong try before it.
    """
    history, places = people.history.select(np.unique(members)), locate(people.catalogue, problems.problem)
    history = history.keep(np.isin(history.problem, places))
    user, problem = np.repeat(np.arange(len(history)), len(places)), np.tile(places, len(history))
    rows, marks = history.submissions, history.marks
    early, late = rows.time < hours.start, rows.time >= hours.end
    # A row without a verdict, as from a checklist, may stand for judged tries.
    counted = history.without(early | late | ((rows.outcome == UNJUDGED) & rows.has_verdict))
    before, after = (history.without(~(outside & rows.is_solve)) for outside in (early, late))
    marks = marks.only((marks.kind != SKIP) & ~(marks.time < hours.start) & ~(marks.time >= hours.end))
    marked = History.of(history.users, marks.user, marks.problem, FAILED, marks.time)

    def of_cells(part: History, values: NDArray[Any], absent: float) -> NDArray[Any]:
        return np.append(values, absent)[part.find(user, problem)]

    submitted, attempted, solved_before, solved_after = (
        part.find(user, problem) >= 0 for part in (counted, marked, before, after)
    )
    solved, tries = of_cells(counted, counted.solved, False), of_cells(counted, counted.tries(), 0)
    helped, tried = of_cells(history, history.helped, False) & (solved | solved_after), submitted | attempted
    status = np.select(
        [helped, solved, solved_after, tried, solved_before],
        ["helped", "solved", "upsolved", "tried", "before"],
        "untouched",
    )
    time = np.select(
        [solved, solved_after],
        [of_cells(part, part.solve_time, np.nan) for part in (counted, after)],
        np.fmax(*(of_cells(part, part.last_try, np.nan) for part in (counted, marked))),
    )
    cells = pd.DataFrame(
        {
            "user": history.users[user],
            "problem": np.tile(problems.problem, len(history)),
            "status": status,
            "tries": pd.arrays.IntegerArray(tries, mask=tried & (tries == 0)),
            "time": pd.to_datetime(time // 1, unit="s", utc=True),
        }
    )
    if penalty is not None:
        cost = (time - hours.start) // 60 + penalty * np.maximum(tries - 1, 0)
        cells["penalty"] = pd.array(np.where(status == "solved", cost, 0), dtype="Int64")

    notes = list(people.notes)
    if len(names := cells.user[solved_before].unique()):
        notes.append(message("Solves from before the start do not count, and {names} had some.", names=some(names)))
    if hours != Hours() and (tried & np.isnan(time)).any():
        notes.append(message("Work without a time counts as done between the start and the end."))
    if len(unknown := problems.problem[places < 0]):
        notes.append(message("Nobody in this log has submitted to {ids}.", ids=some(unknown)))
    totals = _ranked(cells)
    return Standings(problems, _in_order(cells, totals), totals, tuple(notes))


def term(sets: Mapping[str, Standings]) -> Term:
    """Add up the standings of the same members on several sets."""
    notes = dict.fromkeys(note for own in sets.values() for note in own.notes)
    return Term(sets, _ranked(pd.concat([own.cells for own in sets.values()], ignore_index=True)), tuple(notes))


def _ranked(cells: pd.DataFrame) -> pd.DataFrame:
    """Total each member's cells. Rank by unaided solves in time, then by any penalty, then by who got there first."""
    totals = pd.DataFrame({name: cells.status == name for name in _COUNTED}).groupby(cells.user, sort=False).sum()
    if "penalty" in cells:  # a solve without a time leaves it unknown, which ranks last
        totals["penalty"] = cells.penalty.groupby(cells.user).sum().mask(cells.penalty.isna().groupby(cells.user).any())
    finished = cells.time.where(cells.status == "solved").groupby(cells.user).max()
    keys = (-totals[_COUNTED]).assign(penalty=totals.get("penalty", 0), finished=finished)
    return totals.loc[keys.sort_values(["solved", "penalty", "finished", "upsolved", "helped"]).index].reset_index()


def _in_order(cells: pd.DataFrame, totals: pd.DataFrame) -> pd.DataFrame:
    return cells.set_index("user").loc[totals.user].reset_index()
