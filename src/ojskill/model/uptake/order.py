"""The series that problems fall into, and their order there, as ids and contests show it on any judge."""

import re
from typing import NamedTuple, Self

import numpy as np

from ojskill.data import Catalogue, Ints

_DIGITS, _PUNCTUATION = re.compile(r"\d+"), re.compile(r"[\W_]")
_AFTER_STEM = re.compile(r"[_-]|\d{3}|\d[^_-]*$")
_LESSON = 5  # problems of a set that count as one turn, which is about a lesson or a contest


class Order(NamedTuple):
    """Each array has an entry for each problem.

    A series is a run of contests whose names differ only in their digits, such as the ABCs. Or it is a set: problems
    outside contests whose ids open alike, such as a course.
    """

    series: Ints
    turn: Ints  # numbers the contests of each series in turn, and the lessons of each set
    place: Ints  # in its contest, from 1; 0 in a set
    rank: Ints  # among all problems, by series, turn and id

    @classmethod
    def of(cls, catalogue: Catalogue) -> Self:
        contests = catalogue.contest
        of_contest = {held: (f"contest {_DIGITS.sub('', held)}", _natural(held)) for held in set(contests)}
        keys = [
            (*(of_contest[held] if held else (f"set {_stem(name)}", "")), _natural(name))
            for name, held in zip(catalogue.ids, contests, strict=True)
        ]
        ranked = sorted(range(len(keys)), key=keys.__getitem__)
        series, contest, _ = np.array(keys, dtype=object).reshape(-1, 3)[ranked].T
        opens_series = series != np.append("", series)[:-1]
        opens = opens_series | (contest != np.append("", contest)[:-1])
        place = np.arange(len(keys)) - np.flatnonzero(opens)[np.cumsum(opens) - 1]
        in_set, rank = contest == "", np.argsort(ranked)
        turn = np.cumsum(opens | (in_set & (place % _LESSON == 0)))
        columns = np.cumsum(opens_series), turn, np.where(in_set, 0, place + 1), np.arange(len(keys))
        return cls(*(column[rank].astype(np.int32) for column in columns))


def _stem(problem: str) -> str:
    """Give the opening of an id: ITP1 for ITP1_2_A, abc for abc107_b, p for p017, and nothing for 0017."""
    return _AFTER_STEM.split(problem, maxsplit=1)[0]


def _natural(name: str) -> str:
    """Give a key by which 9B comes before 10A, and book_z before book_aa."""
    if name[-2:-1] == "_" and name[-1].isalpha():
        name = f"{name[:-1]} {name[-1]}"
    return _DIGITS.sub(lambda digits: digits[0].zfill(12), name)


def names_series(tag: str, contest_or_id: str) -> bool:
    """Tell whether a tag only repeats how a name opens, as "icpc prelim" does for ICPCPrelim2015."""
    name, opening = (_PUNCTUATION.sub("", text).casefold() for text in (contest_or_id, tag))
    return bool(opening) and name.startswith(opening)
