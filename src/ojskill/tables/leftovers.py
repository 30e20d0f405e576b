"""Accounting for every tab and column. Whatever reader is at work, what it leaves of a file is named here."""

import re
from collections.abc import Collection, Iterable, Sequence

from ojskill.common.wording import quoted, some
from ojskill.tables.cells import NO_VALUE
from ojskill.tables.grids import Grid
from ojskill.tables.helped import says_help
from ojskill.tables.marks import LINK_TEXTS, is_mark
from ojskill.tables.names import is_detail
from ojskill.tables.table import Table, option_for
from ojskill.tables.times import is_date
from ojskill.tables.verdicts import ANSWERS, is_known_cell

_MOST_NAMED = 40


def set_aside(names: Iterable[str], kind: str) -> list[str]:
    """Make the note on the tabs, columns or rows that were not read, if there are any."""
    named = list(dict.fromkeys(names))
    return [f"Set aside the {kind}{'s' * (len(named) > 1)} {some(named, _MOST_NAMED)}."] if named else []


def account_for_tabs(grids: Sequence[Grid], read: Sequence[Grid]) -> list[str]:
    tabs = [grid.tab for grid in read]
    others = [grid.tab for grid in grids if grid.tab not in tabs and (grid.is_hidden or not grid.is_empty)]
    return [f"Read the tabs {some(tabs, _MOST_NAMED)}."] * (len(tabs) > 1) + set_aside(others, "tab")


def account_for_columns(table: Table, used: Collection[int], dropped: Collection[int] = ()) -> list[str]:
    """Name each unused column that holds results, and those that were `dropped` where results were expected."""
    unused = [at for at in range(len(table.header)) if at not in used]
    named = [at for at in unused if (at in dropped and table.header[at]) or _holds_results(table, at)]
    heading = [] if table.has_header else filter(None, map("".join, table.grid.head[: table.start]))
    return set_aside(heading, "heading") + set_aside((table.header[at] or f"column {at + 1}" for at in named), "column")


def account_for_dates(table: Table, used: Collection[int]) -> list[str]:
    """For a log without times, name each column of dates. Only the user can tell a day of work from a due date."""
    cells = {name: table.sample(at) for at, name in enumerate(table.header) if name and at not in used}
    return [
        f"Set aside the dates in {quoted(name)}. If they are those of the work, give {option_for('time', name)}."
        for name, own in cells.items()
        if 2 * sum(map(is_date, own)) > len(own)
    ]


def _holds_results(table: Table, at: int) -> bool:
    """Tell whether most of a column's words are results. Under a name such as "Starred", a yes or a 1 is none."""
    key = table.keys[at]
    words = table.words(at) - NO_VALUE - (LINK_TEXTS if is_detail(key) or key in LINK_TEXTS else set())
    if words and key not in LINK_TEXTS and says_help(table.header[at]) is not None:
        return True
    if words <= ANSWERS.keys():
        return bool(words) and not is_detail(key)
    # Numbers and clocks may be any measure, and a lone letter a place.
    results = sum(is_known_cell(word) and not re.fullmatch(r"[a-z]|.*\d.*", word) for word in words)
    return 2 * results >= len(words) or any(map(is_mark, words))
