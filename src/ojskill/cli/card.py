"""The report card of `evaluate`, in sections for people."""

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ojskill.results import level_places

# For each test: what its cases are, and what was asked.
_TESTS = {
    "hidden labels": ("problems", "Half of the labels, hidden at random, against the estimated difficulties."),
    "hidden series": ("problems", "The same, with the labels of whole runs of contests or ids hidden together."),
    "hidden visits": ("cells", "Told that a user opened a contest, which of its problems did they solve?"),
    "calibration": ("cells", "The joint model's forecasts on those visits, against what happened."),
    "later solves": ("users", "Of ten picks, the share that the user went on to solve."),
    "later submissions": ("tries", "How it went, by the chance we had given. Users chose these problems themselves."),
    "later first tries": ("tries", "Was the first of those submissions accepted?"),
    "later outcomes": ("tries", "Was the problem solved in the end?"),
    "next contests": ("results", "Which problems of the next three months' contests did each entrant solve in time?"),
    "contest calibration": ("results", "The contest chances that we had given, against what happened."),
    "time to solve": ("spells", "In those contests, was the next problem in line solved within so many minutes?"),
    "minutes": ("solves", "How long did later solves take? An error of 0.69 is a factor of two."),
    "topics in contests": ("results", "Do topic offsets help to forecast those contests?"),
    "topics in practice": ("solves", "Do they help to forecast those minutes?"),
    "ratings": ("users", "Skill against the ratings that you gave."),
}
_BANDED = ("calibration", "contest calibration", "time to solve", "later submissions")
_LOSSES = ("mean_error", "log_loss", "log_error")


def sections(frame: pd.DataFrame) -> None:
    console = Console(highlight=False)
    if frame.empty:
        console.print("These data support none of the tests.")
    for test, rows in frame.groupby("test", sort=False):
        unit, question = _TESTS[str(test)]
        console.print(Text(f"\n{str(test).capitalize()}", "bold cyan"), Text(question, "dim"), sep="\n")
        console.print(_bands(rows, unit) if test in _BANDED else _methods(rows, unit))


def _grid(first: str, *others: str) -> Table:
    grid = Table(first, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in others:
        grid.add_column(name.replace("_", " "), justify="right")
    return grid


def _bands(rows: pd.DataFrame, unit: str) -> Table:
    measures = rows.measure.unique()
    grid = _grid("band", *measures, unit)
    for band, rows_of_group in rows.groupby("group", sort=False):
        shares = {
            measure: f"{value:.0%}" for measure, value in zip(rows_of_group.measure, rows_of_group.value, strict=True)
        }
        grid.add_row(str(band), *(shares.get(measure, "") for measure in measures), f"{rows_of_group.cases.max():,}")
    return grid


def _methods(rows: pd.DataFrame, unit: str) -> Table:
    """Tabulate the methods, with a star on the best figure of each group."""
    grid = _grid("method", *rows.measure.unique(), unit)
    for group, rows_of_group in rows.groupby("group", sort=False):
        columns = [_figures(str(measure), part.value) for measure, part in rows_of_group.groupby("measure", sort=False)]
        cases = f"{rows_of_group.cases.max():,}" if group == "all" else f"{group} of {rows_of_group.cases.max():,}"
        for place, (method, *figures) in enumerate(zip(rows_of_group.method.unique(), *columns, strict=True)):
            grid.add_row(method, *figures, "" if place else cases)
        grid.add_section()
    return grid


def _figures(measure: str, values: "pd.Series[float]") -> list[Text]:
    places = level_places(values.to_numpy()) if measure == "mean_error" else 3
    values = values.round(places)
    best = values.min() if measure in _LOSSES else values.max()
    texts = ("" if pd.isna(value) else f"{value:.{places}f}" for value in values)
    return [
        Text(f"* {text}", "bold") if value == best else Text(text) for value, text in zip(values, texts, strict=True)
    ]
