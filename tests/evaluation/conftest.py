import pytest

from ojskill.model.composed.simulation import simulate


@pytest.fixture(scope="session")
def judge():
    return simulate(users=130, problems=100, seed=1, settings={"label_share": 0.8})
