"""The standings of a set or of a term, laid out for the terminal."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from rich import box
from rich.table import Table as Grid
from rich.text import Text

from ojskill.cli import display
from ojskill.cli.terminal import note
from ojskill.results import Standings, Term

_SIGNS = {
    "solved": ("+", "green"),
    "helped": ("h", "yellow"),
    "upsolved": ("u", "cyan"),
    "tried": ("-", "red"),
    "before": ("before", "dim"),
    "untouched": (".", "dim"),
}
_LEGEND = (
    "+ solved, h with help, u upsolved, - tried; "
    "then the tries before the end, and the time (UTC) of the solve or last try."
)


def show(result: Standings | Term) -> None:
    if isinstance(result, Standings):
        _set(result)
        return
    columns = [[Text(str(count)) for count in counts] for _, counts in result.solved.items()]
    _board(result.totals, list(result.sets), columns, "problems", [len(own.problems) for own in result.sets.values()])
    note("Each set's column counts unaided solves in time. Name one set for its problems, or use --format csv.")


def _set(result: Standings) -> None:
    cells, letters = result.cells, list(result.problems.letter)
    days, years = cells.time.dt.date.nunique(), cells.time.dt.year.nunique()
    layout = "%H:%M" if days == 1 else "%m-%d" if years == 1 else "%Y-%m-%d"

    def cell(status: str, tries: Any, time: Any) -> Text:
        sign, style = _SIGNS[status]
        when = "" if pd.isna(time) else f" {time:{layout}}"
        return Text.assemble((f"{sign}{'' if pd.isna(tries) else tries or ''}", style), (when, "dim"))

    texts = list(map(cell, cells.status, cells.tries, cells.time))
    solvers = (cells.status == "solved").to_numpy().reshape(-1, len(letters)).sum(axis=0)
    _board(result.totals, letters, [texts[at :: len(letters)] for at in range(len(letters))], "solved by", solvers)
    for problem in result.problems.itertuples():
        parts = (
            display.text_of(problem.letter, "bold"),
            display.text_of(problem.problem, "cyan"),
            display.text_of(problem.title),
        )
        display.console_for_results().print(Text("  ").join(filter(None, parts)), soft_wrap=True)
    note(_LEGEND)


def _board(
    totals: pd.DataFrame, headings: Sequence[str], columns: Sequence[Sequence[Text]], last: str, counts: Sequence[int]
) -> None:
    """Print the members by the columns, over a `last` row of `counts`. What is too wide goes on in further blocks."""
    console, names = display.console_for_results(), list(map(display.text_of, totals.user))
    kept = [name for name in totals.columns[1:] if name not in ("helped", "upsolved") or totals[name].any()]
    titles = list(map(display.text_of, headings))
    taken = max(len(last), *(name.cell_len for name in names)) + sum(len(name) + 2 for name in kept)
    widest = max(text.cell_len for column in (titles, *columns) for text in column)
    across = max((console.width - taken) // (widest + 2), 1)
    for first in range(0, len(columns), across):
        block = slice(first, first + across)
        grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for heading in (*map(Text, ["user", *kept]), *titles[block]):
            grid.add_column(heading, no_wrap=True, justify="right" if heading.plain in kept else "left")
        for row, name in enumerate(names):
            grid.add_row(name, *map(display.text_of, totals[kept].iloc[row]), *(own[row] for own in columns[block]))
        grid.add_row(last, *[""] * len(kept), *map(str, counts[block]), style="bold")
        console.print(grid, "")
