from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest

import ojskill
from ojskill.common.wording import worded
from ojskill.data import Catalogue, Dataset, History
from ojskill.model.uptake import Uptake
from ojskill.recommend import Candidates
from ojskill.recommend.reasons import connections
from ojskill.web.language import LANGUAGES
from tests.recommend.world import DAY, Rasch

SATURDAY = datetime(2025, 5, 3, 12, tzinfo=UTC).timestamp()
PROBLEMS = {  # the contest, its start and the tags
    "0001": ("", np.nan, ""),
    "0002": ("group 7", np.nan, ""),
    "1600": ("ICPCPrelim2015", np.nan, "icpc prelim"),
    "DPL_1_A": ("", np.nan, "dp|DPL"),
    "abc404_a": ("abc404", SATURDAY, "abc"),
    "abc404_b": ("abc404", SATURDAY, "abc"),
    **dict.fromkeys(["tessoku_book_a", "tessoku_book_z", "tessoku_book_aa"], ("", np.nan, "tessoku-book")),
    **dict.fromkeys(["tdpc_contest", "tdpc_dice"], ("", np.nan, "tdpc")),
}


def reason(problem, *histories, day=None):
    """Each history maps an id to the time of its solve, or to a time and an outcome."""
    ids = np.array(sorted(PROBLEMS), dtype=object)
    contest, start, tags = np.array([PROBLEMS[name] for name in ids], dtype=object).T
    start = start.astype(float)
    catalogue = Catalogue.of(ids, contest=contest, tags=tags, released=start, ends=start + 6000)
    rows = [
        (user, catalogue.index[name], *(row if isinstance(row, tuple) else (row, 1)))
        for user, own in enumerate(histories)
        for name, row in own.items()
    ]
    user, solved, time, outcome = np.array(rows, dtype=float).reshape(-1, 4).T
    data = Dataset(catalogue, History.of(["ann", "bob"][: len(histories)], user, solved, outcome, time))
    posterior, uptake = Rasch(np.zeros(2), np.zeros(len(ids))), Uptake.fit(Dataset(catalogue, History.empty()))
    candidates = Candidates(data, posterior, uptake, np.zeros(len(ids), int), np.ones(len(ids), bool), day)
    return connections(candidates, np.arange(len(histories)), np.array([catalogue.index[problem]]))[0]


@pytest.mark.parametrize(
    ("problem", "solved", "expected"),
    [
        ("tessoku_book_a", [], "first in tessoku-book"),
        ("tessoku_book_z", ["tessoku_book_a"], "next in tessoku-book"),
        ("tessoku_book_aa", ["tessoku_book_a"], "from tessoku-book"),
        ("tessoku_book_aa", ["tessoku_book_z"], "next in tessoku-book"),
        ("tdpc_dice", ["tdpc_contest"], "from tdpc"),
        ("DPL_1_A", [], "first in DPL"),
        ("1600", [], "from ICPCPrelim2015"),
        ("0001", [], ""),
        ("0002", ["0001"], ""),
    ],
)
def test_a_problem_is_placed_in_its_set_or_contest_only_where_that_is_known(problem, solved, expected):
    assert reason(problem, dict.fromkeys(solved, SATURDAY)) == expected


@pytest.mark.parametrize(
    ("days_later", "contest"),
    [
        (1, "last Saturday's contest"),
        (6, "last Saturday's contest"),
        *((days, "the contest of 3 May 2025") for days in (-1, 0, 7, 400, None)),
    ],
)
def test_a_weekday_names_a_contest_only_in_the_week_after_it(days_later, contest):
    day = None if days_later is None else SATURDAY + days_later * DAY
    assert reason("abc404_b", {"0001": SATURDAY + DAY}, day=day) == f"from {contest}"


def test_only_an_entrant_left_a_problem_unsolved():
    live, afterwards = {"abc404_a": SATURDAY + 60}, {"abc404_a": SATURDAY + DAY}
    assert reason("abc404_b", live) == "you left it unsolved in the contest of 3 May 2025"
    assert reason("abc404_b", afterwards, live) == "bob left it unsolved in the contest of 3 May 2025"
    assert reason("abc404_b", afterwards) == "from the contest of 3 May 2025"
    assert reason("abc404_b", {"abc404_b": (SATURDAY + DAY, 0)}) == "you tried it before"
    assert reason("abc404_a", live) == "you solved it on 2025-05-03"


def test_a_date_is_worded_in_japanese():
    said = reason("abc404_b", {"abc404_a": SATURDAY + 60})
    assert worded(said, LANGUAGES["ja"].translations) == "あなたが2025年5月3日のコンテストで解き残した問題"


def test_someone_in_a_practice_set_gets_more_of_it_from_the_bank_though_its_estimates_are_rough():
    solved = pd.DataFrame({"problem": [f"tessoku_book_{letter}" for letter in "abcdefghijklmn"]})
    solved["time"] = SATURDAY + DAY * solved.index
    picks = ojskill.load("atcoder").recommend(solved=solved)
    assert picks.reason.str.contains("tessoku-book").sum() >= 5
