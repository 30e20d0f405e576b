"""Ways to hide part of a data set. Each gives a data set that holds no trace of what was hidden."""

from dataclasses import dataclass, replace

import numpy as np

from ojskill.assemble import narrowed
from ojskill.data import Bools, Catalogue, Dataset, History, Ints, pair_keys

_RUNS = 10


@dataclass(frozen=True)
class Cells:
    """Pairs of a user and a problem, and whether each was solved."""

    user: Ints
    problem: Ints
    solved: Bools

    def __len__(self) -> int:
        return len(self.user)

    def __getitem__(self, which: Ints | Bools) -> "Cells":
        return Cells(self.user[which], self.problem[which], self.solved[which])


def at_most(count: int, items: Ints, rng: np.random.Generator) -> Ints:
    """A random sample in increasing order, or all of them if they are few enough."""
    return np.sort(rng.permutation(items)[:count])


def most_active(data: Dataset, count: int) -> Dataset:
    users = np.argsort(-np.diff(data.history.start), kind="stable")[:count]
    return replace(data, history=data.history.select(np.sort(users)))


def labels_at_random(catalogue: Catalogue, rng: np.random.Generator) -> Ints:
    """Half of the labelled problems."""
    labelled = np.flatnonzero(~np.isnan(catalogue.label))
    return at_most(len(labelled) // 2, labelled, rng)


def labels_by_series(catalogue: Catalogue, rng: np.random.Generator) -> Ints:
    """Choose whole series of labelled problems to hide, about half of them in all.

    No table names the series, but their contests have similar names and their problems have neighbouring ids. So the
    problems are sorted by contest and id, and cut into ten runs that split no contest. Every other run is chosen.
    """
    labelled = np.flatnonzero(~np.isnan(catalogue.label))
    labelled = labelled[np.argsort(catalogue.contest[labelled], kind="stable")]
    contest = catalogue.contest[labelled]
    place = np.where(contest == "", np.arange(len(labelled)), np.searchsorted(contest, contest))
    return np.sort(labelled[place * _RUNS // max(len(labelled), 1) % 2 == rng.integers(2)])


def without_labels(data: Dataset, hidden: Ints) -> Dataset:
    label = data.catalogue.label.copy()
    label[hidden] = np.nan
    return replace(data, catalogue=replace(data.catalogue, label=label))


def _visits(data: Dataset) -> tuple[Ints, Ints, Ints]:
    """Number the visits, where a visit is all of one user's entries in one contest.

    Return each problem's contest (0 for none), each entry's visit (-1 for none), and one entry of each visit.
    """
    contest = data.catalogue.contest_numbers()
    history = data.history
    inside = np.flatnonzero(contest[history.problem] > 0)
    keys = pair_keys(history.user[inside], contest[history.problem[inside]])
    visit = np.full(len(history.problem), -1)
    _, first, visit[inside] = np.unique(keys, return_index=True, return_inverse=True)
    return contest, visit, inside[first]


def visited_cells(data: Dataset) -> Cells:
    """Every problem of every contest in which a user submitted something."""
    history, (contest, _, entry) = data.history, _visits(data)
    members, opened = np.argsort(contest, kind="stable"), contest[history.problem[entry]]
    first, sizes = np.searchsorted(contest[members], opened), np.bincount(contest)[opened]
    user = np.repeat(history.user[entry], sizes).astype(np.int64)
    problem = members[np.repeat(first - (np.cumsum(sizes) - sizes), sizes) + np.arange(len(user))]
    return Cells(user, problem, np.append(history.solved, False)[history.find(user, problem)])


def hide_visits(data: Dataset, share: float, rng: np.random.Generator) -> tuple[Dataset, Cells]:
    """The data without a random share of the contest visits, and the cells of those visits."""
    _, visit, entries = _visits(data)
    hidden = np.append(rng.random(len(entries)) < share, False)[visit]
    shown = replace(data, history=data.history.keep(~hidden).redated())
    return shown, visited_cells(replace(data, history=data.history.keep(hidden)))


def hide_future(data: Dataset, share: float) -> tuple[Dataset, History, float]:
    """Hide the latest share of the solves. Return the earlier data, the whole history, and the instant of the cut.

    Both hold only the users and problems that had a submission by the cut, at the same positions.
    """
    history = data.history
    cut = float(np.quantile(history.solve_time[history.solved], 1 - share, method="lower"))
    return (*split_at(data, cut), cut)


def split_at(data: Dataset, cut: float) -> tuple[Dataset, History]:
    history, early = data.history, data.history.first_time <= cut
    known = np.bincount(history.problem[early], minlength=len(data.catalogue)) > 0
    whole = history.keep(known[history.problem]).select(np.unique(history.user[early]))
    whole = replace(whole, marks=whole.marks.only(known[whole.marks.problem]))
    whole = whole.renumbered(np.cumsum(known, dtype=np.int32) - 1)
    return Dataset(narrowed(data.catalogue, known), whole.until(cut)), whole
