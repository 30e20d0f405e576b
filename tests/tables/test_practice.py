"""Practice sheets, rosters and lists, as people keep them."""

import openpyxl
import pytest

import ojskill
from ojskill.assemble import locate
from ojskill.errors import InputError
from ojskill.tables import read_names, read_problems, read_roster, read_solves
from tests.tables.reading import advice, summary

WEEKS = {"Week 1": "Problem,Status\n4A,AC\n71A,WA", "Week 2": "Goals\n\nStatus,Problem\nAC,455A"}
PAGE = "https://codeforces.com/problemset/problem/{}"


@pytest.fixture
def own(write):
    return lambda content, user="you", **notation: read_solves(write(content), default_user=user, **notation)


@pytest.mark.parametrize(
    ("tabs", "expected"),
    [
        (WEEKS, "you+4A you-71A you+455A"),
        ({"Read me": "Tick what you solve", **WEEKS, "Next": "Problem,Status\n1A,"}, "you+4A you-71A you+455A"),
        ({"All": "Problem,Title\n1A,Squares", "Totals": "Week,Solved\n1,1\n2,1", **WEEKS}, "you+4A you-71A you+455A"),
        ({"Week 1": "4A\n71A", "Week 2": "455A"}, "you+4A you+71A you+455A"),
        ({"DP": "問題,状態\n4A,済", "ABC": "回,A,B\nABC440,○,"}, "you+4A you+ABC440/A"),
        ({"ABC440": "Problem,Done\nA,✔\nB,", "ARC200": "Problem,Done\nA,\nB,✔"}, "you+ABC440/A you+ARC200/B"),
        ({"Apr": "user,problem\nann,4A", "May": "user,problem\nbob,4A", "Sum": "user,4A\nann,1"}, "ann+4A bob+4A"),
        ({"Apr": "user,problem\nann,p1", "May": "user,problem\nbob,p1"}, "ann+p1 bob+p1"),
        ({"hw1": "user,problem\nann,Q1", "hw2": "user,problem\nann,Q1"}, "ann+hw1/Q1 ann+hw2/Q1"),
        ({"One": "Team,A,B\nann,+,", "Two": "Team,A,B\nann,+,-1"}, "ann+One/A ann+Two/A ann-Two/B"),
        ({"Easy": "problem,ann,bob\n4A,1,0", "Hard": "problem,ann,cy\n455A,1,1"}, "ann+4A ann+455A cy+455A"),
    ],
)
def test_every_tab_of_results_is_read_and_every_tab_is_named(own, tabs, expected):
    solves = own(tabs)
    assert summary(solves) == expected
    assert all(repr(tab) in " ".join(solves.notes) for tab in tabs)


def test_a_hidden_tab_is_named_and_not_read(write):
    book = openpyxl.load_workbook(path := write(WEEKS, name="book.xlsx"))
    book["Week 2"].sheet_state = "hidden"
    book.save(path)
    solves = read_solves(path, default_user="you")
    assert (summary(solves), solves.notes) == ("you+4A you-71A", ("Set aside the tab 'Week 2'.",))


@pytest.mark.parametrize(
    ("tabs", "fault"),
    [
        (WEEKS | {"Week 3": "Problem,Status\n1A,meh"}, r"\(tab 'Week 3'\), row 2.*'meh'"),
        (WEEKS | {"Week 3": "Aufgabe,Stand\n1A,AC"}, "another form on 'Week 3'"),
        ({"Solved": "Problem\n4A", "To do": "Problem\n71A"}, "'Solved', 'To do'.*verdict=none"),
    ],
)
def test_a_tab_that_cannot_be_joined_is_refused_by_name(own, tabs, fault):
    with pytest.raises(InputError, match=fault):
        own(tabs)


def test_a_tab_for_each_person_is_not_one_persons(own):
    tabs = {"Ann": "Problem,Done\n455A,✔\n580C,", "Bob": "Problem,Done\n455A,\n580C,✔"}
    with pytest.raises(InputError, match="name the user, such as 'Ann'"):
        own(tabs)
    assert summary(own(tabs, "bob")) == "bob+580C"


@pytest.mark.parametrize(
    ("name", "alone", "helped"),
    [
        ("By yourself?", "Yes", "No"),
        ("By yourself?", "Yes", "Hint"),
        ("Solved without editorial", "TRUE", "FALSE"),
        ("On my own", "✔", ""),
        ("自力", "○", "\u00d7"),
        ("自力AC?", "はい", "解説"),
        ("解説を見た", "", "○"),
        ("解説", "なし", "あり"),
        ("Editorial", "no", "yes"),
        ("usedAI", "0", "1"),
        ("Hints used", "0", "3"),
        ("Help", "-", "editorial"),
        ("Looked at the solution", "N", "Y"),
        ("How", "alone", "with a hint"),
    ],
)
@pytest.mark.parametrize("header", ["Problem,Status", "Problem,Solved", "Problem,Ergebnis"])
def test_help_in_a_column_of_its_own_is_read(own, header, name, alone, helped):
    solves = own(f"{header},{name}\n4A,AC,{alone}\n71A,AC,{helped}\n1A,WA,{helped}")
    assert summary(solves) == "you+4A you+71A you[helped]71A you-1A"
    assert f"Took {name!r} to say that 1 solve had help." in solves.notes


def test_help_counts_far_down_a_sheet_and_beside_an_earlier_try(own):
    rows = "".join(f"{number}A,AC,\n" for number in range(100, 400))
    assert summary(own(f"Problem,Status,Hint\n{rows}4A,WA,yes\n4A,AC,")).endswith(
        "you+399A you-4A you+4A you[helped]4A"
    )


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Problem,Status,By yourself?\n4A,AC,Yes\n71A,AC,Mostly", "By yourself?"),
        ("Problem,Status,By yourself?\n4A,AC,Yes\n71A,AC,", "By yourself?"),
        ("Problem,自力AC\n4A,○\n71A,", "自力AC"),
        ("Problem,Status,Editorial\n4A,AC,\n71A,AC,x", "Editorial"),
        ("Problem,1st try,2nd try\n4A,AC,\n71A,WA,AC", "2nd try"),
        ("problem,ann,ann hint,bob\n4A,1,1,0", "ann hint"),
        ("contest,A,B,Editorial?\nABC440,○,○,yes", "Editorial?"),
    ],
)
def test_help_that_is_unclear_is_refused_by_name(own, text, name):
    with pytest.raises(InputError) as error:
        own(text)
    assert repr(name) in str(error.value)


@pytest.mark.parametrize(
    ("name", "cell", "is_named"),
    [
        ("Second go", "WA", True),
        ("Checked", "yes", True),
        ("Help", "a friend", True),
        ("Notes", "解説AC", True),
        ("Editorial available", "yes", True),
        ("Editorial", "https://example.org/editorial/1", False),
        ("Hint", "try small cases", False),
        ("Subject", "AI", False),
        ("Minutes", "35", False),
        ("Starred", "yes", False),
    ],
)
def test_an_unread_column_is_named_if_it_may_hold_results(own, name, cell, is_named):
    solves = own(f"Problem,Status,{name}\n4A,AC,{cell}")
    assert (summary(solves), solves.notes) == ("you+4A", (f"Set aside the column {name!r}.",) * is_named)


@pytest.mark.parametrize(
    "text",
    [
        "contest,A,B,C\nABC440,○,△,\nABC441,○,-,○",
        "Round\\Problems,A,B,C\nABC440,○,△,\nABC441,○,-,○",
        "精進表,,,\n,A問題,B問題,C問題\nABC440,AC,WA,\nABC441,AC,,AC",
        "ABC,A,B,C\n440,1,-1,0\n441,1,0,1\nTotal,2,0,1",
        "Date,Contest,Rank,A,B,C,Perf\n2026-01-10,ABC 440,812,✔,tried,,1\n2026-01-17,ABC 441,5,✔,,✔,950",
        "C,A,contest,B\n,○,ABC440,△\n○,○,ABC441,",
        "Contest,Index,Status\nABC440,A,AC\nABC440,B,WA\nABC441,A,AC\nABC441,C,AC",
        "problem,ABC440,ABC441\nA,○,○\nB,△,\nC,,○",
        "user,contest,A,B,C\nyou,abc440,○,△,\nyou,abc441,○,,○",
        "Contest,Problem,Status\nABC440,A,done\n,B,trying\nABC441,A,done\n,C,done",
        "Contest,Problem,Status\nABC440,,\n,A,AC\n,B,WA\n,C,\nABC441,,\n,A,AC\n,C,AC",
        "コンテスト,問題,結果\nABC440,A - Cats,AC\nABC440,B - Dogs,WA\nABC441,A - Owls,AC\nABC441,C - Bats,AC",
    ],
)
def test_contests_by_letters_are_one_persons_solves(own, atcoder, text):
    solves = own(text)
    found = solves.problem.rename_categories(lambda name: atcoder.ids[locate(atcoder, [name])[0]])
    assert set(solves.user.categories) == {"you"}
    assert set(zip(found, solves.outcome == 1, strict=True)) == {
        ("abc440_a", True),
        ("abc440_b", False),
        ("abc441_a", True),
        ("abc441_c", True),
    }


@pytest.fixture(scope="module")
def atcoder():
    return ojskill.load("atcoder")._questions.members.catalogue


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("contest,problem,s1,s2\nABC440,abc440_a,1,0\nABC440,abc440_b,1,1", "s1+abc440_a s1+abc440_b s2+abc440_b"),
        ("Rank,Name,Round,A,B\n1,ann,final,+,\n2,bob,final,,+", "ann+A bob+B"),
        ("contest,problem,ann,bob\n7,A,1,0\n,B,1,1\n8,A,0,1", "ann+7/A ann+7/B bob+7/B bob+8/A"),
        ("user,week,A,B\nann,1,1,0\nann,2,1,0", "ann+1/A ann+2/A"),
        ("problem,Ai,alone_wolf\n4A,1,1", "Ai+4A alone_wolf+4A"),
    ],
)
def test_a_clubs_sheet_is_not_taken_for_one_persons(own, text, expected):
    assert summary(own(text)) == expected


def test_a_grid_of_contests_is_no_log_of_users_named_by_letters(write):
    path = write("contest,A,B\n1850,1,0\n1851,1,1")
    with pytest.raises(InputError, match="one person's grid") as error:
        read_solves(path)
    assert summary(read_solves(path, column=advice(error)[0])) == "A+1850 A+1851 B+1851"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("contest,problem\n1,A\n2,A\nw,Kites\nw,Boats\nw,Gates", "1/A 2/A Kites Boats Gates"),
        ("contest,problem\n1,A\n1,B\n2,A\n,1000", "1/A 1/B 2/A 1000"),
        ("contest,problem\n1,A\n,B\n2,A\n,B", "1/A 1/B 2/A 2/B"),
        ("contest,lab,problem\n1,,A\n1,,B\n,x,A\n,y,A", "1/A 1/B x/A y/A"),
        ("hw,problem\nx,1\ny,1\ny,Kites\ny,Boats", "x/1 y/1 Kites Boats"),
        ("hw,problem\nh1,Q1\nh1,Q2\nh1,bonus\nh2,bonus", "h1/Q1 h1/Q2 h1/bonus h2/bonus"),
        ("week,problem\n1,4A\n1,71A\n2,4A", "4A 71A 4A"),
        ("week,problem\n1,p1\n2,p100\n2,p101", "p1 p100 p101"),
    ],
)
def test_each_place_is_named_after_its_contest_whatever_stands_beside_it(write, text, expected):
    header, *rows = text.splitlines()
    solves = read_solves(write("\n".join([f"user,{header}", *(f"ann,{row}" for row in rows)])))
    assert list(solves.problem) == expected.split()


WRITTEN = {
    "codeforces": {
        "231A": ["CF231-D2-A", "231A - Team", "231 A. Team", "#231A", "231/Problem A", "3. 231A", "CF231 Div2 A"],
        "1033C": ["CF1033-D12-C"],
        "1077F1": ["CF1077-D3-F1"],
        "1036D": ["1036D Vasya", "1036-D2-D"],
        None: ["UVA 231", "Round 231 A", "Team"],
    },
    "atcoder": {
        "typical90_b": ["typical90/002", "典型90 2", "典型002", "競プロ典型90問/002 - Brackets"],
        "typical90_aa": ["Typical 90 #027"],
        "tessoku_book_cj": ["鉄則 B11", "tessoku-book/B11"],
        "dp_z": ["EDPC Z", "Educational DP Contest/Z - Frog"],
        "arc089_a": ["ABC 86 C", "ABC086 C問題", "AtCoder Beginner Contest 086 C", "abc086_c Traveling"],
        "abc233_h": ["ABC233/H/Ex"],
        None: ["typical90/091", "ABC440", "鉄則 11", "EDPC 3"],
    },
    "aoj": {"ITP1_1_A": ["ITP1/1_A", "itp1-1-a", "ITP1_1_A: Hello"], "0001": ["0001: Hills"]},
}


@pytest.mark.parametrize("judge", WRITTEN)
def test_ids_are_found_as_sheets_and_practice_sets_write_them(judge):
    catalogue = ojskill.load(judge)._questions.members.catalogue
    expected = {written: problem for problem, spellings in WRITTEN[judge].items() for written in spellings}
    found = [catalogue.ids[at] if at >= 0 else None for at in locate(catalogue, expected)]
    assert dict(zip(expected, found, strict=True)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("問題,自力AC,解説AC\n4A,○,\n71A,,○\n1A,,", "you+4A you+71A you[helped]71A"),
        ("Problem,AC,Solved with help\n4A,TRUE,FALSE\n71A,TRUE,TRUE\n1A,FALSE,FALSE", "you+4A you+71A you[helped]71A"),
        ("Problem,Attempted,Solved,Upsolved\n4A,✔,✔,\n71A,✔,-,✔\n1A,✔,,\n5B,,,", "you+4A you+71A you-1A"),
    ],
)
def test_a_box_for_each_status_is_read(own, text, expected):
    assert summary(own(text)) == expected


def test_another_sites_number_is_not_the_judges(own):
    assert summary(own("Platform,Problem\nAOJ,1068\nCSES,1068\nCF,4A")) == "you+1068 you+CSES/1068 you+4A"


def test_a_number_in_a_practice_set_keeps_the_sets_name(own):
    assert summary(own("contest,problem,done\ntypical90,027,yes\ntypical90,030,no")) == "you+typical90/027"


@pytest.mark.parametrize("header", ["Problem,Link", "Title,URL"])
def test_a_link_says_which_problem_a_title_means(own, write, header):
    text = f"{header},Status\nLong Words,{PAGE.format('71/A')},AC"
    assert list(own(text).problem) == read_names(write(text), "problem") == [PAGE.format("71/A")]


@pytest.mark.parametrize(
    ("trying", "untried"),
    [
        ("挑戦中", "未挑戦"),
        ("取り組み中", "未提出"),
        ("Trying", "Not tried"),
        ("🟡 Working on it", "⬜ Not yet attempted"),
        ("WIP", "untouched"),
        ("WA", ""),
        ("WA", "No"),
    ],
)
def test_what_was_not_tried_stays_untried(own, trying, untried):
    assert summary(own(f"problem,status\na1,AC\nb1,{trying}\nc1,{untried}")) == "you+a1 you-b1"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("First Name,Codeforces\nKim,kim1\nLee,lee2", {"kim1": {"codeforces": "kim1"}, "lee2": {"codeforces": "lee2"}}),
        ("AtCoder\nkim1", {"kim1": {"atcoder": "kim1"}}),
        ("名簿,\n氏名,AtCoderのID\n山田\u3000花子,hana", {"山田\u3000花子": {"atcoder": "hana"}}),
        ("user,CF handle,Codeforces rating,AOJ ID\nKim,@k,1500,なし", {"Kim": {"codeforces": "k", "aoj": ""}}),
        ("Name,What is your AtCoder username?\nKim,k", {"Kim": {"atcoder": "k"}}),
        ("aoj,atcoder\n,k", {"k": {"aoj": "", "atcoder": "k"}}),
        ("Club members\n\n1. ann\n2. bob", {"ann": {}, "bob": {}}),
        ("```csv\nSpring term\n\nann\nbob\n```", {"ann": {}, "bob": {}}),
        (",Name\n,ann", {"ann": {}}),
        ({"Notes": "Meet on Fridays", "Year 1": "user\nann", "Year 2": "Handle\nbob"}, {"ann": {}, "bob": {}}),
    ],
)
def test_a_roster_is_read(write, content, expected):
    assert read_roster(write(content)) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (WEEKS, "4A 71A 455A"),
        ("Contest,Problem\nABC440,A\n,B\nABC441,\n,A", "ABC440/A ABC440/B ABC441/A"),
        ({"ABC440": "A\nB", "ABC441": "A"}, "ABC440/A ABC440/B ABC441/A"),
        ("Problem list\n4A\n71A", "4A 71A"),
    ],
)
def test_a_list_of_problems_is_read(write, content, expected):
    assert read_names(write(content), "problem") == expected.split()


def test_a_small_table_names_what_it_leaves_too(write, caplog):
    path = write({"Notes": "Ask the coach", **WEEKS})
    assert list(read_problems(path).rows.problem) == ["4A", "71A", "455A"]
    assert [message.partition(": ")[2] for message in caplog.messages] == [
        "Read the tabs 'Week 1', 'Week 2'.",
        "Set aside the tab 'Notes'.",
        "Set aside the column 'Status'.",
    ]
