"""The uptake model: which problems a user will solve next. docs/models/uptake.md describes it."""

from ojskill.model.uptake.model import Scorer, Uptake
from ojskill.model.uptake.signals import Signal

__all__ = ["Scorer", "Signal", "Uptake"]
