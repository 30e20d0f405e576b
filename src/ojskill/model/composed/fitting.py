"""Fitting the two stages in turn: afresh, or from an earlier fit."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ojskill.common.progress import Progress, silent
from ojskill.data import Dataset, Ints
from ojskill.errors import InputError
from ojskill.model.composed.posterior import JointPosterior
from ojskill.model.joint import anchored, fitting
from ojskill.model.joint.calibration import Calibration
from ojskill.model.normal import Normal
from ojskill.model.tracker import Tracker
from ojskill.model.tracker import fitting as tracking

_RATING = "Rating the users"


def fit(data: Dataset, *, course: bool | None = None, seed: int = 0, progress: Progress = silent) -> JointPosterior:
    unaided = replace(data, history=data.history.unaided())
    if not unaided.history.solved.any():
        raise InputError("Nobody solved anything unaided in these data, so there is nothing to fit.")
    found = fitting.fit(unaided, course=course, seed=seed, progress=progress)
    progress(_RATING, None)
    is_course = found.calibration.reading.is_course
    posterior = with_tracker(found.calibration, data, found.users, found.terms["skill"], is_course=is_course)
    notes = (*found.notes, *_vagueness(posterior), found.convergence.in_words())
    return replace(posterior, shared=found.shared, convergence=found.convergence, notes=notes)


def with_tracker(
    calibration: Calibration, data: Dataset, known: Ints, skill: Normal, *, is_course: bool = False
) -> JointPosterior:
    """Fit a tracker to the data, given the joint model's `skill` of the `known` users, and rate all users by it."""
    catalogue, history = data.catalogue, data.history.alone()
    tracker = Tracker.with_defaults(
        calibration.difficulty, calibration.layout.contests, calibration.mean_skill, calibration.sds["skill"]
    )
    tracker, ratings = tracking.fit(
        tracker, history, known, skill, calibration.label_logits(catalogue.label), catalogue.tags, is_course=is_course
    )
    return JointPosterior.of_members(calibration, tracker, history, ratings)


def refit(
    data: Dataset, earlier: JointPosterior, positions: Ints, *, seed: int = 0, progress: Progress = silent
) -> JointPosterior:
    """Update an earlier fit with a log, whose catalogue holds the earlier problems at `positions`."""
    unaided = replace(data, history=data.history.unaided())
    calibration, convergence = anchored.fit(
        unaided, earlier.calibration, earlier.history.unaided(), positions, seed, progress
    )
    progress(_RATING, None)
    tracker = earlier.tracker.extended(positions, calibration.difficulty, calibration.layout.contests)
    history = data.history.alone()
    tracker, ratings = tracking.refit(tracker, history, calibration.label_logits(data.catalogue.label))
    posterior = JointPosterior.of_members(calibration, tracker, history, ratings)
    return replace(posterior, shared=earlier.shared, convergence=convergence)


def _vagueness(posterior: JointPosterior) -> Iterator[str]:
    """Yield a note if the median posterior sd of skills or difficulties is over half the sd of all difficulties."""
    one_sd = np.array([0.16, 0.5, 0.84])
    skill, difficulty = posterior.skill(one_sd), posterior.difficulty(one_sd)
    spread = np.sqrt(difficulty[:, 1].var() + np.mean((difficulty[:, 2] - difficulty[:, 0]) ** 2) / 4)
    levels = {"skills": skill, "difficulties": difficulty}
    if vague := [name for name, level in levels.items() if np.median(level[:, 2] - level[:, 0]) > spread]:
        yield (
            f"These data can hardly tell not-tried from too-hard, so most {' and '.join(vague)} have wide intervals. "
            "More users, problems or labels would narrow them."
        )
