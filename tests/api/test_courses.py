"""A class's own fit, and refits of it through a term."""

from bisect import bisect

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

import ojskill
from ojskill.api.inputs import FitFiles
from ojskill.cli import main
from ojskill.common.progress import silent
from ojskill.model.joint.courses import reading_of

pytestmark = pytest.mark.usefixtures("quick_fits")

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


def reading(log):
    """Give True for a course, False for none, and None where the fit would ask."""
    try:
        return reading_of(FitFiles().dataset(log, silent), None).is_course
    except ojskill.InputError as error:
        question = str(error)
    assert "--course" in question
    assert "--no-course" in question
    return None


def is_course(fit):
    return any("as a course" in note for note in fit.notes)


def solves(users, problems, week=1):
    pairs = [(user, problem) for problem in problems for user in users]
    return pd.DataFrame(pairs, columns=["user", "problem"]).assign(verdict="AC", time=START + week * WEEK)


def names(prefix, count):
    return [f"{prefix}{number:02}" for number in range(count)]


def other(log):
    return log.assign(user="other " + log.user, problem="other " + log.problem)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("habit", [{}, {"activity_mean": -2}, {"strict_share": 1}])
def test_people_who_choose_their_own_problems_or_pace_are_no_course(habit, seed):
    judge = ojskill.simulate(users=30, problems=60, seed=seed, settings={"contest_share": 0, **habit})
    assert reading(judge.solves) is False


@pytest.mark.parametrize("students", [6, 30])
def test_two_classes_with_different_problems_are_not_one_course_even_with_one_teacher(students):
    both = [term(0, students=30), other(term(1, students=students))]
    assert reading(both) is False
    assert reading([*both, solves(["teacher"], ["p00", "other p00"])]) is False


STRAYS = {
    "one student's extras": solves(["s01"], names("x", 300)),
    "two friends' extras": solves(["s01", "s02"], names("x", 60)),
    "the staff's sandbox": solves(names("staff", 8), ["sandbox"]),
    "revision a year later": solves(names("s", 24), ["p00", "p31"], week=60),
    "dates twenty years off": solves(names("s", 10), ["p03"], week=-1000),
    "passers-by": solves(names("guest", 60), ["p00"], week=-100),
    "a stranger's own practice": solves(["stranger"], names("x", 300), week=-100),
    "one student's contests": solves(["s01"], names("x", 40)).assign(contest="open"),
    "the next year's class": term(9).assign(user=lambda log: "next " + log.user, time=lambda log: log.time + 52 * WEEK),
}


@pytest.mark.parametrize("strays", STRAYS)
def test_a_class_stays_a_course_among_stray_rows(strays):
    assert [reading([term(seed), STRAYS[strays]]) for seed in range(3)] == [True] * 3


WAYS_OUT = {
    "a second class": solves(names("other", 6), names("x", 40)),
    "contests": solves(names("s", 24), names("x", 20)).assign(contest="open"),
    "more problems": solves(names("s", 24), names("x", 200)),
    "people on their own": pd.concat([solves([user], names(user, 30)) for user in names("other", 12)]),
}


@pytest.mark.parametrize("way", WAYS_OUT)
def test_rows_of_doubt_lie_between_a_course_and_none(way):
    log, rows = term(0), WAYS_OUT[way]

    def first_count_with(readings):
        return bisect(range(len(rows) + 1), 0, lo=1, key=lambda count: reading([log, rows[:count]]) in readings)

    assert reading([log, rows]) is False
    assert first_count_with([False]) - first_count_with([None, False]) >= 10


@pytest.fixture(scope="module")
def doubtful():
    return pd.concat([term(0), solves(names("s", 24), names("x", 9)).assign(contest="exam")])


@pytest.mark.parametrize("course", [True, False])
def test_a_doubt_is_put_to_the_user_and_the_answer_is_kept(doubtful, course, tmp_path):
    log, path, option = tmp_path / "log.csv", tmp_path / "class.nc", "--course" if course else "--no-course"
    doubtful.to_csv(log, index=False)
    asked = CliRunner().invoke(main, ["fit", str(log), "-o", str(path)])
    assert (asked.exit_code, path.exists()) == (1, False)
    assert "on the problems of contests" in asked.stderr
    assert CliRunner().invoke(main, ["fit", str(log), "-o", str(path), option]).exit_code == 0
    assert is_course(ojskill.load(path)) == is_course(ojskill.fit(log, from_=path)) == course
    assert is_course(ojskill.fit(log, from_=path, course=not course)) != course


def test_evaluate_asks_too_and_fixed_labels_have_no_such_choice(doubtful):
    with pytest.raises(ojskill.InputError, match="--no-course"):
        ojskill.evaluate(doubtful)
    assert any("as a course" in note for note in ojskill.evaluate(doubtful, course=True).attrs["notes"])
    with pytest.raises(ojskill.InputError, match="are for the joint model"):
        ojskill.fit(doubtful, model="irt", course=True)


def test_a_guess_from_a_tiny_log_is_named_and_not_kept():
    log = term(0)
    first = ojskill.fit(log[log.user == "s01"])
    assert any("too small to show" in note for note in first.notes)
    assert (is_course(first), is_course(ojskill.fit(log, from_=first))) == (False, True)


def test_a_contest_column_means_contests_unless_the_log_is_called_a_course():
    rng = np.random.default_rng(0)
    rows = [
        (user, week, letter, "AC" if rng.random() < expit(skill + 2 - place) else "WA")
        for user, skill in {**dict(zip(names("m", 19), rng.normal(size=19), strict=True)), "ace": 9}.items()
        for week in range(8 if user == "ace" else 0, 10)
        for place, letter in enumerate("ABCDE")
    ]
    log = pd.DataFrame(rows, columns=["user", "contest", "problem", "verdict"])
    free, assigned = (list(ojskill.fit(log, course=course).users().user).index("ace") for course in (None, True))
    assert free < 5 < assigned
    assert reading(log.rename(columns={"contest": "assignment"})) is True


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
