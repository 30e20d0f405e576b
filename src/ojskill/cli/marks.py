"""The `mark` and `marks` commands."""

from pathlib import Path
from typing import Any

import click

import ojskill
from ojskill.cli import options, remembered
from ojskill.cli.terminal import note, progress_bar
from ojskill.common.constants import MARKS


class _Marks(click.Choice[str]):
    def get_invalid_choice_message(self, value: Any, ctx: click.Context | None) -> str:
        return f"{super().get_invalid_choice_message(value, ctx)} A solve needs no mark, since the judge shows it."


@click.command()
@click.argument("whose", metavar="[FIT USER]", nargs=-1)
@click.argument("problem")
@click.argument("verdict", metavar="MARK", type=_Marks([*MARKS, "clear"], case_sensitive=False))
@options.db
def mark(whose: tuple[str, ...], problem: str, verdict: str, db: Path | None) -> None:
    """Say what a judge's log cannot: that you started, gave up or had help.

    FIT is a fit's file, or a judge's name. After `today --remember`, FIT and USER may be left out. PROBLEM may be a
    past contest's id, which `started` begins as a virtual contest. MARK is one of:

    \b
        started   An attempt begins. It is a test of skill, and lasts two hours
        gave-up   Unsolved for now. The problem rests
        helped    An editorial, a person or an AI helped with it
        skip      Never offer it
        clear     Take back the marks on it

    \b
        ojskill mark codeforces HANDLE 1198D started
        ojskill mark abc460_e helped
        ojskill mark abc400 started
    """
    if len(whose) not in (0, 2):
        raise click.UsageError("Give FIT USER PROBLEM MARK, or PROBLEM MARK alone.")
    kept = {} if whose else remembered.recall()
    source, user = whose or (kept.get("source"), kept.get("user"))
    if not (source and user) or kept.get("solved"):
        raise click.UsageError("Give FIT and USER too, or first run `ojskill today JUDGE HANDLE --remember`.")
    with progress_bar() as progress:
        fit = ojskill.load(source, db=db or kept.get("db"))
        marked = fit.mark(user, problem, verdict, also=kept.get("also", ()), progress=progress)
    note(*marked.attrs["notes"])


@click.command()
@options.source
@click.argument("names", metavar="[USER]...", nargs=-1)
@options.file_option("--load", help="First store the user's marks that are in this table.")
@options.notation
@options.table_format
@options.rows
def marks(
    source: str, db: Path | None, names: tuple[str, ...], load: Path | None, form: str, rows: int, **notation: Any
) -> None:
    """List stored marks, as a table that --solved and `fit` read.

    FIT is a fit's file, or a judge's name.

    \b
        ojskill marks codeforces HANDLE --format csv > marks.csv
        ojskill marks codeforces HANDLE --load marks.csv
    """
    from ojskill.api.markbook import marks_left_at
    from ojskill.cli import display
    from ojskill.results import Table

    if load and len(names) != 1:
        raise click.UsageError("--load takes the marks of one user. Name that user.")
    if not load and any(notation.values()):
        raise click.UsageError("Those options say how to read --load FILE. Give that too, or drop them.")
    frame = None if load else marks_left_at(source, names)
    if frame is None:
        frame = ojskill.load(source, db=db).marks(names, load=load, **notation)
    display.show(Table(frame, frame.attrs["notes"]), form, lambda _: display.table(Table(frame.tail(rows))))
    if form == "table" and len(frame) > rows:
        note(f"Those are the latest {rows:,} of {len(frame):,} marks: see all with --rows N or --format csv.")
