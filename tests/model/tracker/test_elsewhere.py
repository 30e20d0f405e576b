"""A history on another judge, as a noisy reading of the skill on this one."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from ojskill.model.tracker.elsewhere import Line, readings_from
from tests.model.tracker.people import DAY, HOUR, OPENINGS, ROUND, ROUND_OPENS, ROUNDS, history, near, session, tracker
from tests.model.tracker.test_filter import CONTEST, LEVEL, SKILL, after_the_contest, prior
from tests.model.tracker.test_laws import SEASON_ENDS, after, outside_contests, some_problem, timed_histories, waits

LINE = Line(intercept=0.5, slope=0.8, noise=0.5, tested_from=-100, drift=0.8)
lines = st.builds(
    Line, st.floats(-2, 2), st.floats(0.6, 1.4), st.floats(0.25, 1), st.floats(-4, 0), st.floats(0.3, 0.8)
)
ROUNDING = 1e-6


def rated(own, elsewhere, line=LINE, judge=None):
    judge = judge or tracker()
    readings = readings_from(judge, history(elsewhere), line, judge.skills)
    return judge.ratings(replace(history(own), readings=readings))


def test_a_contest_elsewhere_matches_quadrature_under_one_prior():
    judge = tracker(LEVEL)
    likelihood = after_the_contest(judge.coefficients) / prior(judge.coefficients)
    read = likelihood @ stats.logistic.pdf(SKILL[:, None], LINE.intercept + LINE.slope * SKILL, LINE.noise)
    belief = prior(judge.coefficients) * read
    mean, found = np.average(SKILL, weights=belief), rated([], CONTEST, judge=judge)
    assert found.mean[0] == pytest.approx(mean, abs=0.03)
    assert found.variance[0] == pytest.approx(np.average((SKILL - mean) ** 2, weights=belief), rel=0.05)


@given(lines, timed_histories(), timed_histories(), waits, st.sampled_from([("AC", 1), ("WA", -1)]), st.data())
def test_a_solve_elsewhere_never_lowers_skill_and_a_failure_never_raises_it(line, own, rows, wait, deed, data):
    (verdict, sign), time = deed, after(own + rows, 4 * HOUR + wait)
    assume(outside_contests(time))
    idle = (near(0.7)[0], "CE", time)  # so that the same attempts have lapsed in both histories
    before = rated(own, [*rows, idle], line).mean[0]
    now = rated(own, [*rows, idle, (data.draw(some_problem(rows)), verdict, time)], line).mean[0]
    assert sign * (now - before) >= -ROUNDING


def test_an_empty_history_elsewhere_says_nothing():
    assert rated(CONTEST, []).mean == pytest.approx(tracker().ratings(history(CONTEST)).mean)


def contests(solves):
    return [(ROUNDS[n, at], "AC", OPENINGS[n] + 1500 * (at + 1)) for n in range(5) for at in range(solves)]


def test_a_long_history_here_counts_for_more_than_one_as_long_elsewhere():
    here, there = (tracker().ratings(history(contests(solves))).mean[0] for solves in (2, 4))
    together = rated(contests(2), contests(4), Line(0, 1, 0.5, -100, 0.8)).mean[0]
    assert here < together < here + (there - here) / 4


def test_practice_elsewhere_adds_at_most_one_logit_to_five_recent_contests():
    hard = session(near(6, 150), start=SEASON_ENDS, apart=20 * HOUR)
    alone = tracker().ratings(history(contests(1))).mean[0]
    assert alone < rated(contests(1), hard, LINE._replace(noise=0.25)).mean[0] <= alone + 1 + ROUNDING


def test_a_line_is_widest_where_it_is_untested():
    line, skills = Line(0, 1, 0.4, tested_from=0, drift=0.8), tracker().skills
    density = line.density(skills, np.array([-5.0, 5.0]))
    low, high = np.sqrt(skills**2 @ density - (skills @ density) ** 2)
    assert high == pytest.approx(stats.logistic.std(scale=0.4), rel=0.02)
    assert low == pytest.approx(2 * high, rel=0.06)


def test_the_skill_before_a_time_leaves_out_later_weeks_elsewhere():
    judge, rows = tracker(), session(ROUND[:4], start=ROUND_OPENS + 600, apart=600)
    both = replace(history([]), readings=readings_from(judge, history(rows), LINE, judge.skills))
    earlier, later = judge.skill_before(both, np.array([ROUND_OPENS - DAY, ROUND_OPENS + DAY])).mean
    assert earlier == pytest.approx(judge.ratings(history([])).mean[0])
    assert later == pytest.approx(judge.ratings(both).mean[0])
