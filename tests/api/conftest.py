import pytest

import ojskill


@pytest.fixture(scope="session")
def judge():
    return ojskill.simulate(users=80, problems=150, seed=1, settings={"activity_mean": -1})


@pytest.fixture(scope="module")
def fit(judge):
    return ojskill.fit(judge.solves, problems=judge.problems)
