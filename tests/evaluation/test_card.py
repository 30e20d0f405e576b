from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import ojskill
from ojskill.errors import ConvergenceError, InputError
from ojskill.evaluation import report_card
from ojskill.model import fixed
from ojskill.model.composed.simulation import simulate
from ojskill.model.joint import fitting

pytestmark = pytest.mark.usefixtures("quick_fits")


def refuse(*args, **kwargs):
    raise ConvergenceError("R-hat is 2.")


def ratings_of(judge):
    return pd.DataFrame({"user": [user.upper() for user in judge.data.history.users], "rating": judge.skill})


@pytest.fixture(scope="module")
def card(judge):
    return report_card(judge.data, ratings=ratings_of(judge))


def figures(card, test, measure, group="all"):
    return card.query("test == @test and measure == @measure and group == @group").set_index("method").value


def test_every_method_finds_the_truth_of_a_simulated_judge(card):
    labels, skills = figures(card, "hidden labels", "spearman"), figures(card, "ratings", "spearman", "sample")
    assert set(labels.index) == {"joint", "ridge", "Rasch", "solver count"}
    assert set(skills.index) == {"joint", "irt", "normal", "ten hardest", "Rasch", "solve count"}
    assert min(labels.min(), skills.min()) > 0.3
    assert figures(card, "hidden visits", "auc", "sample").min() > 0.6
    skipped = {note.partition(":")[0] for note in card.attrs["notes"] if "skipped" in note}
    assert skipped == {"Next contests", "Time to solve", "Topics in contests"}  # no contest comes after the cut
    assert card.value.notna().all()


def test_a_group_holds_the_same_cases_for_every_method(card):
    assert (card.groupby(["test", "group", "measure"]).cases.nunique() == 1).all()
    assert not card.duplicated(["test", "group", "method", "measure"]).any()


def test_joint_is_calibrated_on_its_own_simulation(card):
    bands = card[card.test == "calibration"].pivot(index=["group", "cases"], columns="measure", values="value")
    error = np.sqrt(bands.forecast * (1 - bands.forecast) / bands.index.get_level_values("cases"))
    assert len(bands) > 5
    assert ((bands.solved - bands.forecast).abs() < 4 * error).all()


def test_a_failed_sampler_is_a_note_and_the_rest_is_repeatable(judge, card, monkeypatch):
    monkeypatch.setattr(fixed, "fit", refuse)
    shares = []
    again = report_card(judge.data, ratings=ratings_of(judge), progress=lambda stage, share: shares.append(share))
    assert "Ratings: irt did not converge, and is left out. R-hat is 2." in again.attrs["notes"]
    assert again[again.group != "sample"].to_numpy().tolist() == card[card.group != "sample"].to_numpy().tolist()
    assert shares == sorted(shares)
    assert len(set(shares)) == 6  # the five tests of people share one fit, and the two of later solves another


def test_a_failed_joint_fit_is_a_note_on_each_test(judge, monkeypatch):
    monkeypatch.setattr(fitting, "fit", refuse)
    notes = report_card(judge.data).attrs["notes"]
    assert "Later solves: skipped, as joint did not converge. R-hat is 2." in notes


def test_without_labels_the_other_tests_run(judge):
    data = replace(judge.data, catalogue=replace(judge.data.catalogue, label=np.full(100, np.nan)))
    card = report_card(data, ratings=ratings_of(judge))
    assert figures(card, "ratings", "spearman")["ten hardest"] > 0.3
    assert set(figures(card, "hidden visits", "auc").index) == {"joint", "Rasch", "solver count"}
    assert sum("labels to hide" in note for note in card.attrs["notes"]) == 2


@pytest.mark.parametrize(("users", "problems"), [(1, 10), (1, 60), (2, 30), (3, 200), (12, 12), (40, 2)])
def test_tiny_data_get_figures_or_a_note_for_each_test(users, problems, monkeypatch):
    monkeypatch.setattr(fixed, "fit", refuse)
    judge = simulate(users=users, problems=problems, seed=2, settings={"label_share": 1, "activity_mean": 2})
    card = report_card(judge.data, ratings=ratings_of(judge))
    skipped = {note.partition(":")[0].lower() for note in card.attrs["notes"] if "skipped. It needs" in note}
    tests = {"hidden labels", "hidden series", "hidden visits", "later solves", "later submissions", "ratings"}
    tests |= {"next contests", "time to solve", "minutes", "topics in contests", "topics in practice"}
    assert tests - set(card.test) == skipped


def test_a_log_without_solves_is_refused():
    with pytest.raises(InputError, match="Nobody solved anything"):
        ojskill.evaluate(pd.DataFrame({"user": ["a"], "problem": ["p"], "verdict": ["WA"]}))
