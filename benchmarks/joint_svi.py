"""The joint model beside the same model in NumPyro's SVI: wall time to the same accuracy.

Neither sees a label. Accuracy is the Spearman correlation of difficulty with the labels, and of skill with
contest ratings; the target is our converged figure for each, less a margin. Both start from our starting
values, and compiling is never counted. NumPyro gets dense matrices where the data are dense, its fastest
guide, steps fused by `lax.scan`, and the best of three step sizes.
"""

import time
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import pandas as pd
from jax.nn import log_sigmoid, sigmoid
from numpyro.distributions import Normal, constraints
from numpyro.infer import SVI, TraceMeanField_ELBO
from scipy.stats import spearmanr
from threadpoolctl import threadpool_limits

from ojskill.api.inputs import Reading
from ojskill.data import Dataset
from ojskill.model.joint import population, terms
from ojskill.model.joint.evidence import Layout, shows_failures
from ojskill.model.joint.inference import JointFit, Pace
from ojskill.model.joint.terms import ACTIVITY, APPETITE, CARE, DIFFICULTY, FAME, SKILL, STYLE, TASTE, TRAP
from ojskill.progress import silent

MARGIN = 0.01
CODEFORCES_USERS = 600
STEP_SIZES, STEPS_AT_ONCE, PEER_SECONDS = (0.1, 0.03, 0.01), 50, 45


def peer_model(joint: JointFit):
    evidence, count, problems = joint.users.evidence, len(joint.users.history), len(joint.problems)
    sizes = evidence.spans[:, 1] - evidence.spans[:, 0]
    span = np.repeat(np.arange(len(sizes)), sizes)
    user = np.repeat(np.arange(count), np.diff(evidence.span_start))[span]
    place = evidence.spans[span, 0] + np.arange(len(span)) - (np.cumsum(sizes) - sizes)[span]
    outcome = np.zeros(len(span), dtype=np.int8)
    outcome[np.searchsorted(user, joint.users.history.user) + evidence.touch_cell] = evidence.touch_outcome
    visits = np.setdiff1d(np.arange(len(sizes)), evidence.span_start[:-1])
    dense, failures = len(span) == count * problems, shows_failures(joint.users.history)
    owner = np.repeat(np.arange(2 * count), np.diff(evidence.trial_start))

    def model():
        mean = numpyro.param("mean", jnp.array([0.0, -1.0, 0.0]))
        ceilings = population._USER_CEILING * 1.001, population._PROBLEM_CEILING[:STYLE]
        user_scale = numpyro.param(
            "user_scale", joint.users.population.scale * 0.95, constraint=constraints.interval(0, ceilings[0])
        )
        problem_scale = numpyro.param(
            "problem_scale", joint.population.scale[:STYLE], constraint=constraints.interval(0, ceilings[1])
        )
        coefficients = numpyro.param("coefficients", jnp.array(population.COEFFICIENT_GUESS))
        centre = jnp.zeros(terms.USER_TERMS).at[SKILL].set(mean[0]).at[ACTIVITY].set(mean[1])
        x = numpyro.sample("users", Normal(centre, user_scale).expand((count, terms.USER_TERMS)).to_event(2))
        problem_scale = jnp.append(problem_scale, jnp.ones(terms.TASTES))
        y = numpyro.sample("problems", Normal(0, problem_scale).expand((problems, terms.PROBLEM_TERMS)).to_event(2))
        x = x.at[:, ACTIVITY].add(mean[2] * (x[:, SKILL] - mean[0]))

        u, p = (x[:, None], y) if dense else (x[user], y[place])
        liking = x[:, TASTE:] @ y[:, STYLE:].T if dense else (u[:, TASTE:] * p[:, STYLE:]).sum(axis=1)
        gap = u[..., SKILL] - p[..., DIFFICULTY]
        ease = (gap + jnp.sqrt(gap**2 + 4)) / 2
        t, c = sigmoid(u[..., ACTIVITY] + p[..., FAME] - u[..., APPETITE] * ease + liking).ravel(), sigmoid(gap).ravel()
        shown = coefficients[terms.SHOWN]
        unsolved = t * (1 - c) * sigmoid(shown[0] + shown[1] * gap.ravel()) if failures else 0
        blank = 1 - t * c - unsolved
        cells = jnp.where(outcome == terms.SOLVED, t * c, jnp.where(outcome == terms.UNSOLVED, unsolved, blank))
        total = jnp.log(cells + 1e-6).sum()
        if len(visits):
            none = jax.ops.segment_sum(jnp.log(blank + 1e-6), span, len(sizes), indices_are_sorted=True)[visits]
            total -= jnp.log1p(-(1 - terms.VISIT_FLOOR) * jnp.exp(none)).sum()
        if len(owner):
            u, p, row = x[owner // 2, :ACTIVITY], y[evidence.trial_problem, :FAME], coefficients[owner % 2]
            logit = row[:, 0] + row[:, 1] * u[:, SKILL] - row[:, 2] * p[:, DIFFICULTY] - row[:, 3] * evidence.trial_lag
            logit += (owner % 2 == terms.FIRST_TRY) * (u[:, CARE] - p[:, TRAP])
            total += log_sigmoid((2 * evidence.trial_success - 1) * logit).sum()
        numpyro.factor("log", total)

    def guide():
        for name, start in (("users", joint.users.blocks.mean), ("problems", joint.problems.mean)):
            sd = numpyro.param(f"{name}_sd", jnp.full(start.shape, 0.1), constraint=constraints.softplus_positive)
            numpyro.sample(name, Normal(numpyro.param(f"{name}_mean", jnp.array(start)), sd).to_event(2))

    return model, guide


def peer_path(joint: JointFit, step_size: float, limit: float):
    """Yield the time so far, the difficulties and the skills."""
    svi = SVI(*peer_model(joint), numpyro.optim.Adam(step_size), TraceMeanField_ELBO())
    state, seconds = svi.init(jax.random.key(0)), 0.0
    advance = jax.jit(lambda state: jax.lax.scan(lambda state, _: svi.update(state), state, length=STEPS_AT_ONCE)[0])
    advance = advance.lower(state).compile()
    while seconds < limit:
        began = time.perf_counter()
        state = jax.block_until_ready(advance(state))
        seconds += time.perf_counter() - began
        values = svi.get_params(state)
        yield seconds, np.array(values["problems_mean"][:, DIFFICULTY]), np.array(values["users_mean"][:, SKILL])


def our_path(joint: JointFit):
    seconds = 0.0
    for iteration in range(1, 1000):
        began = time.perf_counter()
        joint.step(Pace(iteration))
        seconds += time.perf_counter() - began
        yield seconds, joint.problems.mean[:, DIFFICULTY], joint.users.blocks.mean[:, SKILL]


def compare(name: str, data: Dataset, ratings: pd.DataFrame):
    layout, history = Layout.of(data), data.history
    label = np.where(history.solver_counts(len(data.catalogue)) >= 5, data.catalogue.label, np.nan)[layout.order]
    rating = ratings.set_index("user").rating.reindex([user.lower() for user in history.users]).to_numpy(float)

    def start() -> JointFit:
        return JointFit(history, layout, np.full(len(label), np.nan), 0)

    def accuracy(difficulty, skill):
        return np.array(
            [spearmanr(*pair, nan_policy="omit").statistic for pair in ((difficulty, label), (skill, rating))]
        )

    def arrival(path):
        """The first point that meets the target, or else the last."""
        for point in path:
            if reached := (accuracy(*point[1:]) >= target).all():
                break
        return not reached, point

    with threadpool_limits(1):
        start().step(Pace(1))
        ours, began = start(), time.perf_counter()
        ours.run(lambda _: None)
        whole = time.perf_counter() - began
        final = ours.problems.mean[:, DIFFICULTY], ours.users.blocks.mean[:, SKILL]
        target = accuracy(*final) - MARGIN
        _, (our_seconds, *_) = arrival(our_path(start()))
    yield f"{name}, target (difficulty, skill)", f"{target.round(3)}"
    yield f"{name}, ours", f"{our_seconds:.2f} s to the target, {whole:.1f} s to convergence"

    best = PEER_SECONDS
    for step_size in STEP_SIZES:
        missed, (seconds, *estimates) = arrival(peer_path(start(), step_size, best))
        best = min(best, seconds)
        agreement = [spearmanr(mine, theirs).statistic.round(3) for mine, theirs in zip(final, estimates, strict=True)]
        yield (
            f"{name}, NumPyro at step size {step_size}",
            f"{'stopped' if missed else 'on target'} after {seconds:.1f} s at {accuracy(*estimates).round(3)}; "
            f"Spearman with our fit {np.array(agreement)}",
        )
    yield f"{name}, ratio", f"{'over ' * (best == PEER_SECONDS)}{best / our_seconds:.0f} times"


def run(data: Path):
    aoj, codeforces = data / "aoj-2017", data / "codeforces-2019"
    yield from compare(
        "aoj-2017", Reading().dataset(aoj / "named.csv", silent), pd.read_csv(aoj / "contest-ratings.csv")
    )
    whole = Reading(problems=codeforces / "problems.csv").dataset(codeforces / "submissions.csv.gz", silent)
    sample = np.sort(np.random.default_rng(0).choice(len(whole.history), CODEFORCES_USERS, replace=False))
    ratings = pd.read_csv(codeforces / "contest-ratings.csv", dtype={"user": str})
    yield from compare(
        f"codeforces, {CODEFORCES_USERS} users", Dataset(whole.catalogue, whole.history.select(sample)), ratings
    )
