"""Ids such as "A" or "Q1", which name a problem only together with its contest."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from ojskill.tables.columns import Column

# Few contests go past the letter O, so most ids of a table with places match this.
_PLACE = re.compile(r"(problem|task|question|exercise|[pq]|ex)?[ _]?([a-o]\d?|ex|\d\d?[a-z]?)", re.IGNORECASE)
_FIRST_NUMBER = re.compile(r"0?[01]")


def within_contests(ids: Column, contests: Column, listed: Collection[str]) -> Column:
    """Rename problem "A" of contest 101 to "101/A", if the ids are places in a contest. Otherwise return `ids`.

    Small numbers may be a judge's own ids, so they are places only if several contests start at 0 or 1. Ids that a
    problems table has `listed` stay as they are, unless one of them is in several contests.
    """
    is_place = np.array([bool(_PLACE.fullmatch(text)) for text in ids.texts], dtype=bool)
    if 2 * is_place.sum() <= len(is_place):
        return ids
    codes, pairs = pd.factorize(contests.codes.astype(np.int64) * len(ids.texts) + ids.codes)
    spelled = np.array(
        [unicodedata.normalize("NFKC", text).removesuffix(".0") for text in contests.texts], dtype=object
    )
    contest, problem = spelled[pairs // len(ids.texts)], ids.texts[pairs % len(ids.texts)]
    held = problem[contest != ""]
    if all(map(str.isdigit, held)) and sum(bool(_FIRST_NUMBER.fullmatch(text)) for text in held) < 2:
        return ids
    if len(set(held)) == len(held) and any(text in listed for text in held):
        return ids
    names = np.where((contest != "") & (problem != ""), contest + "/" + problem, problem)
    renumbered, texts = pd.factorize(names)
    return replace(ids, codes=renumbered[codes].astype(np.int32), texts=texts)
