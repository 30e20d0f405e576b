"""What version 0.2.0 stored still opens. That release wrote each of these fixtures, so never rebuild them."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import ojskill
from ojskill.banks import copies
from ojskill.store.database import connect
from tests.store.stored import read

FIXTURES = Path(__file__).parents[1] / "fixtures"
LEVELS = ["problem", "difficulty", "difficulty_low", "difficulty_high"]


def released(name):
    return pd.read_csv(FIXTURES / name, dtype={"problem": str})


def assert_as_printed(found, expected):
    assert_frame_equal(found, expected, rtol=5e-6, check_dtype=False)  # the files have six digits


def test_an_irt_fit_gives_the_users_that_it_gave():
    expected = released("fit-v2-irt-users.csv").dropna(axis=1)
    assert_as_printed(ojskill.load(FIXTURES / "fit-v2-irt.nc").users()[list(expected)], expected)


def test_a_joint_fit_keeps_its_problems_users_and_solves(tmp_path):
    fit = ojskill.load(FIXTURES / "fit-v2-joint.nc")
    expected = released("fit-v2-joint-problems.csv").drop(columns="title")
    assert_as_printed(fit.problems()[list(expected)], expected)
    users = fit.users().merge(released("fit-v2-joint-users.csv"), on="user", suffixes=("", "_then"))
    assert len(users) == 8
    assert (users.solved == users.solved_then).all()
    assert (users.last_active.astype(str) == users.last_active_then).all()
    assert users.skill_then.between(users.skill_low, users.skill_high).all()

    fit.save(tmp_path / "again.nc")
    again = ojskill.load(tmp_path / "again.nc")
    for ask in (ojskill.Fit.users, ojskill.Fit.summary, lambda fit: fit.recommend("user1", level="any")):
        assert_frame_equal(ask(again), ask(fit), check_exact=True)


def test_a_copy_of_a_bank_stays_in_use_beside_another_bundled_bank(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    copies.copy_path("aoj").parent.mkdir(parents=True)
    shutil.copy(FIXTURES / "bank-copy-v2.nc", copies.copy_path("aoj"))
    bank = ojskill.load("aoj")
    assert (bank.members.fitted.origin.credit, bank.members.fitted.origin.updated_users) == ("An invented bank.", 6)
    assert "An invented bank. This copy was updated on 2026-12-31 with the histories of 6 users." in bank.notes
    problems, printed = bank.problems()[LEVELS], released("bank-copy-v2-problems.csv")
    assert_as_printed(problems[problems.problem.isin(printed.problem)].reset_index(drop=True), printed)
    assert len(bank.recommend(solved=pd.DataFrame({"problem": ["0001"]}), level="any", n=3)) == 3


@pytest.mark.parametrize("migrated", [False, True])
def test_a_database_opens_whole(tmp_path, migrated):
    path = shutil.copy(FIXTURES / "database-v2.sqlite", tmp_path)
    with connect(path, create=migrated) as database:
        assert [problem for _, problem, _ in database.team_solves("codeforces")] == ["1B"]
        assert {problem.id: (problem.title, problem.ends) for problem in database.catalogue("codeforces")} == {
            problem: (title, 1600007200)
            for problem, title in {"1A": "Bridges", "1B": "Tunnels", "2A": "Ferries", "2C": "Bridges"}.items()
        }
    assert read(path, "codeforces")[1][["user", "problem", "verdict", "time"]].to_numpy().tolist() == [
        ["Ann", "2C", "WRONG_ANSWER", 1600000060],
        ["Ann", "2C", "OK", 1600000120],
        ["Ann", "2A", "OK", 1600087000],
    ]
    assert read(path, "aoj")[1].problem.tolist() == ["0001"]
