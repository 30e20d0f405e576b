"""Results on standard output: CSV or JSON for programs, aligned tables for people."""

import io
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ojskill import results
from ojskill.cli.terminal import note, printable
from ojskill.common.wording import counted
from ojskill.tables import to_csv, to_json

Result = TypeVar("Result", bound=results.Result)

_LEVELS = ("skill", "difficulty", "contest_level", "performance", "true_skill", "true_difficulty")
_SPECS = {"r_hat": ".3f", "ess": ".0f", "surprise": "+.1f", "minutes": ".0f", "expected": ".1f"}
_SPECS |= dict.fromkeys(("chance", "try_rate", "contest_chance"), ".0%")
_DISPENSABLE = ("q25", "q75", "mode", "q50", "finding", "basis", "solvers", "sd", "try_rate", "last_active")
_GUTTER, _NARROWEST_TITLE, _UNBOUNDED = 3, 16, 100_000


def show(result: Result, form: str, for_people: Callable[[Result], None]) -> None:
    note(*result.notes)
    if form == "table":
        for_people(result)
    else:
        sys.stdout.buffer.write((to_csv if form == "csv" else to_json)(result.frame).encode())
    sys.stdout.flush()  # here, so that click sees a closed pipe and ends quietly


def console_for_results() -> Console:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # for a terminal that cannot show some title
    # Nothing wraps in a file or a pipe, where each row should stay one line.
    return Console(highlight=False, width=None if sys.stdout.isatty() else _UNBOUNDED)


def text_of(value: Any, style: str = "") -> Text:
    return Text("" if pd.isna(value) else printable(" ".join(str(value).split())), style)


def _numbers(values: Iterable[float], spec: str) -> list[str]:
    return ["" if pd.isna(value) else format(value, spec) for value in values]


def _column(name: str, column: "pd.Series[Any]", levels: results.LevelFormat) -> list[Any]:
    if name in _LEVELS:
        return list(map(levels.text, column))
    if name in ("offset", "change"):  # a difference of levels, to which no floor applies
        return _numbers(column, f"+z.{levels.places}f")
    if name in _SPECS:
        return _numbers(column, _SPECS[name])
    if pd.api.types.is_float_dtype(column):
        texts = _numbers(levels.shown(column) if name == "label" else column, ".4g")
        return [text if "e+" not in text else f"{float(text):.0f}" for text in texts]
    return list(column)


def _cells(result: results.Table, shown: pd.DataFrame) -> dict[str, list[Any]]:
    """The cells of the shown rows, by heading. Each pair of bounds is joined into one interval."""
    cells: dict[str, list[Any]] = {}
    for name in map(str, shown.columns):
        if name.endswith(("_low", "_high")):
            continue
        cells[name] = _column(name, shown[name], result.levels)
        if f"{name}_low" in shown:
            low, high = (_column(name, shown[f"{name}_{end}"], result.levels) for end in ("low", "high"))
            cells["95% interval"] = [f"{a} to {b}" if a != b else "" for a, b in zip(low, high, strict=True)]
            for row, user in enumerate(shown.get("user", ())):
                if user in result.lower_bound_only:
                    cells[name][row], cells["95% interval"][row] = f"{low[row]}+", "lower bound only"
    return {name: column for name, column in cells.items() if not len(shown) or any(text_of(cell) for cell in column)}


def _fit_width(cells: dict[str, list[Any]], room: int) -> int:
    """Drop the least needed columns until the table fits, and return the width left for titles."""

    def spare() -> int:
        widths = (max(text_of(cell).cell_len for cell in [name, *cells[name]]) for name in cells if name != "title")
        return room - sum(widths) - _GUTTER * (len(cells) - 1)

    for name in _DISPENSABLE:
        if spare() < _NARROWEST_TITLE * ("title" in cells):
            cells.pop(name, None)
    return max(spare(), _NARROWEST_TITLE)


def table(result: results.Table, rows: int | None = None, *, title: str = "") -> None:
    frame = result.frame
    if result.lower_bound_only:  # such users are ranked by that bound, which is the figure that is shown
        figure = frame.skill.mask(frame.user.isin(result.lower_bound_only), frame.skill_low)
        frame = frame.iloc[np.argsort(-figure.to_numpy(), kind="stable")]
    shown = frame.head(rows) if rows else frame
    cells = _cells(result, shown)
    console = console_for_results()
    title_width = _fit_width(cells, console.width)
    console.width = _UNBOUNDED  # whatever still does not fit wraps in the terminal, and is never cut
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in cells:
        words = name in frame and not pd.api.types.is_numeric_dtype(frame[name])
        grid.add_column(
            text_of(name.replace("_", " ") if name != "r_hat" else name),
            justify="left" if words else "right",
            no_wrap=True,
            max_width=title_width if name == "title" else None,
        )
    for row in zip(*cells.values(), strict=True):
        grid.add_row(*map(text_of, row))
    if title:
        console.print(Text(f"\n{title}", "bold"))
    console.print(grid)
    if len(shown) < len(frame):
        note(f"{counted(len(frame) - len(shown), 'more row')}: see them with --rows N or --format csv.")


def problems(result: results.Table, rows: int) -> None:
    """Links, contests and tags would crowd out the titles, so only CSV and JSON have them."""
    table(replace(result, frame=result.frame.drop(columns=["url", "contest", "tags"], errors="ignore")), rows)


def _round_minutes(minutes: float) -> int:
    return 5 * round(minutes / 5) if minutes > 10 else max(round(minutes), 2)


def today(result: results.Today) -> None:
    picks(result.picks, result.kinds)
    if result.month:
        console_for_results().print(Text(f"\n{result.month}"))


def picks(result: results.Picks, kinds: Sequence[str] = ()) -> None:
    """Print each list under its members' skills. A pick takes a few lines, so that its link is never cut."""
    console, standings, levels = console_for_results(), result.skills_in_words(), result.levels
    for own in result.lists:
        for member in own.members:
            console.print(Text.assemble(text_of(member, "bold"), ": ", standings[member]), soft_wrap=True)
        console.print()
        for number, pick in enumerate(own.picks, start=1):
            minutes = float(np.median(pick.minutes))
            level = "" if np.isnan(pick.difficulty) else f"difficulty {levels.text(pick.difficulty)}"
            label = "" if np.isnan(pick.label) else f"label {float(levels.shown(pick.label)):g}"
            time = "" if np.isnan(minutes) else f"about {_round_minutes(minutes)} minutes"
            about = ", ".join(filter(None, [level, label, time]))
            heading = [text_of(pick.problem, "bold cyan"), text_of(pick.title, "bold"), Text(about, "dim")]
            heading = [Text(kinds[number - 1].ljust(len("upsolve")), "yellow"), *heading] if kinds else heading
            lines = [text_of(pick.reason), text_of(pick.url, "dim")]
            if len(own.members) > 1 and not np.isnan(pick.chances).any():
                chances = (f"{user} {chance:.0%}" for user, chance in zip(own.members, pick.chances, strict=True))
                lines.insert(1, text_of(", ".join(chances)))
            console.print(Text(f"{number:>3}. ") + Text("  ").join(filter(None, heading)), soft_wrap=True)
            for line in filter(None, lines):
                console.print(Text("     ") + line, soft_wrap=True)
        if own is not result.lists[-1]:
            console.print()
