"""The `ojskill` command. Its modules import the library inside each command, to keep `--help` quick."""

import _thread
import os
import signal
import sys
import threading
from typing import Any, NoReturn

import click

from ojskill.cli import (
    contests,
    demo,
    estimates,
    evaluate,
    fetch,
    fit,
    marks,
    recommend,
    report,
    serve,
    standings,
    today,
    update,
)
from ojskill.cli.stdout import checked_stdout
from ojskill.cli.terminal import note, printable
from ojskill.errors import OjskillError

GROUPS: dict[str, list[click.Command]] = {
    "To start": [demo.demo, serve.serve],
    "To practise": [
        today.today,
        recommend.recommend,
        contests.contests,
        marks.mark,
        marks.marks,
        estimates.progress,
        estimates.topics,
    ],
    "To coach a club": [estimates.users, standings.standings, report.report],
    "To rate your own judge or class": [fit.fit, estimates.problems, estimates.predict],
    "To check the models": [evaluate.evaluate, estimates.summary, fit.simulate],
    "To keep up with the public judges": [fetch.fetch, update.update, fetch.check_judges],
}


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for title, group in GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(str(each.name).ljust(width), each.get_short_help_str(100)) for each in group])

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Refuse a second file for an option that takes one, since click would drop the first without a word."""
        name, command, rest = super().resolve_command(ctx, args)
        if command:
            _, _, given = command.make_parser(click.Context(command, resilient_parsing=True)).parse_args(list(rest))
            for option in given:
                if isinstance(option.type, click.Path) and not option.multiple and given.count(option) > 1:
                    raise click.UsageError(f"{option.opts[-1]} takes one file. Give it once.")
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        sys.unraisablehook = _on_unraisable
        try:
            with checked_stdout():
                return super().invoke(ctx)
        except OjskillError as error:
            raise click.ClickException(printable(str(error))) from None
        except click.NoSuchOption as error:
            if error.option_name.startswith("--"):
                raise
            hint = "If that begins a handle, put the options first, and then -- before the handles."
            raise click.UsageError(f"{error.message} {hint}", error.ctx) from None
        except MemoryError:
            raise click.ClickException(
                "Out of memory; nothing was changed. Use less data or a larger machine."
            ) from None
        except KeyboardInterrupt:
            _stop()
        finally:
            if _interrupt_dropped.is_set():  # the work that it broke off may fail before Ctrl-C comes again
                _stop()


_interrupt_dropped = threading.Event()


def _stop() -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    note("Stopped.")
    os._exit(130)  # an ordinary exit would wait for any thread that is still compiling a kernel


def _on_unraisable(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python drops an exception that is raised in a finalizer, and the compiler runs many. Ctrl-C must not be lost."""
    if isinstance(unraisable.exc_value, KeyboardInterrupt):
        _interrupt_dropped.set()
        threading.Timer(0.01, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(unraisable)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ojskill")
def main() -> None:
    """Rate the problems and users of an online judge, and pick problems to practise.

    \b
        ojskill today atcoder HANDLE    # or aoj, or codeforces
    """


for group in GROUPS.values():
    for command in group:
        main.add_command(command)
