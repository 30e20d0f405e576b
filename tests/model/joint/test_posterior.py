from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.special import expit

from ojskill.model.joint import fitting, reference
from ojskill.model.joint.audit import CONTRADICTED, audit
from ojskill.model.joint.scale import LabelModel
from ojskill.model.joint.simulation import simulate
from ojskill.model.joint.terms import SOLVED, UNTOUCHED

INTERVAL = np.array([0.025, 0.5, 0.975])


@pytest.fixture(scope="module")
def judge():
    return simulate(users=150, problems=90, seed=3, settings={"label_share": 0.6})


@pytest.fixture(scope="module")
def posterior(judge):
    return fitting.fit(judge.data)


def relabelled(data, label):
    return replace(data, catalogue=replace(data.catalogue, label=label))


def test_a_newcomer_with_a_members_history_gets_that_members_skill(judge, posterior):
    for user in (0, 77, 149):
        alone = posterior.score(judge.data.history.select(np.array([user])))
        assert alone.skill(INTERVAL)[0] == pytest.approx(posterior.skill(INTERVAL)[user])


def test_chance_times_try_rate_is_the_probability_of_a_solve_in_an_opened_contest(judge, posterior):
    rng, bank, contest = np.random.default_rng(0), posterior.bank, judge.data.catalogue.contest
    users = posterior.users.mean[4] + rng.normal(size=(20_000, 1, 8)) @ posterior.users.factor[4].T
    for members in (np.flatnonzero(contest == contest[0]), np.flatnonzero(contest == "")[:6]):
        blocks = bank.problems[members]
        problems = blocks.mean + np.einsum("jkm,sjm->sjk", blocks.factor, rng.normal(size=(20_000, 6, 7)))
        cells = reference.outcome_probabilities(users, problems, bank.coefficients)
        seen = 1 - cells[UNTOUCHED].prod(axis=1, keepdims=True) if contest[members[0]] else 1
        chance, try_rate = posterior.predict(np.full(6, 4), members)
        assert chance == pytest.approx(reference.chance(users, problems).mean(axis=0), abs=0.03)
        assert chance * try_rate == pytest.approx((cells[SOLVED] / seen).mean(axis=0), abs=0.04)


def test_a_prediction_does_not_depend_on_the_other_pairs(posterior):
    rng = np.random.default_rng(0)
    users, problems = rng.integers(3, size=200), rng.integers(90, size=200)
    singly = [np.ravel(posterior.predict(users[[pair]], problems[[pair]])) for pair in range(200)]
    assert np.column_stack(posterior.predict(users, problems)) == pytest.approx(np.array(singly))


def test_the_audit_finds_a_planted_label_and_judges_it_without_itself(judge, posterior):
    label = judge.data.catalogue.label.copy()
    planted = np.nanargmin(np.abs(label - 1300))
    assert abs(audit(posterior, label).surprise[planted]) < CONTRADICTED
    label[planted] += 900
    found = audit(fitting.fit(relabelled(judge.data, label)), label)
    assert np.nanargmin(found.surprise) == planted
    assert found.surprise[planted] < -CONTRADICTED

    label[planted] = np.nan
    low, middle, high = fitting.fit(relabelled(judge.data, label)).difficulty(INTERVAL)[planted]
    assert abs(found.estimate[planted, 1] - middle) < (high - low) / 3


def test_the_units_of_the_labels_change_nothing_else(judge, posterior):
    rescaled = fitting.fit(relabelled(judge.data, judge.data.catalogue.label / 100 - 20))
    assert (rescaled.skill(INTERVAL) + 20) * 100 == pytest.approx(posterior.skill(INTERVAL), abs=3)


@pytest.mark.parametrize("truth", [lambda d: 400 * np.exp(d / 4), lambda d: 1500 + 200 * d], ids=["curved", "straight"])
def test_the_label_map_is_recovered_and_stays_tame(truth):
    rng = np.random.default_rng(0)
    difficulty = rng.normal(0, 2.5, 2000)
    model = LabelModel.guess(truth(difficulty + rng.normal(0, 0.5, 2000)), 2.5)
    for _ in range(200):
        model = model.refit(difficulty, np.full(2000, 1e-4), 2.5, 1.0)
    scale, inside, beyond = model.scale(), np.linspace(-4, 4, 9), np.arange(10.0, 60)
    assert scale.to_logits(truth(inside)) == pytest.approx(inside, abs=0.12)
    assert scale.label_noise == pytest.approx(0.5, rel=0.1)
    assert (np.diff(scale.points) > 0).all()
    assert (np.diff(scale.to_points(beyond), 2) < 1e-6).all()


def test_chance_is_one_half_at_a_users_skill(posterior):
    skill = posterior.skill(INTERVAL)[:3, 1]
    assert np.diag(posterior.chance_curve(np.arange(3), skill)) == pytest.approx(expit(0), abs=1e-6)


@settings(max_examples=40)
@given(
    users=st.integers(1, 12),
    problems=st.integers(1, 30),
    seed=st.integers(0, 1000),
    labels=st.sampled_from([0, 0.1, 1]),
    contests=st.sampled_from([0, 0.5, 1]),
    skill=st.sampled_from([700, 1500, 4000]),
    activity=st.sampled_from([-3, 0, 8]),
)
def test_any_small_judge_converges_to_ordered_finite_intervals(
    users, problems, seed, labels, contests, skill, activity
):
    shares = {"label_share": labels, "contest_share": contests, "skill_location": skill, "activity_mean": activity}
    data = simulate(users=users, problems=problems, seed=seed, settings=shares).data
    assume(data.history.solved.any())
    posterior = fitting.fit(data)
    for quantiles in (posterior.skill(INTERVAL), posterior.difficulty(INTERVAL)):
        assert np.isfinite(quantiles).all()
        assert (np.diff(quantiles) > 0).all()
    assert ((posterior.try_rate() >= 0) & (posterior.try_rate() <= 1)).all()
    assert all(np.isfinite(row.values[:, :8]).all() for row in posterior.summaries(everything=False))
