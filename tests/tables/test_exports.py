"""Exports that could be misread without a word."""

import json

import numpy as np
import pandas as pd
import pytest

import ojskill
from ojskill.assemble import assemble, catalogue_of, locate
from ojskill.common.constants import ACCEPTED, FAILED
from ojskill.data import Catalogue
from ojskill.errors import InputError
from ojskill.tables import read_names, read_problems, read_solves
from tests.tables.reading import advice, summary
from tests.tables.test_json import CONTEST, T, atcoder, event, feed


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("user,contest,problem\nu,101,A\nu,102.0,A\nu,102,B2\n", "u+101/A u+102/A u+102/B2"),
        ("user,assignment,question\nu,hw1,1\nu,hw2,1\nu,hw2,2\n", "u+hw1/1 u+hw2/1 u+hw2/2"),
        ("user,contest_id,problem\nu,abc107,arc101_b\nv,arc101,arc101_b\n", "u+arc101_b v+arc101_b"),
        ("user,Contest Title,problem\nu,x,Problem-A\nu,y,Problem-A\n", "u+x/Problem-A u+y/Problem-A"),
        ("user,course,hw,problem\nu,cs1,h1,Q1\nu,cs2,h1,Q1\n", "u+cs1/h1/Q1 u+cs2/h1/Q1"),
        ("user,course,hw,problem\nu,cs1,h1,Q1\nu,cs1,h2,Q1\n", "u+h1/Q1 u+h2/Q1"),
        ("user,cid,probid\nu,1,11\nv,2,11\nv,2,1\n", "u+11 v+11 v+1"),
    ],
)
def test_a_place_in_a_contest_is_no_id_by_itself(write, text, expected):
    assert summary(read_solves(write(text))) == expected


def test_a_problems_table_names_places_as_the_log_does(write):
    log = write("user,contest,problem\nu,101,A\n")
    for rows, expected in (("101,A,800\n102,A,900\n", "101/A"), ("101,A,800\n101,B,900\n", "A")):
        problems = [read_problems(write(f"contest,problem,label\n{rows}", name="problems.csv"))]
        data = assemble([read_solves(log, problems=problems)], problems=problems)
        assert (len(data.catalogue), data.catalogue.ids[data.history.problem[0]]) == (2, expected)


@pytest.mark.parametrize(("title", "ids"), [("Lakes", ["one/hills", "two/hills"]), ("Hills", ["hills"])])
def test_feeds_share_an_id_only_if_they_share_its_title(write, title, ids):
    other = feed(*CONTEST, event("problems", id="hills", name=title))
    data = assemble([read_solves(write(feed(*CONTEST), name="one.ndjson")), read_solves(write(other, name="two.json"))])
    assert (list(data.catalogue.ids), data.catalogue.title[-1]) == (ids, title)


SPELLINGS = {
    "4A": ["4:A", "4/a", "4 A", "CF4A", "CodeForces-4A", "https://codeforces.com/problemset/problem/4/A?locale=en"],
    "1352C1": ["1352-C1", "codeforces.com/contest/1352/problem/C1", "https://codeforces.com/contest/1352/problem/C1"],
    "abc086_a": ["ABC086A", "ABC 086 A", "abc086/A", "https://atcoder.jp/contests/abc086/tasks/abc086_a?lang=en"],
    "abc003_4": ["ABC003D"],
    "0001": ["AOJ 1", "Aizu-0001", "http://judge.u-aizu.ac.jp/onlinejudge/description.jsp?id=0001&lang=jp"],
    "ITP1_1_A": ["https://onlinejudge.u-aizu.ac.jp/courses/lesson/2/ITP1/1/ITP1_1_A"],
    None: ["https://example.org/problems/0001", "ITP11_A", "4B"],
}


@pytest.mark.parametrize(("problem", "spellings"), SPELLINGS.items())
def test_an_id_is_found_as_people_write_it(problem, spellings):
    catalogue = Catalogue.of(np.array(sorted(filter(None, SPELLINGS)), dtype=object))
    assert {catalogue.ids[at] if at >= 0 else None for at in locate(catalogue, spellings)} == {problem}


LETTERED = {
    "abc086_c": "arc089_a",
    "ABC086D": "arc089_b",
    "ARC089 C": "arc089_a",
    "ARC089E": "arc089_c",
    "ARC089_C": "arc089_c",
    "https://atcoder.jp/contests/arc089/tasks/arc089_c": "arc089_c",
    "ARC104C": "arc104_c",
    "ABC233Ex": "abc233_h",
}


def test_an_atcoder_problem_is_found_by_the_letter_that_its_contest_showed():
    bank, written = ojskill.load("atcoder"), pd.DataFrame({"problem": list(LETTERED)})
    catalogue = bank._questions.members.catalogue
    assert list(catalogue.ids[locate(catalogue, LETTERED)]) == list(LETTERED.values())
    solved = written[:2].assign(user="ann")
    assert bank.standings(written[:4], solved=solved)[["problem", "status"]].to_numpy().tolist() == [
        ["arc089_a", "solved"],
        ["arc089_b", "solved"],
        ["arc089_c", "untouched"],
    ]
    chances = bank.predict(pd.DataFrame({"user": "ann", "problem": ["ABC086C", "arc089_a"]}), solved=solved).chance
    assert chances[0] == chances[1]


def test_a_letter_is_found_in_a_table_that_lacks_the_problems_before_it(write):
    catalogue = catalogue_of([read_problems(write("problem,contest\nabc086_a,abc086\narc089_b,abc086\n"))])
    assert locate(catalogue, ["ABC086B", "ABC086C", "ABC086D"]).tolist() == [-1, -1, 1]


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("user,problem,result,points,max_score\nu,p,AC,100,100\nu,q,AC,40,100\n", "points"),
        ("user,problem,result,score\nu,p,AC,100%\nu,q,AC,40%\n", "score"),
        ("user,problem,result,score\nu,p,AC,7/7\nu,q,AC,4/7\n", "score"),
        ("user,problem,result,score,max\nu,p,AC,7,7\nu,q,AC,4,7\n", "score"),
        ("user,problem,result,tests_passed,total_tests\nu,p,AC,7,7\nu,q,AC,4,7\n", "tests_passed"),
        ("user,problem,result,passed\nu,p,AC,true\nu,q,AC,false\n", "passed"),
    ],
)
def test_a_solve_that_another_column_denies_is_refused_with_the_choice(write, text, column):
    with pytest.raises(InputError, match=f"row 3, column '{column}'") as error:
        read_solves(write(text))
    assert [summary(read_solves(write(text), column=choice)) for choice in advice(error)] == [
        "u+p u+q",
        "u+p u-q",
    ]


@pytest.mark.parametrize(("part", "best"), [(40, "AC,100"), (0, "AC,7"), (150, "AC,300"), (40, "WA,60")])
def test_a_solve_below_another_score_on_its_problem_is_refused(write, part, best):
    path = write(f"user,problem,result,score\nu,p,AC,{part}\nv,p,{best}\nw,p,WJ,pending\n")
    with pytest.raises(InputError, match=f"row 2, column 'score': '{part}' is no solve") as error:
        read_solves(path)
    assert summary(read_solves(path, column=advice(error)[0])).startswith("u+p")
    assert "u+p" not in summary(read_solves(path, column=advice(error)[1], full_marks=300))


@pytest.mark.parametrize(
    "rows",
    [
        "u,p,c1,AC,100\nv,q,c1,AC,300\nw,q,c1,WA,200",  # each problem has its own points
        "u,p,c1,AC,100\nv,p,c2,AC,300\nw,p,c2,WA,0",  # and so has each contest
        "u,p,c1,AC,496\nv,p,c1,AC,412\nw,p,c1,WA,0",  # the points fall with time
        "u,p,c1,AC,0\nv,p,c1,AC,\nw,p,c1,WA,0",  # practice gives none
    ],
)
def test_solves_may_be_worth_different_points(write, rows):
    solves = read_solves(write(f"user,problem,contest,result,score\n{rows.replace(',p,', ',maze,')}\n"))
    assert solves.outcome.tolist() == [ACCEPTED, ACCEPTED, FAILED]


def test_results_on_single_tests_are_no_solves(write):
    rows = "Submit,s,p,\nRun.Test,s,p,Success\nSubmit,s,q,\nRun.Test,s,q,TestFailed\n"
    with pytest.raises(InputError, match="'ExecutionResult' is filled only for other events"):
        read_solves(write(f"EventType,SubjectID,ProblemID,ExecutionResult\n{rows}"))


@pytest.mark.parametrize(
    "header",
    [
        "Lab1,Lab1 - Max Points,Lab1 - Lateness (H:M:S),Lab2,Lab2 - Max Points,Total Lateness (H:M:S)",
        "Lab1,Lab1 (max),Lab1 [Feedback],Lab2,Max Points: Lab2,Lab2_time",
    ],
)
def test_columns_about_a_problem_give_its_full_marks(write, header):
    rows = "ann,10,10,01:00:00,10,20,01:00:00\nbob,3,10,00:00:00,20,20,00:00:00\n"
    assert summary(read_solves(write(f"user,{header}\n{rows}"))) == "ann+Lab1 ann-Lab2 bob-Lab1 bob+Lab2"


def test_a_row_of_full_marks_gives_them(write):
    sheet = write("Student,Lab1,Lab2\nPoints Possible,10,20\nann,10,10\nbob,3,20\n")
    assert summary(read_solves(sheet)) == "ann+Lab1 ann-Lab2 bob-Lab1 bob+Lab2"


@pytest.mark.parametrize("header", ["A,A.time,A.wrong", "A,A first solve,A weight", "A_solved,A_tries,A_time"])
def test_columns_about_a_problem_are_no_problems(write, header):
    assert summary(read_solves(write(f"user,{header}\nann,1,1,1\nbob,0,1,1\n"))) == f"ann+{header.split(',')[0]}"


def test_a_failed_look_up_is_no_user(write):
    with pytest.raises(InputError, match=r"row 3.*spreadsheet's error"):
        read_solves(write("user,problem\nann,p\n#N/A,p\n"))


def test_a_handle_may_extend_another(write):
    assert summary(read_solves(write("problem,ann,ann_max\np,1,0\nq,0,1\n"))) == "ann+p ann_max+q"


@pytest.mark.parametrize(
    "cells", ["20240301,1709298300", "2024-03-01 00:00:00,2024-03-01 13:05", "2024-03-01,13:05", "2024-03-01,1:05 PM"]
)
def test_a_day_gives_way_to_a_finer_time(write, cells):
    assert read_solves(write(f"user,problem,Date,Time\nu,p,{cells}\n")).time.tolist() == [1709298300]


def test_a_reply_in_milliseconds_is_read(write):
    assert read_solves(write(json.dumps([atcoder(1, "AC") | {"epoch_second": 1000 * T}]))).time.tolist() == [T]


@pytest.mark.parametrize(
    ("day", "future"), [("2024-03-01", "2099-01-01"), ("2024-03-01", "9999-12-31"), ("20240301", "20990101")]
)
def test_a_time_in_the_future_is_named_and_counts_for_nothing(write, day, future):
    log = read_solves(write(f"user,problem,time\nu,p,{day}\nu,q,{future}\n"))
    data = assemble([log])
    assert (data.history.last_time.tolist(), data.history.solved.sum()) == ([1709251200], 2)
    assert "1 time in the future, such as that of 'u' on 'q'" in data.notes[0]
    assert assemble([log], until=1709251200).history.solved.sum() == 1


def test_an_empty_column_of_names_is_passed_over_or_named(write):
    assert summary(read_solves(write("User_Id,User_Name,A,B\n11,,1,0\n12,,0,1\n"))) == "11+A 12+B"
    with pytest.raises(InputError, match="nothing in its column 'user'"):
        read_solves(write("user,A,B\n,1,0\n,0,1\n"))


def test_rows_may_outrun_the_header_only_where_nothing_can_have_shifted(write):
    assert summary(read_solves(write("User;Prob;Status;Pages\nu;p;OK;0;0\nv;p;WA;0;0\n"))) == "u+p v-p"
    with pytest.raises(InputError, match="Add the name that the header lacks"):
        read_solves(write("user,problem,verdict\n1,u,p,OK\n2,v,p,WA\n"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"SQLite format 3\0\xff", "SQLite database"),
        (b"\x89HDF\r\n", "a fit"),
        (b"\x89PNG\0\xff", "not a table of text"),
    ],
)
def test_another_kind_of_file_is_called_what_it_is(write, content, cause):
    with pytest.raises(InputError, match=cause):
        read_solves(write(content))


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ([event("judgements", id="j", submission_id="s", simplified_judgement_type_id="NO")], "Owls-hills"),
        ([event("contest", id="c", main_scoreboard_group_id="main")], ""),
        ([event("contest", main_scoreboard_group_id="m"), event("teams", id="1", group_ids=["m"])], "1+hills"),
        (
            [
                event("judgement-types", id="SE", solved=False),
                event("judgements", id="j", submission_id="s", judgement_type_id="SE"),
            ],
            "Owls?hills",
        ),
    ],
)
@pytest.mark.parametrize("word", ['"type"', '"endpoint"'])
def test_each_version_of_a_feed(write, later, expected, word):
    assert summary(read_solves(write(feed(*CONTEST, *later).replace('"type"', word)))) == expected


def test_a_frozen_feed_says_so(write):
    frozen = event("state", frozen=pd.Timestamp(T + 30, unit="s").isoformat())
    hidden = {"type": "judgements", "id": "j", "data": None}
    assert "freeze hides the verdicts of 1 submission" in read_solves(write(feed(*CONTEST, frozen, hidden))).notes[0]
    assert not read_solves(write(feed(*CONTEST, frozen))).notes


@pytest.mark.parametrize("row", [["q", "#REF!", 1], ["#REF!", 1, 1]])
def test_an_error_in_a_workbook_is_refused(write, row):
    with pytest.raises(InputError, match=r"row 3.*'#REF!'"):
        read_solves(write([["problem", "ann", "bob"], ["p", 1, 0], row], name="sheet.xlsx"))


def test_a_frame_must_say_which_way_it_lies():
    frame = pd.DataFrame([[1, 0], [1, 1]], index=["ann", "bob"], columns=["maze", "coins"])
    for unnamed in (frame, frame.to_numpy()):
        with pytest.raises(InputError, match=r'rename_axis\("user"\)'):
            ojskill.fit(unnamed)
    assert summary(read_solves(frame.rename_axis("user"))) == "ann+maze bob+maze bob+coins"


def test_a_rosters_column_can_be_named(write):
    assert read_names(write("user,Codeforces\nAnn Ash,ann\n"), "user", column="codeforces") == ["ann"]


def test_both_kinds_of_luogu_relay_are_left_out(write):
    data = assemble([read_solves(write("user,problem\nluogu_bot1,p\nluogu__bot1,p\nann,p\n"))])
    assert list(data.history.users) == ["ann"]
