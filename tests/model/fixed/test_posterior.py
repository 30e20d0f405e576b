import numpy as np
import pytest
from scipy.special import expit, ndtr

from ojskill.model.fixed import FixedPosterior, fit
from ojskill.model.posterior import SUMMARY_COLUMNS
from tests.model.fixed.judges import LABELS, club, judge

INTERVAL = np.array([0.025, 0.5, 0.975])
NO_SOLVES, ALL_SOLVED = 0, 1
SOLVED = np.column_stack([[np.zeros(40), np.ones(40), *club(20)], np.ones(22)])
DATA = judge(SOLVED, [*LABELS, np.nan])


@pytest.fixture(scope="module", params=["irt default", "normal default", "normal published"])
def posterior(request):
    model, priors = request.param.split()
    return fit(DATA, model=model, priors=priors)


def test_a_newcomer_with_a_members_history_gets_that_members_posterior(posterior):
    scored = posterior.score(DATA.history)
    for name in ("skill", "try_rate"):
        limits = np.quantile(scored.draws[name][0], [0.1, 0.5, 0.9], axis=0)
        shares = (posterior.draws[name][:, :, None] < limits).mean(axis=(0, 1))
        # The grid's last cell does not resolve try rates above 0.9998.
        assert np.abs(shares - [[0.1], [0.5], [0.9]])[limits < 0.999 if name == "try_rate" else ...].max() < 0.06
    everyone, levels = np.arange(22), np.array([200.0, 500])
    np.testing.assert_allclose(
        scored.chance_curve(everyone, levels), posterior.chance_curve(everyone, levels), atol=0.05
    )


def test_a_newcomers_score_does_not_depend_on_the_others(posterior):
    together, alone = (posterior.score(DATA.history.select(np.array(users))) for users in ([3, 5, 9], [5]))
    np.testing.assert_allclose(alone.skill(INTERVAL)[0], together.skill(INTERVAL)[1], rtol=1e-5)
    assert np.isnan(alone.summaries(everything=True)[-1].values[0, SUMMARY_COLUMNS.index("r_hat")])
    assert posterior.score(DATA.history.select(np.array([], dtype=int))).skill(INTERVAL).shape == (0, 3)


def test_predictions_are_posterior_means(posterior):
    users, problems = np.array([4, 7, 4, 4]), np.array([20, 3, 40, 21])
    chance = posterior.chance(users, problems)
    draws = posterior.draws
    ahead = draws["skill"][..., users] - DATA.catalogue.label[problems]
    if posterior.model == "irt":
        expected = expit(ahead * draws["slope"][..., None])
    else:
        expected = ndtr(ahead / draws["noise"][..., None])
    np.testing.assert_allclose(chance, expected.mean(axis=(0, 1)), atol=0.02)


def test_an_unlabelled_problem_has_no_difficulty(posterior):
    np.testing.assert_equal(posterior.difficulty(INTERVAL)[39:], [[900] * 3, [np.nan] * 3])
    assert np.isnan(posterior.chance(np.array([0]), np.array([40]))).all()


def test_only_a_user_who_solves_the_hardest_has_a_lower_bound_alone(posterior):
    bounded = posterior.lower_bound_only()
    assert bounded[ALL_SOLVED]
    assert not bounded[NO_SOLVES]
    assert not bounded[(SOLVED[:, :8].sum(axis=1) > 5) & (SOLVED[:, 32:40].sum(axis=1) == 0)].any()


def test_the_population_follows_the_shared_parameters(posterior):
    skill, try_rate = posterior.population(4000)
    shared = posterior.shared_draws() | posterior.constants
    assert np.median(skill) == pytest.approx(np.median(shared["skill_location"]), abs=10)
    mean_rate = np.mean(shared["try_alpha"] / (shared["try_alpha"] + shared["try_beta"]))
    assert try_rate.mean() == pytest.approx(mean_rate, abs=0.01)
    assert abs(np.corrcoef(np.argsort(np.argsort(skill)), try_rate)[0, 1]) < 0.2  # only through the shared draws
    np.testing.assert_equal(posterior.population(4000), (skill, try_rate))


def test_groups_rebuild_the_posterior(posterior):
    groups = posterior.groups()
    assert groups["posterior"]["skill"][0] == ("chain", "draw", "user")
    assert all(len(dims) == values.ndim for group in groups.values() for dims, values in group.values())
    np.testing.assert_equal(vars(FixedPosterior.from_groups(groups)), vars(posterior))


def test_summaries_list_the_shared_parameters_then_each_users(posterior):
    shapes = [(s.parameter, s.axis, s.values.shape) for s in posterior.summaries(everything=True)]
    shared = [(name, None, (1, 10)) for name in posterior.shared_draws()]
    assert shapes == [*shared, ("skill", "user", (22, 10)), ("try_rate", "user", (22, 10))]
    assert len(posterior.summaries(everything=False)) == len(shared)
