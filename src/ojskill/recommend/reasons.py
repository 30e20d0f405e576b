"""Saying, in a few true words, why each problem was picked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from ojskill.common.wording import message, plural
from ojskill.data import Dataset, Floats, History, Ints
from ojskill.model.uptake import Cause, Signal
from ojskill.recommend.candidates import Candidates, remembered
from ojskill.recommend.team import team_chance

ROUGH = message("rough estimate")

_LEAST_LIKENESS = 0.3  # of two problems' factors, below which "the same solvers" would claim too much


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
        stated = message("{chance} on average ({low} to {high})", chance=mean, low=low, high=high)
    return message("{odds}, outside the band", odds=stated) if outside else stated


def connections(candidates: Candidates, users: Ints, problems: Ints, likened: set[int]) -> list[str]:
    """Say how each problem relates to these users' histories, or give "". No phrase gives the difficulty away.

    Only one pick may be said to draw the same solvers as a given solve. `likened` collects the solves so named.
    """
    data = candidates.data
    names = _names(data, users)
    causes = [candidates.uptake.causes(own, 0, problems) for own in _nameable_histories(candidates, users)]

    def connection(place: int, problem: int) -> str:
        for name, user in zip(names, users, strict=True):
            if visit := _earlier_visit(data.history, user, name, problem):
                return visit
        found = [(of_member[place], name) for of_member, name in zip(causes, names, strict=True)]
        telling = [(cause, name) for cause, name in found if cause and _is_telling(cause, likened)]
        if not telling:
            return ""
        cause, name = max(telling, key=lambda pair: pair[0].amount)
        if cause.signal == Signal.SAME_SOLVERS:
            likened.add(cause.solve)
        return _related_solve(cause.signal, _every_id(candidates, cause.solve), name)

    return [connection(place, problem) for place, problem in enumerate(problems)]


@remembered
def _nameable_histories(candidates: Candidates, users: Ints) -> list[History]:
    histories = (candidates.data.history.select(np.array([user])) for user in users)
    return [own.keep(candidates.nameable[own.problem]) for own in histories]


def weak_topic(data: Dataset, users: Ints, problem: int, weak: Mapping[int, Sequence[str]]) -> str:
    """Name the first of a member's `weak` tags that the problem has, or give "" if it has none."""
    tags = data.catalogue.tags[problem].split("|")
    for name, user in zip(_names(data, users), users, strict=True):
        for tag in weak.get(user, ()):
            if tag in tags:
                return message("practises {tag}, a weak topic for {name}", tag=tag, name=name)
    return ""


def popularity(solvers: int) -> str:
    """What can be said of a problem that has no connection to the user's history."""
    return plural("solved by {count:,} user", "solved by {count:,} users", solvers) if solvers > 0 else ""


def _names(data: Dataset, users: Ints) -> list[str]:
    return [message("you")] if len(users) == 1 else list(data.history.users[users])


def _every_id(candidates: Candidates, problem: int) -> str:
    """A history does not keep which of a problem's ids was solved, so a reason gives them all."""
    main = str(candidates.data.catalogue.ids[problem])
    others = candidates.other_ids.get(main)
    return message("{id} (also {others})", id=main, others=", ".join(others)) if others else main


def _related_solve(signal: Signal, solve: str, name: str) -> str:
    if signal == Signal.SAME_SOLVERS:
        return message("draws the same solvers as {solve}, which {name} solved", solve=solve, name=name)
    if signal == Signal.SOLVED_AFTER:
        return message("others solved it soon after {solve}, which {name} solved", solve=solve, name=name)
    if signal == Signal.LATER_ID:
        return message("follows {solve} in its series, which {name} solved", solve=solve, name=name)
    return message("same contest as {solve}, which {name} solved", solve=solve, name=name)


def _is_telling(cause: Cause, likened: set[int]) -> bool:
    return cause.signal != Signal.SAME_SOLVERS or (cause.strength >= _LEAST_LIKENESS and cause.solve not in likened)


def _earlier_visit(history: History, user: int, name: str, problem: int) -> str:
    entries = history.entries(user)
    for entry in entries.start + np.flatnonzero(history.problem[entries] == problem):
        if history.solved[entry]:
            day = datetime.fromtimestamp(history.solve_time[entry], UTC).date()
            return message("{name} solved it on {day}", name=name, day=day)
        return message("{name} tried it before", name=name)
    return ""


def _percent(chance: float) -> str:
    """A chance is never worded as 0% or 100%, which no model can promise."""
    return message("under 1%") if chance < 0.01 else message("over 99%") if chance > 0.99 else f"{chance:.0%}"
