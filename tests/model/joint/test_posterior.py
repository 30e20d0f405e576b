"""What a fit answers: chances, try rates, the label map and the audit."""

import numpy as np
import pytest
from scipy.special import expit, softmax

from ojskill.data import Catalogue
from ojskill.errors import InputError
from ojskill.model.composed import fitting
from ojskill.model.composed.posterior import JointPosterior
from ojskill.model.composed.simulation import simulate
from ojskill.model.joint import labels
from ojskill.model.joint.audit import CONTRADICTED, audit
from ojskill.model.joint.scale import LabelModel
from ojskill.model.posterior import numbered
from tests.model.joint.judges import INTERVAL, bare, described, widths

NODES = np.linspace(-8, 8, 401)  # of a standard normal
WEIGHTS = softmax(-(NODES**2) / 2)


@pytest.fixture(scope="module")
def judge():
    return simulate(users=150, problems=90, seed=3, settings={"label_share": 0.6})


@pytest.fixture(scope="module")
def posterior(judge):
    return fitting.fit(judge.data)


def gaps(posterior, user):
    """Skill - difficulty, as (problem, node), over the variance in both."""
    difficulty, variance = posterior.calibration.difficulty
    variance = posterior.ratings.variance[user] + posterior.calibration.shift_variance + variance
    return (posterior.ratings.mean[user] - difficulty)[:, None] + np.sqrt(variance)[:, None] * NODES


def test_the_fit_reports_an_objective_that_it_raised(posterior):
    objective = posterior.convergence.objective
    assert objective[-1] > objective[0]
    assert f"evidence lower bound of {objective[-1]:,.1f}" in posterior.notes[-1]


def test_a_newcomer_with_a_members_history_gets_that_members_answers(judge, posterior):
    for user in (0, 77, 149):
        alone = posterior.score(judge.data.history.select(np.array([user])))
        assert alone.skill(INTERVAL)[0] == pytest.approx(posterior.skill(INTERVAL)[user])
        assert alone.try_rate()[0] == pytest.approx(posterior.try_rate()[user])
        assert alone.chance(np.zeros(90, dtype=int), np.arange(90)) == pytest.approx(
            posterior.chance(np.full(90, user), np.arange(90))
        )
        assert alone.members == posterior.members


def test_the_population_is_that_of_the_tracked_skills(judge, posterior):
    rng, draws = np.random.default_rng(0), posterior.shared_draws()
    skills = posterior.scale.to_points(rng.normal(posterior.ratings.mean, posterior.ratings.variance**0.5, (400, 150)))
    for sample in (skills, posterior.population(2000)[0]):
        low, median, high = np.quantile(sample, [0.16, 0.5, 0.84])
        assert np.median(draws["skill_location"]) == pytest.approx(median, abs=5)
        assert np.median(draws["skill_scale"]) == pytest.approx((high - low) / 2, rel=0.03)
    for name, truth in {"skill_location": np.median(judge.skill), "skill_scale": judge.skill.std()}.items():
        assert abs(draws[name].mean() - truth) < 4 * draws[name].std() < 200


@pytest.mark.parametrize("try_share", [0.99, 1.0])
def test_a_file_without_a_reading_or_a_population_shows_them_in_its_tracker(posterior, try_share):
    groups = {name: group for name, group in posterior.groups().items() if name not in ("reading", "members")}
    groups["tracker_coefficients"] |= {"try_share": ((), np.array(try_share))}
    opened = JointPosterior.from_groups(groups, posterior.history)
    assert opened.calibration.reading.kept is (try_share == 1)
    assert opened.members == posterior.members


def test_mean_try_rates_follow_the_truth_and_skill_does_not_reward_them(judge, posterior):
    error = posterior.skill(INTERVAL)[:, 1] - judge.skill
    assert np.corrcoef(posterior.try_rate(), judge.try_rate)[0, 1] > 0.65
    assert abs(np.mean(posterior.try_rate() - judge.try_rate)) < 0.08
    assert abs(np.corrcoef(error, judge.try_rate)[0, 1]) < 0.35


@pytest.mark.parametrize("minutes", [30, 120])
def test_chance_is_the_mean_over_the_variance_in_skill_and_difficulty(posterior, minutes):
    c, gap = posterior.tracker.coefficients, gaps(posterior, 4)
    at_par = 0.5 * (1 + ((c.coding_minutes + c.thinking_minutes) / 120) ** c.time_slope)
    median = (c.coding_minutes + c.thinking_minutes * np.exp(-c.speed_slope * gap)) * np.exp(
        posterior.tracker.log_duration[:, None]
    )
    finds_a_way = expit(np.log(at_par / (1 - at_par)) + c.insight_slope * gap)
    in_time = 1 / (1 + (median / minutes) ** c.time_slope)
    found = posterior.chance(np.full(90, 4), np.arange(90), minutes)
    assert found == pytest.approx(finds_a_way * in_time @ WEIGHTS, abs=0.007)


def test_chance_is_one_half_at_a_users_skill(posterior):
    skill = posterior.skill(INTERVAL)[:3, 1]
    assert np.diag(posterior.chance_curve(np.arange(3), skill)) == pytest.approx(0.5, abs=0.02)
    # The curve is not symmetric, so the half is exact only without variance in the skill.
    assert [posterior.chance_above(level, np.zeros(1))[0] for level in skill] == pytest.approx([0.5] * 3, abs=1e-6)


def test_the_audit_finds_a_planted_label_and_judges_it_without_itself(judge, posterior):
    label = judge.data.catalogue.label.copy()
    planted, sound = np.nanargmin(np.abs(label - 1300)), audit(posterior.calibration, label, posterior.tracker.met)
    assert abs(sound.surprise[planted]) < CONTRADICTED
    assert abs(np.nanstd(sound.surprise) - 1) < 3 / np.sqrt(2 * np.isfinite(label).sum())
    assert np.array_equal(np.isnan(sound.vote_value), ~np.isnan(label))
    label[planted] += 900
    found = audit(fitting.fit(described(judge.data, label=label)).calibration, label, posterior.tracker.met)
    assert np.nanargmin(found.surprise) == planted
    assert found.surprise[planted] < -CONTRADICTED

    label[planted] = np.nan
    unaided = fitting.fit(described(judge.data, label=label)).difficulty(INTERVAL)
    assert abs(found.estimate[planted, 1] - unaided[planted, 1]) < widths(unaided)[planted] / 4


def test_the_units_of_the_labels_change_nothing_else(judge, posterior):
    rescaled = fitting.fit(described(judge.data, label=judge.data.catalogue.label / 100 - 20))
    assert (rescaled.skill(INTERVAL) + 20) * 100 == pytest.approx(posterior.skill(INTERVAL), abs=3)
    assert (rescaled.difficulty(INTERVAL) + 20) * 100 == pytest.approx(posterior.difficulty(INTERVAL), abs=3)


def label_map(label, difficulty):
    found = LabelModel.guess(label, np.ones(len(label), dtype=bool), 2.5)
    for _ in range(200):
        found = found.refit(difficulty, np.full(len(label), 1e-4), 2.5)
    return found.scale()


@pytest.mark.parametrize("truth", [lambda d: 400 * np.exp(d / 4), lambda d: 1500 + 200 * d], ids=["curved", "straight"])
def test_the_label_map_is_recovered_and_stays_tame(truth):
    rng = np.random.default_rng(0)
    difficulty, inside, beyond = rng.normal(0, 2.5, 2000), np.linspace(-4, 4, 9), np.arange(10.0, 60)
    scale = label_map(truth(difficulty + rng.normal(0, 0.5, 2000)), difficulty)
    assert scale.to_logits(truth(inside)) == pytest.approx(inside, abs=0.12)
    assert scale.label_noise == pytest.approx(0.5, rel=0.1)
    assert (np.diff(scale.points) > 0).all()
    assert (np.diff(scale.to_points(beyond), 2) < 1e-6).all()


def test_the_label_map_does_not_go_flat_at_a_label_that_many_problems_share():
    rng = np.random.default_rng(0)
    difficulty, inside = rng.normal(0, 2.5, 2000), np.linspace(-4, 4, 9)
    scale = label_map(500 * np.round(3 + 0.4 * (difficulty + rng.normal(0, 0.5, 2000))), difficulty)
    assert scale.to_points(inside) == pytest.approx(1500 + 200 * inside, abs=60)


SKEWED = np.repeat([100.0, 200, 500, 1000], [23, 13, 2, 2])
EVEN = np.linspace(800, 2750, 40)


def screened(label, rough=None):
    rough = np.arange(len(label), dtype=float) if rough is None else rough
    return labels.screened(Catalogue.of(numbered("p", len(label)), label=label), rough, np.ones(len(label), dtype=int))


@pytest.mark.parametrize(
    "label", [SKEWED, SKEWED[:-1], EVEN, 2 ** np.arange(12.0)], ids=["pairs", "lone", "even", "doubling"]
)
def test_valid_labels_are_kept_however_skewed(label):
    used, notes = screened(label)
    assert used.all()
    assert notes == []


def test_skewed_labels_set_the_scale_of_a_fit():
    rng = np.random.default_rng(0)
    found = fitting.fit(
        described(
            bare(rng.random((40, 40)) < expit(rng.normal(5, 1.5, (40, 1)) - 3 * np.log(SKEWED / 40))), label=SKEWED
        )
    )
    means = [found.difficulty(INTERVAL)[value == SKEWED, 1].mean() for value in np.unique(SKEWED)]
    assert found.calibration.label_used.all()
    assert means == pytest.approx(np.unique(SKEWED), rel=0.3)


@pytest.mark.parametrize(("label", "at"), [(EVEN, 0), (EVEN, 20), (EVEN, 39), (SKEWED, 24), (SKEWED, 39)])
def test_a_label_with_an_extra_zero_is_left_out_and_named(label, at):
    used, (note,) = screened(label * np.where(np.arange(40) == at, 10, 1))
    assert list(np.flatnonzero(~used)) == [at]
    assert f"p{at + 1:02}" in note


def test_reversed_labels_are_refused_or_where_they_are_few_named():
    with pytest.raises(InputError, match=r"run against the solves \(correlation -1.00\).*negate them"):
        screened(EVEN[::-1])
    used, (note,) = screened(EVEN[::-8])
    assert used.all()
    assert "run against the solves" in note
