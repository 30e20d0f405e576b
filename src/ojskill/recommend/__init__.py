"""Choosing practice problems from a fit. docs/recommender.md gives the rules."""

from ojskill.recommend.request import BAND, Request
from ojskill.recommend.selection import Picks, choose
from ojskill.recommend.stock import Stock

__all__ = ["BAND", "Picks", "Request", "Stock", "choose"]
