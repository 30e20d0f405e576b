"""Marks in every shape of table, and the words that people write for them."""

import numpy as np
import pandas as pd
import pytest

from ojskill.api.inputs import NewcomerFiles
from ojskill.assemble import assemble
from ojskill.common.constants import GAVE_UP, HELPED, MARKS, SKIP, STARTED
from ojskill.errors import InputError
from ojskill.tables import read_solves
from tests.tables.reading import advice, summary

WORDS = {
    "started": ["started", "STARTED", "着手", "已开始"],
    "gave-up": ["gave-up", "Gave up", "gave_up", "give up", "諦め", "ギブアップ", "ｷﾞﾌﾞｱｯﾌﾟ", "断念", "放弃"],
    "helped": ["helped", "Editorial", "hint", "with help", "read the editorial", "解説", "ヒント", "題解", "题解"],
    "skip": ["skip", "Skip", "スキップ", "跳过"],
}
SOLVED_WITH_HELP = [
    "解説AC",
    "解説 ac",
    "solved with editorial",
    "AC (hint)",
    "AC(解説)",
    "看题解后通过",
    "Done w/ help",
]
LOG = "user,problem,verdict\nann,A,{}"
STATUS_SHEETS = [
    "user,problem,status\nann,A,{}\nann,B,Done",
    "user,problem,solved\nann,A,{}\nann,B,yes",
    "problem,ann,bob\nA,{},0\nB,1,0",
    "user,A,B\nann,{},+2\nbob,,",
]


@pytest.mark.parametrize(("mark", "word"), [(mark, word) for mark, words in WORDS.items() for word in words])
def test_a_mark_stands_alone_in_a_log_but_help_is_a_solve_on_a_sheet(write, mark, word):
    assert summary(read_solves(write(LOG.format(word)))) == f"ann[{mark}]A"
    solve = "ann+A " if mark == "helped" else ""
    for sheet in STATUS_SHEETS:
        assert summary(read_solves(write(sheet.format(word)))) == f"{solve}ann[{mark}]A ann+B"


@pytest.mark.parametrize("word", SOLVED_WITH_HELP)
def test_a_word_that_says_solved_is_a_solve_and_a_mark_anywhere(write, word):
    for table in [LOG + "\nann,B,AC", *STATUS_SHEETS]:
        assert summary(read_solves(write(table.format(word)))) == "ann+A ann[helped]A ann+B"


def test_a_solve_with_help_gives_its_time_to_both_rows():
    times = [1_600_000_000, 1_700_000_000]
    frame = pd.DataFrame({"user": "ann", "problem": ["A", "B"], "result": ["解説AC", "自力AC"], "time": times})
    solves = read_solves(frame)
    assert summary(solves) == "ann+A ann[helped]A ann+B"
    assert solves.time.tolist() == [times[0], *times]


@pytest.mark.parametrize("word", ["help", "stuck", "solution", "start", "パス", "解説あり", "no hint", "解説なしAC"])
def test_an_ambiguous_word_is_refused(write, word):
    for table in [LOG, *STATUS_SHEETS]:
        with pytest.raises(InputError, match="is not a known"):
            read_solves(write(table.format(word)))


@pytest.mark.parametrize(
    ("word", "read"),
    [("skipped", "ann?A"), ("tried", "ann-A"), ("in progress", "ann-A"), ("not started", ""), ("pass", "ann+A")],
)
def test_verdicts_that_resemble_marks_are_no_marks(write, word, read):
    assert summary(read_solves(write(LOG.format(word)))) == read


def test_options_override_a_mark(write):
    options = {"accepted": "解説AC", "failed": "gave up", "unjudged": "hint"}
    for text in [
        "user,problem,verdict\nann,A,解説AC\nann,B,gave-up\nann,C,Hint",
        "user,A,B,C\nann,解説AC,gave-up,Hint",
    ]:
        assert summary(read_solves(write(text), **options)) == "ann+A ann-B ann?C"


@pytest.mark.parametrize("word", [*MARKS, "editorial", "解説AC"])
@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("user,problem,verdict\nann,A,AC\nann,B,AC", {}),
        ("user,problem,verdict\nann,A,0\nann,A,1\nann,B,", {}),
        ("user,problem,state\nann,A,AC\nann,B,AC", {}),
        ("user,problem,state\nann,A,WA\nann,B,AC", {}),
        ("user,problem,type\nann,A,WA\nann,B,AC", {}),
        ("user,problem,state\nann,A,✔\nann,B,", {}),
        ("user,problem,done\nann,A,yes\nann,B,no", {}),
        ("user,problem,score\nann,A,100\nann,B,0\nann,C,40", {"full_marks": 100}),
        ("user,problem,score\nann,A,0\nann,A,100", {"full_marks": 100}),
    ],
)
def test_a_mark_changes_no_other_row(write, text, options, word):
    plain, marked = (read_solves(write(text + more), **options) for more in ("", f"\nann,A,{word}"))
    assert summary(marked).startswith(summary(plain) + " ")
    assert marked.outcome[-1] in MARKS.values()
    assert marked.has_verdicts == plain.has_verdicts


def test_the_score_of_a_mark_is_no_rival_to_the_status(write):
    solves = read_solves(write("user,problem,status,score\nann,A,passed,10\nann,B,gave up,0"))
    assert summary(solves) == "ann+A ann[gave-up]B"


@pytest.mark.parametrize("name", ["state", "type", "mark"])
def test_a_column_of_marks_is_found_under_any_name(write, name):
    assert summary(read_solves(write(f"user,problem,{name}\nann,A,gave up"))) == "ann[gave-up]A"


def test_marks_among_empty_cells_need_their_column_named(write):
    path = write("user,problem,how\nann,A,\nann,B,hint")
    with pytest.raises(InputError, match="could hold the outcome") as error:
        read_solves(path)
    assert summary(read_solves(path, column=advice(error)[0])) == "ann?A ann[helped]B"


def test_marks_beside_the_verdict_are_read_or_named(write):
    text = "user,problem,verdict,mark\nann,A,AC,{}"
    assert summary(read_solves(write(text.format("helped")))) == "ann+A ann[helped]A"
    assert read_solves(write(text.format("skip"))).notes == ("Set aside the column 'mark'.",)


@pytest.mark.parametrize(
    "text",
    [
        "user,problem,link\nann,A,Editorial\nann,B,Editorial",
        "user,problem,解説\nann,A,解説\nann,B,解説",
        "user,problem,notes\nann,A,with help\nann,B,",
        "problem,editorial,ann\nA,Editorial,1\nB,Editorial,1",
        "problem,解説,ann\nA,解説,1\nB,解説,1",
        "problem,ann,notes\nA,1,hint\nB,1,",
        "problem,ann,bob,\nA,1,0,hint\nB,1,0,",
        "user,A,B,notes\nann,1,1,skip",
    ],
)
def test_links_and_notes_are_no_marks(write, text):
    assert summary(read_solves(write(text))) == "ann+A ann+B"


@pytest.mark.parametrize("total", [2, 3])
def test_a_total_may_count_solves_with_help_or_not(write, total):
    solves = read_solves(write(f"user,A,B,C,done so far\nann,✔,✔,解説AC,{total}\nbob,,,諦め,0"))
    assert summary(solves) == "ann+A ann+B ann+C ann[helped]C bob[gave-up]C"


def test_a_log_of_marks_without_a_header_is_refused(write):
    with pytest.raises(InputError, match="has no header"):
        read_solves(write("ann,A,started\nbob,B,gave-up"))


def test_exported_marks_read_back_beside_a_list_of_solves(write):
    solved = read_solves(write("user,problem\nann,A", name="solved.csv"))
    rows = zip("AABC", range(4), ["started", "helped", "gave-up", "skip"], strict=True)
    header = "user,problem,time,verdict\n"
    text = header + "".join(f"ann,{problem},2026-12-31T10:00:0{second}Z,{mark}\n" for problem, second, mark in rows)
    history = assemble([solved, read_solves(write(text))]).history
    assert history.solved.tolist() == [True]
    assert history.marks.kind.tolist() == [STARTED, HELPED, GAVE_UP, SKIP]
    assert np.array_equal(history.marks.time, 1_798_711_200 + np.arange(4))

    files = NewcomerFiles(solved=[write("user,problem\nann,A", name="solved.csv"), write(header)])
    history = assemble(files.solves([])).history
    assert history.users.tolist() == ["ann"]
    assert not len(history.marks.kind)
