"""Help in a column of its own, such as "By yourself?" or "Used a hint"."""

import re
import unicodedata
from dataclasses import replace

import numpy as np

from ojskill.assemble.records import Solves
from ojskill.common.constants import ACCEPTED
from ojskill.common.wording import counted, quoted
from ojskill.data import pair_keys
from ojskill.tables.cells import NO_VALUE
from ojskill.tables.columns import Column
from ojskill.tables.marks import LINK_TEXTS, SOLVED_WITH_HELP, is_mark
from ojskill.tables.names import is_detail
from ojskill.tables.table import Table
from ojskill.tables.verdicts import IS_YES, STATUSES, verdict_key

# These are searched for in a column's name, and in its cells.
_ALONE = re.compile(
    r"\b((my|your|one|him|her)self|self(.solved?)?\??$|alone|solo\??$|(my|your) own|^own\??$|unaided|unassisted)"
    r"|\bindependent(ly)?|自力|自分で|独力|[独獨]立"
)
_HELP = re.compile(
    r"\b(help(ed)?|hints?|hinted|editorials?|assist(ed|ance)|ai (used?|usage)|chat ?gpt|llm)\b"
    r"|^ai\??$|解説|ヒント|生成ai|ai[使利]用|[题題]解|提示"
    r"|\b(saw|seen?|read|used?|look(ed)?|needed|checked|viewed|watched|with(out)?)\b.{1,8}(solution|tutorial|answer|\bai\b)"
    r"|(solution|tutorial) (seen|read|used|viewed)|(答え|解答)を?見"
)
_WITHOUT = re.compile(r"\b(without|w/o|no|not|didn.t)\b|なし|無し|見ず|見ない|ノーヒント")
_HOW = re.compile(r"(solved)?how(solved)?|method|解き方")
_HANDLE = re.compile(r"ai|\w*solo|alone|\w*[\d_.-][\w.-]*|\w+ solo", re.IGNORECASE | re.ASCII)
_ANOTHER_QUESTION = re.compile(r"\b(link|url|available|exists?|has|wr[io]te|written|id)\b|リンク|https?:")


def says_help(text: str) -> bool | None:
    """Return True for words such as "with a hint", False for "alone" or "no hints", and None for any others."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", unicodedata.normalize("NFKC", text)).casefold()
    says = False if _ALONE.search(text) else True if _HELP.search(text) else None
    return None if says is None or _ANOTHER_QUESTION.search(text) else says != bool(_WITHOUT.search(text))


def _had_help(name: str, cell: str) -> bool | None:
    """Read a cell of the column of this name. It may speak for itself, answer the name, or count hints."""
    key, asks_help = verdict_key(cell), says_help(name)
    if (says := says_help(cell)) is not None or asks_help is None:
        return says
    is_yes = key != "0" if key.isdigit() and re.search("(?i)hint|ヒント", name) else IS_YES.get(key)
    return None if is_yes is None else is_yes == asks_help


def is_about_help(table: Table, at: int) -> bool:
    """Tell whether a column says which solves had help. One that is named "Editorial" may hold links or notes."""
    name, cells = table.header[at], {cell for cell in table.sample(at) if cell.casefold() not in NO_VALUE}
    if _HOW.fullmatch(table.keys[at]):
        return any(map(says_help, cells))
    if says_help(name) is None:
        # Under any name, a column may hold only such words. But a subject may be "AI", and a link's text "Editorial".
        said, marks = set(map(says_help, cells)), table.words(at) - LINK_TEXTS
        return None not in said and not is_detail(table.keys[at]) and (len(said) > 1 or any(map(is_mark, marks)))
    if table.keys[at] in LINK_TEXTS:
        cells = {cell for cell in cells if says_help(cell) is None}
    return any(_had_help(name, cell) is not None for cell in cells)


def is_help_and_no_user(table: Table, at: int) -> bool:
    """Tell a column of help from one of a user's results. "Ai" and "alone_wolf" may be handles."""
    return says_help(name := table.header[at]) is not None and not _HANDLE.fullmatch(name) and is_about_help(table, at)


def with_help(solves: Solves, column: Column) -> Solves:
    """Make each solve that had help `SOLVED_WITH_HELP`. The help may be recorded beside an earlier try."""
    solved = np.isin(solves.outcome, [ACCEPTED, SOLVED_WITH_HELP])
    meanings = {text: _had_help(column.name, text) for text in column.texts}
    if not any(IS_YES.get(verdict_key(text)) for text in column.texts):
        meanings |= {"x": None, "X": None}  # on its own, it may be a tick
    helped, alone = column.flag(meanings.get), column.flag(lambda text: meanings[text] is False)
    unclear = solved & ~helped & ~alone
    empty = column.flag(lambda text: text.casefold() in NO_VALUE)
    asks_alone = says_help(column.name) is False
    if asks_alone and alone.any() and not helped.any():
        # Beside ticks, an empty cell is a no. Beside "yes", it may only have been forgotten.
        if all(verdict_key(text) in STATUSES for text in column.select(alone).texts):
            helped, unclear = empty, unclear & ~empty
    else:
        unclear &= ~empty
    if unclear.any():
        column.refuse_row(int(unclear.argmax()), "does not say whether this solve had help. Write yes or no.")
    # A failed try was not solved "by yourself" either.
    pairs = pair_keys(solves.user.codes, solves.problem.codes)
    helped = solved & np.isin(pairs, pairs[helped & (solved | (not asks_alone))])
    note = f"Took {quoted(column.name)} to say that {counted(int(helped.sum()), 'solve')} had help."
    outcome = np.where(helped, np.int8(SOLVED_WITH_HELP), solves.outcome)
    return replace(solves, outcome=outcome, notes=(*solves.notes, note))
