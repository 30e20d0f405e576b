"""Adding problems to a bank without a log: by their labels, by what a catalogue says, or from another bank."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ojskill.assemble import enlarged, with_rounds
from ojskill.assemble.records import Problems
from ojskill.data import Bools, Catalogue, Floats, Ints
from ojskill.fits.fitted import UNKNOWN_SOLVERS, Fitted
from ojskill.judges import JUDGES
from ojskill.judges.records import Problem
from ojskill.model.joint.scale import Scale
from ojskill.model.normal import Normal
from ojskill.model.regression import Design


def design_of(judge: str, listing: Sequence[Problem]) -> tuple[list[Problem], Design]:
    """Return the problems whose counts tell something, and what the judge's catalogue says of them.

    That nobody solved a problem tells something only if others of its contest have solvers.
    """
    counted = [problem for problem in listing if problem.solvers is not None and not problem.left_out]
    attended = {problem.contest for problem in counted if problem.solvers} - {""}
    solved = [problem for problem in counted if problem.solvers or problem.contest in attended]
    if not (features := JUDGES[judge].features) or not solved:
        return [], Design({}, np.zeros(0, dtype=object))
    values, series = features(solved)
    return solved, Design({name: np.array(each) for name, each in values.items()}, np.array(series, dtype=object))


def extended(bank: Fitted, tables: Sequence[Problems]) -> Fitted:
    """Add what the tables say of the bank's problems, and their other problems that have a label or a solver count.

    A new problem starts from the bank's regression, or from the population if its count tells nothing. Any label
    then narrows that, as it does for a problem that the bank holds by such an estimate alone. A problem with neither a
    solver nor a label may not be open, so it is not offered.
    """
    listing = [problem for table in tables for problem in table.listing]
    counted = {problem.id for problem in listing if problem.solvers is not None and not problem.left_out}
    grown, new = _with_catalogue(bank, *enlarged(bank.catalogue, tables, unlabelled=counted))
    catalogue, posterior = grown.catalogue, grown.joint_for("a bank")
    calibration = posterior.calibration
    unlogged = ~posterior.tracker.met & ~catalogue.superseded
    blank = new | (unlogged & ~calibration.label_used & ~grown.offered)

    mean, variance = map(np.copy, calibration.difficulty)
    at, estimate = _regression_estimates(grown, listing, blank)
    mean[at], variance[at] = estimate
    estimated = np.isin(np.arange(len(catalogue)), at)
    solved = {problem.id for problem in listing if problem.solvers}
    is_open = estimated & np.array([name in solved for name in catalogue.ids], dtype=bool)

    labelled = ~np.isnan(catalogue.label + calibration.scale.label_noise)
    late = labelled & (estimated | (unlogged & ~calibration.label_used))
    label = Normal(calibration.scale.to_logits(catalogue.label[late]), np.array(calibration.scale.label_noise**2))
    mean[late], variance[late] = combined(Normal(mean[late], variance[late]), label)

    grown = with_difficulty(grown, Normal(mean, variance), calibration.label_used | late)
    grown = _with_uptake(replace(grown, offered=grown.offered | is_open | (new & labelled)), bank, new)
    return with_counted_popularity(grown, listing, new)


def without_log(bank: Fitted, flags: Bools) -> Fitted:
    """Set aside what the log said of these unlabelled problems' difficulties, so that `extended` rates them anew."""
    posterior = bank.joint_for("a bank")
    tracker = replace(posterior.tracker, met=posterior.tracker.met & ~flags)
    return replace(bank, posterior=replace(posterior, tracker=tracker), offered=bank.offered & ~flags)


def _regression_estimates(bank: Fitted, listing: Sequence[Problem], wanted: Bools) -> tuple[Ints, Normal]:
    """Return the positions of the wanted problems that the regression can rate, and their difficulties."""
    ids = set(bank.catalogue.ids[wanted])
    if not bank.regression or not any(problem.solvers and problem.id in ids for problem in listing):
        return np.zeros(0, dtype=int), Normal(np.zeros(0), np.zeros(0))
    solved, design = design_of(bank.bank_of, listing)
    kept = np.array([problem.id in ids for problem in solved], dtype=bool)
    estimate = bank.regression.predict(design.only(kept))
    if bank.regression_scale:
        estimate = _rescaled(estimate, bank.regression_scale, bank.calibration.scale)
    return np.searchsorted(bank.catalogue.ids, [problem.id for problem in solved if problem.id in ids]), estimate


def combined(prior: Normal, reading: Normal) -> Normal:
    share = prior.variance / (prior.variance + reading.variance)
    return Normal(prior.mean + share * (reading.mean - prior.mean), share * reading.variance)


def caught_up(copy: Fitted, bundled: Fitted) -> Fitted:
    """Give a user's copy the problems, contests' times and practice sets that only the bundled bank has."""
    theirs, own = bundled.catalogue, copy.catalogue
    source = bundled.calibration
    copy = replace(copy, regression=bundled.regression, regression_scale=source.scale)
    at = np.array([own.index.get(name, -1) for name in theirs.ids], dtype=int)
    undated = np.isnan(own.released[at]) & ~np.isnan(theirs.released)
    if not ((at < 0) | undated | ((own.tags[at] == "") & (theirs.tags != ""))).any():
        return copy

    # A contest without times has only a number, which means nothing in another bank.
    contest = np.where(np.isnan(theirs.released), "", theirs.contest)
    tables = [
        Problems.of(problem=list(theirs.twins), same_as=list(theirs.twins.values())),
        Problems.of(problem=theirs.ids, contest=contest, released=theirs.released, ends=theirs.ends, tags=theirs.tags),
    ]
    catalogue, positions = enlarged(own, tables, unlabelled=theirs.index)
    catalogue = with_rounds(replace(catalogue, held_by={**catalogue.held_by, **theirs.held_by}))
    grown, new = _with_catalogue(copy, catalogue, positions)
    calibration, found = grown.calibration, [theirs.index[name] for name in catalogue.ids[new]]
    mean, variance = map(np.copy, calibration.difficulty)
    used, offered = calibration.label_used.copy(), grown.offered.copy()
    mean[new], variance[new] = _rescaled(source.difficulty.at(np.array(found, int)), source.scale, calibration.scale)
    used[new], offered[new] = source.label_used[found], bundled.offered[found]
    grown = _with_uptake(replace(with_difficulty(grown, Normal(mean, variance), used), offered=offered), copy, new)
    if grown.uptake.traits.observed.any():
        return grown
    # No log told this copy what people take up, so the bundled bank's popularity is better than its own.
    popularity = grown.uptake.traits.popularity.copy()
    popularity[[catalogue.index[name] for name in theirs.ids]] = bundled.uptake.traits.popularity
    return _with_popularity(grown, popularity)


def _rescaled(level: Normal, old: Scale, new: Scale) -> Normal:
    """Two banks' logits differ, but their points agree. So convert the mean, and one sd either side, through points."""
    low, mean, high = new.to_logits(old.to_points(level.mean + np.outer([-1, 0, 1], np.sqrt(level.variance))))
    # Beyond the end of a scale's table, all three would meet.
    return Normal(mean, np.where(high > low, (high - low) ** 2 / 4, level.variance))


def _with_catalogue(bank: Fitted, catalogue: Catalogue, positions: Ints) -> tuple[Fitted, Bools]:
    """Give the bank a larger catalogue, and flag the new problems. They are not yet offered, and have no uptake."""
    new, offered = np.ones(len(catalogue), dtype=bool), np.zeros(len(catalogue), dtype=bool)
    new[positions], offered[positions] = False, bank.offered
    posterior = bank.joint_for("a bank").extended(positions, catalogue)
    # A later fit must not take a problem without a date for one that was always there to be solved.
    layout = posterior.calibration.layout
    layout.available[new & (catalogue.contest == "") & np.isnan(catalogue.released)] = np.inf
    solvers = np.full(len(catalogue), UNKNOWN_SOLVERS)
    return replace(bank, catalogue=catalogue, posterior=posterior, solvers=solvers, offered=offered), new


def with_difficulty(bank: Fitted, difficulty: Normal, label_used: Bools) -> Fitted:
    posterior = bank.joint_for("a bank")
    problems = {**posterior.calibration.problems, "difficulty": difficulty}
    calibration = replace(posterior.calibration, problems=problems, label_used=label_used)
    return replace(bank, posterior=posterior.with_calibration(calibration, np.arange(len(label_used))))


def _with_uptake(grown: Fitted, earlier: Fitted, new: Bools) -> Fitted:
    """Give each new problem the uptake of those that are as hard. Its difficulty stands in for a label."""
    calibration = grown.calibration
    catalogue = replace(grown.catalogue, label=calibration.scale.to_points(calibration.difficulty.mean))
    return replace(grown, uptake=earlier.uptake.extended(np.flatnonzero(~new), catalogue))


def with_counted_popularity(bank: Fitted, listing: Collection[Problem], wanted: Bools) -> Fitted:
    """A bank that saw no practice takes these problems' popularity from their solver counts."""
    traits = bank.uptake.traits
    if traits.observed.any():
        return bank
    solvers, popularity = {problem.id: problem.solvers for problem in listing}, traits.popularity.copy()
    counts = np.array([solvers.get(name) for name in bank.catalogue.ids], dtype=float)
    wanted = wanted & ~np.isnan(counts)  # the others keep what they borrowed
    log_solvers = np.log1p(counts[wanted])
    popularity[wanted] = np.round(2 * log_solvers)[:, None] / 2  # the noise in picks would hide finer steps
    return _with_popularity(bank, popularity)


def _with_popularity(bank: Fitted, popularity: Floats) -> Fitted:
    return replace(bank, uptake=replace(bank.uptake, traits=replace(bank.uptake.traits, popularity=popularity)))
