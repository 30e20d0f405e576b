"""Checking labels against the solves."""

from dataclasses import dataclass

import numpy as np

from ojskill.data import Floats
from ojskill.model.joint.posterior import JointPosterior
from ojskill.model.joint.scale import plausible
from ojskill.model.joint.terms import DIFFICULTY
from ojskill.model.tracker import Normal

CONTRADICTED = 2.5  # the surprise, in sd, beyond which a label is reported; about 1 sound label in 80 exceeds it


@dataclass(frozen=True)
class Audit:
    """An entry per problem."""

    estimate: Floats  # 2.5%, 50% and 97.5% quantiles, without the problem's own label
    surprise: Floats  # in sd, positive if the solves say harder than the label; NaN without a label
    vote_value: Floats  # variance in logits that one label would remove; NaN with a label


def audit(posterior: JointPosterior, labels: Floats) -> Audit:
    """`labels` must be those of the fit, and must have set its scale.

    A label enters the fit as one normal factor, Normal(reading, noise), so dividing by it leaves

        1 / variance' = 1 / variance - 1 / noise^2
        mean'         = mean - variance' * (reading - mean) / noise^2

    That is a first-order step: from a label that is far out, it comes back only most of the way.
    """
    problems, scale = posterior.bank.problems, posterior.bank.scale
    mean, variance, noise = problems.mean[:, DIFFICULTY], problems.variance(DIFFICULTY), scale.label_noise**2
    labelled, used, reading = ~np.isnan(labels), ~np.isnan(plausible(labels)), scale.to_logits(labels)
    # The solves never leave more doubt than the prior had.
    prior = posterior.bank.problem_population.scale[DIFFICULTY] ** 2
    variance = np.where(used, 1 / np.maximum(1 / variance - 1 / noise, 1 / prior), variance)
    mean = np.where(used, mean - variance * (reading - mean) / noise, mean)
    variance = np.minimum(posterior.bank.widening.difficulty * variance, prior)
    return Audit(
        estimate=posterior.bank.quantiles(Normal(mean, variance), np.array([0.025, 0.5, 0.975])),
        surprise=(mean - reading) / np.sqrt(variance + noise),
        vote_value=np.where(labelled, np.nan, variance**2 / (variance + noise)),
    )


def agreement(posterior: JointPosterior, labels: Floats) -> float:
    """The correlation of the labels with what the solves alone say; NaN with too few labels to tell."""
    used = ~np.isnan(plausible(labels))
    if used.sum() < 10 or np.ptp(labels[used]) == 0:
        return np.nan
    return float(np.corrcoef(audit(posterior, labels).estimate[used, 1], labels[used])[0, 1])
