"""A small judge with a tracker, and histories on it, written as rows of (problem, verdict, time)."""

import numpy as np
import pandas as pd

from ojskill.assemble import assemble
from ojskill.constants import ACCEPTED, FAILED, UNJUDGED
from ojskill.data import Catalogue, Dataset, History
from ojskill.model.joint.layout import Layout
from ojskill.model.posterior import numbered
from ojskill.model.tracker import Normal, Tracker
from ojskill.records import Solves

HOUR, DAY = 3600, 86_400
MONDAY = 1_704_067_200
PROBLEMS = 400
DIFFICULTY = np.linspace(-6, 6, PROBLEMS)

# Every 80th problem from the 40th on is in a contest of two hours, on the judge's tenth day.
ROUND, ROUND_OPENS = np.arange(40, PROBLEMS, 80), MONDAY + 10 * DAY
_in_round = np.isin(np.arange(PROBLEMS), ROUND)
CATALOGUE = Catalogue.of(
    numbered("p", PROBLEMS),
    contest=np.where(_in_round, "round", "").astype(object),
    released=np.where(_in_round, ROUND_OPENS, np.nan),
    ends=np.where(_in_round, ROUND_OPENS + 2 * HOUR, np.nan),
)
_OUTCOMES = {"AC": ACCEPTED, "WA": FAILED, "CE": UNJUDGED}


def tracker(catalogue=CATALOGUE, **coefficients):
    contests = Layout.of(Dataset(catalogue, History.empty())).contests
    made = Tracker.untaught(Normal(DIFFICULTY[: len(catalogue)], np.zeros(len(catalogue))), contests, 0.0, 1.0)
    return made.using(made.coefficients._replace(**coefficients))


def history(*people, catalogue=CATALOGUE):
    """A problem is a position or an id, and a time may be None."""
    names = numbered("user", len(people))
    rows = [(name, *row) for name, rows in zip(names, people, strict=True) for row in rows]
    solves = Solves(
        "log",
        pd.Categorical([row[0] for row in rows], categories=names),
        pd.Categorical([row[1] if isinstance(row[1], str) else catalogue.ids[row[1]] for row in rows]),
        np.array([_OUTCOMES[row[2]] for row in rows], dtype=np.int8),
        np.array([row[3] for row in rows], dtype=float),
        has_verdicts=True,
    )
    return assemble([solves], known=catalogue).history


def rate(judge, *people):
    return judge.follow(history(*people)).ratings()


def near(difficulty, count=1):
    """The practice problems nearest to a difficulty."""
    distance = np.where(_in_round, np.inf, np.abs(DIFFICULTY - difficulty))
    return np.argsort(distance, kind="stable")[:count].tolist()


def session(problems, verdict="AC", start=MONDAY, apart=6 * HOUR):
    return [(problem, verdict, start + step * apart) for step, problem in enumerate(problems)]
