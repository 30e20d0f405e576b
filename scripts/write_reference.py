"""Write the pages of the manual that come from the source: `python scripts/write_reference.py`."""

import inspect
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import click

from ojskill.cli import GROUPS
from ojskill.common.columns import COLUMNS, MEANINGS
from ojskill.common.constants import ACCEPTED, FAILED, MARKS, UNJUDGED
from ojskill.tables.marks import LINK_TEXTS, MARK_WORDS
from ojskill.tables.names import COLUMN_NAMES
from ojskill.tables.verdicts import ANSWER_WORDS, STATUS_WORDS, UNSOLVED, VERDICT_WORDS

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
_GENERATED = "<!-- Written by scripts/write_reference.py. Change the source, and run that. -->"
_SHARED_BY = 4  # an option that so many commands have is described once
_ROLES = {
    "user": "The user",
    "problem": "The problem",
    "verdict": "A verdict or status",
    "done": "Whether it is done",
    "score": "A score",
    "full_marks": "Full marks",
    "time": "The time",
    "solve_time": "The time of a solve",
    "label": "A label",
}


def table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [list(headings), *([cell.replace("|", r"\|") for cell in row] for row in rows)]
    lines.insert(1, ["---"] * len(lines[0]))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def codes(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def options_of(command: click.Command) -> list[tuple[str, str]]:
    context = click.Context(command)
    records = (each.get_help_record(context) for each in command.params if isinstance(each, click.Option))
    return [(f"`{usage}`", " ".join(words.split())) for usage, words in filter(None, records)]


def described(command: click.Command, shared: list[tuple[str, str]]) -> Iterator[str]:
    usage = " ".join(command.collect_usage_pieces(click.Context(command))[1:])
    yield f"### {command.name}\n\n    ojskill {command.name} {usage}".rstrip()
    for paragraph in inspect.cleandoc(command.help or "").split("\n\n"):
        yield paragraph.removeprefix("\b\n")
    if command.name in COLUMNS:
        yield f"Columns: {codes(COLUMNS[command.name].split())}."
    options = options_of(command)
    if own := [option for option in options if option not in shared]:
        yield table(["Option", "Meaning"], own)
    if common := [usage.strip("`").split()[0] for usage, words in options if (usage, words) in shared]:
        yield f"[Shared options](#shared-options): {codes(common)}."


def commands_page() -> Iterator[str]:
    everywhere = [option for group in GROUPS.values() for command in group for option in options_of(command)]
    shared = [option for option in dict.fromkeys(everywhere) if everywhere.count(option) >= _SHARED_BY]
    yield "# Commands"
    yield "`ojskill COMMAND --help` prints the same. [Output and files](output.md) has the rules for all of them."
    for title, group in GROUPS.items():
        yield f"## {title}"
        for command in group:
            yield from described(command, shared)
    yield "## Shared options"
    yield table(["Option", "Meaning"], shared)
    yield "## Columns"
    yield "An estimate is a posterior median. The columns `_low` and `_high` beside it bound a 95% interval."
    yield table(["Column", "Meaning"], ((f"`{name}`", words) for name, words in MEANINGS.items()))


def spellings(*tables: Mapping[int, str], meanings: Mapping[int, str]) -> str:
    words = {meaning: ",".join(each[code] for each in tables if code in each) for code, meaning in meanings.items()}
    rows = ((meaning, codes(map(str.strip, listed.split(",")))) for meaning, listed in words.items() if listed)
    return table(["Meaning", "Written as"], rows)


def names_page() -> Iterator[str]:
    yield "# Names and verdicts"
    yield "Case, spaces, hyphens and underscores are ignored. [Input](input.md) describes the tables."
    yield "## Columns"
    yield "Where a table has two names for one thing, the earlier here is used. `--column` chooses any other."
    yield table(["Holds", "Named"], ((words, codes(COLUMN_NAMES[role])) for role, words in _ROLES.items()))
    yield "## Verdicts"
    yield "Any other is refused, until `--accepted`, `--failed` or `--unjudged` says what it means."
    meanings = {ACCEPTED: "Solved", FAILED: "Failed", UNJUDGED: "Unjudged", UNSOLVED: "No"}
    yield spellings(VERDICT_WORDS, ANSWER_WORDS, meanings=meanings)
    yield "In a log, a no is a failed submission. On a sheet, it does not even show a try."
    yield "## Statuses on a sheet"
    yield spellings(STATUS_WORDS, meanings=meanings | {FAILED: "Tried", UNSOLVED: "Not tried"})
    yield (
        "Phrases such as `not started` and `未着手` mean not tried too. "
        "A scoreboard's `+2` is a solve, and `-2` is not. `x` means solved, unless the sheet has another sign for that."
    )
    yield "## Marks"
    yield spellings(MARK_WORDS, meanings={code: f"`{name}`" for name, code in MARKS.items()})
    yield f"These also mean `helped`: {codes(sorted(LINK_TEXTS))}, and phrases such as `with a hint`."
    yield "`solved with editorial` and `解説AC` are a solve with help."


def pages() -> dict[Path, str]:
    made = {"commands.md": commands_page, "names.md": names_page}
    return {FOLDER / name: "\n\n".join([_GENERATED, *parts()]) + "\n" for name, parts in made.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
