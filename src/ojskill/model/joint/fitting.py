"""Fitting the joint model to a data set."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse
from scipy.sparse.csgraph import connected_components

from ojskill.data import Catalogue, Dataset, Floats, History, Ints
from ojskill.model.joint import labels, model, neighbours, start
from ojskill.model.joint.bank import Bank
from ojskill.model.joint.convergence import Convergence
from ojskill.model.joint.inference import Approximation, Side
from ojskill.model.joint.layout import Layout
from ojskill.model.joint.likelihood import NAMES, PROBLEMS, SHARED, USERS, Likelihood, terms_used
from ojskill.model.joint.observations import observe, shows_failures
from ojskill.model.joint.priors import SHARED_MEANS, SHARED_PRIOR, Learned
from ojskill.model.joint.response import linear_response
from ojskill.model.joint.scale import ELO_ORIGIN, ELO_SLOPE, LabelModel, Scale
from ojskill.model.joint.shared import shared_draws
from ojskill.model.normal import Normal
from ojskill.progress import Progress, silent

# A large judge is fitted on a sample of users with so many entries, or so many for each problem if that is more.
# On all of AOJ, held-out labels are recovered better up to this size, and little better beyond it.
_FEWEST_ENTRIES, _ENTRIES_PER_PROBLEM = 300_000, 80

STAGE = "Fitting the problems"


class JointFit(NamedTuple):
    """All that is kept of the fit, so that its observations need no room while users are rated."""

    bank: Bank
    users: Ints  # the positions, in order, of those who were fitted
    skill: Normal  # of each of those, as one level for their whole history
    shared: dict[str, Floats]
    convergence: Convergence
    notes: list[str]


def fit(data: Dataset, *, seed: int = 0, progress: Progress = silent) -> JointFit:
    progress(STAGE, None)
    catalogue, rng = data.catalogue, np.random.default_rng(seed)
    sample, share = sample_of(data.history, len(catalogue))
    history = data.history.select(sample)
    layout, near = neighbours.find(Layout.of(data), history)
    rough = start.rough_difficulty(history, layout)
    used, notes = labels.screened(catalogue, rough, history.solver_counts(len(catalogue)))

    observed = observe(history, layout, near, catalogue.logged_from)
    sides = starting_sides(history, rough, model.prior_difficulty(observed[0], layout.loose))
    no_readings = Normal(np.zeros(len(catalogue)), np.full(len(catalogue), np.inf))
    label_model = LabelModel.guess(catalogue.label, used, model.PROBLEM_TERMS[0].guess)
    fitted = Approximation(Likelihood.of(observed, rng), sides, rng, no_readings, label_model)
    convergence = fitted.run(partial(progress, STAGE))

    progress("Measuring the uncertainty", None)
    users, problems = by_name(fitted, USERS), by_name(fitted, PROBLEMS)
    sds = {
        name: float(sd) for side in (USERS, PROBLEMS) for name, sd in zip(NAMES[side], sides[side].spread, strict=True)
    }
    widening, shared_doubt = linear_response(fitted)
    apart = _doubt_between_groups(history, len(catalogue), sds)
    variance = np.minimum(widening * fitted.difficulty.variance + apart, sds["difficulty"] ** 2)
    # Rounded, so that the error of the sums cannot put problems with the same outcomes in an order.
    problems["difficulty"] = Normal(fitted.difficulty.mean.round(3), variance)
    # The sample holds more than its share of active users, and a new account is like any user.
    mean_skill = float(np.average(users["skill"].mean, weights=1 / share))
    bank = Bank(
        layout,
        problems,
        sides[PROBLEMS].ties,
        dict(zip(NAMES[SHARED], map(float, sides[SHARED].mean[0]), strict=True)),
        sds,
        mean_skill,
        fitted.labels.scale() if fitted.labels else _unlearned_scale(fitted.difficulty.mean, catalogue),
        used & (fitted.labels is not None),
        shows_failures(history),
        shared_doubt + float(apart[history.problem].mean()),
        widening,
    )
    in_use = {NAMES[side][column] for kind in observed for side, column in terms_used(kind.outcomes)}
    shared = shared_draws(fitted, bank, in_use, rng)
    return JointFit(bank, sample, users["skill"], shared, convergence, notes)


def starting_sides(history: History, rough: Floats, prior_difficulty: Floats) -> list[Side]:
    centre = np.outer(prior_difficulty, np.array(NAMES[PROBLEMS]) == "difficulty")
    return [
        Side(start.user_start(history, rough), Learned(model.USER_TERMS)),
        Side(start.problem_start(history, rough), Learned(model.PROBLEM_TERMS, centre)),
        Side(SHARED_MEANS[None], SHARED_PRIOR),
    ]


def by_name(fitted: Approximation, side: int) -> dict[str, Normal]:
    mean, variance = fitted.sides[side].blocks
    return dict(zip(NAMES[side], map(Normal, mean.T, variance.T), strict=True))


def sample_of(history: History, problems: int) -> tuple[Ints, Floats]:
    """The users to fit, and the share of such users that each stands among.

    The share grows with a user's entries, up to 1. So rare problems keep their solvers, and first lessons still have
    beginners. It is taken at even steps, with no luck in it.
    """
    entries, wanted = np.diff(history.start), max(_FEWEST_ENTRIES, _ENTRIES_PER_PROBLEM * problems)
    if entries.sum() <= wanted:
        return np.arange(len(history)), np.ones(len(history))
    surely = optimize.brentq(
        lambda count: float(entries @ np.minimum(entries / count, 1)) - wanted, 0.5, float(entries @ entries)
    )
    share, order = np.minimum(entries / surely, 1), np.argsort(-entries, kind="stable")
    chosen = np.sort(order[np.diff(np.floor(np.cumsum(share[order])), prepend=0) > 0])
    return chosen, share[chosen]


def _doubt_between_groups(history: History, problems: int, sds: dict[str, float]) -> Floats:
    """For each problem, the variance of a shift of its whole group against the others.

    Groups that share no problem are tied by the populations alone. A shift of u users and p problems has precision
    k = u / skill's sd^2 + p / difficulty's sd^2, so against the mean of all groups its variance is 1 / k - 1 / sum(k).
    """
    nodes, links = len(history) + problems, (history.user, len(history) + history.problem)
    group = connected_components(sparse.csr_array((np.ones(len(history.user)), links), (nodes, nodes)), directed=False)[
        1
    ]
    precision = np.bincount(group, np.repeat([sds["skill"] ** -2, sds["difficulty"] ** -2], [len(history), problems]))
    linked = np.bincount(group) > 1
    return np.asarray(np.where(linked, 1 / precision - 1 / precision[linked].sum(), 0)[group[len(history) :]])


def _unlearned_scale(difficulty: Floats, catalogue: Catalogue) -> Scale:
    """Elo's slope. Equal labels pin their problems' mean difficulty; with none, the mean of all is 1500."""
    labelled = ~np.isnan(catalogue.label)
    if labelled.any():
        return Scale.linear(difficulty[labelled].mean(), float(np.median(catalogue.label[labelled])), ELO_SLOPE)
    return Scale.linear(difficulty.mean(), ELO_ORIGIN, ELO_SLOPE)
