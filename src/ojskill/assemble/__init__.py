"""Joining checked tables into one data set: a catalogue of problems and a history of users.

This is the boundary at which ids, twins and rounds are settled. Past it, a problem is one position.
"""

from ojskill.assemble.catalogue import catalogue_of, describe, enlarged, locate, narrowed, on_main_entries
from ojskill.assemble.dataset import assemble
from ojskill.assemble.rounds import round_in_id, with_rounds

__all__ = [
    "assemble",
    "catalogue_of",
    "describe",
    "enlarged",
    "locate",
    "narrowed",
    "on_main_entries",
    "round_in_id",
    "with_rounds",
]
