"""The columns that tell the public judges apart: `judge` in a log, and one for each judge in a roster."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from ojskill.judges import JUDGES
from ojskill.tables.cells import key_of
from ojskill.tables.columns import Column
from ojskill.tables.table import Table

_HANDLE = r"(id|handle|user(name|id)?|name|account|profile|link|url|ユーザー?(名|id)?|アカウント名?|ハンドル(ネーム)?)"
_HANDLES_ON = {
    name: re.compile(rf"{name}|(.*{name}|{short})[の(]?{_HANDLE}{{1,2}}(?![a-z]).*|(.*{_HANDLE}(on|at|\()){name}\)?")
    for name in JUDGES
    for short in [{"codeforces": "cf"}.get(name, name)]
}


def handle_positions(table: Table) -> dict[str, int]:
    """Find a roster's column for each judge, such as `atcoder` or "Your AtCoder ID". The shortest name wins."""
    keys = sorted(set(table.keys) - set(table.stated.values()), key=lambda key: (-len(key), key))
    found = {judge: key for judge, pattern in _HANDLES_ON.items() for key in keys if pattern.fullmatch(key)}
    return {judge: at for judge, key in found.items() if (at := table.position(key)) is not None}


def _names_judges(texts: Iterable[str]) -> bool:
    keys = {key_of(text) for text in texts if text}
    return bool(keys) and keys <= JUDGES.keys()


def judge_position(table: Table) -> int | None:
    """A column named `judge` may also hold a grader or a judging host, and is then an ordinary one."""
    return next((at for at in table.positions("judge") if _names_judges(table.sample(at))), None)


def judges_of(column: Column | None) -> pd.Categorical | None:
    if column is None or not _names_judges(column.texts):
        return None
    return pd.Categorical(np.array([key_of(text) for text in column.texts], dtype=object)[column.codes])
