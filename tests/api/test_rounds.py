"""Virtual contests and parallel rounds, from a reply to a list of picks."""

import json

import pandas as pd
import pytest

import ojskill
from ojskill.common.constants import DAY

START = 1_448_382_900
IDS = ["601A", "601B", "601C", "601D", "601E", "602A", "602B"]
PROBLEMS = pd.DataFrame({"problem": IDS, "title": IDS, "contest": [name[:3] for name in IDS], "released": START})
TWINS = pd.DataFrame({"problem": ["602C", "602D", "602E"], "same_as": IDS[:3]})
LEFT_OF_DIV_2 = {"602A", "602B", "601B", "601C"}


def reply(folder, problem, kind="VIRTUAL", start=START + 30 * DAY):
    row = {
        "id": 1,
        "creationTimeSeconds": start + 900,
        "problem": {"contestId": int(problem[:3]), "index": problem[3:]},
        "author": {"members": [{"handle": "ann"}], "participantType": kind, "startTimeSeconds": start},
        "verdict": "OK",
    }
    (folder / "reply.json").write_text(json.dumps({"status": "OK", "result": [row]}))
    return folder / "reply.json"


def upsolve(fit, **files):
    return set(fit.recommend("ann", upsolve=True, level="any", n=20, **files).problem)


@pytest.mark.parametrize("problems", [PROBLEMS, None], ids=["timed", "untimed"])
@pytest.mark.parametrize(("problem", "left"), [("602C", LEFT_OF_DIV_2), ("601A", set(IDS[1:5]))])
def test_the_bank_offers_the_division_that_was_entered(tmp_path, problem, left, problems):
    assert upsolve(ojskill.load("codeforces"), solved=reply(tmp_path, problem), problems=problems) == left


def test_practice_enters_no_round(tmp_path):
    assert not upsolve(ojskill.load("codeforces"), solved=reply(tmp_path, "602C", "PRACTICE"), problems=PROBLEMS)


def test_a_saved_fit_keeps_a_virtual_contest_and_its_round(tmp_path):
    fit = ojskill.fit(reply(tmp_path, "602C"), problems=[PROBLEMS, TWINS])
    fit.save(tmp_path / "club.nc")
    again = ojskill.load(tmp_path / "club.nc")
    assert upsolve(again) == upsolve(fit) == LEFT_OF_DIV_2
    pd.testing.assert_frame_equal(again.users(), fit.users())


def test_twins_that_a_fit_learns_of_later_join_its_rounds(tmp_path):
    fit = ojskill.fit(reply(tmp_path, "602C"), problems=PROBLEMS)
    assert upsolve(fit, problems=TWINS) == LEFT_OF_DIV_2


def test_twins_that_were_fitted_apart_are_offered_as_one(tmp_path):
    apart = pd.concat([PROBLEMS, pd.DataFrame({"problem": TWINS.problem, "contest": "602", "released": START})])
    fit = ojskill.fit(reply(tmp_path, "602C"), problems=apart)
    assert upsolve(fit, problems=TWINS) == LEFT_OF_DIV_2
    assert not {"601A", *TWINS.problem} & set(fit.recommend("ann", level="any", n=20, problems=TWINS).problem)
