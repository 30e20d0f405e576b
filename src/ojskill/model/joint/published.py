"""A bank for a judge that publishes difficulties and their slope, but whose log nobody has fitted."""

from dataclasses import replace

import numpy as np

from ojskill.data import Catalogue, Dataset, History
from ojskill.model.joint.bank import Bank
from ojskill.model.joint.layout import Layout
from ojskill.model.joint.model import PROBLEM_TERMS, SHARED_TERMS, USER_TERMS
from ojskill.model.joint.posterior import JointPosterior
from ojskill.model.joint.scale import Scale
from ojskill.model.tracker import Normal
from ojskill.model.tracker.forecasts import LabelLine
from ojskill.model.tracker.model import Coefficients

_LABEL_NOISE = 0.5  # logits; what the fit of Codeforces finds for its official ratings


def posterior_of_labels(catalogue: Catalogue, slope: float) -> JointPosterior:
    """Every problem must have a label. Skills are taken to spread as widely as the labels do.

    The published `slope` is that of solves during contests, which are steeper than the chance in practice.
    """
    slope /= Coefficients().contest_slope
    scale = Scale.linear(0.0, float(np.median(catalogue.label)), slope, _LABEL_NOISE)
    sds = {term.name: term.guess for term in (*USER_TERMS, *PROBLEM_TERMS)}
    sds["skill"] = max(sds["skill"], slope * catalogue.label.std())
    nowhere, nothing = np.zeros(0, dtype=np.int64), Normal(np.zeros(0), np.zeros(0))
    empty = Bank(
        Layout.of(Dataset(Catalogue.of(catalogue.ids[:0]), History.empty())),
        {term.name: nothing for term in PROBLEM_TERMS},
        {name: mean for name, (mean, _) in SHARED_TERMS.items()},
        sds,
        mean_skill=0.0,
        scale=scale,
        label_used=np.zeros(0, dtype=bool),
        shows_failures=True,
    )
    bank = empty.extended(nowhere, Dataset(catalogue, History.empty()))
    has_contests = not np.isnan(bank.layout.contests.opens).all()
    return JointPosterior(bank, replace(bank.untaught_tracker(), label_line=LabelLine() if has_contests else None))
