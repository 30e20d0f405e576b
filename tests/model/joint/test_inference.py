"""The fit against exact MCMC, against simulated truth, and on real data."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import spearmanr
from threadpoolctl import threadpool_limits

import ojskill
from ojskill.api.inputs import FitFiles
from ojskill.common.progress import silent
from ojskill.errors import ConvergenceError
from ojskill.fits.fitting import fit_posterior
from ojskill.model.composed.fitting import refit
from ojskill.model.composed.simulation import simulate
from ojskill.model.joint import fitting, inference, model
from ojskill.model.joint.convergence import TOLERANCE
from ojskill.model.joint.likelihood import NAMES, PROBLEMS, USERS
from ojskill.model.joint.response import linear_response
from tests.model.joint import oracle
from tests.model.joint.judges import INTERVAL, bare, covered, described, named, observed_in, solve_table, widths


def fit(data):
    return fit_posterior(data, model="joint")


def calibration_of(data):
    """Fit the problems alone, without the tracker."""
    with threadpool_limits(1):
        return fitting.fit(data).calibration


def ranked_difficulty(data):
    """Only the order is asked for, so no time goes on the widths of the intervals."""
    with patch.object(fitting, "linear_response", return_value=(1.0, 0.0)):
        return calibration_of(data).difficulty.mean


def hamiltonian_draws(data, facets, count, rng):
    """Of the difficulties, with every term free and the populations as fitted.

    The oracle's gradient and the fitted blocks only propose. `model.log_density` accepts, so the chain is exact for it.
    """
    observed, near = observed_in(data)
    rows, unlabelled = oracle.columns(oracle.observations(data, near)), np.full(len(data.catalogue), np.nan)
    priors, edges = [facet.current_prior for facet in facets], np.cumsum([facet.mean.size for facet in facets])

    sds = dict(
        zip(NAMES[USERS] + NAMES[PROBLEMS], np.append(*(np.diag(p.precision) for p in priors[:2])) ** -0.5, strict=True)
    )
    means = {"skill": priors[USERS].mean[inference.SKILL], "difficulty": priors[PROBLEMS].mean[:, inference.DIFFICULTY]}

    def placed(z):
        return [facet.moved_by(part) for facet, part in zip(facets, np.split(z, edges[:-1]), strict=True)]

    def density(z):
        return model.log_density(observed, named(placed(z)), sds, means, unlabelled, 1.0)

    def force(z):
        values, parts = placed(z), []
        slopes = oracle.slopes(rows, named(values))
        for names, facet, value, prior in zip(NAMES, facets, values, priors, strict=True):
            slope = np.column_stack([slopes[name] for name in names]) + (prior.mean - value) @ prior.precision
            parts.append(np.einsum("ikm,ik->im", facet.factor, slope))
        return np.concatenate(parts, axis=None)

    z, draws, accepted = rng.normal(size=edges[-1]), [], 0
    for _ in range(count):
        momentum, step = rng.normal(size=len(z)), rng.uniform(0.12, 0.24)
        moved, speed = z, momentum
        for _ in range(12):
            halfway = moved + step / 2 * speed
            speed = speed + step * force(halfway)
            moved = halfway + step / 2 * speed
        if np.log(rng.random()) < density(moved) - density(z) + (momentum @ momentum - speed @ speed) / 2:
            z, accepted = moved, accepted + 1
        draws.append(placed(z)[PROBLEMS][:, inference.DIFFICULTY])
    assert accepted > count / 2, "too slow a chain to expose a bias"
    return np.array(draws[count // 10 :])


def test_difficulties_and_their_intervals_match_exact_mcmc(monkeypatch):
    data, fits = simulate(users=60, problems=36, seed=1, settings={"label_share": 0, "open_share": 0.7}).data, []
    monkeypatch.setattr(fitting, "linear_response", lambda fitted: fits.append(fitted) or linear_response(fitted))
    posterior = fit(data)
    draws = hamiltonian_draws(data, fits[0].facets, 900, np.random.default_rng(0))
    # Without labels, points are measured from the mean difficulty.
    exact = 1500 + 400 / np.log(10) * (draws - draws.mean(axis=1, keepdims=True))
    found, sd = posterior.difficulty(INTERVAL), exact.std(axis=0)
    error, ratio = (found[:, 1] - exact.mean(axis=0)) / sd, widths(found) / (3.92 * sd)
    assert np.sqrt(np.mean(error**2)) < 0.25
    assert 0.9 < np.median(ratio) < 1.1  # coverage of 92% to 97%
    # One factor widens all, so a problem whose difficulty trades off against its fame is left too narrow.
    assert 0.7 < ratio.min() < ratio.max() < 1.3


@pytest.mark.parametrize("log", ["full", "bare"])
def test_difficulty_intervals_hold_the_simulated_truth(log):
    held = []
    for seed in range(4):
        shares = {"contest_share": 0} if log == "bare" else {}
        judge = simulate(users=150, problems=120, seed=seed, settings=shares)
        data = (
            judge.data if log == "full" else described(bare(solve_table(judge.data)), label=judge.data.catalogue.label)
        )
        found = calibration_of(data)
        held.append(covered(found.quantiles(found.difficulty, INTERVAL), judge.difficulty))
    assert 0.92 < np.mean(held) < 0.98


def test_a_large_judge_is_fitted_on_a_sample_and_all_its_users_are_rated(monkeypatch):
    monkeypatch.setattr(fitting, "_FEWEST_ENTRIES", 0)
    judge = simulate(users=1000, problems=120, seed=2, settings={})
    entries, (sample, share) = np.diff(judge.data.history.start), fitting.sample_of(judge.data.history, 120)
    assert len(sample) < 600
    assert entries[sample].sum() == pytest.approx(80 * 120, rel=0.02)
    assert np.sum(1 / share) == pytest.approx(np.count_nonzero(entries), rel=0.05)
    posterior = fit(judge.data)
    assert np.corrcoef(posterior.difficulty(INTERVAL)[:, 1], judge.difficulty)[0, 1] > 0.95
    # Intervals allow for help that a log hides. Nobody here has any, so they hold the truth more often than 95%.
    assert 0.9 < covered(posterior.skill(INTERVAL), judge.skill).mean() < 0.998


def a_class(rng, users=30, problems=25):
    skill, difficulty = rng.normal(0, 1.5, users), rng.normal(0, 1.5, problems)
    return skill, difficulty, rng.random((users, problems)) < 0.9 * expit(skill[:, None] - difficulty)


@pytest.mark.parametrize("seed", range(2))
def test_two_equal_classes_that_share_no_problem_land_on_one_scale_with_wider_intervals(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    skill, difficulty, first = a_class(rng)
    second = rng.random(first.shape) < 0.9 * expit(skill[:, None] - difficulty)
    data = bare(np.block([[first, first & False], [first & False, second]]))
    posterior = fit(data)
    skills, difficulties = posterior.skill(INTERVAL), posterior.difficulty(INTERVAL)
    for level in (skills, difficulties):
        assert abs(np.diff(level[:, 1].reshape(2, -1).mean(axis=1))[0]) < 100
    by_count = spearmanr(data.history.solved_counts(), np.tile(skill, 2)).statistic
    assert spearmanr(skills[:, 1], np.tile(skill, 2)).statistic > by_count - 0.05
    # A class's level rests on 30 skills and 25 difficulties of sd 1.5. Against the mean of both, that leaves a variance
    # of 1.5^2 / 55 / 2.
    monkeypatch.setattr(fitting, "variance_between_groups", lambda history, problems, sds: np.zeros(problems))
    added = posterior.calibration.difficulty.variance - fit(data).calibration.difficulty.variance
    assert np.median(added) == pytest.approx(1.5**2 / 55 / 2, rel=0.5)


def test_the_variance_between_two_groups_is_that_of_a_shift_against_both_populations():
    solved, sds = np.zeros((10, 8), dtype=bool), {"skill": 2.0, "difficulty": 1.0}
    solved[:8, :2] = solved[8:, 2:7] = True
    precision = np.array([8 / 4 + 2, 2 / 4 + 5])
    shifts = np.random.default_rng(0).normal(size=(100_000, 2)) / np.sqrt(precision)
    expected = np.var(shifts - np.average(shifts, 1, precision)[:, None], axis=0)
    variance = fitting.variance_between_groups(bare(solved).history, 8, sds)
    assert variance == pytest.approx(np.repeat([*expected, 0], [2, 5, 1]), rel=0.02)
    solved[0, 2] = True
    assert fitting.variance_between_groups(bare(solved).history, 8, sds) == pytest.approx(0)


def test_problems_with_the_same_outcomes_get_the_same_estimate():
    solved = a_class(np.random.default_rng(0))[2]
    found = fit(bare(np.hstack([solved, solved[:, :5]]))).difficulty(INTERVAL)
    assert found[25:] == pytest.approx(found[:5], abs=1)


def test_in_a_class_that_solves_nearly_everything_a_missed_problem_is_the_hardest():
    solved = np.ones((30, 12), dtype=bool)
    solved[:5, 3] = False
    found = fit(bare(solved)).difficulty(INTERVAL)[:, 1]
    assert found.argmax() == 3
    assert np.ptp(np.delete(found, 3)) < 1


def lead_over_counting_with_short_eras(seed):
    rng, rounds = np.random.default_rng(seed), 25
    difficulty = np.tile(np.linspace(-4, 4, 6), rounds) + rng.normal(0, 0.7, 6 * rounds)
    skill, first = rng.normal(0, 2, (400, 1)), (rounds + 4) * np.sqrt(rng.random((400, 1))) - 4  # the judge grows
    era = (first <= np.arange(rounds)) & (np.arange(rounds) < first + 5)
    entered = np.repeat(era & (rng.random(era.shape) < 0.7), 6, axis=1)
    solved = entered & (rng.random(entered.shape) < expit(skill - difficulty))
    found = ranked_difficulty(bare(solved[solved.any(axis=1)]))
    return spearmanr(found, difficulty).statistic - spearmanr(-solved.sum(axis=0), difficulty).statistic


def test_where_users_each_stay_for_a_short_era_it_ties_with_counting_on_average():
    """One judge's lead has an sd of about 0.07, so the bar is two standard errors below a tie."""
    assert np.mean([lead_over_counting_with_short_eras(seed) for seed in range(8)]) > -0.05


def test_hidden_labels_of_a_real_judge_are_recovered(real_data):
    table = pd.read_csv(real_data / "aoj-2017" / "named.csv", dtype={"problem": str})
    hidden = np.arange(len(table)) % 5 > 0
    found = ojskill.fit(table.assign(difficulty=table.difficulty.mask(hidden))).problems().set_index("problem")
    found, truth = found.loc[table.problem[hidden]], table.difficulty[hidden].to_numpy()
    assert found.label.isna().all()
    ranks, by_count = (spearmanr(guess, truth).statistic for guess in (found.difficulty, -found.solvers))
    assert ranks > max(by_count, 0.95)
    assert np.abs(found.difficulty - truth).mean() < 72


@pytest.mark.parametrize(("source", "least_lead"), [("codeforces-2019", -0.02), ("atcoder-2021", 0)])
def test_on_thin_bare_logs_the_fit_beats_counting_on_average_and_is_never_far_behind(real_data, source, least_lead):
    """A tenth of Codeforces' users is a few hundred over ten years, and on some such samples the two tie."""
    log = pd.read_csv(real_data / source / "submissions.csv.gz", dtype={"problem": str})
    log = log.loc[log.verdict == "AC", ["user", "problem"]].drop_duplicates()
    log = log[log.groupby("user").user.transform("size") >= 10]
    labels = pd.read_csv(real_data / source / "problems.csv", dtype={"problem": str}).set_index("problem").label
    leads = []
    for sample in range(3):
        data = FitFiles().dataset(log[log.user % 10 == sample], silent)
        difficulty = ranked_difficulty(data)
        solvers = data.history.solver_counts(len(data.catalogue))
        label = np.where(solvers >= 5, labels.reindex(data.catalogue.ids), np.nan)
        fitted, counted = (spearmanr(guess, label, nan_policy="omit").statistic for guess in (difficulty, -solvers))
        leads.append(fitted - counted)
    assert min(leads) > least_lead
    assert np.mean(leads) > 0


@settings(max_examples=15)
@given(
    users=st.integers(1, 12),
    problems=st.integers(1, 30),
    seed=st.integers(0, 1000),
    labels=st.sampled_from([0, 0.1, 1]),
    contests=st.sampled_from([0, 0.5, 1]),
    skill=st.sampled_from([700, 1500, 4000]),
    activity=st.sampled_from([-3, 0, 8]),
    solves_alone=st.booleans(),
)
def test_any_small_judge_converges_to_ordered_finite_intervals(
    users, problems, seed, labels, contests, skill, activity, solves_alone
):
    shares = {"label_share": labels, "contest_share": contests, "skill_location": skill, "activity_mean": activity}
    data = simulate(users=users, problems=problems, seed=seed, settings=shares).data
    assume(data.history.solved.any())
    posterior = fit(described(bare(solve_table(data)), label=data.catalogue.label) if solves_alone else data)
    assert posterior.convergence.movement[-1] < TOLERANCE
    for quantiles in (posterior.skill(INTERVAL), posterior.difficulty(INTERVAL)):
        assert np.isfinite(quantiles).all()
        assert (np.diff(quantiles) > 0).all()
    assert ((posterior.try_rate() >= 0) & (posterior.try_rate() <= 1)).all()
    assert all(np.isfinite(row.values[:, :8]).all() for row in posterior.summaries(everything=False))


def test_a_log_in_which_no_cell_counts_can_be_fitted_and_built_on():
    data = described(bare(np.tri(4, dtype=bool)), contest=np.array(list("abcd"), dtype=object))
    assert not len(observed_in(data)[0][0].user)
    earlier = fit(replace(data, history=data.history.select(np.arange(3))))
    assert np.isfinite(refit(data, earlier, np.arange(4)).difficulty(INTERVAL)).all()


def test_a_fit_that_reaches_its_cap_says_why(monkeypatch):
    monkeypatch.setattr(inference, "MOST_ROUNDS", 2)
    with pytest.raises(ConvergenceError, match=r"did not converge in 2 rounds: .* still move by \d.*--seed"):
        fit(simulate(users=20, problems=20, seed=0, settings={}).data)
