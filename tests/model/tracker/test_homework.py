"""A course, in which each problem is a test that falls when it was due."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from ojskill.model.groups import plain
from ojskill.model.normal import Normal
from ojskill.model.tracker import fitting
from ojskill.model.tracker.storage import tracker_from, tracker_groups
from tests.model.tracker.people import CATALOGUE, DAY, MONDAY, PROBLEMS, history, near, rate, tracker
from tests.model.tracker.test_filter import LEVEL, SKILL, assert_rated_as, prior

SET = [near(level)[0] for level in np.linspace(-3, 3, 30)]
DUE = MONDAY + 3 * DAY * np.arange(len(SET))


def student(done, late=0):
    return [(SET[n], "AC", DUE[n] + late) for n in done]


def course(*students):
    nobody, unlabelled = Normal(*np.zeros((2, 0))), Normal(*np.full((2, PROBLEMS), np.nan))
    log = history(*students)
    return fitting.fit(tracker(LEVEL), log, np.zeros(0, int), nobody, unlabelled, CATALOGUE.tags, is_course=True)[0]


CLASS = [student(range(count)) for count in (10, 20, 30, 30, 30)]
COURSE = course(*CLASS)


def test_without_times_homework_is_the_rasch_model():
    judge = replace(tracker(LEVEL), due=np.where(np.isinf(COURSE.due), np.inf, np.nan))
    done = np.arange(len(SET))[:, None] < 12
    belief = prior(judge.coefficients) * stats.bernoulli.pmf(done, stats.logistic.cdf(SKILL - LEVEL[SET, None])).prod(0)
    without_first_tries = judge.using(replace(judge.coefficients, first_try_weight=0))
    assert_rated_as(belief, without_first_tries, [(problem, "AC", None) for problem in SET[:12]])


def test_a_problem_is_due_when_most_did_it_and_never_after_most_have_finished():
    stray = [(SET[3], "WA", MONDAY - 365 * DAY), (near(5)[0], "AC", MONDAY + 900 * DAY)]
    due = course(*CLASS, stray).due
    assert due[SET[:20]] == pytest.approx(DUE[:20], abs=1)
    assert due[near(5)[0]] == DUE[-1]
    assert np.isfinite(due).sum() == len(SET) + 1


@pytest.mark.parametrize("done", [5, 15, 25])
def test_a_failure_a_year_before_the_term_hardly_moves_a_student(done):
    rows = student(range(done))
    before, now = rate(COURSE, rows, [(SET[3], "WA", MONDAY - 365 * DAY), *rows]).mean
    assert now == pytest.approx(before, abs=0.3)


@given(st.sets(st.integers(1, len(SET) - 1)), st.integers(1, len(SET) - 1), st.sampled_from([0, 20 * DAY, 400 * DAY]))
def test_one_more_problem_done_however_late_raises_a_student(done, another, late):
    rows = student(sorted({0} | done - {another}))
    before, now = rate(COURSE, rows, rows + student([another], late)).mean
    assert now > before


def test_a_student_who_left_is_below_one_who_stayed_and_helped_homework_is_missed():
    stayed = student(range(20))
    helped = stayed + [(problem, "helped", time) for problem, _, time in stayed[10:]]
    left, stayed, helped = rate(COURSE, student(range(10)), stayed, helped).mean
    assert stayed > left + 2
    assert helped == pytest.approx(left)


def test_a_course_of_format_3_still_counts_what_was_not_done():
    stored = plain(tracker_groups(COURSE.using(replace(COURSE.coefficients, try_share=1.0, count_weight=1.0))))
    del stored["tracker"]["due"]
    old = tracker_from(stored, COURSE.difficulty, COURSE.contests)
    assert rate(old, *CLASS).mean == pytest.approx(rate(COURSE, *CLASS).mean, abs=0.6)
