"""A fit that builds on an earlier one, through the API and the command."""

import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pandas.testing import assert_frame_equal

import ojskill
from ojskill import InputError
from ojskill.cli import main

pytestmark = pytest.mark.usefixtures("quick_fits")

LEVELS = ["difficulty", "difficulty_low", "difficulty_high"]


def levels(fit):
    return fit.problems().set_index("problem")[LEVELS].sort_index()


def width(table):
    return table.difficulty_high - table.difficulty_low


def assert_same_problems(fit, earlier):
    assert_frame_equal(levels(fit), levels(earlier), check_exact=True)


def number(judge):
    """Of each submission's user."""
    return judge.solves.user.str.removeprefix("user").astype(int)


def shaped(solves, shape):
    return solves if shape == "timed" else solves.loc[solves.verdict == "AC", ["user", "problem"]]


def says(fit, words):
    return any(words in note for note in fit.notes)


@pytest.mark.parametrize("shape", ["timed", "bare"])
def test_the_same_log_again_is_fitted_afresh_and_moves_nothing(judge, shape):
    log = shaped(judge.solves, shape)
    first = ojskill.fit(log, problems=judge.problems)
    again = ojskill.fit(log, problems=judge.problems, from_=first)
    assert_same_problems(again, first)
    assert_frame_equal(again.users(), first.users())
    assert says(again, "Fitted this log afresh")
    assert says(again, "none moved")


def test_added_rows_move_only_problems_with_new_evidence(judge, fit):
    contest = judge.problems.set_index("problem").contest
    user = fit.users().user.iloc[-5]
    own = judge.solves[judge.solves.user == user]
    unopened = levels(fit)[(contest != "") & ~contest.isin(contest[own.problem.unique()])]
    solved = unopened.difficulty.idxmax()
    day = pd.DataFrame([[user, solved, "AC", judge.solves.time.max() + 86_400]], columns=judge.solves.columns)
    day = pd.concat([day, day.assign(problem=contest.index[contest == contest[solved]].drop(solved)[0])])

    later = ojskill.fit([own, day], problems=judge.problems, from_=fit)
    assert says(later, f"Added this log to the earlier fit, since it holds only {own.problem.nunique()} of")
    moves = levels(later).difficulty - levels(fit).difficulty
    assert -width(levels(fit))[solved] / 2 < moves[solved] < 0  # a weak user's solve of a hard problem is news
    assert (moves.abs() < width(levels(fit)) / 4).drop(solved).all()
    # The rest of its contest now counts for the user, and so may a standalone problem that has it as a neighbour.
    assert set(contest[moves != 0]) <= {contest[solved], ""}
    assert (moves[contest == ""] == 0).mean() > 0.7
    assert later.users().skill.item() > fit.users().set_index("user").skill[user]


@pytest.fixture(scope="module")
def newer():
    """A fit that lacks a third of the problems, and most of its users again, who meet them without labels."""
    judge = ojskill.simulate(users=200, problems=120, seed=4, settings={"label_share": 0.6})
    is_new = pd.Series(np.arange(120) // 6 % 3 == 0, judge.problems.problem)
    old = judge.problems[~is_new.to_numpy()]
    earlier = ojskill.fit(judge.solves[judge.solves.problem.isin(old.problem)], problems=old)
    listed = judge.problems.assign(label=judge.problems.label.mask(is_new.to_numpy()))
    return judge, is_new, earlier, ojskill.fit(judge.solves[number(judge) <= 135], problems=listed, from_=earlier)


def test_newer_problems_join_the_scale_and_the_old_stay_put(newer):
    judge, is_new, earlier, later = newer
    found, truth = levels(later)[is_new], judge.true_problems.set_index("problem").difficulty[is_new]
    assert found.difficulty.corr(truth) > 0.93
    # The earlier fit's own error is part of the scale that they join.
    offset = (levels(earlier).difficulty - judge.true_problems.set_index("problem").difficulty).mean()
    assert abs((found.difficulty - truth).mean() - offset) < 50
    assert truth.between(found.difficulty_low, found.difficulty_high).mean() >= 36 / 42  # as 95% is, 99 times in 100
    assert (levels(later)[~is_new].difficulty - levels(earlier).difficulty).abs().max() < 10
    assert says(later, "gained 42 problems")


def test_a_refit_saves_and_loads(newer, tmp_path):
    judge, *_, later = newer
    later.save(tmp_path / "later.nc")
    loaded, pairs = ojskill.load(tmp_path / "later.nc"), judge.solves[["user", "problem"]].head(30)
    assert loaded.notes == later.notes
    for ask in (
        lambda fit: fit.users(),
        lambda fit: fit.problems(),
        lambda fit: fit.summary(),
        lambda fit: fit.predict(pairs),
        lambda fit: fit.recommend("user001"),
    ):
        assert_frame_equal(ask(loaded), ask(later), check_exact=True)
    again = ojskill.fit(judge.solves[number(judge) <= 135], from_=tmp_path / "later.nc")
    assert_same_problems(again, later)
    assert says(again, "rests on other logs too")
    assert says(again, "held nothing that the earlier fit had not seen")


@pytest.mark.parametrize("shape", ["timed", "bare"])
def test_a_chain_of_refits_does_not_count_a_log_twice(judge, shape, tmp_path):
    first, second = (shaped(judge.solves[(number(judge) <= 40) == half], shape) for half in (True, False))
    earliest = ojskill.fit(first, problems=judge.problems)
    ojskill.fit(second, from_=earliest).save(tmp_path / "both.nc")
    both = ojskill.load(tmp_path / "both.nc")
    assert width(levels(both)).median() < 0.9 * width(levels(earliest)).median()
    for log in (first, second, [first, second]):
        assert_same_problems(ojskill.fit(log, from_=both), both)


@pytest.mark.parametrize("shape", ["timed", "bare"])
def test_users_who_join_a_growing_log_count_at_every_refit(judge, shape):
    fit, medians = None, []
    for last in (20, 40, 80):
        fit = ojskill.fit(shaped(judge.solves[number(judge) <= last], shape), problems=judge.problems, from_=fit)
        medians.append(width(levels(fit)).median())
    assert medians[2] < 0.95 * medians[1] < 0.95**2 * medians[0]


def test_the_note_lists_what_moved_most(judge):
    earlier = ojskill.fit(judge.solves[number(judge) < 30], problems=judge.problems)
    later = ojskill.fit(judge.solves, from_=earlier)
    before, now = levels(earlier).difficulty, levels(later).difficulty
    listed = re.findall(r"(p\d+) from (\S+) to (-?[\d.]*\d)", " ".join(later.notes))
    assert [problem for problem, *_ in listed] == list((now - before).abs().nlargest(5).index)
    for problem, *shown in listed:
        assert list(map(float, shown)) == pytest.approx([before[problem], now[problem]], abs=0.5)


def test_a_club_on_a_bank_keeps_the_banks_scale_and_gains_its_own_problems():
    bank = ojskill.load("aoj")
    known = levels(bank)
    catalogue, steps = bank._questions.members.catalogue, bank.problems().problem.iloc[:800:20]
    # Two problems of one contest would show that it was opened, and so move its others too.
    ladder = list(steps[~steps.map(lambda name: catalogue.contest[catalogue.index[name]] or name).duplicated()])
    rows = [(f"u{user}", problem) for user in range(1, 13) for problem in ladder[: user * len(ladder) // 12]]
    rows += [(f"u{user}", own) for own, least in (("own-easy", 2), ("own-hard", 11)) for user in range(least, 13)]
    log = pd.DataFrame(rows, columns=["user", "problem"])

    club = ojskill.fit(log, from_="aoj")
    found = levels(club)
    assert found.difficulty[known.index].between(known.difficulty_low, known.difficulty_high).all()
    assert (found.difficulty - known.difficulty).drop(ladder).abs().max() == 0
    assert found.difficulty["own-easy"] < found.difficulty["own-hard"]
    members, strangers = (users.set_index("user") for users in (club.users(), bank.users(solved=log)))
    assert (
        members.skill.sort_index().between(*(strangers[end].sort_index() for end in ("skill_low", "skill_high"))).all()
    )
    assert set(bank.notes) & set(club.notes), "the bank's credit is lost"


def test_corrections_to_a_log_take_effect(judge, fit):
    relabelled = judge.problems.assign(label=judge.problems.label + 100 * (judge.problems.index % 2))
    for changes in ({"problems": relabelled}, {"problems": judge.problems, "exclude": ["user01", "user02"]}):
        assert_same_problems(ojskill.fit(judge.solves, from_=fit, **changes), ojskill.fit(judge.solves, **changes))


def homework(verdict):
    rows = [(f"u{user}", f"{contest}A", "AC") for user in range(30) for contest in range(1300, 1310)]
    return pd.DataFrame(
        rows + [(f"u{user}", "1399D", verdict) for user in range(30)], columns=["user", "problem", "verdict"]
    )


def test_a_clubs_failures_raise_that_problem_alone_and_a_rejudge_takes_them_back(tmp_path):
    ojskill.fit(homework("WA"), from_="codeforces").save(tmp_path / "club.nc")
    moves = levels(ojskill.load(tmp_path / "club.nc")).difficulty - levels(ojskill.load("codeforces")).difficulty
    assert moves["1399D"] > 100
    assert set(moves.index[moves.abs() > 5]) <= set(homework("WA").problem)
    rejudged = [ojskill.fit(homework("AC"), from_=start) for start in (tmp_path / "club.nc", "codeforces")]
    assert says(rejudged[0], "afresh on the codeforces bank")
    assert says(rejudged[1], "Added this log")
    assert_same_problems(*rejudged)


def test_a_mistake_is_named(judge, fit):
    strangers = pd.DataFrame({"user": ["ann", "ann"], "problem": ["1A", "2B"]})
    with pytest.raises(InputError, match=r"None of the log's problems, such as .*1A.* look like 'p001'"):
        ojskill.fit(strangers, from_=fit)
    with pytest.raises(InputError, match=r"earlier fit that is no course.*Drop --course"):
        ojskill.fit(judge.solves[number(judge) < 9], from_=fit, course=True)
    with pytest.raises(InputError, match="--from is for the joint model"):
        ojskill.fit(judge.solves, model="irt", from_=fit)


def run(*arguments):
    return CliRunner().invoke(main, ["fit", *map(str, arguments)], catch_exceptions=False)


def test_the_command_writes_over_the_earlier_fit_only_if_it_succeeds(tmp_path, request):
    path, log, strangers = tmp_path / "judge.nc", tmp_path / "solves.csv", tmp_path / "strangers.csv"
    judge = ojskill.simulate(users=20, problems=30, seed=1)
    earlier = ojskill.fit(judge.solves, problems=judge.problems, until="2025-09-30")
    earlier.save(path)
    judge.solves.to_csv(log, index=False)
    strangers.write_text("user,problem\nann,1A\n")
    content = path.read_bytes()
    for arguments, words in [
        ((strangers, "--from", path), "None of the log's problems"),
        ((log, "--from", path, "--model", "irt"), "--from is for the joint model"),
        ((log, "--from", request.path.parents[1] / "fixtures" / "fit-v1-irt.nc"), "a fit of the irt model"),
        ((log, "--from", log), "is not a fit"),
        ((log, "--from", tmp_path / "absent.nc"), "Cannot read"),
    ]:
        done = run(*arguments, "-o", path)
        assert (done.exit_code, words in done.stderr, path.read_bytes() == content) == (1, True, True), done.stderr

    done = run(log, "--from", path, "-o", path)
    assert done.exit_code == 0
    assert "most of all" in done.stderr
    assert_same_problems(ojskill.load(path), ojskill.fit(judge.solves, from_=earlier))
    assert set(tmp_path.iterdir()) == {path, log, strangers}
