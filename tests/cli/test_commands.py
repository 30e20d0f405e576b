import csv
import io
import json
import os
import re
import resource
import signal
import subprocess
import sys
import time

import pytest
from rich.cells import cell_len
from rich.console import Console

from ojskill.cli import display
from tests.cli.running import run

OJSKILL = [sys.executable, "-m", "ojskill"]
TITLES = ["日本語の題名", "[bold]plain[/bold]", "=cmd()", "bell\x1b[2J"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("judge")
    run("simulate", "-o", folder, "--users", 40, "--problems", 60, "--set", "label_share=0.5")
    rows = "".join(f"p0{number},{title}\n" for number, title in enumerate(TITLES, start=1))
    (folder / "titles.csv").write_text(f"problem,title\n{rows}", encoding="utf-8")
    (folder / "few.csv").write_text("user,problem\nann,a\nann,b\nbob,a\n")
    run(*fitting(folder), folder / "fit.nc")
    return folder


def fitting(folder):
    return [
        "fit",
        folder / "solves.csv",
        "--problems",
        folder / "problems.csv",
        "--problems",
        folder / "titles.csv",
        "-o",
    ]


@pytest.mark.parametrize(
    ("arguments", "columns"),
    [
        (["users"], "user,skill,skill_low,skill_high,try_rate,solved,contest_level,last_active"),
        (["problems"], "problem,title,difficulty,difficulty_low,difficulty_high,solvers,label,url,contest,tags,basis"),
        (["summary", "--all"], "parameter,mean,sd,q2.5,q25,q50,q75,q97.5,mode,ess,r_hat"),
        (["predict", "solves.csv"], "user,problem,chance,try_rate,contest_chance,minutes"),
        (["recommend", "user01", "user02"], "user,problem,title,url,difficulty,chance,reason,label,minutes"),
    ],
)
def test_every_format_has_the_promised_columns(folder, monkeypatch, arguments, columns):
    monkeypatch.chdir(folder)
    command = [arguments[0], "fit.nc", *arguments[1:]]
    rows = list(csv.DictReader(io.StringIO(run(*command, "--format", "csv").stdout)))
    records = json.loads(run(*command, "--format", "json").stdout)
    assert ",".join(rows[0]) == ",".join(records[0]) == columns
    assert len(rows) == len(records)
    assert next(iter(rows[0].values())) in run(*command).stdout


def test_a_long_table_is_cut_with_a_hint(folder):
    result = run("users", folder / "fit.nc")
    assert len(result.stdout.splitlines()) == 2 + 30
    assert re.match(r"\d+ more rows: .*--format csv", result.stderr)


def test_titles_are_aligned_and_stay_text(folder):
    shown = run("problems", folder / "fit.nc", "--rows", 99).stdout
    assert len({cell_len(line) for line in shown.splitlines()}) == 1
    assert TITLES[0] in shown
    assert TITLES[1] in shown
    assert "\x1b" not in shown
    assert ",'=cmd()," in run("problems", folder / "fit.nc", "--format", "csv").stdout


def test_picks_stand_under_the_users_skill(folder):
    first, _, pick, reason, *_ = run("recommend", folder / "fit.nc", "USER01").stdout.splitlines()
    assert first.startswith("user01: skill ")
    assert "% of users" in first
    assert pick.startswith("  1. p")
    assert "% for you" in reason


def test_bad_input_exits_1_and_wrong_usage_2(folder):
    assert "Did you mean 'user01'" in run("recommend", folder / "fit.nc", "usr01", status=1).stderr
    assert "nonesuch.csv" in run("fit", "nonesuch.csv", "-o", folder / "new.nc", status=1).stderr
    run("recommend", folder / "fit.nc", "user01", "--level", "easy", "--chance", 0.3, status=2)
    run(*fitting(folder), folder / "new.nc", "--priors", "published", status=2)
    run("simulate", "-o", folder, "--set", "slope", status=2)


@pytest.mark.parametrize(
    ("output", "words"), [("no/fit.nc", "folder does not exist"), (".", "is a folder"), ("solves.csv", "not a fit")]
)
def test_a_bad_output_path_is_refused_before_any_reading(folder, output, words):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert words in run("fit", "nonesuch.csv", "-o", folder / output, status=1).stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_simulate_leaves_real_data_alone(tmp_path):
    (tmp_path / "solves.csv").write_text("mine")
    assert "not simulated" in run("simulate", "-o", tmp_path, status=1).stderr
    assert (tmp_path / "solves.csv").read_text() == "mine"


def test_help_imports_nothing_heavy():
    code = "import sys, ojskill.cli; print({'numba', 'numpy', 'pandas', 'httpx'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_hash_seed_changes_nothing(folder, tmp_path):
    subprocess.run(
        [*OJSKILL, *fitting(folder), tmp_path / "fit.nc"], env=os.environ | {"PYTHONHASHSEED": "7"}, check=True
    )
    first, second = (run("recommend", at / "fit.nc", "--each", "--format", "csv").stdout for at in (folder, tmp_path))
    assert first == second


def test_a_full_disk_leaves_the_earlier_fit_whole(folder, tmp_path):
    earlier = (folder / "fit.nc").read_bytes()
    (tmp_path / "fit.nc").write_bytes(earlier)
    done = subprocess.run(
        [*OJSKILL, "fit", folder / "few.csv", "-o", tmp_path / "fit.nc"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, "Cannot write" in done.stderr, "Traceback" in done.stderr) == (1, True, False)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [earlier]


@pytest.mark.parametrize("form", ["table", "csv"])
def test_a_closed_pipe_is_quiet(folder, form):
    command = [*OJSKILL, "users", folder / "fit.nc", "--rows", "99", "--format", form]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_freshly_compiled_kernels_draw_what_cached_ones_do(tmp_path):
    run("simulate", "-o", tmp_path, "--model", "normal", "--users", 12, "--problems", 40)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    summaries, compiled = [], []
    for path in (tmp_path / "first.nc", tmp_path / "later.nc"):
        command = [*OJSKILL, "fit", "solves.csv", "--problems", "problems.csv", "-o", path, "--model", "normal"]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True)
        compiled.append("Compiling for this machine" in done.stderr)
        summaries.append(run("summary", path, "--all", "--format", "csv").stdout)
    assert compiled == [True, False]
    assert summaries[0] == summaries[1]


def test_a_first_run_says_that_it_compiles_and_ctrl_c_stops_it_cleanly(folder, tmp_path):
    command = [*OJSKILL, *fitting(folder), tmp_path / "fit.nc", "--model", "irt"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        assert "Compiling for this machine" in process.stderr.readline()
        time.sleep(0.2)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == "Stopped.\n"
    assert process.returncode == 130
    assert not (tmp_path / "fit.nc").exists()


def test_ctrl_c_that_python_drops_stops_cleanly_though_the_work_then_fails():
    """So it goes when Ctrl-C lands in one of the compiler's callbacks."""
    script = """
from ojskill.cli import main

class Callback:
    def __del__(self):
        raise KeyboardInterrupt

@main.command()
def work():
    Callback()
    raise RuntimeError("no compiled object yet")

main(["work"])
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.stderr, result.returncode) == ("Stopped.\n", 130)


@pytest.mark.parametrize("command", [["summary"], ["problems", "--rows", "99"]])
def test_a_narrow_terminal_loses_spare_columns_and_no_digit(folder, monkeypatch, command):
    wide = run(command[0], folder / "fit.nc", *command[1:]).stdout
    monkeypatch.setattr(display, "console_for_results", lambda: Console(width=72))
    narrow = run(command[0], folder / "fit.nc", *command[1:]).stdout
    assert max(map(cell_len, narrow.splitlines())) <= 72
    for cut, whole in zip(narrow.splitlines()[2:], wide.splitlines()[2:], strict=True):
        assert cut.split()[0] == whole.split()[0]
        assert {word for word in cut.split() if "…" not in word} <= set(whole.split())


def test_a_terminal_without_japanese_gets_no_traceback(folder):
    command = [*OJSKILL, "problems", folder / "fit.nc", "--rows", "99"]
    assert b"??????" in subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
