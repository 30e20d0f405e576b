"""Handles and ids that a spreadsheet or keyboard has spelled in two ways, and letters that scoreboards share."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PurePath

from ojskill.records import Problems, Solves
from ojskill.wording import quoted

_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {0x3000: ord(" ")}  # full-width forms of ASCII
_FORMATTED_NUMBER = re.compile(r"(\d+|[1-9]\d{0,2}(?:[,' \u00a0\u202f]\d{3})+)(?:[.,]0{1,2})?")
_PADDED_NUMBER = re.compile(r"0*([1-9][0-9]*|0)(\.0)?")
_DOTTED_NUMBER = re.compile(r"\d{1,3}(\.\d{3})+")  # 1.124 may be a German 1124, or an exercise of chapter 1
_LETTER = re.compile(r"(problem |task )?[a-z]\d?", re.IGNORECASE)


def retyped_handles(handles: Iterable[str]) -> list[tuple[str, str]]:
    """Pairs of a handle in full-width letters and the ordinary one, where both occur."""
    plain = {handle: handle if handle.isascii() else handle.translate(_NARROW) for handle in handles}
    present = {handle.casefold() for handle in plain}
    return sorted((typed, meant) for typed, meant in plain.items() if typed != meant and meant.casefold() in present)


def retyped_ids(ids: set[str]) -> list[tuple[str, str]]:
    """Pairs of an id such as 1,124 or 1124.0 and the plain 1124, where both occur."""
    return sorted((typed, meant) for typed in ids if (meant := _plain_id(typed)) != typed and meant in ids)


def _plain_id(problem: str) -> str:
    if problem.isascii() and problem.isalnum():  # nearly every id is, and a bank has thousands
        return problem
    problem = problem.translate(_NARROW)
    number = _FORMATTED_NUMBER.fullmatch(problem)
    return re.sub(r"\D", "", number[1]) if number else problem


def loose_key(problem: str) -> str:
    """Return an id without its leading zeros or letter case, which spreadsheets and people tend to lose."""
    number = _PADDED_NUMBER.fullmatch(problem)
    return number[1] if number else problem.casefold()


def lookalike_ids(ids: Iterable[str]) -> list[tuple[str, str]]:
    """Find the pairs of ids that may be one problem but are too uncertain to join, such as 0001 and 1."""
    first: dict[str, str] = {}
    pairs = []
    for problem in ids:
        key = loose_key(problem.replace(".", "") if _DOTTED_NUMBER.fullmatch(problem) else problem)
        if first.setdefault(key, problem) != problem:
            pairs.append((first[key], problem))
    return pairs


def prefix_shared_letters(solves: Sequence[Solves]) -> list[Solves]:
    """Rename problem "A" of week1.xlsx to "week1/A", and so on, if several scoreboards use the same letters."""
    lettered = [
        table for table in solves if table.is_scoreboard and all(map(_LETTER.fullmatch, table.problem.categories))
    ]
    uses = Counter(letter for table in lettered for letter in table.problem.categories)
    if max(uses.values(), default=0) < 2:
        return list(solves)
    stems = {table: PurePath(table.name.removesuffix(".gz")).stem for table in lettered}
    if len(set(stems.values())) < len(stems):
        stems = {table: f"{stem} {number}" for number, (table, stem) in enumerate(stems.items(), 1)}
    return [_prefixed(table, stems[table]) if table in stems else table for table in solves]


def _prefixed(table: Solves, prefix: str) -> Solves:
    ids = [f"{prefix}/{letter}" for letter in table.problem.categories]
    note = f"Named its problems {quoted(ids[0])} and so on, since another scoreboard has the same letters."
    problem = table.problem.rename_categories(dict(zip(table.problem.categories, ids, strict=True)))
    return replace(table, problem=problem, listed=Problems.of(problem=ids), notes=(*table.notes, note))
