"""Long tables as other systems export them and people keep them."""

import numpy as np
import pandas as pd
import pytest

from ojskill.assemble import assemble
from ojskill.common.constants import ACCEPTED, FAILED, UNJUDGED
from ojskill.errors import InputError
from ojskill.tables import read_problems, read_solves
from tests.tables.reading import advice, summary

T = 1_600_000_000


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"submitid,teamid,probid,submittime,result\n1,3,9,{T}.5,timelimit\n2,3,9,{T + 9},correct", "3-9 3+9"),
        ("user,problem,status,result\nu,p,D,IR\nu,q,AB,AB\nu,r,D,AC", "u-p u?q u+r"),
        ("user_id,problem_id,status\nu,p,WA: Presentation Error\nu,p,Judge Not Available", "u-p u?p"),
        ("Student ID,Exercise,Is correct\ns,e,no\ns,e,yes", "s-e s+e"),
        ("team,member,problem,Passed?\nRed,ann,p,1\nRed,bob,p,0", "ann+p bob-p"),
        ("用户名,题号,结果\n甲,1,答案错误\n甲,2,答案正确", "甲-1 甲+2"),
        ("user,problem,type\nu,p,WA\nu,p,AC", "u-p u+p"),
        ("user,problem,Ergebnis\nu,p,WA\nu,p,AC", "u-p u+p"),
        ("user,problem,score,max score\nu,p,3.5E+01,100\nu,p,1.00E+02,100", "u-p u+p"),
        ("user,problem,score\nu,p,0\nu,p,1", "u-p u+p"),
        ("user,problem,score\nu,p,7/10\nu,p,10/10\nu,q,100%\nu,r,CE", "u-p u+p u+q u?r"),
        ("user,problem,score,max score\nu,p,5,5\nu,q,5,10", "u+p u-q"),
        ("user,problem,verdict,points\nu,p,AC,5\nu,q,AC,0", "u+p u+q"),
        ("user,problem,language,problem rating,contest_id,url\nu,p,C,0,1,a\nu,q,Go,1,2,b", "u+p u+q"),
        (",user,problem\n0,u,p\n1,u,q", "u+p u+q"),
    ],
)
def test_other_names_and_verdicts(write, text, expected):
    assert summary(read_solves(write(text))) == expected


def test_a_tutors_other_events_are_no_first_tries(write):
    rows = [f"X-Hint,s,p,FALSE,{T}", f"Session.Start,s,,,{T}", f"Submit,s,p,TRUE,{T + 1}", f"Run.Test,s,q,TRUE,{T + 2}"]
    data = assemble([read_solves(write("\n".join(["EventType,SubjectID,ProblemID,Correct,ServerTimestamp", *rows])))])
    assert (list(data.catalogue.ids), data.history.first_try.tolist()) == (["p"], [ACCEPTED])
    assert "Left out 3 events" in data.notes[0]


@pytest.mark.parametrize(
    ("cells", "notation"),
    [
        (["0", "1"], {}),
        (["", "1"], {}),
        (["false", "true"], {}),
        (["40", "100"], {"full_marks": 100}),
        (["falsch", "richtig"], {"accepted": "richtig", "failed": "falsch"}),
    ],
)
def test_a_column_that_could_be_the_outcome_is_never_passed_over(write, cells, notation):
    path = write("user,problem,Mein Stand\nu,p,{}\nu,q,{}\n".format(*cells))
    with pytest.raises(InputError, match="'Mein Stand' could hold the outcome") as error:
        read_solves(path)
    as_outcome, ignored = advice(error)
    assert (read_solves(path, column=as_outcome, **notation).outcome == ACCEPTED).tolist() == [False, True]
    assert summary(read_solves(path, column=ignored)) == "u+p u+q"


@pytest.mark.parametrize("status", ["Completed", "Submitted", "OK"])
def test_a_status_of_the_judging_does_not_pass_for_the_outcome(write, status):
    path = write(f"user,problem,status,score\nu,p,{status},0\nu,p,{status},10\n")
    with pytest.raises(InputError, match="either could be the outcome") as error:
        read_solves(path)
    assert summary(read_solves(path, column=advice(error)[1], full_marks=10)) == "u-p u+p"


def test_a_best_score_is_not_full_marks(write):
    path = write("user;task;score\nu;p;60\nu;p;99,5\nu;q;50\nv;p;0\n")
    with pytest.raises(InputError, match=r"'60'.*'99,5', '50', '0'.*--full-marks.*full_marks"):
        read_solves(path)
    assert summary(read_solves(path, full_marks=100)) == "u-p u-p u-q v-p"
    problems = [read_problems(pd.DataFrame({"problem": ["q", "p"], "full_marks": [50, None]}))]
    assert summary(read_solves(path, problems=problems, full_marks=99.5)) == "u-p u+p u+q v-p"
    with pytest.raises(InputError, match=r"row 2.*no full_marks"):
        read_solves(path, problems=problems)
    with pytest.raises(InputError, match=r"row 3.*above the full marks of 60"):
        read_solves(path, full_marks=60)
    assert summary(read_solves(path, full_marks=60, accepted="99,5")) == "u+p u+p u-q v-p"


def test_a_refusal_lists_every_status_code(write):
    path = write("user,problem,result\n" + "".join(f"u,p,{code}\n" for code in range(-2, 13)))
    with pytest.raises(InputError) as error:
        read_solves(path, accepted="4")
    assert [code for code in range(-2, 13) if f"'{code}'" not in str(error.value)] == [4]
    path = write("user,problem,result\nu,p,-1\nu,p,0\nu,p,-2\n")
    with pytest.raises(InputError, match="'0'"):
        read_solves(path, failed="-1", unjudged="-2")
    assert summary(read_solves(path, accepted="0", failed="-1", unjudged="-2")) == "u-p u+p u?p"


@pytest.mark.parametrize(
    "text",
    [
        "Problem,Name,Solved?\n7A,One,✅\n7B,Two,❌\n7C,Three,\n7D,Four,✔\ufe0f\n",
        "Problem,Difficulty,Status\n7A,Easy,Done\n7B,Hard,To do\n7C,Hard,Not started\n7D,Easy,Solved\n",
        "Problem,Done,Revisit\n7A,TRUE,TRUE\n7B,FALSE,FALSE\n7C,FALSE,TRUE\n7D,TRUE,FALSE\n,FALSE,FALSE\n",
        "Problem,Date solved\n7A,2020-01-05\n7B,\n7D,2020-01-06\n",
        "Problem,Erledigt\n7A,✓\n7B,\n7C,\n7D,✓\n",
        "Problem,Completed,Points\n7A,o,100\n7B,x,0\n7C,,200\n7D,o,300\n",
    ],
)
def test_a_checklist_holds_solves_and_no_tries(write, text):
    assert summary(read_solves(write(text), default_user="you")) == "you+7A you+7D"


@pytest.mark.parametrize("text", ["ID,Name,Done\n7A,One,✔\n7B,Two,\n", "problem,solved\n7A,2020-01-05\n7B,\n"])
def test_the_advice_on_an_unclear_checklist_works(write, text):
    with pytest.raises(InputError) as error:
        read_solves(write(text), default_user="you")
    assert summary(read_solves(write(text), default_user="you", column=advice(error)[-1])) == "you+7A"


def test_a_lone_x_may_mean_either(write):
    path = write("problem,done\np,x\nq,\n")
    with pytest.raises(InputError, match=r"'x' is not a known status.*--accepted"):
        read_solves(path, default_user="you")
    assert summary(read_solves(path, default_user="you", accepted="x")) == "you+p"


@pytest.mark.parametrize(
    ("text", "first_try"),
    [
        (f"problem,done,date\np,yes,{T}\nq,no,\n", UNJUDGED),
        (f"problem,status,date\np,Solved,{T}\n", UNJUDGED),
        (f"problem,score,date\np,10,{T}\n", UNJUDGED),
        (f"problem,score,date\np,10,{T}\np,3,{T - 1}\n", FAILED),
        (f"problem,verdict,date\np,AC,{T}\n", ACCEPTED),
    ],
)
def test_only_judged_submissions_show_a_first_try(write, text, first_try):
    history = assemble([read_solves(write(text), default_user="you", full_marks=10)]).history
    assert (history.first_try.tolist(), history.solve_time.tolist()) == ([first_try], [T])


def test_several_people_do_not_pass_for_one_newcomer(write):
    path = write("Name,Problem,Result\nann,p,AC\nbob,p,WA\n")
    with pytest.raises(InputError, match="several people") as error:
        read_solves(path, default_user="you")
    assert summary(read_solves(path, default_user="you", column=advice(error)[0])) == "ann+p bob-p"


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("handle,aufgabe,verdict\nu,1,AC\nv,1,WA\n", {"problem": "Aufgabe"}),
        ("handle,aufgabe,stand\nu,1,AC\nv,1,WA\nv,1,WA\n", {"problem": "aufgabe"}),
        ("wer,problem,result\nu,1,AC\nv,1,WA\n", {"user": "wer"}),
        ("wer,problem,stand\nuwe,1,AC\nvera,1,WA\n", {"user": "wer"}),
    ],
)
def test_a_log_with_an_unknown_name_does_not_pass_for_a_sheet(write, text, column):
    with pytest.raises(InputError, match=f"--column {next(iter(column))}=NAME"):
        read_solves(write(text))
    assert read_solves(write(text), column=column).outcome.tolist()[:2] == [ACCEPTED, FAILED]


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ({"time": "when"}, "no column 'when': its columns are 'user', 'problem'"),
        ({"score": "user"}, "takes the fields user, problem, verdict, time"),
        ({"user": "user", "time": "user"}, "two fields"),
    ],
)
def test_a_wrong_column_is_refused(write, column, message):
    with pytest.raises(InputError, match=message):
        read_solves(write("user,problem\nu,p\n"), column=column)


@pytest.mark.parametrize("running", ["12", "0.05", "15 ms", "00:01:10"])
def test_a_running_time_is_no_date(write, running):
    text = f"user,problem,time,in_date\nu,p,{running},{T}\nu,q,0,{T}\n"
    assert read_solves(write(text)).time.tolist() == [T, T]
    path = write(text.replace("in_date", "Abgabe"))
    with pytest.raises(InputError, match=r"column 'time'.*--column time=NAME.*--column time=none"):
        read_solves(path)
    assert read_solves(path, column={"time": "Abgabe"}).time.tolist() == [T, T]
    assert np.isnan(read_solves(path, column={"time": "none"}).time).all()


@pytest.mark.parametrize("zero", ["0", "-1", "1970-01-01 09:00:00", "0000-00-00 00:00:00", "0001-01-01T00:00:00Z"])
@pytest.mark.parametrize("time", [T, 1000 * T, "2020-09-13 12:26:40"])
def test_a_time_of_zero_is_unknown(write, zero, time):
    np.testing.assert_equal(read_solves(write(f"user,problem,time\nu,p,{zero}\nv,p,{time}\n")).time, [np.nan, T])


def test_names_that_were_retyped_are_joined_or_named(write):
    wide_ann = "\uff41\uff4e\uff4e"
    text = f'user,problem\nann,2345\n{wide_ann},"2,345"\nbob,2345.0\nbob,2.345\nbob,7.0\n'
    data = assemble([read_solves(write(text))])
    assert (list(data.history.users), list(data.catalogue.ids)) == (["ann", "bob"], ["2.345", "2345", "7.0"])
    assert data.history.solved_counts().tolist() == [1, 3]
    assert any("'2.345' and '2345'" in note for note in data.notes)
    newcomer = assemble([read_solves(write('user,problem\ncy,"2,345.00"\n'))], known=data.catalogue)
    assert newcomer.history.problem.tolist() == [1]


@pytest.mark.parametrize("day", ["17/10/2026", "2026-10-17 09:00", "Oct 17, 2026"])
def test_dates_under_an_unknown_name_are_named_unless_the_log_has_times(write, day):
    (note,) = read_solves(write(f'user,problem,Marked on\nann,p1,"{day}"')).notes
    assert "--column time='Marked on'" in note
    assert read_solves(write(f'user,problem,time,Marked on\nann,p1,{T},"{day}"')).notes == ()
