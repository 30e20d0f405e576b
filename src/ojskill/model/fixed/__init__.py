"""The two models that take the labels as true, `irt` and `normal`, and their exact sampler."""

from ojskill.model.fixed.fitting import fit
from ojskill.model.fixed.posterior import FixedPosterior
from ojskill.model.fixed.simulation import simulate

__all__ = ["FixedPosterior", "fit", "simulate"]
