"""Whom a question is about, and what their marks may be taken to show."""

import pandas as pd
import pytest

import ojskill
from ojskill import results

HOUR = 3600


def test_a_second_handle_on_the_judge_asked_about_is_refused():
    with pytest.raises(ojskill.InputError, match="Both 'user5' and 'user7' are given for aoj"):
        ojskill.load("aoj").users("user5", also="aoj:user7")


def test_attempts_after_a_saved_fit_stay_open_until_a_mark_ends_them(tmp_path):
    judge = ojskill.simulate(users=30, problems=30, seed=1)
    ojskill.fit(judge.solves, problems=judge.problems).save(tmp_path / "club.nc")
    fit = ojskill.load(tmp_path / "club.nc")
    before = fit.users().iloc[10]
    problems = fit.recommend(before.user, level="any", n=5).problem
    times = judge.solves.time.max() + 3 * HOUR * pd.RangeIndex(1, 6)
    fit.marks(before.user, load=pd.DataFrame({"problem": problems, "time": times, "verdict": "started"}))

    def endings():
        return list(results.attempts(fit._questions.recommend(before.user).people, 0).ending)

    assert endings() == ["open"] * 5
    assert fit.users(before.user).skill[0] == pytest.approx(before.skill, abs=1)
    fit.mark(before.user, problems[0], "gave-up")
    assert endings() == ["gave-up", *["open"] * 4]
    assert fit.users(before.user).skill[0] < before.skill - 1
