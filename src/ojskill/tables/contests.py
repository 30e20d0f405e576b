"""Ids such as "A" or "Q1", which name a problem only together with its contest."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from ojskill.tables.columns import Column

# Few contests go past the letter O, so most ids of a table with places match this.
_PLACE = re.compile(r"(problem|task|question|exercise|[pq]|ex)?[ _-]?([a-o]\d?|ex|\d\d?[a-z]?)", re.IGNORECASE)
_FIRST_NUMBER = re.compile(r"0?[01]")


def within_contests(ids: Column, contests: Column, listed: Collection[str]) -> Column:
    """Rename problem "A" of contest 101 to "101/A", if the ids are places in a contest. Otherwise return `ids`.

    Small numbers may be a judge's own ids, so they are places only if several contests start at 0 or 1. Ids that a
    problems table has `listed` stay as they are, unless one of them is in several contests.
    """
    if 2 * sum(bool(_PLACE.fullmatch(_plain(text))) for text in ids.texts) <= len(ids.texts):
        return ids
    named = _prefixed(contests, ids)
    held = [name.rpartition("/")[2] for name in set(named.texts) - set(ids.texts)]
    if all(map(str.isdigit, held)) and sum(bool(_FIRST_NUMBER.fullmatch(text)) for text in held) < 2:
        return ids
    return ids if len(set(held)) == len(held) and any(text in listed for text in held) else named


def within_courses(contests: Column, courses: Column) -> Column:
    """Rename "hw1" of the course cs1 to "cs1/hw1", if another course has an hw1 too."""
    named = _prefixed(courses, contests)
    return named if len(named.texts) > len(contests.texts) else contests


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).removesuffix(".0")


def _prefixed(outer: Column, inner: Column) -> Column:
    """Join the two cells of each row with a slash. Where either is empty, the inner one stands."""
    codes, pairs = pd.factorize(outer.codes.astype(np.int64) * len(inner.texts) + inner.codes)
    first = np.array(list(map(_plain, outer.texts)), dtype=object)[pairs // len(inner.texts)]
    second = inner.texts[pairs % len(inner.texts)]
    renumbered, texts = pd.factorize(np.where((first != "") & (second != ""), first + "/" + second, second))
    return replace(inner, codes=renumbered[codes].astype(np.int32), texts=texts)
