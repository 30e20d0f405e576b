"""Scoreboards and club sheets."""

import csv
import io
from datetime import time, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ojskill.assemble import assemble
from ojskill.common.constants import ACCEPTED, UNJUDGED
from ojskill.errors import InputError
from ojskill.tables import read_problems, read_solves
from tests.tables.reading import advice, summary

SOLVED = "ann+A ann+B bob+A"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("user,A,B\nann,1,1\nbob,1,0", SOLVED),
        ("Week 3,,\n\nStudent,A,B\nann,yes,yes\nbob,yes,no\nTotal,2,1", SOLVED),
        ("Rank,Name,A,B,Solved\n1,ann,✔,✔,2\n2,bob,✔,,1", SOLVED),
        ("#,Who,=,Penalty,*,A,B\n1,ann,2,50,,+,+2\n2,bob,1,9,,+ 00:09,-3", SOLVED + " bob-B"),
        ("User ID,Username,Real Name,AC,Total Submission,A,B\n1,ann,An,2,3,AC(-1),AC\n0,bob,Bo,1,1,AC,", SOLVED),
        ("Team,Hochschule,A,A time,B,B time\nann,Ulm,1,5,1,9\nbob,Jena,1,7,0,", SOLVED),
        ('Rank,Team,Score,"A\n2 / 2",B 1/4\n1,ann(An),2,0:05:00,1:02:00 (-1)\n2,bob,1,0:07:00,(-2)', SOLVED + " bob-B"),
        ("user,A,B,Summe\nann,1,1,2\nbob,1,0,1", SOLVED),
        ("user,sum,time,B\nann,1,,+\nbob,0,+,?", "ann+sum ann+B bob+time bob?B"),
        ("Team,A,B\nUlm(1),1,0\nUlm(2),0,1", "Ulm(1)+A Ulm(2)+B"),
        ("problem,title,ann,bob\nA,Hills,○,○\nB,2048,○,\u00d7", "ann+A bob+A ann+B"),
        ("No.,Problem,Link,ann,bob,Solvers\n1,A,http://a,AC,+1\n2,B,http://b,AC,WA,1", "ann+A bob+A ann+B bob-B"),
        ("problem,Titel,ann,bob\nA,Berge,1,1\nB,Seen,1,\nSum,,2,1", "ann+A bob+A ann+B"),
        ("id,0,1\np1,1,0\np2,1,1", "0+p1 0+p2 1+p2"),
        ("problem,Mark,student,title\nsum,1,0,1\nB,0,1,0", "Mark+sum title+sum student+B"),
    ],
)
@pytest.mark.parametrize("default_user", [None, "you"])
def test_results_are_read_and_the_rest_is_set_aside(write, text, expected, default_user):
    assert summary(read_solves(write(text), default_user=default_user)) == expected


def test_a_workbook_may_hold_solve_times_as_times(write):
    rows = [["Team", "Penalty", "A", "B"], ["ann", 9, time(0, 5), timedelta(hours=30)], ["bob", 7, time(0, 7), None]]
    assert summary(read_solves(write(rows))) == SOLVED


def test_a_scoreboard_makes_up_no_times_or_first_tries(write):
    data = assemble([read_solves(write("Rank,Team,A,B\n1,ann,+,0:10:00 (-1)\n2,bob,-1,\n3,idle,,\n"))])
    history = data.history
    assert (list(history.users), history.solved.tolist()) == (["ann", "bob", "idle"], [True, True, False])
    assert set(history.first_try) == {UNJUDGED}
    assert np.isnan([history.first_time, history.solve_time]).all()
    assert data.notes[0].startswith("Read 2 solves and 1 other attempt by 3 handles")
    assert data.notes[0].endswith("Set aside the column 'Rank'.")


def test_scores_need_full_marks(write):
    path = write("Username,User,a,P,points,P,Global,P\nann,An A,20.0,,5.0,*,25.0,*\nbob,Bo B,5.0,,0.0,,5.0,\n")
    with pytest.raises(InputError, match=r"row 2, column 'a': '20.0'.*--full-marks.*full_marks"):
        read_solves(path)
    problems = [read_problems(pd.DataFrame({"problem": ["a", "points"], "full_marks": [20, 5]}))]
    assert summary(read_solves(path, problems=problems)) == "ann+a ann+points bob-a"


def test_full_marks_of_one_take_any_count_for_a_solve(write):
    assert summary(read_solves(write("Team,A,B\nann,1,3\nbob,2,-1\n"), full_marks=1)) == SOLVED + " bob-B"


@pytest.mark.parametrize("corner", ["name", "", "Schüler", "Student name"])
def test_a_sheet_that_could_lie_either_way_is_refused(write, corner):
    path = write(f"{corner},A,B\nann,1,1\nbob,1,0\n")
    with pytest.raises(InputError, match="users or problems") as error:
        read_solves(path)
    as_users, as_problems = advice(error)
    assert summary(read_solves(path, column=as_users)) == SOLVED
    assert summary(read_solves(path, column=as_problems)) == "A+ann B+ann A+bob"


@pytest.mark.parametrize("header", ["Rank,Teilnehmer", "#,Teilnehmer", "id,Name"])
def test_numbered_rows_may_be_users_too(write, header):
    path = write(f"{header},hills,lakes\n1,ann,1,1\n2,bob,1,0\n")
    with pytest.raises(InputError, match="users or problems") as error:
        read_solves(path)
    assert summary(read_solves(path, column=advice(error)[0])) == "ann+hills ann+lakes bob+hills"


@pytest.mark.parametrize("status", ["👍", "fertig", "2/35", "0:00:00"])
@pytest.mark.parametrize("text", ["problem,ann,bob,cy\nA,{0},1,1\nB,{0},1,0\n", "problem,bob,ann\nA,1,{0}\nB,1,{0}\n"])
def test_an_unknown_status_is_refused_and_not_set_aside(write, text, status):
    path = write(text.format(status))
    with pytest.raises(InputError, match=r"column 'ann'.*is not a known status"):
        read_solves(path)
    assert "ann+B" in summary(read_solves(path, accepted=status))


STYLES = [("1", "0"), ("✔", "❌"), ("AC", "WA"), ("+2", "-1"), ("0:12:00 (-1)", "(-3)"), ("100", "35"), ("TRUE", "")]


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.lists(st.booleans(), min_size=3, max_size=3), min_size=1, max_size=4),
    st.sampled_from(STYLES),
    st.booleans(),
    st.sampled_from(",;\t"),
    st.booleans(),
    st.randoms(),
)
def test_any_sheet_gives_the_solves_that_it_shows(write, solved, style, row_per_user, delimiter, titled, random):
    ids, heads = [f"row{number}" for number in range(len(solved))], ["one", "two", "three"]
    columns = {"Team" if row_per_user else "Problem": ids, "Total": [sum(row) for row in solved]}
    columns |= {"Rank": range(1, len(ids) + 1)} if row_per_user else {"Title": [f"On {name}" for name in ids]}
    columns |= {head: [style[not row[at]] for row in solved] for at, head in enumerate(heads)}
    order = random.sample(list(columns), len(columns))
    text = io.StringIO()
    rows = [order, *zip(*(columns[name] for name in order), strict=True)]
    csv.writer(text, delimiter=delimiter).writerows([["Spring results"], [], *rows] if titled else rows)

    solves = read_solves(write(text.getvalue()), full_marks=100)
    down, across = (solves.user, solves.problem) if row_per_user else (solves.problem, solves.user)
    assert (set(down.categories), set(across.categories)) == (set(ids), set(heads))
    found = {
        (one, other) for one, other, outcome in zip(down, across, solves.outcome, strict=True) if outcome == ACCEPTED
    }
    assert found == {(ids[row], heads[column]) for row, column in np.argwhere(solved)}
