"""What a fit knows of a judge: its problems, and the coefficients by which anyone is rated. It holds no people."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from ojskill.common.constants import ATTEMPT_MINUTES
from ojskill.common.options import MOST_MINUTES, Model
from ojskill.common.wording import message, plural, some
from ojskill.data import Bools, Catalogue, Floats, Ints
from ojskill.errors import InputError
from ojskill.judges import JUDGES
from ojskill.judges.judge import Judge
from ojskill.judges.records import Problem
from ojskill.model.composed.posterior import JointPosterior
from ojskill.model.joint.calibration import Calibration
from ojskill.model.joint.scale import Scale
from ojskill.model.posterior import Posterior
from ojskill.model.regression import Regression
from ojskill.model.tracker import Tags
from ojskill.model.uptake import Uptake

PERCENTILES = np.linspace(0, 1, 101)
UNKNOWN_SOLVERS = -1

Labels = Literal["varied", "equal", "none"]


@dataclass(frozen=True)
class Origin:
    """Where a fit came from."""

    notes: tuple[str, ...] = ()  # on what was read, joined and left out, and on how the fit went
    identity: str = ""  # to which its members' marks belong; see `fits.identity`
    bank_of: str = ""  # the judge, if this is its bank
    credit: str = ""  # of a bank: whose data it was fitted to, and up to when
    updated_on: str = ""  # of a user's copy of a bank: the day, such as "2026-01-31"
    updated_users: int = 0  # how many histories that update learned from
    built_on: str = ""  # the judge, if this is one log added to its bank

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
    def provenance(self) -> tuple[str, ...]:
        """The credit and any update, as one note in English. Only a bank has one."""
        return (f"{self.credit} {self.update_note}".strip(),) if self.credit else ()


@dataclass(frozen=True, eq=False)
class Fitted:
    model: Model
    catalogue: Catalogue
    posterior: Posterior  # of no users; `People` holds the one that speaks of some
    uptake: Uptake
    labels: Labels  # what the scale was learned from
    solvers: Ints  # of each problem, in the fitted log
    offered: Bools  # whether each problem may be recommended
    skill_percentiles: Floats  # of the fitted log's users; empty if unknown
    origin: Origin = field(default_factory=Origin)
    regression: Regression | None = None  # by which a bank rates a problem from its judge's catalogue
    regression_scale: Scale | None = None  # of the bank that `regression` was borrowed from, if it was
    unrated: tuple[Problem, ...] = ()  # the judge lists these too, but they have no difficulty
    listing: Sequence[Problem] = ()  # of a bank: the judge's own catalogue, if one was fetched

    @cached_property
    def difficulty(self) -> Floats:
        """The median difficulty of each problem."""
        return self.posterior.difficulty(np.array([0.5]))[:, 0]

    @property
    def bank_of(self) -> str:
        return self.origin.bank_of

    @cached_property
    def judge(self) -> Judge | None:
        """The public judge that these problems are on."""
        return JUDGES.get(self.bank_of) or judge_of(self.catalogue)

    @cached_property
    def topics(self) -> frozenset[str]:
        return topics_of(self.catalogue, self.judge)

    @cached_property
    def has_topics(self) -> bool:
        """This is false if a public judge's tags only name series and sets."""
        return bool(self.topics) or not (self.judge and any(self.catalogue.tags))

    @cached_property
    def tracks_topics(self) -> bool:
        return bool(self.joint and self.has_topics and any(self.catalogue.tags))

    @cached_property
    def topic_tags(self) -> Tags | None:
        """Which problems have each topic, if the model can track any."""
        return tags_among(self.catalogue, self.topics) if self.tracks_topics else None

    @cached_property
    def first_parts(self) -> Ints | None:
        """The position of the problem that comes before each, or -1. Only a public judge's module can say."""
        if not self.judge:
            return None
        first, index = np.full(len(self.catalogue), -1), self.catalogue.index
        for sequel, part in self.judge.first_parts(self.catalogue).items():
            if part in index and index[part] != index[sequel]:
                first[index[sequel]] = index[part]
        return first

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

    def time_allowed(self, minutes: float | None) -> float:
        """The minutes that a chance allows for a solve: those asked for, or else two hours."""
        if minutes is None:
            return ATTEMPT_MINUTES
        self.joint_for("--minutes")
        if not 1 <= minutes <= MOST_MINUTES:
            raise InputError(f"--minutes is {minutes:g}. Give a number from 1 to {MOST_MINUTES}.")
        return minutes

    @property
    def remedy_for_unknown_problems(self) -> str:
        if self.bank_of:
            return "A problem newer than a bank needs `ojskill fetch JUDGE`, or a label from --problems FILE."
        return "Check that both are from the same judge, or fit again with those problems in --problems."

    @property
    def unrated_notes(self) -> tuple[str, ...]:
        """A note on the problems that a bank lacks, and that an update could rate."""
        if not (ids := sorted(problem.id for problem in self.unrated if not problem.left_out)):
            return ()
        note = plural(
            "Left out {count:,} problem with neither a label nor a solver count ({ids}).",
            "Left out {count:,} problems with neither a label nor a solver count ({ids}).",
            len(ids),
            ids=some(ids),
        )
        return (note.in_terminal(f"{note} To rate them, run `ojskill update {self.bank_of}`."),)

    @property
    def bank_notes(self) -> tuple[str, ...]:
        """A bank's credit and what it lacks, for answers about its problems as a whole."""
        return (*self.origin.provenance, *self.unrated_notes)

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


def judge_of(catalogue: Catalogue) -> Judge | None:
    """Find the judge that most problems link to, or that recognises them. A private judge may borrow a few."""
    links = catalogue.url[catalogue.url != ""]
    for judge in JUDGES.values():
        linking = sum(map(judge.is_own_link, links))
        if 2 * linking > len(catalogue) or (2 * linking >= len(links) and judge.recognises(catalogue)):
            return judge
    return None


def topics_of(catalogue: Catalogue, judge: Judge | None) -> frozenset[str]:
    """The tags that name subjects, in lower case. On a judge, one that is in all its problems' links is a set."""
    found = set[str]()
    tags_of = {cell: {tag.strip().casefold() for tag in cell.split("|")} - {""} for cell in set(catalogue.tags)}
    if not judge:
        return frozenset(found.union(*tags_of.values()))
    for cell, name, url in zip(catalogue.tags, catalogue.ids, catalogue.url, strict=True):
        for tag in filter(judge.is_topic, tags_of[cell] - found):
            if f"/{tag}/" not in (url or judge.problem_url(name, cell)).casefold():
                found.add(tag)
    return frozenset(found)


def tags_among(catalogue: Catalogue, topics: frozenset[str]) -> Tags:
    return Tags.of(catalogue.tags, lambda tag: tag.strip().casefold() in topics)
