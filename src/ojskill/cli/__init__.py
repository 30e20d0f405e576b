"""The `ojskill` command. Its modules import the library inside each command, to keep `--help` quick."""

import os
from typing import Any

import click

from ojskill.cli import demo, estimates, evaluate, fetch, fit, marks, recommend, report, serve, update
from ojskill.cli.stdout import checked_stdout
from ojskill.cli.terminal import note, printable
from ojskill.errors import OjskillError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with checked_stdout():
                return super().invoke(ctx)
        except OjskillError as error:
            raise click.ClickException(printable(str(error))) from None
        except MemoryError:
            raise click.ClickException(
                "Out of memory; nothing was changed. Use less data or a larger machine."
            ) from None
        except KeyboardInterrupt:
            note("Stopped.")
            os._exit(130)  # an ordinary exit would wait for any thread that is still compiling a kernel


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ojskill")
def main() -> None:
    """Rate the problems and users of an online judge, and pick problems to practise."""


for command in (
    demo.demo,
    fit.fit,
    estimates.users,
    estimates.progress,
    estimates.topics,
    estimates.problems,
    recommend.recommend,
    marks.mark,
    marks.marks,
    report.report,
    serve.serve,
    estimates.summary,
    estimates.predict,
    evaluate.evaluate,
    fetch.fetch,
    update.update,
    fit.simulate,
):
    main.add_command(command)
