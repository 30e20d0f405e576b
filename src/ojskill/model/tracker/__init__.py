"""Rating a person through time, against problems whose difficulties are known. docs/skill.md describes it."""

from ojskill.model.tracker.replay import Normal
from ojskill.model.tracker.topics import Tags
from ojskill.model.tracker.tracker import Ratings, Teacher, Tracker

__all__ = ["Normal", "Ratings", "Tags", "Teacher", "Tracker"]
