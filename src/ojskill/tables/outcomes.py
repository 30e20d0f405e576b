"""From a column of verdicts, statuses or scores to the outcome of each row."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NoReturn, Self

import numpy as np
import pandas as pd

from ojskill.assemble.records import Problems
from ojskill.common.constants import ACCEPTED, FAILED, UNJUDGED
from ojskill.common.wording import some
from ojskill.data import Bools, Floats, Ints
from ojskill.errors import InputError
from ojskill.tables.cells import NO_VALUE
from ojskill.tables.columns import Column
from ojskill.tables.marks import is_mark, mark_of
from ojskill.tables.notation import Notation
from ojskill.tables.numbers import is_number, numbers_of
from ojskill.tables.verdicts import (
    ANSWERS,
    CROSSES,
    STATUSES,
    UNSOLVED,
    VERDICTS,
    meaning_of_cell,
    stated_meanings,
    verdict_key,
)

_MEANINGS_IN_A_LOG = dict.fromkeys(NO_VALUE, UNJUDGED) | VERDICTS | ANSWERS | STATUSES
_IN_PROGRESS = re.compile(r"\d+/\d+[a-z]{0,3}")  # AtCoder's "3/20" and "3/20 WA"
_SHARE = re.compile(r"(\d+(?:\.\d+)?)(?:%|/([1-9]\d*(?:\.\d+)?))")
_MOST_LISTED = 40  # unknown verdicts in a message; no judge has as many
_SAY_WHICH = "Say what each means with --accepted, --failed or --unjudged."


@dataclass(frozen=True)
class Grading:
    """The rules that the user gives for outcomes: what verdicts mean, and the full marks of problems."""

    stated: Mapping[str, int]
    full_marks: float  # of a problem that has none of its own; NaN if it is not given
    listed: Mapping[str, float]  # the full marks, or NaN, of each problem in a problems table

    @classmethod
    def of(cls, notation: Notation, problems: Sequence[Problems]) -> Self:
        full_marks = notation.get("full_marks")
        if full_marks is not None and not 0 < full_marks < math.inf:
            raise InputError(f"--full-marks must be a number above 0, not {full_marks}.")
        listed: dict[str, float] = {}
        for table in problems:
            for problem, full in zip(table.rows.problem, table.rows.full_marks, strict=True):
                listed[problem] = listed.get(problem, full) if math.isnan(full) else full
        return cls(stated_meanings(notation), full_marks or math.nan, listed)

    def full_marks_of(self, problem: pd.Categorical) -> Floats:
        """Return each row's full marks. If all rows agree, as in most logs, the array takes no memory."""
        by_problem = np.array([self.listed.get(name, math.nan) for name in problem.categories], dtype=float)
        if np.isnan(by_problem).all():
            return np.broadcast_to(self.full_marks, len(problem))
        return np.where(np.isnan(by_problem), self.full_marks, by_problem).take(problem.codes)

    def is_mark(self, key: str) -> bool:
        return key not in self.stated and is_mark(key)

    def rows_without_marks(self, column: Column) -> Bools:
        return ~column.flag(lambda text: self.is_mark(verdict_key(text)))

    def outcomes(self, column: Column, full_marks: Floats, *, on_sheet: bool, of_scores: bool, hint: str) -> Ints:
        """Return the outcome or mark of each row, which may also be UNSOLVED or SOLVED_WITH_HELP.

        `on_sheet` allows cells such as "+2" and "-1", which in a log are status codes. `of_scores` says that the column
        is named as a score. `hint` ends any error message, in case this is the wrong column.
        """
        keys = [verdict_key(text) for text in column.texts]
        meanings = self._meanings(keys, on_sheet, of_scores)
        unknown = np.array([meaning is None for meaning in meanings], dtype=bool)
        answers = np.isin(keys, ["0", "1"])
        numbers = answers | np.array([is_number(text) for text in column.texts], dtype=bool)
        if on_sheet:
            numbers &= np.array([key in ANSWERS or meaning_of_cell(key) is None for key in keys], dtype=bool)
        has_full_marks = not np.isnan(full_marks).all()
        # Among other numbers, 0 and 1 are no answers: on AOJ 1 is a wrong answer, and on QDUOJ 0 is accepted.
        is_scale = bool((numbers & ~answers).any()) or (of_scores and has_full_marks)
        scores = numbers & ~np.isin(keys, list(self.stated)) & is_scale
        if has_full_marks:
            unknown &= ~scores
        else:
            unknown |= scores
            # Once the user has named the success and every other number, 0 is no success.
            if ACCEPTED in self.stated.values() and set(np.array(keys)[unknown]) == {"0"}:
                unknown[:] = False
        if unknown.any():
            _refuse_unknown(column, unknown, bool((unknown & scores).any()), on_sheet, hint)
        outcome = np.array([UNSOLVED if meaning is None else meaning for meaning in meanings], np.int8)[column.codes]
        if has_full_marks and scores.any():
            rows = scores[column.codes]
            outcome[rows] = _outcomes_of_scores(column.select(rows), full_marks[rows], hint)
        return outcome

    def _meanings(self, keys: list[str], on_sheet: bool, of_scores: bool) -> list[int | None]:
        """Look up each text, in the context of the others. A score, status code or unknown word gives None."""
        meanings = [
            self.stated.get(key, meaning_of_cell(key) if on_sheet else _MEANINGS_IN_A_LOG.get(key, mark_of(key)))
            for key in keys
        ]
        has_success, is_log = ACCEPTED in meanings, not on_sheet and any(key in VERDICTS for key in keys)

        def in_context(key: str) -> int | None:
            if key in CROSSES and has_success:
                return UNSOLVED
            if is_log and not of_scores and _IN_PROGRESS.fullmatch(key):
                return UNJUDGED
            # On a scoreboard, 2/35 may be tries and minutes.
            share = share_of(key) if of_scores or "/" not in key else math.nan
            return UNSOLVED if share == 0 else FAILED if share < 1 else ACCEPTED if share == 1 else None

        return [in_context(key) if meaning is None else meaning for key, meaning in zip(keys, meanings, strict=True)]


def share_of(key: str) -> float:
    """Return 0.7 for "70%" or "7/10", and NaN for any other kind of cell."""
    share = _SHARE.fullmatch(key)
    return float(share[1]) / float(share[2] or 100) if share else math.nan


def _refuse_unknown(column: Column, unknown: Bools, has_numbers: bool, on_sheet: bool, hint: str) -> NoReturn:
    first = column.codes[unknown[column.codes].argmax()]
    others = [text for at, text in enumerate(column.texts) if unknown[at] and at != first]
    rest = f", nor {'is' if len(others) == 1 else 'are'} {some(others, _MOST_LISTED)}" if others else ""
    scores = (
        " If the numbers are scores, give the one that is a solve with --full-marks N, or give --problems a table "
        "with a full_marks column."
    )
    kind = "status" if on_sheet else "verdict"
    hint = hint if has_numbers else f" For one that means not tried, write 'to do'.{hint}"
    column.refuse(unknown, f"is not a known {kind}{rest}.{scores if has_numbers else ''} {_SAY_WHICH}{hint}")


def _outcomes_of_scores(column: Column, full_marks: Floats, hint: str) -> Ints:
    scores = numbers_of(column)
    if (unrated := np.isnan(full_marks) & (scores != 0)).any():
        column.refuse_row(
            int(unrated.argmax()),
            "is a score on a problem that has no full_marks in the problems table. "
            f"Add them there, or give --full-marks N for all such problems.{hint}",
        )
    # Scores are sums of rounded parts. Full marks of 1 let any count of tries or minutes stand for a solve.
    full = np.isclose(scores, full_marks, rtol=1e-6, atol=0) | ((full_marks == 1) & (scores > 1))
    if (above := ~full & (scores > full_marks)).any():
        column.refuse_row(
            int(above.argmax()),
            f"is above the full marks of {full_marks[above][0]:g}. Give --problems a table with each problem's "
            f"full_marks or, if this is a bonus, name it with --accepted.{hint}",
        )
    return np.select([full, scores == 0], [ACCEPTED, UNSOLVED], FAILED)
