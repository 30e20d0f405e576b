"""The chart of what a user solved at each difficulty is drawn for anyone."""

import pandas as pd

import ojskill
from tests.report.pages import data_of

# The size of each curve and dot, and of the plot that holds them.
_DRAWN = """(chart) => ({
    height: chart.querySelector("svg").getBoundingClientRect().height,
    lines: [...chart.querySelectorAll(".role-mark.mark-line > *")].map((line) => line.getBBox().width),
    dots: chart.querySelectorAll(".role-mark.mark-symbol > *").length,
    top: Math.min(...[...chart.querySelectorAll(".role-mark > *")].map((mark) => mark.getBBox().y)),
})"""


def test_the_profile_chart_of_weak_and_ordinary_users_is_drawn(visit, written):
    bank = ojskill.load("aoj")
    problems = bank.problems().sort_values("difficulty").problem
    solved = {"first steps": problems[:2], "weak": problems[:12], "ordinary": problems[:600:6]}
    log = pd.concat([pd.DataFrame({"user": user, "problem": own}) for user, own in solved.items()])
    page = written(bank, solved=log)
    for profile in data_of(page)["profiles"]["users"]:
        assert max(profile["bands"]["trying"]) <= 1

    report = visit(page)
    for user in solved:
        report.page.select_option("#profile-user", user)
        report.settle()
        drawn = report.page.eval_on_selector("#shares .chart", _DRAWN)
        assert len(drawn["lines"]) == 3, user
        assert min(drawn["lines"]) > 100, user
        assert drawn["dots"] > 5, user
        assert drawn["top"] > -20, user
        assert 100 < drawn["height"] < 1000, user
