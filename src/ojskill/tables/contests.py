"""Which problem a row is about. A place such as "A" names one only with its contest, and a title needs a link."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ojskill.assemble.spellings import JUDGE_IN_FRONT, is_public_contest
from ojskill.data import Ints
from ojskill.judges import JUDGES
from ojskill.tables.columns import Column
from ojskill.tables.grids import Grid
from ojskill.tables.table import Table, find_table

_WORD = r"(?:problem|task|question|exercise|問題?)[ _-]?"
_LETTER = re.compile(rf"({_WORD})?([a-z]|ex|h/ex)(問題)?", re.IGNORECASE)
_NUMBER = re.compile(rf"(?P<stem>(?:{_WORD})?(?:ex|[a-z])?)[ _-]?(?P<digits>\d+)(?P<part>_?[a-z])?", re.IGNORECASE)
_IN_A_PUBLIC_CONTEST = re.compile(rf"({_WORD})?([a-z]\d?\d?|ex|\d{{1,3}}(_[a-z])?)(問題)?([ .:].*)?", re.IGNORECASE)
_LETTERS = "?"  # stands for the stem of A, B and so on
_PROBLEM_PAGE = re.compile(r"/(tasks|problems?|lesson|library|challenges)/|description\.jsp")


def is_place(text: str) -> bool:
    """Tell whether an id could be a place in a contest. A number with few digits may also be a judge's own id."""
    if number := _NUMBER.fullmatch(text := _plain(text)):
        return len(number["digits"]) <= (1 if re.fullmatch("(?i)[a-or-z]", number["stem"]) else 2)
    return bool(_LETTER.fullmatch(text))


def qualified(pairs: Sequence[tuple[str, str]], listed: Collection[str]) -> list[str]:
    """Name the problem of each contest and id: "101/A" if the id is a place, and otherwise the id.

    Places that a problems table has `listed` stay as they are, unless one of them is in several contests.
    """
    ids, public = {text for _, text in pairs}, set(filter(is_public_contest, {contest for contest, _ in pairs}))
    places = _places(pairs)
    # Among places, a word such as "bonus" is one too.
    are_most = bool(places) and 2 * sum(map(is_place, ids)) > len(ids)

    def needs_contest(contest: str, text: str) -> bool:
        if contest in public:
            return text in places or bool(_IN_A_PUBLIC_CONTEST.fullmatch(_plain(text)))
        return text in places or (are_most and (is_place(text) or contest not in text))

    placed = {(contest, text) for contest, text in pairs if contest and needs_contest(contest, text)}
    if len(held := {text for _, text in placed}) == len(placed) and any(text in listed for text in held):
        placed = set()
    return [f"{_plain(contest)}/{text}" if (contest, text) in placed else text for contest, text in pairs]


def _places(pairs: Sequence[tuple[str, str]]) -> set[str]:
    """Find the places among the ids. They are judged in families, such as the letters or Q1, Q2 and so on."""
    families = defaultdict[str, set[str]](set)
    for text in {text for _, text in pairs}:
        number = _NUMBER.fullmatch(_plain(text))
        families[number["stem"].casefold() if number else _LETTERS if is_place(text) else text].add(text)
    # Bare numbers may be a judge's own, unless several contests start at 0 or 1.
    firsts = {text for text in families[""] if re.fullmatch(r"0?[01]\D?", _plain(text))}
    if len({contest for contest, text in pairs if contest and text in firsts}) < 2:
        families[""] = {text for text in families[""] if re.fullmatch(r"\d[a-z]", text)}
    if not any(re.fullmatch(r"(?i).*([a-o]|ex)(問題)?", _plain(text)) for text in families[_LETTERS]):
        del families[_LETTERS]  # few contests go past O, and none starts there
    small = [(set(filter(is_place, family)), len(family)) for family in families.values()]
    return {text for places, size in small if 2 * len(places) > size for text in places}


def naming_positions(table: Table) -> dict[str, int]:
    """Find the columns that `problem_ids` needs beside the problem's."""
    found = {f"contest {rank}": at for rank, at in enumerate(table.positions("any_contest"))}
    if courses := table.positions("course"):
        found["course"] = courses[0]
    if not table.positions("user"):  # it is one person's sheet, or a list
        cells = table.sample(table.position("problem") or 0)
        are_words = 2 * sum(not re.search(r"[\d_]", cell) for cell in cells) > len(cells)
        are_titles = are_words and any(" " in cell or not cell.isascii() for cell in cells)
        links = _link_positions(table) if are_titles and "problem" not in table.stated else []
        sites = [at for at in table.positions("site") if table.words(at) & JUDGES.keys()]
        found |= {role: columns[0] for role, columns in (("link", links), ("site", sites)) if columns}
    return found


def find_problems(grid: Grid, stated: Mapping[str, str]) -> Table | None:
    """Find a table with a column of problems. Failing that, one of links will do, or one of letters beside contests."""
    if (table := find_table(grid, "problem", stated=stated)) or stated.keys() & {"user", "problem"}:
        return table
    if table := find_table(grid, "any_contest", "letter", stated=stated):
        found = [at for at in table.positions("letter") if any(map(_LETTER.fullmatch, table.sample(at)))]
    else:
        found = _link_positions(table) if (table := find_table(grid, "link", stated=stated)) else []
    return replace(table, stated={**stated, "problem": table.keys[found[0]]}) if table and found else None


def _link_positions(table: Table) -> list[int]:
    """Find the columns that mostly hold links to the public judges' problems."""

    def is_link(cell: str) -> bool:
        return bool(_PROBLEM_PAGE.search(cell)) and any(judge.is_own_link(cell) for judge in JUDGES.values())

    samples = map(table.sample, range(len(table.header)))
    return [at for at, cells in enumerate(samples) if 2 * sum(map(is_link, cells)) > len(cells)]


def problem_ids(columns: Mapping[str, Column], listed: Collection[str]) -> tuple[Column, Column | None]:
    """Return each row's problem, and the first column of contests, with any merged cells filled in."""
    ids = columns["link"].or_else(columns["problem"]) if "link" in columns else columns["problem"]
    if sites := columns.get("site"):
        # Another site's problem 1068 is not AOJ's.
        codes, pairs = _pairs(sites, ids)
        foreign = {site for site in sites.texts if site and not JUDGE_IN_FRONT.match(site.casefold())}
        ids = _renamed(
            ids, codes, [f"{site}/{text}" if site in foreign and text.isdigit() else text for site, text in pairs]
        )
    groups = [column for role, column in columns.items() if role.startswith("contest")]
    groups = [_unmerged(column, ids, is_own="user" not in columns) for column in groups]
    if not groups and "course" not in columns:
        return ids, None
    contests = groups[0] if groups else columns["course"]
    for other in groups[1:]:
        contests = contests.or_else(other)
    if groups and "course" in columns:
        codes, pairs = _pairs(columns["course"], contests)
        if len(pairs) > len(contests.texts):  # another course has an hw1 too
            contests = _renamed(contests, codes, [f"{_plain(one)}/{two}" if one and two else two for one, two in pairs])
    if any(map(is_place, ids.texts)) or any(map(is_public_contest, contests.texts)):
        codes, pairs = _pairs(contests, ids)
        ids = _renamed(ids, codes, qualified(pairs, listed))
    return ids, next(iter(groups), None)


def _unmerged(contests: Column, ids: Column, *, is_own: bool) -> Column:
    """Fill in a contest that is written once, above its places. In a log, an empty cell may instead mean practice."""
    filled = contests.flag(bool)
    if filled.all() or not any(map(is_place, ids.select(~filled).texts)):
        return contests
    if not is_own and (filled[1:] & (np.diff(contests.codes) == 0)).any():
        return contests
    above = np.maximum.accumulate(np.where(filled, np.arange(len(filled)), 0))
    return replace(contests, codes=contests.codes[above]).compact()


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).removesuffix(".0")


def _pairs(outer: Column, inner: Column) -> tuple[Ints, list[tuple[str, str]]]:
    """Return the distinct pairs of two columns' cells, and each row's position among them."""
    codes, keys = pd.factorize(outer.codes.astype(np.int64) * len(inner.texts) + inner.codes)
    return codes, list(zip(outer.texts[keys // len(inner.texts)], inner.texts[keys % len(inner.texts)], strict=True))


def _renamed(column: Column, codes: Ints, names: list[str]) -> Column:
    renumbered, texts = pd.factorize(np.array(names, dtype=object))
    return replace(column, codes=renumbered[codes].astype(np.int32), texts=texts)
