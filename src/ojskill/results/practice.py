"""The tables that pair users with problems: forecasts and picks."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ojskill.assemble import locate
from ojskill.common.wording import counted, message, quoted, some
from ojskill.data import Floats, Ints
from ojskill.errors import InputError
from ojskill.fits.people import People
from ojskill.recommend import Candidates, Reason, Request, Selection, choose
from ojskill.recommend.selection import Found
from ojskill.recommend.team import team_chance
from ojskill.recommend.today import Kind, days_list
from ojskill.results.frames import Table, notes_on_levels, rows
from ojskill.results.levels import LevelFormat
from ojskill.results.skills import skills_in_words, weak_topics


class Pick(NamedTuple):
    """One problem of a list. Its numbers are NaN if they are unknown or hidden."""

    problem: str
    title: str
    url: str
    difficulty: float
    label: float
    chances: Floats  # of each member
    minutes: Floats  # that each member would take
    reason: Reason


class PickList(NamedTuple):
    """The picks for one user, or for a group that shares them."""

    members: tuple[str, ...]
    picks: tuple[Pick, ...]
    selection: Selection


@dataclass(frozen=True)
class Picks:
    """One or more lists of picks. The pages and the terminal read `lists`, and never need the rows."""

    people: People
    lists: tuple[PickList, ...]
    notes: tuple[str, ...]
    levels: LevelFormat
    team: bool

    @property
    def frame(self) -> pd.DataFrame:
        """A row for each member and problem."""
        records = [
            (member, pick.problem, pick.title, pick.url, pick.difficulty, chance, str(pick.reason), pick.label, minutes)
            for own in self.lists
            for pick in own.picks
            for member, chance, minutes in zip(own.members, pick.chances, pick.minutes, strict=True)
        ]
        columns = ["user", "problem", "title", "url", "difficulty", "chance", "reason", "label", "minutes"]
        numbers = dict.fromkeys(("difficulty", "chance", "label", "minutes"), float)  # also when there are no rows
        frame = pd.DataFrame(records, columns=columns).astype(numbers)
        if self.team:
            picks = [pick for own in self.lists for pick in own.picks for _ in own.members]
            frame["team_chance"] = np.array([team_chance(pick.chances[:, None])[0] for pick in picks], dtype=float)
        return frame

    def skills_in_words(self) -> dict[str, str]:
        """A sentence on each member's skill."""
        members = [name for own in self.lists for name in own.members]
        return skills_in_words(self.people, self.people.positions(members))

    def to_frame(self) -> pd.DataFrame:
        frame = Table(self.frame, self.notes).to_frame()
        frame.attrs["standing"] = self.skills_in_words()
        return frame


def predictions(people: People, pairs: pd.DataFrame, minutes: float) -> Table:
    handle, handles = pd.factorize(pairs.user)
    problem, ids = pd.factorize(pairs.problem)
    known = locate(people.catalogue, ids)
    if (known < 0).any():
        raise InputError(f"The fit has no problem {some(ids[known < 0])}. {people.fitted.remedy_for_unknown_problems}")
    posterior, cells = people.posterior, (people.positions(list(handles))[handle], known[problem])
    chance, try_rate = posterior.chance(*cells, minutes), posterior.try_rate()[cells[0]]
    unrated = int(np.isnan(chance).sum())
    note = f"{counted(unrated, 'row')} without a chance: {people.fitted.model} rates labelled problems only."
    columns = {"user": pairs.user, "problem": pairs.problem, "chance": chance, "try_rate": try_rate}
    forecasts: dict[str, Floats | float] = {"contest_chance": np.nan, "minutes": np.nan}
    if joint := people.joint:
        forecasts = {"contest_chance": joint.contest_chance(*cells), "minutes": joint.minutes(*cells, minutes)}
    return Table(rows(columns | forecasts), (*people.notes, *people.skill_notes, *[note] * (unrated > 0)))


class Picker:
    """Chooses lists of picks for some groups of users. What its lists share is worked out once."""

    def __init__(self, people: People, groups: list[Ints]) -> None:
        self._people, self._groups, fitted = people, groups, people.fitted
        self._candidates = Candidates(
            people.data, people.posterior, fitted.uptake, fitted.solvers, fitted.offered, people.day, fitted.first_parts
        )
        self._weak = weak_topics(people, np.unique(np.concatenate(groups)))
        self.levels = LevelFormat.of(people.fitted, self._candidates.difficulty[:, 1])

    def lists(self, request: Request, *, hide_difficulty: bool = False) -> Iterator[PickList]:
        """Yield one list for each group."""
        for group in self._groups:
            chosen = choose(self._candidates, group, request, self._weak)
            yield self._listed(group, chosen, request, hide_difficulty)

    def today(self, request: Request, *, hide_difficulty: bool = False) -> tuple[PickList, tuple[Kind, ...]]:
        """Give the day's list of the one user, and the kind of each pick."""
        (user,) = self._groups
        problems, kinds = days_list(self._candidates, int(user[0]), request)
        found = Found(problems, shortfall=() if len(problems) else [message("No unsolved problem is left to offer.")])
        chosen = choose(self._candidates, user, request, self._weak, found)
        return self._listed(user, chosen, request, hide_difficulty), tuple(kinds)

    def picks(self, lists: tuple[PickList, ...], request: Request) -> Picks:
        """Put one list of each group together, with their notes."""
        people, notes = self._people, _merged_notes(lists)
        if any(own.selection.shortfall for own in lists):
            notes += people.fitted.unrated_notes
        return Picks(people, lists, notes_on_levels(people, notes), self.levels, request.team)

    def _listed(self, group: Ints, chosen: Selection, request: Request, hide_difficulty: bool) -> PickList:
        people, at = self._people, chosen.problems
        catalogue, difficulty = people.catalogue, self._candidates.difficulty[:, 1]
        cells = np.tile(group, len(at)), np.repeat(at, len(group))
        minutes = people.joint.minutes(*cells, request.minutes) if people.joint else np.full(len(cells[0]), np.nan)
        numbers = [difficulty[at], catalogue.label[at], chosen.chances.T, minutes.reshape(len(at), len(group))]
        if hide_difficulty:
            numbers = [np.full(values.shape, np.nan) for values in numbers]
        reasons = chosen.blind_reasons if hide_difficulty else chosen.reasons
        entries = zip(catalogue.ids[at], catalogue.title[at], catalogue.url[at], *numbers, reasons, strict=True)
        return PickList(tuple(people.history.users[group]), tuple(map(Pick._make, entries)), chosen)


def picks(people: People, groups: list[Ints], request: Request, *, hide_difficulty: bool = False) -> Picks:
    """Choose one list of picks for each group of users."""
    picker = Picker(people, groups)
    return picker.picks(tuple(picker.lists(request, hide_difficulty=hide_difficulty)), request)


def _merged_notes(lists: tuple[PickList, ...]) -> list[str]:
    """Give a note that every list has as it is, and any other under the names of those whom it is about."""
    about = defaultdict(list)
    for own in lists:
        for note in own.selection.notes:
            about[note].append(own.members[0])
    return [
        note if len(names) == len(lists) or quoted(names[0]) in note else f"{', '.join(names)}: {note}"
        for note, names in about.items()
    ]
