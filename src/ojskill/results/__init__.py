"""The answers that a fit gives, as typed results. The terminal, the pages and the report only word and format them."""

from ojskill.results.attempts import Record, attempts, footing_notes, record
from ojskill.results.contests import Entered, entered, forecast_notes, suited, untouched
from ojskill.results.difficulties import audit, problems
from ojskill.results.frames import INTERVAL, Result, Table
from ojskill.results.levels import LevelFormat, level_places
from ojskill.results.parameters import summary
from ojskill.results.practice import Pick, Picker, PickList, Picks, picks, predictions
from ojskill.results.sets import Hours, Standings, Term, sheet, standings, term
from ojskill.results.skills import progress, share_below, skills_in_words, topic_finding, topic_sides, topics, users
from ojskill.results.today import Today, today
from ojskill.results.week import Week, week

__all__ = [
    "INTERVAL",
    "Entered",
    "Hours",
    "LevelFormat",
    "Pick",
    "PickList",
    "Picker",
    "Picks",
    "Record",
    "Result",
    "Standings",
    "Table",
    "Term",
    "Today",
    "Week",
    "attempts",
    "audit",
    "entered",
    "footing_notes",
    "forecast_notes",
    "level_places",
    "picks",
    "predictions",
    "problems",
    "progress",
    "record",
    "share_below",
    "sheet",
    "skills_in_words",
    "standings",
    "suited",
    "summary",
    "term",
    "today",
    "topic_finding",
    "topic_sides",
    "topics",
    "untouched",
    "users",
    "week",
]
