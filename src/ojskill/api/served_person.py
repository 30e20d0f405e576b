"""A served judge as one person sees it, whose histories on other judges count too."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from ojskill.api import elsewhere, inputs
from ojskill.api.accounts import handles_by_judge
from ojskill.api.elsewhere import OnJudge
from ojskill.api.fit import Fit
from ojskill.api.served import Readiness, ServedJudge, Source
from ojskill.api.sources import Prepared
from ojskill.assemble.records import Solves
from ojskill.common.wording import message
from ojskill.errors import InputError
from ojskill.judges import JUDGES
from ojskill.store.marks import Mark

MarksOn = Callable[[Source, str], Sequence[Mark]]
"""Gives the marks of a handle on a judge."""


class ServedPerson:
    """A `Source` for one person. Without an account on this judge, they go by another one, as JUDGE:HANDLE."""

    def __init__(self, own: Source, sources: Mapping[str, Source], also: Sequence[str], marks_on: MarksOn) -> None:
        if not isinstance(own, ServedJudge):
            raise InputError(
                message("Accounts on other judges count only on a judge, and {name} is a fit.", name=own.name)
            )
        if own.name in (handles := handles_by_judge(also)):
            raise InputError(message("`also` is for other judges than {name}.", name=own.name))
        judges = {name: source for name, source in sources.items() if isinstance(source, ServedJudge)}
        self.name, self.book, self._own, self._marks_on = own.name, own.book, own, marks_on
        self._others = {judges[name]: handle for name, handle in sorted(handles.items())}

    def handles_in(self, text: str) -> list[str]:
        return self._own.handles_in(text)

    def check(self, handles: Sequence[str], watched: bool = False) -> Readiness:
        if len(handles) != 1:
            raise InputError(message("`also` is for one user."))
        if self._goes_by_other_account(handles[0]) or (here := self._own.check(handles, watched)).unknown:
            here = self._own.check_catalogue()
        parts = [here, *(replace(judge.check([handle]), judge=judge.name) for judge, handle in self._others.items())]
        worst = max(parts, key=lambda part: (not part.ready, part.pending is not None, part.unknown, part.failed))
        age = max((part.age for part in parts if part.age is not None), default=None)
        return replace(worst, known=tuple(handles), names=here.names, age=age)

    def answers(self, known: Sequence[str], until: date | None = None) -> Fit:
        (name,), notes = known, []
        if (log := self._own.history(name)) is None:
            log, site = _no_solves(self.name, name), JUDGES[self.name].site_title
            if not self._goes_by_other_account(name):
                notes = [message("{site} has no user {name}, so only the other judges count.", site=site, name=name)]
        own = OnJudge(self._own.answers([]).fitted, [log], notes=notes)
        others = [
            OnJudge(
                judge.answers([]).fitted,
                [elsewhere.renamed(theirs, {handle: name})],
                [mark._replace(user=name) for mark in self._marks_on(judge, handle)],
            )
            for judge, handle in self._others.items()
            if (theirs := judge.history(handle)) is not None
        ]
        return Fit(Prepared(elsewhere.rated(own, others, inputs.end_of(until))))

    def _goes_by_other_account(self, name: str) -> bool:
        return name.casefold() in {f"{judge.name}:{handle}".casefold() for judge, handle in self._others.items()}


def _no_solves(judge: str, name: str) -> Solves:
    users, problems = (pd.Categorical([], pd.Index(each, dtype=object)) for each in ([name], []))
    return Solves(judge, users, problems, np.zeros(0, np.int8), np.zeros(0), has_verdicts=True)
