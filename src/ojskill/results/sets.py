"""A set of problems that was handed out: its lettered sheet, and who has done what on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np
import pandas as pd

from ojskill.assemble import locate
from ojskill.common.constants import SKIP
from ojskill.common.wording import message, some
from ojskill.data import History, Ints
from ojskill.errors import InputError
from ojskill.fits.fitted import Fitted
from ojskill.fits.people import People
from ojskill.results.frames import Table

_TOTALS = ["solved", "helped", "upsolved"]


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
    cells: pd.DataFrame  # its `status` is "before" for a solve from before the start
    totals: pd.DataFrame  # a row for each member: `user`, and how many they solved, had help with and upsolved
    notes: tuple[str, ...]

    @property
    def frame(self) -> pd.DataFrame:
        return self.cells.replace({"status": {"before": "untouched"}})

    def to_frame(self) -> pd.DataFrame:
        return Table(self.frame, self.notes).to_frame()


def standings(
    people: People, members: Ints, problems: pd.DataFrame, since: float | None, until: float | None
) -> Standings:
    """Rank the members by unaided solves in time, and then by who got there first."""
    start, end = -np.inf if since is None else since, np.inf if until is None else until
    if start > end:
        raise InputError(
            message("The standings would end before they start. Give a start that is earlier than the end.")
        )
    history, places = people.history.select(np.unique(members)), locate(people.catalogue, problems.problem)
    pairs = pd.MultiIndex.from_product([range(len(history)), places], names=["user", "problem"])
    work = _work_done(history).reindex(pairs)
    solved, helped, early = work.solved.eq(True), work.helped.eq(True), work.time < start
    absent = work.solved.isna() | early
    status = np.select(
        [solved & early, absent, helped, solved & (work.time > end), solved],
        ["before", "untouched", "helped", "upsolved", "solved"],
        "tried",
    )
    cells = pd.DataFrame(
        {
            "user": np.repeat(history.users, len(places)),
            "problem": np.tile(problems.problem, len(history)),
            "status": status,
            "tries": work.tries.where(work.tries > 0).mask(absent, 0).astype("Int64").array,
            "time": pd.to_datetime((work.time.mask(absent) // 1).to_numpy(float), unit="s", utc=True),
        }
    )
    totals = pd.DataFrame({name: cells.status == name for name in _TOTALS}).groupby(cells.user, sort=False).sum()
    finished = cells.time.where(cells.status == "solved").groupby(cells.user).max()
    totals = totals.assign(finished=finished).sort_values(
        ["solved", "finished", "upsolved", "helped"], ascending=[False, True, False, False]
    )
    notes = list(people.notes)
    if len(names := cells.user[cells.status == "before"].unique()):
        notes.append(message("Solves from before the start do not count, and {names} had some.", names=some(names)))
    if (since is not None or until is not None) and (~absent & work.time.isna()).any():
        notes.append(message("Work without a time counts as done between the start and the end."))
    if len(unknown := problems.problem[places < 0]):
        notes.append(message("Nobody in this log has submitted to {ids}.", ids=some(unknown)))
    ranked = cells.set_index("user").loc[totals.index].reset_index()
    return Standings(problems, ranked, totals[_TOTALS].reset_index(), tuple(notes))


def _work_done(history: History) -> pd.DataFrame:
    """A row for each user and problem with a submission or an attempt, timed by the solve or else the last try."""
    time = np.where(history.solved, history.solve_time, np.fmax(history.first_time, history.last_try))
    columns = {"solved": history.solved, "helped": history.helped, "tries": history.tries(), "time": time}
    submitted = pd.DataFrame({"user": history.user, "problem": history.problem} | columns)
    marks = history.marks.only(history.marks.kind != SKIP)
    marks = marks.only(~np.append(history.solved, False)[history.find(marks.user, marks.problem)])
    marked = pd.DataFrame({"user": marks.user, "problem": marks.problem, "time": marks.time})
    both = pd.concat([submitted, marked.assign(solved=False, helped=False, tries=0)])
    return both.groupby(["user", "problem"]).max()
