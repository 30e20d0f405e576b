"""The page's first words: what was read, whether the fit converged, and what its points mean."""

import re
from collections.abc import Sequence

import numpy as np

from ojskill.data import Floats
from ojskill.fitted import Fitted
from ojskill.model.fixed.posterior import FixedPosterior
from ojskill.model.fixed.specification import STEEPNESS, chance, shared_names, steepness
from ojskill.model.joint.posterior import JointPosterior
from ojskill.model.posterior import SUMMARY_COLUMNS
from ojskill.report.numbers import Part
from ojskill.wording import counted

_ROUND_STEPS = np.outer(10.0 ** np.arange(-6, 10), [1, 2, 5]).ravel()
_TELLING_CHANCE = 0.2  # far enough from even to show the scale, and not so far as to be all tail
_BENDS = "That holds only near the median: the scale follows the labels, so elsewhere a point is worth more or less."

SITES = {"aoj": "Aizu Online Judge", "atcoder": "AtCoder", "codeforces": "Codeforces"}
"""What each judge calls itself."""


def site_of(fitted: Fitted) -> str:
    """The judge that a bank's credit names; "" for any other fit."""
    words = re.findall(r"\w+", fitted.credit)
    return next((SITES[word] for word in words if word in SITES), "")


def opening(fitted: Fitted, notes: Sequence[str], places: int) -> Part:
    catalogue, history = fitted.data.catalogue, fitted.data.history
    counts = {
        "user": len(history),
        "problem": len(catalogue),
        "solve": int(history.solved.sum()),
        "label": int(np.isfinite(catalogue.label).sum()),
    }
    convergence = _convergence(fitted)
    bends = fitted.model == "joint" and fitted.labels == "varied"
    return {
        "model": fitted.model,
        "counts": [counted(count, noun).split() for noun, count in counts.items() if count],
        "read": [note for note in notes if note != convergence],
        "scale": [_scale(fitted, places), *[_BENDS] * bends, *fitted.scale_notes],
        "convergence": convergence,
    }


def _scale(fitted: Fitted, places: int) -> str:
    """The worth of a round number of points, near the median problem."""
    middle = round(float(np.nanmedian(fitted.posterior.difficulty(np.array([0.5])))), places - 1)
    chances = _chances(fitted, middle, _ROUND_STEPS)
    best = np.argmin(np.abs(chances - _TELLING_CHANCE))
    return (
        f"Around {middle:.{max(places - 1, 0)}f}, a problem harder by {_ROUND_STEPS[best]:g} "
        f"point{'' if _ROUND_STEPS[best] == 1 else 's'} takes a 50% chance to {chances[best]:.0%}."
    )


def _chances(fitted: Fitted, skill: float, steps: Floats) -> Floats:
    """Of a user whose skill is known exactly, on problems so many points above it."""
    posterior = fitted.posterior
    if isinstance(posterior, JointPosterior):
        logits = posterior.bank.scale.to_logits(np.append(skill, skill + steps))
        return chance("irt", logits[0] - logits[1:])
    assert isinstance(posterior, FixedPosterior)
    value = (posterior.shared_draws() | posterior.constants)[shared_names(posterior.model)[STEEPNESS]]
    return chance(posterior.model, -steps * np.median(steepness(posterior.model, np.asarray(value))))


def _convergence(fitted: Fitted) -> str:
    posterior = fitted.posterior
    if fitted.credit:
        return "These estimates were made beforehand: nothing was fitted again for this page."
    if isinstance(posterior, JointPosterior):
        return posterior.convergence.in_words()
    rows = np.vstack([summary.values for summary in posterior.summaries(everything=True)])
    r_hat, ess = (rows[:, SUMMARY_COLUMNS.index(name)] for name in ("r_hat", "ess"))
    chains = len(next(iter(posterior.shared_draws().values())))
    return (
        f"The fit converged: its {chains} chains agree. Over all {len(rows):,} parameters, the worst R-hat is "
        f"{np.nanmax(r_hat):.3f} and the least effective sample size is {np.nanmin(ess):,.0f}."
    )
