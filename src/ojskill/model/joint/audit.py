"""Checking labels against the solves."""

from dataclasses import dataclass

import numpy as np

from ojskill.data import Bools, Floats
from ojskill.model.joint.calibration import Calibration
from ojskill.model.joint.scale import without_label
from ojskill.model.normal import Normal

CONTRADICTED = 2.5  # the surprise, in sd, beyond which a label is reported; about 1 sound label in 80 exceeds it


@dataclass(frozen=True)
class Audit:
    """What the solves say about the labels. Each array has an entry for each problem."""

    estimate: Floats  # 2.5%, 50% and 97.5% quantiles, without the problem's own label
    surprise: Floats  # in sd, positive if the solves say harder than the label; NaN if it is not judged
    vote_value: Floats  # variance in logits that one label would remove; NaN with a label


def audit(calibration: Calibration, labels: Floats, met: Bools) -> Audit:
    """Compare each label with its problem's solves. `labels` must be those that set the fit's scale.

    A problem that nobody has `met` is not judged, since only the prior could contradict its label.
    """
    labelled, reading, noise = ~np.isnan(labels), calibration.scale.to_logits(labels), calibration.scale.label_noise**2
    used = calibration.label_used & labelled
    factor = Normal(np.where(used, reading, 0), np.where(used, noise, np.inf))
    mean, variance = without_label(calibration.difficulty, factor, calibration.sds["difficulty"] ** 2)
    return Audit(
        estimate=calibration.quantiles(Normal(mean, variance), np.array([0.025, 0.5, 0.975])),
        surprise=np.where(met, (mean - reading) / np.sqrt(variance + noise), np.nan),
        vote_value=np.where(labelled, np.nan, variance**2 / (variance + noise)),
    )
