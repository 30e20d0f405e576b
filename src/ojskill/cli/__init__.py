"""The `ojskill` command. Its modules import the library inside each command, to keep `--help` quick."""

from typing import Any

import click

from ojskill.cli.terminal import printable
from ojskill.errors import OjskillError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except OjskillError as error:
            raise click.ClickException(printable(str(error))) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ojskill")
def main() -> None:
    """Rate the problems and users of an online judge, and pick problems to practise."""


try:
    from ojskill.cli.fetch import fetch

    main.add_command(fetch)
except ModuleNotFoundError:
    pass
