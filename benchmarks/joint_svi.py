"""The joint model's fit beside NumPyro's SVI, on the same density, observations and starting values, without labels.

Two wall times are taken from each run, by the same rules for both sides:

- Quality: from when the Spearman of difficulty with the labels stays within `MARGIN` of that of our finished fit.
- Convergence: when the standardised difficulties have moved by under `STILL`, root mean square, since half that time.
  Our own rule counts rounds, which SVI does not have. A side may go on past its own rule to meet this one.

NumPyro runs the very functions of `model.py` on JAX, in float32 as we do. It gets dense matrices where the observations
fill enough of one, a mean-field guide, steps fused by `lax.scan`, means averaged over those steps, and the best of
three decaying step sizes in a trial. Neither that trial, nor compiling, nor building the observations is counted.
Both may use every core. A run that reaches `CAP` gives only a bound, and so does a median that depends on it.

The default is AOJ's 1,000 users of 2017. `joint_svi:codeforces` is a random 200 users of codeforces-2019.
"""

import runpy
import time
from collections.abc import Iterator
from copy import deepcopy
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
from numpyro.distributions import Normal, constraints
from numpyro.infer import SVI, TraceMeanField_ELBO
from scipy.stats import spearmanr, zscore
from threadpoolctl import threadpool_limits

from ojskill.api.inputs import FitFiles
from ojskill.common.progress import silent
from ojskill.data import Dataset
from ojskill.model import normal
from ojskill.model.joint import model, neighbours, start
from ojskill.model.joint.fitting import starting_facets
from ojskill.model.joint.inference import DIFFICULTY, SKILL, Approximation
from ojskill.model.joint.layout import Layout
from ojskill.model.joint.likelihood import NAMES, PROBLEMS, SHARED, USERS, Likelihood
from ojskill.model.joint.observations import observe
from ojskill.model.joint.priors import SHARED_MEANS, SHARED_SDS
from ojskill.model.joint.terms import PROBLEM_TERMS, USER_TERMS

PARTS = ("aoj", "codeforces")
CODEFORCES_USERS = 200
SEEDS, MARGIN, STILL = 5, 0.01, 0.03
CAP, TRIAL = 40.0, 3.0  # seconds
STEP_SIZES, HALVED_AFTER, STEPS_AT_ONCE = (1.0, 0.3, 0.1), 200, 20
DENSE_FROM = 0.2  # the share of a matrix; XLA's scatter costs several times as much as a cell's arithmetic

Steps = Iterator[np.ndarray]  # the difficulties, after each piece of work


class Task(NamedTuple):
    observed: list[model.Observations]
    users: np.ndarray  # starting values, as (block, term)
    problems: np.ndarray
    facets: list  # as our fit starts them
    label: np.ndarray  # NaN where a problem is not scored

    @classmethod
    def of(cls, data: Dataset) -> "Task":
        history, catalogue = data.history, data.catalogue
        layout, near = neighbours.find(Layout.of(data), history)
        rough = start.rough_difficulty(history, layout)
        observed = observe(history, layout, near, catalogue.logged_from)
        label = np.where(history.solver_counts(len(catalogue)) >= 5, catalogue.label, np.nan)
        facets = starting_facets(history, rough, model.prior_difficulty(observed[0], layout.standalone))
        return cls(observed, facets[USERS].mean, facets[PROBLEMS].mean, facets, label)

    def quality(self, difficulty: np.ndarray) -> float:
        scored = ~np.isnan(self.label)
        return spearmanr(difficulty[scored], self.label[scored]).statistic


def our_fit(task: Task, seed: int) -> Approximation:
    rng, size = np.random.default_rng(seed), len(task.problems)
    no_labels = normal.Normal(np.zeros(size), np.full(size, np.inf))
    return Approximation(Likelihood.of(task.observed, rng), deepcopy(task.facets), rng, no_labels)


def our_steps(fit: Approximation) -> Steps:
    """The rounds of `Approximation.run`, without its rule for stopping."""
    for done in count():
        fit.update_covariances(done)
        fit.update_means()
        yield fit.difficulty.mean


def kinds_on_jax() -> dict:
    """For each kind of observation, the same probabilities from a second copy of `model.py` that computes in JAX."""
    copy = runpy.run_path(model.__file__)
    copy["solved"].__globals__.update(np=jnp, logistic=lambda logit: jax.nn.sigmoid(jnp.clip(logit, -25, 25)))
    return {getattr(model, kind): copy[kind] for kind in ("CELL", "CELL_WITHOUT_FAILURES", "FIRST_TRY", "IN_CONTEST")}


def peer_likelihood(task: Task):
    """A function of the users' terms and the problems', as (term, block), and of the shared ones."""
    shape, on_jax, pieces = (len(task.users), len(task.problems)), kinds_on_jax(), []
    for kind in task.observed:
        outcomes, cell = on_jax[kind.outcomes], np.ravel_multi_index((kind.user, kind.problem), shape)

        def matrix(values, cell=cell):
            return np.bincount(cell, values, np.prod(shape)).reshape(shape).astype(np.float32)

        if len(np.unique(cell)) == len(cell) >= DENSE_FROM * np.prod(shape):
            covariates = {name: matrix(values) for name, values in kind.covariates.items()}
            pieces.append((outcomes, matrix(kind.outcome), np.s_[:, None], np.s_[:], matrix(kind.weight), covariates))
            continue
        for outcome, probability in enumerate(outcomes):
            rows = kind.outcome == outcome
            covariates = {name: values[rows] for name, values in kind.covariates.items()}
            pieces.append(((probability,), None, kind.user[rows], kind.problem[rows], kind.weight[rows], covariates))

    def log_likelihood(users, problems, shared):
        total = 0.0
        for outcomes, outcome, user, problem, weight, covariates in pieces:
            x = SimpleNamespace(
                **{name: term[user] for name, term in zip(NAMES[USERS], users, strict=True)},
                **{name: term[problem] for name, term in zip(NAMES[PROBLEMS], problems, strict=True)},
                **dict(zip(NAMES[SHARED], shared, strict=True)),
                **covariates,
            )
            probability = outcomes[0](x)
            for number, other in enumerate(outcomes[1:], 1):
                probability = jnp.where(outcome == number, other(x), probability)
            total += jnp.sum(weight * jnp.log(probability))
        return total

    return log_likelihood


def peer_model(task: Task):
    """`model.log_density`. As in our fit, the populations and the shared terms enter as points."""
    log_likelihood = peer_likelihood(task)

    def population(terms):
        guess = jnp.array([term.guess for term in terms])
        families = {term.family or term.name: term.guess for term in terms if term.learned}
        sds = {name: numpyro.param(f"{name}_sd", sd, constraint=constraints.positive) for name, sd in families.items()}
        sd = jnp.array([sds.get(term.family or term.name, term.guess) for term in terms])
        ratio = (sd / guess) ** 2
        numpyro.factor(f"{terms[0].name}_guesses", -model.GUESS_WEIGHT * jnp.sum(ratio + 1 / ratio) / 2)
        return sd[:, None]

    def density():
        user_sd, problem_sd = population(USER_TERMS), population(PROBLEM_TERMS)
        mean_skill = numpyro.param("mean_skill", task.users[:, SKILL].mean())
        numpyro.factor("mean_skill_prior", -((mean_skill / user_sd[SKILL, 0]) ** 2) / 2)
        shared = numpyro.param("shared", jnp.array(SHARED_MEANS))
        numpyro.factor("shared_prior", Normal(SHARED_MEANS, SHARED_SDS).log_prob(shared).sum())
        centre = jnp.zeros_like(user_sd).at[SKILL].set(mean_skill)
        users = numpyro.sample("users", Normal(centre, user_sd).expand(task.users.T.shape).to_event(2))
        problems = numpyro.sample("problems", Normal(task.facets[PROBLEMS].prior.centre.T, problem_sd).to_event(2))
        numpyro.factor("log", log_likelihood(users, problems, shared))

    def guide():
        for name, first in (("users", task.users.T), ("problems", task.problems.T)):
            sd = numpyro.param(f"{name}_spread", jnp.full(first.shape, 0.3), constraint=constraints.softplus_positive)
            numpyro.sample(name, Normal(numpyro.param(f"{name}_mean", jnp.array(first)), sd).to_event(2))

    return density, guide


def compiled_peer(task: Task):
    """A function from a step size and a seed to NumPyro's steps."""
    density, guide = peer_model(task)

    def svi(step_size):
        optimiser = numpyro.optim.Adam(lambda step: step_size / (1 + step / HALVED_AFTER))
        made = SVI(density, guide, optimiser, TraceMeanField_ELBO())
        return made, made.init(jax.random.key(0))

    def advance(state, step_size):
        made = svi(step_size)[0]

        def step(state, _):
            state = made.update(state)[0]
            return state, made.get_params(state)["problems_mean"][DIFFICULTY]

        state, difficulties = jax.lax.scan(step, state, length=STEPS_AT_ONCE)
        return state, difficulties.mean(axis=0)

    # Without weak types, the state that comes out is of the very types that were compiled for.
    first = jax.jit(lambda: svi(0.0)[1])()
    first = first._replace(optim_state=jax.tree.map(lambda part: jnp.array(np.asarray(part)), first.optim_state))
    compiled = jax.jit(advance).lower(first, jnp.float32(0)).compile()

    def steps(step_size: float, state) -> Steps:
        while True:
            state, difficulty = compiled(state, np.float32(step_size))
            yield np.asarray(difficulty)

    return lambda step_size, seed: steps(step_size, first._replace(rng_key=jax.random.key(seed)))


class Bounds(NamedTuple):
    """Of a time or a ratio. They are equal unless a run was capped."""

    low: float
    high: float

    def __str__(self) -> str:
        if self.low == self.high:
            return f"{self.low:.2f}"
        if self.high == np.inf:
            return f"over {self.low:.2f}" if self.low else "unknown"
        return f"{self.low:.2f} to {self.high:.2f}" if self.low else f"under {self.high:.2f}"


class Result(NamedTuple):
    to_quality: Bounds
    to_convergence: Bounds
    difficulty: np.ndarray


def follow(task: Task, steps: Steps, target: float, cap: float) -> Result:
    """Until the run has converged and is on target, or is capped."""
    times, path = [0.0], [zscore(task.problems[:, DIFFICULTY])]
    arrived = converged = None
    while True:
        began = time.perf_counter()
        difficulty = next(steps)
        times.append(now := times[-1] + time.perf_counter() - began)
        path.append(zscore(difficulty))
        arrived = (arrived or now) if task.quality(difficulty) >= target else None
        halfway = path[np.searchsorted(times, now / 2, side="right") - 1]
        if not converged and np.sqrt(np.mean((path[-1] - halfway) ** 2)) < STILL:
            converged = now
        if (arrived and converged) or now >= cap:
            break
    return Result(*(Bounds(moment or now, moment or np.inf) for moment in (arrived, converged)), difficulty)


def median(bounds: list[Bounds]) -> Bounds:
    return Bounds(*np.median(bounds, axis=0))


def compare(name: str, data: Dataset):
    task = Task.of(data)
    # The target and the step size come from a seed that is not among those timed.
    finished, began = our_fit(task, SEEDS), time.perf_counter()
    finished.run(lambda _: None)
    yield f"{name}, our fit by its own rule", f"{time.perf_counter() - began:.1f} s"
    target, at_start = task.quality(finished.difficulty.mean) - MARGIN, task.quality(task.problems[:, DIFFICULTY])
    observations = sum(len(kind.user) for kind in task.observed)
    yield f"{name}, {observations:,} observations, Spearman", f"{at_start:.3f} at the start, target {target:.3f}"

    peer, trials = compiled_peer(task), {}
    for step_size in STEP_SIZES:
        trial = follow(task, peer(step_size, SEEDS), target, TRIAL)
        trials[step_size] = trial.to_quality.high, -np.nan_to_num(quality := task.quality(trial.difficulty))
        yield f"{name}, trial of step size {step_size}", f"quality after {trial.to_quality} s; ends at {quality:.3f}"
    step_size = min(trials, key=trials.get)

    pairs = []
    for seed in range(SEEDS):
        ours = follow(task, our_steps(our_fit(task, seed)), target, CAP)
        theirs = follow(task, peer(step_size, seed), target, CAP)
        pairs.append((ours, theirs))
        for who, (to_quality, to_convergence, difficulty) in (("ojskill", ours), (f"NumPyro at {step_size}", theirs)):
            yield (
                f"{name}, seed {seed}, {who}",
                f"quality {to_quality} s, convergence {to_convergence} s; ends at {task.quality(difficulty):.3f}",
            )
    agreement = np.median([spearmanr(ours.difficulty, theirs.difficulty).statistic for ours, theirs in pairs])
    yield f"{name}, Spearman between the two fits", f"{agreement:.3f}"
    for goal in ("quality", "convergence"):
        ours, theirs = ([getattr(result, f"to_{goal}") for result in side] for side in zip(*pairs, strict=True))
        ratios = [Bounds(b.low / a.high, b.high / a.low) for a, b in zip(ours, theirs, strict=True)]
        yield (
            f"{name}, to {goal}, medians of {SEEDS} seeds",
            f"ojskill {median(ours)} s, NumPyro {median(theirs)} s; NumPyro's time over ours {median(ratios)}",
        )


def dataset(data: Path, part: str) -> Dataset:
    if part == "aoj":
        return FitFiles().dataset(data / "aoj-2017/named.csv", silent)
    source = data / "codeforces-2019"
    whole = FitFiles(problems=source / "problems.csv").dataset(source / "submissions.csv.gz", silent)
    sample = np.sort(np.random.default_rng(0).choice(len(whole.history), CODEFORCES_USERS, replace=False))
    return Dataset(whole.catalogue, whole.history.select(sample))


def run(data: Path, *parts: str):
    names = {"aoj": "aoj-2017", "codeforces": f"codeforces-2019, {CODEFORCES_USERS} users"}
    with threadpool_limits(1):  # as in a real fit, whose own threads take the cores
        for part in parts or PARTS[:1]:
            yield from compare(names[part], dataset(data, part))
