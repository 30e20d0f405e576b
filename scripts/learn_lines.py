"""Learn the lines between the judges: `python scripts/learn_lines.py DATA`. Run it after rebuilding the banks.

DATA holds people-2019, whose people each have a history on two or three judges. For each ordered pair of judges, the
line maximises the likelihood of both histories, for skills from a normal population. The noise is then widened until
the other judge alone forecasts the skills that this judge's best-known half were given.

A pair of judges has one noise, whichever is read. It cannot be seen behind a vague history, such as practice on AOJ, so
it is taken from the direction that shows more of it.

A pair has one slope too, the geometric mean of the two. Each fitted slope is flattened by its noise, which suits these
people alone. A stranger's prior is much wider, and a flattened line would then exaggerate how far out they are.
"""

import json
import sys
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import optimize, stats

from ojskill import banks
from ojskill.api.asked import Asked
from ojskill.api.inputs import NewcomerFiles
from ojskill.api.rating import rate
from ojskill.api.sources import JudgeBank
from ojskill.common.constants import DAY
from ojskill.model.tracker.elsewhere import Line, without_prior
from ojskill.model.tracker.model import SKILL_STEP

LONGEST_APART = 365 * DAY  # between the two weeks that are compared
UNTESTED_SHARE = 0.05  # of the people: below their level, a line counts as untested
# Of the log of a noise. Few histories are sharp enough to show a small one, so without a prior it sinks to nothing.
# The centre is about what the pairs with AOJ show.
NOISE_PRIOR = stats.norm(np.log(0.6), 0.2)


class Weeks:
    """Everyone's active weeks on one judge, with their skill and the likelihood of each level."""

    def __init__(self, judge: str, log: pd.DataFrame) -> None:
        solves = NewcomerFiles(solved=log[log.judge == judge].drop(columns="judge")).solves([])
        posterior = rate(JudgeBank(judge, None), Asked(judge, logs=tuple(solves))).posterior
        self.tracker, self.history, self.final = posterior.tracker, posterior.history, posterior.ratings.mean
        paths = self.tracker.follow(self.history)
        self.grid, self.skill, run = self.tracker.skills, paths.skill, paths.run
        self.rows = pd.DataFrame({"user": posterior.history.users[run.weeks.user], "time": run.weeks.time}).dropna()

    def likelihood(self, drift: float) -> np.ndarray:
        return np.vstack([step.after for step in without_prior(self.tracker, self.history, drift)[1]])

    def latest(self, until: pd.Series) -> pd.DataFrame:
        rows = self.rows[self.rows.time <= self.rows.user.map(until)]
        return rows.reset_index(names="row").sort_values("time").groupby("user", as_index=False).last()


def line_between(own: Weeks, other: Weeks) -> Line:
    ends = [weeks.rows.groupby("user").time.max() for weeks in (own, other)]
    until = pd.concat(ends, axis=1).dropna().min(axis=1) + 7 * DAY
    pairs = own.latest(until).merge(other.latest(until), on="user", suffixes=("", "_other"))
    pairs = pairs[abs(pairs.time - pairs.time_other) < LONGEST_APART]
    usual, usual_other = np.median(own.final), np.median(other.final)
    drift = min(weeks.tracker.coefficients.drift for weeks in (own, other))

    def line(level: float, slope: float, noise: float, *_: float) -> Line:
        return Line(level - slope * usual, slope, noise, float(np.quantile(other.final, UNTESTED_SHARE)), drift)

    def loss(x: np.ndarray, here: np.ndarray, there: np.ndarray) -> float:
        read = there @ line(*x).density(other.grid, own.grid)
        return -np.log((here * read) @ stats.norm.pdf(own.grid, *x[3:])).sum() - NOISE_PRIOR.logpdf(np.log(x[2]))

    bounds = [(usual_other - 4, usual_other + 4), (0.3, 3), (0.1, 3), (usual - 4, usual + 4), (0.5, 5)]
    here, there = own.likelihood(drift)[pairs.row], other.likelihood(drift)[pairs.row_other]
    x = optimize.minimize(loss, [usual_other, 1, 0.6, usual, 1.5], (here, there), bounds=bounds).x

    skill = own.skill.at(pairs.row.to_numpy())
    known = skill.variance < np.median(skill.variance)
    given = stats.norm.pdf(own.grid, skill.mean[known, None], SKILL_STEP)
    bounds[:2] = (x[0], x[0]), (x[1], x[1])
    return line(*optimize.minimize(loss, x, (given, there[known]), bounds=bounds).x)


def main(data: Path) -> None:
    log = pd.read_csv(data / "people-2019/submissions.csv.gz", dtype=str).astype({"time": int})
    weeks = {judge: Weeks(judge, log) for judge in sorted(log.judge.unique())}
    lines = {judge: {} for judge in weeks}
    found = {(own, other): line_between(weeks[own], weeks[other]) for own, other in permutations(weeks, 2)}
    for (own, other), line in found.items():
        back, usual = found[other, own], np.median(weeks[own].final)
        slope, noise = np.sqrt(line.slope / back.slope), max(line.noise, line.slope * back.noise)
        intercept, drift = line.intercept + (line.slope - slope) * usual, weeks[own].tracker.coefficients.drift
        pooled = Line(intercept, slope, noise, line.tested_from, slope * drift)
        lines[own][other] = {name: round(float(value), 3) for name, value in pooled._asdict().items()}
    Path(banks.__file__).with_name("lines.json").write_text(json.dumps(lines, indent=2) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
