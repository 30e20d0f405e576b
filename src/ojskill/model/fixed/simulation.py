"""Made-up judges that follow a fixed-label model."""

import math
from collections.abc import Mapping

import numpy as np

from ojskill.data import Catalogue, Dataset, History
from ojskill.errors import InputError
from ojskill.model.fixed.specification import Model, chance, shared_names, steepness
from ojskill.model.posterior import Simulation, numbered

_LABELS = np.arange(100.0, 1201, 50)
_DEFAULTS = {  # round numbers near the published fit of AOJ
    "try_alpha": 1.4,
    "try_beta": 0.45,
    "skill_location": 450.0,
    "skill_scale": 115.0,
    "slope": 0.013,
    "noise": 130.0,
}


def simulate(*, model: Model, users: int, problems: int, seed: int, settings: Mapping[str, float]) -> Simulation:
    """Draw users from the population, and their solves on labels from 100 to 1200."""
    shared = _shared_parameters(model, settings)
    if min(users, problems) < 1:
        raise InputError(f"A judge needs at least one user and one problem, not {users} and {problems}.")
    alpha, beta, location, scale, slope_or_noise = np.array(list(shared.values()))
    rng = np.random.default_rng(seed)
    label = rng.choice(_LABELS, problems)
    skill, try_rate = location + scale * rng.standard_cauchy(users), rng.beta(alpha, beta, users)
    solves = [
        np.flatnonzero(rng.random(problems) < rate * chance(model, steepness(model, slope_or_noise) * (level - label)))
        for level, rate in zip(skill, try_rate, strict=True)
    ]
    user = np.repeat(np.arange(users), list(map(len, solves)))
    history = History.of(numbered("user", users), user, np.concatenate(solves), has_verdict=False)
    data = Dataset(Catalogue.of(numbered("p", problems), label=label), history)
    return Simulation(data, skill, try_rate, label, shared)


def _shared_parameters(model: Model, settings: Mapping[str, float]) -> dict[str, float]:
    names = shared_names(model)
    listing = f"The parameters of {model} are {', '.join(names)}; all but skill_location are positive."
    for name, value in settings.items():
        if name not in names:
            raise InputError(f"There is no parameter {name!r}. {listing}")
        if not math.isfinite(value) or (value <= 0 and name != "skill_location"):
            raise InputError(f"{name} cannot be {value:g}. {listing}")
    return {name: float(settings.get(name, _DEFAULTS[name])) for name in names}
