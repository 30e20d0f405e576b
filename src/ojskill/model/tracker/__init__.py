"""Rating a person through time, against problems whose difficulties are known. docs/models/skill.md describes it."""

from ojskill.model.tracker.topics import Tags
from ojskill.model.tracker.tracker import Ratings, Tracker, Trajectories

__all__ = ["Ratings", "Tags", "Tracker", "Trajectories"]
