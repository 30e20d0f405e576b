"""Telling apart the problems of scoreboards and feeds, each of which may call its first problem "A"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from ojskill.assemble.records import Problems, Solves
from ojskill.common.constants import ACCEPTED
from ojskill.common.wording import quoted
from ojskill.data import Dataset
from ojskill.errors import InputError

_PLACE = re.compile(r"((problem|task|question) ?)?([a-z]\d?|ex|[pq]?[1-9]\d?)", re.IGNORECASE)
_LEAST_LIKENESS = 0.75  # a corrected contest keeps at least this share, as `fits.refit` assumes of a log

Titles = Mapping[str, str]
"""The title of each id that another contest may use for another problem; "" if it has none."""


def prefix_shared_ids(solves: Sequence[Solves], earlier: Dataset | None = None) -> list[Solves]:
    """Rename problem "A" of week1.xlsx to "week1/A", and so on, if contests use one id for different problems.

    Titles tell whether the problems differ. Without titles, places such as "A" do. A contest that the `earlier` fit
    holds keeps the ids that it has there.
    """
    titles = {table: _titles(table) for table in solves if table.is_one_contest}
    meanings = {(problem, title or table) for table in titles for problem, title in titles[table].items()}
    uses = Counter(problem for problem, _ in meanings)
    clashing = {table for table in titles if any(uses[problem] > 1 for problem in titles[table])}
    likeness = dict(_likenesses(titles, earlier)) if earlier and titles else {}
    kept = _fitted_prefixes(likeness, clashing)
    renamed = {table: _with_prefix(table, kept[table], "Took it for a contest of the earlier fit.") for table in kept}

    clashing.update(table for table, _ in likeness)
    new = [table for table in titles if table in clashing and table not in kept]
    wanted = Counter([*map(_stem, new), *{prefix for _, prefix in likeness}])
    taken = set(wanted)
    for table in new:
        prefix, number = _stem(table), 0
        while wanted[_stem(table)] > 1 and prefix in taken:
            prefix = f"{_stem(table)} {(number := number + 1)}"
        taken.add(prefix)
        note = f"Named its problems {quoted(f'{prefix}/A')} and so on, since another contest has the same ids."
        renamed[table] = _with_prefix(table, prefix, note)
    return [renamed.get(table, table) for table in solves]


def _stem(table: Solves) -> str:
    return PurePath(table.name.removesuffix(".gz")).stem


def _informative_title(title: str) -> str:
    """A title such as "Problem A" tells no more than the id does."""
    return "" if _PLACE.fullmatch(title) else title


def _titles(table: Solves) -> Titles:
    rows = (table.listed or Problems.of(problem=table.problem.categories)).rows
    titles = dict(zip(rows.problem, map(_informative_title, rows.title.fillna("")), strict=True))
    # Numbers that do not start at 1 are a judge's own.
    are_places = all(map(_PLACE.fullmatch, titles)) and ("1" in titles or not all(map(str.isdigit, titles)))
    return {problem: title for problem, title in titles.items() if title or are_places}


def _likenesses(titles: Mapping[Solves, Titles], earlier: Dataset) -> Iterator[tuple[tuple[Solves, str], float]]:
    """Compare each table with each fitted contest that uses its ids. A contest is known by its prefix, which may be "".

    The likeness is the share of their titles that agree or, without titles, of the contest's solves that the table has.
    """
    history, contests = earlier.history, defaultdict[str, dict[str, int]](dict)
    for at, name in enumerate(earlier.catalogue.ids):
        prefix, _, problem = name.rpartition("/")
        contests[prefix][problem] = at
    for table, own in titles.items():
        solved = table.select(table.outcome == ACCEPTED)
        users = [history.index.get(user.casefold()) for user in solved.user]
        held = set(zip(users, solved.problem, strict=True))
        for prefix, fitted in contests.items():
            shared = {name: _informative_title(earlier.catalogue.title[fitted[name]]) for name in own.keys() & fitted}
            agreeing = [title == own[name] for name, title in shared.items() if title and own[name]]
            if agreeing:
                yield (table, prefix), float(np.mean(agreeing))
            elif any(map(_PLACE.fullmatch, shared)):
                solvers = {name: history.user[history.solved & (history.problem == at)] for name, at in fitted.items()}
                found = [(user, name) in held for name, users in solvers.items() for user in users]
                yield (table, prefix), sum(found) / max(len(found), 1)


def _fitted_prefixes(likeness: Mapping[tuple[Solves, str], float], clashing: set[Solves]) -> dict[Solves, str]:
    """Match each fitted contest to the table that is most like it. Refuse a table whose match is in doubt."""
    prefixes: dict[Solves, str] = {}

    def rank(pair: tuple[Solves, str]) -> tuple[bool, float, int, str]:
        return _stem(pair[0]) != pair[1], -likeness[pair], len(pair[0]), pair[0].name

    for table, prefix in sorted((pair for pair, share in likeness.items() if share >= _LEAST_LIKENESS), key=rank):
        if table in prefixes or (table in clashing and prefix in prefixes.values()):
            continue
        if likeness[table, prefix] < 1 and _stem(table) != prefix:
            raise InputError(
                f"{table.name} has the same problem ids as a contest of the earlier fit, and is much like it but not "
                "the same. If it is another contest, give that one's file too. If it is a correction, drop --from."
            )
        prefixes[table] = prefix
    return prefixes


def _with_prefix(table: Solves, prefix: str, note: str) -> Solves:
    start = prefix and f"{prefix}/"
    problem = table.problem.rename_categories(lambda name: start + name)
    listed = table.listed and Problems(table.listed.rows.assign(problem=start + table.listed.rows.problem))
    return replace(table, problem=problem, listed=listed, notes=(*table.notes, note))
