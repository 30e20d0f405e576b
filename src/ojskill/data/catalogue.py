"""The problems of a judge."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from ojskill.data.arrays import Bools, Floats, Ints, Texts

ROUND_SEPARATOR = "\x1f"  # ASCII's unit separator, since a contest's name may hold any printable character


@dataclass(frozen=True, eq=False)  # hashed by identity, so that what follows from a catalogue can be cached
class Catalogue:
    """One entry per problem, sorted by id. Missing text is "" and a missing number is NaN."""

    ids: Texts
    title: Texts
    label: Floats
    contest: Texts
    released: Floats  # Unix seconds
    ends: Floats  # when its contest closed
    logged_from: Floats  # the log lacks its submissions before this
    url: Texts
    tags: Texts  # separated by "|"
    # The rest is for `assemble`, which settles ids and rounds. Other code reads `index` and `rounds`.
    twins: Mapping[str, str] = field(default_factory=dict)  # a second id -> its entry in `ids`
    # An id, main or second -> the contests that held it, where the tables say more than `contest` does.
    held_by: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # An entry's id -> the rounds besides its `contest` that held it, under any of its ids.
    other_rounds: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def of(cls, ids: Texts, **known: Any) -> Self:
        """A catalogue in which every field that is not given is missing."""
        texts = {name: np.full(len(ids), "", dtype=object) for name in ("title", "contest", "url", "tags")}
        numbers = {name: np.full(len(ids), np.nan) for name in ("label", "released", "ends", "logged_from")}
        return cls(ids=ids, **{**texts, **numbers, **known})

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def index(self) -> dict[str, int]:
        """The position of each problem, under its own id and its twins'."""
        positions = {problem: position for position, problem in enumerate(self.ids)}
        return positions | {twin: positions[problem] for twin, problem in self.twins.items()}

    @cached_property
    def superseded(self) -> Bools:
        """Whether each entry was fitted apart, and has since been joined to another. No id leads to such an entry."""
        return np.array([problem in self.twins for problem in self.ids], dtype=bool)

    @cached_property
    def rounds(self) -> Texts:
        """The rounds that held each problem, joined by `ROUND_SEPARATOR`, with its own contest first."""
        rounds = np.where(self.superseded, "", self.contest)
        for problem, others in self.other_rounds.items():
            at = self.index[problem]
            rounds[at] = ROUND_SEPARATOR.join([rounds[at], *others])
        return rounds

    def contest_numbers(self) -> Ints:
        """Each problem's contest, numbered from 1 in order of name; 0 for none."""
        return np.unique(np.append(self.contest, ""), return_inverse=True)[1][:-1]
