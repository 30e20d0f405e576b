import io
import json

import pandas as pd
import pytest
from click.testing import CliRunner

import ojskill
from ojskill.cli import main

pytestmark = pytest.mark.usefixtures("quick_fits")


def evaluate(*arguments):
    return CliRunner().invoke(main, ["evaluate", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("judge")
    ojskill.simulate(users=130, problems=100, seed=1, settings={"label_share": 0}).save(folder)
    solved = pd.read_csv(folder / "solves.csv").query("verdict == 'AC'")
    solved.groupby("user").problem.nunique().rename("rating").to_csv(folder / "ratings.csv")
    solved.groupby("problem").user.nunique().rsub(100).rename("label").to_csv(folder / "labels.csv")
    solved.loc[solved.user < "user030", ["user", "problem"]].to_csv(folder / "bare.csv", index=False)
    return folder


def test_sections_for_people(folder):
    done = evaluate(folder / "solves.csv", "--problems", folder / "problems.csv", "--ratings", folder / "ratings.csv")
    lines = done.stdout.splitlines()
    assert {"Hidden visits", "Calibration", "Later solves", "Later submissions", "Ratings"} <= set(lines)
    assert lines[-1].split() == ["solve", "count", "*", "1.000"]  # these ratings are the counts
    assert "Hidden labels: skipped. It needs 10 labels to hide" in done.stderr


def test_the_table_depends_on_the_seed_but_not_on_row_order(folder, tmp_path):
    pd.read_csv(folder / "bare.csv").sample(frac=1, random_state=0).to_csv(tmp_path / "shuffled.csv", index=False)
    options = "--problems", folder / "labels.csv", "--format", "csv"
    text = evaluate(folder / "bare.csv", *options).stdout
    assert list(pd.read_csv(io.StringIO(text))) == ["test", "group", "method", "measure", "value", "cases"]
    assert evaluate(tmp_path / "shuffled.csv", *options).stdout == text
    assert evaluate(folder / "bare.csv", *options, "--seed", 1).stdout != text


def test_one_solve_gets_a_note_for_every_test(tmp_path):
    (path := tmp_path / "one.csv").write_text("user,problem\nalice,p1\n")
    done = evaluate(path, "--format", "json")
    assert (done.exit_code, json.loads(done.stdout), done.stderr.count("skipped. It needs")) == (0, [], 11)
    assert "none of the tests" in evaluate(path).stdout


def test_a_bad_ratings_table_is_named(folder):
    done = evaluate(folder / "bare.csv", "--ratings", folder / "bare.csv")
    assert done.exit_code == 1
    assert "rating" in done.stderr
    assert "bare.csv" in done.stderr
