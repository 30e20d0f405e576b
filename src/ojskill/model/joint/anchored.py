"""Fitting a log with an earlier fit as the prior.

The scale, the populations and the shared terms stay as they were, and each problem starts from its earlier posterior.
An observation that the earlier fit already saw must not move its problem again, but it still tells what its user is
like. So it is kept, and attached to a copy of the problem whose terms are held fixed ("pinned").
"""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import sparse

from ojskill.common.progress import Progress
from ojskill.data import Bools, Dataset, Floats, History, Ints
from ojskill.model.joint import courses, labels, neighbours, start
from ojskill.model.joint.calibration import Calibration
from ojskill.model.joint.convergence import Convergence
from ojskill.model.joint.fitting import STAGE, by_name, sample_of
from ojskill.model.joint.inference import Approximation, Facet
from ojskill.model.joint.layout import touch_matrix
from ojskill.model.joint.likelihood import NAMES, PROBLEMS, SHARED, USERS, Likelihood
from ojskill.model.joint.observations import as_homework, observe
from ojskill.model.joint.priors import PINNED, SHARED_MEANS, SHARED_SDS, FixedPrior, MultivariateNormal
from ojskill.model.normal import Normal

_UNDATED = 0.0  # the time given to an entry without one, which may be as old as any


def fit(
    data: Dataset, earlier: Calibration, before: History, positions: Ints, seed: int, progress: Progress
) -> tuple[Calibration, Convergence]:
    """Update an earlier calibration with a log.

    The log's catalogue holds the earlier problems at `positions`. `before` is the earlier fit's history.
    """
    progress(STAGE, None)
    calibration, history, label = earlier.extended(positions, data), data.history, data.catalogue.label
    if earlier.reading.is_course:
        calibration = replace(calibration, layout=courses.set_for_all(calibration.layout, history))
    is_new = np.ones(len(label), dtype=bool)
    is_new[positions] = False
    seen, seen_until = _seen(history, before, positions, earlier.seen_until)
    seen &= ~is_new[history.problem]

    active = np.unique(history.user[~seen])
    users = active[sample_of(history.select(active), len(label))[0]]
    calibration = _with_late_labels(calibration, label)

    convergence = Convergence()
    if len(users):
        some = replace(data, history=history.select(users))
        calibration, convergence = _updated(calibration, some, history.keep(seen).select(users), is_new, seed, progress)
    return replace(calibration, seen_until=seen_until), convergence


def _with_late_labels(calibration: Calibration, label: Floats) -> Calibration:
    """Update each difficulty by its label, if the earlier fit did not use one."""
    (mean, variance), scale = calibration.difficulty, calibration.scale
    late = ~np.isnan(label + scale.label_noise) & ~calibration.label_used & ~labels.typos(label, mean)
    measured, precision = np.where(late, scale.to_logits(label), 0), np.where(late, scale.label_noise**-2, 0)
    variance = variance / (1 + variance * precision)
    difficulty = Normal(mean + variance * precision * (measured - mean), variance)
    problems = {**calibration.problems, "difficulty": difficulty}
    return replace(calibration, problems=problems, label_used=calibration.label_used | late)


def _seen(history: History, before: History, positions: Ints, seen_until: float) -> tuple[Bools, float]:
    """Return which entries the earlier fit may have seen with their present outcome, and the new `seen_until`."""

    def latest(log: History) -> Floats:
        return np.nan_to_num(np.fmax(log.first_time, log.solve_time), nan=_UNDATED)

    entry = history.find_entries_of(before, positions)
    # A row without a time is old only if such rows are all that has gone from sight. On a bank, it is new.
    kept, seen = entry >= 0, np.where(latest(history) > _UNDATED, latest(history) <= seen_until, seen_until == _UNDATED)
    seen[entry[kept][history.solved[entry[kept]] == before.solved[kept]]] = True
    return seen, float(latest(before)[~kept].max(initial=seen_until))


def _updated(
    calibration: Calibration, data: Dataset, seen: History, is_new: Bools, seed: int, progress: Progress
) -> tuple[Calibration, Convergence]:
    """Fit the problems to the new evidence. `seen` is the part of the log that the calibration already rests on."""
    history, size, rng = data.history, len(is_new), np.random.default_rng(seed)
    layout, near = neighbours.find(calibration.layout, history)
    calibration = replace(calibration, layout=layout)
    now, before = (touch_matrix(part, size) for part in (history, seen))
    changed = sparse.csr_array((now > before) + (calibration.layout.near(now) > calibration.layout.near(before)))
    # A standalone problem that nobody here touched was probably never set, which says nothing of how hard it is.
    passed_by = layout.standalone & ~is_new & (np.bincount(history.problem, minlength=size) == 0)
    is_stranger, observed = np.diff(seen.start) == 0, []
    for kind in as_homework(observe(history, layout, near, data.catalogue.logged_from), history, layout, ~is_new):
        if not len(kind.user):
            continue
        fresh = is_stranger[kind.user] | is_new[kind.problem] | changed[kind.user, kind.problem]
        fresh &= ~passed_by[kind.problem]
        # The pinned copies are numbered after the problems.
        observed.append(kind._replace(problem=np.where(fresh, kind.problem, size + kind.problem)))

    # Only problems with observations take part, so that the others stay exactly as they were.
    blocks = np.unique(np.concatenate([np.zeros(1, dtype=int), *(kind.problem for kind in observed)]))
    observed = [kind._replace(problem=np.searchsorted(blocks, kind.problem)) for kind in observed]
    prior = _earlier_posterior(calibration, blocks % size, pinned=blocks >= size)
    facets = [
        Facet(start.user_start(history, calibration.difficulty.mean), _population(calibration)),
        Facet(prior.mean, FixedPrior(prior)),
        _shared(calibration),
    ]
    fitted = Approximation(
        Likelihood.of(observed, rng), facets, rng, Normal(np.zeros(len(blocks)), np.full(len(blocks), np.inf))
    )
    convergence = fitted.run(partial(progress, STAGE))

    problems, moved = {}, blocks < size
    for name, found in by_name(fitted, PROBLEMS).items():
        problems[name] = whole = Normal(*map(np.copy, calibration.problems[name]))
        whole.mean[blocks[moved]], whole.variance[blocks[moved]] = found.at(np.flatnonzero(moved))
    # The approximation overstates the precision that the new evidence adds, by the earlier fit's factor `widening`.
    prior_variance, (mean, variance) = calibration.difficulty.variance, problems["difficulty"]
    overstated = (1 - 1 / calibration.widening) * (1 - variance / prior_variance)
    problems["difficulty"] = Normal(mean, variance / (1 - overstated))
    roots = calibration.correlation_root.copy()
    roots[blocks[moved]] = facets[PROBLEMS].correlation_root[moved]
    return replace(calibration, problems=problems, correlation_root=roots), convergence


def _earlier_posterior(calibration: Calibration, problems: Ints, *, pinned: Bools) -> MultivariateNormal:
    """Give the earlier posterior of these problems, with the correlations between their terms.

    The correlations matter, since a popular problem's solve rate is known far better than its fame or its difficulty.
    """
    mean, variance = np.array([calibration.problems[name] for name in NAMES[PROBLEMS]]).transpose(1, 2, 0)[:, problems]
    variance = np.maximum(variance, PINNED)  # a bank rounds that of a pinned term to zero
    sd = np.sqrt(np.where(pinned[:, None], PINNED, variance))
    root = np.linalg.inv(sd[..., None] * calibration.correlation_root[problems])
    return MultivariateNormal(mean, root.mT @ root)


def _population(calibration: Calibration) -> FixedPrior:
    names = np.array(NAMES[USERS])
    sds = np.array([calibration.sds[name] for name in names])
    return FixedPrior(MultivariateNormal.independent(calibration.mean_skill * (names == "skill"), sds**2))


def _shared(calibration: Calibration) -> Facet:
    """Pin the shared terms, except those that the earlier log left at their prior, such as those of contests."""
    values: Floats = np.array([[calibration.coefficients[name] for name in NAMES[SHARED]]])
    unused = np.isclose(values, SHARED_MEANS, rtol=0, atol=1e-9)
    return Facet(values, FixedPrior(MultivariateNormal.independent(values, np.where(unused, SHARED_SDS**2, PINNED))))
