"""Our sampler beside CmdStan and nutpie, on the irt model with its published priors and AOJ's users.

Each runs four chains. The figure is bulk ESS per CPU second after warm-up: of the slowest shared parameter, and of
the slowest of all, each user's skill and try rate included. Where R-hat is well above 1.01, that ESS is itself rough.
A peer's time is its whole run's, times the share of its gradients that came after warm-up. The peers start from our
draws, since their warm-up is too short to cross a long way. Compiling is never counted. It needs the `peers`
dependency group, and CMDSTAN set to CmdStan's folder.

The parts are numbers of users and peers, such as `fixed_label:200,nutpie`. Naming none of a kind runs all of that kind.
"""

import logging
import math
import os
import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

from ojskill.model.diagnostics import r_hat
from ojskill.model.fixed.chains import CHAINS, Chains
from ojskill.model.fixed.specification import PUBLISHED_PRIORS, Counts, shared_names
from ojskill.model.parallel import cores

PEER_ITERATIONS = {200: (400, 800), 1000: (200, 350)}  # users -> warm-up and kept, for each chain
PEERS = ("cmdstan", "nutpie")
PARTS = (*map(str, PEER_ITERATIONS), *PEERS)
OUR_SWEEPS = 4096
PEER_UNITS = np.array([1, 1, 1000, 1000, 1 / 1000])  # the peers count in thousands of points


def bulk_ess(draws):
    return np.asarray(array_stats.ess(draws, chain_axis=0, draw_axis=1, method="bulk"))


class Run(NamedTuple):
    shared: np.ndarray  # (chain, draw, parameter)
    own: np.ndarray  # the users' parameters, on any increasing scale, since bulk ESS goes by ranks
    seconds: float
    divergences: int | None = None  # only Hamiltonian samplers have them

    def speeds(self) -> np.ndarray:
        """Of the slowest shared parameter, and of the slowest of all."""
        shared = bulk_ess(self.shared).min()
        return np.array([shared, min(shared, bulk_ess(self.own).min())]) / self.seconds

    def health(self) -> str:
        shared = r_hat(self.shared).max()
        text = f"largest R-hat {shared:.3f} shared, {max(shared, r_hat(self.own).max()):.3f} of all"
        if self.divergences is not None:
            text += f"; {self.divergences:,} divergences"
        return f"{text}; {self.shared[..., 0].size:,} draws in {self.seconds:.1f} CPU s"


def run(data_folder: Path, *parts: str) -> Iterator[tuple[str, str]]:
    sizes = [users for users in PEER_ITERATIONS if str(users) in parts] or PEER_ITERATIONS
    peers = [peer for peer in PEERS if peer in parts] or PEERS
    table = pd.read_csv(data_folder / "aoj-2017" / "data.csv", index_col=0).groupby("difficulty")
    problems, solved = table.size(), table.sum()
    with tempfile.TemporaryDirectory() as folder:
        samplers = {
            peer: partial(sample_stan, compile_stan(Path(folder))) if peer == "cmdstan" else sample_nutpie
            for peer in peers
        }
        for users in sizes:
            columns = (problems.index, problems, solved.iloc[:, :users])
            counts = Counts(*(np.array(column, dtype=float, order="C") for column in columns))
            data, name, speeds = peer_data(counts), f"irt, {users:,} users", {}
            ours, starts = sample_ours(counts, data["guess"])
            for who in ("ojskill", *peers):
                found = samplers[who](data, starts, *PEER_ITERATIONS[users]) if who in peers else ours
                shared, of_all = speeds[who] = found.speeds()
                yield f"{name}, {who}: effective draws per CPU second", f"{shared:.4g} shared, {of_all:.4g} of all"
                yield f"{name}, {who}: health", found.health()
                if who in peers:
                    yield f"{name}, {who}: largest gap to our means", gap(ours, found)
            shared, of_all = speeds["ojskill"] / np.max([speeds[peer] for peer in peers], axis=0)
            rival = peers[0] if len(peers) == 1 else "the faster peer"
            yield f"{name}, against {rival}", f"{shared:.1f} times for the slowest shared, {of_all:.1f} for all"


def gap(first: Run, second: Run) -> str:
    """Whether two runs found the same posterior, judged by the Monte Carlo error of their means."""
    means = [run.shared.mean(axis=(0, 1)) for run in (first, second)]
    variance = sum(first.shared.var(axis=(0, 1)) / bulk_ess(run.shared) for run in (first, second))
    largest = np.max(np.abs(means[0] - means[1]) / np.sqrt(variance))
    return f"{largest:.1f} standard errors ({'the same' if largest < 4 else 'NOT the same'} posterior)"


def cpu_seconds() -> float:
    """Of this process and its finished children."""
    return sum(os.times()[:4])


def sample_ours(counts: Counts, guess: np.ndarray) -> tuple[Run, np.ndarray]:
    """Our run, and its last draws in the peers' parameters, as (chain, parameter)."""
    chains = Chains(counts, "irt", PUBLISHED_PRIORS["irt"], seed=0)
    chains.warm_up()
    start = cpu_seconds()
    draws = chains.run(OUR_SWEEPS, thin=1)
    seconds = cpu_seconds() - start
    ours = Run(chains.shared_in_points(draws), np.dstack([draws.skill, draws.try_logit]).astype(float), seconds)

    alpha, beta, location, scale, slope = (ours.shared[:, -1] / PEER_UNITS).T
    bent_location, bent_slope = np.arcsinh([(location - 0.455) / 0.025, (slope - 13.3) / 0.03])
    shared = [np.log(alpha), np.log(beta), bent_location, np.log(scale / 0.14), bent_slope]
    bent_skill = np.arcsinh((chains.skill_in_points(draws)[:, -1] / 1000 - guess) / 0.1)
    return ours, np.column_stack([*shared, bent_skill, draws.try_logit[:, -1]])


def peer_data(counts: Counts) -> dict:
    labels, solved = counts.labels / 1000, counts.solved.sum(axis=0)
    return {
        "users": len(solved),
        "levels": len(labels),
        "labels": labels,
        "problems": counts.problems,
        "unsolved": np.ascontiguousarray(counts.problems - counts.solved.T),
        "solved": solved,
        "guess": 1.5 * (labels @ counts.solved) / solved - 0.05,  # near each skill, to centre the sinh
    }


def compile_stan(folder: Path):
    import cmdstanpy

    logging.getLogger("cmdstanpy").disabled = True
    return cmdstanpy.CmdStanModel(
        stan_file=shutil.copy(Path(__file__).with_name("irt.stan"), folder),
        stanc_options={"O1": True},
        cpp_options={"STAN_NO_RANGE_CHECKS": True, "CXXFLAGS_OPTIM": "-march=native"},
    )


def sample_stan(model, data: dict, starts: np.ndarray, warm_up: int, kept: int) -> Run:
    names = "log_alpha", "log_beta", "bent_location", "log_scale", "bent_slope", "bent_skill", "try_logit"
    inits = [dict(zip(names, [*point[:5], *np.split(point[5:], 2)], strict=True)) for point in starts]
    start = cpu_seconds()
    fit = model.sample(
        data,
        chains=CHAINS,
        parallel_chains=cores(),
        iter_warmup=warm_up,
        iter_sampling=kept,
        save_warmup=True,
        inits=inits,
        seed=0,
        show_progress=False,
    )
    seconds = cpu_seconds() - start
    draws = fit.draws(inc_warmup=True).swapaxes(0, 1)
    steps = draws[..., fit.column_names.index("n_leapfrog__")]
    shared = draws[:, warm_up:, [fit.column_names.index(name) for name in shared_names("irt")]]
    own = draws[:, warm_up:, [name.startswith(("bent_skill", "try_logit")) for name in fit.column_names]]
    divergences = int(draws[:, warm_up:, fit.column_names.index("divergent__")].sum())
    return Run(shared * PEER_UNITS, own, seconds * steps[:, warm_up:].sum() / steps.sum(), divergences)


def sample_nutpie(data: dict, starts: np.ndarray, warm_up: int, kept: int) -> Run:
    import nutpie
    from nutpie.compiled_pyfunc import from_pyfunc
    from scipy.special import digamma

    size = 5 + 2 * data["users"]
    arrays = [data[name] for name in ("labels", "problems", "unsolved", "solved", "guess")]

    def log_density(point):
        alpha, beta = math.exp(point[0]), math.exp(point[1])
        return density_and_gradient(point, digamma((alpha, beta, alpha + beta)), *arrays)

    log_density(np.zeros(size))
    model = from_pyfunc(
        size,
        lambda: log_density,
        lambda *seeds: lambda point: {"shared": np.array(shared_parameters(point)), "own": point[5:].copy()},
        [np.dtype(float)] * 2,
        [(5,), (size - 5,)],
        ["shared", "own"],
        make_initial_point_fn=lambda seed: starts[seed % CHAINS].copy(),
    )
    shared_parameters(np.zeros(size))
    start = cpu_seconds()
    trace = nutpie.sample(model, tune=warm_up, draws=kept, chains=CHAINS, cores=cores(), seed=0, progress_bar=False)
    seconds = cpu_seconds() - start
    before, after = (float(trace[group]["n_steps"].sum()) for group in ("warmup_sample_stats", "sample_stats"))
    shared, own = (trace["posterior"][name].to_numpy() for name in ("shared", "own"))
    divergences = int(trace["sample_stats"]["diverging"].sum())
    return Run(shared * PEER_UNITS, own, seconds * after / (before + after), divergences)


@numba.njit
def shared_parameters(point):
    location, slope = 0.455 + 0.025 * math.sinh(point[2]), 13.3 + 0.03 * math.sinh(point[4])
    return math.exp(point[0]), math.exp(point[1]), location, 0.14 * math.exp(point[3]), slope


@numba.njit(nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "arcp", "nsz"})
def density_and_gradient(point, digammas, labels, problems, unsolved, solved, guess):
    """The model of irt.stan, with its gradient worked out by hand."""
    users = len(solved)
    alpha, beta, location, scale, slope = shared_parameters(point)
    gradient = np.empty(len(point))
    total = users * (math.lgamma(alpha + beta) - math.lgamma(alpha) - math.lgamma(beta) - math.log(scale))
    by_alpha, by_beta = users * (digammas[2] - digammas[0]), users * (digammas[2] - digammas[1])
    by_location, by_log_scale, by_slope = 0.0, -float(users), 0.0
    label_factor = np.exp(slope * labels)
    for i in range(users):
        growth, logit = math.exp(point[5 + i]), point[5 + users + i]
        sinh, cosh = (growth - 1 / growth) / 2, (growth + 1 / growth) / 2
        skill, skip = guess[i] + 0.1 * sinh, 1 / (1 + math.exp(logit))
        log_try = logit + math.log(skip)
        user_factor, by_advantage, by_skip = math.exp(-slope * skill), 0.0, 0.0
        for level in range(len(labels)):
            odds = user_factor * label_factor[level]
            total += unsolved[i, level] * math.log(skip + odds) - problems[level] * math.log(1 + odds)
            share = unsolved[i, level] / (skip + odds)
            pull = odds * (problems[level] / (1 + odds) - share)
            by_advantage += pull
            by_slope += pull * (skill - labels[level])
            by_skip += share
        z = (skill - location) / scale
        restoring = 2 * z / (1 + z * z)
        total += (solved[i] + alpha + beta) * log_try - beta * logit + math.log(cosh / (1 + z * z))
        by_alpha += log_try
        by_beta += log_try - logit
        by_location += restoring / scale
        by_log_scale += restoring * z
        gradient[5 + i] = (slope * by_advantage - restoring / scale) * 0.1 * cosh + sinh / cosh
        gradient[5 + users + i] = skip * (solved[i] + alpha + beta - (1 - skip) * by_skip) - beta
    gradient[0], gradient[1], gradient[3] = alpha * by_alpha, beta * by_beta, by_log_scale
    gradient[2] = by_location * 0.025 * math.cosh(point[2])
    gradient[4] = by_slope * 0.03 * math.cosh(point[4])
    # Each Cauchy prior has become a hyperbolic secant.
    for which, middle in enumerate((math.log(2), math.log(0.64), 0.0, 0.0, 0.0)):
        total -= math.log(math.cosh(point[which] - middle))
        gradient[which] -= math.tanh(point[which] - middle)
    return total, gradient
