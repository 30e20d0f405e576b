"""A small judge with a tracker, and histories on it, written as rows of (problem, verdict or mark, time)."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd

from ojskill.assemble import assemble
from ojskill.assemble.records import Solves
from ojskill.common.constants import ACCEPTED, FAILED, MARKS, UNJUDGED
from ojskill.data import Catalogue, Dataset, History
from ojskill.model.joint.layout import Layout
from ojskill.model.normal import Normal
from ojskill.model.posterior import numbered
from ojskill.model.tracker import Tracker

HOUR, DAY = 3600, 86_400
MONDAY = 1_704_067_200
PROBLEMS = 400
DIFFICULTY = np.linspace(-6, 6, PROBLEMS)

# Six weekly contests of two hours, from the judge's tenth day on. Each has five problems, from easy to hard.
ROUNDS = np.arange(40, PROBLEMS, 80) + np.arange(6)[:, None]
OPENINGS = MONDAY + (10 + 7 * np.arange(len(ROUNDS))) * DAY
ROUND, ROUND_OPENS = ROUNDS[0], OPENINGS[0]
_contest, _released = np.full(PROBLEMS, "", dtype=object), np.full(PROBLEMS, np.nan)
_contest[ROUNDS], _released[ROUNDS] = numbered("round", len(ROUNDS))[:, None], OPENINGS[:, None]
CATALOGUE = Catalogue.of(numbered("p", PROBLEMS), contest=_contest, released=_released, ends=_released + 2 * HOUR)
_OUTCOMES = {"AC": ACCEPTED, "WA": FAILED, "CE": UNJUDGED} | MARKS


def contests_of(catalogue):
    return Layout.of(Dataset(catalogue, History.empty())).contests


CONTESTS = contests_of(CATALOGUE)


def tracker(difficulty=DIFFICULTY, **coefficients):
    made = Tracker.with_defaults(Normal(difficulty, np.zeros(PROBLEMS)), CONTESTS, member_mean=0.0, member_sd=1.0)
    return made.using(replace(made.coefficients, **coefficients))


def history(*people, catalogue=CATALOGUE):
    """A problem is a position or an id, and a time may be None. A fourth cell is the start of a virtual contest."""
    names = numbered("user", len(people))
    rows = [(name, *row) for name, rows in zip(names, people, strict=True) for row in rows]
    solves = Solves(
        "log",
        pd.Categorical([row[0] for row in rows], categories=names),
        pd.Categorical([row[1] if isinstance(row[1], str) else catalogue.ids[row[1]] for row in rows]),
        np.array([_OUTCOMES[row[2]] for row in rows], dtype=np.int8),
        np.array([row[3] for row in rows], dtype=float),
        has_verdicts=True,
        virtual_start=np.array([row[4] if len(row) > 4 else None for row in rows], dtype=float),
    )
    with patch("ojskill.assemble.dataset._CLOCK_ERROR", np.inf):  # these histories run for decades
        return assemble([solves], known=catalogue).history


def rate(judge, *people):
    return judge.follow(history(*people)).ratings()


def near(difficulty, count=1):
    """The practice problems nearest to a difficulty."""
    distance = np.where(_contest == "", np.abs(DIFFICULTY - difficulty), np.inf)
    return np.argsort(distance, kind="stable")[:count].tolist()


def session(problems, verdict="AC", start=MONDAY, apart=6 * HOUR):
    return [(problem, verdict, start + step * apart) for step, problem in enumerate(problems)]
