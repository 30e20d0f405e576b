"""The `recommend` command."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from ojskill.cli import options
from ojskill.cli.terminal import computing, questions
from ojskill.common.keywords import keywords_of
from ojskill.common.options import LEVELS
from ojskill.judges import JUDGES

if TYPE_CHECKING:
    from ojskill.results import Picks


@click.command(epilog=options.JUDGES_EPILOG)
@options.source_and_people
@click.option(
    "--level",
    type=click.Choice(list(LEVELS), case_sensitive=False),
    help="Aim at a chance of 80%, 50% (the default) or 20%; or rank by what is likely to be solved next.",
)
@click.option(
    "--chance",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="P",
    help="Aim at this chance.",
)
@click.option("-n", type=click.IntRange(min=1), default=10, show_default=True, metavar="N", help="How many picks.")
@click.option("--each", is_flag=True, help="A list for each user, in place of one set for all.")
@click.option("--ladder", is_flag=True, help="A practice contest, graded from easy to hard.")
@click.option("--team", is_flag=True, help="Aim at the chance that anyone of the users solves a problem.")
@options.filters
@options.file_option("--sheet", help="Also write the set as an .xlsx file, lettered, with lines for VJudge.")
@options.day
@options.table_format
def recommend(
    source: str, db: Path | None, users: tuple[str, ...], form: str, sheet: Path | None, **request: Any
) -> None:
    """Pick problems that a user, or a group, can just about solve.

    FIT is a fit's file, or a judge's name.

    \b
        ojskill recommend aoj HANDLE
        ojskill recommend aoj --solved mine.csv --level hard
        ojskill recommend club.nc alice bob carol --ladder -n 6
    """
    if request["level"] and request["chance"]:
        raise click.UsageError("Give --level or --chance, not both.")
    if sheet and (request["each"] or sheet.suffix.lower() != ".xlsx"):
        raise click.UsageError("--sheet writes one set, so it takes a name that ends in .xlsx, and no --each.")
    if sheet:
        _check_sheet(sheet)
    from ojskill.api.inputs import NewcomerKeywords, roster_in
    from ojskill.cli import display

    with computing() as progress:
        roster = roster_in(keywords_of(NewcomerKeywords, request))  # read here, since the advice below needs it too
        request |= {"roster": None, "handles": roster}
        picks = questions(source, db).recommend(users, roster, fill=form == "table", progress=progress, **request)
    for own in picks.lists:
        if option := own.selection.better_option:
            alone = _for_one(own.members[0], roster, source.lower()) if len(picks.lists) > 1 else {}
            command = _command_line(click.get_current_context(), {"level": None, "chance": None, **alone}, option)
            picks = replace(picks, notes=(*picks.notes, f"For more picks: {command}"))
    if sheet:
        _write_sheet(picks, sheet, request["hide_difficulty"])
    display.show(picks, form, display.picks)


def _for_one(name: str, roster: dict[str, dict[str, str]], judge: str) -> dict[str, Any]:
    """The arguments that ask about one of several users, with their row of the roster if it has one."""
    alone = {"users": [name], "roster": None, "each": False}
    if judge not in JUDGES:
        return alone
    handles = roster.get(name, {})
    also = [f"{other}:{handle}" for other, handle in handles.items() if handle and other != judge]
    return alone | {"users": list(filter(None, [handles.get(judge, name)])), "also": also}


def _check_sheet(path: Path) -> None:
    from ojskill.store.files import check_replaceable
    from ojskill.tables import is_untouched_spreadsheet

    check_replaceable(path, kind="sheet just as --sheet wrote it", is_ours=is_untouched_spreadsheet)


def _write_sheet(picks: "Picks", path: Path, hide_difficulty: bool) -> None:
    from ojskill.api import sets
    from ojskill.store.files import write_whole

    _check_sheet(path)  # again, since it may have been saved during a long fetch
    ids = [pick.problem for pick in picks.lists[0].picks]
    write_whole(path, sets.workbook(picks.people.fitted, ids, hide_difficulty=hide_difficulty))


def _command_line(context: click.Context, changes: dict[str, Any], added: tuple[str, ...]) -> str:
    """The command that was given, with some values changed and some words added, ready to paste into a shell."""
    values = context.params | changes
    arguments, words = [values["source"], *values["users"]], []
    for option in context.command.params:
        name = str(option.name)
        is_given = name in changes or context.get_parameter_source(name) == ParameterSource.COMMANDLINE
        if not (isinstance(option, click.Option) and is_given):
            continue
        if option.is_flag:
            words += option.opts[:1] * values[name]
        elif values[name] is not None:
            given = values[name] if option.multiple else [values[name]]
            texts = map("=".join, given.items()) if isinstance(given, dict) else map(str, given)
            words += [word for text in texts for word in (option.opts[0], text)]
    if any(argument.startswith("-") for argument in arguments):  # as a handle on Codeforces may
        return shlex.join(["ojskill", "recommend", *words, *added, "--", *arguments])
    return shlex.join(["ojskill", "recommend", *arguments, *words, *added])
