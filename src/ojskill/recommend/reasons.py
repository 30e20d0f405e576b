"""Saying, in a few true words, why each problem was picked."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from ojskill.common.constants import DAY, NUMBERED
from ojskill.common.wording import message, plural, utc_day
from ojskill.data import Bools, Dataset, Floats, Ints
from ojskill.model.contests import LONGEST_CONTEST, Contests, contest_results
from ojskill.model.uptake.order import names_series
from ojskill.recommend.candidates import Candidates, once_per_group
from ojskill.recommend.team import team_chance

ROUGH = message("rough estimate")

_NUMBERED_ALONE = re.compile(rf"({NUMBERED})?\d*")
_WHOLE_YEAR = 364 * DAY  # the span of a contest of which only the year is known
_COUNTED = re.compile(r"(\d|[\d_-][A-Za-z]{1,2})$")  # ids that end in words, as tdpc_game does, show no order
_WEEKDAYS = (
    *(message("Monday"), message("Tuesday"), message("Wednesday"), message("Thursday"), message("Friday")),
    *(message("Saturday"), message("Sunday")),
)
_MONTHS = (
    *(message("January"), message("February"), message("March"), message("April"), message("May"), message("June")),
    *(message("July"), message("August"), message("September"), message("October"), message("November")),
    message("December"),
)


@dataclass(frozen=True)
class Reason:
    """Why a problem was picked, as messages. `str` gives the text of the `reason` column."""

    odds: str  # empty if the chance is hidden or unknown
    clauses: tuple[str, ...]

    def __str__(self) -> str:
        return "; ".join(filter(None, [self.odds, *self.clauses]))


def odds(chances: Floats, *, team: bool, outside: bool = False) -> str:
    """One problem's chance for a user or a team, or its mean and range for a group. It is "" if there is none."""
    if np.isnan(chances).any():
        return ""
    if len(chances) == 1:
        stated = message("{chance} for you", chance=_percent(chances[0]))
    elif team:
        stated = message("{chance} for the team", chance=_percent(team_chance(chances[:, None])[0]))
    else:
        mean, low, high = map(_percent, (chances.mean(), chances.min(), chances.max()))
        spread = message("{chance} on average ({low} to {high})", chance=mean, low=low, high=high)
        stated = message("{chance} for each", chance=mean) if low == high else spread
    return message("{odds}, outside the band", odds=stated) if outside else stated


def connections(candidates: Candidates, users: Ints, problems: Ints) -> list[str]:
    """Say what each problem is to these users, or give "". No phrase gives the difficulty away."""
    names = _names(candidates.data, users)
    members = [(user, name, _faced(candidates, np.array([user]))) for user, name in zip(users, names, strict=True)]

    def phrases(problem: int) -> Iterator[str]:
        yield from (_earlier_visit(candidates, problem, *member) for member in members)
        yield _place_in_set(candidates, users, problem)
        if contest := _contest(candidates, problem):
            yield message("from {contest}", contest=contest)

    return [next(filter(None, phrases(problem)), "") for problem in problems]


def weak_topic(data: Dataset, users: Ints, problem: int, weak: Mapping[int, Sequence[str]]) -> str:
    """Name the first of a member's `weak` tags that the problem has, or give "" if it has none."""
    tags = data.catalogue.tags[problem].split("|")
    for name, user in zip(_names(data, users), users, strict=True):
        for tag in weak.get(user, ()):
            if tag in tags:
                return message("practises {tag}, a weak topic for {name}", tag=tag, name=name)
    return ""


def popularity(solvers: int) -> str:
    """What can be said of a problem that is nothing in particular to the user."""
    return plural("solved by {count:,} user", "solved by {count:,} users", solvers) if solvers > 0 else ""


def _names(data: Dataset, users: Ints) -> list[str]:
    return [message("you")] if len(users) == 1 else list(data.history.users[users])


def _earlier_visit(candidates: Candidates, problem: int, user: int, name: str, faced: Mapping[int, float]) -> str:
    history = candidates.data.history
    entries = history.entries(user)
    visits = entries.start + np.flatnonzero(history.problem[entries] == problem)
    if history.solved[visits].any():
        time = history.solve_time[visits[0]]
        return "" if np.isnan(time) else message("{name} solved it on {day}", name=name, day=_date(time))
    if problem in faced:
        return message("{name} left it unsolved in {contest}", name=name, contest=_held_at(candidates, faced[problem]))
    return message("{name} tried it before", name=name) if len(visits) else ""


@once_per_group
def _faced(candidates: Candidates, alone: Ints) -> dict[int, float]:
    """Map each problem that one user faced in a contest, live or virtual, to when that began.

    Only the rounds that began with the user's own problems are searched, since reading them all is slow.
    """
    catalogue, own = candidates.data.catalogue, candidates.data.history.select(alone)
    beside = np.isin(catalogue.released, catalogue.released[own.problem]) & ~np.isnan(catalogue.ends)
    if not beside.any():
        return {}
    opens = np.where(catalogue.ends - catalogue.released <= LONGEST_CONTEST, catalogue.released, np.nan)
    contests = Contests(np.where(beside, catalogue.rounds, ""), opens, catalogue.ends)
    results = contest_results(own.keep(beside[own.problem]), contests)
    return dict(zip(results.problem.tolist(), results.opens.tolist(), strict=True))


def _place_in_set(candidates: Candidates, users: Ints, problem: int) -> str:
    """Place a problem in its course or practice set. Only a set that a tag names is known to be one."""
    catalogue, order = candidates.data.catalogue, candidates.uptake.traits.order
    names = [tag for tag in catalogue.tags[problem].split("|") if names_series(tag, catalogue.ids[problem])]
    if order.place[problem] or not names:
        return ""
    name, before = max(names, key=len), (order.series == order.series[problem]) & (order.rank < order.rank[problem])
    if not _COUNTED.search(catalogue.ids[problem]):
        return message("from {set}", set=name)
    if not before.any():
        return message("first in {set}", set=name)
    if _solved(candidates, users)[order.rank == order.rank[problem] - 1].all():
        return message("next in {set}", set=name)
    return message("from {set}", set=name)


@once_per_group
def _solved(candidates: Candidates, users: Ints) -> Bools:
    own = candidates.data.history.select(np.unique(users))
    return own.solver_counts(len(candidates.offered)) > 0


def _contest(candidates: Candidates, problem: int) -> str:
    """Name a problem's contest by its date if that is known. Or else its name serves, unless the id shows it."""
    catalogue = candidates.data.catalogue
    if catalogue.ends[problem] - catalogue.released[problem] < _WHOLE_YEAR:
        return _held_at(candidates, catalogue.released[problem])
    name = catalogue.contest[problem]
    return "" if _NUMBERED_ALONE.fullmatch(name) or catalogue.ids[problem].startswith(name) else name


def _held_at(candidates: Candidates, opens: float) -> str:
    """Name the contest that began then. A weekday is used only if a day was asked about, since it counts from that."""
    held = _date(opens)
    if candidates.day is not None and 0 < (_date(candidates.day) - held).days < len(_WEEKDAYS):
        return message("last {weekday}'s contest", weekday=_WEEKDAYS[held.weekday()])
    return message("the contest of {day} {month} {year}", day=held.day, month=_MONTHS[held.month - 1], year=held.year)


def _date(seconds: float) -> date:
    return date.fromisoformat(utc_day(float(seconds)))


def _percent(chance: float) -> str:
    """A chance is never worded as 0% or 100%, which no model can promise."""
    return message("under 1%") if chance < 0.01 else message("over 99%") if chance > 0.99 else f"{chance:.0%}"
