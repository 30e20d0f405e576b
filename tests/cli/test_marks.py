"""`mark` and `marks`, and what stored marks do to the other commands."""

import io
import time
from datetime import UTC, datetime

import pandas as pd
import pytest

import ojskill
from ojskill.store import marks
from ojskill.store.marks import Kept, Mark
from tests.cli.running import run
from tests.judges.fake import EPOCH, OUTAGE_PAGE
from tests.web.people import CONTESTS, WEEK, fill


def table(*arguments):
    return pd.read_csv(io.StringIO(run(*arguments, "--format", "csv").stdout), dtype={"problem": str})


def listed(source, user):
    return list(table("marks", source, user)[["problem", "verdict"]].itertuples(index=False, name=None))


@pytest.fixture(scope="module")
def made():
    judge = ojskill.simulate(users=30, problems=80, seed=1, settings={"activity_mean": -0.5})
    solves = judge.solves.astype({"user": str})
    solves["user"] = solves.user.replace({solves.user.value_counts().index[3]: "Ann"})
    problems = pd.concat([judge.problems, pd.DataFrame({"problem": ["twin"], "same_as": [judge.problems.problem[0]]})])
    aliases = pd.DataFrame({"user": ["annie"], "same_as": ["Ann"]})
    return solves, problems, ojskill.fit(solves, problems=problems, aliases=aliases)


@pytest.fixture
def club(made, tmp_path):
    made[2].save(tmp_path / "club.nc")
    return tmp_path / "club.nc"


@pytest.fixture
def codeforces(serve):
    return fill(serve("codeforces"), CONTESTS["codeforces"])


def test_a_skip_is_listed_and_not_offered_until_it_is_cleared(club):
    before = table("recommend", club, "ann")
    for _ in range(2):
        run("mark", club, "ann", before.problem[0], "skip")
    assert listed(club, "ann") == [(before.problem[0], "skip")]
    assert before.problem[0] not in set(table("recommend", club, "ann").problem)
    run("mark", club, "ann", before.problem[0], "clear")
    assert table("recommend", club, "ann").equals(before)
    assert run("marks", club, "ann", "--format", "json").stdout.split() == ["[", "]"]


def test_any_spelling_of_the_user_or_problem_is_one_and_quick_marks_keep_their_order(club, made):
    first = made[1].problem.iloc[0]
    for user, problem, mark in [
        ("ANN", "twin", "started"),
        ("annie", first.upper(), "gave-up"),
        ("ann", first, "started"),
    ]:
        run("mark", club, user, problem, mark)
    rows = table("marks", club, "Annie")
    assert rows.drop(columns="time").to_numpy().tolist() == [
        ["Ann", first, m] for m in ("started", "gave-up", "started")
    ]
    assert abs(datetime.fromisoformat(rows.time[0]) - datetime.now(UTC)).total_seconds() < 60
    assert "gave-up" in run("marks", club).stdout
    assert "Took back 3 marks" in run("mark", club, "ann", "twin", "clear").stderr


def test_a_mistake_is_named_and_stores_nothing(club, marks_file):
    assert "Did you mean 'Ann'" in run("mark", club, "anne", "twin", "skip", status=1).stderr
    assert "no user 'anne'" in run("marks", club, "anne", status=1).stderr
    assert "no problem or contest 'nothing'" in run("mark", club, "ann", "nothing", "skip", status=1).stderr
    assert "not a handle" in run("mark", "aoj", " ", "0001", "skip", status=1).stderr
    assert "gave-up" in run("mark", club, "ann", "twin", "solved", status=2).stderr
    with pytest.raises(ojskill.InputError, match="no mark 'solved'"):
        ojskill.load(club).mark("ann", "twin", "solved")
    assert not marks_file.exists()


def test_stored_marks_rate_a_member_as_rows_in_their_history_would(club, made, tmp_path, marks_file):
    solves, fit = made[0], ojskill.load(club)
    before, own = fit.users().set_index("user"), solves[solves.user == "Ann"]
    for problem in fit.recommend("ann", level="easy", n=3, fill=True).problem:
        fit.mark("ann", problem, "started")
        fit.mark("ann", problem, "gave-up")
    fit.mark("ann", own.problem.iloc[-1], "helped")
    after = fit.users().set_index("user")
    assert after.skill["Ann"] < before.skill["Ann"]
    assert after.solved["Ann"] == before.solved["Ann"]
    assert after.drop("Ann").equals(before.drop("Ann"))
    assert fit.progress("ann").skill.iloc[-1] == pytest.approx(after.skill["Ann"])

    saved = tmp_path / "marks.csv"
    saved.write_text(run("marks", club, "ann", "--format", "csv").stdout)
    assert fit.users(solved=[own, saved]).skill[0] == pytest.approx(after.skill["Ann"], abs=0.01)
    assert fit.users(solved=own).skill[0] == pytest.approx(before.skill["Ann"], abs=0.01)
    fit.save(tmp_path / "copy.nc")
    marks_file.unlink()
    assert ojskill.load(tmp_path / "copy.nc").users().set_index("user").equals(before)


def test_help_reaches_a_solve_under_either_id_of_twins_that_were_fitted_apart(club):
    fit = ojskill.load(club)
    history, ids = fit._questions.members.history, fit._questions.members.catalogue.ids
    entries = history.entries(history.index["ann"])
    solved = set(ids[history.problem[entries][history.solved[entries]]])
    ranked = fit.problems().problem
    hardest, main = ranked[ranked.isin(solved)].iloc[-1], ranked[~ranked.isin(ids[history.problem[entries]])].iloc[0]
    twins = pd.DataFrame({"problem": [hardest, main], "same_as": [main, None], "title": [None, "Main"]})
    before = fit.users("ann", problems=twins).skill[0]
    fit.mark("ann", hardest, "helped")
    assert fit.users("ann", problems=twins).skill[0] < before


def test_a_report_leaves_out_a_skipped_pick(club, tmp_path):
    fit, pages = ojskill.load(club), [tmp_path / "before.html", tmp_path / "after.html"]
    problem = fit.recommend("ann", n=5).problem[0]
    fit.report(pages[0], users="ann")
    fit.mark("ann", problem, "skip")
    fit.report(pages[1], users="ann")
    assert pages[1].read_text().count(f'["{problem}","') < pages[0].read_text().count(f'["{problem}","')


def test_the_marks_of_a_file_that_is_gone_are_listed_and_can_be_loaded(club, made, tmp_path, marks_file):
    run("mark", club, "ann", "twin", "skip")
    expected, renamed, saved = listed(club, "ann"), club.rename(tmp_path / "new.nc"), tmp_path / "marks.csv"
    saved.write_text(run("marks", club, "--format", "csv").stdout)
    marks_file.unlink()
    assert "Stored 1 new mark" in run("marks", renamed, "annie", "--load", saved).stderr
    assert "Stored 0 new marks" in run("marks", renamed, "ann", "--load", saved).stderr
    assert listed(renamed, "ann") == expected != []
    other = next(user for user in made[0].user if user != "Ann")
    assert "It has those of 'Ann'" in run("marks", renamed, other, "--load", saved, status=1).stderr


def test_a_loaded_mark_in_the_future_or_on_an_unknown_problem_is_named_and_left_out(club, made, tmp_path):
    first, second = made[1].problem.iloc[:2]
    rows = [f"{first},2022-01-01,skip", f"{second},2072-01-01,gave-up", "nothing,2022-01-01,skip"]
    (saved := tmp_path / "marks.csv").write_text("\n".join(["problem,time,verdict", *rows]))
    notes = run("marks", club, "ann", "--load", saved).stderr
    assert f"dated in the future, on {second!r}" in notes
    assert "unknown problem: 'nothing'" in notes
    assert [row.mark.problem for row in marks.read(*{place.source for place in marks.places()})] == [first]


def test_a_stored_mark_in_the_future_is_not_used_but_is_named_and_can_be_cleared(codeforces):
    before = table("users", "codeforces", "alice")
    marks.change(add=[Kept("codeforces", Mark("Alice", "2919A", 3_220_000_000, "gave-up"))])
    assert table("users", "codeforces", "alice").equals(before)
    assert "dated in the future, on '2919A'" in run("marks", "codeforces", "alice").stderr
    run("mark", "codeforces", "alice", "2919A", "skip")
    assert listed("codeforces", "alice") == [("2919A", "skip")]
    assert "Took back 2 marks" in run("mark", "codeforces", "alice", "2919A", "clear").stderr


def test_under_irt_marks_change_picks_only(tmp_path):
    judge = ojskill.simulate(model="irt", users=12, problems=40)
    fit = ojskill.fit(judge.solves, problems=judge.problems, model="irt")
    before = fit.users()
    user = before.user[5]
    problem = fit.recommend(user, fill=True).problem[0]
    with pytest.raises(ojskill.InputError, match="`save` first"):
        fit.mark(user, problem, "started")
    fit.save(tmp_path / "irt.nc")
    for mark in ("started", "gave-up"):
        fit.mark(user, problem, mark)
    assert fit.users().equals(before)
    assert problem not in set(fit.recommend(user, fill=True).problem)


def test_a_judge_is_asked_only_about_a_problem_that_is_not_known(codeforces, default_db):
    run("mark", "codeforces", "alice", "1198d", "skip")
    assert (listed("codeforces", "ALICE"), codeforces.requests, default_db.exists()) == ([("1198D", "skip")], [], False)
    run("mark", "codeforces", "alice", "2919A", "skip")
    assert "no problem or contest '9999Z'" in run("mark", "codeforces", "alice", "9999Z", "skip", status=1).stderr
    codeforces.fault = lambda request: OUTAGE_PAGE
    run("mark", "codeforces", "alice", "2919B", "skip")
    assert "Nothing was marked" in run("mark", "codeforces", "alice", "9999Z", "skip", status=1).stderr
    assert len(listed("codeforces", "alice")) == 3


def test_marks_count_for_a_fetched_handle_in_any_database_and_as_of_a_day(codeforces, tmp_path):
    def skill(*options):
        return table("users", "codeforces", "alice", *options).skill[0]

    until = ["--until", time.strftime("%F", time.gmtime(EPOCH + 30 * WEEK))]
    before = skill()
    for mark in ("started", "gave-up"):
        run("mark", "codeforces", "alice", "2919A", mark)
    assert skill("--db", tmp_path / "new.sqlite") == skill() < before == skill(*until)
    run("mark", "codeforces", "alice", "2915C", "helped")
    assert skill(*until) < before


def test_marks_follow_a_rename_on_the_judge(codeforces):
    run("mark", "codeforces", "alicia", "1198D", "skip")
    codeforces.submit("alicia", "2919A", author={"members": [{"handle": "Alice"}]})
    run("fetch", "codeforces", "alicia", "alice")
    assert table("marks", "codeforces", "alice").user.tolist() == ["Alice"]
    for handle in ("alice", "alicia"):
        assert listed("codeforces", handle) == listed("codeforces", "alice") != []
    run("mark", "codeforces", "alice", "1198D", "clear")
    assert listed("codeforces", "alicia") == []


def test_a_mark_under_a_handle_that_was_never_fetched_says_so(serve):
    fake = serve("codeforces")
    fake.add_problem("1198D")
    fake.submit("alice", "1198D", "WA")
    bank = ojskill.load("codeforces")
    assert "'alice' was never fetched" in bank.mark("alice", "1198D", "skip").attrs["notes"][-1]
    bank.users("alice")
    assert "never fetched" not in " ".join(bank.mark("alice", "1198D", "skip").attrs["notes"])
