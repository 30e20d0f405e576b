"""The `fetch` command."""

from pathlib import Path
from typing import Any

import click

from ojskill.cli.terminal import note, progress_bar
from ojskill.judges import JUDGES

_BY_PROBLEM = ", ".join(name for name, judge in JUDGES.items() if judge.problem_history)


@click.command()
@click.argument("judge", type=click.Choice(list(JUDGES), case_sensitive=False))
@click.argument("handles", metavar="[HANDLE]...", nargs=-1)
@click.option("--roster", type=click.Path(path_type=Path), metavar="FILE", help="A table with a `user` column.")
@click.option("--top", type=click.IntRange(min=1), metavar="N", help="The first N users of the judge's ranking.")
@click.option("--all", "everything", is_flag=True, help=f"Every submission to every problem ({_BY_PROBLEM} only).")
@click.option(
    "--db",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The SQLite file to fill.  [default: in your data folder]",
)
def fetch(judge: str, **request: Any) -> None:
    """Download submissions and problems from a judge.

    A second run asks only for what is new, and one that was stopped goes on where it was. With no
    users, the catalogue of problems alone is fetched.

    \b
        ojskill fetch codeforces --roster club.csv --db club.sqlite
        ojskill fit club.sqlite -o club.nc
    """
    from ojskill import fetching

    with progress_bar() as progress:
        fetched = fetching.fetch(judge, **request, progress=progress, notify=note)
    note(*fetched.notes)
