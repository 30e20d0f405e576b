"""Whatever a table holds, a reader gives data or an InputError. Any other exception fails these tests."""

import gzip
import random
from contextlib import suppress
from functools import partial

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ojskill import tables
from ojskill.assemble import assemble, catalogue_of
from ojskill.common.wording import Message
from ojskill.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")
fuzz = settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])

NAMES = ["user", "problem", "verdict", "time", "label", "same_as", "released", "rating", "tags", "ann", ""]
NAMES += ["team", "rank", "total", "name", "done", "score", "full_marks", "event_type", "A", "B"]
NAMES += ["contest", "link", "By yourself?", "ABC440", "aoj"]
WORDS = [
    "",
    "0",
    "1",
    "AC",
    "u",
    "1,5",
    "1e999",
    "9" * 30,
    "2020-01-31",
    "0001-01-01",
    "1/2/2020",
    "May 5 20",
    '"',
    *["✔", "x", "+2", "-1", "0:10:00", "100", "50%", "7/10", "Total", "Submit", "A", "abc440", "skip", "no"],
]
headers = st.sampled_from([[], ["problem"], ["user"], ["user", "problem"], ["contest", "A"]]).flatmap(
    lambda first: st.lists(st.sampled_from(NAMES), min_size=1, max_size=3).map(first.__add__)
)
words = st.sampled_from(WORDS) | st.sampled_from(["0", "1"]) | st.text(max_size=4)
values = words | st.none() | st.floats() | st.integers() | st.booleans() | st.datetimes() | st.lists(words, max_size=2)


def read_every_way(source):
    for reader in (
        tables.read_aliases,
        tables.read_pairs,
        tables.read_ratings,
        partial(tables.read_names, kind="user"),
    ):
        with suppress(InputError):
            reader(source)
    with suppress(InputError):
        ids = list(catalogue_of([tables.read_problems(source)]).ids)
        assert ids == sorted(set(ids))
    for default_user, full_marks in ((None, None), ("you", 100)):
        with suppress(InputError):
            data = assemble([tables.read_solves(source, default_user=default_user, full_marks=full_marks)])
            assert all(data.history.users)
            assert set(data.history.problem) <= set(range(len(data.catalogue)))


@fuzz
@given(headers, st.data(), st.sampled_from(",;\t"), st.sampled_from(["\n", "\r\n", "\r"]))
def test_any_text_table(write, header, data, delimiter, newline):
    row = st.lists(words, min_size=len(header), max_size=len(header))
    rows = data.draw(st.lists(row | row | st.lists(words, max_size=7), max_size=4))
    read_every_way(write(newline.join(map(delimiter.join, [header, *rows]))))


@fuzz
@given(headers, st.data())
def test_any_data_frame(header, data):
    rows = data.draw(st.lists(st.lists(values, min_size=len(header), max_size=len(header)), max_size=3))
    read_every_way(pd.DataFrame(rows, columns=header, dtype=object).infer_objects())


@fuzz
@given(st.sampled_from(["csv", "gzip", "xlsx"]), st.floats(0, 1), st.binary(max_size=6), st.booleans())
def test_any_damage_to_a_file(write, kind, where, junk, cut):
    text = b"user,problem,time\nann,p,100\nbob,q,200\n"
    if kind == "xlsx":
        whole = write([["user", "problem"], ["ann", 1]]).read_bytes()
    else:
        whole = gzip.compress(text, mtime=0) if kind == "gzip" else text
    at = int(where * len(whole))
    read_every_way(write(whole[:at] + junk + (b"" if cut else whole[at + len(junk) :])))


@settings(fuzz, max_examples=40)
@given(st.data())
def test_any_tabs(write, data):
    cells = st.lists(st.lists(st.sampled_from(WORDS), min_size=2, max_size=3), max_size=3)
    read_every_way(write(*([data.draw(headers), *data.draw(cells)] for _ in range(2))))


def test_an_upload_gives_no_more_than_it_holds_or_a_message_for_the_page():
    draw, read = random.Random(0), 0
    runs = [unit * 900 for unit in (",", '"', " ", "1", "1:", "\n", "\ufdfa", "a-")]
    for _ in range(150):
        header = ["problem", "time", "verdict"][draw.random() < 0.2 :] + draw.choices(NAMES, k=draw.choice([0, 2, 25]))
        usual = ["p", "2024-03-01", draw.choice(["skip", "解説AC"]), *draw.choices(WORDS, k=len(header))][: len(header)]
        rows = [[draw.choice(WORDS + runs) if draw.random() < 0.05 else cell for cell in usual] for _ in range(4)]
        try:
            marks = tables.read_uploaded_marks("\n".join(map(",".join, [header, *rows])), "ann", most_rows=10)
        except InputError as error:
            assert isinstance(error.args[0], Message)  # noqa: PT017
        else:
            read += 1
            assert len(marks) <= 2 * 10
            assert max(map(len, marks.problem.categories), default=0) <= 1000
    assert read > 20
