"""`progress` and `topics`, through the command and the API."""

import io
import json
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import ojskill
from ojskill.cli.people import sparkline
from tests.cli.running import run

IRT = Path(__file__).parents[1] / "fixtures" / "fit-v1-irt.nc"
COLUMNS = {
    "progress": ["user", "date", "skill", "skill_low", "skill_high", "solved"],
    "topics": ["user", "tag", "offset", "offset_low", "offset_high", "solved"],
}


@pytest.fixture(scope="module")
def judge():
    return ojskill.simulate(users=90, problems=420, seed=1, settings={"topic_scale": 300, "activity_mean": 1})


@pytest.fixture(scope="module")
def fit(path):
    return ojskill.load(path)


@pytest.mark.parametrize("command", COLUMNS)
def test_the_command_gives_the_apis_rows(fit, path, command):
    expected = getattr(fit, command)("user02", "user01")
    found = pd.read_csv(io.StringIO(run(command, path, "USER02", "user01", "--format", "csv").stdout))
    assert list(found) == list(expected) == COLUMNS[command]
    assert set(found.user) == {"user01", "user02"}
    assert_frame_equal(found, expected.astype({found.columns[1]: str}), check_dtype=False, rtol=1e-5)
    rows = json.loads(run(command, path, "user01", "user02", "--format", "json").stdout)
    assert_frame_equal(pd.DataFrame(rows), found, check_dtype=False)


@pytest.mark.parametrize("command", COLUMNS)
def test_a_newcomer_gets_the_rows_of_a_member_with_that_log(judge, fit, command):
    ask = getattr(fit, command)
    assert_frame_equal(ask(solved=judge.solves[judge.solves.user == "user07"]), ask("user07"))


def test_progress_has_a_row_for_each_active_week_and_ends_at_todays_skill(judge, fit):
    log, weeks, today = judge.solves[judge.solves.user == "user07"], fit.progress("user07"), fit.users("user07")
    solves = (log.verdict == "AC").groupby(pd.to_datetime(log.time, unit="s").dt.to_period("W")).sum()
    assert list(pd.to_datetime(weeks.date).dt.to_period("W")) == list(solves.index)
    assert list(weeks.solved) == list(solves.cumsum())
    assert list(weeks.iloc[-1, 2:]) == pytest.approx(list(today.loc[0, COLUMNS["progress"][2:]]))
    assert weeks.date.iloc[-1] == today.last_active[0]


def test_the_terminal_shows_a_sparkline_and_the_latest_week(fit, path):
    weeks, done = fit.progress("user07"), run("progress", path, "user07", "--rows", 5)
    assert sparkline(weeks.date, weeks.skill) in done.stdout.splitlines()
    assert f"skill {weeks.skill.iloc[-1]:.0f} on {weeks.date.iloc[-1]}" in done.stdout
    assert f"5 of {len(weeks)} active weeks" in done.stderr


def test_a_sparkline_runs_evenly_through_time():
    def line(days, skills):
        return sparkline(pd.Series([date(2024, 1, 1) + timedelta(day) for day in days]), pd.Series(skills))

    assert line(range(0, 48, 6), [0, 1, 2, 3, 4, 5, 6, 7]) == "▁▂▃▄▅▆▇█"
    assert line([0, 36, 42], [900, 1600, 1200]) == "▁▁▁▁▁▁█▄"
    assert len(line([0, 7000], [1, 2])) == 60
    assert len(set(line([0, 30], [5, 5]))) == 1


def test_topics_follow_the_truth_and_name_only_what_is_clear_of_zero(judge, fit, path):
    found, truth = fit.topics(judge.true_users.user.tolist()), judge.true_users.set_index("user")
    found["truth"] = [truth.loc[user, f"offset[{tag}]"] for user, tag in zip(found.user, found.tag, strict=True)]
    clear = found[(found.offset_low > 0) | (found.offset_high < 0)]
    assert found.offset.corr(found.truth) > 0.7
    assert (np.sign(clear.offset) == np.sign(clear.truth)).mean() > 0.9

    user = clear.user.iloc[0]
    own = found[found.user == user]
    headline = next(line for line in run("topics", path, user).stdout.splitlines() if line.startswith(user))
    assert {tag for tag in own.tag if tag in headline} == set(clear.tag[clear.user == user])
    solved = judge.solves.query("user == @user and verdict == 'AC'").merge(judge.problems).tags.value_counts()
    assert list(own.solved) == list(solved.reindex(own.tag, fill_value=0))
    assert own.offset.is_monotonic_decreasing


def test_without_times_there_is_one_row_and_no_offsets(judge, path, tmp_path):
    judge.solves.query("user == 'user07'").drop(columns="time").to_csv(mine := tmp_path / "mine.csv", index=False)
    done = run("progress", path, "--solved", mine, "--format", "json")
    (row,) = json.loads(done.stdout)
    assert row["date"] is None
    assert row["skill_low"] < row["skill"] < row["skill_high"]
    assert "needs submissions with times" in done.stderr
    assert "▁" not in run("progress", path, "--solved", mine).stdout
    assert "no offsets, since those need" in run("topics", path, "--solved", mine).stdout


def test_topics_without_tags_names_a_remedy_that_works(tmp_path):
    judge = ojskill.simulate(users=10, problems=30)
    judge.save(tmp_path)
    ojskill.fit(judge.solves).save(path := tmp_path / "fit.nc")
    assert "--problems FILE" in run("topics", path, "user01", status=1).stderr
    assert "graphs" in run("topics", path, "user01", "--problems", tmp_path / "problems.csv").stdout


@pytest.mark.parametrize("command", COLUMNS)
def test_a_mistake_is_named(path, command):
    assert f"For {command}, fit with --model joint" in run(command, IRT, "user1", status=1).stderr
    assert "Did you mean 'user01'" in run(command, path, "usr01", status=1).stderr
    assert "Name a user" in run(command, path, status=1).stderr


def test_a_teams_solves_stay_out_of_progress_after_save_and_load(tmp_path):
    def submission(week, contest, *handles):
        author = {"members": [{"handle": handle} for handle in handles]} | ({"teamId": 5} if handles[1:] else {})
        problem = {"contestId": contest, "index": "A", "name": f"Task {contest}"}
        time = 1_600_000_000 + week * 7 * 86_400
        return {
            "id": time + contest,
            "creationTimeSeconds": time,
            "problem": problem,
            "author": author,
            "verdict": "OK",
        }

    def saved(name, submissions):
        (log := tmp_path / f"{name}.json").write_text(json.dumps({"status": "OK", "result": submissions}))
        run("fit", log, "-o", tmp_path / f"{name}.nc")
        ojskill.load(tmp_path / f"{name}.nc").save(tmp_path / f"{name}.nc")
        return ojskill.load(tmp_path / f"{name}.nc")

    own = [submission(week, week + 1, "ann") for week in range(3)]
    own += [submission(week + 10, week + 1, "bob") for week in range(6)]
    alone, with_team = saved("alone", own), saved("team", [*own, submission(20, 6, "ann", "bob")])
    assert_frame_equal(with_team.progress("ann"), alone.progress("ann"), check_exact=True)
    assert list(with_team.users("ann").solved) == [4]
    assert with_team.users("ann").skill[0] == alone.users("ann").skill[0]
    assert set(with_team.recommend("ann", level="any").problem) == {"4A", "5A"}
