"""A course: a log in which everyone was set the same few problems, so that nobody chose among them.

The joint model explains an untouched problem by fame, taste, nearness or a user's having left. In a course those would
excuse the very students who fell behind, and the problems that they fell behind on. So there they are held at zero,
which leaves the Rasch model with one try rate for all, beside what first tries show.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ojskill.common.constants import DAY
from ojskill.common.wording import counted, some
from ojskill.data import Bools, Catalogue, History
from ojskill.model.joint.layout import Layout
from ojskill.model.joint.linkage import linked_groups
from ojskill.model.normal import Normal

CHOICE_TERMS = frozenset(
    {"activity", "appetite", "appetite_mean", "distance", "fame", "lure", "roaming", "taste_1", "taste_2"}
)

_MOST_PROBLEMS = 150  # a year of weekly sets. Among more, even keen people choose
_LONGEST_STAY = 366 * DAY  # of the typical user. People who stay longer are working at their own pace
# Set by hand, to lie between a class and people who each practise on their own.
_LEAST_OVERLAP = 1 / 3
_HANDED_OUT = 0.1  # the share of a class that must have touched a problem; fewer are those who work ahead


def is_course(history: History, layout: Layout) -> bool:
    """Say whether a log has no contests, few problems, users who stay for a year at most, and much overlap.

    The overlap is the share of the other users who touched a problem, averaged over the history's entries.
    Two classes that share no problem are no course, since neither was set the other's problems.
    """
    touches = np.bincount(history.problem)
    if len(history) < 2 or not layout.standalone[history.problem].all() or np.count_nonzero(touches) > _MOST_PROBLEMS:
        return False
    if np.mean(history.last_time - history.began > _LONGEST_STAY) > 0.5:
        return False
    if np.count_nonzero(np.bincount(linked_groups(history, len(touches))[: len(history)]) > 1) > 1:
        return False
    return bool(np.mean(touches[history.problem] - 1) / (len(history) - 1) >= _LEAST_OVERLAP)


def set_for_all(layout: Layout) -> Layout:
    """Let each problem that is out count for everyone, including those who had stopped by then."""
    return replace(layout, available=np.where(layout.available == np.inf, np.inf, -np.inf))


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


def notes(catalogue: Catalogue, waiting: Bools) -> Iterator[str]:
    yield (
        "Read this log as a course, in which everyone was set every problem, so an untouched one counts against its "
        "student. To keep its scale from week to week, fit the next log with --from."
    )
    if waiting.any():
        yield (
            f"Hardly anyone has touched {counted(int(waiting.sum()), 'problem')} yet, so their difficulty is unknown, "
            f"and probably lower than it looks: {some(catalogue.ids[waiting])}."
        )
