"""Fitting the joint model to a data set."""

from collections.abc import Collection
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import optimize

from ojskill.common.progress import Progress, silent
from ojskill.data import Catalogue, Dataset, Floats, History, Ints
from ojskill.model.joint import courses, labels, model, neighbours, start
from ojskill.model.joint.calibration import Calibration
from ojskill.model.joint.convergence import Convergence
from ojskill.model.joint.inference import Approximation, Facet
from ojskill.model.joint.layout import Layout
from ojskill.model.joint.likelihood import NAMES, PROBLEMS, SHARED, USERS, Likelihood, terms_used
from ojskill.model.joint.linkage import variance_between_groups
from ojskill.model.joint.observations import observe
from ojskill.model.joint.priors import PINNED, SHARED_MEANS, SHARED_SDS, FixedPrior, LearnedPrior, MultivariateNormal
from ojskill.model.joint.response import linear_response
from ojskill.model.joint.scale import ELO_ORIGIN, ELO_SLOPE, LabelModel, Scale
from ojskill.model.joint.shared import shared_draws
from ojskill.model.joint.terms import PROBLEM_TERMS, USER_TERMS, Term
from ojskill.model.normal import Normal

# A large judge is fitted on a sample of users with so many entries, or so many for each problem if that is more.
# On all of AOJ, held-out labels are recovered better up to this size, and little better beyond it.
_FEWEST_ENTRIES, _ENTRIES_PER_PROBLEM = 300_000, 80

STAGE = "Fitting the problems"


class JointFit(NamedTuple):
    """What is kept of a fit. The observations are dropped, so that they take no memory while users are rated."""

    calibration: Calibration
    users: Ints  # the positions, in order, of the users who were fitted
    terms: dict[str, Normal]  # of those users; `skill` is one level for a whole history
    shared: dict[str, Floats]
    convergence: Convergence
    notes: list[str]


def fit(data: Dataset, *, course: bool | None = None, seed: int = 0, progress: Progress = silent) -> JointFit:
    """`course` says whether everyone was set every problem. With None, the log must show it."""
    progress(STAGE, None)
    catalogue, rng = data.catalogue, np.random.default_rng(seed)
    sample, share = sample_of(data.history, len(catalogue))
    history = data.history.select(sample)
    reading, layout = courses.reading_of(data, course), Layout.of(data)
    waiting = np.zeros(len(catalogue), dtype=bool)
    if is_course := reading.is_course:
        layout, waiting = courses.set_for_all(layout, history), courses.not_handed_out(history, len(catalogue))
    layout, near = neighbours.find(layout, history)
    rough = start.rough_difficulty(history, layout)
    used, notes = labels.screened(catalogue, rough, history.solver_counts(len(catalogue)))
    notes += courses.notes(reading, catalogue, waiting)

    observed, without = observe(history, layout, near, catalogue.logged_from), courses.CHOICE_TERMS if is_course else ()
    prior_difficulty = np.zeros(len(catalogue)) if is_course else model.prior_difficulty(observed[0], layout.standalone)
    facets = starting_facets(history, rough, prior_difficulty, without)
    no_labels = Normal(np.zeros(len(catalogue)), np.full(len(catalogue), np.inf))
    label_model = LabelModel.guess(catalogue.label, used, PROBLEM_TERMS[0].guess)
    fitted = Approximation(Likelihood.of(observed, rng), facets, rng, no_labels, label_model)
    convergence = fitted.run(partial(progress, STAGE))

    progress("Measuring the uncertainty", None)
    users, problems = by_name(fitted, USERS), by_name(fitted, PROBLEMS)
    spreads = np.append(facets[USERS].spread, facets[PROBLEMS].spread)
    sds = dict(zip(NAMES[USERS] + NAMES[PROBLEMS], spreads.tolist(), strict=True))
    widening, shift_variance = linear_response(fitted)
    apart = variance_between_groups(history, len(catalogue), sds)
    variance = np.minimum(widening * fitted.difficulty.variance + apart, sds["difficulty"] ** 2)
    # Rounded, so that the error of the sums cannot put problems with the same outcomes in an order.
    problems["difficulty"] = courses.widened(Normal(fitted.difficulty.mean.round(3), variance), waiting)
    # The sample holds more than its share of active users, and a new account is like any user.
    mean_skill = float(np.average(users["skill"].mean, weights=1 / share))
    calibration = Calibration(
        layout,
        problems,
        facets[PROBLEMS].correlation_root,
        dict(zip(NAMES[SHARED], map(float, facets[SHARED].mean[0]), strict=True)),
        sds,
        mean_skill,
        fitted.labels.scale() if fitted.labels else _unlearned_scale(fitted.difficulty.mean, catalogue),
        used & (fitted.labels is not None),
        shift_variance + float(apart[history.problem].mean()),
        widening,
        reading=reading,
    )
    in_use = {NAMES[facet][column] for kind in observed for facet, column in terms_used(kind.outcomes)}
    shared = shared_draws(fitted, calibration, in_use.difference(without), rng)
    return JointFit(calibration, sample, users, shared, convergence, notes)


def starting_facets(
    history: History, rough: Floats, prior_difficulty: Floats, without: Collection[str] = ()
) -> list[Facet]:
    """Give the users, the problems and the judge their starts and priors. The terms in `without` are held at zero."""
    users, problems = (
        [Term(term.name, PINNED**0.5, learned=False) if term.name in without else term for term in terms]
        for terms in (USER_TERMS, PROBLEM_TERMS)
    )
    centre = np.outer(prior_difficulty, np.array(NAMES[PROBLEMS]) == "difficulty")
    pinned = np.isin(NAMES[SHARED], list(without))
    shared = MultivariateNormal.independent(SHARED_MEANS * ~pinned, np.where(pinned, PINNED, SHARED_SDS**2))
    return [
        Facet(start.user_start(history, rough), LearnedPrior(users)),
        Facet(start.problem_start(history, rough), LearnedPrior(problems, centre)),
        Facet(shared.mean[None], FixedPrior(shared)),
    ]


def by_name(fitted: Approximation, facet: int) -> dict[str, Normal]:
    mean, variance = fitted.facets[facet].marginals
    return dict(zip(NAMES[facet], map(Normal, mean.T, variance.T), strict=True))


def sample_of(history: History, problems: int) -> tuple[Ints, Floats]:
    """Choose the users to fit, and return them with each one's probability of inclusion.

    That probability grows with a user's entries, up to 1. So rare problems keep their solvers, and first lessons still
    have beginners. The sample is systematic, so no seed changes it.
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


def _unlearned_scale(difficulty: Floats, catalogue: Catalogue) -> Scale:
    """Give a scale with Elo's slope, for a log without two different labels.

    If there are labels, they fix their problems' mean difficulty. Otherwise the mean of all problems is 1500.
    """
    labelled = ~np.isnan(catalogue.label)
    if labelled.any():
        return Scale.linear(difficulty[labelled].mean(), float(np.median(catalogue.label[labelled])), ELO_SLOPE)
    return Scale.linear(difficulty.mean(), ELO_ORIGIN, ELO_SLOPE)
