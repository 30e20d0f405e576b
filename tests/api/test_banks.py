"""The bundled banks, offline and against the synthetic judges of tests/judges/fake.py."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import ojskill
from ojskill import banks
from ojskill.store import fitfile
from tests.judges.fake import OUTAGE_PAGE

START = 1_700_000_000


@pytest.mark.parametrize("judge", ["aoj", "atcoder", "codeforces"])
def test_a_bank_is_small_and_holds_no_title_link_or_label(judge):
    bank = fitfile.load(banks.path_of(judge))
    catalogue = bank.catalogue
    assert banks.path_of(judge).stat().st_size <= 3_200_000
    assert len(bank.history) == 0
    assert np.isnan(catalogue.label).all()
    assert {*catalogue.title, *catalogue.url} == {""}
    # Its only tags are practice sets and AtCoder's series, and Codeforces has neither.
    tags = {tag for cell in catalogue.tags for tag in cell.split("|")}
    assert tags == {""} if judge == "codeforces" else len(tags) < 30
    assert "up to" in bank.fitted.origin.credit


@pytest.mark.parametrize(
    ("judge", "tables"),
    [
        ("aoj", ["aoj-2020/problems.csv", "catalogues-2026/aoj-problems.csv"]),
        ("codeforces", ["codeforces-2019/problems.csv", "catalogues-2026/codeforces-problems.csv"]),
    ],
)
def test_a_bank_agrees_with_its_data(judge, tables, real_data):
    problems = ojskill.load(judge).problems(problems=[real_data / table for table in tables])
    assert spearmanr(problems.difficulty, problems.label, nan_policy="omit").statistic > 0.95
    assert (problems.title[problems.problem.isin(offered(judge))] != "").all()


@pytest.mark.parametrize(("judge", "level"), [("aoj", 100), ("atcoder", 0), ("codeforces", 1000)])
def test_a_new_account_is_a_beginner_and_is_ranked_only_among_all_of_a_judges_users(judge, level):
    bank, nothing = ojskill.load(judge), pd.DataFrame({"problem": []})
    assert bank.users(solved=nothing).skill[0] < level
    assert ("of users" in bank.recommend(solved=nothing).attrs["standing"]["you"]) == (judge == "aoj")


def test_the_codeforces_bank_knows_its_twins_offline():
    picks = ojskill.load("codeforces").recommend(solved=pd.DataFrame({"problem": ["1008C"]}), level="any", n=20_000)
    assert {"1007A", "1007B", "1008D"} & set(picks.problem) == {"1007B"}


def test_hello_world_is_easier_than_the_second_course():
    difficulty = ojskill.load("aoj").problems().set_index("problem").difficulty
    assert difficulty["ITP1_1_A"] < difficulty[difficulty.index.str.startswith("ALDS1_")].min()


def offered(judge):
    bank = fitfile.load(banks.path_of(judge))
    return bank.catalogue.ids[bank.fitted.offered]


def test_introductory_problems_lie_at_the_bottom_of_aoj():
    problems = ojskill.load("aoj").problems()
    assert (problems.index[problems.problem.str.startswith("ITP1_")] < len(problems) / 8).all()


def five_solves(first):
    """Of AOJ's problems in order of difficulty, from that place on."""
    problems = ojskill.load("aoj").problems().set_index("problem").difficulty[offered("aoj")].sort_values()
    return pd.DataFrame({"problem": problems.index[first : first + 5]})


def test_a_newcomer_gets_linked_picks_offline(default_db):
    picks = ojskill.load("aoj").recommend(solved=five_solves(0))
    assert len(picks) == 10
    assert (picks.url == "https://onlinejudge.u-aizu.ac.jp/problems/" + picks.problem).all()
    assert "of users" in picks.attrs["standing"]["you"]
    assert not default_db.exists()


def test_five_hard_solves_leave_the_beginners_behind():
    bank = ojskill.load("aoj")
    median = bank.problems().set_index("problem").difficulty[offered("aoj")].median()
    assert bank.users(solved=five_solves(1800)).skill[0] > median > bank.users(solved=five_solves(0)).skill_high[0]


def new_rounds(fake, name, labels):
    for contest in range(30):
        for index, label in zip("ABCDEFG", labels, strict=True):
            problem, group = name(contest, index)
            shifted = label + 100 * (contest % 3)
            fake.add_problem(
                problem, title=f"Task {problem}", label=shifted, contest=group, start=START + contest * 10**6
            )


@pytest.mark.parametrize(
    ("judge", "name"),
    [
        ("codeforces", lambda contest, index: (f"{3000 + contest}{index}", str(3000 + contest))),
        ("atcoder", lambda contest, index: (f"abc{800 + contest}_{index.lower()}", f"abc{800 + contest}")),
    ],
)
def test_users_whose_solves_are_all_newer_than_any_bank_get_picks_at_their_level(serve, judge, name):
    fake = serve(judge)
    new_rounds(fake, name, [800, 1100, 1500, 1900, 2300, 2800, 3200])
    for user, reach in (("weak", "AB"), ("strong", "ABCDE")):
        for contest in range(15):
            for minute, index in enumerate(reach):
                fake.submit(user, name(contest, index)[0], "AC", time=START + contest * 10**6 + 1190 * (minute + 1))

    bank = ojskill.load(judge)
    picks = bank.recommend("weak", "strong", each=True)
    level, users = picks.groupby("user").difficulty.mean(), bank.users("weak", "strong").set_index("user")
    assert len(picks) == 20
    assert picks.title.str.startswith("Task").all()
    assert picks.url.str.startswith("https://").all()
    # Each lies between the hardest that they always solved and the easiest that they always missed, near enough.
    assert 1100 < users.contest_level["weak"] < 1800
    assert 2300 < users.contest_level["strong"] < 3100
    assert (level - users.skill).abs().max() < 250


def test_the_twin_of_a_fetched_solve_is_never_offered(serve):
    fake = serve("codeforces")
    for problem, listed in (("1900A", True), ("1901C", False), ("1100A", True), ("1101C", False), ("1902A", True)):
        fake.add_problem(
            problem, title=f"Task {problem[:3]}{problem == '1902A'}", label=1500, start=START, listed=listed
        )
    for problem in ("1901C", "1101C"):
        fake.submit("alice", problem, "AC", time=START + 600)
    assert list(ojskill.load("codeforces").recommend("alice", level="any").problem) == ["1902A"]


def test_aoj_handle_in_problems_out_even_when_the_judge_is_down(serve):
    fake = serve("aoj")
    for problem in [*offered("aoj"), "9999_NEW"]:
        fake.add_problem(problem, title=f"Title {problem}")
    for problem in ("0001", "0002", "0003", "9999_NEW"):
        fake.submit("Alice", problem, "AC")
    fake.add_user("newbie")

    picks = ojskill.load("aoj").recommend("alice")
    assert len(set(picks.problem) - {"0001", "0002", "0003"}) == 10
    assert (picks.title == "Title " + picks.problem).all()
    about_problems = " ".join(ojskill.load("aoj").problems().attrs["notes"])
    for words in ("Left out 1 problem with neither a label", "bank is fitted to"):
        assert (words in about_problems, words in " ".join(picks.attrs["notes"])) == (True, False)
    assert len(ojskill.load("aoj").recommend("newbie")) >= 8
    assert len(ojskill.load("aoj").recommend("newbie", fill=True)) == 10
    assert sorted(ojskill.load("aoj").users("alice", "newbie").solved) == [0, 3]

    fake.fault = lambda request: OUTAGE_PAGE
    stale = ojskill.load("aoj").recommend("alice")
    assert list(stale.problem) == list(picks.problem)
    assert any("Using the stored history" in note for note in stale.attrs["notes"])


def test_a_fetched_file_is_fitted_directly_with_added_labels(serve, tmp_path):
    fake = serve("aoj")
    for user in range(1, 6):
        for problem in range(user):
            fake.submit(f"user{user}", f"000{problem}", "AC")
    ojskill.fetch("aoj", [f"user{user}" for user in range(1, 6)], db=tmp_path / "club.sqlite")
    labels = pd.DataFrame({"problem": ["0000", "0004"], "label": [100, 500]})
    fit = ojskill.fit(tmp_path / "club.sqlite", problems=labels)
    assert list(fit.users().solved) == [5, 4, 3, 2, 1]
    assert fit.problems().label.count() == 2
