"""The tables about people."""

import numpy as np
import pandas as pd

from ojskill.common.wording import counted, joined, message, some
from ojskill.data import Floats, Ints, count_before
from ojskill.errors import InputError
from ojskill.fits.fitted import PERCENTILES, Fitted
from ojskill.fits.people import People
from ojskill.model.composed.following import followed
from ojskill.model.composed.posterior import JointPosterior
from ojskill.model.tracker.events import week_of
from ojskill.results.attempts import footing_notes
from ojskill.results.frames import INTERVAL, Table, days, interval, notes_on_levels, rows
from ojskill.results.levels import LevelFormat


def users(people: People, chosen: Ints | None = None, *, with_footing: bool = True) -> Table:
    """List the skills of the chosen users, or of all, best first."""
    listed = people if chosen is None else people.select(np.unique(chosen))
    posterior, history = listed.posterior, listed.history
    columns: dict[str, object] = {"user": history.users, **interval("skill", posterior.skill(INTERVAL))}
    columns |= {"try_rate": posterior.try_rate(), "solved": history.solved_counts()}
    columns |= {"contest_level": listed.joint.contest_level() if listed.joint else np.nan}
    columns |= {"last_active": days(history.last_time)}
    frame = rows(pd.DataFrame(columns).sort_values("skill", ascending=False, kind="stable"))
    notes = notes_on_levels(people, footing_notes(people, chosen) if with_footing and chosen is not None else [])
    levels = LevelFormat.of(people.fitted, frame[["skill", "contest_level"]])
    return Table(frame, notes, levels, frozenset(history.users[posterior.lower_bound_only()]))


def share_below(fitted: Fitted, skill: float) -> float | None:
    """The share of the fitted users with a lower skill, 99% at most. It is None if theirs are unknown or all equal."""
    percentiles = fitted.skill_percentiles
    if not len(percentiles) or percentiles[0] == percentiles[-1]:
        return None
    return min(float(np.interp(skill, percentiles, PERCENTILES)), 0.99)


def skills_in_words(people: People, chosen: Ints) -> dict[str, str]:
    """A sentence for each user, such as "skill 430 (95%: 390 to 470), above 82% of users, from 120 solves"."""
    listed = people.select(np.unique(chosen))
    posterior, history = listed.posterior, listed.history
    skill, unbounded, solved = posterior.skill(INTERVAL), posterior.lower_bound_only(), history.solved_counts()
    levels, elsewhere = LevelFormat.of(people.fitted), history.solved_anywhere() - solved

    def sentence(user: int) -> str:
        if people.unconfirmed:
            return "no skill yet, so these are a newcomer's problems"
        low, middle, high = map(levels.text, skill[user])
        parts = [f"skill {low}+" if unbounded[user] else f"skill {middle} (95%: {low} to {high})"]
        if (share := share_below(people.fitted, skill[user, 1])) is not None:
            parts.append(f"above {share:.0%} of users")
        more = f" here and {elsewhere[user]:,} on other judges" if elsewhere[user] else ""
        return ", ".join([*parts, f"from {counted(int(solved[user]), 'solve')}{more}"])

    return {name: sentence(user) for user, name in enumerate(history.users)}


def progress(people: People, chosen: Ints, utc_offset: float = 0) -> Table:
    """A row for each active week, dated by its last submission that counted. `chosen` must be increasing."""
    posterior = people.joint_for("progress")
    weeks = followed(posterior.tracker, posterior.history.select(chosen)).weeks()
    columns = {"user": people.history.users[chosen][weeks.user], "date": days(weeks.time + utc_offset)}
    skill = interval("skill", posterior.calibration.quantiles(posterior.against_problems(weeks.skill), INTERVAL))
    own = posterior.history.select(chosen)
    solves = own.keep(own.solved)
    # A solve without a time counts as the earliest.
    solve_week, next_week = np.nan_to_num(week_of(solves.solve_time)), np.nan_to_num(week_of(weeks.time)) + 1
    solved = count_before(solves.user, solve_week, weeks.user, next_week) - solves.start[weeks.user]
    undated = np.unique(columns["user"][np.isnan(weeks.time)])
    notes = [f"Progress needs submissions with times, so there is one row for {some(undated)}."] * (len(undated) > 0)
    frame = rows(columns | skill | {"solved": solved})
    return Table(frame, notes_on_levels(people, notes), LevelFormat.of(people.fitted, frame.skill))


def topics(people: People, chosen: Ints) -> Table:
    """List the topics that each user has met, strongest first. `chosen` must be increasing."""
    if not people.fitted.has_topics:
        empty = pd.DataFrame(columns=["user", "tag", "offset", "offset_low", "offset_high", "solved"])
        return Table(empty, ("This judge has no topics: its tags only name contests. --problems FILE can add some.",))
    posterior, history = people.joint_for("topics"), people.history.select(chosen)
    if not (tags := posterior.topics):
        raise InputError("No problem here has tags. Give a table with `problem` and `tags` columns as --problems FILE.")
    submitted, solved = (
        tags.totals(history.user, history.problem, each * 1.0, len(history))
        for each in (history.problem >= 0, history.solved)
    )
    user, tag = met = np.nonzero((submitted > 0) | (posterior.offsets(chosen).share > 0))
    columns = {"user": history.users[user], "tag": tags.names[tag]}
    frame = pd.DataFrame(
        columns | interval("offset", _offsets(posterior, chosen)[met]) | {"solved": solved[met].astype(int)}
    )
    frame = frame.iloc[np.lexsort((-frame.solved, -frame.offset, user))]
    return Table(rows(frame), notes_on_levels(people), LevelFormat.of(people.fitted))


def topic_sides(topics: pd.DataFrame) -> Ints:
    """For each row of `topics`: 1 if the tag is clearly strong, -1 if it is clearly weak, and otherwise 0."""
    return np.select([topics.offset_low.to_numpy() > 0, topics.offset_high.to_numpy() < 0], [1, -1])


def topic_finding(topics: pd.DataFrame) -> str:
    """What one user's rows of `topics` show, such as "strong in dp; weak in geometry"."""
    if topics.offset.isna().all():
        return message("no offsets, since those need contest results, or solves with times in one sitting")
    side, tags = topic_sides(topics), topics.tag.to_numpy()
    strong, weak = ", ".join(tags[side > 0]), ", ".join(tags[side < 0][::-1])
    named = [strong and message("strong in {tags}", tags=strong), weak and message("weak in {tags}", tags=weak)]
    return joined("; ", named) or message("no topic clearly differs from the overall skill")


def _offsets(posterior: JointPosterior, chosen: Ints) -> Floats:
    """How many points each topic lies above each user's skill, with the axes (user, topic, quantile of `INTERVAL`)."""
    logits, skill = posterior.offsets(chosen).from_skill(INTERVAL), posterior.ratings.mean[chosen, None, None]
    return posterior.scale.to_points(skill + logits) - posterior.scale.to_points(skill)


def weak_topics(people: People, chosen: Ints) -> dict[int, list[str]]:
    """The topics that `topics` names as weak for each user, weakest first."""
    if not (people.joint and (tags := people.joint.topics) and len(chosen)):
        return {}
    return {
        int(user): [tags.names[tag] for tag in np.argsort(of_user[:, 1], kind="stable") if of_user[tag, 2] < 0]
        for user, of_user in zip(chosen, _offsets(people.joint, chosen), strict=True)
    }
