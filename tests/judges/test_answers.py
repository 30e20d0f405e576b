"""What fetched data lead to: who is locked out, what counts as solved, and what is offered."""

import pandas as pd
import pytest

import ojskill
from ojskill.api.inputs import FitFiles
from ojskill.common.constants import FAILED, UNJUDGED
from ojskill.common.progress import silent
from tests.judges.fake import EPOCH, OUTAGE_PAGE

ESTIMATES = ["skill", "skill_low", "skill_high", "try_rate"]


def on_offer(fit, *users, **options):
    return set(fit.recommend(*users, level="any", n=20_000, **options).problem)


@pytest.mark.parametrize(
    ("judge", "problems", "verdict", "named"),
    [
        ("aoj", ["0001", "0002"], 12, "STATUS_12"),
        ("atcoder", ["abc300_a", "abc300_b"], "ZZ", "ZZ"),
        ("codeforces", ["4A", "71A"], "Passed", "Passed"),  # a file's would be a solve
    ],
)
def test_a_verdict_of_unknown_outcome_is_a_try_and_is_named_every_time(serve, judge, problems, verdict, named):
    fake = serve(judge)
    for problem, label in zip(problems, (800, 900), strict=True):
        fake.add_problem(problem, label=label)
    fake.submit("ann", problems[0])
    fake.submit("ann", problems[1], verdict)
    for fault in (None, OUTAGE_PAGE):  # the second answer comes from the file alone
        fake.fault = lambda request, fault=fault: fault
        users = ojskill.load(judge).users("ann")
        assert list(users.solved) == [1]
        assert (
            f"Counted 1 submission as unjudged, since ojskill knows no outcome for '{named}'." in users.attrs["notes"]
        )
    assert on_offer(ojskill.load(judge), "ann", retry=True) == {problems[1]}


def test_status_minus_one_is_known_as_unjudged_and_can_be_given_an_outcome(serve, default_db):
    serve("aoj").submit("ann", "0001", -1)
    assert not any("STATUS" in note for note in ojskill.fetch("aoj", "ann").notes)
    assert list(FitFiles(failed=["status_-1"]).dataset(default_db, silent).history.first_try) == [FAILED]
    assert list(FitFiles().dataset(default_db, silent).history.first_try) == [UNJUDGED]


@pytest.fixture
def club(serve):
    """Ann and bob have each solved a few problems of Codeforces alone."""
    fake = serve("codeforces")
    for day, problem in enumerate(["4A", "71A", "231A", "455A", "456C", "580C", "580D"]):
        fake.add_problem(problem, label=800 + 100 * day, start=EPOCH - 86400 * (day + 1))
    fake.add_problem("456C", "Task 455A", start=fake.problems["455A"].start, listed=False)
    for user, problem in (("ann", "4A"), ("ann", "71A"), ("bob", "4A")):
        fake.submit(user, problem)
    return fake


@pytest.mark.parametrize("problem", ["455A", "456C"], ids=["itself", "its twin"])
def test_a_teams_solve_is_solved_for_each_member_and_says_nothing_of_skill(club, problem):
    club.submit_as_team(["ann", "Bob"], problem, "WA")
    bank = ojskill.load("codeforces")
    before = bank.users("ann", "bob")
    assert "455A" in on_offer(bank, "ann")
    club.submit_as_team(["ann", "Bob"], problem)
    club.submit_as_team(["ann", "Bob"], "4A")

    after = bank.users("ann", "bob")
    assert after[ESTIMATES].equals(before[ESTIMATES])
    assert list(after.solved - before.solved) == [1, 1]
    assert "Counted 2 solves made in a team as solved, but not towards skill." in after.attrs["notes"]
    assert on_offer(bank, "ann") == {"231A", "580C", "580D"}
    assert on_offer(bank, "bob") == {"71A", "231A", "580C", "580D"}


def test_a_teams_solve_has_its_date(club):
    club.submit("ann", "455A", "WA")
    club.submit_as_team(["ann", "bob"], "455A", time=pd.Timestamp("2022-06-01", tz="UTC").timestamp())
    bank = ojskill.load("codeforces")
    assert [bank.users("ann", until=day).solved[0] for day in ("2022-05-31", "2022-06-01")] == [2, 3]
    offered = ["455A" in on_offer(bank, "ann", solved_before=day) for day in ("2022-06-01", "2022-06-02")]
    assert offered == [False, True]


def test_a_teams_submission_still_being_judged_is_read_again(club):
    club.cap = 2
    pending = club.submit_as_team(["ann", "bob"], "455A", "WJ")
    for _ in range(4):
        club.submit("ann", "4A")
    assert "455A" in on_offer(ojskill.load("codeforces"), "ann")
    pending.verdict = "AC"
    assert "455A" not in on_offer(ojskill.load("codeforces"), "ann")


def test_a_fit_of_a_fetched_file_is_given_the_teams_solves_of_its_users(club, default_db):
    club.submit("bob", "71A", "WA")
    ojskill.fetch("codeforces", ["ann", "bob"])
    alone = ojskill.fit(default_db)
    club.submit_as_team(["ann", "bob", "zoe"], "455A")
    ojskill.fetch("codeforces", ["ann", "bob", "zoe"])
    credited = ojskill.fit(default_db)

    before, after = (fit.users().set_index("user") for fit in (alone, credited))
    assert dict(before.solved) == {"ann": 2, "bob": 1}
    assert dict(after.solved) == {"ann": 3, "bob": 2}
    assert after[ESTIMATES].equals(before[ESTIMATES])
    for user in ("ann", "bob"):
        assert on_offer(alone, user) - on_offer(credited, user) == {"455A"}


def test_a_fetch_tells_special_rounds_by_name_and_keeps_other_tagged_problems_with_their_solves(serve):
    fake = serve("codeforces")
    fake.contest_names = {"9000": "April Fools Day Contest 2040", "9001": "Some Cup 2040 - Qualification"}
    for problem in ("158A", "158B", "171A", "9000A", "9001A", "9001B"):
        fake.add_problem(problem, label=1000, tags=["*special", "math"])
    fake.add_problem("9000B", label=1000)
    for problem in ("158A", "171A", "9000A", "9001A"):
        fake.submit("ann", problem)
    bank = ojskill.load("codeforces")
    users = bank.users("ann")
    assert list(users.solved) == [2]
    assert "Left out 2 submissions in joke, Q# and one-language rounds." in ojskill.fetch("codeforces", "ann").notes
    assert on_offer(bank, "ann") == {"158B", "9001B"}


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"tags": ["", "*special", "", "*special", ""]}, {"158A", "9001A"}),
        ({"url": ["https://codeforces.com/contest/4/problem/A", "", "", "", ""]}, {"158A", "9000A", "9001A"}),
        ({"title": ["Some other judge's"] * 5}, {"158A", "171A", "9000A", "9001A"}),
    ],
    ids=["tags", "links", "another judge"],
)
def test_a_fit_of_codeforces_offers_no_special_problem_whenever_its_table_is_given(columns, expected):
    solves = pd.DataFrame({"user": ["ann", "bob", "bob"], "problem": ["4A", "4A", "171A"]})
    ids = pd.DataFrame({"problem": ["4A", "158A", "171A", "9000A", "9001A"]})
    problems = ids.assign(**columns)
    assert on_offer(ojskill.fit(solves, problems=problems), "ann") == expected
    assert on_offer(ojskill.fit(solves, problems=ids), "ann", problems=problems) == expected


@pytest.mark.parametrize("source", ["bank", "fit", "fit with tags"])
def test_a_problem_that_aoj_has_closed_is_never_offered(serve, default_db, source):
    fake, problems = serve("aoj"), [f"{number:04}" for number in range(8)]
    for count, user in enumerate(["ann", "bob", "cy", "di"], 1):
        for problem in problems[: 2 * count]:
            fake.submit(user, problem)
    for problem in ("0002", "0003"):
        fake.submit("ann", problem, "WA")
    fake.closed = {"0002", "0004"}
    ojskill.fetch("aoj", list(fake.users))
    tags = pd.DataFrame({"problem": problems, "tags": "mine"})
    fit = ojskill.load("aoj") if source == "bank" else ojskill.fit(default_db, problems=[tags] * ("tags" in source))
    still_open = {"0003", "0005", "0006", "0007"}
    assert on_offer(fit, "ann") == on_offer(fit, "ann", only=problems) == still_open
    assert on_offer(fit, "ann", problems=tags) == still_open
    assert on_offer(fit, "ann", retry=True) == {"0003"}
    assert set(fit.today("ann").problem) <= still_open
