"""Notes and progress, which go to standard error so that standard output holds results alone."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ojskill.common.progress import Progress, on_compiling, silent

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

if TYPE_CHECKING:
    from ojskill.api.questions import Questions


def printable(text: str) -> str:
    """Users' text with the characters that would steer a terminal replaced."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def note(*texts: str) -> None:
    for text in texts:
        click.echo(printable(text), file=sys.stderr)


@contextmanager
def computing() -> Iterator[Progress]:
    """A progress bar for work that runs kernels, with one note if they must be compiled first."""

    def announce() -> None:
        note("Compiling for this machine. That takes some seconds, and later runs reuse the result.")

    with progress_bar() as progress, on_compiling(announce):
        yield progress


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar that vanishes when the work ends. A log file gets no bar."""
    if not sys.stderr.isatty():
        yield silent
        return

    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.SpinnerColumn(),
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeElapsedColumn(),
    )
    with bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=None)

        def show(stage: str, share: float | None) -> None:
            bar.tasks[0].total = None if share is None else 1.0  # update() cannot unset a total
            # A full bar would stop the clock and the spinner for the stages that follow.
            bar.update(task, description=printable(stage), completed=min(share or 0.0, 0.999))

        yield show


def questions(source: str, db: Path | None = None) -> "Questions":
    """Open FIT. The import waits until now, so that `--help` does not."""
    from ojskill.api.questions import Questions

    return Questions.of(source, db)
