"""The joint model's shared parameters, as users read them.

Each is drawn from a normal distribution around its fitted value, on the log scale if it is a scale. The
standard errors hold the other shared parameters fixed, so they are lower bounds.
"""

import numpy as np

from ojskill.data import Floats
from ojskill.model.joint.blocks import Blocks
from ojskill.model.joint.inference import JointFit
from ojskill.model.joint.population import GUESS_WEIGHT, Population
from ojskill.model.joint.scale import Scale
from ojskill.model.joint.terms import (
    ACTIVITY,
    APPETITE,
    DIFFICULTY,
    FAME,
    FIRST_TRY,
    IN_CONTEST,
    PER_LAG,
    PER_SKILL,
    SKILL,
    TASTE,
    USER_TERMS,
)

_DRAWS = 1000


def shared_draws(
    joint: JointFit, users: Blocks, population: Population, scale: Scale, rng: np.random.Generator
) -> dict[str, Floats]:
    """With k = 1 - posterior variance / prior variance for each block, a population's Fisher information is

    sum(k) / scale^2  for its mean,  and  2 * sum(k^2)  for the log of its scale.
    """

    def around(value: float, sd: float) -> Floats:
        noise = rng.standard_normal(_DRAWS // 2)
        return value + sd * np.concatenate([noise, -noise])

    def known(blocks: Blocks, prior: Population, term: int) -> Floats:
        return np.asarray(np.clip(1 - blocks.variance(term) / prior.scale[term] ** 2, 0, 1))

    def mean_of(term: int) -> Floats:
        return around(population.mean[term], population.scale[term] / np.sqrt(known(users, population, term).sum() + 1))

    def scale_of(blocks: Blocks, prior: Population, term: int) -> Floats:
        information = 2 * (float(np.sum(known(blocks, prior, term) ** 2)) + GUESS_WEIGHT)
        return np.exp(around(np.log(prior.scale[term]), information**-0.5))

    def in_points(centre: Floats | float, sd: Floats) -> Floats:
        return (scale.to_points(centre + sd) - scale.to_points(centre - sd)) / 2

    middle = float(np.median(joint.problems.mean[:, DIFFICULTY]))
    location = mean_of(SKILL)
    tastes = [scale_of(users, population, term) for term in range(TASTE, USER_TERMS)]
    slope_error = joint.labels.slope_error(middle) if joint.labels else 0.0
    draws = {
        "skill_location": scale.to_points(location + around(0, float(scale.variance_at(location.mean())) ** 0.5)),
        "skill_scale": in_points(location, scale_of(users, population, SKILL)),
        "difficulty_scale": in_points(0.0, scale_of(joint.problems, joint.population, DIFFICULTY)),
        "slope": np.exp(around(np.log(scale.slope(middle)), slope_error)),
        "activity_mean": mean_of(ACTIVITY),
        "activity_scale": scale_of(users, population, ACTIVITY),
        "appetite_scale": scale_of(users, population, APPETITE),
        "taste_scale": np.sqrt(np.mean(np.square(tastes), axis=0)),
        "fame_scale": scale_of(joint.problems, joint.population, FAME),
    }
    if joint.labels:
        noise = np.exp(around(np.log(scale.label_noise), (2 * (len(joint.labelled) + GUESS_WEIGHT)) ** -0.5))
        draws["label_noise"] = in_points(middle, noise)
    trials = np.diff(joint.users.evidence.trial_start).reshape(-1, 2).sum(axis=0)
    for name, equation in (("first_try", FIRST_TRY), ("in_contest", IN_CONTEST)):
        if trials[equation]:
            errors = np.linalg.norm(joint.coefficient_factor[equation], axis=1)
            for suffix, regressor in (("slope", PER_SKILL), ("growth", PER_LAG)):
                draws[f"{name}_{suffix}"] = around(joint.coefficients[equation, regressor], errors[regressor])
    return {name: values[None] for name, values in draws.items()}
