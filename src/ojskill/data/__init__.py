"""The frozen records that every layer shares: the problems of a judge, and who did what on them."""

from ojskill.data.arrays import Bools, Floats, Ints, Texts, count_before, find_pairs, group_minima, pair_keys
from ojskill.data.catalogue import Catalogue
from ojskill.data.history import ENTRY_FIELDS, Dataset, History, Marks, Readings, RoundSubmissions, holds_at

__all__ = [
    "ENTRY_FIELDS",
    "Bools",
    "Catalogue",
    "Dataset",
    "Floats",
    "History",
    "Ints",
    "Marks",
    "Readings",
    "RoundSubmissions",
    "Texts",
    "count_before",
    "find_pairs",
    "group_minima",
    "holds_at",
    "pair_keys",
]
