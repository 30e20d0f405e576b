import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ojskill.model.joint.users import other_totals, user_totals

from ojskill.data import UNJUDGED, Catalogue, Dataset, History
from ojskill.model.joint import kernels, reference
from ojskill.model.joint.blocks import newton, sigma_points
from ojskill.model.joint.layout import Layout, gather
from ojskill.model.joint.population import COEFFICIENT_GUESS
from ojskill.model.joint.simulation import simulate
from ojskill.model.joint.terms import PROBLEM_TERMS, SOLVED, UNTOUCHED, USER_TERMS, VISIT_FLOOR
from tests.model.joint.oracle import gradient, log_likelihood


def sweep(data, index, user, problems, coefficients):
    """The kernel's score and information for one user at one point, with problems in catalogue order."""
    layout, history = Layout.of(data), data.history.select(np.array([index]))
    own, others = user_totals(1), other_totals(len(problems))
    point = np.ascontiguousarray(problems[layout.order].T[None], dtype=np.float32)
    certain, no_noise = np.zeros((1, USER_TERMS, USER_TERMS)), np.zeros((1, 1, USER_TERMS))
    kernels.sweep(
        gather(history, layout), np.array([0]), user[None], certain, no_noise, point,
        coefficients.astype(np.float32), own, others, kernels.scratch(len(problems)),
    )  # fmt: skip
    return own[0][0], own[1][0], others[0].T[layout.place], others[1].T[layout.place], others[2]


@pytest.mark.parametrize("seed", range(6))
def test_scores_match_finite_differences_of_the_reference(seed):
    settings = {"open_share": 0.9, "live_share": 0.5, "activity_mean": 1.0}
    data, rng = simulate(users=1, problems=45, seed=seed, settings=settings).data, np.random.default_rng(seed)
    released = np.where(data.catalogue.contest == "", rng.uniform(1.70e9, 1.71e9, 45), data.catalogue.released)
    released[np.setdiff1d(np.arange(30, 45), data.history.problem)[:2]] = 2e9  # after the last submission
    data = replace(data, catalogue=replace(data.catalogue, released=released))
    user, problems = rng.normal(0, 0.7, USER_TERMS), rng.normal(0, 1.2, (45, PROBLEM_TERMS))
    coefficients = COEFFICIENT_GUESS + rng.normal(0, 0.1, COEFFICIENT_GUESS.shape)

    by_user, _, by_problem, _, by_coefficient = sweep(data, 0, user, problems, coefficients)

    close = {"rel": 1e-3, "abs": 1e-3}
    assert by_user == pytest.approx(
        gradient(lambda x: log_likelihood(data, 0, x, problems, coefficients), user), **close
    )
    expected = gradient(lambda x: log_likelihood(data, 0, user, x, coefficients), problems)
    assert by_problem == pytest.approx(expected, **close)
    expected = gradient(lambda x: log_likelihood(data, 0, user, problems, x), coefficients)
    assert by_coefficient == pytest.approx(expected, **close)


def one_user(outcomes, contest):
    touched = np.flatnonzero(np.array(outcomes) != UNTOUCHED)
    never = np.full(len(touched), np.nan)
    history = History(
        np.array(["u"], dtype=object), np.array([np.nan]), np.array([0, len(touched)]), touched.astype(np.int32),
        np.array(outcomes)[touched] == SOLVED, np.full(len(touched), UNJUDGED, np.int8), never, never,
    )  # fmt: skip
    ids = np.array(list("abc"), dtype=object)
    return Dataset(Catalogue.of(ids, contest=np.full(3, contest, dtype=object), released=np.zeros(3)), history)


@pytest.mark.parametrize("contest", ["", "round"])
def test_information_is_the_variance_of_the_score_over_every_outcome(contest):
    rng = np.random.default_rng(3)
    user, problems = rng.normal(0, 0.7, USER_TERMS), rng.normal(0, 1, (3, PROBLEM_TERMS))
    cells = reference.outcome_probabilities(user, problems, COEFFICIENT_GUESS)

    def probability(outcomes, user, problems):
        cells = reference.outcome_probabilities(user, problems, COEFFICIENT_GUESS)
        if not contest:
            return cells[outcomes, range(3)].prod()
        # The floor amounts to seeing that share of the visits without a submission.
        seen = 1 - (1 - VISIT_FLOOR) * cells[UNTOUCHED].prod()
        return cells[outcomes, range(3)].prod() * (1 if any(outcomes) else VISIT_FLOOR) / seen

    of_user, of_problem, total = 0, 0, 0
    for outcomes in itertools.product(range(len(cells)), repeat=3):
        weight = probability(outcomes, user, problems)
        by_user = gradient(lambda x, outcomes=outcomes: np.log(probability(outcomes, x, problems)), user)
        by_problem = gradient(lambda x, outcomes=outcomes: np.log(probability(outcomes, user, x)), problems)[1]
        of_user, of_problem = (
            of_user + weight * np.outer(by_user, by_user),
            of_problem + weight * np.outer(by_problem, by_problem),
        )
        total += weight

    _, user_information, _, problem_information, _ = sweep(
        one_user((1, 0, 2), contest), 0, user, problems, COEFFICIENT_GUESS
    )
    assert total == pytest.approx(1)
    assert user_information == pytest.approx(of_user[np.tril_indices(USER_TERMS)], abs=1e-4)
    assert problem_information[1] == pytest.approx(of_problem[np.tril_indices(PROBLEM_TERMS)], abs=1e-4)


@given(st.floats(-200, 200), st.floats(-200, 200), st.sampled_from(["", "round"]))
def test_extreme_terms_give_finite_scores(skill, activity, contest):
    user = np.array([skill, 0, activity, 0.3, 0, 0, 0, 0])
    results = sweep(one_user((1, 0, 2), contest), 0, user, np.zeros((3, PROBLEM_TERMS)), COEFFICIENT_GUESS)
    assert all(np.isfinite(result).all() for result in results)


@given(st.integers(0, 2**32 - 1), st.integers(1, 8))
def test_newton_solves_and_inverts(seed, terms):
    rng = np.random.default_rng(seed)
    root, score, prior = rng.normal(size=(terms, terms)), rng.normal(size=terms), np.diag(rng.uniform(0.1, 2, terms))
    step, factor = newton(score[None], (root @ root.T)[np.tril_indices(terms)][None], prior)
    assert step[0] == pytest.approx(np.linalg.solve(root @ root.T + prior, score))
    assert factor[0] @ factor[0].T == pytest.approx(np.linalg.inv(root @ root.T + prior))


def test_sigma_points_have_standard_normal_moments():
    points = sigma_points(5)[11]
    assert points[:2].sum(axis=0) == pytest.approx(0)
    assert points.T @ points / len(points) == pytest.approx(np.eye(USER_TERMS))
