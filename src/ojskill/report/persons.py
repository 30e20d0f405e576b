"""People's skills and picks, in the form that the scripts shared by the report and the web app take."""

import re
from collections.abc import Iterable, Sequence
from gettext import NullTranslations
from itertools import compress

import numpy as np
import pandas as pd

from ojskill import results
from ojskill.common.wording import ENGLISH, page_notes, worded
from ojskill.data import Ints
from ojskill.fits.people import People
from ojskill.report.numbers import Part, rounded, shown
from ojskill.results import LevelFormat, Pick, Table

MOST_MEMBERS = 50  # of a group on one axis: a large class

_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)


def links(urls: Iterable[str]) -> list[str]:
    """Only a web address may become a link, since `javascript:` would run."""
    return [url if _WEB_ADDRESS.match(url) else "" for url in urls]


def group(people: People, users: Table, levels: LevelFormat, utc_offset: float = 0) -> Part:
    """The members in a table from `results.users`, and a curve of skill over time for each who has dated weeks."""
    frame = users.frame
    members = {
        "name": frame.user.tolist(),
        **_skill(frame, levels),
        "unbounded": [name in users.lower_bound_only for name in frame.user],
        "contestLevel": shown(frame.contest_level, levels),
        "lastActive": [None if pd.isna(day) else day.isoformat() for day in frame.last_active],
    }
    return {"members": members, "curves": _curves(people, people.positions(members["name"]), levels, utc_offset)}


def _curves(people: People, users: Ints, levels: LevelFormat, utc_offset: float) -> list[Part]:
    if not people.joint:
        return []
    progress = results.progress(people, np.unique(users), utc_offset).frame
    weeks = {"date": [day and day.isoformat() for day in progress.date], **_skill(progress, levels)}
    names, is_dated = progress.user.to_numpy(), np.array([day is not None for day in weeks["date"]], dtype=bool)
    return [
        {"name": name, "weeks": {heading: list(compress(column, own)) for heading, column in weeks.items()}}
        for name in people.history.users[users]
        if (own := is_dated & (names == name)).any()
    ]


def _skill(table: pd.DataFrame, levels: LevelFormat) -> Part:
    columns = {"median": table.skill, "low": table.skill_low, "high": table.skill_high}
    return {name: shown(column, levels) for name, column in columns.items()} | {"solved": table.solved.tolist()}


def pick_list(picks: Sequence[Pick], shortfall: Sequence[str], language: NullTranslations = ENGLISH) -> Part:
    """Each pick's id, worded reason and the members' median minutes, and notes on why the list is short, if it is."""
    reasons = [pick.reason for pick in picks]
    minutes = np.array([np.median(pick.minutes) for pick in picks])
    columns = {
        "id": [pick.problem for pick in picks],
        "odds": [worded(reason.odds, language) for reason in reasons],
        "reason": [" · ".join(worded(clause, language) for clause in reason.clauses) for reason in reasons],
        "minutes": rounded(5 * np.maximum(np.round(minutes / 5), 1), 0),
    }
    return {"picks": columns, "notes": page_notes(shortfall, language)}
