"""Sets of problems that were handed out: their lettered sheets, and who has done what on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
import pandas as pd

from ojskill.assemble import locate
from ojskill.common.constants import SKIP, UNJUDGED
from ojskill.common.wording import message, some
from ojskill.data import History, Ints, Marks
from ojskill.fits.fitted import Fitted
from ojskill.fits.people import People
from ojskill.results.frames import Table

_COUNTED = ["solved", "helped", "upsolved"]


class Hours(NamedTuple):
    """When a set was open, in Unix seconds. The closing second is already late."""

    start: float = -np.inf
    end: float = np.inf


def letter(place: int) -> str:
    """A, B and so on from place 0, and AA after Z."""
    rounds, last = divmod(place, len(ascii_uppercase))
    return (letter(rounds - 1) if rounds else "") + ascii_uppercase[last]


def sheet(fitted: Fitted, ids: Sequence[str]) -> pd.DataFrame:
    """List each problem once, with a letter. The column `vjudge` holds its line for a contest's list on VJudge."""
    catalogue, places = fitted.catalogue, locate(fitted.catalogue, ids)
    first = (places < 0) | ~pd.Index(places).duplicated()
    places, given = places[first], np.array(ids, dtype=object)[first]
    problems = np.where(places < 0, given, catalogue.ids[places])
    columns = {"letter": list(map(letter, range(len(places)))), "problem": problems}
    columns |= {name: np.where(places < 0, "", getattr(catalogue, name)[places]) for name in ("title", "url")}
    if (judge := fitted.judge) and judge.name_on_vjudge:
        columns["vjudge"] = [f"{judge.name_on_vjudge}\t|\t{problem}\t|\t1\t|\t" for problem in problems]
    return pd.DataFrame(columns)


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
    pairs = pd.MultiIndex.from_product([range(len(history)), places], names=["user", "problem"])
    rows, marks = history.submissions, history.marks
    early, late = rows.time < hours.start, rows.time >= hours.end
    attempts = marks.only((marks.kind != SKIP) & ~(marks.time < hours.start) & ~(marks.time >= hours.end))
    # A row without a verdict, as from a checklist, may stand for judged tries.
    counted = history.without(early | late | ((rows.outcome == UNJUDGED) & rows.has_verdict))
    work = _work_done(counted, attempts).reindex(pairs)
    after = _work_done(history.without(~(late & rows.is_solve)), Marks.of()).reindex(pairs)
    before = _work_done(history.without(~(early & rows.is_solve)), Marks.of()).reindex(pairs).solved.notna()

    solved, tried = work.solved.eq(True), work.solved.notna()
    upsolved = after.solved.notna() & ~solved
    status = np.select(
        [work.helped.eq(True) | after.helped.eq(True), solved, upsolved, tried, before],
        ["helped", "solved", "upsolved", "tried", "before"],
        "untouched",
    )
    time = work.time.mask(upsolved, after.time).to_numpy(float)
    cells = pd.DataFrame(
        {
            "user": np.repeat(history.users, len(places)),
            "problem": np.tile(problems.problem, len(history)),
            "status": status,
            "tries": work.tries.where(work.tries > 0).where(tried, 0).astype("Int64").array,
            "time": pd.to_datetime(time // 1, unit="s", utc=True),
        }
    )
    if penalty is not None:
        cost = (time - hours.start) // 60 + penalty * (cells.tries.fillna(1).astype(int) - 1)
        cells["penalty"] = cost.where(status == "solved", 0).astype("Int64")

    notes = list(people.notes)
    if len(names := cells.user[before.to_numpy()].unique()):
        notes.append(message("Solves from before the start do not count, and {names} had some.", names=some(names)))
    if hours != Hours() and (tried & work.time.isna()).any():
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


def _work_done(history: History, marks: Marks) -> pd.DataFrame:
    """A row for each user and problem with a submission or an attempt, timed by the solve or else the last try."""
    time = np.where(history.solved, history.solve_time, np.fmax(history.first_time, history.last_try))
    columns = {"solved": history.solved, "helped": history.helped, "tries": history.tries(), "time": time}
    submitted = pd.DataFrame({"user": history.user, "problem": history.problem} | columns)
    marks = marks.only(~np.append(history.solved, False)[history.find(marks.user, marks.problem)])
    marked = pd.DataFrame({"user": marks.user, "problem": marks.problem, "time": marks.time})
    both = pd.concat([submitted, marked.assign(solved=False, helped=False, tries=0)])
    return both.groupby(["user", "problem"]).max()
