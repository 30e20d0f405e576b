"""The day's list for one person, with how their last month went."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ojskill.fits.people import People
from ojskill.recommend import Request
from ojskill.recommend.today import Kind
from ojskill.results.attempts import footing_notes
from ojskill.results.month import month
from ojskill.results.practice import Picker, Picks


@dataclass(frozen=True)
class Today:
    picks: Picks  # one list
    kinds: tuple[Kind, ...]  # of each pick
    month: str

    @property
    def notes(self) -> tuple[str, ...]:
        return self.picks.notes

    @property
    def frame(self) -> pd.DataFrame:
        return self.picks.frame.assign(kind=self.kinds)

    def to_frame(self) -> pd.DataFrame:
        frame = self.picks.to_frame()
        frame["kind"], frame.attrs["month"] = self.kinds, str(self.month)
        return frame


def today(people: People, user: int, request: Request, *, hide_difficulty: bool = False) -> Today:
    picker = Picker(people, [np.array([user])])
    own, kinds = picker.today(request, hide_difficulty=hide_difficulty)
    picks = picker.picks((own,), request)
    picks = replace(picks, notes=(*picks.notes, *footing_notes(people, np.array([user]))))
    return Today(picks, kinds, month(people, user))
