"""The `demo` command."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import ojskill
from ojskill.cli import options
from ojskill.cli.report import announce, open_option
from ojskill.cli.terminal import progress_bar

if TYPE_CHECKING:
    import pandas as pd

_ROWS = 5
_PICKS = 3


@click.command()
@options.file_option("-o", "--output", default="ojskill-demo.html", show_default=True, help="Where to write the page.")
@open_option
@options.seed
def demo(output: Path, show: bool, seed: int) -> None:
    """Try it all on a made-up judge, whose truth is known."""
    from ojskill.cli import display
    from ojskill.report import SIGNATURE
    from ojskill.store.files import check_output

    check_output(output, kind="report", signature=SIGNATURE)
    with progress_bar() as progress:
        judge = ojskill.simulate(seed=seed)
        fit = ojskill.fit(judge.solves, problems=judge.problems, seed=seed, progress=progress)
        fit.report(output, progress=progress)
    estimated = fit.users()
    users = estimated.merge(judge.true_users[["user", "skill"]], on="user", suffixes=("", "_truth"))
    users = users.rename(columns={"skill_truth": "true_skill"})
    users.attrs = estimated.attrs
    problems = fit.problems().merge(judge.true_problems.rename(columns={"difficulty": "true_difficulty"}))

    click.echo(
        f"A made-up judge: {len(users)} users, {len(problems)} problems ({problems.label.count()} with a label) and "
        f"{len(judge.solves):,} submissions.\nThe fit saw those alone, and never the true values."
    )
    for name, frame, level, tally in (
        ("user", users, "skill", "solved"),
        ("problem", problems, "difficulty", "solvers"),
    ):
        columns = [name, f"true_{level}", level, f"{level}_low", f"{level}_high", tally]
        display.table(_spread(frame)[columns], title=f"{_ROWS} of the {name}s")
        covered = frame[f"true_{level}"].between(frame[f"{level}_low"], frame[f"{level}_high"]).mean()
        by_fit, by_count = (_in_order(frame[f"true_{level}"], frame[column]) for column in (level, tally))
        click.echo(f"The 95% intervals hold the truth for {covered:.0%} of all {len(frame)} {name}s.")
        # More solves suggest a stronger user, but an easier problem.
        by_count = by_count if name == "user" else 1 - by_count
        click.echo(f"The fit puts {by_fit:.0%} of pairs in the right order; counting solves, {by_count:.0%}.")

    middle = users.iloc[len(users) // 2]
    picks = fit.recommend(middle.user, n=_PICKS, seed=seed).merge(problems[["problem", "true_difficulty"]])
    slope = judge.true_parameters.set_index("parameter").value["slope"]
    display.table(
        _beside_truth(picks, middle.true_skill, slope), title=f"Picks for {middle.user}, aimed at a 50% chance"
    )
    click.echo()
    announce(output, show=show)


def _spread(frame: "pd.DataFrame") -> "pd.DataFrame":
    """A few rows at even steps through the table, chosen without a look at the truth."""
    return frame.iloc[[(2 * row + 1) * len(frame) // (2 * _ROWS) for row in range(_ROWS)]]


def _in_order(truth: "pd.Series[float]", guess: "pd.Series[float]") -> float:
    """The share of pairs that `guess` orders as `truth` does. A tie counts as half."""
    import numpy as np

    signs = [np.sign(np.subtract.outer(values, values)) for values in (truth.to_numpy(float), guess.to_numpy(float))]
    return float(0.5 + 0.5 * (signs[0] * signs[1]).sum() / np.abs(signs[0]).sum())


def _beside_truth(picks: "pd.DataFrame", skill: float, slope: float) -> "pd.DataFrame":
    from scipy.special import expit

    true_chance = expit(slope * (skill - picks.true_difficulty.to_numpy()))
    return picks[["problem", "true_difficulty", "difficulty"]].assign(
        true_chance=[f"{chance:.0%}".rjust(len("true chance")) for chance in true_chance], chance=picks.chance
    )
