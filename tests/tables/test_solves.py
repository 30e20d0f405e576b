import gzip
import io
import os
import signal
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from ojskill.common.constants import ACCEPTED, FAILED, UNJUDGED
from ojskill.errors import InputError
from ojskill.tables import grids, read_solves

LONG = "user,problem,verdict\n田中太郎,0001,WA\nNA,0002,AC\n"
LONG_ROWS = [("田中太郎", "0001", FAILED), ("NA", "0002", ACCEPTED)]
WIDE = "problem,difficulty,ann,bob,idle\n0001,100,1,0,0\n0002,,1,1,\n0003,300,0,,0\n"
WIDE_ROWS = [("ann", "0001", ACCEPTED), ("ann", "0002", ACCEPTED), ("bob", "0002", ACCEPTED)]

SAVED_AS = {
    "plain": str,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "semicolons": lambda text: text.replace(",", ";"),
    "sep-line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "title": lambda text: "Club results, autumn\n\n" + text,
    "padded-title": lambda text: "Club results,,,,\n,,,,\n" + text,
    "empty-rows": lambda text: text.replace("\n", "\n\n,,\n"),
    "spaces": lambda text: text.replace(",", " , "),
    "trailing-commas": lambda text: text.replace("\n", ",\n"),
    "margin": lambda text: "".join("," + line for line in text.splitlines(keepends=True)),
    "protected-ids": lambda text: text.replace("0001", '="0001"'),
    "xlsx": lambda text: [["Results"], [], *(line.split(",") for line in text.splitlines())],
}


def rows(solves):
    return list(zip(solves.user, solves.problem, solves.outcome, strict=True))


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize(("text", "expected"), [(LONG, LONG_ROWS), (WIDE, WIDE_ROWS)], ids=["long", "wide"])
def test_a_table_reads_the_same_however_it_was_saved(write, form, text, expected):
    assert rows(read_solves(write(SAVED_AS[form](text)))) == expected


@pytest.mark.parametrize(
    ("handle", "encoding"),
    [
        ("林", "cp932"),
        ("张三", "gbk"),
        ("김철수", "cp949"),
        ("Иван", "cp1251"),
        ("Hélène", "cp1252"),
        ("Paweł", "cp1250"),
    ],
)
def test_a_named_encoding_is_used_however_little_shows_it(write, handle, encoding):
    text = "user,problem\n" + "someone,p1\n" * 120_000 + f"{handle},p2\n"
    path = write(text.encode(encoding))
    assert read_solves(path, encoding=encoding).user[-1] == handle


@pytest.mark.parametrize("unicode", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_read_as_such_beside_files_in_a_named_encoding(write, unicode):
    assert rows(read_solves(write(LONG.encode(unicode)), encoding="cp1252")) == LONG_ROWS


@pytest.mark.parametrize("encoding", ["klingon", "hex"])
def test_an_unknown_encoding_is_refused(write, encoding):
    with pytest.raises(InputError, match="not a text encoding"):
        read_solves(write(LONG), encoding=encoding)


def test_utf16_longer_than_a_block_is_read_whole(write):
    assert len(read_solves(write(("user,problem\n" + "田中,p1\n" * 120_000).encode("utf-16")))) == 120_000


def test_a_change_of_encoding_far_down_a_file_is_refused(write):
    text = "user,problem\n" + "田中,p1\n" * 120_000
    with pytest.raises(InputError, match="not UTF-8 text throughout"):
        read_solves(write(text.encode() + "田中,p2\n".encode("cp932")))


def test_ctrl_c_during_a_read_is_not_blamed_on_the_file(write, monkeypatch):
    class Interrupted(io.TextIOWrapper):
        def read(self, size):
            signal.default_int_handler(signal.SIGINT, None)

    path = write(LONG)
    with monkeypatch.context() as patch:
        patch.setattr(io, "TextIOWrapper", Interrupted)
        with pytest.raises(KeyboardInterrupt):
            read_solves(path)


def test_a_pipe_is_read():
    reader, writer = os.pipe()
    os.write(writer, LONG.encode())
    os.close(writer)
    assert rows(read_solves(f"/dev/fd/{reader}")) == LONG_ROWS
    os.close(reader)


def test_columns_go_by_any_name_and_a_repeated_header_is_skipped(write):
    header = "id,Epoch Second,Problem ID,User ID,result\n"
    solves = read_solves(write(f"{header}7,1000000000,p,u,AC\n{header}8,2000000000,q,u,WA\n"))
    assert rows(solves) == [("u", "p", ACCEPTED), ("u", "q", FAILED)]
    assert solves.time.tolist() == [1e9, 2e9]


def test_chunks_share_their_codes_and_keep_row_numbers(write, monkeypatch):
    monkeypatch.setattr(grids, "_CHUNK_CELLS", 12)
    assert rows(read_solves(write(WIDE))) == WIDE_ROWS
    text = "user,problem,verdict\n" + "".join(f"u{row % 4},p{row},AC\n" for row in range(10))
    assert list(read_solves(write(text)).user) == [f"u{row % 4}" for row in range(10)]
    with pytest.raises(InputError, match="row 12"):
        read_solves(write(text + "u,p,60\n"))


def test_a_workbook_is_searched_past_its_notes_and_keeps_types(write):
    table = [["user", "problem", "verdict", "date"], [7, 1124, True, datetime(2001, 9, 9, 1, 46, 40)]]
    solves = read_solves(write([["Notes", "by the coach"]], table))
    assert rows(solves) == [("7", "1124", ACCEPTED)]
    assert solves.time.tolist() == [1e9]


def test_a_wide_table_lists_idle_users_and_unsolved_problems(write):
    solves = read_solves(write(WIDE.replace("problem", "")))
    assert list(solves.user.categories) == ["ann", "bob", "idle"]
    assert solves.listed.rows.problem.tolist() == ["0001", "0002", "0003"]
    np.testing.assert_equal(solves.listed.rows.label.tolist(), [100, np.nan, 300])


def test_data_frames_go_through_the_same_checks(write):
    wide = pd.read_csv(write(WIDE), dtype={"problem": str})
    for frame in (wide, wide.set_index("problem"), wide.set_index("problem").rename_axis(None)):
        assert rows(read_solves(frame)) == WIDE_ROWS
    assert rows(read_solves(write(wide.to_csv()))) == WIDE_ROWS
    long = pd.DataFrame({"user": pd.Categorical([" a", "b"]), "problem": [1.0, 2.0], "result": [True, False]})
    assert rows(read_solves(long)) == [("a", "1", ACCEPTED), ("b", "2", FAILED)]
    with pytest.raises(InputError, match="data frame, row 2, column 'user': an empty cell"):
        read_solves(long.assign(user=["a", None]))


@pytest.mark.parametrize(
    ("outcome", "verdicts"),
    [
        (ACCEPTED, "AC,ok,Accepted,1,1.0,TRUE"),
        (
            FAILED,
            "WA,TLE,MLE,RE,PE,OLE,QLE,NG,0,false,WRONG_ANSWER,Wrong answer on test 3,PARTIAL,CHALLENGED",
        ),
        (FAILED, "REJECTED,FAILED,SECURITY_VIOLATED,IDLENESS_LIMIT_EXCEEDED,PRESENTATION_ERROR"),
        (
            UNJUDGED,
            "CE,COMPILATION_ERROR,CRASHED,SKIPPED,UNKNOWN,WJ,WR,IE,3/20,3/20 WA,TESTING,SUBMITTED,PRETESTS_OK,",
        ),
    ],
)
def test_known_verdicts(outcome, verdicts):
    frame = pd.DataFrame({"user": "u", "problem": "p", "verdict": verdicts.split(",")})
    assert set(read_solves(frame).outcome) == {outcome}


def test_the_user_says_what_other_verdicts_mean(write):
    path = write("user,problem,status\nu,p,4\nu,q,1\nu,r,PE\n")
    with pytest.raises(InputError, match="'1' is not a known verdict"):  # beside 4 it is no success
        read_solves(path, accepted=["4"])
    assert read_solves(path, accepted=["4", "pe"], failed=["1"]).outcome.tolist() == [
        ACCEPTED,
        FAILED,
        ACCEPTED,
    ]
    with pytest.raises(InputError, match="both"):
        read_solves(path, accepted=["4"], failed=["4"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "Title\n\nuser,problem,verdict\n\nu,p1,60\n",
            r"table.csv, row 5, column 'verdict': '60'.*--accepted",
        ),
        ("user,problem,verdict\nu,p,MOON\nu,p,-1\n", "'MOON' is not a known verdict, nor is '-1'"),
        ("user,problem\nu,p\n,q\n", "row 3, column 'user': an empty cell"),
        ("user,problem\nu,p\nDoe, Jo,q\n", "row 3: a row has more cells"),
        ("user,problem\n" + "u,p\n" * 60 + "a,b,c,d,e\n", "row 62: a row has more cells"),
        ('user,problem\nu,p\n"u,q\nv,r\n', "row 3: a quotation mark is never closed"),
        ('user,problem\n"u,p\nv",q\n', "row 2.*stray quotation mark"),
        ("user,problem,User\nu,p,v\n", "more than one column 'user'"),
        ("name,problem\nann,p\n", "names no user column.*--column user=NAME"),
        ("problem,ann\np,2\n", "row 2, column 'ann': '2' is not a known status"),
        ("problem,ann\np,1\n,1\n", "row 3: solves have no problem id"),
        ("problem,ann,,bob\np,1,1,0\n", "row 2, column 3: a solve has no handle"),
        ("ann,bob\n1,0\n0,1\n1,1\n", "only 0 and 1 in its first column"),
        ("", "it is empty"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "xls workbook of the old kind"),
        ("<table><tr><td>Rank<td>User</table>", "is HTML"),
        ("\n<!DOCTYPE html>\n<title>Just a moment</title>", "is HTML"),
        ("9,1600000000,7B,OK\n10,1600000050,8C,OK\n", "has no header"),
        ("ann,7B,WA\nann,8C,AC\n", "has no header"),
        ("7B,8C,9D\n", "no rows under its header"),
        ("7B,1\n8C,0\n", "has no header"),
        ("ann,7B\nbob,8C\n", "header"),
        (b"SQLite format 3\0\x10\0", "a SQLite database"),
        (b"PK\x03\x04 and no more", "not an xlsx workbook"),
        (gzip.compress(LONG.encode(), mtime=0)[:-10], "cut-off gzip"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_fault_is_named_with_its_place(write, content, message):
    with pytest.raises(InputError, match=message):
        read_solves(write(content))


@pytest.mark.parametrize("text", ["", " \n\n", "\ufeff"])
def test_an_empty_file_is_no_newcomer(write, text):
    with pytest.raises(InputError, match="it is empty"):
        read_solves(write(text), default_user="you")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*absent.csv"):
        read_solves(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0001\n0002\n", [("you", "0001", ACCEPTED), ("you", "0002", ACCEPTED)]),
        ("problem\n0001\n", [("you", "0001", ACCEPTED)]),
        ("problem,title\n0001,Hills\n", [("you", "0001", ACCEPTED)]),
        ("problem,verdict\n0001,0\n", [("you", "0001", FAILED)]),
        (LONG, LONG_ROWS),
        (WIDE, WIDE_ROWS),
    ],
)
def test_a_newcomer_need_not_be_named(write, text, expected):
    assert rows(read_solves(write(text), default_user="you")) == expected


@pytest.mark.parametrize("text", ["problem\n", "user,problem\n"])
def test_a_newcomer_may_have_solved_nothing(write, text):
    solves = read_solves(write(text), default_user="you")
    assert (len(solves), list(solves.user.categories)) == (0, ["you"])
