"""A fit: the data, the posterior and the uptake model together."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pandas as pd

from ojskill.common.constants import ATTEMPT_MINUTES
from ojskill.common.options import MODELS, MOST_MINUTES, PRIORS, Model, Priors
from ojskill.common.progress import Progress, silent
from ojskill.common.wording import message, plural, quoted, some
from ojskill.data import Bools, Dataset, Floats, History, Ints
from ojskill.errors import InputError
from ojskill.judges.records import Problem
from ojskill.model.composed.posterior import JointPosterior
from ojskill.model.joint.calibration import Calibration
from ojskill.model.joint.scale import Scale
from ojskill.model.posterior import Posterior
from ojskill.model.regression import Regression
from ojskill.model.uptake import Uptake

PERCENTILES = np.linspace(0, 1, 101)
UNKNOWN_SOLVERS = -1

Labels = Literal["varied", "equal", "none"]


@dataclass(frozen=True)
class Fitted:
    model: Model
    data: Dataset  # its users are the members of the fit, or the newcomers that were scored
    posterior: Posterior
    uptake: Uptake
    labels: Labels  # what the scale was learned from
    solvers: Ints  # of each problem, among the members
    offered: Bools  # whether each problem may be recommended
    skill_percentiles: Floats  # of the members; empty if unknown
    bank_of: str = ""  # the judge, if this is its bank
    credit: str = ""  # of a bank: whose data it was fitted to, and up to when
    updated_on: str = ""  # of a user's copy of a bank: the day, such as "2026-01-31"
    updated_users: int = 0  # how many histories that update learned from
    built_on: str = ""  # the judge, if this is one log added to its bank
    rated_history: History | None = None  # what the estimates rest on, if `data` has since gained teams' solves
    regression: Regression | None = None  # by which a bank rates a problem from its judge's catalogue
    # The rest are set for the question at hand, and are never saved.
    regression_scale: Scale | None = None  # of the bank that `regression` was borrowed from, if it was
    unrated: tuple[Problem, ...] = ()  # the judge lists these too, but they have no difficulty
    unrated_solves: tuple[str, ...] = ()  # the ids of such problems that the newcomers solved
    absent: frozenset[str] = frozenset()  # the case-folded handles that were asked about, but could not be fetched
    unconfirmed: str = ""  # a note, if the judge confirmed none of its handles; they then get picks and no skill
    remarks: tuple[str, ...] = ()  # notes that go before any answer
    skill_remarks: tuple[str, ...] = ()  # those of them that bear only on an answer which rests on skill
    bank_notes: tuple[str, ...] = ()  # its credit and what it lacks, for answers about its problems as a whole
    has_topics: bool = True  # false if its tags only name series of contests
    soft_floor: float | None = None  # see `results.LevelFormat`
    # By judge: the user, problem, title and time of each solve there, and its difficulty on this judge's scale.
    solves_elsewhere: Mapping[str, pd.DataFrame] = field(default_factory=dict)

    @cached_property
    def difficulty(self) -> Floats:
        """The median difficulty of each problem."""
        return self.posterior.difficulty(np.array([0.5]))[:, 0]

    @property
    def joint(self) -> JointPosterior | None:
        """The posterior, if it is the default model's. That one alone knows of time, contests and marks."""
        return self.posterior if isinstance(self.posterior, JointPosterior) else None

    def joint_for(self, purpose: str) -> JointPosterior:
        """The default model's posterior, or an error that names what it was needed for."""
        if not self.joint:
            raise InputError(f"This is a fit of the {self.model} model. For {purpose}, fit with --model joint.")
        return self.joint

    @property
    def calibration(self) -> Calibration:
        """What the joint model learned of the problems."""
        return self.joint_for("estimated difficulties").calibration

    @property
    def tracks_topics(self) -> bool:
        return bool(self.joint and self.has_topics and any(self.data.catalogue.tags))

    def time_allowed(self, minutes: float | None) -> float:
        """The minutes that a chance allows for a solve: those asked for, or else two hours."""
        if minutes is None:
            return ATTEMPT_MINUTES
        self.joint_for("--minutes")
        if not 1 <= minutes <= MOST_MINUTES:
            raise InputError(f"--minutes is {minutes:g}. Give a number from 1 to {MOST_MINUTES}.")
        return minutes

    def for_newcomers(self, newcomers: Dataset) -> Self:
        return replace(self, data=newcomers, posterior=self.posterior.score(newcomers.history), rated_history=None)

    def select(self, users: Ints) -> Self:
        """The fit of these users alone. Their positions must be in order."""
        return replace(
            self,
            data=replace(self.data, history=self.data.history.select(users)),
            posterior=self.posterior.select(users),
            rated_history=self.rated_history and self.rated_history.select(users),
        )

    def user_positions(self, handles: list[str]) -> Ints:
        """Find these users. One who is `absent` is passed over, since a remark has named them."""
        history = self.data.history
        handles = [handle for handle in handles if handle.strip().casefold() not in self.absent]
        for handle in handles:
            if handle.strip().casefold() not in history.index:
                raise InputError(f"There is no user {quoted(handle)} here. {_user_hint(handle, history)}")
        return np.array([history.index[handle.strip().casefold()] for handle in handles], dtype=np.int64)

    @property
    def update_note(self) -> str:
        """When a user's copy of a bank was made. It is empty for any other fit."""
        if not self.updated_on:
            return ""
        return plural(
            "This copy was updated on {day} with the history of {count:,} user.",
            "This copy was updated on {day} with the histories of {count:,} users.",
            self.updated_users,
            day=self.updated_on,
        )

    @property
    def provenance(self) -> str:
        """The credit and any update, as one note in English."""
        return f"{self.credit} {self.update_note}".strip()

    @property
    def remedy_for_unknown_problems(self) -> str:
        if self.bank_of:
            return "A problem newer than a bank needs `ojskill fetch JUDGE`, or a label from --problems FILE."
        return "Check that both are from the same judge, or fit again with those problems in --problems."

    @property
    def scale_notes(self) -> tuple[str, ...]:
        """What a reader of any level must know about its points."""
        return {
            "varied": (),
            "equal": (message("The labels are all equal, so they fix the origin alone; 400 points are tenfold odds."),),
            "none": (
                message("There are no labels, so mean difficulty is set to 1500, and 400 points are tenfold odds."),
            ),
        }[self.labels]


def check_choice(model: str, priors: str) -> None:
    if model not in MODELS:
        raise InputError(f"There is no model {quoted(model)}. Choose from {', '.join(MODELS)}.")
    if priors not in PRIORS:
        raise InputError(f"There are no priors {quoted(priors)}. Choose from {', '.join(PRIORS)}.")
    if model == "joint" and priors == "published":
        raise InputError("The published priors are for irt and normal only. Add --model irt, or drop --priors.")


def check_seed(seed: int) -> None:
    if seed < 0:
        raise InputError(f"The seed is {seed}. Give a whole number from 0 up.")


def fit_posterior(
    data: Dataset, *, model: Model, priors: Priors = "default", seed: int = 0, progress: Progress = silent
) -> Posterior:
    # Imported here so that reading a stored fit waits for no model.
    from threadpoolctl import threadpool_limits

    check_choice(model, priors)
    check_seed(seed)
    with threadpool_limits(1):  # the models use the cores themselves, and BLAS rounds differently on more threads
        if model == "joint":
            from ojskill.model.composed import fitting

            return fitting.fit(data, seed=seed, progress=progress)
        from ojskill.model import fixed

        return fixed.fit(
            replace(data, history=data.history.unaided()), model=model, priors=priors, seed=seed, progress=progress
        )


def fit_dataset(
    data: Dataset,
    *,
    model: Model = "joint",
    priors: Priors = "default",
    seed: int = 0,
    progress: Progress = silent,
) -> Fitted:
    posterior = fit_posterior(data, model=model, priors=priors, seed=seed, progress=progress)
    catalogue = data.catalogue
    distinct = len(np.unique(catalogue.label[~np.isnan(catalogue.label)]))
    return Fitted(
        model=model,
        data=replace(data, notes=(*data.notes, *posterior.notes)),
        posterior=posterior,
        uptake=Uptake.fit(data, progress=progress),
        labels="none" if distinct == 0 else "equal" if distinct == 1 else "varied",
        solvers=data.history.solver_counts(len(catalogue)),
        offered=np.ones(len(catalogue), dtype=bool),
        skill_percentiles=percentiles_of(posterior),
    )


def percentiles_of(posterior: Posterior) -> Floats:
    """The percentiles of the users' median skills; empty without users."""
    skill = posterior.skill(np.array([0.5]))
    return np.quantile(skill, PERCENTILES) if len(skill) else np.zeros(0)


def _user_hint(handle: str, history: History) -> str:
    close = get_close_matches(handle.casefold(), history.index)
    names = dict.fromkeys(history.users[history.index[name]] for name in close)
    if names:
        return f"Did you mean {' or '.join(map(quoted, names))}?"
    return f"Its users are {some(history.users, 5)}. Anyone else needs rows in a --solved FILE, before any --until."
