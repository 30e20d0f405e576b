"""Options that several commands share."""

import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import click

from ojskill.cli import remembered
from ojskill.common.options import MODELS, MOST_MINUTES, SOLVE_FIELDS
from ojskill.judges import JUDGES

Command = TypeVar("Command", bound=Callable[..., Any])

JUDGES_EPILOG = f"The judges are {', '.join(JUDGES)}."
FILE = click.Path(path_type=Path, readable=False)  # the readers say what is wrong with a path, and exit 1
TABLE_NAME = re.compile(r"\.(csv|tsv|txt|xlsx?|ods|json|gz)$", re.IGNORECASE)  # a handle with a dot ends otherwise
_OF_A_PERSON = ("source", "db", "also", "solved", "problems")


def _together(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def file_option(*names: str, help: str, **settings: Any) -> Callable[[Command], Command]:
    return click.option(*names, type=FILE, metavar="FILE", help=help, **settings)


def _columns(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    columns = {field.strip().lower(): name for field, _, name in (pair.partition("=") for pair in given)}
    if len(columns) < len(given) or columns.keys() - SOLVE_FIELDS or not all("=" in pair for pair in given):
        raise click.BadParameter(f"write FIELD=NAME, at most once for each of {', '.join(SOLVE_FIELDS)}.")
    return columns


def _checked_people(command: Callable[..., Any]) -> Callable[..., Any]:
    """Without FIT, ask about the person whom `today` remembers. Refuse a file in a user's place."""

    @wraps(command)
    def checked(**given: Any) -> Any:
        if not given["source"]:
            if not (kept := remembered.recall()).get("source"):
                raise click.UsageError("Name a judge or a fit's file, or first run `ojskill today` with --remember.")
            given |= {name: given[name] or kept.get(name, given[name]) for name in _OF_A_PERSON}
            given["users"] = tuple(filter(None, [kept.get("user")]))
            click.get_current_context().params.update(given)
        for name in filter(TABLE_NAME.search, given["users"]):
            if Path(name).is_file():
                raise click.UsageError(f"{name} is a file, not a user. Put an option before each file.")
        return command(**given)

    return checked


seed = click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Seed of all random choices.")
model = click.option("--model", type=click.Choice(MODELS), default="joint", show_default=True)
course = click.option(
    "--course/--no-course",
    default=None,
    help="Whether everyone was set every problem.  [default: as the log shows]",
)
table_format = click.option(
    "--format",
    "form",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    default="table",
    help="CSV and JSON hold every row.",
)
rows = click.option(
    "--rows",
    type=click.IntRange(min=1),
    default=30,
    show_default=True,
    metavar="N",
    help="Where to cut the table.",
)
minutes = click.option(
    "--minutes",
    type=click.FloatRange(1, MOST_MINUTES),
    metavar="N",
    help="The time that the chance allows for a solve.  [default: 120]",
)
problems = file_option("--problems", multiple=True, help="Labels, titles, contests, tags, links and twins.")
notation = _together(
    click.option(
        "--column",
        multiple=True,
        callback=_columns,
        metavar="FIELD=NAME",
        help="Which column of the solves holds the user, problem, verdict or time.",
    ),
    click.option("--accepted", multiple=True, metavar="VERDICT", help="Another verdict that means solved."),
    click.option("--failed", multiple=True, metavar="VERDICT", help="Another verdict that means not solved."),
    click.option("--unjudged", multiple=True, metavar="VERDICT", help="Another verdict like a compile error."),
    click.option(
        "--full-marks", type=click.FloatRange(min=0, min_open=True), metavar="N", help="The score that means solved."
    ),
    click.option("--encoding", metavar="NAME", help="Of the text files that are not Unicode, such as gbk or cp1251."),
)
solved = _together(
    click.option("--also", multiple=True, metavar="JUDGE:HANDLE", help="The user's account on another judge."),
    file_option("--solved", multiple=True, help="Score the people in this table of solves, without refitting."),
    notation,
)
roster = file_option("--roster", help="More users, from a table with a `user` column, and perhaps one for each judge.")
until = click.option("--until", metavar="DATE", help="Ignore submissions after this day (UTC).")
db = file_option("--db", help="If FIT is a judge's name, the SQLite file that keeps what is fetched.")
source = _together(click.argument("source", metavar="FIT"), db)
filters = _together(
    minutes,
    click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only problems with this tag."),
    click.option("--without-tag", "without_tags", multiple=True, metavar="TAG", help="No problems with this tag."),
    file_option("--skip", multiple=True, help="Problems never to offer, such as an earlier set's CSV."),
    file_option("--only", help="Only the problems of this list, such as a ladder or a coach's set."),
    click.option("--retry", is_flag=True, help="Only problems that were submitted to but not solved."),
    click.option("--upsolve", is_flag=True, help="Only unsolved problems of contests that were entered, latest first."),
    click.option("--review", is_flag=True, help="Only problems marked as helped or given up over two weeks ago."),
    click.option("--untouched", is_flag=True, help="Only problems that none of the users has submitted to."),
    click.option("--since", metavar="DATE", help="Only problems released on or after this day (UTC)."),
    click.option("--solved-before", metavar="DATE", help="Offer problems solved before this day again."),
    click.option("--hide-difficulty", is_flag=True, help="Show no difficulty, chance, label or minutes."),
)
day = _together(
    click.option("--until", metavar="DATE", help="Pick as of this day (UTC), without later submissions or problems."),
    click.option(
        "--seed",
        type=click.IntRange(min=0),
        metavar="N",
        help="Another seed gives another list.  [default: the day, for a handle or with --until; else 0]",
    ),
)
people = _together(click.argument("users", metavar="[USER]...", nargs=-1), roster, solved, problems)
source_and_people = _together(click.argument("source", metavar="[FIT]", required=False), db, people, _checked_people)
table_of_people = _together(source_and_people, until, table_format, rows)
reading = _together(
    click.argument("solves", nargs=-1, required=True, type=FILE),
    problems,
    until,
    file_option("--aliases", help="Handles that are one user, as `user` and `same_as` columns."),
    click.option("--exclude", multiple=True, metavar="USER", help="Leave this user out."),
    click.option("--keep-relays", is_flag=True, help="Keep relay accounts such as vjudge1."),
    notation,
    click.option(
        "--judge",
        type=click.Choice(list(JUDGES), case_sensitive=False),
        help="Whose problems these are: links the picks, and chooses from a SQLite file.",
    ),
)
