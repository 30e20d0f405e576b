"""Cross-validate the AtCoder bank's uptake weights: `python -m benchmarks.take_up SUBMISSIONS`.

Every 61 days, each active user gets ten picks, by weights that were learned from the users of the other folds. The
figure is the share of picks that they solved within 30 days.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

import numpy as np

from ojskill import banks
from ojskill.assemble import assemble
from ojskill.common.constants import DAY
from ojskill.data import Dataset, History, Ints
from ojskill.fits.fitted import Fitted
from ojskill.recommend import Candidates, Request, choose
from ojskill.tables import read_solves

FOLDS = 5
CUTS = range(1_591_142_400, 1_780_000_000, 61 * DAY)  # from June 2020
LEVELS = {"any": None, "moderate": 0.5}


def precisions(bank: Fitted, history: History) -> Iterator[tuple[str, float]]:
    """Yield the level and the precision of each list. A user needs 30 solves before a cut, and 5 soon after it."""
    for cut in CUTS:
        out = bank.offered & ~(bank.catalogue.released >= cut)
        past, soon = history.until(cut - 1), (history.solve_time >= cut) & (history.solve_time < cut + 30 * DAY)
        later = history.keep(soon & out[history.problem])
        active = (past.solved_counts() >= 30) & (later.solved_counts() >= 5) & (past.last_time > cut - 30 * DAY)
        if not active.any():
            continue
        past, later = past.select(np.flatnonzero(active)), later.select(np.flatnonzero(active))
        data, posterior = Dataset(bank.catalogue, past), bank.posterior.score(past)
        candidates = Candidates(data, posterior, bank.uptake, bank.solvers, out, cut - 1)
        for user in range(len(past)):
            for level, chance in LEVELS.items():
                picks = choose(candidates, np.array([user]), Request(chance=chance, seed=cut // DAY)).problems
                yield level, np.isin(picks, later.problem[later.entries(user)]).sum() / 10


def main(path: str) -> None:
    bank = banks.load("atcoder")
    history = assemble([read_solves(path)], known=bank.catalogue).history
    fold: Ints = np.arange(len(history)) % FOLDS
    found = defaultdict(list)
    for hidden in range(FOLDS):
        others = Dataset(bank.catalogue, history.select(np.flatnonzero(fold != hidden)))
        taught = replace(bank, uptake=bank.uptake.reweighted(others, bank.difficulty))
        for level, precision in precisions(taught, history.select(np.flatnonzero(fold == hidden))):
            found[level].append(precision)
    for level, values in found.items():
        print(f"{level}: precision {fmean(values):.3f} on {len(values)} lists")


if __name__ == "__main__":
    main(sys.argv[1])
