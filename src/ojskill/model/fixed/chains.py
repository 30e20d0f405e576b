"""Four Markov chains on one posterior, advanced together in short batches."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.special import log_expit

from ojskill.common.progress import Progress, silent
from ojskill.data import Floats
from ojskill.model.diagnostics import r_hat
from ojskill.model.fixed.kernels import OUTPUT, ROWS, SKILL, TRY_LOGIT, Target, advance
from ojskill.model.fixed.proposals import Draws, fit_proposals
from ojskill.model.fixed.specification import (
    LOCATION,
    SCALE,
    STEEPNESS,
    Counts,
    Family,
    Model,
    Priors,
    centre_and_spread,
)
from ojskill.model.parallel import in_parallel

CHAINS = 4
WALK_EVERY = 8

_WARM_UP_THINS = np.repeat(np.arange(2, 10), 2).tolist()
_BATCH_WORK = 10**7  # about a tenth of a second, after which Ctrl-C is noticed


def sweep_work(counts: Counts) -> int:
    """The cost of a sweep, in likelihood terms; the constants stand for all else per user and per sweep."""
    return (len(counts.labels) + 8) * (len(counts.solved.T) + 8) + 200


class Chains:
    """The sampler. It measures skill in standard deviations of the labels, so that it behaves alike on any judge."""

    def __init__(self, counts: Counts, model: Model, priors: Priors, seed: int) -> None:
        self._centre, self._spread = centre_and_spread(counts)
        table = np.array(priors.shared, dtype=float)
        table[LOCATION, 1] -= self._centre
        for which, unit in ((LOCATION, self._spread), (SCALE, self._spread), (STEEPNESS, 1 / self._spread)):
            table[which, 1] /= unit
            if which == LOCATION or table[which, 0] == Family.CAUCHY:
                table[which, 2] /= unit
        labels = (counts.labels - self._centre) / self._spread
        self.target = Target(labels, *counts[1:], table, model == "normal", priors.normal_skills)
        self._batch = max(1, _BATCH_WORK // sweep_work(counts))

        rng = np.random.Generator(np.random.SFC64(seed))  # NumPy's quickest generator
        guesses = _guesses(self.target, rng)
        self._rngs = rng.spawn(CHAINS)
        self._shared = guesses.shared[:, 0].copy()
        self._users = np.zeros((CHAINS, ROWS, counts.solved.shape[1]))
        self._users[:, SKILL], self._users[:, TRY_LOGIT] = guesses.skill[:, 0], guesses.try_logit[:, 0]
        self.adapt(guesses)

    def adapt(self, draws: Draws) -> None:
        """Fit the proposals to these draws. Each chain stays where it is, in the new coordinates."""
        self._proposals = fit_proposals(self.target, draws)
        exchanged = self._proposals.exchange_rate * log_expit(self._users[:, TRY_LOGIT])
        self._users[:, OUTPUT] = self._users[:, SKILL] + exchanged

    def run(
        self,
        length: int,
        thin: int,
        report: Callable[[float], None] = lambda share: None,
        *,
        walk_every: int = WALK_EVERY,
    ) -> Draws:
        """Go on for `length` draws a chain, `thin` sweeps apart, and report the share done.

        One sweep in `walk_every` takes random steps, which depend little on the fitted proposals.
        """
        shared = np.empty((CHAINS, length, self._shared.shape[1]))
        users = np.empty((2, CHAINS, length, self._users.shape[2]), dtype=np.float32)

        def run_batch(sweeps: tuple[int, int], chain: int) -> None:
            state = self._shared[chain], self._users[chain], self._rngs[chain]
            advance(
                self.target,
                self._proposals,
                *state,
                sweeps,
                thin,
                walk_every,
                shared[chain],
                *users[:, chain],
            )

        run_batch((0, 0), 0)  # compiles in this thread, where Ctrl-C can stop it
        for first in range(0, length * thin, self._batch):
            last = min(first + self._batch, length * thin)
            list(in_parallel(partial(run_batch, (first, last)), range(CHAINS)))
            report(last / (length * thin))
        return Draws(shared, *users)

    def warm_up(self, progress: Progress = silent) -> None:
        """Run short rounds until the chains agree, and then two longer ones that fit the proposals closely."""

        def report(share: float) -> None:
            progress("Warming up", None)

        for thin in _WARM_UP_THINS:
            draws = self.run(32, thin, report, walk_every=2)
            self.adapt(draws)
            if np.nanmax(r_hat(draws.shared[..., self.target.priors[:, 0] != Family.FIXED])) < 1.2:
                break
        for length in (128, 256):
            self.adapt(self.run(length, 3, report, walk_every=4))

    def shared_in_points(self, draws: Draws) -> Floats:
        """Convert the shared parameters from the sampler's scale to label points, as (chain, draw, parameter)."""
        values = draws.shared.copy()
        positive = np.arange(values.shape[2]) != LOCATION
        values[..., positive] = np.exp(values[..., positive])
        values *= [1, 1, self._spread, self._spread, 1 / self._spread]
        values[..., LOCATION] += self._centre
        return values

    def skill_in_points(self, draws: Draws) -> Floats:
        return self._centre + self._spread * draws.skill


def _guesses(target: Target, rng: np.random.Generator) -> Draws:
    """Widely scattered values, from which the chains start and the first proposals are fitted."""
    family, centre, width = target.priors.T
    size, users = (CHAINS, 64), target.solved.shape[1]
    typical = np.log(np.where(centre > 0, centre, np.where(width > 0, width, 1)))
    typical[LOCATION] = centre[LOCATION]
    mean_solved = (target.labels[:, None] * target.solved).sum(axis=0) / (target.solved.sum(axis=0) + 1)
    return Draws(
        shared=typical + (family != Family.FIXED) * rng.normal(0, 0.5, (*size, len(typical))),
        skill=rng.normal(mean_solved, 1, (*size, users)),
        try_logit=rng.normal(0, 2, (*size, users)),
    )
