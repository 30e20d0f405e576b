"""Fitting the joint model to a whole data set, in time and memory that grow with its size alone.

1. The problems are fitted together with the users who touched the most of them: on a small judge, everyone.
2. If some were left out, the users' population is fitted again on an even sample of all of them.
3. The tracker learns its coefficients, and rates every user against the problems, exactly as it would a newcomer.
"""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from ojskill.data import Catalogue, Dataset, History, Ints
from ojskill.errors import ConvergenceError, InputError
from ojskill.model.joint.bank import Bank
from ojskill.model.joint.blocks import Blocks
from ojskill.model.joint.evidence import Layout, shows_failures
from ojskill.model.joint.inference import JointFit
from ojskill.model.joint.posterior import JointPosterior
from ojskill.model.joint.response import linear_response
from ojskill.model.joint.scale import ELO_ORIGIN, ELO_SLOPE, Scale, plausible
from ojskill.model.joint.shared import shared_draws
from ojskill.model.joint.terms import DIFFICULTY
from ojskill.model.tracker import Teacher
from ojskill.progress import Progress, silent

# Stage 1 takes this many cells, or so many for each problem if that is more.
_FEWEST_CELLS, _CELLS_PER_PROBLEM = 6_000_000, 2400
_POPULATION_SAMPLE = 2000
_WIDE_TASTE = 2.0


def fit(data: Dataset, *, seed: int = 0, progress: Progress = silent) -> JointPosterior:
    catalogue, history = data.catalogue, data.history
    if not history.solved.any():
        raise InputError("Nobody solved anything in these data, so there is nothing to fit.")
    layout = Layout.of(data)
    stage = "Fitting the problems"
    progress(stage, None)
    core = _most_informative(history, layout)
    labels = plausible(catalogue.label)
    joint = JointFit(history.select(core), layout, labels, seed)
    movement = joint.run(lambda share: progress(stage, share))
    if joint.population.is_steepest:
        # A solve is a product of two curves, which can swap roles: where users stop trying at some level, chance
        # may have taken on that sharp edge. Wide tastes let trying take it instead.
        other = JointFit(history.select(core), layout, labels, seed, taste_scale=_WIDE_TASTE)
        with suppress(ConvergenceError):
            other_movement = other.run(lambda share: progress(f"{stage} from another start", share))
            if not other.population.is_steepest:
                joint, movement = other, other_movement

    progress("Measuring the uncertainty", None)
    rng = np.random.default_rng(seed)
    widening = linear_response(joint, rng)

    users, sample = joint.users, core
    if len(core) < len(history):
        sample = _even_sample(history)
        users = joint.population_of(history.select(sample), seed, partial(progress, "Fitting the population"))

    problems = joint.problems[layout.place].rounded()
    scale = joint.labels.scale() if joint.labels else _unlearned_scale(problems, catalogue)
    failures = shows_failures(history)
    bank = Bank(layout, problems, joint.population, users.population, joint.coefficients, failures, scale, widening)
    shared = shared_draws(joint, users.blocks, users.population, scale, rng)

    progress("Rating the users", None)
    posterior = JointPosterior.taught(bank, data, Teacher(sample, bank.lasting_skill(users.blocks)))
    return replace(posterior, shared=shared, movement=movement)


def _most_informative(history: History, layout: Layout) -> Ints:
    touched = np.diff(history.start)
    ranked = np.argsort(-touched, kind="stable")
    # A touched pair brings a few contest cells with it, and each costs as much as several loose ones.
    cells = np.cumsum((layout.loose_counts(history) + 3 * touched)[ranked])
    return np.sort(ranked[: max(1, np.searchsorted(cells, max(_FEWEST_CELLS, _CELLS_PER_PROBLEM * len(layout.order))))])


def _even_sample(history: History) -> Ints:
    """Users at even steps from the least to the most active."""
    ranked = np.argsort(np.diff(history.start), kind="stable")
    return np.unique(ranked[((np.arange(_POPULATION_SAMPLE) + 0.5) / _POPULATION_SAMPLE * len(ranked)).astype(int)])


def _unlearned_scale(problems: Blocks, catalogue: Catalogue) -> Scale:
    """Elo's slope. Equal labels pin their problems' mean difficulty; with none, the mean of all is 1500."""
    labelled, difficulty = ~np.isnan(catalogue.label), problems.mean[:, DIFFICULTY]
    if labelled.any():
        return Scale.linear(difficulty[labelled].mean(), catalogue.label[labelled][0], ELO_SLOPE)
    return Scale.linear(difficulty.mean(), ELO_ORIGIN, ELO_SLOPE)
