"""Sheets with a cell for each user and problem: wide tables, club sheets, scoreboards and grids of contests."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ojskill.assemble.records import Problems, Solves
from ojskill.assemble.spellings import is_public_contest
from ojskill.common.constants import ACCEPTED
from ojskill.common.wording import quoted, some
from ojskill.data import Bools, Floats, Ints, Texts
from ojskill.errors import InputError
from ojskill.tables.cells import NO_VALUE
from ojskill.tables.columns import Column, Vocabulary
from ojskill.tables.contests import problem_ids
from ojskill.tables.helped import is_help_and_no_user
from ojskill.tables.layout import Layout
from ojskill.tables.leftovers import account_for_columns, set_aside
from ojskill.tables.lists import labels_of
from ojskill.tables.marks import SOLVED_WITH_HELP, is_mark
from ojskill.tables.names import OUTCOME_ROLES, aspects, is_detail, is_tally, is_total, keys_of, name_key, own_keys_of
from ojskill.tables.numbers import is_number, numbers_of
from ojskill.tables.outcomes import Grading
from ojskill.tables.table import Table, option_for
from ojskill.tables.verdicts import ANSWERS, UNSOLVED, is_known_cell, meaning_of_cell, verdict_key

_LABEL_KEYS = ("difficulty", "label")
_IF_A_LOG = (
    " If the column holds no results, delete it. If the table has a row per submission, its header must name the user "
    "and the problem: give --column user=NAME or --column problem=NAME."
)
_SOLVERS_IN_HEADING = re.compile(r"\s+\(?\d+ ?/ ?\d+\)?$|\s*\n.*", re.DOTALL)  # VJudge's "A 12 / 30"
_NICKNAME = re.compile(r"(?<=\S)\(.*\)$")  # VJudge's "handle(Nickname)"
_ABOUT_A_PROBLEM = re.compile(r"(.+?)(time|tries|attempts|penalty)")  # "ATime" beside "A"


@dataclass(frozen=True)
class _Cells:
    """The cells of a sheet that are not empty or a plain no. Cell i is in row `rows[i]` and holds `texts[codes[i]]`."""

    rows: Ints
    columns: Ints
    codes: Ints
    texts: Texts
    no_counts: Ints  # how many plain noes each column has

    @cached_property
    def keys(self) -> list[str]:
        return [verdict_key(text) for text in self.texts]

    def count(self, texts: list[bool]) -> Ints:
        """How many cells of each column hold one of the chosen texts."""
        return np.bincount(self.columns[np.array(texts, dtype=bool)[self.codes]], minlength=len(self.no_counts))

    def where(self, kept: Bools) -> "_Cells":
        return replace(self, rows=self.rows[kept], columns=self.columns[kept], codes=self.codes[kept])

    def worth(self, solved: list[int]) -> Floats:
        """Return what each cell would add to a total: its score, or 1 if its meaning is among `solved`."""
        scores = pd.to_numeric(pd.Series([key.replace(",", ".") for key in self.keys]), errors="coerce")
        meanings = np.array([meaning_of_cell(key) for key in self.keys], dtype=float)
        return np.where(np.isnan(meanings), scores.fillna(0), np.isin(meanings, solved))[self.codes]


def read_sheet(layout: Layout, grading: Grading, owner: str | None) -> Solves:
    """`owner` is whose it is, if it is a grid of contests that names no user."""
    table = layout.table
    positions, described = _describing_columns(layout, grading)
    _refuse_columns_of_help(layout)
    # A nameless column before the ids is a margin, or the row numbers of a saved data frame.
    unread = [at for at, name in enumerate(table.header) if at > layout.ids or (at < layout.ids and name)]
    unread = [at for at in unread if layout.row_per_user or table.keys[at] not in _LABEL_KEYS]
    unread = [at for at in unread if at not in positions.values()]
    about = _about_results(layout, unread, grading)
    unread = list(layout.places) or [at for at in unread if at not in about]
    cells = _read_cells(table, unread, grading)

    stated_marks = _row_of_full_marks(table, described["id"], cells) if layout.row_per_user else {}
    is_body = ~_totals_and_headers(described["id"], cells, table.header[layout.ids])
    ids = described["id"].select(is_body).as_ids()
    if not len(described["id"].rows) and len(cells.rows):
        raise InputError(f"{table.name} has nothing in its column {quoted(ids.name)}.{_IF_A_LOG}")
    if not len(ids.rows):
        raise InputError(f"{table.name} has no rows under its header. Add them or, in a list, put one id to a line.")
    cells = _cells_with_ids(
        cells, ids, described["id"], "contest" if layout.places else "user" if layout.row_per_user else "problem id"
    )
    aside = [] if layout.places else _without_results(layout, unread, cells, len(ids.rows), grading)
    kept = sorted(set(unread) - set(aside))
    if not layout.places:
        _refuse_if_log(layout, ids, kept, aside)
    cells = cells.where(np.isin(cells.columns, kept))

    headings = [_SOLVERS_IN_HEADING.sub("", name) if layout.row_per_user else name for name in table.header]
    across = pd.Categorical([headings[at] or None for at in kept]).take(np.searchsorted(kept, cells.columns))
    if (unnamed := across.codes < 0).any():
        where = f"{table.name}, row {cells.rows[unnamed][0]}, column {cells.columns[unnamed][0] + 1}"
        lacking = "problem id" if layout.row_per_user else "handle"
        raise InputError(f"{where}: a solve has no {lacking} above it. Add one, or delete the column.")
    down = (_without_nicknames(ids) if layout.row_per_user else ids).categorical()
    down = down.take(np.searchsorted(ids.rows, cells.rows))
    user, problem = (down, across) if layout.row_per_user else (across, down)
    if layout.places:
        problem = pd.Categorical(_contests_in(layout, user) + "/" + np.asarray(problem, object))
        user = _owners(table, described, cells, owner)

    results = Column(table.name, "", cells.rows, cells.codes, cells.texts, table.grid.delimiter, across).compact()
    if layout.row_per_user:
        full_marks = {headings[at]: full for at, full in (stated_marks | _columns_of_full_marks(table, about)).items()}
        grading = replace(grading, listed={**grading.listed, **full_marks})
    outcome = grading.outcomes(results, grading.full_marks_of(problem), on_sheet=True, of_scores=False, hint=_IF_A_LOG)
    tried = outcome != UNSOLVED
    if "label" in described:
        listed = Problems.of(problem=ids.values(), label=labels_of(ids, described["label"].select(is_body)))
    else:
        listed = Problems.of(problem=problem.categories)
    notes = account_for_columns(table, {*positions.values(), *kept}, dropped={*aside, *about})
    notes += set_aside((text for text in described["id"].values()[~is_body] if text != ids.name), "row")
    return Solves(
        table.name,
        user[tried],
        problem[tried],
        outcome[tried],
        time=np.broadcast_to(np.nan, int(tried.sum())),
        has_verdicts=False,
        listed=listed,
        is_one_contest=layout.row_per_user and not layout.places,
        notes=tuple(notes),
    )


def _describing_columns(layout: Layout, grading: Grading) -> tuple[dict[str, int], dict[str, Column]]:
    """Read the columns that say what each row is: its id, a problem's label and contest, and a grid's user."""
    table = layout.table
    found = {"id": [layout.ids], "user": table.positions("user") if layout.places else []}
    if not layout.row_per_user and not layout.places:
        found["label"] = [table.keys.index(key) for key in _LABEL_KEYS if key in table.keys]
        found["contest"] = [
            at for at in table.positions("any_contest") if at != layout.ids and not table.holds_outcomes(at)
        ]
    positions = {role: columns[0] for role, columns in found.items() if columns}
    body = table.read_at(positions)
    if "contest" in positions:
        named, _ = problem_ids({"problem": body.columns["id"], "contest": body.columns["contest"]}, grading.listed)
        body = replace(body, columns=body.columns | {"id": named}).select(named.flag(bool))
    return positions, body.columns


def _contests_in(layout: Layout, contests: pd.Categorical) -> Texts:
    """Name each cell's contest. Under the heading "ABC", a bare 440 is ABC440."""
    series = layout.table.header[layout.ids]
    names = (series + name if is_public_contest(series + name) else name for name in contests.categories)
    return np.array([name.removesuffix(".0") for name in names], dtype=object).take(contests.codes)


def _owners(table: Table, described: dict[str, Column], cells: _Cells, owner: str | None) -> pd.Categorical:
    """Say whose each cell of a grid of contests is."""
    if users := described.get("user"):
        users = users.select(np.isin(users.rows, cells.rows)).as_ids()
        return users.categorical().take(np.searchsorted(users.rows, cells.rows))
    if owner is None:
        raise InputError(
            f"{table.name} is one person's grid of contests. Give it to --solved, or add a column 'user'. If its "
            f"columns are users, give {option_for('problem', described['id'].name)}."
        )
    return pd.Categorical.from_codes(np.zeros(len(cells.rows), np.int8), categories=pd.Index([owner], dtype=object))


def _refuse_columns_of_help(layout: Layout) -> None:
    """Refuse a column such as "ann: hint?", which would pass for a user."""
    table = layout.table
    for at, name in enumerate(table.header) if layout.places or not layout.row_per_user else ():
        if at != layout.ids and is_help_and_no_user(table, at):
            raise InputError(
                f"{table.name} has help in a column of its own, {quoted(name)}, which cannot be matched to the solves. "
                "Write it in each solve's cell, as in 'AC (hint)', and delete the column."
            )


def _about_results(layout: Layout, positions: list[int], grading: Grading) -> dict[int, tuple[int, str]]:
    """Find the columns that describe a column of results. A handle such as "ann_max" beside "ann" is not one."""
    header, unread = layout.table.header, set(positions)
    return {
        at: (subject, aspect)
        for at, (subject, aspect) in aspects(header).items()
        if {at, subject} <= unread and header[at] not in grading.listed and (layout.row_per_user or " " in header[at])
    }


def _row_of_full_marks(table: Table, ids: Column, cells: _Cells) -> dict[int, float]:
    """Read a row such as "Points Possible", by position."""
    rows = ids.rows[np.array([name_key(text) in keys_of("full_marks") for text in ids.texts], dtype=bool)[ids.codes]]
    row = cells.where(np.isin(cells.rows, rows))
    row = row.where(np.array([is_number(text) for text in cells.texts], dtype=bool)[row.codes])
    numbers = numbers_of(Column(table.name, "full marks", row.rows, row.codes, row.texts, "").compact())
    return dict(zip(row.columns.tolist(), numbers.tolist(), strict=True))


def _columns_of_full_marks(table: Table, about: dict[int, tuple[int, str]]) -> dict[int, float]:
    """Read each column such as "Lab1 - Max Points", by the position of the column that it is about."""
    keys = {"max", "maximum", *keys_of("full_marks")}
    positions = {f"of {subject}": at for at, (subject, aspect) in about.items() if aspect in keys}
    full_marks = {}
    for role, column in (table.read_at(positions).columns if positions else {}).items():
        numbers = numbers_of(column)
        if (numbers > 0).any():
            full = full_marks[about[positions[role]][0]] = numbers[numbers > 0][0]
            if (differing := np.abs(numbers - full) > 0).any():
                column.refuse_row(int(differing.argmax()), f"differs from the full marks of {full:g} above. Keep one.")
    return full_marks


def _read_cells(table: Table, positions: list[int], grading: Grading) -> _Cells:
    vocabulary, no_counts = Vocabulary(), np.zeros(len(table.header), np.int64)
    parts = [np.empty((3, 0), np.int32)]
    for chunk in table.chunks(positions):
        codes = vocabulary.encode(chunk[positions].to_numpy().ravel()).reshape(len(chunk), len(positions))
        keys = map(verdict_key, vocabulary.texts())
        is_no = [key not in grading.stated and (key in NO_VALUE or ANSWERS.get(key) == UNSOLVED) for key in keys]
        filled = ~np.array(is_no)[codes]
        no_counts[positions] += np.count_nonzero(~filled & (codes > 0), axis=0)
        row, column = np.nonzero(filled)
        parts.append(np.array([chunk.index[row], np.array(positions)[column], codes[filled]], np.int32))
    rows, columns, codes = np.concatenate(parts, axis=1)
    return _Cells(rows, columns, codes, vocabulary.texts(), no_counts)


def _totals_and_headers(ids: Column, cells: _Cells, heading: str) -> Bools:
    """Find the rows of totals and repeated headers. A row named "Sum" is a problem, unless it holds counts."""
    keys = np.array([name_key(text) for text in ids.texts], dtype=object)[ids.codes]
    unknown = np.array([not is_known_cell(key) for key in cells.keys])[cells.codes]
    doubtful = np.isin(keys, ["sum", "count", "solved", *keys_of("full_marks"), name_key(heading)])
    totals = np.array([is_total(name_key(text)) for text in ids.texts], dtype=bool)[ids.codes]
    return np.where(doubtful, np.isin(ids.rows, cells.rows[unknown]), totals)


def _cells_with_ids(cells: _Cells, ids: Column, every_id: Column, kind: str) -> _Cells:
    if len(ids.codes) > 2 and set(ids.texts) <= {"0", "1"}:
        raise InputError(f"{ids.file} has only 0 and 1 in its first column. Put the {kind}s there.")
    solved = np.array([meaning_of_cell(key) in (ACCEPTED, SOLVED_WITH_HELP) or is_number(key) for key in cells.keys])[
        cells.codes
    ]
    if len(nameless := cells.rows[solved & ~np.isin(cells.rows, every_id.rows)]):
        raise InputError(f"{ids.file}, row {nameless[0]}: solves have no {kind}. Add it, or delete the row.")
    return cells.where(np.isin(cells.rows, ids.rows))


def _without_results(layout: Layout, positions: list[int], cells: _Cells, height: int, grading: Grading) -> list[int]:
    """Find the columns that hold no results, such as ranks, totals, real names and links."""
    table, keys = layout.table, cells.keys
    filled = np.bincount(cells.columns, minlength=len(table.header))
    known = [is_known_cell(key) or key in grading.stated for key in keys]
    results = cells.count(known)
    marks = cells.count([is_mark(key) for key in keys])
    words = cells.count(
        [len(key) > 1 and not (is_known or is_number(key)) for key, is_known in zip(keys, known, strict=True)]
    )
    ones = cells.count([key == "1" for key in keys])
    ticks = cells.count([is_known_cell(key) and key not in ANSWERS and ":" not in key for key in keys])
    outcome_keys = set(keys_of(*OUTCOME_ROLES)) - {"mark"}

    def by_name(at: int) -> bool:
        key = table.keys[at]
        if is_total(key) or key in outcome_keys:
            return not (layout.row_per_user and table.header[at] in grading.listed)
        only_marks = 0 < marks[at] == filled[at] and not cells.no_counts[at]
        if only_marks and (is_detail(key) or is_mark(key)) and table.header[at] not in grading.listed:
            return True  # notes, and the texts of links, may read like marks
        if not layout.row_per_user:  # a handle may be any word, so its cells decide
            is_user = results[at] == filled[at] and results[at] + cells.no_counts[at] > 0 and ones[at] < height
            return not is_user and (is_detail(key) or (is_tally(key) and results[at] < filled[at]))
        if table.header[at] in grading.listed or ticks[at] == filled[at] > 0:
            return False
        about = _ABOUT_A_PROBLEM.fullmatch(key)
        is_flag = key == "p" and table.keys.count("p") > 1  # CMS stars a score that is not final
        return is_flag or is_detail(key) or is_tally(key) or bool(about and about[1] in table.keys)

    aside = [at for at in positions if by_name(at) or not (table.header[at] or filled[at] > words[at] + marks[at])]
    rest = sorted(set(positions) - set(aside))

    def describes(at: int) -> bool:
        texts = cells.texts[np.unique(cells.codes[cells.columns == at])]
        is_prose = sum(any(map(str.isalpha, text)) for text in texts) > 1
        return bool(is_prose and 2 * words[at] > filled[at] + cells.no_counts[at])

    # Under any name, words in front of the results describe the rows.
    leading = next((count for count, at in enumerate(rest) if not describes(at)), 0)
    if len(rest) - leading > 1:
        aside, rest = aside + rest[:leading], rest[leading:]
    if len(rest) > 2:
        aside += [at for at in (rest[0], rest[-1]) if results[at] < filled[at] and _sums_up(at, rest, cells)]
    return sorted(aside)


def _sums_up(total: int, positions: list[int], cells: _Cells) -> bool:
    """Whether a column is the sum of the others in every row, and in some row of more than one."""
    cells = cells.where(np.isin(cells.columns, positions))
    is_total = cells.columns == total

    def balances(worth: Floats) -> bool:
        balance = np.bincount(cells.rows, np.where(is_total, -worth, worth))
        return np.allclose(balance, 0) and np.bincount(cells.rows, ~is_total & (worth > 0)).max() > 1

    # Some clubs count a solve with help, and some do not.
    return balances(cells.worth([ACCEPTED])) or balances(cells.worth([ACCEPTED, SOLVED_WITH_HELP]))


def _refuse_if_log(layout: Layout, ids: Column, kept: list[int], aside: list[int]) -> None:
    """Refuse a log whose user or problem column has an unknown name, which would otherwise pass for a sheet."""
    table = layout.table
    ranked = layout.row_per_user and (bool(table.positions("rank")) or any(map(is_total, table.keys)))
    has_outcome = any(table.keys[at] in keys_of(*OUTCOME_ROLES) for at in aside)
    has_verdict = layout.row_per_user and any(table.keys[at] in own_keys_of("verdict") for at in aside)
    repeats = len(ids.texts) < len(ids.codes) and (layout.row_per_user or any(table.header[at] for at in aside))
    if not kept or (not ranked and (repeats or has_verdict or (has_outcome and len(kept) < 2))):
        has, lacks = ("user", "problem") if layout.row_per_user else ("problem", "user")
        alone = f" If it is one person's list, give it to --solved with {option_for('problem', ids.name)}."
        raise InputError(
            f"{table.name} has its {has}s in {quoted(ids.name)}, but its header names no {lacks} column, and it is not "
            f"a sheet with one row for each {has}. Its columns are {some(filter(None, table.header), 12)}. "
            f"Say which holds the {lacks} with --column {lacks}=NAME.{'' if layout.row_per_user else alone}"
        )


def _without_nicknames(users: Column) -> Column:
    handles = np.array([_NICKNAME.sub("", text) for text in users.texts], dtype=object)
    return replace(users, texts=handles) if len(set(handles)) == len(handles) else users
