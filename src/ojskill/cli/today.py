"""The `today` command."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from ojskill.cli import options, remembered
from ojskill.cli.terminal import computing, note, questions
from ojskill.judges import JUDGES

_OF_ONE_DAY = ("until", "seed", "form", "remember", "forget")  # so never remembered


@click.command(epilog=options.JUDGES_EPILOG)
@click.argument("source", metavar="[FIT]", required=False)
@click.argument("user", metavar="[USER]", required=False)
@options.db
@options.solved
@options.problems
@options.filters
@options.day
@click.option("--remember", is_flag=True, help="Keep the judge, the handles and the filters for a bare `today`.")
@click.option("--forget", is_flag=True, help="Drop what was remembered.")
@options.table_format
@click.pass_context
def today(context: click.Context, /, **given: Any) -> None:
    """List a few problems for one sitting, from a warm-up to a stretch.

    FIT is a fit's file, or a judge's name. The list holds what to upsolve, what is due for review and what is new.

    \b
        ojskill today atcoder HANDLE --remember
        ojskill today
        ojskill today --tag dp
    """
    if given["forget"]:
        if given["source"] or given["remember"]:
            raise click.UsageError("--forget takes no FIT and no --remember.")
        remembered.forget()
        return note("Nothing is remembered now.")
    typed = {name for name in given if context.get_parameter_source(name) == ParameterSource.COMMANDLINE}
    earlier = {} if given["source"] else _recalled(context)
    asked = given | {name: value for name, value in earlier.items() if name not in typed}
    from ojskill.cli import display

    keywords = {
        name: value for name, value in asked.items() if name not in ("source", "db", "form", "remember", "forget")
    }
    with computing() as progress:
        day = questions(asked["source"], asked["db"]).today(progress=progress, **keywords)
    display.show(day, asked["form"], display.today)
    if given["remember"]:
        kept = {name: asked[name] for name in sorted((typed | earlier.keys()) - set(_OF_ONE_DAY))}
        is_judge = asked["source"].lower() in JUDGES and not Path(asked["source"]).is_file()
        if not asked["solved"]:  # with `--also` alone, this is the name that `mark` must use
            kept["user"] = day.picks.lists[0].members[0]
        remembered.keep(kept if is_judge else kept | {"source": Path(asked["source"])})
        note("Remembered. From now on, you can leave the judge and the handle out of `today`, `mark` and the like.")
    return None


def _recalled(context: click.Context) -> dict[str, Any]:
    """Read what was remembered, with each value as the command line would have given it."""
    if not (stored := remembered.recall()).get("source"):
        raise click.UsageError("Name a judge and a handle, as in `ojskill today atcoder HANDLE --remember`.")
    return {
        name: stored[name] if isinstance(stored[name], dict) else option.type_cast_value(context, stored[name])
        for option in context.command.params
        if (name := str(option.name)) in stored
    }
