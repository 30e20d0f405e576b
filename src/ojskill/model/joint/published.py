"""A bank for a judge that publishes difficulties and their slope, but whose log nobody has fitted."""

import numpy as np

from ojskill.data import Catalogue
from ojskill.model.joint.blocks import Blocks, Widening
from ojskill.model.joint.evidence import Layout
from ojskill.model.joint.population import COEFFICIENT_GUESS, Population
from ojskill.model.joint.posterior import Bank
from ojskill.model.joint.scale import Scale
from ojskill.model.joint.terms import PROBLEM_TERMS, SKILL

_LABEL_NOISE = 0.5  # logits; what the fit of Codeforces finds for its official ratings


def bank_of_labels(catalogue: Catalogue, slope: float) -> Bank:
    """Every problem must have a label. Skills are taken to spread as widely as the labels do."""
    scale = Scale.linear(0.0, float(np.median(catalogue.label)), slope, _LABEL_NOISE)
    users = Population.guess_users()
    spreads = users.scale.copy()
    spreads[SKILL] = max(spreads[SKILL], slope * catalogue.label.std())
    nowhere = np.zeros(0, dtype=np.int64)
    empty = Bank(
        Layout(nowhere, np.zeros(0), np.zeros(0)),
        Blocks(np.zeros((0, PROBLEM_TERMS)), np.zeros((0, PROBLEM_TERMS, PROBLEM_TERMS))),
        Population.guess_problems(),
        Population(users.mean, spreads),
        COEFFICIENT_GUESS,
        scale,
        Widening(),
    )
    return empty.extended(nowhere, catalogue)
