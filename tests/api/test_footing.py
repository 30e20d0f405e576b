"""The notes that tell a person that they have no recent tests."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ojskill
from ojskill.common.constants import DAY

START = 1_700_000_000
UNTESTED = "Few recent contests or attempts"


@pytest.fixture(scope="module")
def bank():
    return ojskill.load("codeforces")


@pytest.fixture(scope="module")
def near(bank):
    """`near(1200, 10)` gives the ten problems whose difficulties are nearest to 1200."""
    difficulty = bank.problems().set_index("problem").difficulty
    return lambda level, count: (difficulty - level).abs().nsmallest(count).index


def practice(problems, first_day):
    """Four solves a day, half an hour apart."""
    day, turn = np.divmod(np.arange(len(problems)), 4)
    return pd.DataFrame({"problem": problems, "verdict": "AC", "time": START + (first_day + day) * DAY + 1800 * turn})


def attempts(problems):
    """One a day from the start, for an hour and a half. Every second one is given up."""
    started = pd.DataFrame({"problem": problems, "verdict": "started", "time": START + DAY * np.arange(len(problems))})
    ended = started.assign(verdict=np.resize(["AC", "gave-up"], len(problems)), time=started.time + 5400)
    return pd.concat([started, ended])


@pytest.fixture(scope="module")
def log(near):
    tests = attempts(near(1200, 20))
    people = {
        "steady": [tests, practice(near(1000, 8), 21)],
        "leaping": [tests, practice(near(2400, 100), 21)],
        "unmarked": [practice(near(1200, 20), 0)],
        "barely": [attempts(near(1200, 2))],
        "lapsed": [tests, practice(near(1000, 8), 365)],
        "new": [practice(near(1200, 1), 0).assign(verdict="WA")],
    }
    return pd.concat([part.assign(user=user) for user, parts in people.items() for part in parts], ignore_index=True)


def footing_notes(table):
    return [note for note in table.attrs["notes"] if UNTESTED in note]


@pytest.mark.parametrize("question", ["users", "today"])
@pytest.mark.parametrize("user", ["unmarked", "barely", "lapsed"])
def test_a_skill_that_tests_do_not_bear_out_is_named_with_the_way_to_settle_it(bank, log, question, user):
    (note,) = footing_notes(getattr(bank, question)(user, solved=log))
    assert f"'{user}'" in note
    assert "enter a contest" in note
    assert "`ojskill mark`" in note


@pytest.mark.parametrize("question", ["users", "today"])
def test_nothing_is_said_to_someone_who_is_tested_or_has_solved_nothing(bank, log, question):
    for user in ("steady", "new"):
        assert footing_notes(getattr(bank, question)(user, solved=log)) == []


@pytest.mark.parametrize("question", ["progress", "recommend", "week", "contests"])
def test_other_answers_do_not_repeat_it(bank, log, question):
    assert footing_notes(getattr(bank, question)("unmarked", solved=log)) == []


def test_the_advice_counts_what_is_lacking_and_fits_the_judge(bank, log):
    assert "5 more picks" in footing_notes(bank.users("unmarked", solved=log))[0]
    assert "3 more picks" in footing_notes(bank.users("barely", solved=log))[0]
    (note,) = footing_notes(ojskill.load("aoj").users("you", solved=practice(["1147", "1153"], 0)))
    assert ("sit a past contest" in note, "enter a contest" in note) == (True, False)


def test_a_group_gets_one_note(bank, log):
    users = list(log.user.unique())
    notes = footing_notes(bank.users(users, solved=log))
    named = [{user for user in users if f"'{user}'" in note} for note in notes]
    assert named == [{"unmarked", "barely", "lapsed"}]


def test_a_contest_is_a_test(bank):
    problems = pd.DataFrame({"problem": [f"9999{letter}" for letter in "ABCDEF"], "label": np.arange(800, 2000, 200)})
    problems = problems.assign(contest="9999", released=START, ends=START + 7200)
    live = practice(problems.problem[:2], 0.01).assign(user="ann")
    late = live.assign(time=live.time + DAY)
    assert footing_notes(bank.users("ann", solved=live, problems=problems)) == []
    assert UNTESTED in footing_notes(bank.users("ann", solved=late, problems=problems))[0]


def test_a_table_of_everyone_and_a_model_without_tests_have_no_such_note(fit):
    assert footing_notes(fit.users(list(fit.users().user)))
    assert footing_notes(fit.users()) == []
    irt = ojskill.load(Path(__file__).parents[1] / "fixtures" / "fit-v1-irt.nc")
    assert footing_notes(irt.users(list(irt.users().user))) == []
