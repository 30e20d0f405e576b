"""What every fitted model can be asked. Users and problems are positions, and levels are in label points."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol, Self

import numpy as np

from ojskill.common.constants import ATTEMPT_MINUTES
from ojskill.data import Bools, Dataset, Floats, History, Ints, Texts
from ojskill.model.groups import Groups

SUMMARY_COLUMNS = ("mean", "sd", "q2.5", "q25", "q50", "q75", "q97.5", "mode", "ess", "r_hat")


@dataclass(frozen=True)
class Summary:
    """Marginal summaries of one parameter, with a row of `SUMMARY_COLUMNS` for each of its elements."""

    parameter: str
    axis: str | None  # "user", "problem", or None for a shared parameter
    values: Floats


@dataclass(frozen=True)
class Simulation:
    """A made-up judge, with the values that generated it."""

    data: Dataset
    skill: Floats  # as of each user's last submission
    try_rate: Floats
    difficulty: Floats
    shared: Mapping[str, float]
    topic_offset: Mapping[str, Floats] = field(default_factory=dict)  # of each user, by tag
    habit: Texts | None = None  # of each user in practice: "plain", "editorials" or "marks"


def numbered(prefix: str, count: int) -> Texts:
    """Names for a made-up judge, with leading zeros so that they are already sorted."""
    return np.array([f"{prefix}{number + 1:0{len(str(count))}}" for number in range(count)], dtype=object)


class Posterior(Protocol):
    @property
    def notes(self) -> tuple[str, ...]:
        """Remarks on the fit, for whoever made it."""

    def convergence_in_words(self) -> str:
        """How the fit was judged to have settled."""

    def select(self, users: Ints) -> Self:
        """Keep these users alone. Their positions must be in order."""

    def counted(self, history: History) -> Bools:
        """Mark the problems whose outcome the model counts as evidence about each user, as (user, problem)."""

    def chance_above(self, skill: float, steps: Floats) -> Floats:
        """The chances that a user of exactly this skill solves problems that are `steps` points harder."""

    def skill(self, probabilities: Floats) -> Floats:
        """Posterior quantiles of skill, as (user, probability)."""

    def lower_bound_only(self) -> Bools:
        """The users whose skill the data bound from below, and only the prior from above."""

    def try_rate(self) -> Floats:
        """Each user's estimated share of problems tried. Times a chance, it is the probability of a solve."""

    def difficulty(self, probabilities: Floats) -> Floats:
        """Posterior quantiles of difficulty, as (problem, probability); NaN for a problem the model cannot rate."""

    def chance(self, users: Ints, problems: Ints, minutes: float = ATTEMPT_MINUTES) -> Floats:
        """Posterior mean chance for each pair; NaN for a problem without a difficulty."""

    def chance_curve(self, users: Ints, levels: Floats) -> Floats:
        """Posterior mean chance on a problem of each difficulty, as (user, level)."""

    def population(self, count: int) -> tuple[Floats, Floats]:
        """Skills and try rates of `count` users drawn from the fitted population, always the same."""

    def shared_draws(self) -> dict[str, Floats]:
        """Draws of each shared parameter, as (chain, draw). `slope` is in logits per point, or absent."""

    def summaries(self, *, everything: bool) -> list[Summary]:
        """The shared parameters and, with `everything`, those of each user and problem. `skill` must be one."""

    def score(self, newcomers: History) -> Self:
        """The posterior of other users on the same problems, with all else left as fitted."""

    def groups(self) -> Groups:
        """All that is needed to rebuild this. The group "posterior" follows ArviZ's layout."""
