"""Learning the weight of each signal, by forecasting the end of a log from the rest of it."""

from itertools import chain

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from ojskill.data import Catalogue, Floats, History
from ojskill.model.parallel import in_parallel
from ojskill.model.uptake.estimate import estimate_traits
from ojskill.model.uptake.signals import Signal, UserHistory, signals

# Prior mean, lowest and highest weight. The means are round values near those that AOJ's and Codeforces'
# logs give. The signs are fixed so that a signal that is named as a reason did raise the score.
# Ids and contests never drop out, as they are the only links that problems newer than a fit have.
_PRIOR = {
    Signal.POPULAR: (0.1, -np.inf, np.inf),
    Signal.POPULAR_LATELY: (0.4, -np.inf, np.inf),
    Signal.POPULAR_NOW: (0.1, -np.inf, np.inf),
    Signal.AGE: (0.0, -np.inf, np.inf),
    Signal.IN_A_CONTEST: (0.0, -np.inf, np.inf),
    Signal.POPULARITY_GAP: (-0.2, -np.inf, 0),
    Signal.MISSED: (0.3, -np.inf, np.inf),
    Signal.TRIED: (0.5, 0, np.inf),
    Signal.UNSEEN: (1.0, 0, np.inf),  # stays at its prior: a log holds no solves of unseen problems
    Signal.SAME_SOLVERS: (3.0, 0, np.inf),
    Signal.SOLVED_AFTER: (0.5, 0, np.inf),
    Signal.LATER_ID: (0.2, 0.05, np.inf),
    Signal.SAME_CONTEST: (0.2, 0.05, np.inf),
}
_PRIOR_SD = 0.3  # about the size of most weights

# Shares of the solves. A single cut would learn one season, such as the weeks before a yearly contest.
_HELD_OUT = (0.08, 0.16)
_NEXT_SOLVES = 20  # two lists of picks
_FULL_WORTH = 30  # solves after the cut, at which a user counts as a whole observation

# Budgets, which keep the learning to a second or two.
_MOST_USERS = 1000  # at each cut
_MOST_CELLS = 10_000_000  # those users times problems
_RIVALS = 200  # unsolved problems that stand for all


def learn_weights(catalogue: Catalogue, history: History, rng: np.random.Generator) -> Floats:
    """Find the posterior mode of w in the multinomial logit

        P(a next solve of user i is j) = exp(w . x[i, j]) / sum over unsolved k of exp(w . x[i, k])

    where the signals x come from the log before a cut, and the solves from after it.
    One user's solves are far from independent, so they count as one observation at most, and as less
    with under 30 solves after the cut or 60 before it. That keeps a class of beginners, who all
    do the same homework, from setting the weights.
    """
    prior, low, high = np.array([_PRIOR[signal] for signal in Signal]).T
    cuts = zip(_HELD_OUT, rng.spawn(len(_HELD_OUT)), strict=True)
    examples = list(chain(*in_parallel(lambda cut: _examples(catalogue, history, prior, *cut), cuts)))
    if not examples:
        return np.asarray(prior)
    chosen, rivals, offset, worth = map(np.array, zip(*examples, strict=True))

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits = rivals @ weights + offset
        total = logsumexp(logits, axis=1)
        expected = (np.exp(logits - total[:, None])[:, None] @ rivals)[:, 0]
        z = (weights - prior) / _PRIOR_SD
        return worth @ (total - chosen @ weights) + z @ z / 2, worth @ (expected - chosen) + z / _PRIOR_SD

    return minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=list(zip(low, high, strict=True))).x


def _examples(
    catalogue: Catalogue, history: History, prior: Floats, held_out: float, rng: np.random.Generator
) -> list[tuple[Floats, Floats, Floats, float]]:
    """Build an example for each sampled user, by cutting off the last `held_out` share of the log's solves.

    An example holds the mean signals of the user's next solves, the signals of a sample of unsolved problems, the log
    importance weights of that sample, and the weight of the user.
    """
    times = history.solve_time[~np.isnan(history.solve_time)]
    if not len(times):
        return []
    cut = float(np.quantile(times, 1 - held_out, method="lower"))
    traits = estimate_traits(catalogue, history, until=cut)
    future = history.first_solves((history.solve_time > cut) & (traits.observed[history.problem] == 1))
    returning = np.intersect1d(history.user[history.solved & ~(history.solve_time > cut)], future.user)
    chosen = rng.permutation(returning)[: min(_MOST_USERS, _MOST_CELLS // len(catalogue))]
    in_order = np.sort(chosen)
    past = history.select(in_order).until(cut)  # the past of a whole judge would take too much memory

    examples = []
    for user in chosen:
        own, later = UserHistory.of(past, int(np.searchsorted(in_order, user))), future.entries(user)
        values = signals(traits, own).T.astype(float)
        time = future.solve_time[later]
        solved_next = future.problem[later][time <= np.sort(time)[:_NEXT_SOLVES][-1]]
        unsolved = traits.observed == 1
        unsolved[own.solved] = False
        # Flatter than the prior's own forecast, so that it covers whatever the weights turn out to be.
        proposal = softmax(np.where(unsolved, 0.7 * (values @ prior), -np.inf))
        # Evenly spaced quantiles leave out no problem whose share is above 1 / _RIVALS.
        rivals = np.searchsorted(np.cumsum(proposal), (np.arange(_RIVALS) + rng.uniform(0.01, 0.99)) / _RIVALS)
        worth = min(len(time), len(own.solved) / 2, _FULL_WORTH) / _FULL_WORTH
        examples.append((values[solved_next].mean(axis=0), values[rivals], -np.log(proposal[rivals]), worth))
    return examples
