"""The `standings` command."""

from pathlib import Path
from typing import Any

import click

from ojskill.cli import options
from ojskill.cli.terminal import computing, questions


@click.command(epilog=options.JUDGES_EPILOG)
@options.source
@click.argument("first", metavar="SET...")
@options.people
@click.option("--since", metavar="TIME", help="The start, as a day or a time (UTC). Earlier work does not count.")
@click.option("--until", metavar="TIME", help="The end, as a day or a time (UTC). A solve from then on is upsolved.")
@click.option(
    "--penalty",
    type=click.IntRange(min=0),
    metavar="MINUTES",
    help="Rank equal solves by ICPC penalty time, with this much for each wrong try.",
)
@options.table_format
def standings(source: str, db: Path | None, first: str, users: tuple[str, ...], form: str, **asked: Any) -> None:
    """Show who has done which problems of a set.

    FIT is a fit's file, or a judge's name. SET is a table with a `problem` column, such as `recommend` writes, or a
    contest's id. Several files give a table for the term.

    \b
        ojskill standings aoj week1.xlsx week2.xlsx --roster club.csv
        ojskill standings class.nc week1.csv --until "2025-04-14 09:00+09:00"
        ojskill standings atcoder abc400 ann bob --since "2025-04-19 04:00" --penalty 5
    """
    from ojskill.cli import display, scoreboards

    more = list(filter(options.TABLE_NAME.search, users))
    given, members = list(map(Path, [first, *more])) if more else first, [user for user in users if user not in more]
    with computing() as progress:
        result = questions(source, db).standings(given, members, progress=progress, **asked)
    display.show(result, form, scoreboards.show)
