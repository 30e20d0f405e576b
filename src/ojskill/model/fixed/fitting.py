"""Running the chains in rounds until they have converged.

A round's draws fit the proposals of the next, and are then dropped. Nothing adapts within a round, so
the draws that are kept come from one fixed Markov chain, whose stationary law is the posterior.
"""

import math
from functools import partial

import numpy as np
from scipy.special import expit

from ojskill.common.progress import Progress, silent
from ojskill.data import Dataset, Floats
from ojskill.errors import ConvergenceError, InputError
from ojskill.model.diagnostics import summarise
from ojskill.model.fixed.chains import CHAINS, WALK_EVERY, Chains, sweep_work
from ojskill.model.fixed.kernels import FEW_USERS
from ojskill.model.fixed.posterior import FixedPosterior
from ojskill.model.fixed.specification import (
    PUBLISHED_PRIORS,
    STEEPNESS,
    Counts,
    Family,
    Model,
    PriorName,
    Priors,
    count_solves,
    default_priors,
    shared_names,
    steepness,
)
from ojskill.model.posterior import SUMMARY_COLUMNS

MAX_R_HAT, MIN_ESS = 1.01, 400
MAX_USERS, MAX_CELLS = 10_000, 2_000_000
_FIRST_THIN = 8
_ESS, _R_HAT = SUMMARY_COLUMNS.index("ess"), SUMMARY_COLUMNS.index("r_hat")


def fit(
    data: Dataset, *, model: Model, priors: PriorName = "default", seed: int = 0, progress: Progress = silent
) -> FixedPosterior:
    """Sample until every parameter has R-hat <= `MAX_R_HAT`, and bulk and tail ESS >= `MIN_ESS`."""
    _check_size(data, model)
    counts = count_solves(data.catalogue.label, data.history)
    chosen = PUBLISHED_PRIORS[model] if priors == "published" else default_priors(model, counts)
    progress("Preparing the sampler, which takes some seconds the first time", None)
    chains = Chains(counts, model, chosen, seed)
    chains.warm_up(progress)

    length, thin = _draws_per_chain(len(data.history)), _FIRST_THIN
    walk_every = 3 if len(data.history) <= FEW_USERS else WALK_EVERY
    greatest_thin = max_sweeps(counts) // length
    while True:
        stage = f"Sampling {CHAINS} chains of {length * thin:,} sweeps"
        raw = chains.run(length, thin, partial(progress, stage), walk_every=walk_every)
        progress("Checking convergence", None)
        draws, constants = _by_name(model, chosen, chains.shared_in_points(raw))
        draws |= {"skill": chains.skill_in_points(raw), "try_rate": expit(raw.try_logit)}
        summary = _summarise_until_short(draws)
        last = list(summary)[-1]
        shortfalls = _shortfall(summary[last])
        if shortfalls.max() <= 1:
            label, solved = data.catalogue.label, counts.solved.sum(axis=0).astype(np.int32)
            return FixedPosterior(
                model, chosen.normal_skills, label, solved, draws, constants, summary, priors == "published"
            )
        if thin >= greatest_thin:
            element = shortfalls.argmax()
            name = f"{last}[{data.history.users[element]}]" if draws[last].ndim == 3 else last
            raise _not_converged(name, summary[last][element], length * thin)
        del draws
        chains.adapt(raw)
        # Better proposals will make up some of a large shortfall, so the length grows with care.
        thin = min(math.ceil(thin * min(1.5 * shortfalls.max(), 4)), greatest_thin)


def max_sweeps(counts: Counts) -> int:
    """The longest round of each chain: a few minutes' work, but from 2^15 to 2^22 sweeps."""
    return min(max(2**33 // sweep_work(counts), 2**15), 2**22)


def _draws_per_chain(users: int) -> int:
    """Keep fewer draws when there are more users, so that memory and the fit file stay modest."""
    return 2048 if users <= 20 else 1024 if users <= 300 else 512


def _check_size(data: Dataset, model: Model) -> None:
    users, labels = len(data.history), len(np.unique(data.catalogue.label[~np.isnan(data.catalogue.label)]))
    if labels == 0:
        raise InputError(
            f"The {model} model needs labelled problems, and none has a label.\n"
            "Give labels with --problems, or use the joint model, which needs none."
        )
    if users == 0:
        raise InputError("There are no users to fit. Check that the table of solves has rows.")
    if users > MAX_USERS:
        raise InputError(
            f"The {model} model fits at most {MAX_USERS:,} users, and there are {users:,}.\n"
            "Use the joint model, or fit a sample of the users and score the others with `users --solved`."
        )
    if users * labels > MAX_CELLS:
        raise InputError(
            f"The {model} model fits at most {MAX_CELLS:,} users times distinct labels, "
            f"and there are {users:,} times {labels:,}.\nRound the labels, or use the joint model."
        )


def _by_name(model: Model, priors: Priors, shared: Floats) -> tuple[dict[str, Floats], dict[str, float]]:
    """The draws of the shared parameters that were sampled, and the values of those that are fixed."""
    draws, constants = {}, {}
    for which, (name, prior) in enumerate(zip(shared_names(model), priors.shared, strict=True)):
        values = steepness(model, shared[..., which]) if which == STEEPNESS else shared[..., which].copy()
        if prior.family == Family.FIXED:
            constants[name] = float(values[0, 0])
        else:
            draws[name] = values
    return draws, constants


def _summarise_until_short(draws: dict[str, Floats]) -> dict[str, Floats]:
    """Stop at the first parameter that falls short. Its round is dropped, and the diagnostics are costly."""
    summary = {}
    for name, values in draws.items():
        summary[name] = summarise(values)
        if _shortfall(summary[name]).max() > 1:
            break
    return summary


def _shortfall(rows: Floats) -> Floats:
    """Estimate by what factor the chains must grow to converge. ESS and 1 / (R-hat - 1) rise with their length."""
    shortfall = np.maximum(MIN_ESS / rows[:, _ESS], (rows[:, _R_HAT] - 1) / (MAX_R_HAT - 1))
    return np.where(np.isnan(shortfall), np.inf, shortfall)


def _not_converged(name: str, row: Floats, sweeps: int) -> ConvergenceError:
    return ConvergenceError(
        f"After {sweeps:,} sweeps of each chain, {name} has R-hat {row[_R_HAT]:.3f} and ESS {row[_ESS]:.0f}; "
        f"the rule is at most {MAX_R_HAT} and at least {MIN_ESS}.\n"
        "The solves say too little to tell skill from try rate. Label more problems, leave out the users "
        "with hardly any solves, or use the joint model."
    )
