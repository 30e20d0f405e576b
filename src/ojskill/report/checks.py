"""Whether to trust the fit: its convergence, its shared parameters, and its predictions of its own data."""

import numpy as np
from scipy.special import expit, ndtri
from scipy.stats import cauchy, gaussian_kde

from ojskill.data import Floats, History
from ojskill.fits.people import People
from ojskill.model.fixed.posterior import FixedPosterior
from ojskill.model.fixed.specification import (
    PUBLISHED_PRIORS,
    Family,
    Prior,
    count_solves,
    default_priors,
    shared_names,
)
from ojskill.model.joint.convergence import TOLERANCE
from ojskill.model.joint.model import GUESS_WEIGHT
from ojskill.model.posterior import SUMMARY_COLUMNS, Posterior
from ojskill.report.cells import cells_of
from ojskill.report.numbers import Part, evenly, significant

_MOST_CELLS = 2_000_000
_RATE_EDGES = expit(np.linspace(-4, 4, 17))
_FEWEST_IN_BIN = 10
_TRACE_DRAWS = 200

_MEANINGS = {
    "skill_location": "The typical skill",
    "skill_scale": "How far skills spread",
    "difficulty_scale": "How far difficulties spread",
    "slope": "Log odds gained for each point of skill",
    "noise": "How far a performance strays from the skill",
    "label_noise": "How far a label strays from the difficulty",
    "try_alpha": "The first shape of the try rates' beta distribution",
    "try_beta": "The second shape of the try rates' beta distribution",
    "activity_mean": "The typical log odds of trying a problem",
    "activity_scale": "How far users differ in how much they try",
    "appetite_scale": "How far users differ in their liking for hard problems",
    "appetite_mean": "How much users skip what is easy for them",
    "distance": "How much less a problem is tried by someone who touched none of its neighbours",
    "roaming_scale": "How far users differ in trying problems whose neighbours they never touched",
    "lure_scale": "How far problems differ in drawing users who touched none of their neighbours",
    "care_scale": "How far users differ in first-try success, beyond their skill",
    "trap_scale": "How far problems differ in first-try failure, beyond their difficulty",
    "shown_intercept": "The log odds that a failed try leaves a submission, at an even chance",
    "shown_slope": "How those odds grow with skill",
    "taste_scale": "How far users differ in the kinds of problem that they try",
    "fame_scale": "How far problems differ in how often they are tried",
    "first_try_intercept": "The base log odds of solving at the first try",
    "first_try_per_difficulty": "How strongly difficulty shows in solving at the first try",
    "first_try_slope": "How strongly skill shows in solving at the first try",
    "first_try_growth": "How first tries differed when users had less practice",
    "in_contest_intercept": "The base log odds of solving during a contest",
    "in_contest_per_difficulty": "How strongly difficulty shows in solving during a contest",
    "in_contest_slope": "How strongly skill shows in solving during a contest",
    "in_contest_growth": "How contests differed when users had less practice",
}


def calibration(people: People) -> Part | None:
    """Compare predicted and observed solve rates in bins, over an even sample of users by activity."""
    history = people.history
    if not len(history):
        return None
    by_activity = np.argsort(history.solved_counts(), kind="stable")
    users = np.sort(by_activity[evenly(len(history), max(_MOST_CELLS // len(people.catalogue), 1))])
    cells = cells_of(people, users)
    group = np.digitize(cells.predicted, _RATE_EDGES)
    pairs = np.bincount(group)
    kept = pairs >= _FEWEST_IN_BIN
    if not kept.any():
        return None
    predicted, observed = (np.bincount(group, values)[kept] / pairs[kept] for values in (cells.predicted, cells.solved))
    return {
        "users": len(users),
        "fewest": _FEWEST_IN_BIN,
        "bins": {"predicted": significant(predicted), "observed": significant(observed), "pairs": pairs[kept].tolist()},
    }


def convergence(people: People) -> Part | None:
    if not people.joint or not len(movement := people.joint.convergence.movement):
        return None
    curve = {"iteration": list(range(1, len(movement) + 1)), "movement": significant(movement)}
    return {"curve": curve, "tolerance": TOLERANCE}


def parameters(people: People) -> list[Part]:
    draws, at_prior = people.posterior.shared_draws(), _at_prior(people.posterior)
    return [
        {
            "name": summary.parameter,
            "meaning": _MEANINGS.get(summary.parameter, ""),
            "atPrior": summary.parameter in at_prior,
            **dict(zip(SUMMARY_COLUMNS, significant(summary.values[0]), strict=True)),
            "density": _density(draws[summary.parameter].ravel()),
            "trace": None if people.joint else _trace(draws[summary.parameter]),
        }
        for summary in people.posterior.summaries(everything=False)
    ]


def _at_prior(posterior: Posterior) -> set[str]:
    """Name the parameters of which the data say less than the prior does, so that its variance is not even halved.

    Under `joint` only the sds have a prior that matters: the log of each has the precision 4 * GUESS_WEIGHT.
    """
    draws = posterior.shared_draws()
    if not isinstance(posterior, FixedPosterior):
        sds = [name for name in draws if name.endswith("_scale")]
        return {name for name in sds if np.log(draws[name]).var() > 1 / (8 * GUESS_WEIGHT)}
    model, counts = posterior.model, count_solves(posterior.label, History.empty())
    priors = PUBLISHED_PRIORS[model] if posterior.published_priors else default_priors(model, counts)
    learned = [(name, prior) for name, prior in zip(shared_names(model), priors.shared, strict=True) if name in draws]
    return {name for name, prior in learned if _fills_prior(prior, draws[name], name)}


def _fills_prior(prior: Prior, draws: Floats, name: str) -> bool:
    """Whether the draws fill much of the prior.

    A Cauchy prior has no variance, so each draw becomes the normal score of its rank in the prior. The prior's own
    scores have variance 1. Draws far out in a tail, where the data have overruled it, have scores close together.
    """
    values = 1 / draws if name == "noise" else draws  # the prior is on the steepness
    is_positive = name != "skill_location"
    if prior.family == Family.NORMAL:
        return bool(np.var(np.log(values) if is_positive else values) > prior.width**2 / 2)
    above = cauchy(prior.centre, prior.width).sf
    return bool(ndtri(above(values) / (above(0) if is_positive else 1)).var() > 1 / 2)


def _density(draws: Floats) -> Part | None:
    """Estimate the density of the draws. A parameter that was set, and not learned, has none."""
    low, high = np.quantile(draws, [0.002, 0.998])
    if low == high:
        return None
    grid = np.linspace(low, high, 60)
    return {"x": significant(grid, 6), "density": significant(gaussian_kde(draws)(grid))}


def _trace(draws: Floats) -> Part:
    kept = evenly(draws.shape[1], _TRACE_DRAWS)
    return {"of": draws.shape[1], "draws": kept.tolist(), "chains": [significant(chain[kept], 5) for chain in draws]}
