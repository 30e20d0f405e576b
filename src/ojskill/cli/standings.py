"""The `standings` command."""

from pathlib import Path
from typing import Any

import click

import ojskill
from ojskill.cli import options
from ojskill.cli.terminal import computing


@click.command(epilog=options.JUDGES_EPILOG)
@options.source
@click.argument("problem_set", metavar="SET", type=options.FILE)
@options.people
@click.option("--since", metavar="TIME", help="The start, as a day or a time (UTC). Earlier work does not count.")
@click.option("--until", metavar="TIME", help="The end, as a day or a time (UTC). A later solve is upsolved.")
@options.table_format
def standings(source: str, db: Path | None, problem_set: Path, users: list[str], form: str, **asked: Any) -> None:
    """Show who has done which problems of a set.

    FIT is a fit's file, or a judge's name. SET is a table with a `problem` column, such as `recommend` writes.

    \b
        ojskill standings aoj week1.csv --roster club.csv
        ojskill standings class.nc week1.csv --until "2025-04-14 09:00+09:00"
    """
    from ojskill.cli import display, people

    with computing() as progress:
        result = ojskill.load(source, db=db).standings_result(problem_set, users, progress=progress, **asked)
    display.show(result, form, people.standings)
