"""The options that say how solves are written reach the reader from each command."""

import csv
import io

import pytest
from click.testing import CliRunner

import ojskill
from ojskill.cli import main

LOG = "選手,課題,点\n田中,0001,40\n田中,0001,50\n田中,0002,保留\n田中,0003,20\n佐藤,0001,50\n佐藤,0003,50\n"
OPTIONS = (
    "--column user=選手 --column problem=課題 --column verdict=点 --unjudged 保留 --full-marks 50 --encoding cp932"
)


def run(command):
    return CliRunner().invoke(main, command.split(), catch_exceptions=False)


def solved(result):
    return {row["user"]: int(row["solved"]) for row in csv.DictReader(io.StringIO(result.stdout))}


@pytest.fixture(autouse=True)
def _log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "log.csv").write_text(LOG, encoding="cp932")


def test_fit_takes_the_options_and_reads_its_other_files_in_that_encoding(tmp_path):
    (tmp_path / "marks.csv").write_text("problem,title,full_marks\n0002,迷路,80\n", encoding="cp932")
    assert run(f"fit log.csv --problems marks.csv -o club.nc {OPTIONS}").exit_code == 0
    assert solved(run("users club.nc --format csv")) == {"田中": 1, "佐藤": 2}
    assert "迷路" in run("problems club.nc --format csv").stdout


def test_newcomers_are_read_with_the_options_or_the_same_keywords():
    assert solved(run(f"users aoj --solved log.csv --format csv {OPTIONS}")) == {"田中": 1, "佐藤": 2}
    column = {"user": "選手", "problem": "課題", "verdict": "点"}
    users = ojskill.load("aoj").users(solved="log.csv", column=column, unjudged="保留", full_marks=50, encoding="cp932")
    assert dict(zip(users.user, users.solved, strict=True)) == {"田中": 1, "佐藤": 2}


@pytest.mark.parametrize(
    "name",
    [
        name
        for name, command in main.commands.items()
        for option in command.params
        if option.name in ("solves", "solved", "load")
    ],
)
def test_every_command_that_reads_solves_has_the_options(name):
    assert {"column", "unjudged", "full_marks", "encoding"} <= {option.name for option in main.commands[name].params}


@pytest.mark.parametrize("columns", ["user", "score=点", "user=選手 --column user=点"])
def test_a_malformed_column_is_wrong_usage(columns):
    assert run(f"fit log.csv -o club.nc --column {columns}").exit_code == 2


@pytest.mark.parametrize(
    ("options", "refusal"),
    [
        ("--roster a.csv --roster b.csv", "--roster takes one file"),
        ("ann --column user=pupil", "needs a table"),
        ("ann --full-marks 10", "say how to read --solved"),
        ("--roster club.csv --column user=pupil", "has no column 'pupil'"),
        ("--roster club.csv --column user=aoj", "has no user 'ann'"),
    ],
)
def test_no_option_is_dropped_in_silence(options, refusal, serve, tmp_path, monkeypatch):
    serve("aoj")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "club.csv").write_text("user,aoj\nAnn Ash,ann\n")
    result = run(f"users aoj {options}")
    assert (result.exit_code > 0, refusal in result.stderr) == (True, True)


def test_loaded_marks_and_a_fetched_roster_take_an_encoding(serve, tmp_path):
    serve("aoj").submit("ann", "0001")
    (tmp_path / "club.csv").write_text("Zespół,AOJ\nx,ann\n", encoding="cp1250")
    (tmp_path / "marks.csv").write_text("problem,dzień,verdict\n0001,2024-03-01,skip\n", encoding="cp1250")
    assert run("fetch aoj --roster club.csv --encoding cp1250").exit_code == 0
    assert "not ascii text" in run("fetch aoj --roster club.csv --encoding ascii").stderr
    assert "skip" in run("marks aoj ann --load marks.csv --encoding cp1250 --column time=dzień").stdout


def test_a_rosters_name_may_hold_a_full_width_space(serve, tmp_path):
    serve("aoj").submit("ann", "0001")
    (tmp_path / "club.csv").write_text("氏名,AOJ ID\n山田\u3000花子,ann\n", encoding="utf-8")
    assert solved(run("users aoj --roster club.csv --format csv")) == {"山田\u3000花子": 1}
