"""The signs by which a log shows whether it is a course.

Each is a mean over the log, so that one row moves it only a little. Their ranges were set by hand, between the values
of real classes on AOJ and simulated ones, and those of random clubs from three judges and of the simulator.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, special
from scipy.sparse import linalg

from ojskill.common.constants import DAY, YEAR
from ojskill.data import Bools, Floats, History, Ints

# A problem ties a user half as strongly as it can if so many others touched it. So friends who share extras still
# belong to their class, while one row on a popular problem cannot join two classes.
_HALF_TIED = 8
# The ties that lead nowhere, for each entry and each user. They keep a few staff from passing for a class of their own.
_LOST_BY_ENTRY, _LOST_BY_USER = 0.3, 0.9


class Sign(NamedTuple):
    value: float
    harmless: float  # up to here, the value says nothing against a course
    decisive: float  # from here, it rules one out
    finding: str  # in words, with a place for the value

    @property
    def against(self) -> float:
        """How far it speaks against a course, from 0 to 1."""
        return float(np.clip((self.value - self.harmless) / (self.decisive - self.harmless), 0, 1))


@dataclass(frozen=True)
class Signs:
    history: History
    in_contest: Bools  # of each problem

    @cached_property
    def _entries(self) -> Ints:
        return np.diff(self.history.start)

    @cached_property
    def _could_share(self) -> Floats:
        """For each user, the sum over the others of the most problems that the two could have in common."""
        ordered = np.sort(self._entries)
        fewer = np.searchsorted(ordered, self._entries)
        return np.asarray(np.append(0.0, ordered.cumsum())[fewer] + self._entries * (len(ordered) - fewer - 1))

    @cached_property
    def _weight(self) -> Floats:
        """Each entry's share of the log. A user has little with few entries, and no more for outdoing all the rest."""
        user = self.history.user
        return np.asarray(self._could_share[user] / self._entries[user] / self._could_share.sum())

    @property
    def size(self) -> float:
        """The number of entries, counting each user's only as far as others match them. None weighs over 1 / size."""
        return float(self._could_share.sum() / max(len(self.history) - 1, 1))

    def __iter__(self) -> Iterator[Sign]:
        """Measure each sign when it is asked for, the cheapest first. The size must be above zero."""
        in_contests = float(self._weight @ self.in_contest[self.history.problem])
        yield Sign(in_contests, 0.0, 0.35, "{:.0%} of its work is on the problems of contests")
        yield Sign(self._overlap(), 0.63, 0.47, "two users have only {:.0%} of their problems in common")
        yield Sign(self._breadth(), 100, 180, "its work is spread over some {:.0f} problems")
        yield Sign(self._own_pace(), 15, 55, "its users met the same problems some {:.0f} days apart")
        yield Sign(self._division(), 0.45, 0.8, "its users fall into groups that have few problems in common")

    def _overlap(self) -> float:
        """Of the problems that the less active of two users touched, the share that the other touched too."""
        touches = np.bincount(self.history.problem)
        return float(touches @ (touches - 1) / self._could_share.sum())

    def _breadth(self) -> float:
        """The effective number of problems: the exponential of the entropy of their shares of the log."""
        return float(np.exp(special.entr(np.bincount(self.history.problem, self._weight)).sum()))

    def _own_pace(self) -> float:
        """The mean number of days from an entry to its problem's median time, or to its user's if that mean is less.

        A class keeps in step, however long it lasts. The classes of several years do not, but each student is soon
        done. A wrong date counts as a year at most, and a missing one as nothing.
        """
        time = pd.Series(self.history.first_time)
        apart = (
            (time - time.groupby(group).transform("median")).abs().clip(upper=YEAR).fillna(0).to_numpy()
            for group in (self.history.problem, self.history.user)
        )
        return float(min(self._weight @ seconds for seconds in apart) / DAY)

    def _division(self) -> float:
        """How seldom a walk from user to user, by way of shared problems, leaves the group in which it began.

        That is the second eigenvalue of its steps, over the first. It is near 1 for two classes that share nothing.
        """
        user, problem = self.history.user, self.history.problem
        size = len(self.history) + 2  # ARPACK needs more rows than eigenvalues
        others = np.bincount(problem)[problem] - 1
        ties = np.bincount(user, (others + _LOST_BY_ENTRY) / (others + _HALF_TIED)) + _LOST_BY_USER
        strength = (ties[user] * (others + _HALF_TIED)) ** -0.5
        links = linalg.aslinearoperator(sparse.csr_array((strength, (user, problem)), (size, problem.max() + 1)))
        to_self = linalg.aslinearoperator(sparse.diags_array(np.bincount(user, strength**2, size)))
        start = np.random.default_rng(0).random(size)
        second, first = linalg.eigsh(links @ links.T - to_self, 2, which="LA", v0=start)[0]
        return float(second / first)
