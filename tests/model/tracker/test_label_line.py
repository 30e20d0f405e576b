"""Forecasts on problems that the log never met."""

from dataclasses import replace

import numpy as np
import pytest

from ojskill.model.normal import Normal
from ojskill.model.tracker.forecasts import LabelLine
from tests.model.tracker.people import DAY, DIFFICULTY, MONDAY, tracker

PROBLEMS = np.arange(len(DIFFICULTY))
MET = PROBLEMS % 2 == 0


def easier_by(rated_at):
    judge = replace(tracker(), met=MET, label_line=LabelLine(offset=-0.5, slope=1.2, until=MONDAY))
    zeros = np.zeros(len(PROBLEMS))
    return judge.gap(Normal(zeros, zeros), zeros + rated_at, PROBLEMS).mean + DIFFICULTY


@pytest.mark.parametrize(("days_later", "share"), [(-400, 1), (0, 1), (365.25 / 4, 0.5), (3650, 0), (np.nan, 0)])
def test_the_line_fades_for_people_who_were_rated_after_the_log(days_later, share):
    found = easier_by(MONDAY + days_later * DAY)
    assert found[MET] == pytest.approx(0)
    assert found[~MET] == pytest.approx(share * (0.5 - 0.2 * DIFFICULTY[~MET]), abs=1e-9)
