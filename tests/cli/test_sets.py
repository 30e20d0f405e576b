"""A club's term: sets, their standings, a coach's week, and teams."""

import io
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.stats import multivariate_normal, norm

import ojskill
from ojskill.recommend.team import CORRELATION, team_chance
from ojskill.results.sets import letter
from tests.cli.running import run

LOG = """user,problem,time,verdict
ann,0001,2020-04-07 10:00,WA
ann,0001,2020-04-07 10:00,WA
ann,0001,2020-04-07 10:05,CE
ann,0001,2020-04-07 10:30,AC
ann,0001,2020-04-07 11:00,WA
ann,0002,2020-04-08 09:00,AC
ann,0002,2020-04-08 09:10,helped
ann,0003,2020-04-13 12:00,AC
bob,0001,2020-03-01 10:00,AC
bob,0002,2020-04-09 10:00,WA
bob,0002,2020-04-10 10:00,TLE
bob,0004,2020-04-10 11:00,WA
bob,0003,2020-04-11 10:00,gave-up
cy,0001,2020-03-02 10:00,WA
"""
SET = ["0001", "0002", "0003"]


@pytest.fixture
def club(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("log.csv").write_text(LOG)
    Path("set.csv").write_text("\n".join(["problem", *SET]))
    return "--solved", "log.csv"


def table(*arguments):
    return pd.read_csv(io.StringIO(run(*arguments, "--format", "csv").stdout), dtype={"problem": str})


def test_standings_give_each_members_status_tries_and_time(club):
    period = "--since", "2020-04-06", "--until", "2020-04-13 18:00+09:00"
    assert run("standings", "aoj", "set.csv", *club, *period, "--format", "csv").stdout.splitlines() == [
        "user,problem,status,tries,time",
        "ann,0001,solved,3,2020-04-07T10:30:00+00:00",
        "ann,0002,helped,1,2020-04-08T09:00:00+00:00",
        "ann,0003,upsolved,1,2020-04-13T12:00:00+00:00",
        "bob,0001,untouched,0,",
        "bob,0002,tried,2,2020-04-10T10:00:00+00:00",
        "bob,0003,tried,,2020-04-11T10:00:00+00:00",
        *(f"cy,{problem},untouched,0," for problem in SET),
    ]
    grid = [" ".join(line.split()) for line in run("standings", "aoj", "set.csv", *club, *period).stdout.splitlines()]
    assert grid[2:4] == ["ann 1 1 1 +3 04-07 h1 04-08 u1 04-13", "bob 0 0 0 before -2 04-10 - 04-11"]
    whole_day = ojskill.load("aoj").standings(SET, "ann", solved="log.csv", until="2020-04-13")
    assert list(whole_day.status) == ["solved", "helped", "solved"]


def test_a_problem_that_the_bank_lacks_is_not_called_untouched(club):
    with pytest.raises(ojskill.InputError, match="no problem 'new'"):
        ojskill.load("aoj").standings(["0001", "new"], solved="log.csv")


def test_a_released_fit_has_standings_without_tries():
    fit = ojskill.load(Path(__file__).parents[1] / "fixtures/fit-v2-joint.nc")
    rows = fit.standings([*fit.problems().problem, "not set yet"])
    solved = rows[rows.status == "solved"]
    assert solved.groupby("user").size().to_dict() == fit.users().query("solved > 0").set_index("user").solved.to_dict()
    assert solved.tries.isna().all()
    assert set(rows.status[rows.problem == "not set yet"]) == {"untouched"}


def test_every_earlier_set_is_left_out_and_the_sheet_keeps_ids_as_text(club):
    Path("week1.csv").write_text(run("recommend", "aoj", *club, "-n", 3, "--format", "csv").stdout)
    second = table("recommend", "aoj", *club, "-n", 3, "--skip", "week1.csv", "--sheet", "week2.xlsx").problem.unique()
    third = table("recommend", "aoj", *club, "-n", 3, "--skip", "week1.csv", "--skip", "week2.xlsx").problem
    assert len({*pd.read_csv("week1.csv", dtype=str).problem, *second, *third}) == 9
    sheet = pd.read_excel("week2.xlsx", dtype=str)
    assert (list(sheet.letter), list(sheet.problem)) == (["A", "B", "C"], list(second))
    assert list(sheet.iloc[0, 4:]) == ["Aizu", "|", second[0], "|", "1", "|"]
    assert list(map(letter, (25, 26, 52))) == ["Z", "AA", "BA"]


def test_a_sheet_replaces_an_earlier_one_until_someone_works_in_it(club):
    command = ("recommend", "aoj", *club, "--sheet", "week.xlsx")
    for count in (2, 3):
        run(*command, "-n", count)
        assert len(pd.read_excel("week.xlsx")) == count
    book = openpyxl.load_workbook("week.xlsx")
    book.active["B2"].font = openpyxl.styles.Font(strike=True)
    book.save("week.xlsx")
    before = Path("week.xlsx").read_bytes()
    assert "left alone" in run(*command, status=1).stderr
    assert Path("week.xlsx").read_bytes() == before


@pytest.mark.parametrize("name", ["club.xlsx", "notes.xlsx", "no-folder/week.xlsx"])
def test_a_sheet_is_refused_before_any_work_and_spares_the_roster(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(ojskill, "load", lambda *_, **__: pytest.fail("The work began."))
    pd.DataFrame({"user": ["ann"]}).to_excel("club.xlsx", index=False)
    Path("notes.xlsx").write_text("no workbook at all")
    before = {path: path.read_bytes() for path in Path().glob("*.xlsx")}
    assert name in run("recommend", "aoj", "--roster", "club.xlsx", "--sheet", name, status=1).stderr
    assert {path: path.read_bytes() for path in Path().glob("*.xlsx")} == before


def test_progress_of_several_people_is_a_row_for_each_with_who_needs_attention(club):
    assert ojskill.load("aoj").week_result(solved="log.csv").table.frame.change.isna().all()  # none from a first week
    Path("log.csv").write_text(LOG + "bob,0005,2020-02-01 10:00,AC\n")
    week = ojskill.load("aoj").week_result(solved="log.csv")
    rows, weekly = week.table.frame.set_index("user"), table("progress", "aoj", *club).groupby("user").skill
    assert rows[["this_week", "days_idle", "attention"]].T.to_dict("list") == {
        "ann": [3, 0, ""],
        "bob": [0, 2, "stuck on 2 problems"],
        "cy": [0, 42, "nothing this week"],
    }
    assert rows.change["bob"] == pytest.approx(weekly.last()["bob"] - weekly.get_group("bob").iloc[1], abs=0.01)
    lines = run("progress", "aoj", *club).stdout.strip().splitlines()
    assert (lines[0], len(lines)) == ("The week to 2020-04-13", 6)


def test_team_chance_is_that_of_any_of_three_correlated_normals_falling_short():
    chances = np.array([[0.2, 0.05, 0.9], [0.3, 0.05, 0.1], [0.25, 0.6, 0.01]])
    together = multivariate_normal(cov=CORRELATION + (1 - CORRELATION) * np.eye(3), seed=0)
    assert team_chance(chances) == pytest.approx(1 - together.cdf(norm.isf(chances.T)), abs=1e-3)
    assert team_chance(chances[:1]) == pytest.approx(chances[0], abs=1e-6)


def test_a_teams_ladder_is_graded_by_its_chance_and_has_no_course_exercises(club):
    rows = table("recommend", "aoj", *club, "--team", "--ladder", "-n", 5)
    assert rows.team_chance.is_monotonic_decreasing
    assert list(table("recommend", "aoj", *club, "--team", "-n", 2).team_chance) == pytest.approx([0.5] * 6, abs=0.15)
    assert (rows.team_chance > rows.chance).all()
    assert not rows.problem.str.contains("_").any()
    assert table("recommend", "aoj", *club, "--ladder", "-n", 5).problem.str.contains("_").any()
