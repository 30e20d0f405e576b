"""Phrases that notes and error messages share."""

from collections.abc import Iterable
from datetime import date, timedelta

LONGEST_QUOTE = 60


def counted(count: int, noun: str) -> str:
    """Such as "1 user" or "1,200 users"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def utc_day(seconds: float) -> str:
    """Write the UTC day of a Unix time, such as "2020-01-31"."""
    return str(date(1970, 1, 1) + timedelta(seconds=seconds // 1))


def quoted(text: str) -> str:
    """A user's text, cut short and with control characters escaped, so that it is safe to print."""
    return repr(text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "…")


def some(texts: Iterable[str], most: int = 3) -> str:
    """The first few texts, quoted, and how many more there are."""
    every = list(texts)
    shown = ", ".join(map(quoted, every[:most]))
    return shown if len(every) <= most else f"{shown} and {len(every) - most:,} more"
