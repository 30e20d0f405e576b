import csv
import io
import json

import numpy as np
import openpyxl
import pandas as pd
from hypothesis import example, given
from hypothesis import strategies as st

from ojskill.tables import read_problems, to_csv, to_json, to_spreadsheet

FRAME = pd.DataFrame(
    {
        "user": ["=1+1", "田中, T", None],
        "skill": [-1234.56789, np.nan, 0.000012345678],
        "solved": pd.array([123_456_789, None, 0], dtype="Int64"),
    }
)


def test_csv():
    assert to_csv(FRAME) == 'user,skill,solved\n\'=1+1,-1234.57,123456789\n"田中, T",,\n,1.23457e-05,0\n'
    assert to_csv(FRAME[:0]) == "user,skill,solved\n"


def test_json():
    assert json.loads(to_json(FRAME.replace(0.000012345678, np.inf))) == [
        {"user": "=1+1", "skill": -1234.57, "solved": 123_456_789},
        {"user": "田中, T", "skill": None, "solved": None},
        {"user": None, "skill": None, "solved": 0},
    ]
    assert json.loads(to_json(FRAME[:0])) == []


def test_control_codes_cannot_act_on_a_terminal():
    title = "\x1b[2J\x9b\u202ea\rb"
    frame = pd.DataFrame({"title": [title]})
    assert to_csv(frame) == "title\n\\u001b[2J\\u009b\\u202ea\\u000db\n"
    assert to_json(frame).isascii()
    assert json.loads(to_json(frame)) == [{"title": title}]


@given(st.text("=+-@'\",;\t\n a", min_size=1).map(str.strip).filter(bool))
@example('="0001"')
@example("'=a")
@example("a\r\nb")
def test_text_is_harmless_and_reads_back(tmp_path_factory, title):
    text = to_csv(pd.DataFrame({"problem": ["p"], "title": [title]}))
    _, (_, cell) = csv.reader(io.StringIO(text, newline=""))
    assert cell[0] not in "=+-@\t\r"
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(text.encode())
    assert read_problems(path).rows.title.tolist() == [title]


def test_a_workbook_is_sound_whatever_a_title_holds():
    rows = [["a\ufffeb\uffff\x00", "https://judge.example/p?a=1&b=2", "javascript:alert(1)", "=1+1", 1200.0, np.nan]]
    ((title, link, script, formula, number, *_),) = openpyxl.load_workbook(io.BytesIO(to_spreadsheet(rows))).active.rows
    assert title.value == r"a\ufffeb\uffff\u0000"
    assert (link.hyperlink.target, script.hyperlink) == (rows[0][1], None)
    assert (formula.data_type, number.value) == ("s", 1200)
