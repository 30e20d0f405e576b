"""The `report` command."""

from pathlib import Path
from typing import Any

import click

import ojskill
from ojskill.cli import options
from ojskill.cli.terminal import computing, note

open_option = click.option("--open", "show", is_flag=True, help="Open the page in a browser.")


def announce(page: Path, *, show: bool) -> None:
    import webbrowser

    note(f"Wrote {page}." if show else f"Wrote {page}: open it in a browser.")
    if show and not webbrowser.open(page.resolve().as_uri()):
        note("No browser could be started here. Open the file yourself.")


@click.command()
@options.source
@click.argument("more_names", metavar="[--users USER...]", nargs=-1)
@options.file_option("-o", "--output", required=True, help="Where to write the page, such as report.html.")
@click.option("--users", "names", multiple=True, metavar="USER...", help="Whose profiles and picks to include.")
@options.roster
@options.solved
@options.problems
@click.option("--anonymous", is_flag=True, help="Leave out every handle, the ranking and the profiles.")
@open_option
def report(
    source: str,
    db: Path | None,
    more_names: tuple[str, ...],
    output: Path,
    names: tuple[str, ...],
    anonymous: bool,
    show: bool,
    **files: Any,
) -> None:
    """Write one offline page that shows the whole fit.

    FIT is a fit's file, or a judge's name. Everyone is ranked; the top 500 get a profile, unless you choose whom.

    \b
        ojskill report judge.nc -o report.html --open
        ojskill report judge.nc -o club.html --users alice bob
    """
    # An option takes one value in click, so the names after the first arrive as arguments.
    if more_names and not names:
        raise click.UsageError(f"Got an extra argument, {more_names[0]!r}. To choose users, put --users before them.")
    if anonymous and (names or files["roster"] or files["also"]):
        raise click.UsageError("An anonymous report has no profiles. Give --anonymous, or --users and --roster.")
    users = (*names, *more_names)
    with computing() as progress:
        notes = ojskill.load(source, db=db).report(output, users=users, anonymous=anonymous, progress=progress, **files)
    note(*notes)
    announce(output, show=show)
