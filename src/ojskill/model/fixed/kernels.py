"""One Markov chain, compiled. Every move is a Metropolis-Hastings step, so the chain is exact.

Users are independent given the shared parameters, so each move updates them all at once, in loops
over users that the compiler turns into vector instructions. Kernels that call each other must share
a file, or numba's cache goes stale.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from numpy.random import Generator
from scipy.special import erfcx

from ojskill.data import Floats
from ojskill.model.compiled import kernel
from ojskill.model.fixed.specification import ALPHA, BETA, LOCATION, SCALE, STEEPNESS, Family

SKILL, TRY_LOGIT, TRY_RATE, SKIP_RATE, LOG_TRY_RATE, LOG_LIKELIHOOD, LOG_POPULATION, LOG_PROPOSAL = range(8)
"""Rows of a (row, user) state. The first two are the parameters; the others follow from them."""
ROWS = 8

SHAKE_EVERY = 8
"""Sweeps between the moves that need no fitted proposal."""

_OVERRELAXATION = -0.8


class Target(NamedTuple):
    """The posterior to be sampled."""

    labels: Floats
    problems: Floats
    solved: Floats  # (label, user)
    priors: Floats  # (shared parameter, field of `Prior`)
    probit: bool
    normal_skills: bool


class Proposals(NamedTuple):
    """An approximation of the posterior, as the knots that `draw_between` takes."""

    shared: Floats  # (shared parameter, knot)
    skill: Floats  # (user, knot)
    try_logit: Floats  # (user, bin of skill, knot)


# numba calls the C library's exp, log and erfc one number at a time, which would take nine tenths of
# a sweep. These three are plain arithmetic, so they vectorise. Each is good to about 12 digits.

_EXP_SERIES = np.array([math.log(2) ** power / math.factorial(power) for power in range(10, -1, -1)])
_LOG_SERIES = 2 / np.arange(15, 0, -2)
_ROOT_HALF_BITS = int(np.float64(0.5**0.5).view(np.int64))
_TAIL_SERIES = (
    Chebyshev.interpolate(lambda x: erfcx(4 * (1 - x) / (1 + x) / 2**0.5) / (1 + x), 17)
    .convert(kind=Polynomial)
    .coef[::-1]
    / 2
)


@kernel
def vector_exp(x: float) -> float:
    """exp(x) = 2^n 2^f with n whole and |f| <= 1/2, for x <= 0. It stays at 2^-1000 below that."""
    exponent = max(x / math.log(2), -1000.0)
    whole = np.floor(exponent + 0.5)
    total = 0.0
    for term in range(len(_EXP_SERIES)):
        total = total * (exponent - whole) + _EXP_SERIES[term]
    return total * np.int64((np.int32(whole) + 1023) << 52).view(np.float64)


@kernel
def vector_log(x: float) -> float:
    """log(2^n m) = n log 2 + 2 atanh((m - 1) / (m + 1)) with m near 1, for finite x > 0."""
    bits = np.float64(x).view(np.int64)
    whole = (bits - _ROOT_HALF_BITS) >> 52
    mantissa = np.int64(bits - (whole << 52)).view(np.float64)
    ratio = (mantissa - 1) / (mantissa + 1)
    total = 0.0
    for term in range(len(_LOG_SERIES)):
        total = total * (ratio * ratio) + _LOG_SERIES[term]
    return float(np.int32(whole) * math.log(2) + ratio * total)


@kernel
def scaled_normal_tail(z: float) -> float:
    """Phi(-z) exp(z^2 / 2) for z >= 0, as (1 + x) times a polynomial in x = (4 - z) / (4 + z)."""
    shrunk = 8 / (4 + z)
    total = 0.0
    for term in range(len(_TAIL_SERIES)):
        total = total * (shrunk - 1) + _TAIL_SERIES[term]
    return total * shrunk


# Densities


@kernel
def derive_rates(users: Floats) -> None:
    """Fill the rows that follow from the try logit; 1 - try_rate is kept since it may be tiny."""
    for i in range(users.shape[1]):
        logit = users[TRY_LOGIT, i]
        odds = vector_exp(-abs(logit))
        users[TRY_RATE, i] = (1.0 if logit > 0 else odds) / (1 + odds)
        users[SKIP_RATE, i] = (odds if logit > 0 else 1.0) / (1 + odds)
        users[LOG_TRY_RATE, i] = min(logit, 0.0) - vector_log(1 + odds)


@kernel
def log_likelihood(target: Target, shared: Floats, users: Floats) -> float:
    """Fill each user's log likelihood, and return the sum. With k of a label's n problems solved:

    log L = sum over labels of  k log(try_rate chance) + (n - k) log(1 - try_rate chance)
    """
    steepness = math.exp(shared[STEEPNESS])
    skill, try_rate, skip_rate = users[SKILL], users[TRY_RATE], users[SKIP_RATE]
    log_try_rate, result = users[LOG_TRY_RATE], users[LOG_LIKELIHOOD]
    for i in range(len(result)):
        result[i] = 0.0
    for level in range(len(target.labels)):
        label, problems, solved = target.labels[level], target.problems[level], target.solved[level]
        if target.probit:
            for i in range(len(result)):
                z = steepness * (skill[i] - label)
                scaled = scaled_normal_tail(abs(z))
                tail = scaled * vector_exp(-z * z / 2)
                log_chance = vector_log(1 - tail if z > 0 else scaled) - (0.0 if z > 0 else z * z / 2)
                unsolved = skip_rate[i] + try_rate[i] * (tail if z > 0 else 1 - tail)
                result[i] += solved[i] * (log_try_rate[i] + log_chance)
                result[i] += (problems - solved[i]) * vector_log(unsolved)
        else:
            for i in range(len(result)):
                z = steepness * (skill[i] - label)
                odds = vector_exp(-abs(z))
                unsolved = skip_rate[i] + odds if z > 0 else 1 + skip_rate[i] * odds
                result[i] += (
                    solved[i] * (log_try_rate[i] + min(z, 0.0))
                    + (problems - solved[i]) * vector_log(unsolved)
                    - problems * vector_log(1 + odds)
                )
    return _total(users, LOG_LIKELIHOOD)


@kernel
def log_population(target: Target, shared: Floats, users: Floats) -> float:
    """Fill each user's log prior density of (skill, try logit), up to a constant, and return the sum.

    The try logit has density try_rate^alpha (1 - try_rate)^beta / B(alpha, beta).
    """
    alpha, beta = math.exp(shared[ALPHA]), math.exp(shared[BETA])
    location, scale = shared[LOCATION], math.exp(shared[SCALE])
    normaliser = math.lgamma(alpha + beta) - math.lgamma(alpha) - math.lgamma(beta) - shared[SCALE]
    for i in range(users.shape[1]):
        square = ((users[SKILL, i] - location) / scale) ** 2
        of_skill = -square / 2 if target.normal_skills else -vector_log(1 + square)
        of_try = (alpha + beta) * users[LOG_TRY_RATE, i] - beta * users[TRY_LOGIT, i]
        users[LOG_POPULATION, i] = normaliser + of_skill + of_try
    return _total(users, LOG_POPULATION)


@kernel
def log_prior(priors: Floats, which: int, value: float) -> float:
    """Log prior density of a shared parameter on the sampler's scale, up to a constant."""
    family, centre, width = priors[which, 0], priors[which, 1], priors[which, 2]
    if family == Family.NORMAL.value:
        return float(-(((value - (centre if which == LOCATION else math.log(centre))) / width) ** 2) / 2)
    if which == LOCATION:
        return -math.log1p(((value - centre) / width) ** 2)
    return value - math.log1p(((math.exp(value) - centre) / width) ** 2)


@kernel
def _total(users: Floats, row: int) -> float:
    total = 0.0
    for i in range(users.shape[1]):
        total += users[row, i]
    return total


# Proposals


@kernel
def draw_between(knots: Floats, uniform: float) -> tuple[float, int, float]:
    """A value, its bin, and the inverse of its density up to a constant.

    Each bin between two knots is equally likely, and flat. The two outer bins instead run on for
    ever with density 1 / (1 + distance / width)^2, so that no tail of the posterior is heavier.
    """
    bins = len(knots) - 1
    chosen = int(uniform * bins)
    share, width = uniform * bins - chosen, knots[chosen + 1] - knots[chosen]
    stretch = 1 / (1 - share * ((chosen == 0) | (chosen == bins - 1)))
    value = knots[max(chosen, 1)] + (-1.0 if chosen == 0 else 1.0) * width * share * stretch
    return value, chosen, width * stretch**2


@kernel
def locate_between(knots: Floats, value: float) -> tuple[int, float]:
    """The bin and inverse density that `draw_between` gives with this value."""
    bins = len(knots) - 1
    chosen = 0
    for knot in range(1, bins):
        chosen += knots[knot] <= value
    width = knots[chosen + 1] - knots[chosen]
    distance = max(knots[1] - value, value - knots[bins - 1], 0.0)
    return chosen, width * (1 + distance / width) ** 2


@kernel
def _half_width(knots: Floats) -> float:
    """Half of the interquartile range."""
    quarter = (len(knots) - 1) // 4
    return float(knots[3 * quarter] - knots[quarter]) / 2


@kernel
def _step_size(rng: Generator) -> float:
    """From 1/50 to 5, evenly on a log scale: some steps suit any posterior, with no tuning."""
    return math.exp(math.log(0.02) + math.log(250) * rng.random())


@kernel
def _accepts(log_ratio: float, rng: Generator) -> bool:
    return bool(math.log(rng.random()) < log_ratio)


@kernel
def _copy_rows(source: Floats, destination: Floats, first: int, last: int) -> None:
    for row in range(first, last + 1):
        for i in range(source.shape[1]):
            destination[row, i] = source[row, i]


# Moves. Each finds the rows of `users` up to date, and leaves them so; `trial` is scratch space.


@kernel
def _propose_users(proposals: Proposals, trial: Floats, rng: Generator) -> None:
    """A fresh draw for each user, which crosses from one mode or tail to another in a single step."""
    for i in range(trial.shape[1]):
        trial[SKILL, i], chosen, skill_spacing = draw_between(proposals.skill[i], rng.random())
        trial[TRY_LOGIT, i], _, try_spacing = draw_between(proposals.try_logit[i, chosen], rng.random())
        trial[LOG_PROPOSAL, i] = skill_spacing * try_spacing
    for i in range(trial.shape[1]):
        trial[LOG_PROPOSAL, i] = -vector_log(trial[LOG_PROPOSAL, i])


@kernel
def log_proposal(proposals: Proposals, users: Floats) -> None:
    """Fill the log density with which `_propose_users` would propose each user's present values."""
    for i in range(users.shape[1]):
        chosen, skill_spacing = locate_between(proposals.skill[i], users[SKILL, i])
        _, try_spacing = locate_between(proposals.try_logit[i, chosen], users[TRY_LOGIT, i])
        users[LOG_PROPOSAL, i] = -vector_log(skill_spacing * try_spacing)


@kernel
def _propose_steps(proposals: Proposals, users: Floats, trial: Floats, rng: Generator) -> None:
    """A random step for each user. It is symmetric, so its density cancels."""
    skill_step, try_step = _step_size(rng), _step_size(rng)
    for i in range(users.shape[1]):
        skill_width = _half_width(proposals.skill[i])
        trial[SKILL, i] = users[SKILL, i] + skill_step * skill_width * rng.standard_normal()
        trial[TRY_LOGIT, i] = users[TRY_LOGIT, i] + try_step * rng.standard_normal()
        trial[LOG_PROPOSAL, i] = users[LOG_PROPOSAL, i]


@kernel
def _accept_users(users: Floats, trial: Floats, threshold: Floats, rng: Generator) -> None:
    """Accept or reject each user's trial values on their own."""
    for i in range(len(threshold)):
        threshold[i] = 1 - rng.random()
    for i in range(len(threshold)):
        old = users[LOG_LIKELIHOOD, i] + users[LOG_POPULATION, i] - users[LOG_PROPOSAL, i]
        new = trial[LOG_LIKELIHOOD, i] + trial[LOG_POPULATION, i] - trial[LOG_PROPOSAL, i]
        threshold[i] = new - old - vector_log(threshold[i])
    for row in range(ROWS):
        for i in range(len(threshold)):
            kept, offered = users[row, i], trial[row, i]
            users[row, i] = offered if threshold[i] > 0 else kept


@kernel
def _overrelax_population(
    target: Target, proposals: Proposals, shared: Floats, users: Floats, rng: Generator
) -> None:
    """Move each population parameter to the far side of its conditional mean (Adler, 1981).

    Given the users, these parameters are known better than given the data, so Gibbs steps would
    wander; overshooting cancels much of that. The conditional is approximated by the normal curve
    through three points that do not depend on the parameter's present value.
    """
    population = _total(users, LOG_POPULATION)
    for which in range(STEEPNESS):
        if target.priors[which, 0] == Family.FIXED.value:
            continue
        old, knots = shared[which], proposals.shared[which]
        middle, step = knots[len(knots) // 2], _half_width(knots)
        gradient = curvature = 0.0
        for side in range(-1, 2):
            shared[which] = middle + side * step
            height = log_population(target, shared, users) + log_prior(target.priors, which, shared[which])
            gradient += side * height / (2 * step)
            curvature += (3 * abs(side) - 2) * height / step**2
        shared[which] = old
        if not curvature < 0:
            continue
        mean = middle - gradient / curvature
        noise = math.sqrt((1 - _OVERRELAXATION**2) / -curvature) * rng.standard_normal()
        new = shared[which] = mean + _OVERRELAXATION * (old - mean) + noise
        moved = log_population(target, shared, users)
        prior_gain = log_prior(target.priors, which, new) - log_prior(target.priors, which, old)
        expected_gain = curvature * ((new - mean) ** 2 - (old - mean) ** 2) / 2
        if _accepts(moved - population + prior_gain - expected_gain, rng):
            population = moved
        else:
            shared[which] = old
    log_population(target, shared, users)


@kernel
def _walk_population(
    target: Target, proposals: Proposals, shared: Floats, users: Floats, rng: Generator
) -> None:
    """A random step for each population parameter, for when its conditional is far from normal."""
    population = _total(users, LOG_POPULATION)
    for which in range(STEEPNESS):
        if target.priors[which, 0] == Family.FIXED.value:
            continue
        old = shared[which]
        new = old + 2 * _step_size(rng) * _half_width(proposals.shared[which]) * rng.standard_normal()
        shared[which] = new
        moved = log_population(target, shared, users)
        prior_gain = log_prior(target.priors, which, new) - log_prior(target.priors, which, old)
        if _accepts(moved - population + prior_gain, rng):
            population = moved
        else:
            shared[which] = old
    log_population(target, shared, users)


@kernel
def carry_users(which: int, change: float, shared: Floats, users: Floats, trial: Floats) -> float:
    """Move the users along with a change in a shared parameter, and return the log Jacobian."""
    _copy_rows(users, trial, SKILL, LOG_TRY_RATE)
    log_jacobian, factor = 0.0, math.exp(change)
    for i in range(users.shape[1]):
        if which == LOCATION:
            trial[SKILL, i] += change
        elif which == SCALE:
            trial[SKILL, i] = shared[LOCATION] + factor * (users[SKILL, i] - shared[LOCATION])
            log_jacobian += change
        elif which != STEEPNESS and (users[TRY_LOGIT, i] > 0) == (which == BETA):
            trial[TRY_LOGIT, i] /= factor
            log_jacobian -= change
    return log_jacobian


@kernel
def advance(
    target: Target,
    proposals: Proposals,
    shared: Floats,
    users: Floats,
    rng: Generator,
    sweeps: tuple[int, int],
    thin: int,
    shared_draws: Floats,
    skill_draws: Floats,
    try_logit_draws: Floats,
) -> None:
    """Run the sweeps numbered from `sweeps[0]` up to `sweeps[1]`, and record every `thin`-th."""
    trial, threshold = np.empty_like(users), np.empty(users.shape[1])
    derive_rates(users)
    log_likelihood(target, shared, users)
    log_population(target, shared, users)
    log_proposal(proposals, users)
    for sweep in range(*sweeps):
        shaking = sweep % SHAKE_EVERY == 0
        for stepping in range(1 + shaking):
            if stepping:
                _propose_steps(proposals, users, trial, rng)
            else:
                _propose_users(proposals, trial, rng)
            derive_rates(trial)
            log_likelihood(target, shared, trial)
            log_population(target, shared, trial)
            _accept_users(users, trial, threshold, rng)
        _overrelax_population(target, proposals, shared, users, rng)
        if shaking:
            _walk_population(target, proposals, shared, users, rng)
        for stepping in range(1 + shaking):
            which = sweep // SHAKE_EVERY % 5 if stepping else STEEPNESS
            if target.priors[which, 0] == Family.FIXED.value:
                continue
            old, knots = shared[which], proposals.shared[which]
            if stepping:
                new, gain = old + 2 * _step_size(rng) * _half_width(knots) * rng.standard_normal(), 0.0
            else:
                new, _, spacing = draw_between(knots, rng.random())
                gain = math.log(spacing / locate_between(knots, old)[1])
            gain += carry_users(which, new - old, shared, users, trial)
            shared[which] = new
            derive_rates(trial)
            gain += log_likelihood(target, shared, trial) - _total(users, LOG_LIKELIHOOD)
            gain += log_population(target, shared, trial) - _total(users, LOG_POPULATION)
            gain += log_prior(target.priors, which, new) - log_prior(target.priors, which, old)
            if _accepts(gain, rng):
                _copy_rows(trial, users, SKILL, LOG_POPULATION)
            else:
                shared[which] = old
        if shaking:
            log_proposal(proposals, users)
        if (sweep + 1) % thin == 0:
            for which in range(len(shared)):
                shared_draws[sweep // thin, which] = shared[which]
            for i in range(users.shape[1]):
                skill_draws[sweep // thin, i] = users[SKILL, i]
                try_logit_draws[sweep // thin, i] = users[TRY_LOGIT, i]
