"""`--minutes` in `predict` and `recommend`, and `predict --problems`."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import ojskill
from tests.cli.running import rows, run

IRT = Path(__file__).parents[1] / "fixtures" / "fit-v1-irt.nc"
USERS = ["user01", "user02", "user03"]


@pytest.fixture(scope="module")
def judge():
    return ojskill.simulate(users=40, problems=300, seed=1, settings={"activity_mean": -2})


@pytest.fixture(scope="module")
def pairs(judge, path):
    table = pd.DataFrame({"user": USERS}).merge(judge.problems[["problem"]], how="cross")
    table.to_csv(path.with_name("pairs.csv"), index=False)
    return path.with_name("pairs.csv")


def test_the_default_is_two_hours(path, pairs):
    for asked in (("predict", path, pairs), ("recommend", path, "user01")):
        assert_frame_equal(rows(*asked), rows(*asked, "--minutes", 120))


def test_less_time_lowers_the_chance_and_the_minutes_and_nothing_else(path, pairs):
    tables = {budget: rows("predict", path, pairs, "--minutes", budget) for budget in (1, 10, 30, 120, 600)}
    for budget, table in tables.items():
        assert table.minutes.between(0, budget, inclusive="neither").all()
    for shorter, longer in pairwise(tables.values()):
        assert (shorter.chance < longer.chance).all()
        assert (shorter.minutes < 1.002 * longer.minutes).all()  # each is found to within a tenth of a percent
        assert_frame_equal(*(table.drop(columns=["chance", "minutes"]) for table in (shorter, longer)))


@pytest.mark.parametrize("budget", [30, 120])
def test_half_of_the_solves_that_come_in_time_come_within_the_minutes_shown(path, pairs, budget):
    fit = ojskill.load(path)
    table = fit.predict(pairs, minutes=budget).sample(8, random_state=0)
    for at, row in table.iterrows():
        sooner = fit.predict(table.loc[[at], ["user", "problem"]], minutes=row.minutes)
        assert sooner.chance[0] == pytest.approx(row.chance / 2, rel=0.01)


@pytest.mark.parametrize("user", USERS)
def test_less_time_gives_easier_picks_at_the_same_chance(path, pairs, user):
    lists = {budget: rows("recommend", path, user, "--minutes", budget) for budget in (15, 40, 120)}
    assert (np.diff([picks.difficulty.mean() for picks in lists.values()]) > 0).all()
    for budget, picks in lists.items():
        assert len(picks) >= 3
        assert picks.chance.between(0.35, 0.65).all()
        assert (picks.minutes < budget).all()
        predicted = rows("predict", path, pairs, "--minutes", budget).set_index(["user", "problem"])
        shown = picks.set_index(["user", "problem"])[["chance", "minutes"]]
        assert_frame_equal(shown, predicted.loc[shown.index, ["chance", "minutes"]])


@pytest.mark.parametrize(("budget", "status"), [("0", 2), ("-5", 2), ("601", 2), ("inf", 2), ("soon", 2), ("nan", 1)])
def test_the_commands_refuse_a_budget_that_is_out_of_range(path, pairs, budget, status):
    for asked in (("predict", path, pairs), ("recommend", path, "user01")):
        result = run(*asked, "--minutes", budget, status=status)
        assert "--minutes" in result.stderr
        assert budget in result.stderr


@pytest.mark.parametrize("budget", [0, 601, np.nan])
def test_python_refuses_it_too(path, pairs, budget):
    fit = ojskill.load(path)
    for ask, about in ((fit.predict, pairs), (fit.recommend, "user01")):
        with pytest.raises(ojskill.InputError, match=f"--minutes is {budget}. Give a number from 1 to 600"):
            ask(about, minutes=budget)


def test_a_model_without_a_clock_refuses_a_budget():
    fit = ojskill.load(IRT)
    pair = pd.DataFrame({"user": fit.users().user[:1], "problem": fit.problems().problem[:1]})
    for ask, about in ((fit.predict, pair), (fit.recommend, pair.user[0])):
        with pytest.raises(ojskill.InputError, match="For --minutes, fit with --model joint"):
            ask(about, minutes=30)


def test_a_problems_table_lets_predict_answer_for_problems_that_a_bank_lacks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.csv").write_text("user,problem\nann,4A\nann,71A\n")
    Path("pairs.csv").write_text("user,problem\nann,9999A\nann,9999B\nann,9999C\nann,1A\n")
    Path("new.csv").write_text("problem,label,same_as\n9999A,800,\n9999B,2400,\n9999C,,1A\n")
    asked = ("predict", "codeforces", "pairs.csv", "--solved", "mine.csv")
    assert "no problem '9999A'" in run(*asked, status=1).stderr
    easy, hard, twin, known = rows(*asked, "--problems", "new.csv").chance
    assert hard < known < easy
    assert twin == known
