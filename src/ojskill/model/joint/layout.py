"""How a judge's problems stand to each other, which decides whom each one counts for."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, product
from typing import Self

import numpy as np
from scipy import sparse

from ojskill.data import ROUND_SEPARATOR, Bools, Catalogue, Dataset, Floats, History, Ints, Texts
from ojskill.model.contests import LONGEST_CONTEST, USUAL_CONTEST, Contests

NO_CONTEST = NO_NEIGHBOUR = -1

NEIGHBOURS = 8  # a little over a contest; held-out labels do best from 8 to 12


@dataclass(frozen=True)
class Layout:
    """Each array has an entry for each problem. A standalone problem is one that belongs to no contest."""

    contest: Ints  # a number, or NO_CONTEST
    rounds: Texts  # that held it, as in `Catalogue.rounds`. Even a standalone one can be sat in a virtual contest
    contest_start: Floats  # NaN where unknown
    contest_end: Floats
    available: Floats  # since when a standalone problem counts; -inf for always
    neighbours: Ints  # of a standalone problem, as (problem, NEIGHBOURS)

    @classmethod
    def of(cls, data: Dataset) -> Self:
        """Build the layout of a data set. It has no neighbours yet, since those take time to find."""
        return cls.timed(data.catalogue.contest_numbers() - 1, _available(data), data.catalogue)

    @classmethod
    def timed(cls, contest: Ints, available: Floats, catalogue: Catalogue) -> Self:
        """Build a layout that takes its rounds and the times of its contests from the catalogue."""
        start = np.where(contest == NO_CONTEST, np.nan, catalogue.released)
        end = np.where(catalogue.ends > start, catalogue.ends, start + USUAL_CONTEST)
        return cls(
            contest,
            catalogue.rounds,
            start,
            end,
            np.where(contest == NO_CONTEST, available, -np.inf),
            np.full((len(contest), NEIGHBOURS), NO_NEIGHBOUR, dtype=np.int32),
        )

    def extended(self, positions: Ints, data: Dataset) -> Self:
        """Return the layout of a larger catalogue, which holds these problems at `positions`.

        A new problem joins the contest of any older one that shares its contest's name.
        """
        code = data.catalogue.contest_numbers()
        contest_of_name = np.arange(code.max(initial=0) + 1) + self.contest.max(initial=NO_CONTEST)
        contest_of_name[code[positions[~self.standalone]]] = self.contest[~self.standalone]
        contest_of_name[0] = NO_CONTEST
        contest, available = contest_of_name[code], _available(data)
        contest[positions] = self.contest
        available[positions] = np.where(self.available == np.inf, available[positions], self.available)
        layout = self.timed(contest, available, data.catalogue)
        layout.neighbours[positions] = np.append(positions, NO_NEIGHBOUR)[self.neighbours]
        return layout

    @cached_property
    def standalone(self) -> Bools:
        return np.asarray(self.contest == NO_CONTEST)

    @cached_property
    def contests(self) -> Contests:
        against_clock = self.contest_end - self.contest_start <= LONGEST_CONTEST
        opens, closes = (np.where(against_clock, time, np.nan) for time in (self.contest_start, self.contest_end))
        return Contests(self.rounds, opens, closes)

    @cached_property
    def members(self) -> sparse.csr_array:
        """A (contest, problem) matrix, with 1 where the contest holds the problem."""
        held = np.flatnonzero(~self.standalone)
        return _ones(self.contest[held], held, (self.contest.max(initial=0) + 1, len(self.contest)))

    @cached_property
    def neighbour_matrix(self) -> sparse.csr_array:
        """A (neighbour, problem) matrix, with 1 for each neighbour of a standalone problem."""
        problem, rank = np.nonzero(self.neighbours != NO_NEIGHBOUR)
        return _ones(self.neighbours[problem, rank], problem, (len(self.contest),) * 2)

    @cached_property
    def _openings(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Two matrices, (problem, kind) and (kind, problem). Problems of one contest and the same rounds are a kind."""
        held, kinds = np.flatnonzero(~self.standalone), defaultdict[tuple[int, str], int](count().__next__)
        kind = [kinds[key] for key in zip(self.contest[held].tolist(), self.rounds[held], strict=True)]
        rounds, of_contest = [set(names.split(ROUND_SEPARATOR)) for _, names in kinds], defaultdict(list)
        for (contest, _), number in kinds.items():
            of_contest[contest].append(number)
        pairs = [(a, b) for own in of_contest.values() for a, b in product(own, own) if rounds[a] <= rounds[b]]
        of_kind = _ones(held, kind, (len(self.contest), len(kinds)))
        touched, shown = np.array(pairs, dtype=int).reshape(-1, 2).T
        return of_kind, sparse.csr_array(_ones(touched, shown, (len(kinds), len(kinds))) @ of_kind.T)

    def opened(self, touches: sparse.csr_array) -> sparse.csr_array:
        """Count, as (user, problem), the user's touches that show them to have opened the problem's contest.

        A problem that parallel rounds share shows only those that all of its rounds hold. Otherwise the entrants of
        an expert round would seem to have left the first problems of the beginners' round unsolved.
        """
        of_kind, opens = self._openings
        return sparse.csr_array(touches @ of_kind @ opens)

    def near(self, touches: sparse.csr_array) -> sparse.csr_array:
        """Say, as (user, problem), whether the user touched a neighbour or another problem of the same contest."""
        mates = self.opened(touches) - touches * ~self.standalone
        return sparse.csr_array((touches @ self.neighbour_matrix + mates) > 0)

    def was_there(self, history: History, user: Ints, problem: Ints) -> Bools:
        """Say whether each problem was out by its user's last submission. In a log without times, all were."""
        return ~(self.available[problem] > history.last_time[user])


def _ones(rows: Ints, columns: Ints | Sequence[int], shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), dtype=np.float32), (rows, np.asarray(columns, dtype=int))), shape)


def _available(data: Dataset) -> Floats:
    """Give the time since which each problem counts. In a log with times, one without submissions never does."""
    history = data.history
    never = np.inf if len(history) and np.isfinite(history.first_time).all() else -np.inf
    return np.nan_to_num(history.debuts(data.catalogue), nan=never)


def touch_matrix(history: History, problems: int, values: Floats | Ints | None = None) -> sparse.csr_array:
    """Build a (user, problem) matrix that holds 1, or the given value, for each entry of the history."""
    values = np.ones(len(history.problem), dtype=np.float32) if values is None else values
    return sparse.csr_array((values, history.problem, history.start), (len(history), problems))


def counted_cells(history: History, layout: Layout) -> Bools:
    """Mark, as (user, problem), the standalone problems that were out, and the contests that the user submitted to."""
    touches = touch_matrix(history, len(layout.contest))
    opened = (layout.opened(touches) + touches).toarray() > 0
    return np.asarray(opened | (layout.standalone & ~(layout.available > history.last_time[:, None])))
