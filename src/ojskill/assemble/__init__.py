"""Joining checked tables into one data set: a catalogue of problems and a history of users."""

from ojskill.assemble.catalogue import catalogue_of, describe, enlarged, locate, narrowed
from ojskill.assemble.dataset import assemble

__all__ = ["assemble", "catalogue_of", "describe", "enlarged", "locate", "narrowed"]
