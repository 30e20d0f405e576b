"""Teaching a bank to rate problems from its judge's catalogue, and filling it with that catalogue's problems."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from ojskill.assemble.records import Problems
from ojskill.banks import growing
from ojskill.common.constants import DAY
from ojskill.common.wording import utc_day
from ojskill.data import Bools, Floats
from ojskill.fits.fitted import Fitted
from ojskill.judges import JUDGES
from ojskill.judges.records import Problem
from ojskill.model.normal import Normal
from ojskill.model.regression import FORMS, Design, Regression, Trial, chosen, trial

_TODAY = "as listed today"
_OLDER_SHARE = 0.8  # of the problems of contests, that the test on later years learns from


def filled(
    bank: Fitted, listing: Sequence[Problem], grades: Mapping[str, str], earlier: Mapping[str, Sequence[Problem]]
) -> tuple[Fitted, list[str]]:
    """Return the bank with its regression and every listed problem, and lines on how well the regression does.

    The regression learns from labels, from `grades`, and from the bank's own estimates of other logged problems.
    A grade stands for the mean of the labelled problems that have it. `earlier` holds the same problems as they were
    listed when younger, under names such as "after a week". Those teach it that a young problem is not a hard one.
    """
    listings = {_TODAY: listing, **earlier}
    if not any(problem.solvers for problem in listing) or not JUDGES[bank.bank_of].features:
        return growing.extended(bank, [Problems.listed(listing)]), []
    rows, design = _examples(bank, listings, grades)
    target, known = rows.target.to_numpy(), rows.target.notna().to_numpy()
    of_kind = {kind: (rows.kind == kind).to_numpy() for kind in ("graded", "labelled", "logged")}

    # Only graded problems show how the regression does on the kind of problem that gets no label.
    scored = of_kind["graded"] if of_kind["graded"].any() else known
    trials = [trial(design.only(known), target[known], scored[known], form) for form in FORMS]
    best, today = chosen(trials), (rows.listed == _TODAY).to_numpy()
    regression = _learned(design.only(known), target[known], today[known], best)

    bank = growing.extended(replace(bank, regression=regression), [Problems.listed(listing)])
    graded = rows[of_kind["graded"] & today]
    grade_noise = np.array((rows.label - rows.of_grade).var())
    bank = _with_grades(bank, graded.id.tolist(), Normal(graded.target.to_numpy(), grade_noise))
    lines = [
        f"{each.form}: held-out log likelihood {each.log_likelihood:.3f}" + " (chosen)" * (each is best)
        for each in trials
    ]
    lines += [
        _scores(bank, best.predicted.at(shown[scored]), target[shown], f"{kind} problems, each with its series hidden")
        for kind, flags in of_kind.items()
        if (shown := flags & today & scored).any()
    ]
    return bank, [*lines, *_on_later_years(bank, rows[known], design.only(known), best)]


def _examples(
    bank: Fitted, listings: Mapping[str, Sequence[Problem]], grades: Mapping[str, str]
) -> tuple[pd.DataFrame, Design]:
    """Give a row for each counted problem of each listing, with its `target` in logits and the `kind` of that."""
    solved, designs = zip(*(growing.design_of(bank.bank_of, each) for each in listings.values()), strict=True)
    rows = pd.DataFrame([problem for each in solved for problem in each])
    posterior = bank.joint_for("a bank")
    label = pd.Series(posterior.scale.to_logits(rows.label.to_numpy(float)))
    of_grade = label.groupby(rows.id.map(grades.get)).transform("mean")
    logged = rows.id.map(pd.Series(posterior.calibration.difficulty.mean, bank.catalogue.ids)[posterior.tracker.met])
    return rows.assign(
        listed=np.repeat(list(listings), list(map(len, solved))),
        released=rows.released.astype(float),
        label=label,
        of_grade=of_grade,
        target=label.fillna(of_grade).fillna(logged),
        kind=np.select([label.notna(), of_grade.notna(), logged.notna()], ["labelled", "graded", "logged"], ""),
    ), Design.joined(designs)


def _learned(design: Design, target: Floats, today: Bools, best: Trial) -> Regression:
    """Offsets are measured on today's listing alone, so that no problem counts twice."""
    regression = replace(Regression.fit(design, target, best.form), series_variance=best.series_variance)
    return regression.with_offsets(design.only(today), target[today])


def _on_later_years(bank: Fitted, rows: pd.DataFrame, design: Design, best: Trial) -> Iterator[str]:
    """Learn again from older problems alone, and score the contests of the last years, and of the last month."""
    target, today = rows.target.to_numpy(), (rows.listed == _TODAY).to_numpy()
    released = rows.released.to_numpy(float)
    held = np.where(rows.contest != "", released, np.nan)
    if np.isnan(held).all():
        return
    year = datetime.fromtimestamp(np.nanquantile(held, _OLDER_SHARE), UTC).year
    for cut in (datetime(year, 1, 1, tzinfo=UTC).timestamp(), np.nanmax(held) - 30 * DAY):
        if not (older := released < cut).any():
            continue
        predicted = _learned(design.only(older), target[older], today[older], best).predict(design)
        for name in rows.listed[held >= cut].unique():
            kept = (held >= cut) & (rows.listed == name).to_numpy()
            yield _scores(bank, predicted.at(kept), target[kept], f"unseen problems since {utc_day(cut)}, {name}")


def _with_grades(bank: Fitted, ids: list[str], grades: Normal) -> Fitted:
    calibration, at = bank.calibration, [bank.catalogue.index[name] for name in ids]
    mean, variance = map(np.copy, calibration.difficulty)
    mean[at], variance[at] = growing.combined(Normal(mean[at], variance[at]), grades)
    return growing.with_difficulty(bank, Normal(mean, variance), calibration.label_used)


def _scores(bank: Fitted, predicted: Normal, target: Floats, name: str) -> str:
    calibration = bank.calibration
    low, middle, high = calibration.quantiles(predicted, np.array([0.025, 0.5, 0.975])).T
    truth = calibration.scale.to_points(target)
    return (
        f"{len(target):,} {name}: Spearman {pd.Series(middle).corr(pd.Series(truth), method='spearman'):.2f}, "
        f"mean error {np.abs(middle - truth).mean():.0f}, bias {(middle - truth).mean():+.0f}, "
        f"median width {np.median(high - low):.0f}, "
        f"{np.mean((low <= truth) & (truth <= high)):.1%} inside the 95% interval"
    )
