"""The `fetch` and `check-judges` commands."""

from pathlib import Path
from typing import Any

import click

from ojskill.cli.terminal import note, printable, progress_bar
from ojskill.judges import JUDGES
from ojskill.judges.handles import handles_in
from ojskill.judges.judge import checked_handles

_BY_PROBLEM = ", ".join(name for name, judge in JUDGES.items() if judge.problem_history)


@click.command()
@click.argument("judge", type=click.Choice(list(JUDGES), case_sensitive=False))
@click.argument("handles", metavar="[HANDLE]...", nargs=-1)
@click.option("--roster", type=click.Path(path_type=Path), metavar="FILE", help="A table with a `user` column.")
@click.option("--encoding", metavar="NAME", help="Of the roster, if it is not Unicode, such as cp932.")
@click.option("--top", type=click.IntRange(min=1), metavar="N", help="The first N users of the judge's ranking.")
@click.option("--all", "everything", is_flag=True, help=f"Every submission to every problem ({_BY_PROBLEM} only).")
@click.option(
    "--db",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The SQLite file to fill.  [default: in your data folder]",
)
def fetch(judge: str, handles: tuple[str, ...], **request: Any) -> None:
    """Download submissions and problems from a judge.

    A second run asks only for what is new, and one that was stopped goes on where it was. With no
    users, the catalogue of problems alone is fetched.

    \b
        ojskill fetch codeforces --roster club.csv --db club.sqlite
        ojskill fit club.sqlite -o club.nc
    """
    from ojskill import fetching

    pasted = [handle for text in handles for handle in handles_in(text) or [text]]
    with progress_bar() as progress:
        fetched = fetching.fetch(judge, pasted, **request, progress=progress, notify=note)
    note(*fetched.notes)


@click.command("check-judges")
@click.argument("handle")
@click.option(
    "--judge",
    "names",
    type=click.Choice(list(JUDGES), case_sensitive=False),
    multiple=True,
    help="Try this judge alone.",
)
def check_judges(handle: str, names: tuple[str, ...]) -> None:
    """Try the live judges, and print what differs from what ojskill assumes.

    It asks each route about HANDLE and opens one problem's link, at each judge's pace. It stores nothing. It exits
    with status 1 if anything differs, or if a route of an API could not be checked.
    """
    from concurrent.futures import ThreadPoolExecutor

    from ojskill.fetching.checking import check

    judges, passes = [JUDGES[name] for name in dict.fromkeys(names or JUDGES)], True
    (handle,) = checked_handles(handle)
    note("Asking the judges takes about a minute.")
    for judge, found in zip(judges, ThreadPoolExecutor().map(lambda judge: check(judge, handle), judges), strict=True):
        for what, finding in found.items():
            click.echo(printable(f"{judge.name}, {what}: {finding}"))
            passes &= finding.passes
    click.get_current_context().exit(0 if passes else 1)
