"""A bank and a tracker as groups of arrays, and back."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from ojskill.model.joint.bank import Bank
from ojskill.model.joint.blocks import Blocks, Widening
from ojskill.model.joint.evidence import Layout
from ojskill.model.joint.population import Population
from ojskill.model.joint.scale import Scale
from ojskill.model.posterior import Groups
from ojskill.model.tracker import Tracker
from ojskill.model.tracker.forecasts import LabelLine, Minutes
from ojskill.model.tracker.model import Coefficients

Stored = Mapping[str, Mapping[str, Any]]
"""Groups without their dimensions, and with plain numbers for scalars."""


def plain(groups: Groups) -> Stored:
    return {
        group: {name: values if values.ndim else values.item() for name, (_, values) in variables.items()}
        for group, variables in groups.items()
    }


def group(values: Mapping[str, Any], axis: str = "") -> dict[str, tuple[tuple[str, ...], Any]]:
    """Scalars, and vectors along `axis`."""
    return {name: ((axis,) * np.ndim(value), np.asarray(value)) for name, value in values.items()}


def blocks_from(stored: Mapping[str, Any]) -> Blocks:
    return Blocks(stored["mean"].astype(float), stored["factor"].astype(float))


def bank_groups(bank: Bank) -> Groups:
    return {
        "problem_blocks": {
            "mean": (("problem", "term"), bank.problems.mean.astype(np.float32)),
            "factor": (("problem", "term", "source"), bank.problems.factor.astype(np.float32)),
        },
        "layout": group(asdict(bank.layout), "problem"),
        "user_population": group(asdict(bank.user_population), "term"),
        "problem_population": group(asdict(bank.problem_population), "term"),
        "scale": group(asdict(bank.scale), "knot"),
        "widening": group(asdict(bank.widening)),
        "equations": {
            "coefficients": (("equation", "regressor"), bank.coefficients),
            **group({"shows_failures": bank.shows_failures}),
        },
    }


def bank_from(stored: Stored) -> Bank:
    return Bank(
        Layout(**stored["layout"]),
        blocks_from(stored["problem_blocks"]),
        Population(**stored["problem_population"]),
        Population(**stored["user_population"]),
        stored["equations"]["coefficients"],
        bool(stored["equations"]["shows_failures"]),
        Scale(**stored["scale"]),
        Widening(**stored["widening"]),
    )


def tracker_groups(tracker: Tracker) -> Groups:
    scales = tracker.topic_scales
    return {
        "tracker": {
            **group({"skills": tracker.skills, "start": tracker.start}, "grid"),
            **group({"length": tracker.length, "met": tracker.met}, "problem"),
            **group({"tag_name": np.array(list(scales), dtype=object), "tag_scale": list(scales.values())}, "tag"),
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
        dict(zip(arrays["tag_name"], arrays["tag_scale"], strict=True)),
    )
