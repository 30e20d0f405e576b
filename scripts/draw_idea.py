"""Draw the plots of docs/idea.md, from the made-up class of the guides: `python scripts/draw_idea.py`."""

from pathlib import Path

import matplotlib.pyplot as plt

import ojskill

DOCS = Path(__file__).parents[1] / "docs"
SHOWN = {"user04": "#c75400", "user39": "#0072b2"}  # a keen student, and a stronger one who does little
GREY = "#9aa3b0"


def counting_fails(users) -> plt.Figure:
    figure, panels = plt.subplots(1, 2, figsize=(9, 3.4), sharey=True, layout="constrained")
    for axes, (column, name) in zip(
        panels, {"solved": "Problems solved", "skill": "Estimated skill"}.items(), strict=True
    ):
        axes.scatter(users[column], users.true_skill, color=GREY, s=18)
        for user, colour in SHOWN.items():
            point = users[column][user], users.true_skill[user]
            axes.scatter(*point, color=colour, s=50)
            axes.annotate(user, point, (6, 4), textcoords="offset points", color=colour, weight="bold")
        agreement = users[column].corr(users.true_skill, method="spearman")
        axes.set(xlabel=name, title=f"Rank correlation {agreement:.2f}")
    panels[0].set_ylabel("True skill")
    return figure


def what_they_solved(solves, difficulty) -> plt.Figure:
    figure, axes = plt.subplots(figsize=(9, 2), layout="constrained")
    for height, (user, colour) in enumerate(SHOWN.items()):
        own = solves[solves.user == user]
        solved = difficulty.index.isin(own.problem[own.verdict == "AC"])
        failed = difficulty.index.isin(own.problem) & ~solved
        for name, chosen, style in (
            ("untouched", ~solved & ~failed, {"marker": "|", "color": GREY}),
            ("solved", solved, {"marker": "o", "color": colour}),
            ("tried, and not solved", failed, {"marker": "x", "color": colour}),
        ):
            axes.scatter(difficulty[chosen], [height] * chosen.sum(), s=60, label=None if height else name, **style)
    axes.set(xlabel="Estimated difficulty", yticks=range(len(SHOWN)), yticklabels=list(SHOWN), ylim=(-0.6, 1.6))
    for mark in figure.legend(loc="outside upper center", ncols=3, frameon=False).legend_handles[1:]:
        mark.set_color("black")
    return figure


if __name__ == "__main__":
    plt.rcParams.update(
        {"axes.spines.top": False, "axes.spines.right": False, "axes.titlesize": 10, "savefig.dpi": 110}
    )
    made_up = ojskill.simulate(users=40, problems=60)
    fit = ojskill.fit(made_up.solves, problems=made_up.problems)
    rated = fit.users().set_index("user").assign(true_skill=made_up.true_users.set_index("user").skill)
    counting_fails(rated).savefig(DOCS / "idea-counts.png")
    what_they_solved(made_up.solves, fit.problems().set_index("problem").difficulty).savefig(DOCS / "idea-solves.png")
