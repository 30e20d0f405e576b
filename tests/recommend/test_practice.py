"""The rules that make tomorrow's list differ from today's, and the filters that need contests or dates."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ojskill.common.options import LEVELS
from ojskill.data import Dataset, Submissions
from ojskill.errors import InputError
from ojskill.model.uptake import Uptake
from ojskill.recommend import Candidates, Request, choose
from tests.recommend.world import DAY, Rasch, catalogue_of, history_of

SIZE = 60
EVERYTHING = {"count": SIZE}
GRADED = np.linspace(-3, 3, SIZE)
# Round r holds problems 4r to 4r + 3, and runs for the hour around the start of day r + 1.
OPENS = (np.arange(SIZE) // 4 + 1) * DAY - 1800.0
ROUNDS = catalogue_of(SIZE, per_contest=4, released=OPENS, ends=OPENS + 3600)
PLAIN = catalogue_of(SIZE)


def ask(history, catalogue=PLAIN, *, skill=0.0, levels=0.0, crowd=None, weak=None, offered=True, **request):
    candidates = Candidates(
        Dataset(catalogue, history),
        Rasch(np.full(len(history), skill), np.broadcast_to(levels, SIZE)),
        Uptake.fit(Dataset(catalogue, crowd or history_of([[]]))),
        np.full(SIZE, 50),
        np.broadcast_to(offered, SIZE),
    )
    return choose(candidates, np.arange(len(history)), Request(**request), weak)


def missing(picks):
    return set(range(SIZE)) - set(picks.problems)


def test_a_failure_rests_for_two_weeks_before_the_users_last_submission():
    history = history_of([[]], failures={0: range(20)})  # problem p on day p + 1
    picks = ask(history, **EVERYTHING)
    assert missing(picks) == set(range(6, 20))
    assert "14 resting after a failure, which --retry lists" in picks.notes[0]


def test_a_rest_runs_from_the_latest_try():
    history = history_of([[]], failures={0: range(20)})
    tried_again = replace(history, submissions=history.submissions.joined(Submissions.of([0], 0, 0, history.last_time)))
    assert missing(ask(tried_again, **EVERYTHING)) == {0, *range(6, 20)}


def test_each_members_rest_runs_on_their_own_clock():
    assert missing(ask(history_of([[], range(30, 50)], failures={0: [7]}), **EVERYTHING)) == {7, *range(30, 50)}


def test_a_failure_without_a_time_rests():
    assert missing(ask(history_of([[]], failures={0: [3, 4]}, dated=False), **EVERYTHING)) == {3, 4}


@pytest.mark.parametrize("asked", [{"chance": None}, {"retry": True}, {"upsolve": True}])
def test_nothing_rests_from_a_forecast_a_retry_or_an_upsolve(asked):
    assert 0 in ask(history_of([[]], failures={0: [0]}), ROUNDS, **EVERYTHING, **asked).problems


def test_a_cut_list_of_retries_says_how_long_it_is():
    assert "-n 12 lists them all" in ask(history_of([[]], failures={0: range(12)}), retry=True, chance=None).notes[0]


def test_untouched_leaves_out_what_any_member_submitted_to():
    history = history_of([[1], [2]], failures={1: [3]})
    assert missing(ask(history, untouched=True, chance=None, **EVERYTHING)) == {1, 2, 3}


def test_upsolve_needs_a_submission_while_the_contest_ran():
    # Problem 0 falls on day 1, in round 0; problem 20 on day 2, four days before its round; 9 on day 3, in round 2.
    picks = ask(history_of([[0, 20]], failures={0: [9]}), ROUNDS, upsolve=True, chance=None, **EVERYTHING)
    assert set(picks.problems) == {1, 2, 3, 8, 9, 10, 11}
    assert not any("counts as entering" in note for note in picks.notes)


@pytest.mark.parametrize(("catalogue", "dated"), [(catalogue_of(SIZE, per_contest=4), True), (ROUNDS, False)])
def test_without_times_any_submission_enters_a_contest_and_a_note_says_so(catalogue, dated):
    picks = ask(history_of([[20]], dated=dated), catalogue, upsolve=True)
    assert set(picks.problems) == {21, 22, 23}
    assert "counts as entering" in picks.notes[-1]


def test_since_goes_by_release_and_else_by_first_submission():
    assert missing(ask(history_of([[]]), ROUNDS, since=OPENS[8], **EVERYTHING)) == set(range(8))
    picks = ask(history_of([[]]), crowd=history_of([[5, 6, 7]]), since=2 * DAY)
    assert set(picks.problems) == {6, 7}
    assert "1 released earlier; 57 without a date" in picks.notes[0]
    assert "first submission" in picks.notes[-1]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"upsolve": True}, "`contest` column"),
        ({"since": 0}, "`released` column"),
        ({"untouched": True, "retry": True}, "--retry .* --untouched"),
        ({"untouched": True, "solved_before": 0}, "--solved-before .* --untouched"),
    ],
)
def test_a_filter_that_cannot_work_is_refused(asked, message):
    with pytest.raises(InputError, match=message):
        ask(history_of([[]]), **asked)


@pytest.mark.parametrize(("skill", "end", "nearest"), [(5, "top", range(50, 60)), (-5, "bottom", range(10))])
def test_the_ends_of_the_judge_are_named_and_filled_only_on_request(skill, end, nearest):
    bare, filled = (ask(history_of([[]]), skill=skill, levels=GRADED, fill=fill) for fill in (False, True))
    assert not len(bare.problems)
    assert f"the {end} of the judge" in bare.notes[0]
    assert set(filled.problems) == set(nearest)
    assert all("outside the band" in reason for reason in map(str, filled.reasons))


@given(st.floats(-9, 9), st.sampled_from([0.2, 0.5, 0.8]), st.integers(0, SIZE), st.booleans())
def test_the_better_option_has_the_picks_that_it_promises(skill, chance, solves, ladder):
    asked = {"history": history_of([range(solves)]), "skill": skill, "levels": GRADED, "ladder": ladder}
    picks = ask(**asked, chance=chance)
    assert (picks.better_option is None) == (len(picks.problems) == min(10, SIZE - solves))
    if picks.better_option:
        option, value = picks.better_option
        more = len(ask(**asked, chance=LEVELS[value] if option == "--level" else float(value)).problems)
        assert more > len(picks.problems)
        assert f"{option} {value} has {more} pick" in picks.notes[0]


def test_a_list_is_on_target_on_average():
    levels, history = np.linspace(-0.6, 0.6, SIZE), history_of([[]])
    means = [ask(history, levels=levels, seed=seed).chances.mean() for seed in range(20)]
    # Ten independent draws from this band would have a mean with a standard deviation of 0.025.
    assert np.std(means) < 0.015


def test_a_novice_is_led_through_the_first_course_despite_its_one_tag_and_contest():
    course = np.where(np.arange(SIZE) < 15, "course", "").astype(object)
    rng = np.random.default_rng(0)
    crowd = history_of([[*range(rng.integers(12, 16)), *rng.permutation(np.arange(15, SIZE))[:12]] for _ in range(100)])
    picks = ask(history_of([[0, 1]]), catalogue_of(SIZE, tags=course, contest=course), crowd=crowd)
    assert 2 in picks.problems
    assert (picks.problems < 15).sum() >= 8


def test_a_reason_names_a_weak_topic_of_the_problem_and_a_blind_one_does_not():
    tags = np.array(["dp|math", "dp on trees"] * (SIZE // 2), dtype=object)
    picks = ask(history_of([[]]), catalogue_of(SIZE, tags=tags), weak={0: ["geometry", "dp"]}, **EVERYTHING)
    assert ["practises dp, a weak topic for you" in reason for reason in map(str, picks.reasons)] == list(
        picks.problems % 2 == 0
    )
    assert not any("weak" in reason for reason in map(str, picks.blind_reasons))
