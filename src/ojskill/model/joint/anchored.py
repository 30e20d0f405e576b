"""Fitting a log with an earlier fit as the prior.

The scale, the populations and the shared terms stay as they were, and each problem starts from its earlier posterior.
What the earlier fit already saw must not move a problem again. It still tells what its user is like, so it is kept,
and pointed at a pinned copy of the problem.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import sparse

from ojskill.data import Bools, Dataset, Floats, History, Ints
from ojskill.model.joint import labels, neighbours, start
from ojskill.model.joint.bank import Bank
from ojskill.model.joint.convergence import Convergence
from ojskill.model.joint.fitting import STAGE, by_name, sample_of
from ojskill.model.joint.inference import Approximation, Side
from ojskill.model.joint.layout import touch_matrix
from ojskill.model.joint.likelihood import NAMES, PROBLEMS, SHARED, USERS, Likelihood
from ojskill.model.joint.observations import observe
from ojskill.model.joint.priors import PINNED, SHARED_MEANS, SHARED_SDS, Belief, Given
from ojskill.model.normal import Normal
from ojskill.progress import Progress


def fit(
    data: Dataset, earlier: Bank, before: History, positions: Ints, seed: int, progress: Progress
) -> tuple[Bank, Convergence]:
    """The data's catalogue holds the earlier problems at `positions`. `before` is the earlier fit's history."""
    progress(STAGE, None)
    bank, history, label = earlier.extended(positions, data), data.history, data.catalogue.label
    is_new = np.ones(len(label), dtype=bool)
    is_new[positions] = False
    seen, seen_until = _seen(history, before, positions, earlier.seen_until)
    seen &= ~is_new[history.problem]

    active = np.unique(history.user[~seen])
    users = active[sample_of(history.select(active), len(label))[0]]
    late = ~np.isnan(label + bank.scale.label_noise) & ~bank.label_used & ~labels.typos(label, bank.difficulty.mean)
    reading, precision = np.where(late, bank.scale.to_logits(label), 0), np.where(late, bank.scale.label_noise**-2, 0)
    variance = bank.difficulty.variance / (1 + bank.difficulty.variance * precision)
    difficulty = Normal(bank.difficulty.mean + variance * precision * (reading - bank.difficulty.mean), variance)
    bank = replace(bank, problems={**bank.problems, "difficulty": difficulty}, label_used=bank.label_used | late)

    convergence = Convergence()
    if len(users):
        some = replace(data, history=history.select(users))
        bank, convergence = _updated(bank, some, history.keep(seen).select(users), is_new, seed, progress)
    return replace(bank, seen_until=seen_until), convergence


def _seen(history: History, before: History, positions: Ints, seen_until: float) -> tuple[Bools, float]:
    """The entries that the earlier fit has, or may have, seen as they now stand; and the new fit's `seen_until`."""

    def latest(log: History) -> Floats:
        """Of a log that a fit no longer holds, an entry without a time may be as old as any."""
        return np.nan_to_num(np.fmax(log.first_time, log.solve_time), nan=0.0)

    user = np.array([history.index.get(name.casefold(), -1) for name in before.users], dtype=np.int64)
    entry = history.find(user[before.user], positions[before.problem])
    kept, seen = entry >= 0, latest(history) <= seen_until
    seen[entry[kept][history.solved[entry[kept]] == before.solved[kept]]] = True
    return seen, float(latest(before)[~kept].max(initial=seen_until))


def _updated(
    bank: Bank, data: Dataset, seen: History, is_new: Bools, seed: int, progress: Progress
) -> tuple[Bank, Convergence]:
    """`seen` is the part of the data's history that the bank rests on."""
    history, size, rng = data.history, len(is_new), np.random.default_rng(seed)
    layout, near = neighbours.find(bank.layout, history)
    bank = replace(bank, layout=layout)
    now, before = (touch_matrix(part, size) for part in (history, seen))
    changed = sparse.csr_array((now > before) + (bank.layout.near(now) > bank.layout.near(before)))
    is_stranger, observed = np.diff(seen.start) == 0, []
    for kind in observe(history, layout, near, data.catalogue.logged_from):
        if not len(kind.user):
            continue
        fresh = is_stranger[kind.user] | is_new[kind.problem] | changed[kind.user, kind.problem]
        # The pinned copies are numbered after the problems.
        observed.append(kind._replace(problem=np.where(fresh, kind.problem, size + kind.problem)))

    # Only problems with observations take part, so that the others stay exactly as they were.
    blocks = np.unique(np.concatenate([np.zeros(1, dtype=int), *(kind.problem for kind in observed)]))
    observed = [kind._replace(problem=np.searchsorted(blocks, kind.problem)) for kind in observed]
    prior = _earlier_belief(bank, blocks % size, pinned=blocks >= size)
    sides = [
        Side(start.user_start(history, bank.difficulty.mean), _population(bank)),
        Side(prior.mean, Given(prior)),
        _shared(bank),
    ]
    fitted = Approximation(
        Likelihood.of(observed, rng), sides, rng, Normal(np.zeros(len(blocks)), np.full(len(blocks), np.inf))
    )
    convergence = fitted.run(partial(progress, STAGE))

    problems, moved = {}, blocks < size
    for name, found in by_name(fitted, PROBLEMS).items():
        problems[name] = whole = Normal(*map(np.copy, bank.problems[name]))
        whole.mean[blocks[moved]], whole.variance[blocks[moved]] = found.at(np.flatnonzero(moved))
    # What the new evidence adds is too sure of itself by the same factor as the earlier fit's was.
    prior_variance, (mean, variance) = bank.difficulty.variance, problems["difficulty"]
    problems["difficulty"] = Normal(mean, variance / (1 - (1 - 1 / bank.widening) * (1 - variance / prior_variance)))
    ties = bank.ties.copy()
    ties[blocks[moved]] = sides[PROBLEMS].ties[moved]
    return replace(bank, problems=problems, ties=ties), convergence


def _earlier_belief(bank: Bank, problems: Ints, *, pinned: Bools) -> Belief:
    """The ties matter. A popular problem's solve rate is known far better than its fame or its difficulty alone."""
    mean, variance = np.array([bank.problems[name] for name in NAMES[PROBLEMS]]).transpose(1, 2, 0)[:, problems]
    root = np.linalg.inv(np.sqrt(np.where(pinned[:, None], PINNED, variance))[..., None] * bank.ties[problems])
    return Belief(mean, root.mT @ root)


def _population(bank: Bank) -> Given:
    names = np.array(NAMES[USERS])
    sds = np.array([bank.sds[name] for name in names])
    return Given(Belief.independent(bank.mean_skill * (names == "skill"), sds**2))


def _shared(bank: Bank) -> Side:
    """Terms that the earlier log had no use for, such as those of contests, are still at their prior, and are free."""
    values: Floats = np.array([[bank.coefficients[name] for name in NAMES[SHARED]]])
    unused = np.isclose(values, SHARED_MEANS, rtol=0, atol=1e-9)
    return Side(values, Given(Belief.independent(values, np.where(unused, SHARED_SDS**2, PINNED))))
