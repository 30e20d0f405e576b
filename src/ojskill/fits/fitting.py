"""Fitting a log afresh."""

from dataclasses import replace

import numpy as np

from ojskill.common.options import MODELS, PRIORS, Model, Priors
from ojskill.common.progress import Progress, silent
from ojskill.common.wording import quoted
from ojskill.data import Dataset, Floats
from ojskill.errors import InputError
from ojskill.fits.fitted import PERCENTILES, Fitted, Labels, Origin
from ojskill.fits.people import People
from ojskill.model.posterior import Posterior
from ojskill.model.uptake import Uptake


def check_choice(model: str, priors: str, course: bool | None = None) -> None:
    if model not in MODELS:
        raise InputError(f"There is no model {quoted(model)}. Choose from {', '.join(MODELS)}.")
    if priors not in PRIORS:
        raise InputError(f"There are no priors {quoted(priors)}. Choose from {', '.join(PRIORS)}.")
    if model == "joint" and priors == "published":
        raise InputError("The published priors are for irt and normal only. Add --model irt, or drop --priors.")
    if model != "joint" and course is not None:
        raise InputError(f"--course and --no-course are for the joint model, and {model} reads every log alike.")


def check_seed(seed: int) -> None:
    if seed < 0:
        raise InputError(f"The seed is {seed}. Give a whole number from 0 up.")


def fit_posterior(
    data: Dataset,
    *,
    model: Model,
    priors: Priors = "default",
    course: bool | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Posterior:
    # Imported here so that reading a stored fit waits for no model.
    from threadpoolctl import threadpool_limits

    check_choice(model, priors, course)
    check_seed(seed)
    with threadpool_limits(1):  # the models use the cores themselves, and BLAS rounds differently on more threads
        if model == "joint":
            from ojskill.model.composed import fitting

            return fitting.fit(data, course=course, seed=seed, progress=progress)
        from ojskill.model import fixed

        return fixed.fit(
            replace(data, history=data.history.unaided()), model=model, priors=priors, seed=seed, progress=progress
        )


def fit_dataset(
    data: Dataset,
    *,
    model: Model = "joint",
    priors: Priors = "default",
    course: bool | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> People:
    """Fit a log, and return its members, who hold the fit."""
    posterior = fit_posterior(data, model=model, priors=priors, course=course, seed=seed, progress=progress)
    distinct = len(np.unique(data.catalogue.label[~np.isnan(data.catalogue.label)]))
    labels: Labels = "none" if distinct == 0 else "equal" if distinct == 1 else "varied"
    origin = Origin(notes=(*data.notes, *posterior.notes))
    uptake = Uptake.fit(data, posterior.difficulty(np.array([0.5]))[:, 0], progress=progress)
    return members_of(data, model, posterior, uptake, labels, origin)


def members_of(
    data: Dataset, model: Model, posterior: Posterior, uptake: Uptake, labels: Labels, origin: Origin
) -> People:
    """Part what was learned from a log into the fit and the log's members."""
    problems = len(data.catalogue)
    fitted = Fitted(
        model=model,
        catalogue=data.catalogue,
        posterior=without_users(posterior),
        uptake=uptake,
        labels=labels,
        solvers=data.history.solver_counts(problems),
        offered=np.ones(problems, dtype=bool),
        skill_percentiles=percentiles_of(posterior),
        origin=origin,
    )
    return People(fitted, data.history, posterior)


def without_users(posterior: Posterior) -> Posterior:
    return posterior.select(np.zeros(0, dtype=np.int64))


def percentiles_of(posterior: Posterior) -> Floats:
    """The percentiles of the users' median skills; empty without users."""
    skill = posterior.skill(np.array([0.5]))
    return np.quantile(skill, PERCENTILES) if len(skill) else np.zeros(0)
