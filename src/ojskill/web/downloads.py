"""A table as a page's download: with the figures and the words that the page shows."""

import pandas as pd

from ojskill.common.wording import worded
from ojskill.results import Picks, Result, Table, Today
from ojskill.web.language import Language

_LEVELS = ("skill", "contest_level", "difficulty", "label")


def as_shown(result: Result, language: Language) -> pd.DataFrame:
    """Round the levels and word the reasons as a page does. Under a soft floor, add columns such as `raw_skill`."""
    frame = result.frame.copy()
    result = result.picks if isinstance(result, Today) else result
    if isinstance(result, Picks):
        reasons = [pick.reason for own in result.lists for pick in own.picks for _ in own.members]
        parts = (filter(None, (reason.odds, *reason.clauses)) for reason in reasons)
        frame["reason"] = ["; ".join(worded(part, language.translations) for part in each) for each in parts]
    if isinstance(result, Picks | Table):
        for name in [name for name in frame if str(name).removesuffix("_low").removesuffix("_high") in _LEVELS]:
            if result.levels.soft_floor is not None:
                frame[f"raw_{name}"] = frame[name]
            frame[name] = result.levels.shown(frame[name]).round(result.levels.places)
    return frame
