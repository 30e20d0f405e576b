import pytest

import ojskill


@pytest.fixture(scope="module")
def path(judge, tmp_path_factory):
    """The file of a fit to the module's own simulated `judge`."""
    path = tmp_path_factory.mktemp("fit") / "fit.nc"
    ojskill.fit(judge.solves, problems=judge.problems).save(path)
    return path
