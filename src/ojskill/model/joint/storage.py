"""Converting a calibration to the groups of arrays in a fit file, and back."""

from dataclasses import asdict

import numpy as np

from ojskill.model.groups import Groups, Stored, group
from ojskill.model.joint.calibration import Calibration, CourseReading, uncorrelated
from ojskill.model.joint.layout import Layout
from ojskill.model.joint.scale import Scale
from ojskill.model.joint.terms import PROBLEM_TERMS, SHARED_TERMS, USER_TERMS
from ojskill.model.normal import Normal

_OF_JUDGE = ("mean_skill", "label_used", "widening", "seen_until")


def calibration_groups(calibration: Calibration) -> Groups:
    layout = asdict(calibration.layout)
    neighbours = {"neighbours": (("problem", "neighbour"), layout.pop("neighbours"))}
    judge = {name: getattr(calibration, name) for name in _OF_JUDGE} | {"shared_doubt": calibration.shift_variance}
    return {
        "problem_means": group({name: normal.mean for name, normal in calibration.problems.items()}, "problem"),
        "problem_variances": group({name: normal.variance for name, normal in calibration.problems.items()}, "problem"),
        "problem_ties": {"root": (("problem", "term", "axis"), calibration.correlation_root.astype(np.float32))},
        "layout": group(layout, "problem") | neighbours,
        "coefficients": group(calibration.coefficients),
        "population_sds": group(calibration.sds),
        "scale": group(asdict(calibration.scale), "knot"),
        "judge": group(judge, "problem"),
        "reading": group(calibration.reading._asdict()),
    }


def calibration_from(stored: Stored) -> Calibration:
    """A term that the file lacks is taken to be zero, so that adding one to the model keeps old fits readable."""
    means, variances = stored["problem_means"], stored["problem_variances"]
    judge = {name: value for name, value in stored["judge"].items() if name in _OF_JUDGE}
    zeros = np.zeros(len(judge["label_used"]))
    judge |= {"label_used": judge["label_used"].astype(bool)}
    roots = stored.get("problem_ties", {}).get("root", zeros)
    roots = roots if roots.shape[1:] == (len(PROBLEM_TERMS),) * 2 else uncorrelated(len(zeros))
    return Calibration(
        Layout(**stored["layout"]),
        {
            name: Normal(means.get(name, zeros), variances.get(name, zeros + guess**2))
            for name, guess, *_ in PROBLEM_TERMS
        },
        roots,
        {name: stored["coefficients"].get(name, 0.0) for name in SHARED_TERMS},
        {name: stored["population_sds"].get(name, guess) for name, guess, *_ in (*USER_TERMS, *PROBLEM_TERMS)},
        scale=Scale(**stored["scale"]),
        shift_variance=stored["judge"]["shared_doubt"],
        reading=_reading_from(stored),
        **judge,
    )


def _reading_from(stored: Stored) -> CourseReading:
    """Up to format 3 the reading was not stored, but a course's tracker took every problem as tried."""
    if "reading" in stored:
        return CourseReading(**{name: bool(value) for name, value in stored["reading"].items()})
    return CourseReading(is_course=stored.get("tracker_coefficients", {}).get("try_share") == 1)
