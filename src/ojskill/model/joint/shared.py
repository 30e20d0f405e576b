"""The joint model's shared parameters, as users read them.

Each is drawn from a normal distribution around its fitted value, on the log scale if it is a scale. The
standard errors hold the other shared parameters fixed, so they are lower bounds.
"""

from collections.abc import Collection

import numpy as np

from ojskill.data import Floats
from ojskill.model.joint.calibration import Calibration
from ojskill.model.joint.inference import Approximation
from ojskill.model.joint.likelihood import NAMES, SHARED
from ojskill.model.joint.model import GUESS_WEIGHT
from ojskill.model.joint.terms import PROBLEM_TERMS, USER_TERMS

_DRAWS = 1000


def shared_draws(
    fitted: Approximation, calibration: Calibration, in_use: Collection[str], rng: np.random.Generator
) -> dict[str, Floats]:
    """Draw each shared parameter that the log had a use for, as (1, draw).

    With k = 1 - posterior variance / prior variance for each block, the log of a population's sd has the Fisher
    information 2 * sum(k^2).
    """
    scale = calibration.scale

    def around(value: float, sd: float) -> Floats:
        noise = rng.standard_normal(_DRAWS // 2)
        return value + sd * np.concatenate([noise, -noise])

    sds = {}
    for facet, terms in zip(fitted.facets, (USER_TERMS, PROBLEM_TERMS), strict=False):
        for term, variance in zip(terms, facet.marginals.variance.T, strict=True):
            # The tracker says how skills are spread, since this model's are not the ones that users see.
            if term.learned and term.name in in_use and term.name != "skill":
                known = np.clip(1 - variance / calibration.sds[term.name] ** 2, 0, 1)
                error = (2 * (np.sum(known**2) + 2 * GUESS_WEIGHT)) ** -0.5
                sds[f"{term.family or term.name}_scale"] = np.exp(around(np.log(calibration.sds[term.name]), error))

    middle = float(np.median(calibration.difficulty.mean))
    draws = {
        "difficulty_scale": scale.spread_in_points(0.0, sds.pop("difficulty_scale")),
        "slope": np.exp(around(np.log(scale.slope(middle)), fitted.labels.slope_error(middle) if fitted.labels else 0)),
        **sds,
    }
    if fitted.labels:
        noise = np.exp(around(np.log(scale.label_noise), (2 * (calibration.label_used.sum() + GUESS_WEIGHT)) ** -0.5))
        draws["label_noise"] = scale.spread_in_points(middle, noise)
    errors = dict(zip(NAMES[SHARED], np.sqrt(fitted.facets[SHARED].marginals.variance[0]), strict=True))
    draws |= {name: around(value, errors[name]) for name, value in calibration.coefficients.items() if name in in_use}
    return {name: values[None] for name, values in draws.items()}
