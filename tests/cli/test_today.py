"""The day's list and what it rests on: the day asked about, reviews, one's own list and first parts."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import ojskill
from ojskill import banks
from ojskill.common.constants import DAY
from ojskill.common.wording import utc_day
from tests.cli.running import rows, run


@cache
def released():
    catalogue = banks.load("atcoder").catalogue
    return dict(zip(catalogue.ids, catalogue.released, strict=True))


def contests(numbers=range(400, 420), letters="abcd"):
    """A history that solves these letters in each of these ABCs."""
    ids = [(f"abc{number}_{letter}", place) for number in numbers for place, letter in enumerate(letters, 1)]
    return [(problem, int(released()[problem]) + 900 * place, "AC") for problem, place in ids]


def table(history):
    return pd.DataFrame(history, columns=["problem", "time", "verdict"])


def after(days):
    """A moment so many days after the last of `contests`."""
    return int(released()["abc419_a"] + days * DAY)


@pytest.fixture(scope="module")
def atcoder():
    return ojskill.load("atcoder")


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    return tmp_path / "config"


@pytest.mark.parametrize("letters", ["a", "abc", "abcde"])
def test_a_day_opens_with_a_likely_solve_and_ends_with_a_stretch(atcoder, letters):
    history = table(contests(letters=letters))
    day = atcoder.today(solved=history, until=utc_day(after(20)))
    assert 3 <= len(day) <= 7
    assert day.chance.is_monotonic_decreasing
    assert (day.chance.iloc[0] >= 0.7, day.chance.iloc[-1] <= 0.45) == (True, True)
    assert not day.problem.isin(history.problem).any()
    assert list(day.columns) == [*atcoder.recommend(solved=history, n=1).columns, "kind"]


def test_the_last_contest_is_upsolved_first_and_its_likeliest_problem_leads(atcoder):
    history = table([*contests(range(400, 419)), *contests([419], "ab")])
    picks = atcoder.recommend(solved=history, upsolve=True, n=100)
    assert set(picks.problem[:2]) == {"abc419_c", "abc419_d"}
    assert picks.chance[0] > picks.chance[1]
    assert picks.problem.str[:6].is_monotonic_decreasing
    assert picks.chance.min() >= 0.1 > atcoder.recommend(solved=history, upsolve=True, level="any", n=100).chance.min()
    day = atcoder.today(solved=history, until=utc_day(after(1)))
    assert {"abc419_c", "abc419_d"} <= set(day.problem[day.kind == "upsolve"])


@pytest.mark.parametrize("mark", ["helped", "gave-up"])
def test_a_setback_comes_back_after_two_weeks_until_it_is_solved_on_a_later_day(atcoder, mark):
    marked = [*contests(), ("abc390_e", after(3), mark), *[("abc390_e", after(3) + 60, "AC")] * (mark == "helped")]

    def due(history, days):
        return list(atcoder.recommend(solved=table(history), review=True, until=utc_day(after(days))).problem)

    assert (due(marked, 16), due(marked, 18)) == ([], ["abc390_e"])
    day = atcoder.today(solved=table(marked), until=utc_day(after(18)))
    assert list(day.problem[day.kind == "review"]) == ["abc390_e"]
    assert utc_day(after(3)) in day.reason[1]

    again = [*marked, ("abc390_e", after(19) - 600, "started"), ("abc390_e", after(19), "AC")]
    assert due(again, 40) == []
    assert due([*again, ("abc390_e", after(19) + 60, "helped")], 40) == ["abc390_e"]
    skills = [atcoder.users(solved=table(history), until=utc_day(after(40))).skill[0] for history in (marked, again)]
    assert skills[1] == pytest.approx(skills[0], abs=1)


def test_a_day_keeps_to_untouched_problems_or_to_reviews_when_asked(atcoder):
    given_up = [f"abc39{digit}_e" for digit in range(4)]
    asked = {"solved": table([*contests(), *((each, after(3), "gave-up") for each in given_up)])}
    untouched = atcoder.today(**asked, until=utc_day(after(20)), untouched=True)
    assert len(untouched) >= 3
    assert not untouched.problem.isin(given_up).any()
    assert set(atcoder.today(**asked, until=utc_day(after(20)), review=True).kind) == {"review"}


def test_a_contest_that_is_known_by_its_year_is_named_and_not_dated():
    picks = ojskill.load("aoj").recommend(
        solved=pd.DataFrame({"problem": ["1600", "1608", "1616"]}), tags="icpc prelim"
    )
    assert picks.reason.str.contains(r"from ICPCPrelim\d{4}").all()


def test_a_day_has_one_list_and_nothing_from_the_future(atcoder):
    history = table(contests())
    day = utc_day(after(1))
    lists = [list(atcoder.recommend(solved=history, until=utc_day(after(days))).problem) for days in (1, 1, 2)]
    assert lists[0] == lists[1] != lists[2]
    assert lists[0] == list(atcoder.recommend(solved=history, until=day, seed=int(day.replace("-", ""))).problem)
    everything = atcoder.recommend(solved=history, until=day, level="any", n=20_000).problem
    assert np.nanmax([released()[problem] for problem in everything]) < after(2)


def test_time_away_widens_the_interval_and_leaves_its_centre(atcoder):
    then, later = (atcoder.users(solved=table(contests()), until=utc_day(after(days))).iloc[0] for days in (0, 1000))
    assert later.skill == pytest.approx(then.skill)
    assert later.skill_high - later.skill_low > 1.5 * (then.skill_high - then.skill_low)
    assert later.last_active == then.last_active


def test_picks_keep_to_a_list_and_say_how_much_of_it_is_done(atcoder):
    listed = ["abc400_a", "ABC401B", "dp_a", "dp_b", "dp_z", "nothing"]
    picks = atcoder.recommend(solved=table(contests()), only=listed, level="any")
    assert set(picks.problem) == {"dp_a", "dp_b", "dp_z"}
    assert "Done: 2 of the 5 on the list." in picks.attrs["notes"]
    assert "The list has problems that are unknown here: 'nothing'." in picks.attrs["notes"]
    assert set(atcoder.today(solved=table(contests()), only=listed).problem) == set(picks.problem)
    with pytest.raises(ojskill.InputError, match="no problem 'nothing'"):
        atcoder.recommend(solved=table(contests()), only=["nothing"])


@pytest.mark.parametrize("options", [{"level": "any"}, {"level": "hard", "fill": True}, {"ladder": True}, {}])
def test_no_problem_comes_before_the_first_of_its_lesson(options):
    aoj, solved = ojskill.load("aoj"), pd.DataFrame({"problem": [f"ITP1_{n}_{k}" for n in range(1, 9) for k in "ABCD"]})
    picks = list(aoj.recommend(solved=solved, n=40, **options).problem)
    sequels = {problem: f"{problem[:-1]}A" for problem in picks if "_" in problem and not problem.endswith("A")}
    early = [
        first for problem, first in sequels.items() if first not in [*solved.problem, *picks[: picks.index(problem)]]
    ]
    chances = aoj.predict(pd.DataFrame({"user": "you", "problem": ["ITP1_1_A", *early]}), solved=solved).chance[1:]
    assert sequels
    assert (chances >= 0.9).all()


def test_a_first_part_that_is_skipped_or_not_on_a_coachs_list_holds_nothing_up():
    aoj, solved = ojskill.load("aoj"), pd.DataFrame({"problem": ["ITP1_1_A"]})
    assert list(aoj.recommend(solved=solved, only=["DSL_2_F"], level="any").problem) == ["DSL_2_F"]
    assert "DSL_2_F" in set(aoj.recommend(solved=solved, tags="DSL", skip=["DSL_2_A"], level="any", n=50).problem)


def test_the_weakest_beginner_gets_the_easiest_problems():
    stuck = pd.DataFrame({"problem": ["ITP1_1_A"], "time": 1_790_000_000, "verdict": "WA"})
    day = ojskill.load("aoj").today(solved=stuck)
    assert len(day) >= 3
    assert day.problem.str.startswith(("ITP1_", "INFO1_")).all()


def test_the_month_counts_unaided_solves_and_never_measures_from_a_first_week(atcoder):
    history = [*contests(), ("abc419_d", after(1), "helped")]
    month = atcoder.today(solved=table(history), until=utc_day(after(1))).attrs["month"]
    recent = sum(time > after(1) - 30 * DAY for _, time, _ in contests()) - 1
    assert f"you solved {recent} problems unaided" in month
    assert f"you solved {recent} of " in month
    assert "Your skill went from" in month
    new = table([*contests([412]), *contests([419])])
    assert "too early" in atcoder.today(solved=new).attrs["month"]


def test_today_is_for_one_person(atcoder):
    two = pd.concat([table(contests()).assign(user=user) for user in ("ann", "bob")])
    with pytest.raises(ojskill.InputError, match="Name one of 'ann', 'bob'"):
        atcoder.today(solved=two)


def test_what_is_remembered_serves_today_and_mark_from_any_folder(tmp_path, monkeypatch, config):
    judge = ojskill.simulate(users=30, problems=40, seed=2)
    monkeypatch.chdir(tmp_path)
    ojskill.fit(judge.solves, problems=judge.problems).save("club.nc")
    judge.problems[:30].to_csv("list.csv", index=False)
    assert "--remember" in run("today", status=2).stderr
    first = rows("today", "club.nc", "user07", "--only", "list.csv", "--without-tag", "dp", "--remember")

    monkeypatch.chdir(config)
    pd.testing.assert_frame_equal(rows("today"), first)
    assert "last 30 days" in run("today").stdout
    run("mark", first.problem[0], "skip")
    assert first.problem[0] not in set(rows("today").problem)
    assert list(rows("marks", tmp_path / "club.nc", "user07").problem) == [first.problem[0]]
    tags = judge.problems.set_index("problem").tags
    assert set(tags[rows("today", "--tag", "math").problem]) == {"math"}

    for command in ("recommend", "contests", "progress"):
        pd.testing.assert_frame_equal(rows(command), rows(command, tmp_path / "club.nc", "user07"))
    stray = run("recommend", tmp_path / "club.nc", "user07", tmp_path / "list.csv", status=2)
    assert "is a file, not a user" in stray.stderr
    assert "A solve needs no mark" in run("mark", first.problem[0], "solved", status=2).stderr

    run("today", "--forget")
    assert "--remember" in run("contests", status=2).stderr
    assert "--remember" in run("mark", first.problem[0], "clear", status=2).stderr
