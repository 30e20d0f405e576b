import numpy as np
import pandas as pd
import pytest

import ojskill
from tests.report.browser import browser  # noqa: F401
from tests.report.pages import HOSTILE, JAPANESE, Visit


@pytest.fixture(scope="session")
def judge():
    """A simulated judge's solves and problems, with awkward text and two labels that are far out."""
    made = ojskill.simulate(users=60, problems=90, seed=1, settings={"label_share": 0.6, "activity_mean": 0.5})
    solves = made.solves.astype({"user": str, "problem": str})
    solves["user"] = solves.user.replace({"user01": HOSTILE, "user02": "__proto__", "user03": "競プロ太郎"})
    problems = made.problems.assign(title="Plain", url="https://judge.invalid/" + made.problems.problem, tags="")
    problems.loc[0, ["title", "url"]] = HOSTILE, "javascript:alert(1)"
    problems.loc[1, ["title", "tags"]] = JAPANESE, "graphs|dp"
    problems.loc[2, "title"] = "Graphs of p04 and p040"
    problems.loc[made.true_problems.difficulty.nlargest(12).index[-1], "label"] = 500
    problems.loc[made.true_problems.difficulty.nsmallest(12).index[-1], "label"] = 2500
    return solves, problems


@pytest.fixture(scope="session")
def joint(judge):
    solves, problems = judge
    return ojskill.fit(solves, problems=problems)


@pytest.fixture(scope="session")
def graded():
    """Solves of problems labelled 1 to 5, by users who stop at some grade, and by one who solves them all."""
    rng = np.random.default_rng(0)
    problems = pd.DataFrame({"problem": [f"p{n:02}" for n in range(60)], "label": np.arange(60) // 12 + 1})
    skill = np.append(rng.uniform(1, 4, 20), 99)
    solved = rng.random((21, 60)) < 1 / (1 + np.exp(2 * (problems.label.to_numpy() - skill[:, None])))
    user, problem = np.nonzero(solved)
    names = np.array([*(f"u{n:02}" for n in range(20)), "ace"])
    return pd.DataFrame({"user": names[user], "problem": problems.problem.to_numpy()[problem]}), problems


@pytest.fixture(scope="session")
def irt(graded):
    solves, problems = graded
    return ojskill.fit(solves, problems=problems, model="irt")


@pytest.fixture(scope="session")
def written(tmp_path_factory):
    def write(fit, **options):
        path = tmp_path_factory.mktemp("report") / "report.html"
        fit.report(path, **options)
        return path

    return write


@pytest.fixture(scope="session")
def joint_page(joint, written):
    return written(joint)


@pytest.fixture(scope="session")
def irt_page(irt, written):
    return written(irt)


@pytest.fixture
def visit(browser):  # noqa: F811
    """Open a report. At the end of the test, it must have made no complaint, dialog or request."""
    visits = []

    def start(path, **settings):
        visits.append(Visit(browser.new_page(**settings), path))
        return visits[-1]

    yield start
    for made in visits:
        made.page.close()
    assert [made.surprises for made in visits] == [[]] * len(visits)
