"""Joining checked tables into one data set: a catalogue of problems and a history of users.

This is the boundary at which ids, twins and rounds are settled. Past it, a problem is one position.
"""

from ojskill.assemble.catalogue import catalogue_of, describe, enlarged, locate, narrowed, on_main_entries
from ojskill.assemble.dataset import assemble
from ojskill.assemble.rounds import round_in_id, with_rounds
from ojskill.assemble.virtual import (
    VirtualContest,
    length_of,
    problems_by_round,
    round_named,
    virtual_contests,
    with_virtual_contests,
)

__all__ = [
    "VirtualContest",
    "assemble",
    "catalogue_of",
    "describe",
    "enlarged",
    "length_of",
    "locate",
    "narrowed",
    "on_main_entries",
    "problems_by_round",
    "round_in_id",
    "round_named",
    "virtual_contests",
    "with_rounds",
    "with_virtual_contests",
]
