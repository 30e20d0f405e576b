from ojskill.model.composed.following import rated
from tests.model.tracker.people import DAY, HOUR, ROUND, ROUND_OPENS, history, tracker


def test_a_kept_trajectory_is_not_used_for_a_history_that_has_become_a_virtual_contest():
    judge, start = tracker(), ROUND_OPENS + 100 * DAY
    solve = (int(ROUND[0]), "AC", start + HOUR)
    assert rated(judge, history([solve])).recent_tests == 0
    assert rated(judge, history([(*solve, start)])).recent_tests == len(ROUND)
