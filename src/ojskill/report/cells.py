"""What the fit predicts of a user's own problems, beside what happened."""

from dataclasses import dataclass, replace

import numpy as np

from ojskill.data import Bools, Floats, History, Ints
from ojskill.fitted import Fitted
from ojskill.model.joint.blocks import Blocks
from ojskill.model.joint.evidence import NO_CONTEST, gather
from ojskill.model.joint.posterior import JointPosterior
from ojskill.report.numbers import evenly

_MADE_UP_USERS = 1000


@dataclass(frozen=True)
class Cells:
    """An entry for each pair of a user and a problem that counts for them."""

    row: Ints  # of the user, among those asked about
    problem: Ints
    solved: Bools
    chance: Floats
    try_rate: Floats

    @property
    def predicted(self) -> Floats:
        return self.chance * self.try_rate


def cells_of(fitted: Fitted, users: Ints) -> Cells:
    """The positions of `users` must be increasing."""
    history = fitted.data.history.select(users)
    counts = _counted(fitted, history)
    solved = np.zeros_like(counts)
    solved[history.user, history.problem] = history.solved
    row, problem = np.nonzero(counts)
    return Cells(row, problem, solved[counts], *fitted.posterior.predict(users[row], problem))


def population_try_rates(fitted: Fitted, posterior: JointPosterior) -> Floats:
    """Try rates of users drawn from the fitted population; none if the fit has no users.

    A try rate is a mean over the problems that count for a user, and those are far from typical. So each made-up
    user takes the problems of a real one.
    """
    history, bank = fitted.data.history, posterior.bank
    if not len(history):
        return np.zeros(0)
    real = _counted(fitted, history.select(evenly(len(history), _MADE_UP_USERS)))
    row, problem = np.nonzero(np.resize(real, (_MADE_UP_USERS, real.shape[1])))
    terms = bank.user_population.sample(_MADE_UP_USERS, np.random.default_rng(0))
    # Without contests, `predict` does not condition on a submission in each; nor does a user's own try rate.
    layout = replace(bank.layout, contest=np.full_like(bank.layout.contest, NO_CONTEST))
    exact = Blocks(terms, np.zeros((*terms.shape, terms.shape[1])))
    _, rates = replace(posterior, users=exact, bank=replace(bank, layout=layout)).predict(row, problem)
    sizes = np.bincount(row)
    return np.bincount(row, rates)[sizes > 0] / sizes[sizes > 0]


def _counted(fitted: Fitted, history: History) -> Bools:
    """Which problems count for whom, as (user, problem).

    Under `joint`, a problem counts if it was there by the user's last submission, or is in a contest that they
    opened. Under the other models, it counts if it has a label.
    """
    if not isinstance(fitted.posterior, JointPosterior):
        return np.tile(~np.isnan(fitted.data.catalogue.label), (len(history), 1))
    layout = fitted.posterior.bank.layout
    evidence = gather(history, layout)
    counts = np.zeros((len(history), len(layout.order)), dtype=bool)
    owners = np.repeat(np.arange(len(history)), np.diff(evidence.span_start))
    for owner, (first, last) in zip(owners, evidence.spans, strict=True):
        counts[owner, layout.order[first:last]] = True
    return counts
