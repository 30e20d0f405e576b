"""How a judge's problems stand to each other, which decides whom each one counts for."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from ojskill.constants import DAY
from ojskill.data import Bools, Catalogue, Dataset, Floats, History, Ints, Texts
from ojskill.model.contests import Contests
from ojskill.model.rounds import rounds_of

NO_CONTEST = NO_NEIGHBOUR = -1
CONTEST_SECONDS = 3 * 3600  # where no end is given: few rounds of Codeforces or AtCoder run longer
_LONGEST_CONTEST = 14 * DAY  # what stays open for longer is a course, and nobody solves it against the clock

NEIGHBOURS = 8  # a little over a contest; held-out labels do best from 8 to 12


@dataclass(frozen=True)
class Layout:
    """An entry for each problem. A loose problem is one outside any contest."""

    contest: Ints  # a number, or NO_CONTEST
    rounds: Texts  # that held it, as `rounds_of` gives them
    contest_start: Floats  # NaN where unknown
    contest_end: Floats
    available: Floats  # since when a loose problem counts; -inf for always
    neighbours: Ints  # of a loose problem, as (problem, NEIGHBOURS)

    @classmethod
    def of(cls, data: Dataset) -> Self:
        """Without neighbours, which take time to find."""
        return cls.timed(data.catalogue.contest_numbers() - 1, _available(data), data.catalogue)

    @classmethod
    def timed(cls, contest: Ints, available: Floats, catalogue: Catalogue) -> Self:
        """With the contests' times, and the rounds, that the catalogue gives."""
        start = np.where(contest == NO_CONTEST, np.nan, catalogue.released)
        end = np.where(catalogue.ends > start, catalogue.ends, start + CONTEST_SECONDS)
        return cls(
            contest,
            np.where(contest == NO_CONTEST, "", rounds_of(catalogue)),
            start,
            end,
            np.where(contest == NO_CONTEST, available, -np.inf),
            np.full((len(contest), NEIGHBOURS), NO_NEIGHBOUR, dtype=np.int32),
        )

    def extended(self, positions: Ints, data: Dataset) -> Self:
        """For a larger catalogue that holds these problems at `positions`, and may know more of their times.

        A new problem joins the contest of any older one that shares its contest's name.
        """
        code = data.catalogue.contest_numbers()
        contest_of_name = np.arange(code.max(initial=0) + 1) + self.contest.max(initial=NO_CONTEST)
        contest_of_name[code[positions[~self.loose]]] = self.contest[~self.loose]
        contest_of_name[0] = NO_CONTEST
        contest, available = contest_of_name[code], _available(data)
        contest[positions] = self.contest
        available[positions] = np.where(self.available == np.inf, available[positions], self.available)
        layout = self.timed(contest, available, data.catalogue)
        layout.neighbours[positions] = np.append(positions, NO_NEIGHBOUR)[self.neighbours]
        return layout

    @cached_property
    def loose(self) -> Bools:
        return np.asarray(self.contest == NO_CONTEST)

    @cached_property
    def contests(self) -> Contests:
        against_clock = self.contest_end - self.contest_start <= _LONGEST_CONTEST
        opens, closes = (np.where(against_clock, time, np.nan) for time in (self.contest_start, self.contest_end))
        return Contests(self.rounds, opens, closes)

    @cached_property
    def members(self) -> sparse.csr_array:
        """As (contest, problem)."""
        held = np.flatnonzero(~self.loose)
        shape = (self.contest.max(initial=0) + 1, len(self.contest))
        return sparse.csr_array((np.ones(len(held), dtype=np.float32), (self.contest[held], held)), shape)

    @cached_property
    def neighbour_matrix(self) -> sparse.csr_array:
        """As (neighbour, loose problem)."""
        problem, rank = np.nonzero(self.neighbours != NO_NEIGHBOUR)
        pairs, size = (self.neighbours[problem, rank], problem), len(self.contest)
        return sparse.csr_array((np.ones(len(problem), dtype=np.float32), pairs), (size, size))

    def near(self, touches: sparse.csr_array) -> sparse.csr_array:
        """As (user, problem): whether the user touched one of its neighbours, or another problem of its contest."""
        mates = touches @ self.members.T @ self.members - touches * ~self.loose
        return sparse.csr_array((touches @ self.neighbour_matrix + mates) > 0)

    def was_there(self, history: History, user: Ints, problem: Ints) -> Bools:
        """By the user's last submission. Without times, every problem was."""
        return ~(self.available[problem] > history.last_time[user])


def _available(data: Dataset) -> Floats:
    """In a log with times, a problem that nobody ever submitted to may never have been open."""
    history = data.history
    never = np.inf if len(history) and np.isfinite(history.first_time).all() else -np.inf
    return np.nan_to_num(history.debuts(data.catalogue), nan=never)


def touch_matrix(history: History, problems: int, values: Floats | Ints | None = None) -> sparse.csr_array:
    """As (user, problem), with 1 or the given value for each entry."""
    values = np.ones(len(history.problem), dtype=np.float32) if values is None else values
    return sparse.csr_array((values, history.problem, history.start), (len(history), problems))


def counted_cells(history: History, layout: Layout) -> Bools:
    """As (user, problem): the loose problems that were there, and the contests that the user submitted to."""
    touches = touch_matrix(history, len(layout.contest))
    opened = (touches @ layout.members.T @ layout.members + touches).toarray() > 0
    return np.asarray(opened | (layout.loose & ~(layout.available > history.last_time[:, None])))
