"""The chart of what a user solved at each difficulty is drawn for anyone."""

import pandas as pd

import ojskill

# A share far above 1 squeezes the plot flat and pushes it out of sight, so counting the marks would not do.
_DRAWN = """(chart) => {
    const frame = chart.querySelector("svg").getBoundingClientRect();
    const boxes = (kind) => [...chart.querySelectorAll(`.role-mark.${kind} > *`)]
        .map((mark) => mark.getBoundingClientRect())
        .filter((box) => box.width > 0 && box.top >= frame.top && box.bottom <= frame.bottom);
    const height = chart.querySelector(".role-frame .background").getBBox().height;
    return { height, curves: boxes("mark-line").length, dots: boxes("mark-symbol").length };
}"""


def rounds(user, solved, failed):
    """Forty rounds of Codeforces, in each of which the user solves and fails the same letters."""
    return [
        (user, f"{1300 + day}{letter}", "AC" if letter in solved else "WA", 1_600_000_000 + 86_400 * day + 600 * place)
        for day in range(40)
        for place, letter in enumerate(solved + failed)
    ]


def test_the_profile_chart_of_weak_and_ordinary_users_is_drawn(visit, written):
    rows = rounds("stuck", "", "AB") + rounds("weak", "A", "B") + rounds("ordinary", "AB", "C")
    log = pd.DataFrame(rows, columns=["user", "problem", "verdict", "time"])
    report = visit(written(ojskill.load("codeforces"), solved=log))
    for user in log.user.unique():
        report.page.select_option("#profile-user", user)
        report.settle()
        drawn = report.page.eval_on_selector("#shares .chart", _DRAWN)
        assert drawn["height"] > 200, user
        assert drawn["curves"] == 3, user
        assert drawn["dots"] > 5, user
