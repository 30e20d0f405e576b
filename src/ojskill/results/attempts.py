"""A person's marked attempts beside our forecasts, and the footing of their skill.

A test is a contest result or a marked attempt. A skill's footing says whether recent tests bear it out.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from ojskill.assemble import locate
from ojskill.common.wording import counted, message, some
from ojskill.data import Ints
from ojskill.fits.people import People
from ojskill.model.attempts import Attempt, attempts_of

RECORD_LENGTH = 20  # attempts: about a week of picks, and enough for a gap of five to mean something
_FEWEST_TESTS = 5  # results in six months, which is about one contest


class Record(NamedTuple):
    attempts: int
    expected: float  # the sum of their chances
    solved: int


def attempts(people: People, user: int, kept: Mapping[tuple[str, int], float] = {}) -> pd.DataFrame:
    """A row for each attempt, oldest first, with times in Unix seconds.

    `chance` is what we forecast just before it. It is given for the attempts that `record` counts, and for open ones.
    A forecast is `kept` under its start's problem and time. One that is not is worked out from the history before it.
    """
    history, catalogue = people.history.select(np.array([user])), people.catalogue
    found = pd.DataFrame(attempts_of(history), columns=Attempt._fields).sort_values("started", na_position="first")
    problem, started = found.problem.to_numpy(int), found.started.to_numpy(float)
    ended, chance = (found.ending != "open").to_numpy(), np.full(len(found), np.nan)
    recent = ~np.isnan(started) & (~ended | (np.cumsum(ended[::-1])[::-1] <= RECORD_LENGTH))
    if (posterior := people.joint) and recent.any():
        skill = posterior.tracker.skill_before(posterior.history.select(np.array([user])), started[recent])
        gap = posterior.tracker.gap(posterior.against_problems(skill), started[recent], problem[recent])
        chance[recent] = posterior.tracker.chance(gap, problem[recent])
        places = locate(catalogue, [name for name, _ in kept])
        shown = {(at, time): each for at, ((_, time), each) in zip(places, kept.items(), strict=True)}
        chance[recent] = [shown.get((problem[row], started[row]), chance[row]) for row in np.flatnonzero(recent)]
    about = {"problem": catalogue.ids[problem], "title": catalogue.title[problem], "url": catalogue.url[problem]}
    course = {"started": started, "ended": found.ended.to_numpy(float), "ending": found.ending.to_numpy(object)}
    return pd.DataFrame(about | course | {"chance": chance})


def record(attempts: pd.DataFrame) -> Record:
    """Count the solves among the latest attempts that have ended, and how many were expected."""
    ended = attempts[(attempts.ending != "open") & attempts.chance.notna()]
    return Record(len(ended), float(ended.chance.sum()), int((ended.ending == "solved").sum()))


def footing_notes(people: People, users: Ints) -> list[str]:
    """Name the users whose skill is not borne out by recent tests. Someone with no solve yet is left out."""
    if not people.joint:  # `irt` and `normal` know nothing of tests
        return []
    history, ratings = people.history, people.joint.ratings
    users = np.unique(users[history.solved_anywhere()[users] > 0])
    lacking = _FEWEST_TESTS - ratings.recent_tests[users]
    if not len(names := history.users[users[lacking > 0]]):
        return []
    note = message(
        "Few recent contests or attempts stand behind the skill of {names}, and a log cannot show help or giving up.",
        names=some(names),
    )
    ways = [f"`ojskill mark` {counted(math.ceil(lacking.max()), 'more pick')} as `started` before reading"]
    if people.joint.tracker.label_line:
        ways.append("enter a contest")
    elif people.fitted.bank_of:  # AOJ has past contests to sit, but no live ones
        ways.append("sit a past contest from `ojskill contests --untouched`")
    return [note.in_terminal(f"{note} To narrow the interval, {', or '.join(ways)}.")]
