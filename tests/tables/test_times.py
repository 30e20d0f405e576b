from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import pytest

from ojskill.errors import InputError
from ojskill.tables import parse_day_end, parse_day_start, read_solves

MORNING = datetime(2020, 1, 31, 9, 30, tzinfo=UTC).timestamp()
MIDNIGHT = datetime(2020, 1, 31, tzinfo=UTC).timestamp()


def times(*cells):
    return read_solves(pd.DataFrame({"user": "u", "problem": "p", "time": list(cells)})).time.tolist()


@pytest.mark.parametrize(
    "cell",
    [
        1580463000,
        "1580463000000",
        1580463000000000,
        "1,580,463,000",
        20200131093000,
        43861 + 9.5 / 24,
        "2020-01-31T09:30:00Z",
        "2020-01-31 18:30:00+0900",
        "2020-01-31 18:30 JST",
        "2020-01-31 18:30 UTC+9",
        "2020/1/31 9:30",
        "2020年1月31日 9:30",
        "31.01.2020 09:30",
        "31/01/2020 09:30",
        "1/31/20 9:30 AM",
        "Jan/31/2020 09:30",
        "Fri, 31 Jan 2020 09:30:00 GMT",
        "January 31st, 2020 9:30",
        pd.Timestamp("2020-01-31 18:30+09:00"),
    ],
    ids=str,
)
def test_spellings_of_one_time(cell):
    assert times(cell) == [MORNING]


def test_one_row_settles_the_order_of_day_and_month_for_all():
    assert times("01/02/2020", "31/01/2020") == [MIDNIGHT + 86_400, MIDNIGHT]
    assert times("02/01/2020", "01/31/2020") == [MIDNIGHT + 86_400, MIDNIGHT]


def test_spellings_and_gaps_may_mix():
    np.testing.assert_equal(times("2020-01-31", "", "1580463000", "n/a"), [MIDNIGHT, np.nan, MORNING, np.nan])


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/01/2020", "01/02/2020"], "row 2, column 'time': '01/02/2020' could have"),
        (["31/01/2020", "01/31/2020"], "is not a date written like the others"),
        *(([text], "is not a date") for text in ["now", "09:30", "Jan 31", "Jan 31 09:30", "2020-02-30", "inf"]),
    ],
)
def test_an_unclear_time_is_refused(cells, message):
    with pytest.raises(InputError, match=message):
        times(*cells)


@pytest.mark.parametrize("day", ["2020-01-31", "2020/1/31", "20200131", "31 Jan 2020", date(2020, 1, 31)])
def test_a_day_runs_from_midnight_to_just_before_the_next(day):
    assert parse_day_start(day) == MIDNIGHT
    assert MIDNIGHT + 86_399.999 < parse_day_end(day) < MIDNIGHT + 86_400


@pytest.mark.parametrize("day", ["", "2020", "2020-01", "yesterday", "01/02/2020", "2020-13-01", "1e5", "1,000,000"])
def test_an_unclear_day_is_refused(day):
    with pytest.raises(InputError, match="Write it as 2020-01-31"):
        parse_day_end(day)
