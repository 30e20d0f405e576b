"""How one person's last thirty days went."""

from typing import NamedTuple

import numpy as np

from ojskill.common.constants import DAY
from ojskill.common.wording import joined, message, plural
from ojskill.fits.people import People
from ojskill.model.composed.following import followed
from ojskill.model.composed.posterior import JointPosterior
from ojskill.model.normal import Normal
from ojskill.model.tracker.events import Events, Kind
from ojskill.model.tracker.tracker import Weeks
from ojskill.results.frames import INTERVAL
from ojskill.results.levels import LevelFormat

_DAYS = 30


class Tests(NamedTuple):
    """The problems of contests and marked attempts. Practice has no such count, since a log hides its failures."""

    faced: int
    solved: int
    expected: float  # the sum of the chances that were forecast from earlier weeks


def month(people: People, user: int) -> str:
    """A few sentences on the unaided solves, the tests and the change in skill. It is empty if nothing has a time."""
    own = people.select(np.array([user]))
    end = own.history.last_time[0] if people.day is None else people.day
    if np.isnan(own.history.last_time[0]):
        return ""
    start, unaided = end - _DAYS * DAY, own.history.unaided()
    count = int(np.count_nonzero(unaided.solve_time > start))
    parts: list[str] = [
        plural(
            "In the last 30 days you solved {count:,} problem unaided.",
            "In the last 30 days you solved {count:,} problems unaided.",
            count,
        )
    ]
    if own.joint and own.history.last_time[0] > start:
        paths = followed(own.joint.tracker, own.joint.history)
        weeks = paths.weeks()
        if (tests := _tests(own.joint, paths.run.events, weeks, start)).faced:
            parts.append(
                message(
                    "In contests and attempts you solved {solved:,} of {faced:,}, with {expected:.0f} expected.",
                    **tests._asdict(),
                )
            )
        parts.append(_change(own.joint, weeks, start, LevelFormat.of(people.fitted)))
    return joined(" ", parts)


def _tests(posterior: JointPosterior, events: Events, weeks: Weeks, start: float) -> Tests:
    tracker = posterior.tracker
    events = events[events.is_test & (events.kind < Kind.HOMEWORK_MISSED) & (events.time > start)]
    forecast, before = weeks.before(events.user, events.time)
    events = events[forecast]
    gap = tracker.gap(posterior.against_problems(weeks.skill.at(before)), events.time, events.problem)
    chance = np.where(events.in_contest, tracker.contest_chance(gap), tracker.chance(gap, events.problem))
    known = ~np.isnan(chance)
    return Tests(int(known.sum()), int(events.is_solve[known].sum()), float(chance[known].sum()))


def _change(posterior: JointPosterior, weeks: Weeks, start: float, levels: LevelFormat) -> str:
    """Compare the skill with that at the last active week before `start`.

    A change is clear if the errors of the two estimates could hardly have made it.
    A first week is no baseline. The estimate is then still leaving the prior, and that would pass for a gain.
    """
    if (then := int(np.searchsorted(weeks.time, start)) - 1) < 1:
        return message("It is too early to measure a change in skill.")
    skill = posterior.against_problems(weeks.skill.at(np.array([then, -1])))
    with_both_errors = Normal(skill.mean, np.full(2, skill.variance.sum()))
    (low, old, high), (_, new, _) = posterior.calibration.quantiles(with_both_errors, INTERVAL)
    shown = {name: levels.text(level) for name, level in {"old": old, "new": new}.items()}
    if low <= new <= high:
        return message("Your skill went from {old} to {new}, which is no clear change.", **shown)
    return message("Your skill went from {old} to {new}, which is a clear change.", **shown)
