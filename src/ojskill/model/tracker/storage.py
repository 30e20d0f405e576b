"""A tracker as groups of arrays, and back."""

from dataclasses import asdict

import numpy as np

from ojskill.model.contests import Contests
from ojskill.model.groups import Groups, Stored, group
from ojskill.model.normal import Normal
from ojskill.model.tracker.forecasts import LabelLine
from ojskill.model.tracker.model import Coefficients
from ojskill.model.tracker.tracker import Ratings, Tracker


def tracker_groups(tracker: Tracker) -> Groups:
    sds = tracker.topic_sds
    return {
        "tracker": {
            **group({"skills": tracker.skills, "untouched": tracker.untouched}, "grid"),
            **group({"length": tracker.length, "met": tracker.met}, "problem"),
            **group({"tag_name": np.array(list(sds), dtype=object), "tag_sd": list(sds.values())}, "tag"),
        },
        "tracker_coefficients": group(asdict(tracker.coefficients)),
        "tracker_label_line": group(tracker.label_line._asdict() if tracker.label_line else {}),
    }


def tracker_from(stored: Stored, difficulty: Normal, contests: Contests) -> Tracker:
    """A coefficient that the file lacks takes its default, so that adding one keeps old fits readable."""
    arrays, line = stored["tracker"], stored["tracker_label_line"]
    return Tracker(
        arrays["skills"],
        arrays["untouched"],
        Coefficients(**stored["tracker_coefficients"]),
        difficulty,
        contests,
        arrays["length"],
        arrays["met"].astype(bool),
        LabelLine(**line) if line else None,
        dict(zip(arrays["tag_name"], arrays["tag_sd"], strict=True)),
    )


def ratings_from(stored: Stored) -> Ratings:
    return Ratings._make(stored["ratings"][name] for name in Ratings._fields)
