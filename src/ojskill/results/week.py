"""A coach's week: a row for each member, and who needs attention."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from ojskill.common.constants import DAY, WEEK
from ojskill.common.wording import message, utc_day
from ojskill.data import Bools, Ints
from ojskill.fits.people import People
from ojskill.results import skills
from ojskill.results.frames import Table

_TREND_DAYS = 28  # one week moves a skill by far less than its interval
_LONG_BREAK_DAYS = 182  # an estimate from before such a break has faded, so it is no baseline
_FEWEST_STUCK = 2  # one problem left open is ordinary


@dataclass(frozen=True)
class Week:
    people: People
    members: Ints
    ends: str  # the last of its seven days, or "" if nothing has a time
    table: Table  # `user, skill, skill_low, skill_high, change, this_week, days_idle, attention`, best first

    @property
    def frame(self) -> pd.DataFrame:
        return self.table.frame

    @property
    def notes(self) -> tuple[str, ...]:
        return self.table.notes

    def to_frame(self) -> pd.DataFrame:
        frame = self.table.to_frame()
        frame["attention"] = frame.attention.map(str)
        return frame

    def progress(self) -> Table:
        return skills.progress(self.people, self.members)


def week(people: People, members: Ints, now: float | None, utc_offset: float = 0) -> Week:
    """The seven days up to `now`, or else up to the members' latest activity. `members` must be increasing.

    `change` is that of the skill as it is shown, over four weeks. Someone who was idle all that time has none.
    Days begin at midnight in the zone that is `utc_offset` seconds ahead of UTC.
    """
    history, users = people.history.select(members), skills.users(people, members, with_footing=False)
    end = float(np.fmax.reduce(history.last_time)) if now is None else now
    ends, names = "" if np.isnan(end) else utc_day(end + utc_offset), pd.Index(history.users)
    today, last_day = (end + utc_offset) // DAY, (history.last_time + utc_offset) // DAY
    start = (today + 1) * DAY - WEEK - utc_offset
    frame = users.frame.set_index("user")[["skill", "skill_low", "skill_high"]]
    earlier = _earlier_skills(people, members, ends, utc_offset).reindex(frame.index)
    is_back = earlier.age > _LONG_BREAK_DAYS
    earlier = earlier.mask(is_back, axis=0)

    def count_by_user(entries: Bools) -> "pd.Series[int]":
        return pd.Series(np.bincount(history.user[entries], minlength=len(history)), names)

    solved_now = history.solve_time >= start
    facts = frame.assign(
        change=users.levels.shown(frame.skill) - users.levels.shown(earlier.skill),
        this_week=count_by_user(solved_now).astype("Int64") if ends else np.nan,
        days_idle=pd.Series(np.maximum(today - last_day, 0), names).astype("Int64"),
    )
    facts.loc[facts.days_idle >= _TREND_DAYS, "change"] = np.nan
    submitted, solved, helped, stuck = map(
        count_by_user, (history.problem >= 0, solved_now, solved_now & history.helped, history.last_try >= start)
    )
    idle, fell = facts.days_idle.fillna(0), frame.skill < earlier.skill_low

    def attention(name: str) -> str:
        if not submitted[name]:
            return message("no submissions yet")
        if idle[name] * DAY >= WEEK:
            return message("nothing this week")
        if stuck[name] >= max(_FEWEST_STUCK, solved[name]):
            return message("stuck on {count} problems", count=int(stuck[name]))
        if 2 * helped[name] > solved[name]:
            return message("had help with most solves")
        if is_back[name]:
            return message("back after a long break")
        return message("skill has fallen") if fell[name] else ""

    reasons = pd.Series(list(map(attention, frame.index)), frame.index, dtype=object)
    rows = facts.assign(attention=reasons).reset_index()
    return Week(people, members, ends, Table(rows, users.notes, users.levels, users.lower_bound_only))


def _earlier_skills(people: People, members: Ints, ends: str, utc_offset: float) -> pd.DataFrame:
    """Each member's last row of `progress` from four weeks before the end, if they have one, and its age in days.

    A first week is no baseline: the estimate is then still leaving the prior, and that would pass for a gain.
    """
    if not people.joint or not ends:
        return pd.DataFrame(columns=["skill", "skill_low", "age"], dtype=float)
    weeks = skills.progress(people, members, utc_offset).frame.dropna(subset="date")
    weeks = weeks[weeks.user.duplicated()]
    ages = np.array([(date.fromisoformat(ends) - day).days for day in weeks.date])
    return weeks.assign(age=ages)[ages >= _TREND_DAYS].groupby("user")[["skill", "skill_low", "age"]].last()
