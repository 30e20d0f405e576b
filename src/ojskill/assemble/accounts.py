"""Which handles are one user, what that user is called, and who is left out."""

import difflib
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ojskill.assemble.groups import linked_groups
from ojskill.assemble.log import Log
from ojskill.assemble.records import Aliases
from ojskill.common.constants import ACCEPTED
from ojskill.common.wording import quoted, some
from ojskill.data import Bools, Ints, Texts
from ojskill.errors import InputError

RELAY_PREFIXES = ("vjudge", "bnuvjudge", "luogu_bot", "luogu__bot")


@dataclass(frozen=True)
class Accounts:
    names: Texts  # sorted by case-folded name
    of_spelling: Ints  # the account of each handle in the log
    index: dict[str, int]  # by case-folded handle or alias

    def relays(self) -> Bools:
        marked = np.zeros(len(self.names), dtype=bool)
        marked[[at for handle, at in self.index.items() if handle.startswith(RELAY_PREFIXES)]] = True
        return marked

    def named(self, handles: Collection[str]) -> Bools:
        marked = np.zeros(len(self.names), dtype=bool)
        for handle in [handles] if isinstance(handles, str) else handles:
            folded = handle.strip().casefold()
            if folded not in self.index:
                close = [self.names[self.index[near]] for near in difflib.get_close_matches(folded, self.index)]
                remedy = f"Did you mean {some(dict.fromkeys(close))}?" if close else "Check it, or drop it."
                raise InputError(f"--exclude {quoted(handle)} matches no user in the solves. {remedy}")
            marked[self.index[folded]] = True
        return marked

    def aliases(self, kept: Bools) -> dict[str, str]:
        handles = ((handle, self.names[at]) for handle, at in self.index.items() if kept[at])
        return dict(sorted((handle, name) for handle, name in handles if handle != name.casefold()))


def accounts_of(log: Log, aliases: Aliases, counting: Bools) -> Accounts:
    """Join handles by case and alias.

    A user is shown under the handle at the end of their chain of aliases, in the spelling that
    solved the most problems in the rows marked as `counting`.
    """
    links = [(old.casefold(), new.casefold()) for old, new in aliases]
    replaced = {old for old, new in links if old != new}
    root = {handle: first for group in linked_groups(links) for first in [min(group)] for handle in group}
    folded = [spelling.casefold() for spelling in log.handles]
    keys = [root.get(handle, handle) for handle in folded]

    solves = _solves_by_spelling(log, keys, counting)
    best: dict[str, tuple[bool, int, str]] = {}
    for key, handle, count, spelling in zip(keys, folded, solves.tolist(), log.handles, strict=True):
        rank = (handle in replaced, -count, spelling)
        best[key] = min(rank, best.get(key, rank))
    for _, spelling in aliases:
        if (key := root[spelling.casefold()]) in best:
            best[key] = min(best[key], (spelling.casefold() in replaced, 1, spelling))

    order = sorted(best, key=lambda key: best[key][2].casefold())
    position = {key: at for at, key in enumerate(order)}
    return Accounts(
        names=np.array([best[key][2] for key in order], dtype=object),
        of_spelling=np.array([position[key] for key in keys], dtype=np.int32),
        index=position | {handle: position[key] for handle, key in root.items() if key in position},
    )


def _solves_by_spelling(log: Log, keys: list[str], counting: Bools) -> Ints:
    """Count the distinct problems that each spelling solved, but only where a user has several spellings."""
    contested = pd.Index(keys, dtype=object).duplicated(keep=False)
    rows = contested[log.handle] & (log.outcome == ACCEPTED) & counting
    pairs = pd.unique(log.handle[rows].astype(np.int64) * len(log.ids) + log.problem[rows])
    return np.bincount(pairs // max(len(log.ids), 1), minlength=len(keys))
