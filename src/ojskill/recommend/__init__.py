"""Choosing practice problems from a fit. docs/recommender.md gives the rules."""

from ojskill.recommend.request import BAND, Request
from ojskill.recommend.selection import Picks, choose

__all__ = ["BAND", "Picks", "Request", "choose"]
