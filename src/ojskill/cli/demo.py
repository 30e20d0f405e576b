"""The `demo` command."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import ojskill
from ojskill.cli import options
from ojskill.cli.report import announce, open_option
from ojskill.cli.terminal import computing, questions

if TYPE_CHECKING:
    import pandas as pd

_ROWS = 5
_PICKS = 3
_CONTESTS, _SOLVED_AFTER = 8, (3, 10, 35)  # minutes into each


@click.command()
@options.file_option("-o", "--output", default="ojskill-demo.html", show_default=True, help="Where to write the page.")
@open_option
@options.seed
def demo(output: Path, show: bool, seed: int) -> None:
    """Try it all on a made-up judge, whose truth is known, and see real picks."""
    from ojskill.report import SIGNATURE
    from ojskill.store.files import check_output

    check_output(output, kind="report", signature=SIGNATURE)
    with computing() as progress:
        judge = ojskill.simulate(seed=seed)
        fit = ojskill.fit(judge.solves, problems=judge.problems, seed=seed, progress=progress)
        fit.report(output, progress=progress)
    users = _with_truth(fit.users(), judge.true_users, "user", "skill")
    problems = _with_truth(fit.problems(), judge.true_problems, "problem", "difficulty")

    click.echo(
        f"A made-up judge: {len(users)} users, {len(problems)} problems ({problems.label.count()} with a label) and "
        f"{len(judge.solves):,} submissions.\nThe fit saw those alone, and never the true values."
    )
    _compare(users, "user", "skill", "solved", by_count=users.solved)
    _compare(problems, "problem", "difficulty", "solvers", by_count=-problems.solvers)

    keenest = users.iloc[int(users.solved.argmax())]
    picks = fit.recommend(keenest.user, n=_PICKS, seed=seed).merge(problems[["problem", "true_difficulty"]])
    slope = judge.true_parameters.set_index("parameter").value["slope"]
    title = f"Picks at a chance near 50% for {keenest.user}, who solved the most"
    _print(_with_true_chance(picks, keenest.true_skill, slope), title)
    click.echo()
    announce(output, show=show)
    _real_picks(seed)


def _real_picks(seed: int) -> None:
    """Rate a made-up history on real problems. The bank is bundled, so nothing is fetched."""
    import pandas as pd

    from ojskill.cli import display
    from ojskill.fits.rounds import lettered, rounds_of

    bank = questions("atcoder")
    fitted = bank.members.fitted
    latest = [each for each in rounds_of(fitted).values() if each.billing.series == "ABC"][:_CONTESTS]
    rows = [
        (fitted.catalogue.ids[problem], contest.opens + 60 * minutes, "AC")
        for contest in latest
        for problem, minutes in zip(lettered(fitted, contest)[0], _SOLVED_AFTER, strict=False)
    ]
    day = bank.today(solved=pd.DataFrame(rows, columns=["problem", "time", "verdict"]), seed=seed)
    click.echo(
        f"\nNow real problems. Suppose that you solved A, B and C in {_CONTESTS} of AtCoder's beginner contests:\n"
    )
    display.picks(day.picks, day.kinds)
    click.echo("\nFor your own list, type this with your handle. It also takes aoj and codeforces.\n")
    click.echo("    ojskill today atcoder HANDLE")


def _print(frame: "pd.DataFrame", title: str) -> None:
    from ojskill.cli import display
    from ojskill.results import Table

    display.table(Table(frame), title=title)  # a made-up judge's levels are in the thousands, and need no decimals


def _with_truth(estimates: "pd.DataFrame", truth: "pd.DataFrame", name: str, level: str) -> "pd.DataFrame":
    return estimates.assign(**{f"true_{level}": estimates[name].map(truth.set_index(name)[level])})


def _compare(frame: "pd.DataFrame", name: str, level: str, tally: str, *, by_count: "pd.Series[float]") -> None:
    """Print a few evenly spaced rows, chosen without a look at the truth, and then scores over the whole table."""
    truth, low, high = f"true_{level}", f"{level}_low", f"{level}_high"
    rows = [(2 * row + 1) * len(frame) // (2 * _ROWS) for row in range(_ROWS)]
    _print(frame.iloc[rows][[name, truth, level, low, high, tally]], f"{_ROWS} of the {name}s")
    covered = frame[truth].between(frame[low], frame[high]).mean()
    click.echo(
        f"The 95% intervals hold the truth for {covered:.0%} of all {len(frame)} {name}s.\n"
        f"The fit puts {_in_order(frame[truth], frame[level]):.0%} of pairs in the right order; "
        f"counting solves, {_in_order(frame[truth], by_count):.0%}."
    )


def _in_order(truth: "pd.Series[float]", guess: "pd.Series[float]") -> float:
    """The share of pairs that `guess` orders as `truth` does. A tie counts as half."""
    import numpy as np

    signs = [np.sign(np.subtract.outer(values, values)) for values in (truth.to_numpy(float), guess.to_numpy(float))]
    return float(0.5 + 0.5 * (signs[0] * signs[1]).sum() / np.abs(signs[0]).sum())


def _with_true_chance(picks: "pd.DataFrame", skill: float, slope: float) -> "pd.DataFrame":
    from scipy.special import expit

    true_chance = expit(slope * (skill - picks.true_difficulty.to_numpy()))
    return picks[["problem", "true_difficulty", "difficulty"]].assign(
        true_chance=[f"{chance:.0%}".rjust(len("true chance")) for chance in true_chance], chance=picks.chance
    )
