"""A class's own fit, and refits of it through a term."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

import ojskill

START, WEEK = 1_700_000_000, 7 * 86_400


def term(seed, students=24, weeks=8):
    """Four problems are handed out each week, and one student in three leaves at some point."""
    rng = np.random.default_rng(seed)
    skill, difficulty = rng.normal(1, 1.3, students), rng.normal(0, 1.5, 4 * weeks)
    leaves = np.where(np.arange(students) % 3 == 0, rng.integers(1, weeks, students), weeks)
    user, problem = np.nonzero(np.arange(4 * weeks) // 4 < leaves[:, None])
    solved = rng.random(len(user)) < expit(skill[user] - difficulty[problem])
    log = pd.DataFrame({"user": [f"s{n:02}" for n in user], "problem": [f"p{n:02}" for n in problem]})
    log = log.assign(verdict=np.where(solved, "AC", "WA"), time=START + WEEK * (problem // 4 + rng.random(len(user))))
    return log[solved | (rng.random(len(user)) < 0.3)].round()


@pytest.mark.parametrize("seed", range(3))
def test_a_student_who_left_ranks_below_one_with_twice_their_solves(seed):
    fit = ojskill.fit(term(seed))
    solved = fit.users().solved.to_numpy()  # best first
    better, worse = np.triu_indices(len(solved), 1)
    assert solved.max() > 4 * solved.min()
    assert (solved[worse] < np.maximum(2 * solved[better], solved[better] + 5)).all()
    assert any("as a course" in note for note in fit.notes)


def test_a_problem_that_only_an_eager_student_has_reached_is_said_to_be_unknown():
    log = term(0)
    eager = pd.DataFrame([["s01", "next", "AC", log.time.max()]], columns=log.columns)
    fit = ojskill.fit([log, eager])
    problems = fit.problems().set_index("problem")
    assert problems.difficulty_low["next"] < problems.difficulty.median()
    assert any("unknown" in note and "'next'" in note for note in fit.notes)


@pytest.mark.parametrize("habit", [{"activity_mean": -2}, {"strict_share": 1}])
def test_people_who_choose_their_own_problems_or_pace_are_no_course(habit):
    judge = ojskill.simulate(users=30, problems=60, settings={"contest_share": 0, **habit})
    assert not any("as a course" in note for note in ojskill.fit(judge.solves).notes)


def test_two_classes_with_different_problems_are_not_one_course():
    large, small = term(0, students=30), term(1, students=6)
    small = small.assign(user="other " + small.user, problem="other " + small.problem)
    assert not any("as a course" in note for note in ojskill.fit([large, small]).notes)


CHANGES = {
    "a rejudge": lambda log: log.assign(verdict=log.verdict.mask(log.problem == "p01", "WA")),
    "a student is left out": lambda log: log[log.user != "s01"],
    "a wrong date": lambda log: log.assign(time=log.time.mask(log.index == log.index[3], START + 100 * WEEK)),
    "a mistyped id": lambda log: log.assign(problem=log.problem.mask(log.index == log.index[5], "typo")),
}


@settings(max_examples=3)
@given(st.integers(0, 99), st.lists(st.sampled_from(sorted(CHANGES)), min_size=2, max_size=3))
def test_a_chain_of_refits_ends_where_a_fresh_fit_does_but_on_the_old_scale(seed, changes):
    log, chained = term(seed), None
    for weeks, change in zip([4, 6, 8][-len(changes) :], changes, strict=True):
        so_far = CHANGES[change](log[log.time < START + weeks * WEEK])
        earlier, chained = chained, ojskill.fit(so_far, from_=chained)
    fits = earlier, chained, ojskill.fit(so_far)
    before, refitted, fresh = (fit.problems().set_index("problem").difficulty for fit in fits)
    origin = (refitted - fresh).mean()
    assert (refitted - fresh - origin).abs().max(skipna=False) < 1
    assert (chained.users().skill - fits[2].users().skill).to_numpy() == pytest.approx(origin, abs=1)
    precision = earlier.problems().set_index("problem").eval("(difficulty_high - difficulty_low) ** -2")
    assert ((refitted - before) * precision).sum() == pytest.approx(0, abs=precision.sum())
