"""Some people, rated against a fit. Every answer about a person starts from one of these."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Self, cast

import numpy as np
import pandas as pd

from ojskill.assemble import VirtualContest, with_virtual_contests
from ojskill.common.wording import quoted, some
from ojskill.data import Catalogue, Dataset, History, Ints, Marks
from ojskill.errors import InputError
from ojskill.fits.fitted import Fitted
from ojskill.model.composed.posterior import JointPosterior
from ojskill.model.posterior import Posterior


@dataclass(frozen=True, eq=False)
class People:
    """The members of a fitted log, or newcomers to it. A bank has no members."""

    fitted: Fitted
    history: History
    posterior: Posterior  # the fit's, with these people's ratings
    day: float | None = None  # the moment that is asked about; without one, it is each person's last activity
    is_past: bool = False  # whether `day` was named, so that whatever came later is left out
    notes: tuple[str, ...] = ()  # on how their histories were gathered
    skill_notes: tuple[str, ...] = ()  # those that bear only on an answer which rests on skill
    absent: frozenset[str] = frozenset()  # the case-folded names that were asked about, but have no history
    unconfirmed: str = ""  # a note, if the judge confirmed none of their handles; they then get picks and no skill
    unrated_solves: tuple[str, ...] = ()  # the ids of the problems without a difficulty that they solved
    begun: tuple[VirtualContest, ...] = ()  # by stored marks, oldest first. One may still be running
    # By judge: the user, problem, title and time of each solve there, and its difficulty on this judge's scale.
    solves_elsewhere: Mapping[str, pd.DataFrame] = field(default_factory=dict)

    @classmethod
    def nobody(cls, fitted: Fitted) -> Self:
        return cls(fitted, History.empty(), fitted.posterior)

    @classmethod
    def rated(cls, fitted: Fitted, history: History) -> Self:
        """Rate everyone in the history, with the fit left as it is."""
        return cls(fitted, history, fitted.posterior.score(history))

    @property
    def catalogue(self) -> Catalogue:
        return self.fitted.catalogue

    @property
    def data(self) -> Dataset:
        return Dataset(self.catalogue, self.history)

    @property
    def joint(self) -> JointPosterior | None:
        """Their posterior, if it is the default model's."""
        return self.posterior if isinstance(self.posterior, JointPosterior) else None

    def joint_for(self, purpose: str) -> JointPosterior:
        """The default model's posterior, or an error that names what it was needed for."""
        self.fitted.joint_for(purpose)
        return cast(JointPosterior, self.posterior)

    def noted(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes))

    def select(self, users: Ints) -> Self:
        """Keep these users alone. Their positions must be in order."""
        begun = tuple(
            each._replace(user=int(np.searchsorted(users, each.user))) for each in self.begun if each.user in users
        )
        return replace(self, history=self.history.select(users), posterior=self.posterior.select(users), begun=begun)

    def with_marks(self, marks: Marks, begun: Sequence[VirtualContest], known_until: float) -> Self:
        """Add marks, and the virtual contests that marks began. Some may be later than the submissions are known.

        Under the default model, those who made them are rated again.
        """

        def marked(history: History) -> History:
            history = replace(history, known_until=known_until).with_marks(marks)
            return with_virtual_contests(history, self.catalogue, begun)

        people = replace(self, history=marked(self.history), begun=tuple(begun))
        if not (joint := self.joint):
            return replace(people, history=replace(people.history, last_time=self.history.last_time))
        users = np.union1d(marks.user, [contest.user for contest in begun]).astype(int)
        return replace(people, posterior=joint.rated_again(marked(joint.history), users))

    def with_topics(self) -> Self:
        """Let each person's strong and weak topics count in their chances."""
        return replace(self, posterior=replace(self.joint, topics=self.fitted.topic_tags)) if self.joint else self

    def as_of(self, day: float, *, is_past: bool) -> Self:
        """Carry the ratings on from each person's last activity to that moment, which widens their intervals."""
        posterior = self.joint.as_of(day) if self.joint else self.posterior
        return replace(self, posterior=posterior, day=day, is_past=is_past)

    def positions(self, names: Iterable[str]) -> Ints:
        """Find these users. One who is `absent` is passed over, since a note has named them."""
        index, present = self.history.index, [name for name in names if name.strip().casefold() not in self.absent]
        for name in present:
            if name.strip().casefold() not in index:
                raise InputError(f"There is no user {quoted(name)} here. {self._hint(name)}")
        return np.array([index[name.strip().casefold()] for name in present], dtype=np.int64)

    def _hint(self, name: str) -> str:
        users, index = self.history.users, self.history.index
        if close := dict.fromkeys(users[index[near]] for near in get_close_matches(name.casefold(), index)):
            return f"Did you mean {' or '.join(map(quoted, close))}?"
        return f"Its users are {some(users, 5)}. Anyone else needs rows in a --solved FILE, before any --until."
