"""A club's term: sets, their standings, a coach's week, and teams."""

import io
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.stats import multivariate_normal, norm

import ojskill
from ojskill.fits.rounds import letter
from ojskill.recommend.team import CORRELATION, team_chance
from tests.cli.running import run
from tests.web.people import CONTESTS, fill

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
        "ann,0001,solved,2,2020-04-07T10:30:00+00:00",
        "ann,0002,helped,1,2020-04-08T09:00:00+00:00",
        "ann,0003,upsolved,0,2020-04-13T12:00:00+00:00",
        "bob,0001,untouched,0,",
        "bob,0002,tried,2,2020-04-10T10:00:00+00:00",
        "bob,0003,tried,,2020-04-11T10:00:00+00:00",
        *(f"cy,{problem},untouched,0," for problem in SET),
    ]
    grid = [" ".join(line.split()) for line in run("standings", "aoj", "set.csv", *club, *period).stdout.splitlines()]
    assert grid[2:4] == ["ann 1 1 1 +2 04-07 h1 04-08 u 04-13", "bob 0 0 0 before -2 04-10 - 04-11"]
    whole_day = ojskill.load("aoj").standings(SET, "ann", solved="log.csv", until="2020-04-13")
    assert list(whole_day.status) == ["solved", "helped", "solved"]


HOURS = {"since": "2026-07-11 04:00", "until": "2026-07-11 06:00"}


def contest(*rows, **options):
    """Standings on abc450's first two problems. A row is a user, a letter, a verdict and seconds from the start."""
    start = pd.Timestamp(HOURS["since"]).timestamp()
    log = [(user, f"abc450_{task}", verdict, start + seconds) for user, task, verdict, seconds in rows]
    solved = pd.DataFrame(log, columns=["user", "problem", "verdict", "time"])
    return ojskill.load("atcoder").standings(["abc450_a", "abc450_b"], solved=solved, **HOURS, **options)


def test_only_judged_submissions_within_the_hours_count():
    cases = {
        "compiles": ([("CE", 60), ("CE", 120), ("AC", 180)], "solved", 1),
        "never_judged": ([("CE", 60), ("WJ", 120)], "untouched", 0),
        "again": ([("AC", -9000), ("WA", 60), ("AC", 120), ("WA", 180), ("AC", 240)], "solved", 2),
        "fails_again": ([("AC", -9000), ("WA", 60)], "tried", 1),
        "early_tries": ([("WA", -2), ("WA", -1), ("AC", 0)], "solved", 1),
        "late_tries": ([("WA", 60), ("WA", 7200), ("WA", 9000)], "tried", 1),
        "only_late": ([("WA", 9000)], "untouched", 0),
        "last_second": ([("AC", 7199)], "solved", 1),
        "closing_second": ([("WA", 60), ("AC", 7200)], "upsolved", 1),
    }
    found = contest(*((user, "a", *row) for user, (rows, _, _) in cases.items() for row in rows))
    found = found[found.problem == "abc450_a"].set_index("user")
    assert {user: (row.status, row.tries) for user, row in found.iterrows()} == {
        user: case[1:] for user, case in cases.items()
    }
    assert [f"{found.time[user]:%H:%M}" for user in ("again", "late_tries")] == ["04:02", "04:01"]


def test_a_penalty_ranks_by_solves_and_then_by_icpc_time():
    dee = [*(("dee", "a", "WA", 60 * n) for n in range(1, 7)), ("dee", "a", "AC", 1800), ("dee", "b", "AC", 2400)]
    eve = [("eve", "a", "CE", 60), ("eve", "a", "AC", 239), ("eve", "b", "AC", 2460)]
    fay = [("fay", "a", "AC", 1), ("fay", "b", "WA", 60)]
    assert list(contest(*dee, *eve, *fay).user.unique()) == ["dee", "eve", "fay"]
    totals = contest(*dee, *eve, *fay, penalty=5).groupby("user", sort=False).penalty.sum()
    assert list(totals.items()) == [("eve", 3 + 41), ("dee", 30 + 6 * 5 + 40), ("fay", 0)]


def test_a_penalty_needs_a_start(club):
    assert "--since" in run("standings", "aoj", "set.csv", *club, "--penalty", 20, status=1).stderr


def test_several_sets_give_a_table_for_the_term(club):
    pd.DataFrame({"problem": ["0001"]}).to_excel("week1.xlsx", index=False)
    pd.DataFrame({"problem": ["0003", "0004"]}).to_excel("week2.xlsx", index=False)
    Path("bob").touch()  # a handle stays one, though a file has its name
    command = "standings", "aoj", "week1.xlsx", "week2.xlsx", "bob", "ann", *club
    rows = table(*command)
    assert list(rows.columns) == ["user", "problem", "status", "tries", "time", "set"]
    assert rows[["user", "set", "status"]].to_numpy().tolist() == [
        ["ann", "week1", "solved"],
        ["ann", "week2", "solved"],
        ["ann", "week2", "untouched"],
        ["bob", "week1", "solved"],
        ["bob", "week2", "tried"],
        ["bob", "week2", "tried"],
    ]
    grid = [" ".join(line.split()) for line in run(*command).stdout.splitlines()]
    assert [grid[0], *grid[2:5]] == ["user solved week1 week2", "ann 2 1 1", "bob 1 1 0", "problems 1 2"]
    by_name = ojskill.load("aoj").standings({"April": ["0001"], "May": "week2.xlsx"}, "ann", solved="log.csv")
    assert list(by_name["set"]) == ["April", "May", "May"]


def test_a_contests_id_is_a_set_with_its_own_order_and_letters(club):
    Path("log.csv").write_text("user,problem\nann,1183A\n")
    lines = run("standings", "codeforces", "1118", *club).stdout.splitlines()
    assert lines[0].split()[2:] == ["A", "B", "C", "D1", "D2", "E", "F1", "F2"]
    assert "neither a file nor a contest" in run("standings", "codeforces", "week1", *club, status=1).stderr


def test_a_set_that_mixes_judges_is_refused_for_that_reason(club):
    with pytest.raises(ojskill.InputError, match=r"problems of AtCoder: 'abc300_a'\. Standings are for one judge"):
        ojskill.load("aoj").standings(["0001", "abc300_a"], solved="log.csv")


def test_fetched_standings_say_why_they_may_be_empty(serve, club):
    fill(serve("atcoder"), CONTESTS["atcoder"])
    notes = run("standings", "atcoder", "abc219", "bob").stderr
    assert ("can lag by days" in notes, "VJudge" in notes) == (True, True)
    assert "VJudge" not in run("standings", "aoj", "set.csv", *club).stderr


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
    assert list(sheet.iloc[0, 4:10]) == ["Aizu", "|", second[0], "|", "1", "|"]
    assert list(map(letter, (25, 26, 52))) == ["Z", "AA", "BA"]


def test_the_sheet_has_links_and_difficulties_unless_they_are_hidden(club):
    picks = table("recommend", "aoj", "ann", *club, "-n", 2, "--sheet", "week.xlsx")
    _, *rows = openpyxl.load_workbook("week.xlsx").active.rows
    assert [row[3].hyperlink.target for row in rows] == list(picks.url)
    assert [row[-1].value for row in rows] == list(picks.difficulty.round())
    run("recommend", "aoj", *club, "-n", 2, "--sheet", "week.xlsx", "--hide-difficulty")
    assert "difficulty" not in pd.read_excel("week.xlsx", engine="calamine")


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
    assert ojskill.load("aoj").week(solved="log.csv").change.isna().all()  # none from a first week
    Path("log.csv").write_text(LOG + "bob,0005,2020-02-01 10:00,AC\n")
    week = ojskill.load("aoj").week(solved="log.csv")
    rows, weekly = week.set_index("user"), table("progress", "aoj", *club).groupby("user").skill
    assert rows[["this_week", "days_idle", "attention"]].T.to_dict("list") == {
        "ann": [3, 0, ""],
        "bob": [0, 2, "stuck on 2 problems"],
        "cy": [0, 42, "nothing this week"],
    }
    assert rows.change["bob"] == pytest.approx(weekly.last()["bob"] - weekly.get_group("bob").iloc[1], abs=0.01)
    lines = run("progress", "aoj", *club).stdout.strip().splitlines()
    assert (lines[0], len(lines)) == ("The week to 2020-04-13", 6)


def test_someone_back_after_years_has_no_change_over_four_weeks():
    log = pd.DataFrame({"problem": ["0001", "0002", "0003"], "time": ["2015-01-01", "2015-02-01", "2020-01-01"]})
    (row,) = ojskill.load("aoj").week(solved=log).itertuples()
    assert (np.isnan(row.change), row.attention) == (True, "back after a long break")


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
