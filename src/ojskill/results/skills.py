"""The tables about people."""

from dataclasses import fields
from functools import lru_cache
from hashlib import blake2b
from threading import Lock

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached
from scipy.special import ndtri

from ojskill.constants import DAY
from ojskill.data import Floats, History, Ints, Texts
from ojskill.errors import InputError
from ojskill.fitted import PERCENTILES, Fitted
from ojskill.model.joint.posterior import JointPosterior
from ojskill.model.tracker import Tags, Tracker
from ojskill.model.tracker.tracker import Course
from ojskill.results.frames import INTERVAL, interval, table
from ojskill.results.levels import level_places, shown_levels
from ojskill.wording import counted, some

# A course takes about as much memory as its events, and a few thousand more for its tables. So these keep the last
# 64 at most, and never a whole judge's.
_EVENTS_KEPT, _EVENTS_OF_ANY = 320_000, 5000


def _days(times: Floats) -> Texts:
    """The day in UTC of each time, or None."""
    return np.asarray((times // DAY).astype("datetime64[D]").astype(object))


def users(fitted: Fitted, chosen: Ints | None = None) -> pd.DataFrame:
    """`attrs["lower_bound_only"]` holds the users whose skill has no upper bound in the data."""
    posterior, history = fitted.posterior, fitted.data.history
    if chosen is not None:
        history, posterior = history.select(np.unique(chosen)), posterior.select(np.unique(chosen))
    columns = {"user": history.users, **interval("skill", posterior.skill(INTERVAL))}
    columns |= {"try_rate": posterior.try_rate(), "solved": history.solved_counts()}
    columns |= {"contest_level": posterior.contest_level(), "last_active": _days(history.last_time)}
    frame = table(pd.DataFrame(columns).sort_values("skill", ascending=False, kind="stable"), fitted.scale_notes)
    frame.attrs["lower_bound_only"] = frozenset(history.users[posterior.lower_bound_only()])
    return frame


def share_below(fitted: Fitted, skill: float) -> float | None:
    """Of the users that were fitted, and never quite all of them. None if their skills are unknown or all equal."""
    percentiles = fitted.skill_percentiles
    if not len(percentiles) or percentiles[0] == percentiles[-1]:
        return None
    return min(float(np.interp(skill, percentiles, PERCENTILES)), 0.99)


def standings(fitted: Fitted, chosen: Ints) -> dict[str, str]:
    """Such as "skill 430 (95%: 390 to 470), above 82% of users, from 120 solves"."""
    history = fitted.data.history.select(np.unique(chosen))
    posterior = fitted.posterior.select(np.unique(chosen))
    skill, unbounded, solved = posterior.skill(INTERVAL), posterior.lower_bound_only(), history.solved_counts()
    places = level_places(posterior.difficulty(np.array([0.5])))

    def sentence(user: int) -> str:
        low, middle, high = (f"{value:z.{places}f}" for value in shown_levels(skill[user], fitted.soft_floor))
        parts = [f"skill {low}+" if unbounded[user] else f"skill {middle} (95%: {low} to {high})"]
        if (share := share_below(fitted, skill[user, 1])) is not None:
            parts.append(f"above {share:.0%} of users")
        return ", ".join([*parts, f"from {counted(int(solved[user]), 'solve')}"])

    return {name: sentence(user) for user, name in enumerate(history.users)}


def _course_key(tracker: Tracker, history: History) -> tuple[int, bytes]:
    """A course holds its tracker, so no other tracker can have that id while the course is kept."""
    arrays = [array for part in fields(history) if isinstance(array := getattr(history, part.name), np.ndarray)]
    return id(tracker), blake2b(b"".join(array.tobytes() for array in arrays if array.dtype != object)).digest()


# Progress, topics and each list of picks follow the same history, and one person's page asks for them all.
@cached(LRUCache(_EVENTS_KEPT, lambda course: len(course.replay.events) + _EVENTS_OF_ANY), _course_key, Lock())
def _course(tracker: Tracker, history: History) -> Course:
    return tracker.follow(history)


@lru_cache(maxsize=8)
def _tags(cells: tuple[str, ...]) -> Tags:
    return Tags.of(np.array(cells, dtype=object))


def _tracked(fitted: Fitted, chosen: Ints, what: str) -> tuple[JointPosterior, Course]:
    posterior = fitted.joint_for(what)
    return posterior, _course(posterior.tracker, posterior.history.select(chosen))


def progress(fitted: Fitted, chosen: Ints) -> pd.DataFrame:
    """A row for each active week, dated by its last submission that counted. `chosen` must be increasing."""
    posterior, course = _tracked(fitted, chosen, "progress")
    weeks = course.weeks()
    columns = {"user": fitted.data.history.users[chosen][weeks.user], "date": _days(weeks.time)}
    skill = interval("skill", posterior.bank.quantiles(posterior.against_problems(weeks.skill), INTERVAL))
    undated = np.unique(columns["user"][np.isnan(weeks.time)])
    notes = [f"Progress needs submissions with times, so there is one row for {some(undated)}."] * (len(undated) > 0)
    return table(columns | skill | {"solved": weeks.solved}, [*fitted.scale_notes, *notes])


def topics(fitted: Fitted, chosen: Ints) -> pd.DataFrame:
    """Each user's tags, strongest first. `chosen` must be increasing.

    `attrs["findings"]` maps each user to a sentence that names the tags whose interval is clear of zero.
    """
    posterior, course = _tracked(fitted, chosen, "topics")
    tags, history = _tags(tuple(fitted.data.catalogue.tags)), fitted.data.history.select(chosen)
    if not len(tags.names):
        raise InputError("No problem here has tags. Give a table with `problem` and `tags` columns as --problems FILE.")
    points = _offsets(posterior, course, tags)
    solved = tags.totals(history.user, history.problem, history.solved.astype(float), len(history))
    columns = {"user": np.repeat(history.users, len(tags.names)), "tag": np.tile(tags.names, len(history))}
    frame = pd.DataFrame(columns | interval("offset", points.reshape(-1, 3)) | {"solved": solved.ravel().astype(int)})
    frame = frame.iloc[np.lexsort((-frame.solved, -frame.offset, frame.index // len(tags.names)))]
    findings = {user: _finding(of_user) for user, of_user in frame.groupby("user", sort=False)}
    frame = table(frame, fitted.scale_notes)
    frame.attrs["findings"] = findings
    frame.attrs["places"] = level_places(posterior.difficulty(np.array([0.5])))
    return frame


def _finding(of_user: pd.DataFrame) -> str:
    if of_user.offset.isna().all():
        return "no offsets, since those need contest results, or solves with times in one sitting"
    sides = {"strong": of_user.tag[of_user.offset_low > 0], "weak": of_user.tag[of_user.offset_high < 0][::-1]}
    named = [f"{side} in {', '.join(tags)}" for side, tags in sides.items() if len(tags)]
    return "; ".join(named) or "no topic clearly differs from their skill"


def _offsets(posterior: JointPosterior, course: Course, tags: Tags) -> Floats:
    """In points, as (user, tag, quantile of `INTERVAL`)."""
    offset, skill = course.topics(tags), course.ratings().mean[:, None, None]
    logits = offset.mean[..., None] + np.sqrt(offset.variance)[..., None] * ndtri(INTERVAL)
    return posterior.bank.scale.to_points(skill + logits) - posterior.bank.scale.to_points(skill)


def weak_topics(fitted: Fitted, chosen: Ints) -> dict[int, list[str]]:
    """The tags that `topics` names as weak for each user, weakest first. `chosen` must be increasing."""
    if fitted.model != "joint" or not any(fitted.data.catalogue.tags):
        return {}
    tags = _tags(tuple(fitted.data.catalogue.tags))
    offsets = _offsets(*_tracked(fitted, chosen, "topics"), tags)
    return {
        int(user): [tags.names[tag] for tag in np.argsort(of_user[:, 1], kind="stable") if of_user[tag, 2] < 0]
        for user, of_user in zip(chosen, offsets, strict=True)
    }
