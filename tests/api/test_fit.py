"""Faults that users of similar tools reported, and the promises of the API, end to end."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import ojskill
from ojskill import InputError
from ojskill.model import parallel
from ojskill.model.joint import fitting

pytestmark = pytest.mark.usefixtures("quick_fits")


def solves(*rows):
    return pd.DataFrame([row.split(",") for row in rows], columns=["user", "problem"])


def ladder(users=12, problems=10):
    """User k solves the first k problems."""
    return solves(*(f"u{user},p{problem}" for user in range(1, users) for problem in range(min(user, problems))))


def test_row_order_and_cores_change_nothing(judge, fit, monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: 5)
    monkeypatch.setattr(fitting, "fit", fitting.fit.__wrapped__)  # which would give the same fit again
    monkeypatch.setattr("ojskill.model.joint.likelihood._WORTH_THREADS", 0)
    again = ojskill.fit(judge.solves.sample(frac=1, random_state=0), problems=judge.problems[::-1])
    assert_frame_equal(again.users(), fit.users(), check_exact=True)
    assert_frame_equal(again.recommend("user01"), fit.recommend("user01"), check_exact=True)


def test_wide_and_long_give_the_same_fit():
    wide = pd.crosstab(ladder().problem, ladder().user).replace(0, "").reset_index()
    assert_frame_equal(ojskill.fit(wide).users(), ojskill.fit(ladder()).users(), check_exact=True)


def test_a_problem_that_nobody_solved_is_finite_hard_and_vague():
    listed = pd.DataFrame({"problem": ["never"]})
    problems = ojskill.fit(ladder(), problems=listed).problems().set_index("problem")
    width = problems.difficulty_high - problems.difficulty_low
    assert problems.solvers["never"] == 0
    assert np.isfinite(width).all()
    assert problems.difficulty["never"] > problems.difficulty.median()
    assert width["never"] > width.median()


def test_solved_by_all_and_by_all_but_one_are_close():
    rows = [f"u{user},p{problem}" for user in range(50) for problem in range(user % 10)]
    rows += [f"u{user},all" for user in range(50)] + [f"u{user},most" for user in range(1, 50)]
    problems = ojskill.fit(solves(*rows)).problems().set_index("problem")
    assert problems.difficulty["all"] < problems.difficulty["most"] < problems.difficulty_high["all"]


def test_little_history_gives_a_wide_interval_and_easy_first_picks(judge, fit):
    easiest = fit.problems().problem[:2]
    history = pd.DataFrame({"user": ["none", "one", "two", "two"], "problem": [easiest[0], easiest[0], *easiest]})
    history["verdict"] = ["WA", "AC", "AC", "AC"]
    users, members = fit.users(solved=history), fit.users()
    assert ((users.skill_high - users.skill_low) > (members.skill_high - members.skill_low).median()).all()
    picks = fit.recommend(solved=history, each=True, n=3)
    assert len(picks) == 9
    assert picks.difficulty.mean() < fit.problems().difficulty.median()


@pytest.mark.parametrize(("labels", "words"), [({}, "no labels"), ({"p1": 7, "p2": 7}, "all equal")])
def test_the_scale_without_varied_labels_is_stated(labels, words):
    listed = pd.DataFrame({"problem": [*labels, "p0"], "label": [*labels.values(), None]})
    fit = ojskill.fit(ladder(), problems=listed)
    problems = fit.problems().set_index("problem")
    assert problems.difficulty[list(labels) or problems.index].mean() == pytest.approx(7 if labels else 1500, abs=0.1)
    assert fit.summary().set_index("parameter")["mean"]["slope"] == pytest.approx(np.log(10) / 400)
    assert any(words in note for note in fit.users().attrs["notes"])


def test_a_fit_says_when_the_data_say_little(fit):
    assert any("hardly tell" in note for note in ojskill.fit(solves("a,p1", "a,p2", "b,p1")).notes)
    assert not any("hardly tell" in note for note in fit.notes)


def test_no_pick_is_solved_under_another_spelling_alias_or_twin():
    log = pd.concat([ladder(), solves("Old,p0", "NEW,p1", "new,2C")])
    aliases = pd.DataFrame({"user": ["old"], "same_as": ["new"]})
    fit = ojskill.fit(log, aliases=aliases, problems=pd.DataFrame({"problem": ["2C"], "same_as": ["p2"]}))
    assert set(fit.recommend("OLD", level="any", n=50).problem) == {f"p{number}" for number in range(3, 10)}
    assert fit.problems().set_index("problem").difficulty[["2C", "p2"]].nunique() == 1


def test_twins_that_are_learned_after_the_fit_count_as_solved():
    fit, twins = ojskill.fit(ladder()), pd.DataFrame({"problem": ["p1"], "same_as": ["p8"]})
    for picks in (
        fit.recommend("u3", level="any", n=50, problems=twins),
        fit.recommend(solved=solves("me,p1"), level="any", n=50, problems=twins),
    ):
        assert "p7" in set(picks.problem)
        assert not {"p1", "p8"} & set(picks.problem)


@settings(max_examples=15)
@given(user=st.integers(1, 80), seed=st.integers(0, 99))
def test_picks_are_unsolved_on_target_and_harder_at_harder_levels(judge, fit, user, seed):
    name = f"user{user:02}"
    solved = set(judge.solves.problem[(judge.solves.user == name) & (judge.solves.verdict == "AC")])
    means = []
    for level, target in (("easy", 0.8), ("moderate", 0.5), ("hard", 0.2)):
        picks = fit.recommend(name.upper(), level=level, seed=seed, n=5)
        assert not solved & set(picks.problem)
        assert ((picks.chance - target).abs() <= 0.15).all()
        assert len(picks) == 5 or picks.attrs["notes"]
        means += [picks.difficulty.mean()] * bool(len(picks))
    assert means == sorted(means)


def test_a_newcomer_with_a_members_log_gets_that_members_row(judge, fit):
    mine = judge.solves[judge.solves.user == "user07"]
    assert_frame_equal(fit.users(solved=mine), fit.users("user07"))


def test_until_gives_a_newcomers_skill_as_of_that_day(judge, fit):
    mine = judge.solves[judge.solves.user == fit.users().sort_values("solved").user.iloc[-1]]
    earlier = fit.users(solved=mine, until="2025-03-31")
    assert_frame_equal(earlier, fit.users(solved=mine[mine.time < 1743465600], until="2025-03-31"))
    assert_frame_equal(earlier, fit.users(mine.user.iloc[0], until="2025-03-31"))
    assert earlier.solved[0] < fit.users(solved=mine).solved[0]


def test_a_group_gets_one_set_with_each_members_chance(fit):
    picks = fit.recommend("user01", "user02", "USER01", n=4, ladder=True)
    chances = picks.pivot_table("chance", "problem", "user", sort=False)
    assert chances.shape == (4, 2)
    assert chances.mean(axis=1).is_monotonic_decreasing
    assert list(fit.predict(picks[["user", "problem"]]).chance) == pytest.approx(list(picks.chance))


def test_skip_and_hidden_difficulty(fit):
    first = fit.recommend("user01", n=3)
    picks = fit.recommend("user01", skip=[*first.problem, "nonesuch"], hide_difficulty=True)
    assert not set(first.problem) & set(picks.problem)
    assert picks[["difficulty", "chance"]].isna().all().all()
    assert not picks.reason.str.contains("%").any()
    assert any("nonesuch" in note for note in picks.attrs["notes"])


def test_unlabelled_problems_have_no_difficulty_under_irt(judge):
    fit = ojskill.fit(
        judge.solves[judge.solves.user.astype(str) < "user25"],
        problems=judge.problems.round({"label": -2}),
        model="irt",
    )
    problems = fit.problems()
    assert problems.difficulty.equals(problems.label)
    assert any("Left out 105 problems without a label" in note for note in fit.notes)
    assert fit.recommend("user01", n=3).difficulty.notna().all()
    with pytest.raises(InputError, match="For an audit of labels, fit with --model joint"):
        fit.problems(audit=True)


def test_the_audit_lists_votes_for_unlabelled_problems_only(fit):
    found = fit.problems(audit=True)
    votes = found.finding == "a vote would help"
    assert votes.any()
    assert found.label[votes].isna().all()
    assert (found.surprise[~votes].abs() > 2.5).all()


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda fit: fit.recommend("usr01"), "Did you mean 'user01'"),
        (lambda fit: fit.recommend(), "Name a user"),
        (lambda fit: fit.recommend("user01", level="medium"), "easy, moderate, hard, any"),
        (lambda fit: fit.recommend("user01", level="easy", chance=0.3), "not both"),
        (lambda fit: fit.predict(solves("user01,nonesuch")), "no problem 'nonesuch'"),
        (lambda fit: fit.users(solved=solves("me,1A", "me,2B")), "None of the problems"),
        (lambda _: ojskill.fit(ladder(), priors="published"), "irt and normal only"),
        (lambda _: ojskill.fit(ladder(), model="irt"), "label"),
        (lambda _: ojskill.fit(ladder().assign(verdict="WA")), "Nobody solved anything"),
        (lambda _: ojskill.simulate(settings={"slop": 1}), "no parameter 'slop'"),
        (lambda _: ojskill.simulate(users=10**6, problems=10**6), "the limit is"),
    ],
)
def test_a_mistake_is_named(fit, ask, words):
    with pytest.raises(InputError, match=words):
        ask(fit)


def test_a_label_with_an_extra_zero_is_named_and_bends_nothing(judge):
    typo = judge.problems.label.first_valid_index()
    wrong, blank = judge.problems.copy(), judge.problems.copy()
    wrong.loc[typo, "label"], blank.loc[typo, "label"] = 10 * wrong.label[typo], None
    fit = ojskill.fit(judge.solves, problems=wrong)
    assert_frame_equal(fit.users(), ojskill.fit(judge.solves, problems=blank).users())
    assert any("Ignored 1 label" in note and wrong.problem[typo] in note for note in fit.notes)
    assert fit.problems(audit=True).problem[0] == wrong.problem[typo]


def test_labels_that_run_backwards_are_refused_or_pointed_out(judge, fit):
    with pytest.raises(InputError, match="run against the solves"):
        ojskill.fit(judge.solves, problems=judge.problems.assign(label=3000 - judge.problems.label))
    few = pd.DataFrame({"problem": ["p0", "p3", "p6", "p9"], "label": [400, 300, 200, 100]})
    assert any("run against the solves" in note for note in ojskill.fit(ladder(), problems=few).notes)
    assert not any("run against the solves" in note for note in fit.notes)


def test_the_summary_agrees_with_the_tables(fit):
    summary, user = fit.summary(all=True).set_index("parameter"), fit.users(["user01"]).iloc[0]
    expected = [user.skill_low, user.skill, user.skill_high]
    assert list(summary.loc["skill[user01]", ["q2.5", "q50", "q97.5"]]) == pytest.approx(expected)


def test_a_newcomers_own_verdicts_can_be_declared(fit):
    mine = pd.DataFrame({"problem": ["p001", "p002"], "verdict": ["100", "60"]})
    assert list(fit.users(solved=mine, accepted="100", failed="60").solved) == [1]


def test_labels_that_come_after_the_fit_are_ignored_with_a_note(fit):
    late = pd.DataFrame({"problem": ["newer"], "label": [1500]})
    for frame in (fit.problems(problems=late), fit.users(problems=late), fit.recommend("user01", problems=late)):
        assert any("Ignored 1 new or changed label" in note for note in frame.attrs["notes"])


def test_the_audit_does_not_judge_the_label_of_a_problem_that_nobody_met(judge):
    unmet = pd.DataFrame({"problem": ["unmet 1", "unmet 2"], "label": judge.problems.label.max()})
    notes = ojskill.fit(judge.solves, problems=[judge.problems, unmet]).problems(audit=True).attrs["notes"]
    met = judge.problems[judge.problems.problem.isin(judge.solves.problem)]
    assert f" of {met.label.count()} labels;" in notes[-1]


def test_a_notebook_sees_only_the_public_names(fit):
    questions = "users progress topics problems summary predict recommend today contests standings week"
    others = "mark marks notes plot report save"
    assert {name for name in dir(fit) if not name.startswith("_")} == {*questions.split(), *others.split()}


def test_pairs_may_be_a_list_and_a_roster_a_keyword(fit):
    users, problem = list(fit.users().user[:2]), fit.problems().problem[0]
    pairs = [(user, problem) for user in users]
    assert fit.predict(pairs).equals(fit.predict(pd.DataFrame(pairs, columns=["user", "problem"])))
    with pytest.raises(ojskill.InputError, match="Each pair must be"):
        fit.predict(pairs[0])
    roster = pd.DataFrame({"user": users})
    assert fit.users(roster=roster).equals(fit.users(users))
    assert list(fit.week(roster=roster).user) == users
