"""Results on standard output: CSV or JSON for programs, aligned tables for people."""

import io
import sys
from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ojskill.cli.terminal import note, printable
from ojskill.results import as_shown, level_places
from ojskill.tables import to_csv, to_json
from ojskill.wording import counted

_LEVELS = ("skill", "difficulty", "contest_level", "offset")
_SHARES = ("chance", "try_rate", "contest_chance")
_SPECS = {"r_hat": ".3f", "ess": ".0f", "surprise": "+.1f", "minutes": ".0f"}
_DISPENSABLE = ("q25", "q75", "mode", "q50", "finding", "solvers", "sd", "try_rate", "last_active")
_GUTTER, _NARROWEST_TITLE, _UNBOUNDED = 3, 16, 100_000


def show(frame: pd.DataFrame, form: str, for_people: Callable[[pd.DataFrame], None]) -> None:
    for text in frame.attrs.get("notes", ()):
        note(text)
    if form == "table":
        for_people(as_shown(frame))
    else:
        sys.stdout.buffer.write((to_csv if form == "csv" else to_json)(frame).encode())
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


def _worded(frame: pd.DataFrame, shown: pd.DataFrame) -> dict[str, list[Any]]:
    """The shown rows' cells by heading, with each pair of bounds joined into one interval."""
    levels = [name for name in frame if str(name).removeprefix("true_") in _LEVELS]
    places = frame.attrs.get("places", level_places(frame[levels].to_numpy(float)))
    spec = f"{'+' * ('offset' in levels)}z.{places}f"
    unbounded = frame.attrs.get("lower_bound_only", ())
    cells: dict[str, list[Any]] = {}
    for name in map(str, frame.columns):
        column = shown[name]
        if name.removesuffix("_low").removesuffix("_high") in _LEVELS and name not in _LEVELS:
            continue
        if name in levels:
            cells[name] = _numbers(column, spec)
        elif name in _SHARES:
            cells[name] = _numbers(column, ".0%")
        elif name in _SPECS:
            cells[name] = _numbers(column, _SPECS[name])
        elif pd.api.types.is_float_dtype(column):
            cells[name] = [text if "e+" not in text else f"{float(text):.0f}" for text in _numbers(column, ".4g")]
        else:
            cells[name] = list(column)
        if f"{name}_low" in frame:
            low, high = (_numbers(shown[f"{name}_{end}"], spec) for end in ("low", "high"))
            cells["95% interval"] = [f"{a} to {b}" if a != b else "" for a, b in zip(low, high, strict=True)]
            for row, user in enumerate(shown.get("user", ())):
                if user in unbounded:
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


def table(frame: pd.DataFrame, rows: int | None = None, *, title: str = "") -> None:
    shown = frame.head(rows) if rows else frame
    cells = _worded(frame, shown)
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


def _round_minutes(minutes: float) -> int:
    return 5 * round(minutes / 5) if minutes > 10 else max(round(minutes), 2)


def picks(frame: pd.DataFrame) -> None:
    """Each set under its members' skills. A pick takes a few lines, so that its link is never cut."""
    console, standing = console_for_results(), frame.attrs["standing"]
    places, groups = frame.attrs["places"], frame.attrs["groups"]
    frame = frame.copy()
    frame.attrs.clear()  # pandas would copy them for every slice
    for members in groups:
        for member in members:
            console.print(Text.assemble(text_of(member, "bold"), ": ", standing[member]), soft_wrap=True)
        console.print()
        of_group = frame[frame.user.isin(members)]
        for number, (_, rows) in enumerate(of_group.groupby("problem", sort=False), start=1):
            pick = rows.iloc[0]
            level = "" if pd.isna(pick.difficulty) else f"difficulty {pick.difficulty:z.{places}f}"
            time = "" if rows.minutes.isna().any() else f"about {_round_minutes(rows.minutes.median())} minutes"
            label = "" if pd.isna(pick.label) else f"label {pick.label:g}"
            about = ", ".join(filter(None, [level, label, time]))
            heading = [text_of(pick.problem, "bold cyan"), text_of(pick.title, "bold"), Text(about, "dim")]
            lines = [text_of(pick.reason), text_of(pick.url, "dim")]
            if len(members) > 1 and rows.chance.notna().all():
                chances = (f"{user} {chance:.0%}" for user, chance in zip(rows.user, rows.chance, strict=True))
                lines.insert(1, text_of(", ".join(chances)))
            console.print(Text(f"{number:>3}. ") + Text("  ").join(filter(None, heading)), soft_wrap=True)
            for line in filter(None, lines):
                console.print(Text("     ") + line, soft_wrap=True)
        if members is not groups[-1]:
            console.print()
