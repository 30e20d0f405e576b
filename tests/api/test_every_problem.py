"""Problems without a label or a log: in the bundled banks, newer than them, and in a user's copy."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ojskill
from ojskill import banks
from ojskill.banks import copies
from ojskill.fits.people import People
from ojskill.judges import aoj
from ojskill.judges.records import Problem
from ojskill.report import estimates
from ojskill.results import LevelFormat
from ojskill.store import fitfile
from ojskill.store.database import connect

START = 1_900_000_000


def store_catalogue(path, judge, problems):
    with connect(path, create=True) as database:
        database.save_catalogue(judge, problems)


def new_round(name, contest, tags=""):
    """Five problems with fewer solvers and longer solutions from first to last, and one that nobody solved."""
    facts = [(9000, 20), (5000, 60), (1500, 150), (300, 500), (20, 1500), (0, None)]
    return [
        Problem(name(place), f"Task {place}", None, contest, START, tags=tags, ends=START + 7200)._replace(
            solvers=solvers, submissions=3 * solvers, shortest=shortest
        )
        for place, (solvers, shortest) in enumerate(facts)
    ]


@pytest.mark.parametrize(
    ("judge", "name", "contest"),
    [
        ("aoj", lambda place: f"777{place}", "Camp"),
        ("atcoder", lambda place: f"abc999_{'abcdef'[place]}", "abc999"),
        ("codeforces", lambda place: f"9000{'ABCDEF'[place]}", "9000"),
    ],
)
def test_a_problem_newer_than_the_bank_is_rated_from_the_catalogue(default_db, judge, name, contest):
    store_catalogue(default_db, judge, new_round(name, contest, "jag prelim" if judge == "aoj" else ""))
    bank, ids = ojskill.load(judge), [name(place) for place in range(6)]
    rows = bank.problems().set_index("problem").loc[ids]
    assert (np.diff(rows.difficulty[:5]) > 0).all()
    assert rows.difficulty.iloc[5] > rows.difficulty.iloc[3]
    assert rows.solvers.tolist() == [9000, 5000, 1500, 300, 20, 0]
    assert set(zip(rows.contest, rows.basis, strict=True)) == {(contest, "catalogue")}
    assert rows.label.isna().all()
    assert rows.difficulty.notna().all()
    assert set(bank.recommend(solved=pd.DataFrame({"problem": ids[:1]}), level="any").problem) == set(ids[1:5])


def test_a_young_aoj_contest_is_rated_much_as_it_will_be_when_old(default_db):
    def rated(solvers):
        rows = [{"id": f"777{at}", "solvedUser": count, "submissions": 3 * count} for at, count in enumerate(solvers)]
        held = aoj.parse_contests({"contests": [{"abbr": "New", "year": 2030, "days": [{"problems": rows}]}]})
        store_catalogue(default_db, "aoj", aoj.join_catalogue(aoj.parse_problems(rows), {"ICPC/PRELIM": held}))
        return ojskill.load("aoj").problems().query("contest == 'New'").sort_values("problem").difficulty.to_numpy()

    young, old = rated([12, 8, 5, 3, 2, 1]), rated([1200, 800, 500, 300, 200, 100])
    assert young[0] < 150
    assert (np.diff(young) > 0).all()
    assert young[:-1] == pytest.approx(old[:-1], abs=75)
    assert young[-1] == pytest.approx(old[-1], abs=100)  # a lone solver says little, so that estimate is shrunk


def test_the_aoj_bank_knows_years_but_takes_none_for_a_contests_hours():
    bank, solved = ojskill.load("aoj"), pd.DataFrame({"problem": ["1100"]})
    picks = bank.recommend(solved=solved, tags="icpc prelim", since="2025-01-01", level="any", n=50)
    assert set(picks.problem) == set(bank.problems().query("contest == 'ICPCPrelim2025'").problem) != set()
    assert np.isnan(banks.load("aoj").posterior.tracker.contests.opens).all()


def test_a_closed_problem_is_not_offered_whatever_tags_a_table_gives_it():
    bank, solved = ojskill.load("aoj"), pd.DataFrame({"problem": ["1100"]})
    closed = set(bank.problems().query("tags.str.contains('unavailable')").problem)
    assert closed
    for tables in ([], [pd.DataFrame({"problem": sorted(closed), "tags": "mine"})]):
        assert closed.isdisjoint(bank.recommend(solved=solved, level="any", n=5000, problems=tables).problem)


def test_a_library_course_of_aoj_is_a_topic(default_db):
    store_catalogue(default_db, "aoj", [Problem(name, tags=name[:3]) for name in ("CGL_1_A", "CGL_1_B", "DPL_1_A")])
    solved = pd.DataFrame({"problem": ["DPL_1_A"]})
    for tag in ("geometry", "CGL"):
        picks = ojskill.load("aoj").recommend(solved=solved, tags=tag, level="any")
        assert set(picks.problem) == {"CGL_1_A", "CGL_1_B"}
    topics = {"dp", "graphs", "data structures", "geometry", "number theory"}
    assert ojskill.load("aoj")._questions.members.fitted.topics == topics
    assert not ojskill.load("atcoder")._questions.members.fitted.topics


def test_a_banks_problems_say_what_each_difficulty_rests_on():
    rows = ojskill.load("atcoder").problems().set_index("problem")
    assert list(rows.columns[-5:]) == ["label", "url", "contest", "tags", "basis"]
    assert rows.basis[["abc080_d", "abc400_a", "dp_z"]].tolist() == ["log", "label", "catalogue"]
    assert rows.loc["dp_z", ["url", "contest", "tags"]].tolist() == [
        "https://atcoder.jp/contests/dp/tasks/dp_z",
        "",
        "dp",
    ]
    assert rows.solvers.isna().all()
    assert not ojskill.load("aoj").problems().contest.str.startswith("group").any()
    assert ojskill.load("codeforces").problems().set_index("problem").contest[["1007A", "1008C"]].tolist() == [
        "1007",
        "1008",
    ]


def test_a_label_that_comes_later_narrows_a_catalogues_estimate():
    def estimate(**tables):
        return ojskill.load("atcoder").problems(**tables).set_index("problem").loc["typical90_bs"]

    before, after = estimate(), estimate(problems=pd.DataFrame({"problem": ["typical90_bs"], "label": [2000]}))
    assert after.difficulty == pytest.approx(2000, abs=150)
    assert after.difficulty_high - after.difficulty_low < (before.difficulty_high - before.difficulty_low) / 2


def test_a_practice_set_counts_and_can_be_asked_for_offline():
    solved = pd.DataFrame({"problem": [f"dp_{letter}" for letter in "abcdefghij"]})
    bank = ojskill.load("atcoder")
    assert bank.users(solved=solved).solved[0] == 10
    picks = bank.recommend(solved=solved, tags="typical90")
    assert len(picks) == 10
    assert (picks.url == "https://atcoder.jp/contests/typical90/tasks/" + picks.problem).all()
    everything = bank.recommend(solved=solved, level="any", n=20_000).problem
    assert not everything.str.match("ahc|xmascon").any()


def test_a_contest_in_a_file_counts_as_one_without_a_catalogue():
    catalogue = banks.load("atcoder").catalogue
    start = catalogue.released[catalogue.index["abc350_a"]]
    log = pd.DataFrame({"problem": ["abc350_a", "abc350_b"], "verdict": "AC", "time": [start + 300, start + 900]})
    picks = ojskill.load("atcoder").recommend(solved=log, upsolve=True, level="any")
    assert set(picks.problem) == {f"abc350_{letter}" for letter in "cdefg"}
    assert not any("has no time" in note for note in picks.attrs["notes"])


def test_a_marathon_is_named_among_the_solves_and_listed_on_the_page(serve):
    fake = serve("atcoder")
    for problem in ("abc001_1", "ahc001_a"):
        fake.add_problem(problem, title=f"Task {problem}", contest=problem[:6], start=START)
        fake.submit("alice", problem, "AC", time=START + 60)
    bank = ojskill.load("atcoder")
    users = bank.users("alice")
    assert users.solved[0] == 1
    assert "1 solved problem has no difficulty, so it does not count ('ahc001_a')." in users.attrs["notes"]
    columns = estimates.problems(bank._questions.members.fitted, LevelFormat.of(bank._questions.members.fitted))[
        "columns"
    ]
    assert pd.DataFrame(columns).set_index("id").difficulty.isna().loc[lambda unrated: unrated].index.tolist() == [
        "ahc001_a"
    ]


def test_a_released_copy_gains_the_problems_of_the_bundled_bank(tmp_path, monkeypatch, default_db):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    bundled = ojskill.load("aoj").problems().set_index("problem").difficulty
    released = Path(__file__).parents[1] / "fixtures/bank-copy-v2.nc"
    copies.copy_path("aoj").parent.mkdir(parents=True)
    shutil.copy(released, copies.copy_path("aoj"))
    gained = bundled.drop(fitfile.load(released).catalogue.ids, errors="ignore")
    store_catalogue(default_db, "aoj", new_round(lambda place: f"777{place}", "Camp"))
    found = ojskill.load("aoj").problems().set_index("problem").difficulty
    assert found[gained.index].to_numpy() == pytest.approx(gained.to_numpy(), abs=1)
    assert found["7770"] < found["7774"]


def test_a_copy_without_contest_times_gains_them(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    bundled = banks.load("atcoder")
    copies.copy_path("atcoder").parent.mkdir(parents=True)
    banks.save(
        banks.distil(People.nobody(bundled), offered=bundled.offered, judge="atcoder", credit=""),
        copies.copy_path("atcoder"),
    )
    ours, theirs = (bank.posterior.tracker.contests for bank in (banks.load("atcoder"), bundled))
    assert np.isfinite(theirs.opens).sum() > 7000
    np.testing.assert_array_equal([ours.opens, ours.closes], [theirs.opens, theirs.closes])
    assert list(ours.rounds) == list(theirs.rounds)
