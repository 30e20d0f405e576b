"""A few people's tables, as the shared scripts take them. The report and the web app both draw from these."""

import re
from collections.abc import Iterable

import pandas as pd

from ojskill.report.numbers import Part, rounded

MOST_MEMBERS = 50  # of a group on one axis: a large class

_WEB_ADDRESS = re.compile(r"https?://", re.IGNORECASE)


def links(urls: Iterable[str]) -> list[str]:
    """Only a web address may become a link, since `javascript:` would run."""
    return [url if _WEB_ADDRESS.match(url) else "" for url in urls]


def members(users: pd.DataFrame, places: int) -> Part:
    """From the table of `results.users`."""
    return {
        "name": users.user.tolist(),
        **_skill(users, places),
        "unbounded": [name in users.attrs["lower_bound_only"] for name in users.user],
        "contestLevel": rounded(users.contest_level, places),
        "lastActive": [None if pd.isna(day) else day.isoformat() for day in users.last_active],
    }


def curves(progress: pd.DataFrame | None, names: Iterable[str], places: int) -> list[Part]:
    """From the table of `results.progress`: a curve for each of `names` who has dated weeks."""
    if progress is None:
        return []
    dated = progress[progress.date.notna()]
    weeks = {name: dated[dated.user == name] for name in names}
    return [
        {"name": name, "weeks": {"date": [day.isoformat() for day in own.date], **_skill(own, places)}}
        for name, own in weeks.items()
        if len(own)
    ]


def group(users: pd.DataFrame, progress: pd.DataFrame | None, places: int) -> Part:
    return {"members": members(users, places), "curves": curves(progress, users.user, places)}


def _skill(table: pd.DataFrame, places: int) -> Part:
    columns = {"median": table.skill, "low": table.skill_low, "high": table.skill_high}
    return {name: rounded(column, places) for name, column in columns.items()} | {"solved": table.solved.tolist()}
