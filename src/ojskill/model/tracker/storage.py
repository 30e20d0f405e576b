"""A tracker as groups of arrays, and back."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

import numpy as np

from ojskill.model.contests import Contests
from ojskill.model.groups import Groups, Stored, group
from ojskill.model.normal import Normal
from ojskill.model.tracker.forecasts import LabelLine
from ojskill.model.tracker.model import Coefficients
from ojskill.model.tracker.tracker import Ratings, Tracker

Group = Mapping[str, Any]


def tracker_groups(tracker: Tracker) -> Groups:
    sds = tracker.topic_sds
    return {
        "tracker": {
            **group({"skills": tracker.skills, "untouched": tracker.untouched}, "grid"),
            **group({"length": tracker.length, "met": tracker.met, "due": tracker.due}, "problem"),
            **group({"tag_name": np.array(list(sds), dtype=object), "tag_sd": list(sds.values())}, "tag"),
        },
        "tracker_coefficients": group(asdict(tracker.coefficients)),
        "tracker_label_line": group(tracker.label_line._asdict() if tracker.label_line else {}),
    }


def tracker_from(stored: Stored, difficulty: Normal, contests: Contests) -> Tracker:
    """A coefficient that the file lacks takes its default, and one that is gone is passed over."""
    arrays, line, values = stored["tracker"], stored["tracker_label_line"], stored["tracker_coefficients"]
    if "due" not in arrays:
        arrays, values = _before_homework(arrays, values)
    return Tracker(
        arrays["skills"],
        arrays["untouched"],
        Coefficients(**{field.name: values[field.name] for field in fields(Coefficients) if field.name in values}),
        difficulty,
        contests,
        arrays["length"],
        arrays["met"].astype(bool),
        arrays["due"],
        LabelLine(**line) if line else None,
        dict(zip(arrays["tag_name"], arrays["tag_sd"], strict=True)),
    )


def _before_homework(arrays: Group, values: Group) -> tuple[Group, Group]:
    """Up to format 3, a course was a log whose `try_share` was 1, and its homework counted as untouched problems."""
    due = np.full(len(arrays["met"]), np.inf)
    if values.get("try_share") != 1:
        return {**arrays, "due": due}, values
    due[arrays["met"].astype(bool)] = np.nan
    return {**arrays, "due": due, "untouched": 0 * arrays["untouched"]}, {**values, "count_weight": 0.0}


def ratings_from(stored: Stored) -> Ratings:
    return Ratings._make(stored["ratings"][name] for name in Ratings._fields)
