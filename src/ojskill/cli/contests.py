"""The `contests` command."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ojskill.cli import options
from ojskill.cli.terminal import computing, note, questions

if TYPE_CHECKING:
    from ojskill.results import Table


@click.command(epilog=options.JUDGES_EPILOG)
@options.table_of_people
@click.option("--untouched", is_flag=True, help="Past contests that nobody has submitted to, best suited first.")
@click.option("--team", is_flag=True, help="With --untouched, expect what the users would solve together.")
@click.option("--tag", "tags", multiple=True, metavar="SERIES", help='Only this series, such as abc or "Div. 2".')
def contests(source: str, db: Path | None, users: tuple[str, ...], form: str, rows: int, **asked: Any) -> None:
    """Show how each contest went, or which to try next.

    FIT is a fit's file, or a judge's name.

    \b
        ojskill contests codeforces HANDLE
        ojskill contests aoj ann bob cho --untouched --team --tag "icpc prelim"
    """
    from ojskill.cli import display

    with computing() as progress:
        result = questions(source, db).contests(users, progress=progress, **asked)
    display.show(result, form, lambda result: _for_people(result, rows))
    if form == "table" and asked["untouched"] and len(frame := result.frame):
        note(f"To start the clock: ojskill mark {source} {frame.user[0] or 'USER'} {frame.contest[0]} started")


def _for_people(result: "Table", rows: int) -> None:
    """Leave out the links, a lone user's name, and a title that only repeats the id."""
    from ojskill.cli import display
    from ojskill.results import Entered

    if (frame := result.frame).empty:
        return
    frame = frame.assign(title=frame.title.mask(frame.title.str.casefold() == frame.contest.str.casefold(), ""))
    if isinstance(result, Entered):
        frame.insert(5, "sat", ["virtual" if virtual else "" for virtual in result.is_virtual])
    display.table(replace(result, frame=frame.drop(columns=["url", *["user"] * (frame.user.nunique() == 1)])), rows)
