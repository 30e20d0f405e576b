"""The tables of a fit, as the commands print them. Sentences for the reader are in `frame.attrs["notes"]`."""

from ojskill.results.attempts import attempts, footings, record
from ojskill.results.difficulties import audit, problems
from ojskill.results.frames import INTERVAL
from ojskill.results.levels import as_shown, level_places, shown_levels
from ojskill.results.parameters import summary
from ojskill.results.practice import picks, predictions
from ojskill.results.skills import progress, share_below, standings, topics, users

__all__ = [
    "INTERVAL",
    "as_shown",
    "attempts",
    "audit",
    "footings",
    "level_places",
    "picks",
    "predictions",
    "problems",
    "progress",
    "record",
    "share_below",
    "shown_levels",
    "standings",
    "summary",
    "topics",
    "users",
]
