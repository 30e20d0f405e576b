"""The seven laws of docs/models/skill.md, on random histories and random coefficients."""

from dataclasses import fields, replace

import numpy as np
import pytest
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit, logit

from ojskill.common.constants import MARKS
from ojskill.model.tracker import model
from ojskill.model.tracker.model import Coefficients
from tests.model.tracker.people import (
    DAY,
    DIFFICULTY,
    HOUR,
    MONDAY,
    OPENINGS,
    PROBLEMS,
    ROUNDS,
    history,
    near,
    rate,
    session,
    tracker,
)

ROUNDING = 1e-9
SEASON_ENDS = OPENINGS[-1] + 3 * HOUR
UNTOUCHED = near(0.7)[0]  # by any random history

_MOVED = {
    "identity": lambda value, by: value + by,
    "log": lambda value, by: value * np.exp(by),
    "logit": lambda value, by: expit(logit(value) + by),
}

# Most rows fall on a few problems, so that marks and submissions meet.
_FEW = [near(level)[0] for level in (-5, -2, 1)]
practice_problems = st.sampled_from(_FEW) | st.sampled_from(near(DIFFICULTY[UNTOUCHED], PROBLEMS - ROUNDS.size)[1:])
problems = st.sampled_from(_FEW) | practice_problems | st.sampled_from(ROUNDS[0].tolist())
deeds = st.sampled_from(["AC", "AC", "AC", "WA", "CE", "started", *MARKS])
waits = st.sampled_from([10, 120, 1500, 6000, 2 * HOUR, 6 * HOUR, 3 * DAY, 40 * DAY, 500 * DAY])
short_waits = st.sampled_from([10, 120, 600, 1500])


@st.composite
def coefficients(draw, learned_by_a_fit=False):
    """Each is within two usual sd of its default. The judge may be a club, where untouched problems say much."""
    usual, values = tracker().coefficients, {}
    for field in fields(Coefficients):
        if about := field.metadata:
            if learned_by_a_fit and not about["evidence"]:
                continue
            by = min(about["prior_sd"], 0.4) * draw(st.sampled_from([0, -2, 2]))
            values[field.name] = float(_MOVED[about["link"]](getattr(usual, field.name), by))
    counting = {
        "count_weight": draw(st.sampled_from([0, 0.05, 1])),
        "try_share": draw(st.sampled_from([0.02, 0.5, 0.98])),
    }
    return values | counting


def in_turn(steps, start, *virtual_start):
    """Rows from steps of (problem, deed, the wait before it)."""
    times = start + np.cumsum([wait for *_, wait in steps], dtype=int)
    return [(problem, deed, int(time), *virtual_start) for (problem, deed, _), time in zip(steps, times, strict=True)]


@st.composite
def practice(draw, start=MONDAY, problems=problems, deeds=deeds, waits=waits):
    """Short runs of deeds, each on one problem."""
    runs = draw(st.lists(st.tuples(problems, st.lists(st.tuples(deeds, waits), min_size=1, max_size=3)), max_size=12))
    return in_turn([(problem, *step) for problem, steps in runs for step in steps], start)


@st.composite
def contest(draw, number, virtual_start=None):
    """One to four submissions, in the first hundred minutes of a round."""
    step = st.tuples(st.sampled_from(ROUNDS[number].tolist()), st.sampled_from(["AC", "AC", "WA"]), short_waits)
    steps = draw(st.lists(step, min_size=1, max_size=4))
    return in_turn(steps, virtual_start, virtual_start) if virtual_start else in_turn(steps, OPENINGS[number])


@st.composite
def timed_histories(draw):
    """Practice and marks, and no contest, one, or five. The last round is left free."""
    rows = draw(practice(draw(st.sampled_from([MONDAY, OPENINGS[0] - 600, SEASON_ENDS]))))
    if draw(st.booleans()):
        rows += session(near(4, 30), start=MONDAY + DAY, apart=1000)  # far ahead of most tests
    for number in range(draw(st.sampled_from([0, 1, len(ROUNDS) - 1]))):
        rows += draw(contest(number, draw(st.sampled_from([None, None, OPENINGS[number] + 2 * DAY]))))
    return rows


histories = timed_histories() | practice() | practice().map(lambda rows: [(*row[:2], None) for row in rows])


def after(rows, wait):
    """A time that long after the history; None for a history without times."""
    times = [row[2] for row in rows]
    return None if None in times else max([MONDAY, *times]) + wait


def outside_contests(time):
    return time is None or not ((time >= OPENINGS) & (time <= OPENINGS + 2 * HOUR)).any()


def some_problem(rows):
    """Often one that the history holds already, and most often its last."""
    held = [row[0] for row in sorted(rows, key=lambda row: row[2] or 0)] or _FEW
    return st.just(held[-1]) | st.sampled_from(held) | problems


def rate_at(time, judge, *people):
    """As if each had been active until then, so that the same attempts have lapsed for all."""
    both = history(*people)
    return judge.ratings(replace(both, last_time=np.fmax(both.last_time, np.array(time, dtype=float))))


# The first law


@given(coefficients(), histories, waits, st.data())
def test_a_solve_without_a_pace_never_lowers_skill(values, rows, wait, data):
    problem, time = data.draw(some_problem(rows)), after(rows, 4 * HOUR + wait)
    assume(outside_contests(time))
    before, now = rate_at(time, tracker(**values), rows, [*rows, (problem, "AC", time)]).mean
    assert now >= before - ROUNDING


@given(coefficients(), timed_histories(), st.booleans(), st.integers(1, 1100), st.data())
def test_one_more_solve_in_a_contest_never_lowers_skill_however_slow(values, rows, virtual, seconds, data):
    start = max(after(rows, DAY), SEASON_ENDS) if virtual else None
    rows = [row for row in rows if virtual or row[2] < OPENINGS[-1]] + data.draw(contest(-1, start))
    time = data.draw(st.sampled_from([after(rows, seconds), (start or OPENINGS[-1]) + 2 * HOUR - 1]))
    solve = (data.draw(st.sampled_from(ROUNDS[-1].tolist())), "AC", time, start)
    before, now = rate_at(time, tracker(**values), rows, [*rows, solve]).mean
    assert now >= before - ROUNDING


@given(coefficients(), timed_histories(), st.integers(1, 2 * HOUR), st.data())
def test_an_attempt_that_is_solved_however_slowly_never_scores_below_one_that_fails(values, rows, seconds, data):
    problem, start = data.draw(some_problem(rows)), max(after(rows, 3 * HOUR), SEASON_ENDS)
    assume((problem, "helped") not in [row[:2] for row in rows])  # a helped solve fails its attempt
    rows, end = [*rows, (problem, "started", start)], start + 2 * HOUR
    failed, solved = rate_at(
        end, tracker(**values), [*rows, (problem, "gave-up", end)], [*rows, (problem, "AC", start + seconds)]
    ).mean
    assert solved >= failed - ROUNDING


# The second law


@settings(max_examples=150)
@given(coefficients(), histories, st.sampled_from(["WA", "CE", "gave-up"]), waits, st.data())
def test_a_failure_never_raises_skill(values, rows, failure, wait, data):
    before, now = rate(
        tracker(**values), rows, [*rows, (data.draw(some_problem(rows)), failure, after(rows, wait))]
    ).mean
    assert now <= before + ROUNDING


@settings(max_examples=150)
@given(coefficients(), histories, st.sampled_from(["WA", "gave-up"]), waits, waits, st.data())
def test_failing_and_then_solving_never_scores_below_failing_alone(values, rows, failure, wait, longer, data):
    """Failing alone includes the failure of any attempt that is left open."""
    problem = data.draw(some_problem(rows))
    failed = [*rows, (problem, failure, after(rows, wait))]
    time = after(failed, longer)
    assume(failure == "WA" or outside_contests(time))  # or else the solve may bring a contest's misses
    alone, then_solved = rate_at(
        time and time + 3 * HOUR, tracker(**values), failed, [*failed, (problem, "AC", time)]
    ).mean
    assert then_solved >= alone - ROUNDING


@pytest.mark.parametrize("minutes", [2, 20, 170])
def test_giving_up_on_a_solved_problem_takes_no_slow_solve_away(minutes):
    rows = session(near(-4, 2), apart=60 * minutes)
    before, now = rate(tracker(), rows, [*rows, (rows[-1][0], "gave-up", after(rows, 60))]).mean
    assert now <= before + ROUNDING


# The third law


@given(coefficients(), histories, st.lists(histories, min_size=1, max_size=3))
def test_nobody_else_changes_a_persons_figures(values, rows, others):
    alone, in_company = rate(tracker(**values), rows), rate(tracker(**values), *others, rows)
    assert np.array(in_company)[:, -1] == pytest.approx(np.array(alone)[:, 0], abs=ROUNDING)


# The fourth law


def before_and_after_a_year(judge, rows):
    """Submitting again to a solved problem shows nothing but the date."""
    rows = [*rows, (UNTOUCHED, "AC", after(rows, 3 * HOUR))]
    return rate(judge, rows, [*rows, (UNTOUCHED, "AC", after(rows, 365 * DAY))])[:2]


@given(coefficients(), timed_histories())
def test_a_year_away_widens_the_interval_and_leaves_the_skill(values, rows):
    mean, variance = before_and_after_a_year(tracker(**values), rows)
    assert mean[1] == pytest.approx(mean[0], abs=1e-6)
    assert variance[1] > variance[0]


@given(timed_histories())
def test_a_year_away_adds_the_variance_of_the_drift(rows):
    _, variance = before_and_after_a_year(tracker(early_walk=0), rows)
    assert variance[1] - variance[0] == pytest.approx(Coefficients().drift ** 2, rel=0.1)  # less near the grid's end


def test_old_evidence_fades():
    weak, strong = session(near(-1, 30), "WA"), near(3, 10)
    recent, long_ago = rate(tracker(), *(weak + session(strong, start=MONDAY + days * DAY) for days in (10, 3000))).mean
    assert long_ago > recent + 0.3


# The fifth law


@given(coefficients())
def test_someone_with_no_history_starts_as_a_beginner(values):
    assert rate(tracker(**values), []).mean[0] < np.quantile(DIFFICULTY, 0.2)


def could_be_a_beginner(judge, rows):
    """Whether their 95% interval reaches that of the beginners."""
    mean, variance = np.array(rate(judge, rows))[:2, 0]
    return mean - 1.96 * np.sqrt(variance) < judge.coefficients.beginner_mean + 1.96 * model.BEGINNER_SD


@pytest.mark.parametrize("count_weight", [0, 0.05])
@pytest.mark.parametrize(("solves", "beginner"), [(1, True), (5, False)])
@settings(max_examples=25, phases=[Phase.generate])
@given(coefficients(learned_by_a_fit=True), st.floats(2, 5), st.sampled_from([10, 600, 6 * HOUR]))
def test_five_hard_solves_leave_the_beginners_behind_and_one_does_not(
    count_weight, solves, beginner, values, level, apart
):
    """How many solves it takes depends on how far the judge's members stand from its beginners, so that is fixed."""
    population = {"member_mean": 0.0, "member_sd": 1.0, "practice_bias": 0.0, "try_share": 0.25}
    judge = tracker(**values | population | {"count_weight": count_weight})
    assert could_be_a_beginner(judge, session(near(level, solves), apart=apart)) == beginner


def test_five_hard_solves_put_a_stranger_above_the_middle_problem():
    assert rate(tracker(), session(near(4, 5))).mean[0] > np.median(DIFFICULTY) + 0.5


# The sixth law

EASY = near(-6, 200)
SKILL = np.linspace(-11, 11, 1000)
paces = st.sampled_from([10, 120, 600, 6 * HOUR])


@given(st.integers(1, 40), paces)
def test_easy_problems_at_most_rule_out_every_skill_below_the_cap(count, apart):
    judge, easy = tracker(), EASY[:count]
    c, above = judge.coefficients, SKILL[DIFFICULTY[easy].max() + model.EASIEST_GAP <= SKILL]
    start = c.beginner_share * stats.norm.pdf(above, c.beginner_mean, model.BEGINNER_SD)
    start += (1 - c.beginner_share) * stats.norm.pdf(above, c.member_mean, c.member_sd)
    assert (
        rate(judge, session(easy, apart=apart)).mean[0]
        <= np.average(above, weights=start)
        < np.quantile(DIFFICULTY, 0.6)
    )


@given(coefficients(), st.sampled_from([1, 20, len(EASY)]), paces, st.booleans())
def test_easy_problems_make_no_champion_however_many_and_however_fast(values, count, apart, marked):
    """A champion is at least one sd above the log's usual member."""
    judge, easy = tracker(np.where(np.isin(np.arange(PROBLEMS), EASY), -6, DIFFICULTY), **values), EASY[:count]
    starts = session(easy, "started", MONDAY - min(apart - 1, 600), apart) if marked else []
    assert rate(judge, session(easy, apart=apart) + starts).mean[0] < values["member_mean"] + values["member_sd"]


# The seventh law


@pytest.mark.parametrize("solved", [2, 3])
@pytest.mark.parametrize("minutes_apart", [2, 50, 480])
def test_a_hundred_editorials_add_little_to_a_regular_contestant(solved, minutes_apart):
    """0.7 logits are about 150 points on Codeforces."""
    tests = [
        row
        for problems, opens in zip(ROUNDS, OPENINGS, strict=True)
        for row in session(problems[:solved], start=opens + 900, apart=1500)
    ]
    copied = session(near(5, 100), start=SEASON_ENDS, apart=60 * minutes_apart)
    alone, with_practice = rate(tracker(), tests, tests + copied).mean
    assert alone < with_practice < alone + 0.7


# Marks that say nothing


@given(coefficients(), histories, waits, st.data())
def test_a_skip_says_nothing_of_skill(values, rows, wait, data):
    time = data.draw(st.sampled_from([after(rows, wait), *(row[2] for row in rows)]))
    before, now = np.array(rate(tracker(**values), rows, [*rows, (data.draw(some_problem(rows)), "skip", time)])).T
    assert now == pytest.approx(before, abs=ROUNDING)


@given(coefficients(), histories, waits, st.sampled_from([-600, 0, 40 * DAY]), st.data())
def test_a_helped_solve_says_nothing_of_skill_whenever_it_is_made_or_marked(values, rows, wait, delay, data):
    rows = [*rows, (_FEW[0], "CE", after(rows, 1) and MONDAY - DAY)]  # so that the account is as old without it
    time = data.draw(st.sampled_from([after(rows, wait), *(row[2] and row[2] + 5 for row in rows)]))
    helped = [(UNTOUCHED, "AC", time), (UNTOUCHED, "helped", time and time + delay)]
    before, now = np.array(rate_at(time, tracker(**values), rows, rows + helped)).T
    assert now == pytest.approx(before, abs=1e-6)
