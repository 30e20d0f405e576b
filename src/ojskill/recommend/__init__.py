"""Choosing practice problems from a fit. docs/models/picks.md gives the rules."""

from ojskill.recommend.candidates import Candidates
from ojskill.recommend.reasons import Reason
from ojskill.recommend.request import Request
from ojskill.recommend.selection import Selection, choose

__all__ = ["Candidates", "Reason", "Request", "Selection", "choose"]
