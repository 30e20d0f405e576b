"""Problems that needed help or were given up, and when they come back."""

from typing import NamedTuple

import numpy as np

from ojskill.common.constants import DAY, GAVE_UP, HELPED
from ojskill.common.wording import message, utc_day
from ojskill.data import Floats, Ints
from ojskill.recommend.candidates import Candidates, once_per_group

# Of the failed problems that Codeforces users solved on a later day, 51% took under a week and 59% under two.
# So by then nearly everyone who comes back soon has done so, and a reminder is useful.
REST_SECONDS = 14 * DAY


class Setbacks(NamedTuple):
    """Each user's last `helped` or `gave-up` mark on each problem, unless a solve on a later day has settled it."""

    problem: Ints
    kind: Ints
    time: Floats
    age: Floats  # seconds up to the moment asked about; NaN for a mark without a time, which never falls due

    @property
    def due(self) -> Ints:
        """The problems that are due for review, with the one that has waited longest first."""
        order = np.argsort(-self.age, kind="stable")
        return self.problem[order[self.age[order] > REST_SECONDS]]


@once_per_group
def setbacks(candidates: Candidates, users: Ints) -> Setbacks:
    members = np.unique(users)
    history = candidates.data.history.select(members)
    marks = history.marks.only(np.isin(history.marks.kind, [GAVE_UP, HELPED]))
    marks = marks.only((np.diff(marks.user, append=-1) != 0) | (np.diff(marks.problem, append=-1) != 0))
    solves = history.submissions.only(
        history.submissions.is_solve & np.isin(history.submissions.problem, marks.problem)
    )
    last_solve = np.full(len(history.problem) + 1, np.nan)
    np.fmax.at(last_solve, history.find(solves.user, solves.problem), solves.time)
    marks = marks.only(~(last_solve[history.find(marks.user, marks.problem)] // DAY > marks.time // DAY))
    now = np.array([candidates.now(user) for user in members])
    return Setbacks(marks.problem, marks.kind, marks.time, now[marks.user] - marks.time)


def reminders(candidates: Candidates, users: Ints) -> dict[int, str]:
    """Say, of each problem that is due, why it has come back."""
    found = setbacks(candidates, users)
    return {
        int(problem): message("needed help on {day}; try it alone", day=utc_day(time))
        if kind == HELPED
        else message("given up on {day}; try it again", day=utc_day(time))
        for problem, kind, time, age in zip(*found, strict=True)
        if age > REST_SECONDS
    }
