"""Learning the weight of each signal, by forecasting what users solved on some days from what they had done before."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from ojskill.common.constants import DAY
from ojskill.data import Bools, Floats, History, pair_keys
from ojskill.model.uptake.signals import PRIOR_WEIGHTS, Past, Scene, Signal

_PRIOR_SD = 0.3  # about the size of most weights
_NEXT_SOLVES, _MONTH = 20, 30 * DAY  # the forecast is of two lists' worth of solves, made within a month

# Budgets, which keep the learning to a second or two.
_MOST_EXAMPLES = 1500
_MOST_CELLS = 10_000_000  # examples times problems
_RIVALS = 200  # unsolved problems that stand for all


class Example(NamedTuple):
    """One user at the start of a day on which they solved something."""

    chosen: Floats  # the mean signals of their next solves
    rivals: Floats  # the signals of a sample of the unsolved problems
    offset: Floats  # the log importance weights of that sample
    worth: float  # as a share of one observation


def learn_weights(examples: list[Example]) -> Floats:
    """Find the posterior mode of w in the multinomial logit

        P(a next solve of user i is j) = exp(w . x[i, j]) / sum over unsolved k of exp(w . x[i, k])

    Likeness to a user's solves may not count against a problem, and nor may an earlier try.
    """
    if not examples:
        return PRIOR_WEIGHTS
    chosen, rivals, offset, worth = (np.array(column, dtype=float) for column in zip(*examples, strict=True))

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits = rivals @ weights + offset
        total = logsumexp(logits, axis=1)
        expected = (np.exp(logits - total[:, None])[:, None] @ rivals)[:, 0]
        z = (weights - PRIOR_WEIGHTS) / _PRIOR_SD
        return worth @ (total - chosen @ weights) + z @ z / 2, worth @ (expected - chosen) + z / _PRIOR_SD

    bounds = [(0 if Signal.TRIED <= signal < Signal.ABOVE_REACH else None, None) for signal in Signal]
    return minimize(loss, PRIOR_WEIGHTS, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-7).x


def examples(scene: Scene, history: History, since: float, known: Bools) -> list[Example]:
    """Draw days after `since`, and build an example of each from the `known` problems that were out by then.

    One user's solves in one month are far from independent, so they give one example at most. It counts as less than
    a whole observation if under twenty solves followed.
    """
    rng, found = np.random.default_rng(0), []
    solves = rng.permutation(np.flatnonzero(history.solve_time > since))
    months = pair_keys(history.user[solves], (history.solve_time[solves] // _MONTH).astype(np.uint32))
    firsts = np.sort(np.unique(months, return_index=True)[1])  # so a busy month is the likelier to be drawn
    for solve in solves[firsts[: min(_MOST_EXAMPLES, _MOST_CELLS // len(known))]]:
        user, now = int(history.user[solve]), max(float(history.solve_time[solve]) // DAY * DAY - 1, since)
        own, entries = Past.of(history, user, now, scene.ends), history.entries(user)
        unsolved = known & ~(scene.traits.released > now // DAY)
        unsolved[own.solved] = False
        problem, time = history.problem[entries], history.solve_time[entries]
        if not (later := (time > now) & (time < now + _MONTH) & unsolved[problem]).any():
            continue
        solved_next = problem[later & (time <= np.sort(time[later])[:_NEXT_SOLVES][-1])]
        values = scene.signals(own, now)
        # Flatter than the prior's own forecast, so that it covers whatever the weights turn out to be.
        proposal = softmax(np.where(unsolved, (0.7 * PRIOR_WEIGHTS).astype(np.float32) @ values, -np.inf))
        # Evenly spaced quantiles leave out no problem whose share is above 1 / _RIVALS.
        rivals = np.searchsorted(np.cumsum(proposal), (np.arange(_RIVALS) + rng.uniform(0.1, 0.9)) / _RIVALS)
        worth = min(len(solved_next) / _NEXT_SOLVES, 1)
        found.append(Example(values[:, solved_next].mean(axis=1), values.T[rivals], -np.log(proposal[rivals]), worth))
    return found
