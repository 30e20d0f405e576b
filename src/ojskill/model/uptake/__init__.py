"""The uptake model: which problems a user will solve next. docs/recommender.md describes it."""

from ojskill.model.uptake.model import Cause, Uptake
from ojskill.model.uptake.signals import Signal

__all__ = ["Cause", "Signal", "Uptake"]
