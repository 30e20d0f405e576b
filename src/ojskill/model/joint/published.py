"""A bank for a judge that publishes difficulties and their slope, but whose log nobody has fitted."""

from dataclasses import replace

import numpy as np

from ojskill.data import Catalogue
from ojskill.model.joint.bank import Bank
from ojskill.model.joint.blocks import Blocks, Widening
from ojskill.model.joint.evidence import Layout
from ojskill.model.joint.population import COEFFICIENT_GUESS, Population
from ojskill.model.joint.posterior import JointPosterior
from ojskill.model.joint.scale import Scale
from ojskill.model.joint.terms import PROBLEM_TERMS, SKILL
from ojskill.model.tracker.forecasts import LabelLine
from ojskill.model.tracker.model import Coefficients

_LABEL_NOISE = 0.5  # logits; what the fit of Codeforces finds for its official ratings


def posterior_of_labels(catalogue: Catalogue, slope: float) -> JointPosterior:
    """Every problem must have a label. Skills are taken to spread as widely as the labels do.

    The published `slope` is that of solves during contests, which are steeper than the chance in practice.
    """
    slope /= Coefficients().contest_slope
    scale = Scale.linear(0.0, float(np.median(catalogue.label)), slope, _LABEL_NOISE)
    users = Population.guess_users()
    spreads = users.scale.copy()
    spreads[SKILL] = max(spreads[SKILL], slope * catalogue.label.std())
    nowhere = np.zeros(0, dtype=np.int64)
    empty = Bank(
        Layout(nowhere, np.zeros(0), np.zeros(0), np.zeros(0), nowhere),
        Blocks(np.zeros((0, PROBLEM_TERMS)), np.zeros((0, PROBLEM_TERMS, PROBLEM_TERMS))),
        Population.guess_problems(),
        Population(users.mean, spreads),
        COEFFICIENT_GUESS,
        shows_failures=True,
        scale=scale,
        widening=Widening(),
    )
    bank = empty.extended(nowhere, catalogue)
    has_contests = not np.isnan(bank.layout.contests.opens).all()
    return JointPosterior(bank, replace(bank.untaught_tracker(), label_line=LabelLine() if has_contests else None))
