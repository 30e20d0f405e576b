"""The `standings` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import ojskill
from ojskill.cli import options
from ojskill.cli.terminal import computing, note

if TYPE_CHECKING:
    from ojskill.results import Standings

_SIGNS = {
    "solved": ("+", "green"),
    "helped": ("h", "yellow"),
    "upsolved": ("u", "cyan"),
    "tried": ("-", "red"),
    "before": ("before", "dim"),
    "untouched": (".", "dim"),
}
_LEGEND = "+ solved, h with help, u upsolved, - tried; then the tries, and the time (UTC) of the solve or last try."


@click.command(epilog=options.JUDGES_EPILOG)
@options.source
@click.argument("problem_set", metavar="SET", type=options.FILE)
@options.people
@click.option("--since", metavar="TIME", help="The start, as a day or a time (UTC). Earlier work does not count.")
@click.option("--until", metavar="TIME", help="The end, as a day or a time (UTC). A later solve is upsolved.")
@options.table_format
def standings(
    source: str,
    db: Path | None,
    problem_set: Path,
    names: tuple[str, ...],
    roster: Path | None,
    form: str,
    **asked: Any,
) -> None:
    """Show who has done which problems of a set.

    FIT is a fit's file, or a judge's name. SET is a table with a `problem` column, such as `recommend` writes.

    \b
        ojskill standings aoj week1.csv --roster club.csv
        ojskill standings class.nc week1.csv --until "2025-04-14 09:00+09:00"
    """
    from ojskill.cli import display

    users, asked["handles"] = options.named_users(names, roster)
    with computing() as progress:
        result = ojskill.load(source, db=db).standings_result(problem_set, users, progress=progress, **asked)
    display.show(result, form, _grid)


def _grid(result: "Standings") -> None:
    """Print the members by the problems. A set too wide for the terminal goes on in further blocks."""
    import pandas as pd
    from rich import box
    from rich.table import Table
    from rich.text import Text

    from ojskill.cli.display import console_for_results, text_of

    console, cells, letters = console_for_results(), result.cells, list(result.problems.letter)
    layout = "%H:%M" if cells.time.dt.date.nunique() == 1 else "%m-%d"

    def cell(status: str, tries: Any, time: Any) -> Text:
        sign, style = _SIGNS[status]
        when = "" if pd.isna(time) else f" {time:{layout}}"
        return Text.assemble((f"{sign}{'' if pd.isna(tries) else tries or ''}", style), (when, "dim"))

    texts = list(map(cell, cells.status, cells.tries, cells.time))
    totals = result.totals[["solved", *(name for name in ("helped", "upsolved") if result.totals[name].any())]]
    names = list(map(text_of, result.totals.user))
    solvers = (cells.status == "solved").to_numpy().reshape(len(names), -1).sum(axis=0)
    taken = max(len("solved by"), *(name.cell_len for name in names)) + sum(len(str(name)) + 2 for name in totals)
    across = max((console.width - taken) // (max(text.cell_len for text in texts) + 2), 1)
    for first in range(0, len(letters), across):
        block = range(first, min(first + across, len(letters)))
        grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for heading in ("user", *totals, *(letters[place] for place in block)):
            grid.add_column(heading, no_wrap=True, justify="right" if heading in totals else "left")
        for row, name in enumerate(names):
            grid.add_row(name, *map(str, totals.iloc[row]), *(texts[row * len(letters) + place] for place in block))
        grid.add_row("solved by", *[""] * totals.shape[1], *(str(solvers[place]) for place in block), style="bold")
        console.print(grid, "")
    for problem in result.problems.itertuples():
        parts = text_of(problem.letter, "bold"), text_of(problem.problem, "cyan"), text_of(problem.title)
        console.print(Text("  ").join(filter(None, parts)), soft_wrap=True)
    note(_LEGEND)
