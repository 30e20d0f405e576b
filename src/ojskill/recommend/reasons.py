"""Saying, in a few true words, why each problem was picked."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import numpy as np

from ojskill.data import Dataset, Floats, History, Ints
from ojskill.model.uptake import Cause, Signal
from ojskill.recommend.stock import Stock
from ojskill.wording import counted

UNTRIED = "not yet tried"

_WORDS = {
    Signal.SAME_SOLVERS: "draws the same solvers as {solve}",
    Signal.SOLVED_AFTER: "others solved it soon after {solve}",
    Signal.LATER_ID: "follows {solve} in its series",
    Signal.SAME_CONTEST: "same contest as {solve}",
}
_LEAST_LIKENESS = 0.3  # of two problems' factors, below which "the same solvers" would claim too much


def odds(chances: Floats) -> str:
    """One problem's chance for a user, or its mean and range for a group; "" if it has none."""
    if np.isnan(chances).any():
        return ""
    if len(chances) == 1:
        return f"{_percent(chances[0])} for you"
    return f"{_percent(chances.mean())} on average ({_percent(chances.min())} to {_percent(chances.max())})"


def ties(stock: Stock, users: Ints, problems: Ints) -> list[str]:
    """What ties each problem to these users' own histories; "" if nothing does. No difficulty shows."""
    data = stock.data
    names = _names(data, users)
    histories = (data.history.select(np.array([user])) for user in users)
    causes = [
        stock.uptake.causes(of_member.keep(stock.nameable[of_member.problem]), 0, problems) for of_member in histories
    ]

    def tie(place: int, problem: int) -> str:
        for name, user in zip(names, users, strict=True):
            if visit := _earlier_visit(data.history, user, problem):
                return f"{name} {visit}"
        found = [(of_member[place], name) for of_member, name in zip(causes, names, strict=True)]
        telling = [(cause, name) for cause, name in found if cause and _is_telling(cause)]
        if not telling:
            return ""
        cause, name = max(telling, key=lambda pair: pair[0].amount)
        return f"{_WORDS[cause.signal].format(solve=_every_id(stock, cause.solve))}, which {name} solved"

    return [tie(place, problem) for place, problem in enumerate(problems)]


def weak_topic(data: Dataset, users: Ints, problem: int, weak: Mapping[int, Sequence[str]]) -> str:
    """The first of a member's `weak` tags that the problem has; "" if there is none."""
    tags = data.catalogue.tags[problem].split("|")
    for name, user in zip(_names(data, users), users, strict=True):
        for tag in weak.get(user, ()):
            if tag in tags:
                return f"practises {tag}, a weak topic for {name}"
    return ""


def standing(solvers: int) -> str:
    """What can be said of a problem that nothing ties to the user."""
    return f"solved by {counted(solvers, 'user')}" if solvers > 0 else UNTRIED


def _names(data: Dataset, users: Ints) -> list[str]:
    return ["you"] if len(users) == 1 else list(data.history.users[users])


def _every_id(stock: Stock, problem: int) -> str:
    """A history does not keep which of a problem's ids was solved, so a reason gives them all."""
    main = stock.data.catalogue.ids[problem]
    return f"{main} (also {', '.join(others)})" if (others := stock.other_ids.get(main)) else str(main)


def _is_telling(cause: Cause) -> bool:
    return cause.signal != Signal.SAME_SOLVERS or cause.strength >= _LEAST_LIKENESS


def _earlier_visit(history: History, user: int, problem: int) -> str:
    entries = history.entries(user)
    for entry in entries.start + np.flatnonzero(history.problem[entries] == problem):
        if history.solved[entry]:
            return f"solved it on {datetime.fromtimestamp(history.solve_time[entry], UTC):%Y-%m-%d}"
        return "tried it before"
    return ""


def _percent(chance: float) -> str:
    """Never 0% or 100%, which no model can promise."""
    return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"
