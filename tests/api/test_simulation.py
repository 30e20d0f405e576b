"""The users of `simulate` who read editorials, and those who mark their attempts."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import ojskill

MARKS = ["started", "gave-up", "helped"]


def simulated(seed=0, **settings):
    return ojskill.simulate(users=200, problems=60, seed=seed, settings=settings)


def solves(judge):
    accepted = judge.solves[judge.solves.verdict == "AC"]
    return set(zip(accepted.user, accepted.problem, strict=True))


def times(judge):
    """A row for each user and problem, and a column for each verdict."""
    return judge.solves.astype(dict.fromkeys(["user", "problem", "verdict"], str)).pivot(
        index=["user", "problem"], columns="verdict", values="time"
    )


def test_by_default_nobody_reads_editorials_or_marks():
    judge = simulated()
    assert set(judge.true_users.habit) == {"plain"}
    assert not judge.solves.verdict.isin(MARKS).any()


@pytest.mark.parametrize("seed", range(3))
def test_the_shares_set_the_habits_and_only_those_who_mark_leave_marks(seed):
    judge = simulated(seed, editorial_share=0.2, marking_share=0.5)
    habit, shares = judge.true_users.set_index("user").habit, pd.Series({"editorials": 0.2, "marks": 0.5, "plain": 0.3})
    assert ((habit.value_counts(normalize=True) - shares).abs() < 4 * np.sqrt(shares * (1 - shares) / 200)).all()
    marking = set(judge.solves.user[judge.solves.verdict.isin(MARKS)])
    assert set(habit[list(marking)]) == {"marks"}
    assert len(marking) > 0.9 * (habit == "marks").sum()


@pytest.mark.parametrize("seed", range(3))
def test_editorials_add_solves_of_harder_problems_and_no_skill(seed):
    plain, mixed = simulated(seed), simulated(seed, editorial_share=0.5)
    users, difficulty = mixed.true_users.set_index("user"), mixed.true_problems.set_index("problem").difficulty
    assert solves(plain) < solves(mixed)
    added = solves(mixed) - solves(plain)
    assert {users.habit[user] for user, _ in added} == {"editorials"}

    def mean_gap(pairs):
        return np.mean([users.skill[user] - difficulty[problem] for user, problem in pairs])

    assert mean_gap(added) < 0 < mean_gap(solves(plain))
    # The true skill is that of the last active day, so it would follow the log if anyone grew.
    still = [simulated(seed, editorial_share=share, growth_mean=0, growth_scale=0) for share in (0, 0.5)]
    assert_frame_equal(*(judge.true_users[["user", "skill"]] for judge in still))


@pytest.mark.parametrize("seed", range(3))
def test_each_try_in_practice_is_started_and_ends_in_one_way_within_two_hours(seed):
    tries = times(simulated(seed, marking_share=1, contest_share=0))
    in_time = (tries.AC - tries.started).between(0, 7200)
    endings = pd.concat([in_time, tries["gave-up"].notna(), tries.helped.notna()], axis=1)
    assert endings.any().all()
    assert (endings.sum(axis=1) == 1).all()
    assert (tries.started == tries.min(axis=1)).all()
    assert (tries.helped < tries.AC).equals(tries.helped.notna())
    assert tries.AC[tries["gave-up"].notna()].isna().all()


def test_a_marked_attempt_at_a_users_own_level_succeeds_half_of_the_time():
    outcomes = []
    for seed in range(3):
        judge = simulated(seed, marking_share=1, contest_share=0, growth_mean=0, growth_scale=0, topic_scale=0)
        tries = times(judge).reset_index().merge(judge.true_users).merge(judge.true_problems)
        at_par = tries[(tries.skill - tries.difficulty).abs() < 50]
        outcomes += list(at_par.AC - at_par.started <= 7200)
    assert len(outcomes) > 1000
    assert abs(np.mean(outcomes) - 0.5) < 4 * np.sqrt(0.25 / len(outcomes))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"editorial_share": 1.5}, "editorial_share is 1.5. Give a share from 0 to 1"),
        ({"marking_share": -0.1}, "marking_share is -0.1. Give a share from 0 to 1"),
        ({"editorial_share": 0.6, "marking_share": 0.6}, "add up to over 1"),
    ],
)
def test_impossible_shares_are_refused(settings, words):
    with pytest.raises(ojskill.InputError, match=words):
        simulated(**settings)


def test_a_real_log_that_was_put_among_simulated_files_is_left_alone(tmp_path):
    judge, real = ojskill.simulate(users=5, problems=5), "user,problem\nann,1001\n"
    judge.save(tmp_path)
    judge.save(tmp_path)
    (tmp_path / "solves.csv").write_text(real)
    with pytest.raises(ojskill.InputError, match="not simulated"):
        judge.save(tmp_path)
    assert (tmp_path / "solves.csv").read_text() == real
