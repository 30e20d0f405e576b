"""The joint model: its priors, and the probability of all that a log shows.

This is the only statement of it. Gradients come from differentiating these functions. To add a term, list it in `terms`
and use it here. docs/models/joint.md explains the terms, and benchmarks/ablation.py measures what each is worth.
"""

from collections.abc import Callable, Iterable, Mapping
from types import SimpleNamespace
from typing import Any, NamedTuple, cast

import autograd.numpy as np
from autograd.extend import defvjp, primitive

from ojskill.data import Bools, Floats, Ints
from ojskill.model.joint.terms import PROBLEM_TERMS, SHARED_TERMS, USER_TERMS, Values

Probability = Callable[[Values], Any]

GUESS_WEIGHT = 4.0  # of the prior on each sd: enough to steady a club, and next to nothing for a judge
# Logits by which difficulty's prior mean rises for each unit of `seclusion`. It is a compromise: held-out labels of
# sparse Codeforces logs gain from more, and AOJ's lose a little from any.
SECLUSION_WEIGHT = 1.5
STEADYING_CELLS = 30  # about a class: among fewer users, who is near a problem is mostly luck


@primitive  # type: ignore[untyped-decorator]
def logistic(logit: Any) -> Any:
    """Give 1 / (1 + exp(-logit)). The clip keeps a product of three of these within float32."""
    return 1 / (1 + np.exp(-np.clip(logit, -25, 25)))


defvjp(logistic, lambda probability, _: lambda slope: slope * probability * (1 - probability))


def cell_logits(x: Values) -> tuple[Any, Any]:
    """Give the logit of trying the problem, and that of solving it if tried.

    Appetite acts on a smooth max(gap, 0), whose bend is about as wide as chance's. It fades above a user's skill,
    so that it cannot pose as skill.
    `far` is 1 if the user touched none of the problem's neighbours, and otherwise 0. How much that holds a user back
    varies widely, and without `roaming` and `lure` to say so, skill and difficulty would be bent to explain it.
    """
    gap = x.skill - x.difficulty
    ease = (gap + np.sqrt(np.square(gap) + 4)) / 2
    liking = x.taste_1 * x.style_1 + x.taste_2 * x.style_2 - (x.appetite_mean + x.appetite) * ease
    tries = x.activity_mean + x.activity + x.fame + liking - (x.distance - x.roaming - x.lure) * x.far
    return tries, gap


def shown_logit(x: Values, gap: Any) -> Any:
    """Give the logit that a failed try leaves a submission."""
    return x.shown_intercept + x.shown_slope * gap


def solved(x: Values) -> Any:
    tries, gap = cell_logits(x)
    return logistic(tries) * logistic(gap)


def not_solved(x: Values) -> Any:
    tries, gap = cell_logits(x)
    return logistic(-tries) + logistic(tries) * logistic(-gap)


def failed(x: Values) -> Any:
    """Give the probability that the user submitted to the problem and never solved it."""
    tries, gap = cell_logits(x)
    return logistic(tries) * logistic(-gap) * logistic(shown_logit(x, gap))


def untouched(x: Values) -> Any:
    tries, gap = cell_logits(x)
    return logistic(-tries) + logistic(tries) * logistic(-gap) * logistic(-shown_logit(x, gap))


def first_try_logit(x: Values) -> Any:
    """Give the logit that a solve came at the first submission.

    `lag` says how much less practised the user was then than now. It stands in for improvement, since this model runs
    before the tracker and has one skill for a whole history.
    """
    levels = x.first_try_slope * x.skill - x.first_try_per_difficulty * x.difficulty
    return x.first_try_intercept + levels - x.first_try_growth * x.lag + x.care - x.trap


def in_contest_logit(x: Values) -> Any:
    """Give the logit that an entrant solves a problem before the contest ends.

    Difficulty has no coefficient here. Codeforces would give it 0.95, and in a log of contests alone nothing else could
    say how long a logit is.
    """
    levels = x.in_contest_slope * x.skill - x.difficulty
    return x.in_contest_intercept + levels - x.in_contest_growth * x.lag


def _no_or_yes(logit: Probability) -> tuple[Probability, Probability]:
    return lambda x: logistic(-logit(x)), lambda x: logistic(logit(x))


def solved_if_submitted_logit(x: Values) -> Any:
    """Give the logit that a problem which the user submitted to was solved. How likely the try was drops out."""
    gap = x.skill - x.difficulty
    return gap - np.log(logistic(shown_logit(x, gap)))


# Each kind of observation, as the probabilities of its outcomes.
CELL = (untouched, solved, failed)
CELL_WITHOUT_FAILURES = (not_solved, solved)
SUBMITTED = _no_or_yes(solved_if_submitted_logit)
FIRST_TRY = _no_or_yes(first_try_logit)
IN_CONTEST = _no_or_yes(in_contest_logit)


class Observations(NamedTuple):
    """Observations of one kind. Each array has an entry for each."""

    outcomes: tuple[Probability, ...]
    outcome: Ints  # the one that happened
    user: Ints
    problem: Ints
    weight: Floats  # more than 1 where an observation stands for others that were not sampled
    covariates: Mapping[str, Floats]


def prior_difficulty(cells: Observations, standalone: Bools) -> Floats:
    """Give each difficulty's prior mean. It is zero on average, and for a problem in a contest or without cells.

    `distance` excuses the users who are far from a problem. But often they are far because its neighbours are as hard
    as it is, and a sparse log has little else to show that. So it starts from

        seclusion = log((cells + STEADYING_CELLS) / (near cells + STEADYING_CELLS))
    """
    weights = (cells.weight, cells.weight * (1 - cells.covariates["far"]))
    counted, near = (np.bincount(cells.problem, weight, len(standalone)) for weight in weights)
    seclusion, placed = np.log((counted + STEADYING_CELLS) / (near + STEADYING_CELLS)), standalone & (counted > 0)
    centred = seclusion - seclusion @ placed / max(placed.sum(), 1)
    return cast("Floats", SECLUSION_WEIGHT * centred * placed)


def log_normal(value: Floats | float, mean: Floats | float, sd: Floats | float) -> float:
    """Sum the normal log density, without its constant."""
    return float(np.sum(-np.log(sd) - ((value - mean) / sd) ** 2 / 2))


def log_prior_of_sd(sd: Floats | float, guess: Floats | float) -> float:
    """Sum the log prior of some sds, which peaks where each is its guess. With r = (sd / guess)^2, each adds

        -GUESS_WEIGHT * (r + 1 / r) / 2

    That is a generalised inverse Gaussian. Its light upper tail matters in a sparse log, where a wide sd would let
    taste fit noise, and where users follow a strict rule, which would drive an sd to infinity.
    """
    ratio = (sd / guess) ** 2
    return float(-GUESS_WEIGHT * np.sum(ratio + 1 / ratio) / 2)


def log_density(
    observed: Iterable[Observations],
    terms: Mapping[str, Any],
    sds: Mapping[str, float],
    means: Mapping[str, Floats | float],
    label_logits: Floats,
    label_noise: float,
) -> float:
    """Give the log density of the whole model, up to a constant. `label_logits` is NaN for no label.

    `means` has the learned mean of skill, and the `prior_difficulty`.
    The fit maximises the expectation of this under its approximate posterior, plus that posterior's entropy.
    """
    total = 0.0
    for outcomes, outcome, user, problem, weight, covariates in observed:
        of_users = {term.name: terms[term.name][user] for term in USER_TERMS}
        of_problems = {term.name: terms[term.name][problem] for term in PROBLEM_TERMS}
        x = SimpleNamespace(**{**terms, **of_users, **of_problems, **covariates})
        total += weight @ np.log(np.choose(outcome, [probability(x) for probability in outcomes]))

    for term in (*USER_TERMS, *PROBLEM_TERMS):
        sd = sds[term.name]
        total += log_normal(terms[term.name], means.get(term.name, 0), sd)
        total += log_prior_of_sd(sd, term.guess)
    total += log_normal(means["skill"], 0, sds["skill"]) + np.log(sds["skill"])  # as sure as one user would make it
    total += sum(log_normal(terms[name], *prior) for name, prior in SHARED_TERMS.items())
    labelled = ~np.isnan(label_logits)
    return float(total + log_normal(label_logits[labelled], terms["difficulty"][labelled], label_noise))
