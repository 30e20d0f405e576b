"""A bank and a tracker as groups of arrays, and back."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from ojskill.model.joint.bank import Bank, untied
from ojskill.model.joint.layout import Layout
from ojskill.model.joint.model import PROBLEM_TERMS, SHARED_TERMS, USER_TERMS
from ojskill.model.joint.scale import Scale
from ojskill.model.posterior import Groups
from ojskill.model.tracker import Normal, Tracker
from ojskill.model.tracker.forecasts import LabelLine, Minutes
from ojskill.model.tracker.model import Coefficients

Stored = Mapping[str, Mapping[str, Any]]
"""Groups without their dimensions, and with plain numbers for scalars."""

_OF_JUDGE = ("mean_skill", "label_used", "shows_failures", "shared_doubt", "widening", "seen_until")


def plain(groups: Groups) -> Stored:
    return {
        group: {name: values if values.ndim else values.item() for name, (_, values) in variables.items()}
        for group, variables in groups.items()
    }


def group(values: Mapping[str, Any], axis: str = "") -> dict[str, tuple[tuple[str, ...], Any]]:
    """Scalars, and vectors along `axis`."""
    return {name: ((axis,) * np.ndim(value), np.asarray(value)) for name, value in values.items()}


def bank_groups(bank: Bank) -> Groups:
    layout = asdict(bank.layout)
    neighbours = {"neighbours": (("problem", "neighbour"), layout.pop("neighbours"))}
    return {
        "problem_means": group({name: normal.mean for name, normal in bank.problems.items()}, "problem"),
        "problem_variances": group({name: normal.variance for name, normal in bank.problems.items()}, "problem"),
        "problem_ties": {"root": (("problem", "term", "axis"), bank.ties.astype(np.float32))},
        "layout": group(layout, "problem") | neighbours,
        "coefficients": group(bank.coefficients),
        "population_sds": group(bank.sds),
        "scale": group(asdict(bank.scale), "knot"),
        "judge": group({name: getattr(bank, name) for name in _OF_JUDGE}, "problem"),
    }


def bank_from(stored: Stored) -> Bank:
    """A term that the file lacks is taken to be zero, so that adding one to the model keeps old fits readable."""
    means, variances, judge = stored["problem_means"], stored["problem_variances"], dict(stored["judge"])
    zeros = np.zeros(len(judge["label_used"]))
    judge |= {"label_used": judge["label_used"].astype(bool), "shows_failures": bool(judge["shows_failures"])}
    ties = stored.get("problem_ties", {}).get("root", zeros)
    ties = ties if ties.shape[1:] == (len(PROBLEM_TERMS),) * 2 else untied(len(zeros))
    return Bank(
        Layout(**stored["layout"]),
        {
            name: Normal(means.get(name, zeros), variances.get(name, zeros + guess**2))
            for name, guess, *_ in PROBLEM_TERMS
        },
        ties,
        {name: stored["coefficients"].get(name, 0.0) for name in SHARED_TERMS},
        {name: stored["population_sds"].get(name, guess) for name, guess, *_ in (*USER_TERMS, *PROBLEM_TERMS)},
        scale=Scale(**stored["scale"]),
        **judge,
    )


def tracker_groups(tracker: Tracker) -> Groups:
    sds = tracker.topic_sds
    return {
        "tracker": {
            **group({"skills": tracker.skills, "start": tracker.start}, "grid"),
            **group({"length": tracker.length, "met": tracker.met}, "problem"),
            **group({"tag_name": np.array(list(sds), dtype=object), "tag_sd": list(sds.values())}, "tag"),
        },
        "tracker_coefficients": group(tracker.coefficients._asdict()),
        "tracker_label_line": group(tracker.label_line._asdict() if tracker.label_line else {}),
        "tracker_minutes": group(tracker.minutes._asdict() if tracker.minutes else {}),
    }


def tracker_from(stored: Stored, bank: Bank) -> Tracker:
    arrays, line, minutes = stored["tracker"], stored["tracker_label_line"], stored["tracker_minutes"]
    return Tracker(
        arrays["skills"],
        arrays["start"],
        Coefficients(**stored["tracker_coefficients"]),
        bank.difficulty,
        bank.layout.contests,
        arrays["length"],
        arrays["met"].astype(bool),
        LabelLine(**line) if line else None,
        Minutes(**minutes) if minutes else None,
        dict(zip(arrays["tag_name"], arrays["tag_sd"], strict=True)),
    )
