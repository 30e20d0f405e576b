"""The solves of a workbook's tabs, as one table."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from ojskill.assemble.records import Problems, Solves
from ojskill.assemble.spellings import is_public_contest
from ojskill.common.constants import ACCEPTED
from ojskill.common.wording import quoted, some
from ojskill.errors import InputError
from ojskill.tables.contests import is_place, qualified


def check_are_one_persons(name: str, tabs: Mapping[str, Solves], *, are_solves: bool) -> None:
    """Refuse tabs that may be lists to do, or several people's. Numbered tabs, such as weeks, are neither."""
    if len({re.sub(r"\d+", "", tab) for tab in tabs}) == 1:
        return
    if not are_solves:
        raise InputError(
            f"{name} lists problems on the tabs {some(tabs, 40)}, and does not say which are solved. If all are, give "
            "--column verdict=none. Otherwise hide the other tabs, or add a column of statuses."
        )
    listed = {tab: {text for text in solves.problem.categories if not is_place(text)} for tab, solves in tabs.items()}
    solved = {tab: _solved(solves) for tab, solves in tabs.items()}
    for one, other in combinations(tabs, 2):
        shared = listed[one] & listed[other]
        if 2 * len(shared) > max(len(listed[one]), len(listed[other])) and solved[one] != solved[other]:
            raise InputError(
                f"{name} has different results for the same problems on the tabs {some([one, other])}. If each tab is "
                f"a person's, name the user, such as {quoted(one)}, or add a user column. Otherwise hide one."
            )


def joined_tabs(tabs: Mapping[str, Solves], listed: Collection[str]) -> Solves:
    """Join the tabs. Each is a contest of its own, so its problem "A" is not that of the next.

    But a log's p1 may run on through the months. It is a place only if someone solved such an id on two tabs.
    """
    if len(tabs) == 1:
        return next(iter(tabs.values()))
    solved = Counter(pair for solves in tabs.values() for pair in _solved(solves))
    restarts = any(count > 1 and is_place(problem) for (_, problem), count in solved.items())
    pairs = [(tab, problem) for tab, solves in tabs.items() for problem in solves.problem.categories]
    within = [
        (tab if restarts or tabs[tab].is_one_contest or problem.isalpha() or is_public_contest(tab) else "", problem)
        for tab, problem in pairs
    ]
    names = dict(zip(pairs, qualified(within, listed), strict=True))
    parts = [
        _renamed(solves, {old: names[tab, old] for old in solves.problem.categories}) for tab, solves in tabs.items()
    ]
    notes = [note for part in parts for note in part.notes]
    notes += [
        f"Named problems after their tabs too, as in {quoted(new)}." for (_, old), new in names.items() if new != old
    ][:1]
    judges = [pd.Categorical(np.full(len(part), "", object)) if part.judge is None else part.judge for part in parts]
    return Solves(
        parts[0].name,
        _chained([part.user for part in parts]),
        _chained([part.problem for part in parts]),
        np.concatenate([part.outcome for part in parts]),
        np.concatenate([part.time for part in parts]),
        has_verdicts=all(part.has_verdicts for part in parts),
        listed=_stacked(part.listed for part in parts),
        contests=_stacked(part.contests for part in parts),
        notes=tuple(dict.fromkeys(notes)),
        judge=_chained(judges) if any(part.judges for part in parts) else None,
    )


def _solved(solves: Solves) -> set[tuple[str, str]]:
    accepted = solves.select(solves.outcome == ACCEPTED)
    return set(zip(accepted.user, accepted.problem, strict=True))


def _renamed(solves: Solves, names: Mapping[str, str]) -> Solves:
    def renamed(table: Problems | None) -> Problems | None:
        return table and Problems(table.rows.assign(problem=table.rows.problem.map(names)))

    problem = pd.Categorical(solves.problem.map(names), categories=list(dict.fromkeys(names.values())))
    return replace(solves, problem=problem, listed=renamed(solves.listed), contests=renamed(solves.contests))


def _chained(columns: list[pd.Categorical]) -> pd.Categorical:
    categories = pd.unique(np.concatenate([column.categories.to_numpy(object) for column in columns]))
    return pd.Categorical(np.concatenate([np.asarray(column, object) for column in columns]), categories=categories)


def _stacked(tables: Iterable[Problems | None]) -> Problems | None:
    rows = [table.rows for table in tables if table]
    return Problems(pd.concat(rows, ignore_index=True)) if rows else None
