import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from ojskill.evaluation import scores

tied = st.integers(0, 5).map(float)


@given(st.lists(st.tuples(tied, tied), min_size=2, max_size=30))
def test_spearman_matches_scipy_with_ties(pairs):
    x, y = np.array(pairs).T
    if len(set(x)) == 1 or len(set(y)) == 1:
        assert np.isnan(scores.spearman(x, y))
    else:
        assert scores.spearman(x, y) == pytest.approx(stats.spearmanr(x, y).statistic)


@given(st.lists(tied, min_size=1, max_size=15), st.lists(tied, min_size=1, max_size=15))
def test_auc_counts_the_pairs_in_order(wins, losses):
    expected = np.mean([(win > loss) + (win == loss) / 2 for win in wins for loss in losses])
    happened = np.arange(len(wins + losses)) < len(wins)
    assert scores.auc(np.array(wins + losses), happened) == pytest.approx(expected)


def test_losses_by_hand():
    assert scores.mean_error(np.array([1.0, 5, 2]), np.array([2.0, 0, 2])) == 2
    assert scores.log_loss(np.array([0.5, 0.75]), np.array([True, False])) == pytest.approx(np.log(8) / 2)
    assert scores.log_loss(np.array([0.0]), np.array([True])) == pytest.approx(np.log(10_000))


def test_solved_problems_take_no_place_among_the_picks():
    table = np.array([[9.0, 8, 7, 6], [1, 2, 3, 4]])
    solved = np.array([[1, 0, 0, 0], [0, 0, 0, 0]], dtype=bool)
    later = np.array([[0, 0, 1, 1], [1, 1, 0, 1]], dtype=bool)
    assert scores.hits(table, solved, later, picks=2) == 2


def test_methods_are_compared_on_the_same_cases():
    estimates = {"whole": np.array([1.0, 2, 12]), "partial": np.array([2.0, 4, np.nan])}
    rows = scores.compare("t", estimates, np.zeros(3), {"error": scores.mean_error})
    assert [(row.group, row.method, row.value, row.cases) for row in rows] == [
        ("all", "whole", 5, 3),
        ("sample", "whole", 1.5, 2),
        ("sample", "partial", 3, 2),
    ]


def test_bands_leave_out_unknown_outcomes_and_hold_certainty():
    rows = scores.by_band("t", "m", np.array([0.0, 0.05, 0.09, 1.0]), {"won": np.array([1, np.nan, 0, 1])})
    assert [(row.group, row.value, row.cases) for row in rows] == [("0% to 10%", 0.5, 2), ("90% to 100%", 1, 1)]
