"""Teaching a bank to rate problems from its judge's catalogue, and filling it with that catalogue's problems."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ojskill.assemble.records import Problems
from ojskill.banks import growing
from ojskill.data import Bools, Floats
from ojskill.fits.fitted import Fitted
from ojskill.judges.records import Problem
from ojskill.model.normal import Normal
from ojskill.model.regression import FORMS, Regression, Trial, chosen, trial


def filled(bank: Fitted, listing: Sequence[Problem], grades: Mapping[str, str]) -> tuple[Fitted, list[str]]:
    """Return the bank with its regression and every listed problem, and lines on how well the regression does.

    The regression learns from labels, from `grades`, and from the bank's own estimates of other logged problems.
    A grade stands for the mean of the labelled problems that have it.
    """
    posterior, index = bank.joint_for("a bank"), bank.catalogue.index
    solved, design = growing.design_of(bank.bank_of, listing)
    if not solved:
        return growing.extended(bank, [Problems.listed(listing)]), []
    label = pd.Series(posterior.scale.to_logits(np.array([problem.label for problem in solved], dtype=float)))
    of_grade = label.groupby(pd.Series([grades.get(problem.id) for problem in solved], dtype=object)).transform("mean")
    logged = np.append(np.where(posterior.tracker.met, posterior.calibration.difficulty.mean, np.nan), np.nan)
    target = label.fillna(of_grade).fillna(pd.Series(logged[[index.get(each.id, -1) for each in solved]])).to_numpy()
    known, graded = ~np.isnan(target), (label.isna() & of_grade.notna()).to_numpy()

    # Only graded problems show how the regression does on the kind of problem that gets no label.
    scored = next(kind for kind in (graded, label.notna().to_numpy(), known) if kind.any())
    trials = [trial(design.only(known), target[known], scored[known], form) for form in FORMS]
    best = chosen(trials)
    regression = replace(
        Regression.fit(design.only(known), target[known], best.form), series_variance=best.series_variance
    )
    telling = known & np.isin(design.series, design.series[label.isna()])
    regression = regression.with_offsets(design.only(telling), target[telling])

    bank = growing.extended(replace(bank, regression=regression), [Problems.listed(listing)])
    ids = [problem.id for problem, has_grade in zip(solved, graded, strict=True) if has_grade]
    bank = _with_grades(bank, ids, Normal(target[graded], np.array((label - of_grade).var())))
    kinds = {
        "labelled": label.notna().to_numpy(),
        "graded": graded,
        "logged": known & label.isna().to_numpy() & ~graded,
    }
    lines = [
        f"{each.form}: held-out log likelihood {each.log_likelihood:.3f}" + " (chosen)" * (each is best)
        for each in trials
    ]
    return bank, lines + [
        _held_out(bank, best, target[known], name, kind[known]) for name, kind in kinds.items() if kind.any()
    ]


def _with_grades(bank: Fitted, ids: list[str], grades: Normal) -> Fitted:
    calibration, at = bank.calibration, [bank.catalogue.index[name] for name in ids]
    mean, variance = map(np.copy, calibration.difficulty)
    mean[at], variance[at] = growing.combined(Normal(mean[at], variance[at]), grades)
    return growing.with_difficulty(bank, Normal(mean, variance), calibration.label_used)


def _held_out(bank: Fitted, best: Trial, target: Floats, name: str, kind: Bools) -> str:
    calibration = bank.calibration
    low, middle, high = calibration.quantiles(best.predicted.at(kind), np.array([0.025, 0.5, 0.975])).T
    truth = calibration.scale.to_points(target[kind])
    return (
        f"{kind.sum():,} {name} problems, each with its series hidden: "
        f"Spearman {pd.Series(middle).corr(pd.Series(truth), method='spearman'):.2f}, "
        f"mean error {np.abs(middle - truth).mean():.0f}, median width {np.median(high - low):.0f}, "
        f"{np.mean((low <= truth) & (truth <= high)):.1%} inside the 95% interval"
    )
