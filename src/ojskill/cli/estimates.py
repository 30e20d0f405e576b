"""The commands that print a fit's estimates."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ojskill.cli import options
from ojskill.cli.terminal import computing, questions
from ojskill.common.progress import Progress

if TYPE_CHECKING:
    from ojskill.results import Table


def _show(
    ask: "Callable[[Progress], Table]",
    form: str,
    rows: int,
    for_people: "Callable[[Table, int], None] | None" = None,
) -> None:
    from ojskill.cli import display

    with computing() as progress:
        result = ask(progress)
    display.show(result, form, lambda result: (for_people or display.table)(result, rows))


@click.command()
@options.table_of_people
def users(source: str, db: Path | None, users: tuple[str, ...], form: str, rows: int, **asked: Any) -> None:
    """Rank users by skill. FIT is a fit's file, or a judge's name.

    \b
        ojskill users judge.nc
        ojskill users aoj --solved mine.csv --until 2019-12-31
        ojskill users codeforces HANDLE
    """
    _show(lambda bar: questions(source, db).users(users, progress=bar, **asked), form, rows)


@click.command()
@options.table_of_people
def progress(source: str, db: Path | None, users: tuple[str, ...], form: str, rows: int, **asked: Any) -> None:
    """Show how users' skills moved, week by week. FIT is a fit's file, or a judge's name.

    For several users, the terminal shows a row for each: their week, and who needs attention.

    \b
        ojskill progress judge.nc alice bob
        ojskill progress codeforces HANDLE --format csv
    """
    from ojskill.cli import people

    with computing() as bar:
        week = questions(source, db).week(users, progress=bar, **asked)
    if form == "table" and len(week.members) > 1:
        people.week(week)
    else:
        _show(lambda _: week.progress(), form, rows, people.progress)


@click.command()
@options.table_of_people
def topics(source: str, db: Path | None, users: tuple[str, ...], form: str, rows: int, **asked: Any) -> None:
    """Show users' strong and weak tags. FIT is a fit's file, or a judge's name.

    \b
        ojskill topics judge.nc alice
        ojskill topics codeforces HANDLE
    """
    from ojskill.cli import people

    _show(lambda bar: questions(source, db).topics(users, progress=bar, **asked), form, rows, people.topics)


@click.command()
@options.source
@click.option("--audit", is_flag=True, help="Labels that the solves contradict, and where a vote would help.")
@options.problems
@options.table_format
@options.rows
def problems(source: str, db: Path | None, audit: bool, problems: tuple[Path, ...], form: str, rows: int) -> None:
    """List problems by difficulty. FIT is a fit's file, or a judge's name."""
    from ojskill.cli import display

    _show(
        lambda _: questions(source, db).problems(audit=audit, problems=problems),
        form,
        rows,
        display.problems,
    )


@click.command()
@options.source
@click.option("--all", "everything", is_flag=True, help="Add each user's and each problem's parameters.")
@options.table_format
@options.rows
def summary(source: str, db: Path | None, everything: bool, form: str, rows: int) -> None:
    """Summarise the posterior of the shared parameters."""
    _show(lambda _: questions(source, db).summary(all=everything), form, rows)


@click.command()
@options.source
@click.argument("pairs", type=options.FILE)
@options.minutes
@options.solved
@options.problems
@options.table_format
@options.rows
def predict(source: str, db: Path | None, form: str, rows: int, **asked: Any) -> None:
    """Give the chance, try rate, contest chance and minutes of each user and problem in PAIRS."""
    _show(lambda bar: questions(source, db).predict(progress=bar, **asked), form, rows)
