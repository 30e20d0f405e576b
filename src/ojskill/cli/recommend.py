"""The `recommend` command."""

from pathlib import Path
from typing import Any

import click

import ojskill
from ojskill.cli import options
from ojskill.cli.terminal import computing
from ojskill.options import LEVELS


@click.command()
@options.source
@options.people
@click.option(
    "--level",
    type=click.Choice(list(LEVELS), case_sensitive=False),
    help="Aim at a chance of 80%, 50% (the default) or 20%; or rank by what is likely to be solved next.",
)
@click.option(
    "--chance",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="P",
    help="Aim at this chance.",
)
@click.option("-n", type=click.IntRange(min=1), default=10, show_default=True, metavar="N", help="How many picks.")
@click.option("--each", is_flag=True, help="A list for each user, in place of one set for all.")
@click.option("--ladder", is_flag=True, help="A practice contest, graded from easy to hard.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only problems with this tag.")
@click.option("--without-tag", "without_tags", multiple=True, metavar="TAG", help="No problems with this tag.")
@options.file_option("--skip", help="Problems never to offer.")
@click.option("--retry", is_flag=True, help="Only problems that were submitted to but not solved.")
@click.option("--solved-before", metavar="DATE", help="Offer problems solved before this day again.")
@click.option("--hide-difficulty", is_flag=True, help="Show no difficulty, chance, label or minutes.")
@options.seed
@options.table_format
def recommend(
    source: str, db: Path | None, names: tuple[str, ...], roster: Path | None, form: str, **request: Any
) -> None:
    """Pick problems that a user, or a group, can just about solve.

    FIT is a fit's file, or a judge's name: aoj, atcoder or codeforces.

    \b
        ojskill recommend aoj HANDLE
        ojskill recommend aoj --solved mine.csv --level hard
        ojskill recommend club.nc alice bob carol --ladder -n 6
    """
    if request["level"] and request["chance"]:
        raise click.UsageError("Give --level or --chance, not both.")
    from ojskill.cli import display

    users = options.named_users(names, roster)
    with computing() as progress:
        frame = ojskill.load(source, db=db).recommend(users, progress=progress, **request)
    display.show(frame, form, display.picks)
