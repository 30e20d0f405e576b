"""The formula of `team_chance`, on trios of entrants in one Codeforces contest: did any of them solve each problem?

Each entrant is rated on the bank from what they had done before the quarter of the contest. A trio is three neighbours
in skill, as a team tends to be. All is chosen on the second half of 2018, and scored on the first half of 2019.

This log's users were sampled by their later rating, so they beat their forecasts, and that would pass for a negative
correlation. So each member's own chance is first recalibrated, by a line in log odds.
"""

import gzip
import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, logit

from ojskill.api import describing, inputs
from ojskill.assemble import assemble
from ojskill.model.contests import contest_results
from ojskill.recommend.team import team_chance

QUARTERS = pd.date_range("2018-07-01", "2019-07-01", freq="QS").to_numpy().astype("datetime64[s]").astype(float)
CORRELATIONS = np.arange(0, 0.8, 0.05)


def trios(data: Path):
    """For each quarter, the members' chances and whether they solved, each as (member, trio and problem)."""
    contests = json.loads(gzip.decompress((data / "catalogues-2026/codeforces-contest.list.json.gz").read_bytes()))
    length = {contest["id"]: contest["durationSeconds"] for contest in contests["result"]}
    problems = pd.read_csv(data / "codeforces-2019/problems.csv")
    problems["ends"] = problems.released + problems.contest.map(length)
    bank = describing.bank_of("codeforces", None, inputs.read_problems(problems))
    log = inputs.NewcomerFiles(solved=data / "codeforces-2019/submissions.csv.gz").solves([])
    history = assemble(log, known=bank.catalogue).history
    results = contest_results(history, bank.posterior.calibration.layout.contests)
    for start, end in pairwise(QUARTERS):
        faced = results.only((results.opens >= start) & (results.opens < end))
        entrants, user = np.unique(faced.user, return_inverse=True)
        before, faced = bank.posterior.score(history.select(entrants).until(start)), faced._replace(user=user)
        faced = faced.only(np.diff(before.history.start)[faced.user] > 0)
        faced = faced.only(np.lexsort((before.ratings.mean[faced.user], faced.problem)))
        chance, solved = before.contest_chance(faced.user, faced.problem), ~np.isnan(faced.solve_time)
        place = np.arange(len(chance)) - np.searchsorted(faced.problem, faced.problem)
        members = np.flatnonzero(place % 3 == 2) - np.arange(3)[:, None]
        yield chance[members], solved[members]


def log_loss(forecast, solved) -> float:
    return float(-np.log(np.where(solved, forecast, 1 - forecast).clip(1e-6)).mean())


def run(data: Path):
    quarters = list(trios(data))
    (known, outcomes), (raw, solves) = (
        map(np.hstack, zip(*half, strict=True)) for half in (quarters[:2], quarters[2:])
    )

    def recalibrated(chances, line):
        return expit(line[0] + line[1] * logit(chances.clip(1e-9, 1 - 1e-9)))

    line = minimize(lambda line: log_loss(recalibrated(known, line), outcomes), [0, 1]).x
    known, chances, solved = recalibrated(known, line), recalibrated(raw, line), solves.any(axis=0)
    best = min(CORRELATIONS, key=lambda correlation: log_loss(team_chance(known, correlation), outcomes.any(axis=0)))
    yield "teams, chosen on 2018", f"correlation {best:.2f}, line {line.round(2)}, on {known.shape[1]:,} cases"
    forecasts = {
        "the mean member": chances.mean(axis=0),
        "the best member": chances.max(axis=0),
        "independent members": team_chance(chances, 0),
        "correlated members": team_chance(chances, best),
        "independent, not recalibrated": team_chance(raw, 0),
        "correlated, not recalibrated": team_chance(raw, best),
    }
    for name, forecast in forecasts.items():
        even = np.abs(forecast - 0.5) <= 0.15
        yield (
            f"teams, {name}, {len(solved):,} cases of 2019",
            f"log loss {log_loss(forecast, solved):.4f}; "
            f"near one half, {forecast[even].mean():.1%} forecast and {solved[even].mean():.1%} solved",
        )
