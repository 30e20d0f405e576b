"""One Markov chain, compiled. Every move is a Metropolis-Hastings step, so the chain is exact.

Users are independent given the shared parameters, so each move updates them all at once, in loops
over users that the compiler turns into vector instructions. A user's coordinates are

    try logit = logit(try_rate)
    output    = skill + exchange_rate * log(try_rate)

Solves are explained about as well by more skill as by more trying. With a well-chosen exchange rate
they fix the output, and that curved ridge becomes straight. The change has Jacobian 1.

Kernels that call each other must share a file, or numba's cache goes stale.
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

ROWS = 9
TRY_LOGIT, OUTPUT, SKILL, TRY_RATE, SKIP_RATE, LOG_TRY_RATE = range(6)
LOG_LIKELIHOOD, LOG_POPULATION, LOG_PROPOSAL = range(6, ROWS)
"""Rows of a (row, user) state. The first two are the coordinates; the others follow from them."""

FEW_USERS = 30
"""Up to this many, the posterior is far from its approximation, and moves that need none matter more."""

_OVERRELAXATION = -0.8
_GREATEST_LOG = 25.0  # of a positive parameter or a stretch; beyond it, rounding would decide the move


class Target(NamedTuple):
    """The posterior to be sampled."""

    labels: Floats
    problems: Floats
    solved: Floats  # (label, user)
    priors: Floats  # (shared parameter, field of `Prior`)
    probit: bool
    normal_skills: bool


class Proposals(NamedTuple):
    """An approximation of the posterior. A poor one slows the chain, and cannot bias it."""

    exchange_rate: Floats  # (user)
    try_knots: Floats  # (user, knot), for `draw_between`
    output_knots: Floats  # (user and bin of try logit, knot)
    centre: Floats  # of each shared parameter
    spread: Floats
    bend: Floats  # asinh((shared - centre) / bend) is close to normal, with
    mean: Floats  # this mean, and
    axes: Floats  # (shared parameter, axis) one standard deviation along each of these independent axes
    whitening: Floats  # (axis, shared parameter): the inverse of `axes`
    persistence: Floats  # along each axis: 1 stays, 0 draws afresh, and less overshoots the mean
    flow: Floats  # (coordinate, shift or stretch, shared parameter, user), for `carry_users`


# numba calls the C library's exp, log and erfc one number at a time, and they are most of a sweep.
# These three are plain arithmetic, so they vectorise. Each is good to about 11 digits or more.

_EXP_SERIES = np.array([math.log(2) ** power / math.factorial(power) for power in range(12)])
_LOG_SERIES = 2 / np.arange(1, 16, 2)
_TAIL_SERIES = (
    Chebyshev.interpolate(lambda x: erfcx(4 * (1 - x) / (1 + x) / 2**0.5) / (1 + x) / 2, 15)
    .convert(kind=Polynomial)
    .coef.astype(float)
)
_ROOT_HALF, _ONE = np.array([0.5**0.5, 1]).view(np.uint64).tolist()  # as bits


@kernel
def _polynomial(series: Floats, x: float) -> float:
    """Four terms at a time (Estrin's scheme), so that fewer products wait for each other."""
    square, total = x * x, 0.0
    for k in range(len(series) - 4, -1, -4):
        four_terms = (series[k] + series[k + 1] * x) + (series[k + 2] + series[k + 3] * x) * square
        total = four_terms if k == len(series) - 4 else four_terms + total * (square * square)
    return total


@kernel
def vector_exp(x: float) -> float:
    """exp(x) = 2^n 2^f with n whole and |f| <= 1/2. It levels off at 2^-700 and 2^700."""
    exponent = min(max(x / math.log(2), -700.0), 700.0)
    whole = np.floor(exponent + 0.5)
    power_of_two = np.int64((np.int32(whole) + 1023) << 52).view(np.float64)
    return float(power_of_two * _polynomial(_EXP_SERIES, exponent - whole))


@kernel
def vector_log(x: float) -> float:
    """log(2^n m) = n log 2 + 2 atanh((m - 1) / (m + 1)) with m near 1, for finite x > 0."""
    bits = np.float64(x).view(np.uint64) + np.uint64(_ONE - _ROOT_HALF)
    mantissa = np.uint64((bits & np.uint64(2**52 - 1)) + np.uint64(_ROOT_HALF)).view(np.float64)
    whole = np.int32(bits >> np.uint64(52)) - 1023.0
    ratio = (mantissa - 1) / (mantissa + 1)
    return float(whole * math.log(2) + ratio * _polynomial(_LOG_SERIES, ratio * ratio))


@kernel
def scaled_normal_tail(z: float) -> float:
    """Phi(-z) exp(z^2 / 2) for z >= 0, as (1 + x) times a polynomial in x = (4 - z) / (4 + z)."""
    shrunk = 8 / (4 + z)
    return shrunk * _polynomial(_TAIL_SERIES, shrunk - 1)


# Densities


@kernel
def derive_rows(exchange_rate: Floats, users: Floats) -> None:
    """Fill skill and the rates from the two coordinates; 1 - try_rate is kept since it may be tiny."""
    logit, try_rate, skip_rate = users[TRY_LOGIT], users[TRY_RATE], users[SKIP_RATE]
    log_try_rate, output, skill = users[LOG_TRY_RATE], users[OUTPUT], users[SKILL]
    for i in range(len(logit)):
        skip_rate[i] = vector_exp(-abs(logit[i]))
    for i in range(len(logit)):
        log_try_rate[i] = min(logit[i], 0.0) - vector_log(1 + skip_rate[i])
    for i in range(len(logit)):
        odds, positive = skip_rate[i], logit[i] > 0
        try_rate[i] = (1.0 if positive else odds) / (1 + odds)
        skip_rate[i] = (odds if positive else 1.0) / (1 + odds)
    for i in range(len(logit)):
        skill[i] = output[i] - exchange_rate[i] * log_try_rate[i]


@kernel
def log_likelihood(target: Target, shared: Floats, users: Floats) -> float:
    """Fill each user's log likelihood, and return the sum. With k of a label's n problems solved:

        log L = sum over labels of  k log(try_rate chance) + (n - k) log(1 - try_rate chance)

    Below, z = steepness * (skill - label). Loops are short so that the processor can overlap their turns.
    """
    steepness = math.exp(shared[STEEPNESS])
    for i in range(users.shape[1]):
        users[LOG_LIKELIHOOD, i] = 0.0
    if target.probit:
        _add_probit_terms(target, steepness, users)
    else:
        _add_logistic_terms(target, steepness, users)
    return _total(users, LOG_LIKELIHOOD)


@kernel
def _add_logistic_terms(target: Target, steepness: float, users: Floats) -> None:
    """With odds = exp(-|z|) <= 1, log chance = min(z, 0) - log(1 + odds), and nothing can overflow."""
    skill, skip_rate, log_try_rate = users[SKILL], users[SKIP_RATE], users[LOG_TRY_RATE]
    total, scratch, anchor = users[LOG_LIKELIHOOD], np.empty((4, users.shape[1])), -math.inf
    rising, falling, odds, unsolved = scratch[0], scratch[1], scratch[2], scratch[3]
    for level in range(len(target.labels)):
        label, problems, solved = target.labels[level], target.problems[level], target.solved[level]
        # exp(z) is a user's factor times a label's. Moving the anchor keeps both within range.
        if steepness * (label - anchor) > 100:
            anchor = label
            for i in range(len(total)):
                rising[i] = vector_exp(steepness * (skill[i] - anchor))
                falling[i] = 1 / rising[i]
        factor = math.exp(steepness * (label - anchor))
        for i in range(len(total)):
            z, skip = steepness * (skill[i] - label), skip_rate[i]
            smaller = odds[i] = min(falling[i] * factor, rising[i] / factor)
            unsolved[i] = skip + smaller if z > 0 else 1 + skip * smaller
            total[i] += solved[i] * (log_try_rate[i] + min(z, 0.0))
        for i in range(len(total)):
            total[i] -= problems * vector_log(1 + odds[i])
        for i in range(len(total)):
            total[i] += (problems - solved[i]) * vector_log(unsolved[i])


@kernel
def _add_probit_terms(target: Target, steepness: float, users: Floats) -> None:
    """For z < 0, log chance = log(scaled tail) - z^2 / 2, which holds where the chance underflows."""
    skill, try_rate, skip_rate = users[SKILL], users[TRY_RATE], users[SKIP_RATE]
    log_try_rate, total, scratch = users[LOG_TRY_RATE], users[LOG_LIKELIHOOD], np.empty((3, users.shape[1]))
    scaled, tail, unsolved = scratch[0], scratch[1], scratch[2]
    for level in range(len(target.labels)):
        label, problems, solved = target.labels[level], target.problems[level], target.solved[level]
        for i in range(len(total)):
            scaled[i] = scaled_normal_tail(abs(steepness * (skill[i] - label)))
        for i in range(len(total)):
            tail[i] = scaled[i] * vector_exp(-((steepness * (skill[i] - label)) ** 2) / 2)
        for i in range(len(total)):
            z, smaller = steepness * (skill[i] - label), tail[i]
            unsolved[i] = skip_rate[i] + try_rate[i] * (smaller if z > 0 else 1 - smaller)
            total[i] += solved[i] * (log_try_rate[i] - min(z, 0.0) ** 2 / 2)
        for i in range(len(total)):
            smaller, own = tail[i], scaled[i]
            total[i] += solved[i] * vector_log(1 - smaller if skill[i] > label else own)
        for i in range(len(total)):
            total[i] += (problems - solved[i]) * vector_log(unsolved[i])


@kernel
def log_population(normal_skills: bool, shared: Floats, users: Floats) -> float:
    """Fill each user's log prior density of skill and try logit, up to a constant, and return the sum.

    The try logit has density try_rate^alpha (1 - try_rate)^beta / B(alpha, beta).
    """
    alpha, beta = math.exp(shared[ALPHA]), math.exp(shared[BETA])
    location, scale = shared[LOCATION], math.exp(shared[SCALE])
    normaliser = math.lgamma(alpha + beta) - math.lgamma(alpha) - math.lgamma(beta) - shared[SCALE]
    for i in range(users.shape[1]):
        square = ((users[SKILL, i] - location) / scale) ** 2
        of_skill = -square / 2 if normal_skills else -vector_log(1 + square)
        of_try = (alpha + beta) * users[LOG_TRY_RATE, i] - beta * users[TRY_LOGIT, i]
        users[LOG_POPULATION, i] = normaliser + of_skill + of_try
    return _total(users, LOG_POPULATION)


@kernel
def log_prior(priors: Floats, shared: Floats) -> float:
    """Log prior density of the shared parameters on the sampler's scale, up to a constant."""
    total = 0.0
    for which in range(len(shared)):
        family, centre, width, value = priors[which, 0], priors[which, 1], priors[which, 2], shared[which]
        if which != LOCATION and abs(value) > _GREATEST_LOG and family != Family.FIXED.value:
            return -math.inf
        if family == Family.NORMAL.value:
            total -= ((value - (centre if which == LOCATION else math.log(centre))) / width) ** 2 / 2
        elif family == Family.CAUCHY.value and which == LOCATION:
            total -= math.log1p(((value - centre) / width) ** 2)
        elif family == Family.CAUCHY.value:
            total += value - math.log1p(((math.exp(value) - centre) / width) ** 2)
    return total


@kernel
def _total(users: Floats, row: int) -> float:
    total = 0.0
    for i in range(users.shape[1]):
        total += users[row, i]
    return total


# Proposals


@kernel
def draw_between(knots: Floats, row: int, uniform: float) -> tuple[float, int, float]:
    """A value, its bin, and the inverse of its density up to a constant.

    Each bin between two knots is equally likely, and flat. The two outer bins instead run on for
    ever, with density (1 + 3 distance / width)^(-3/2) and half their mass within the knots. That is
    heavier than a Cauchy tail, so a user who is far out in one does not stick there.
    """
    bins = knots.shape[1] - 1
    chosen = int(uniform * bins)
    share, width = uniform * bins - chosen, knots[row, chosen + 1] - knots[row, chosen]
    lowest, outer, stretch = chosen == 0, (chosen == 0) | (chosen == bins - 1), 1 / (1 - share)
    distance = width * ((stretch**2 - 1) / 3 if outer else share)
    spacing = width * (stretch**3 * 2 / 3 if outer else 1.0)
    return knots[row, chosen + lowest] + (1 - 2 * lowest) * distance, chosen, spacing


@kernel
def locate_between(knots: Floats, row: int, value: float) -> tuple[int, float]:
    """The bin and inverse density that `draw_between` gives with this value."""
    bins, chosen = knots.shape[1] - 1, 0
    for knot in range(1, bins):
        chosen += knots[row, knot] <= value
    width = knots[row, chosen + 1] - knots[row, chosen]
    distance = max(knots[row, 1] - value, value - knots[row, bins - 1], 0.0)
    growth = 1 + 3 * distance / width
    return chosen, width * (growth * math.sqrt(growth) * 2 / 3 if distance > 0 else 1.0)


@kernel
def propose_fresh(try_knots: Floats, output_knots: Floats, trial: Floats, rng: Generator) -> None:
    """A fresh draw for each user, which crosses from one mode or tail to another in a single step."""
    bins = try_knots.shape[1] - 1
    for i in range(trial.shape[1]):
        trial[TRY_LOGIT, i], trial[OUTPUT, i] = rng.random(), rng.random()
    for i in range(trial.shape[1]):
        trial[TRY_LOGIT, i], chosen, try_spacing = draw_between(try_knots, i, trial[TRY_LOGIT, i])
        trial[OUTPUT, i], _, output_spacing = draw_between(output_knots, i * bins + chosen, trial[OUTPUT, i])
        trial[LOG_PROPOSAL, i] = try_spacing * output_spacing
    for i in range(trial.shape[1]):
        trial[LOG_PROPOSAL, i] = -vector_log(trial[LOG_PROPOSAL, i])


@kernel
def log_proposal(try_knots: Floats, output_knots: Floats, users: Floats) -> None:
    """Fill the log density with which `propose_fresh` would propose each user's present values."""
    bins = try_knots.shape[1] - 1
    for i in range(users.shape[1]):
        chosen, try_spacing = locate_between(try_knots, i, users[TRY_LOGIT, i])
        _, output_spacing = locate_between(output_knots, i * bins + chosen, users[OUTPUT, i])
        users[LOG_PROPOSAL, i] = try_spacing * output_spacing
    for i in range(users.shape[1]):
        users[LOG_PROPOSAL, i] = -vector_log(users[LOG_PROPOSAL, i])


@kernel
def propose_steps(users: Floats, trial: Floats, rng: Generator) -> None:
    """A random step for each user, of a random size, so that some steps suit any posterior.

    It is normal in asinh of each coordinate, and so grows with the distance along a heavy tail.
    """
    for i in range(users.shape[1]):
        trial[LOG_PROPOSAL, i] = users[LOG_PROPOSAL, i] = 0.0
    for row in range(2):
        size = _step_size(rng)
        for i in range(users.shape[1]):
            trial[row, i] = vector_exp(size * rng.standard_normal())
        for i in range(users.shape[1]):
            old, factor = users[row, i], trial[row, i]
            old_cosh = math.sqrt(1 + old * old)
            grown = (abs(old) + old_cosh) * factor
            trial[row, i] = math.copysign(1.0, old) * (grown - 1 / grown) / 2
            trial[LOG_PROPOSAL, i] -= vector_log((grown + 1 / grown) / (2 * old_cosh))


@kernel
def _step_size(rng: Generator) -> float:
    """From 0.03 to 3, evenly on a log scale."""
    return 0.03 * math.exp(math.log(100) * rng.random())


@kernel
def carry_users(flow: Floats, shared: Floats, moved: Floats, users: Floats, trial: Floats) -> float:
    """Move the users along with a change in the shared parameters, and return the log Jacobian.

        x' = (x + shift / 2) exp(stretch) + shift / 2

    Shift and stretch are linear in the change, so the opposite change leads back.
    """
    count, log_jacobian = users.shape[1], 0.0
    for row in range(2):
        amounts = np.zeros((2, count))
        for kind in range(2):
            for which in range(len(shared)):
                change = moved[which] - shared[which]
                for i in range(count):
                    amounts[kind, i] += flow[row, kind, which, i] * change
        for i in range(count):
            trial[row, i] = (users[row, i] + amounts[0, i] / 2) * vector_exp(amounts[1, i]) + amounts[0, i] / 2
        for i in range(count):
            log_jacobian += amounts[1, i] if abs(amounts[1, i]) < _GREATEST_LOG else -math.inf
    return log_jacobian


@kernel
def propose_shared(proposals: Proposals, shared: Floats, moved: Floats, walking: bool, rng: Generator) -> float:
    """Fill new values for all shared parameters, and return log q(back) - log q(forth).

    This is a Crank-Nicolson step, which keeps the normal approximation. A walk instead goes along
    one axis, at times much farther than is usually accepted, which brings in a chain that is far off.
    """
    gain, bent, walked = 0.0, np.empty(len(shared)), int(rng.random() * len(proposals.persistence))
    for which in range(len(shared)):
        bent[which] = moved[which] = math.asinh((shared[which] - proposals.centre[which]) / proposals.bend[which])
    for axis in range(len(proposals.persistence)):
        old, kept = 0.0, proposals.persistence[axis]
        for which in range(len(shared)):
            old += proposals.whitening[axis, which] * (bent[which] - proposals.mean[which])
        if walking:
            new = old + (axis == walked) * 2 * min(1 - kept, 1.0) ** (rng.random() / 2) * rng.standard_normal()
        else:
            new = kept * old + math.sqrt(1 - kept * kept) * rng.standard_normal()
            gain += (new * new - old * old) / 2
        for which in range(len(shared)):
            moved[which] += proposals.axes[which, axis] * (new - old)
    for which in range(len(shared)):
        gain += math.log(math.cosh(moved[which]) / math.cosh(bent[which]))
        moved[which] = shared[which] + proposals.bend[which] * (math.sinh(moved[which]) - math.sinh(bent[which]))
    return gain


@kernel
def slide_users(
    target: Target, exchange_rate: Floats, steepness: float, shift: float, users: Floats, trial: Floats
) -> float:
    """Shift every skill, change the try rates to keep the expected solves, and return the log Jacobian.

    This follows the ridge however it curves. It fails if a try rate would pass 1, or is too near it.
    """
    log_jacobian = 0.0
    for i in range(users.shape[1]):
        before = after = 1e-300
        for level in range(len(target.labels)):
            z = steepness * (users[SKILL, i] - target.labels[level])
            before += target.problems[level] * _chance(target.probit, z)
            after += target.problems[level] * _chance(target.probit, z + steepness * shift)
        log_try_rate = users[LOG_TRY_RATE, i] + math.log(before / after)
        skip_rate = users[SKIP_RATE, i] + users[TRY_RATE, i] * (after - before) / after
        if min(skip_rate, users[SKIP_RATE, i]) < 1e-12:
            return -math.inf
        trial[TRY_LOGIT, i] = log_try_rate - math.log(skip_rate)
        trial[OUTPUT, i] = users[SKILL, i] + shift + exchange_rate[i] * log_try_rate
        log_jacobian += math.log(users[SKIP_RATE, i] / skip_rate)
    return log_jacobian


@kernel
def _chance(probit: bool, z: float) -> float:
    return math.erfc(-z / math.sqrt(2)) / 2 if probit else 1 / (1 + math.exp(-z))


# Moves. Each finds the rows of `users` up to date, and leaves them so; `trial` is scratch space.


@kernel
def _accept_users(users: Floats, trial: Floats, rng: Generator) -> None:
    """Accept or reject each user's trial values on their own."""
    margin = np.empty(users.shape[1])
    for i in range(len(margin)):
        margin[i] = 1 - rng.random()
    for i in range(len(margin)):
        old = users[LOG_LIKELIHOOD, i] + users[LOG_POPULATION, i] - users[LOG_PROPOSAL, i]
        new = trial[LOG_LIKELIHOOD, i] + trial[LOG_POPULATION, i] - trial[LOG_PROPOSAL, i]
        margin[i] = new - old - vector_log(margin[i])
    accepted, count = np.empty(len(margin), dtype=np.uint32), 0
    for i in range(len(margin)):  # without a branch, which could not be predicted
        accepted[count] = i
        count += margin[i] > 0
    for row in range(ROWS):
        for k in range(count):
            users[row, accepted[k]] = trial[row, accepted[k]]


@kernel
def _move_population(
    target: Target, proposals: Proposals, shared: Floats, users: Floats, walking: bool, rng: Generator
) -> None:
    """Move each population parameter with the users held: at random, or past its conditional mean.

    Given the users, these parameters are known better than given the data, so Gibbs steps would
    wander; overshooting (Adler, 1981) cancels much of that. The conditional is approximated by the
    normal curve through three points that do not depend on the parameter's present value.
    """
    priors, normal_skills = target.priors, target.normal_skills
    density = _total(users, LOG_POPULATION) + log_prior(priors, shared)
    for which in range(STEEPNESS):
        if priors[which, 0] == Family.FIXED.value:
            continue
        old, middle, step = shared[which], proposals.centre[which], proposals.spread[which]
        gradient = curvature = 0.0
        for side in range(0 if walking else 3):
            shared[which] = middle + (side - 1) * step
            height = log_population(normal_skills, shared, users) + log_prior(priors, shared)
            gradient += (side - 1) * height / (2 * step)
            curvature += (-2 if side == 1 else 1) * height / step**2
        if curvature < 0:
            mean = middle - gradient / curvature
            noise = math.sqrt((1 - _OVERRELAXATION**2) / -curvature) * rng.standard_normal()
            new = mean + _OVERRELAXATION * (old - mean) + noise
            gain = curvature * ((old - mean) ** 2 - (new - mean) ** 2) / 2
        else:
            new, gain = old + 2 * _step_size(rng) * rng.standard_normal() / math.sqrt(users.shape[1]), 0.0
        shared[which] = new
        moved = log_population(normal_skills, shared, users) + log_prior(priors, shared)
        if math.log(rng.random()) < moved - density + gain:
            density = moved
        else:
            shared[which] = old
    log_population(normal_skills, shared, users)


@kernel
def advance(
    target: Target,
    proposals: Proposals,
    shared: Floats,
    users: Floats,
    rng: Generator,
    sweeps: tuple[int, int],
    thin: int,
    walk_every: int,
    shared_draws: Floats,
    skill_draws: Floats,
    try_logit_draws: Floats,
) -> None:
    """Run the sweeps numbered from `sweeps[0]` up to `sweeps[1]`, and record every `thin`-th.

    A sweep moves each user, then each population parameter, then everything together.
    """
    trial, moved = np.empty(users.shape), np.empty(len(shared))
    derive_rows(proposals.exchange_rate, users)
    log_likelihood(target, shared, users)
    log_population(target.normal_skills, shared, users)
    slides = users.shape[1] <= FEW_USERS and target.priors[LOCATION, 0] != Family.FIXED.value
    located = False  # whether the row LOG_PROPOSAL is up to date
    for sweep in range(sweeps[0], sweeps[1]):
        walking = sweep % walk_every == 0
        if walking:
            propose_steps(users, trial, rng)
        else:
            if not located:
                log_proposal(proposals.try_knots, proposals.output_knots, users)
            propose_fresh(proposals.try_knots, proposals.output_knots, trial, rng)
        located = not walking
        derive_rows(proposals.exchange_rate, trial)
        log_likelihood(target, shared, trial)
        log_population(target.normal_skills, shared, trial)
        _accept_users(users, trial, rng)

        _move_population(target, proposals, shared, users, walking, rng)

        if slides and walking and sweep // walk_every % 2 == 1:
            shift = _step_size(rng) * rng.standard_normal()
            for which in range(len(shared)):
                moved[which] = shared[which] + (which == LOCATION) * shift
            gain = slide_users(target, proposals.exchange_rate, math.exp(shared[STEEPNESS]), shift, users, trial)
        else:
            gain = propose_shared(proposals, shared, moved, walking, rng)
            gain += carry_users(proposals.flow, shared, moved, users, trial)
        derive_rows(proposals.exchange_rate, trial)
        gain += log_likelihood(target, moved, trial) - _total(users, LOG_LIKELIHOOD)
        gain += log_population(target.normal_skills, moved, trial) - _total(users, LOG_POPULATION)
        gain += log_prior(target.priors, moved) - log_prior(target.priors, shared)
        if math.log(rng.random()) < gain:
            located = False
            for which in range(len(shared)):
                shared[which] = moved[which]
            for row in range(LOG_PROPOSAL):
                for i in range(users.shape[1]):
                    users[row, i] = trial[row, i]

        if (sweep + 1) % thin == 0:
            for which in range(len(shared)):
                shared_draws[sweep // thin, which] = shared[which]
            for i in range(users.shape[1]):
                skill_draws[sweep // thin, i] = users[SKILL, i]
                try_logit_draws[sweep // thin, i] = users[TRY_LOGIT, i]
