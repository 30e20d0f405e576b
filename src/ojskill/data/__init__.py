"""The frozen records that every layer shares: the problems of a judge, and who did what on them."""

from ojskill.data.arrays import Bools, Floats, Ints, Texts, count_before, find_pairs, group_minima, pair_keys
from ojskill.data.catalogue import ROUND_SEPARATOR, Catalogue
from ojskill.data.history import Dataset, History, Marks, Readings, holds_at
from ojskill.data.submissions import TEAM_SOLVE, Submissions

__all__ = [
    "ROUND_SEPARATOR",
    "TEAM_SOLVE",
    "Bools",
    "Catalogue",
    "Dataset",
    "Floats",
    "History",
    "Ints",
    "Marks",
    "Readings",
    "Submissions",
    "Texts",
    "count_before",
    "find_pairs",
    "group_minima",
    "holds_at",
    "pair_keys",
]
