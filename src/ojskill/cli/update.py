"""The `update` command."""

import click

from ojskill.cli.terminal import computing, note
from ojskill.judges import JUDGES


@click.command()
@click.argument("judge", type=click.Choice(list(JUDGES), case_sensitive=False))
@click.option("--users", type=click.IntRange(min=1), metavar="N", help="How many to fetch.  [default: 300]")
@click.option("--reset", is_flag=True, help="Remove your copy, and go back to the bundled bank.")
def update(judge: str, users: int | None, reset: bool) -> None:
    """Bring your copy of a judge's bank up to date.

    It fetches the histories of active users, and rates the judge's newer problems by them. It says first how long
    that will take. If it is stopped, the bank stays as it was, and the next run goes on from there.

    \b
        ojskill update aoj
        ojskill recommend aoj alice
    """
    if reset and users:
        raise click.UsageError("--reset fetches nothing, so it takes no --users.")
    import ojskill

    with computing() as progress:
        updated = ojskill.update(judge, users=users, reset=reset, progress=progress, notify=note)
    note(*updated.notes)
