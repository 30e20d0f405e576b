import numpy as np
import pytest

from ojskill.errors import InputError
from ojskill.model.fixed import fit, simulate


@pytest.mark.parametrize(("model", "setting"), [("irt", {"slope": 0.008}), ("normal", {"noise": 200})])
def test_a_fit_recovers_what_was_simulated(model, setting):
    truth = simulate(model=model, users=100, problems=300, seed=0, settings={"skill_location": 600, **setting})
    posterior = fit(truth.data, model=model)
    assert setting.items() <= truth.shared.items()
    for name, draws in posterior.shared_draws().items():
        assert abs(draws.mean() - truth.shared[name]) < 3.5 * draws.std()
    low, high = posterior.skill(np.array([0.025, 0.975])).T
    assert np.mean((low < truth.skill) & (truth.skill < high)) >= 0.88


def test_the_seed_decides_the_judge_and_ids_are_sorted():
    first, again, other = (simulate(model="irt", users=12, problems=100, seed=s, settings={}) for s in (1, 1, 2))
    np.testing.assert_equal(first.data.history.problem, again.data.history.problem)
    assert not np.array_equal(first.skill, other.skill)
    for names in (first.data.history.users, first.data.catalogue.ids):
        assert list(names) == sorted(names)


@pytest.mark.parametrize("settings", [{"noise": 1}, {"slope": 0}, {"try_beta": -1}, {"skill_location": np.nan}])
def test_a_bad_setting_is_refused_with_the_names(settings):
    with pytest.raises(InputError, match="try_alpha, try_beta, skill_location, skill_scale, slope"):
        simulate(model="irt", users=1, problems=1, seed=0, settings=settings)
