"""The `evaluate` command."""

from pathlib import Path
from typing import Any

import click

from ojskill.cli import options
from ojskill.cli.terminal import computing


@click.command()
@options.reading
@options.file_option("--ratings", help="Outside ratings to hold the skills against, as `user` and `rating` columns.")
@options.course
@options.seed
@options.table_format
def evaluate(solves: tuple[Path, ...], form: str, **settings: Any) -> None:
    """Score the models and simple rivals on hidden parts of your data.

    It fits the data several times, which takes some minutes for a whole judge.

    \b
        ojskill evaluate solves.csv --problems problems.csv
    """
    import ojskill
    from ojskill.cli import card, display
    from ojskill.results import Table

    with computing() as progress:
        frame = ojskill.evaluate(solves, progress=progress, **settings)
    display.show(Table(frame, frame.attrs["notes"]), form, lambda _: card.sections(frame))
