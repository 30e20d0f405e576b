"""Which contests a user entered, and which of their problems the user solved in time."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ojskill.data import Bools, Floats, History, Ints, pair_keys


@dataclass(frozen=True)
class Contests:
    """An entry for each problem. One that was in no contest, or in one without times, has NaN for both."""

    number: Ints
    second: Ints  # of another contest that ran at the same time with this problem; else the same as `number`
    opens: Floats
    closes: Floats

    def during(self, problem: Ints, time: Floats) -> Bools:
        return (time >= self.opens[problem]) & (time <= self.closes[problem])

    @cached_property
    def sets(self) -> tuple[Ints, sparse.csr_array]:
        """Each problem's set, and the problems that a submission to the set shows a user to have faced.

        A problem that two divisions share does not tell which of them was entered, so it vouches only for the
        other shared ones. Any other problem vouches for its whole contest.
        """
        timed = np.flatnonzero(~np.isnan(self.opens))
        pairs = np.sort(np.column_stack([self.number, self.second]), axis=1)[timed]
        set_of = np.zeros(len(self.number), dtype=np.int64)
        whole = np.repeat(pairs.T.reshape(-1, 1), 2, axis=1)
        sets, member_of = np.unique(np.vstack([pairs, whole]), axis=0, return_inverse=True)
        set_of[timed] = member_of[: len(timed)]
        return set_of, sparse.csr_array(
            (np.ones(len(member_of)), (member_of, np.tile(timed, 3))), (len(sets), len(set_of))
        )


class ContestResults(NamedTuple):
    """An entry for each problem that a user faced in a contest, sorted by user and problem. No pair occurs twice."""

    user: Ints
    problem: Ints
    opens: Floats  # when the contest began for this user
    closes: Floats
    entered: Floats  # the time of the first submission that shows the user to have faced this problem
    solve_time: Floats  # NaN unless it was solved in time

    def only(self, kept: Bools | Ints) -> "ContestResults":
        return ContestResults._make(column[kept] for column in self)


def contest_results(history: History, contests: Contests) -> ContestResults:
    """Any submission during a contest enters it, and then the user has faced all of its problems."""
    set_of, faced = contests.sets
    live = np.flatnonzero(contests.during(history.problem, history.first_time))
    live = live[np.argsort(history.first_time[live], kind="stable")]
    submission, problem = faced[set_of[history.problem[live]]].nonzero()
    earliest = np.unique(pair_keys(history.user[live[submission]], problem), return_index=True)[1]
    entry, problem = live[submission[earliest]], problem[earliest]
    user = history.user[entry]
    solve_time = np.append(history.solve_time, np.nan)[history.find(user, problem)]
    return ContestResults(
        user,
        problem,
        contests.opens[problem],
        contests.closes[problem],
        history.first_time[entry],
        np.where(contests.during(problem, solve_time), solve_time, np.nan),
    )
