"""A course: a log in which everyone was set the same few problems, so that nobody chose among them.

The joint model explains an untouched problem by fame, taste, nearness or a user's having left. In a course those would
excuse the very students who fell behind, and the problems that they fell behind on. So there they are held at zero,
which leaves the Rasch model with one try rate for all, beside what first tries show.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ojskill.common.wording import counted, some
from ojskill.data import Bools, Catalogue, Dataset, History
from ojskill.errors import InputError
from ojskill.model.joint.calibration import CourseReading
from ojskill.model.joint.layout import NO_CONTEST, Layout
from ojskill.model.joint.signs import Signs
from ojskill.model.normal import Normal

CHOICE_TERMS = frozenset(
    {"activity", "appetite", "appetite_mean", "distance", "fame", "lure", "roaming", "taste_1", "taste_2"}
)

_DOUBTFUL, _RULED_OUT = 0.7, 1.0  # sums of the signs against a course; between them a log could be either
# In a log of this size, no row moves that sum across the zone of doubt. In a smaller one a row may, but there it also
# moves the answers about as much as the reading does.
_LEAST_TO_TELL = 100
_HANDED_OUT = 0.1  # the share of a class that must have touched a problem; fewer are those who work ahead


def reading_of(data: Dataset, course: bool | None) -> CourseReading:
    """Follow the choice, or else add up the signs against a course. Where they leave doubt, ask."""
    if course is not None:
        return CourseReading(course)
    signs, found = Signs(data.history, data.catalogue.contest != ""), []
    is_guess = signs.size < _LEAST_TO_TELL
    if not signs.size:
        return CourseReading(False, is_guess)
    for sign in signs:
        found.append(sign)
        if (against := sum(sign.against for sign in found)) >= _RULED_OUT:
            return CourseReading(False, is_guess)
    if against < _DOUBTFUL or is_guess:
        return CourseReading(against < _DOUBTFUL, is_guess)
    findings = ", and ".join(sign.finding.format(sign.value) for sign in found if sign.against > against / len(found))
    raise InputError(
        f"This log looks much like a course, but {findings}. Give --course if everyone was set every problem, so that "
        "an untouched one counts against its student, or --no-course if people chose their own."
    )


def set_for_all(layout: Layout, history: History) -> Layout:
    """Let each problem that is out count for everyone, including those who had stopped or who missed its contest."""
    touched = np.bincount(history.problem, minlength=len(layout.contest)) > 0
    available = np.where(layout.available == np.inf, np.inf, -np.inf)
    return replace(layout, contest=np.where(touched, NO_CONTEST, layout.contest), available=available)


def not_handed_out(history: History, problems: int) -> Bools:
    """Mark the problems that hardly anyone has touched, and that came out after most of the log. That needs times."""
    if np.isnan(history.first_time).all():
        return np.zeros(problems, dtype=bool)
    is_early = history.first_submitted(problems) <= np.nanmedian(history.first_time)
    return np.asarray((np.bincount(history.problem, minlength=problems) < _HANDED_OUT * len(history)) & ~is_early)


def widened(difficulty: Normal, waiting: Bools) -> Normal:
    """Widen the difficulties of the problems that are `waiting` to be handed out.

    Each may be as hard as it looks, or else of median difficulty. An even mixture adds (mean - median)^2 / 4 to the
    variance. The mean is left alone.
    """
    from_ordinary = difficulty.variance + (difficulty.mean - np.median(difficulty.mean)) ** 2 / 4
    return Normal(difficulty.mean, np.where(waiting, from_ordinary, difficulty.variance))


def notes(reading: CourseReading, catalogue: Catalogue, waiting: Bools) -> Iterator[str]:
    if reading.is_course:
        yield (
            "Read this log as a course, in which everyone was set every problem, so an untouched one counts against "
            "its student. To keep its scale from week to week, fit the next log with --from."
        )
    if reading.is_guess:
        yield (
            "This log is too small to show whether everyone was set every problem, so the fit guessed that they "
            f"{'were' if reading.is_course else 'chose their own'}. Give --course or --no-course to settle it."
        )
    if waiting.any():
        yield (
            f"Hardly anyone has touched {counted(int(waiting.sum()), 'problem')} yet, so their difficulty is unknown, "
            f"and probably lower than it looks: {some(catalogue.ids[waiting])}."
        )
