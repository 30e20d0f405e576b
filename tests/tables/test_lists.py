import numpy as np
import pandas as pd
import pytest

import ojskill
from ojskill.errors import InputError
from ojskill.tables import read_aliases, read_names, read_pairs, read_problems, read_ratings


@pytest.fixture
def labels(write):
    def read(*cells, delimiter=";"):
        lines = [f"task{delimiter}rating", *(f'p{row}{delimiter}"{cell}"' for row, cell in enumerate(cells))]
        return read_problems(write("\n".join(lines))).rows.label.tolist()

    return read


@pytest.mark.parametrize(
    ("cells", "delimiter", "expected"),
    [
        (["12,5", "1.234,5", "1.200"], ";", [12.5, 1234.5, 1200]),
        (["1,234.5", "-3"], ",", [1234.5, -3]),
        (["1\u00a0234,5", "\uff11\uff10"], "\t", [1234.5, 10]),
        (["800", "1,200"], ",", [800, 1200]),
        (["1.234", "1e3"], ",", [1.234, 1000]),
        (["", "N/A", "0"], ",", [np.nan, np.nan, 0]),
    ],
)
def test_spellings_of_numbers(labels, cells, delimiter, expected):
    np.testing.assert_equal(labels(*cells, delimiter=delimiter), expected)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("1.234", "could have"),
        ("1,234", "could have"),
        ("1200+", "is not a number"),
        ("inf", "is not a number"),
    ],
)
def test_an_unclear_number_is_refused(labels, cell, message):
    with pytest.raises(InputError, match=f"row 3, column 'rating': .* {message}"):
        labels("5", cell)


def test_every_field_of_a_problem_is_read(write):
    text = "Problem\n\nproblem,title,point,contest,released,ends,logged from,full marks,url,tags,same as\n"
    text += "01,A,5,007,2001-09-09 01:46:40,1000007200,2001-09-09 01:46:40,50,u,dp | math,2\n"
    assert read_problems(write(text)).rows.dropna(axis=1).to_dict("records") == [
        {"problem": "01", "title": "A", "label": 5, "contest": "007", "released": 1e9, "url": "u"}
        | {"ends": 1e9 + 7200, "logged_from": 1e9, "full_marks": 50, "tags": "dp|math", "same_as": "2"}
    ]


def test_tags_in_a_data_frame_may_be_lists():
    assert read_problems(pd.DataFrame({"problem": ["p"], "tags": [["dp", "math"]]})).rows.tags[0] == "dp|math"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("problem,label\np,100\nq,1\np,\np,200\n", "rows 2 and 5: problem 'p' has the labels 100 and 200"),
        ("problem,label\np,100\nq,200\nTotal,300\n", "row 4.*row of totals"),
        ("problem,difficulty\np,Easy\nq,Very hard\n", "row 2.*'Easy' is a word.*Number them"),
        ("problem,full_marks\np,0\n", "row 2.*not above 0"),
        ('[{"problem": "p"}]', "is JSON"),
        ("id,label\np,100\n", "needs a column 'problem'.*its columns are 'id', 'label'"),
    ],
)
def test_faults_of_a_problems_table(write, text, message):
    with pytest.raises(InputError, match=message):
        read_problems(write(text))


def test_aliases_pairs_and_ratings(write):
    assert read_aliases(write("user,same_as\nold,new\nplain,\n")) == (("old", "new"),)
    pairs = read_pairs(write("problem,user\n01,b\n02,a\n01,b\n"))
    assert pairs.to_dict("list") == {"user": ["b", "a", "b"], "problem": ["01", "02", "01"]}
    ratings = read_ratings(write("handle,rating\n007,1500\nunrated,\n"))
    assert ratings.to_dict("list") == {"user": ["007"], "rating": [1500]}


@pytest.mark.parametrize("text", ["ann\nuser\n007\nann\n", "user\nann\nuser\n007", "year,Handle\n1,ann\n1,user\n2,007"])
def test_names_come_with_or_without_a_header(write, text):
    assert read_names(write(text), "user") == ["ann", "user", "007"]


def test_a_table_without_the_column_is_no_list_of_names(write):
    with pytest.raises(InputError, match="needs a column 'user'"):
        read_names(write("name,year\nann,1\n"), "user")


def test_two_ids_in_a_cell_are_not_read_as_an_id_and_its_title():
    bank = ojskill.load("codeforces")
    picks = bank.recommend(solved=pd.DataFrame({"problem": ["1A"]}), level="any", only=["4A Watermelon", "71A 158A"])
    assert list(picks.problem) == ["4A"]
    assert any("'71A 158A'" in note for note in picks.attrs["notes"])
