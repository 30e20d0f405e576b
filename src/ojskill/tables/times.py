"""Times as logs and people write them, turned into Unix seconds. A time without a zone is UTC."""

import math
import re
import unicodedata
import warnings
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ojskill.common.constants import DAY
from ojskill.common.wording import quoted
from ojskill.data import Floats
from ojskill.errors import InputError
from ojskill.tables.columns import Column
from ojskill.tables.numbers import LARGEST, number

EARLIEST = 365 * DAY  # an earlier time is a zero in some time zone, which systems write for an unknown time
_LATEST = 1e11  # as seconds the year 5138, and as milliseconds 1973
_SPREADSHEET_1970 = 25_569  # spreadsheets count days from 1899-12-30
_SPREADSHEET_DAYS = (32_874, 73_051)  # 1990 to 2100
_ORDERS = ("dmy", "mdy", "ymd")
_THREE_NUMBERS = re.compile(r"(\d{1,2})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})\b,?(.*)")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[年./-] ?(\d{1,2}) ?[月./-] ?(\d{1,2})日?(?: ?\(.\))?(.*)")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY_AND_MONTH = rf"(\d\d?(st|nd|rd|th)?[ ./-]+{_MONTH}|{_MONTH}[ ./-]+\d\d?(st|nd|rd|th)?)"
_YEAR = r"[ ,./-]+([\d:]{8} )?\d\d(?!:)"  # without one, the parser would make it up
_NAMED_MONTH = re.compile(rf"([a-z]+,? )?{_DAY_AND_MONTH}{_YEAR}", re.IGNORECASE)
_DURATION = re.compile(r"(\d{1,4}([.,]\d+)?|\d+(:\d\d)+) ?(m?s)?")
_TIME_OF_DAY = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))? ?(?:([ap])m)?", re.IGNORECASE)
# A date with a clock that is past midnight, Unix time, a date of 14 digits, or a spreadsheet's day with a fraction.
_INSTANT = re.compile(r".*\d.*[ T](?!0?0:00(?!:(?!00)))\d\d?:\d\d.*|[12]\d{9,}([.,]\d+)?|[345]\d{4}[.,]\d+")
_LONGEST_DATE = 100  # characters, twice a date in full words; the parser is slow to refuse a long text
_ZERO_DATE = "0000-00-00"  # MySQL's
_ISO_DAY = r"\d{4}-\d\d-\d\d"


def machine_times(cells: "pd.Series[Any]") -> Floats:
    """Parse the cells that are numbers or ISO dates, which pandas does quickly. The other cells give NaN."""
    if pd.api.types.is_datetime64_any_dtype(cells):
        return _since_1970(cells)
    if not pd.api.types.is_numeric_dtype(cells):
        cells = cells.astype(str)
        dated = cells.str.match(_ISO_DAY, na=False)
        if dated.any():
            return _since_1970(cells.where(dated))
    values = pd.to_numeric(cells, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.abs(values) <= LARGEST, values, np.nan)


def _since_1970(cells: "pd.Series[Any]") -> Floats:
    moments = pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce").dt.tz_localize(None)
    elapsed = moments.to_numpy().astype("datetime64[ms]") - np.datetime64(0, "ms")
    # A date such as 9999-12-31 must not pass for a number of milliseconds.
    return np.asarray(np.minimum(elapsed / np.timedelta64(1, "s"), _LATEST - 1), dtype=float)


def could_be_times(cells: list[str]) -> bool:
    """Tell whether a column's first cells could be dates, and are not all running times or times of day."""
    return not all(_DURATION.fullmatch(cell) for cell in cells) or not cells


def is_date(text: str) -> bool:
    return any(pattern.match(text) for pattern in (_THREE_NUMBERS, _YEAR_FIRST, _NAMED_MONTH))


def has_times_of_day(cells: list[str]) -> bool:
    """Tell whether a column's first cells give more than the day."""
    return any(map(_INSTANT.fullmatch, cells))


def are_times_of_day(cells: list[str]) -> bool:
    return all(map(_TIME_OF_DAY.fullmatch, cells))


def seconds_of_day(column: Column) -> Floats:
    """Return the seconds since midnight. An empty cell is midnight."""

    def seconds(text: str) -> float:
        if not (found := _TIME_OF_DAY.fullmatch(text or "0:00")):
            raise ValueError(text)
        hour = int(found[1]) % 12 + 12 * (found[4] in "pP") if found[4] else int(found[1])
        return 3600 * hour + 60 * int(found[2]) + int(found[3] or 0)

    unreadable = "is not a time of day. Write it as 09:30, or name the column of dates with --column time=NAME."
    return column.convert([seconds], unreadable=unreadable, ambiguous="")


def times_of(plain: Floats, rest: Column, other_remedy: str = "") -> Floats:
    """Return Unix seconds. `plain` is what `machine_times` parsed, and `rest` holds the cells that it could not."""
    if any(rest.texts):
        is_in_doubt = any(_THREE_NUMBERS.fullmatch(unicodedata.normalize("NFKC", text)) for text in rest.texts)
        spelled = rest.convert(
            [partial(_instant, order=order) for order in (_ORDERS if is_in_doubt else _ORDERS[:1])],
            unreadable=f"is not a date written like the others. Write 2020-01-31 09:30 or Unix seconds.{other_remedy}",
            ambiguous="could have its day, month and year in more than one order. Write dates as 2020-01-31.",
        )
        plain = np.where(np.isnan(plain), spelled, plain)
    return in_seconds(np.where(plain > 0, plain, np.nan))


def in_seconds(values: Floats) -> Floats:
    """Tell a number's unit from its size."""
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    if _SPREADSHEET_DAYS[0] <= low <= high <= _SPREADSHEET_DAYS[1]:
        return np.round((values - _SPREADSHEET_1970) * DAY)
    for layout, unit in (("%Y%m%d", 1), ("%Y%m%d%H%M%S", 1e6)):
        if 1990_01_01 * unit <= low <= high <= 9999_12_32 * unit:
            with suppress(ValueError):
                return _since_1970(pd.to_datetime(pd.Series(values).astype("Int64").astype(str), format=layout))
    while high >= _LATEST:
        values, high = np.where(values >= _LATEST, values / 1000, values), high / 1000
    return values


def _instant(text: str, *, order: str) -> float:
    if text.startswith(_ZERO_DATE):
        return math.nan
    for mark in ".,":
        with suppress(ValueError):
            return number(text, decimal=mark)
    return _date_and_time(text, order)


def _date_and_time(text: str, order: str) -> float:
    """The time that `text` spells, if dates such as 01/02/03 have their parts in this order."""
    if len(text := unicodedata.normalize("NFKC", text)) > _LONGEST_DATE:
        raise ValueError(text)
    if found := _THREE_NUMBERS.fullmatch(text):
        # No country puts the month first between dots.
        part = dict(zip("dmy" if found[2] == "." else order, found.group(1, 3, 4), strict=True))
        year = datetime.strptime(part["y"], "%Y" if len(part["y"]) == 4 else "%y").year
        text = f"{date(year, int(part['m']), int(part['d']))} {found[5].strip()}"
    elif found := _YEAR_FIRST.fullmatch(text):
        text = f"{date(*map(int, found.group(1, 2, 3)))} {found[4].strip()}"
    elif not _NAMED_MONTH.match(text):
        raise ValueError(text)
    # The parser would read UTC+9 as POSIX does, nine hours behind.
    text = re.sub(r"(UTC|GMT)(?=[+-])", "", text).replace("JST", "+09:00")
    with warnings.catch_warnings(action="ignore"):
        return min(pd.Timestamp(text.strip()).timestamp(), _LATEST - 1)


def parse_day_start(day: str | date) -> float:
    """The first instant of a UTC day, in Unix seconds."""
    if isinstance(day, datetime) and day.tzinfo:
        day = day.astimezone(UTC)
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", str(day).strip())
    starts = set()
    for order in _ORDERS:
        with suppress(ValueError, OverflowError):
            starts.add(_date_and_time(text, order) // DAY * DAY)
    if len(starts) != 1:
        fault = "could be more than one day" if starts else "is not a date"
        raise InputError(f"{quoted(str(day))} {fault}. Write it as 2020-01-31.")
    return starts.pop()


def parse_moment(moment: str | date, *, end: bool) -> float:
    """A time in Unix seconds. A day alone stands for its first instant, or with `end` for its last."""
    if isinstance(moment, datetime):
        return pd.Timestamp(moment).timestamp()
    day = (parse_day_end if end else parse_day_start)(moment)  # which refuses what is no date, or is ambiguous
    for order in _ORDERS if ":" in str(moment) else ():
        with suppress(ValueError, OverflowError):
            return _date_and_time(str(moment).strip(), order)
    return day


def parse_day_end(day: str | date) -> float:
    """The last instant of a UTC day: a time is on or before that day if it is at most this."""
    return math.nextafter(parse_day_start(day) + DAY, -math.inf)
