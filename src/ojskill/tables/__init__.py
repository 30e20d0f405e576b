"""Tables in and out: CSV, TSV, xlsx and data frames become checked records, and results become text."""

from ojskill.tables.grids import Source
from ojskill.tables.lists import read_aliases, read_names, read_pairs, read_problems, read_ratings, read_roster
from ojskill.tables.notation import Notation
from ojskill.tables.output import is_untouched_spreadsheet, to_csv, to_json, to_spreadsheet
from ojskill.tables.solves import read_solves
from ojskill.tables.times import parse_day_end, parse_day_start, parse_moment
from ojskill.tables.uploads import read_uploaded_marks
from ojskill.tables.verdicts import stated_outcome

__all__ = [
    "Notation",
    "Source",
    "is_untouched_spreadsheet",
    "parse_day_end",
    "parse_day_start",
    "parse_moment",
    "read_aliases",
    "read_names",
    "read_pairs",
    "read_problems",
    "read_ratings",
    "read_roster",
    "read_solves",
    "read_uploaded_marks",
    "stated_outcome",
    "to_csv",
    "to_json",
    "to_spreadsheet",
]
