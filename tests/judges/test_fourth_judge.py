"""A judge is one module: a copy of ojskill gains `kumo.py`, and every command then works with that judge."""

import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import ojskill
from tests.judges.fake import FakeJudge

BUILD_BANKS = Path(__file__).parents[2] / "scripts" / "build_banks.py"


class FakeKumo(FakeJudge):
    def answer(self, path, query):
        match path.split("/")[1:]:
            case ["tasks"]:
                return [{"task": p.id, "name": p.title, "stars": p.label} for p in self.listed()]
            case ["ranking"]:
                return self.ranking()
            case ["runs", user]:
                rows = self.by(user)[::-1][int(query["skip"]) :][: int(query["take"])]
                return [{"run": r.id, "who": r.user, "task": r.problem, "sky": r.verdict, "at": r.time} for r in rows]

    def solved_by(self, user):
        return {row.problem for row in self.by(user) if row.verdict == "sunny"}


@pytest.fixture(scope="module")
def kumo():
    """Twenty users have each tried about half of forty problems. So has ann, whom the ranking's top leaves out."""
    rng, difficulties = np.random.default_rng(0), np.linspace(-2, 2, 40)
    with FakeKumo() as fake:
        for number, difficulty in enumerate(difficulties):
            fake.add_problem(f"k-{number}", label=round(1500 + 300 * difficulty))
        for user in range(20):
            skill = rng.normal()
            for number in rng.permutation(40)[:20]:
                solved = rng.random() < expit(skill - difficulties[number])
                fake.submit(f"user{user}", f"k-{number}", "sunny" if solved else "rainy")
        for number, verdict in enumerate(["sunny"] * 5 + ["rainy", "cloudy"], 1):
            fake.submit("ann", f"k-{number}", verdict)
        yield fake


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fourth")
    shutil.copytree(Path(ojskill.__file__).parent, folder / "ojskill")
    shutil.copy(Path(__file__).with_name("kumo.py"), folder / "ojskill" / "judges")
    return folder


@pytest.fixture(scope="module")
def process(folder, kumo):
    """These are the settings of a process that runs the copy."""
    own = {"PYTHONPATH": str(folder), "XDG_DATA_HOME": str(folder), "OJSKILL_DB": str(folder / "judges.sqlite")}
    return {"cwd": folder, "env": os.environ | own | {"OJSKILL_KUMO_URL": kumo.url}, "text": True}


@pytest.fixture(scope="module")
def run(process):
    def run(command, status=0):
        result = subprocess.run([sys.executable, "-m", "ojskill", *command.split()], capture_output=True, **process)
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture(scope="module")
def without_a_bank(run):
    return run("problems kumo", status=1)


@pytest.fixture(scope="module")
def fetched(run, process, folder, without_a_bank):
    """The top users are fetched, and the judge's bank is built from them."""
    result = run("fetch kumo --top 20 --db kumo.sqlite")
    subprocess.run([sys.executable, BUILD_BANKS, folder, "kumo"], check=True, **process)
    return result


def test_help_names_it(run):
    assert "kumo" in run("recommend --help").stdout


def test_the_lack_of_a_bank_is_explained(without_a_bank):
    assert "There is no bank for kumo. Use `ojskill fetch kumo`" in without_a_bank.stderr


def test_it_is_fetched(fetched):
    assert "Stored 400 new submissions" in fetched.stderr
    assert "kumo catalogue has 40 problems, 40 labelled" in fetched.stderr
    assert "unjudged" not in fetched.stderr


@pytest.mark.parametrize("who", ["ann", "--solved ann.json"])
def test_it_recommends_for_a_handle_and_for_a_saved_reply(fetched, run, kumo, folder, who):
    (folder / "ann.json").write_text(json.dumps(kumo.answer("/runs/ann", {"skip": 0, "take": 100})))
    picks = pd.read_csv(io.StringIO(run(f"recommend kumo {who} --level any -n 100 --format csv").stdout))
    withheld, resting = {"k-0", "k-10", "k-20", "k-30"}, {"k-6", "k-7"}
    assert set(picks.problem) | resting == kumo.problems.keys() - kumo.solved_by("ann") - withheld
    assert list(picks.url) == [f"https://kumo.invalid/tasks/{problem}" for problem in picks.problem]


def test_it_is_reported(fetched, run, folder):
    run("report kumo --users ann -o kumo.html")
    page = (folder / "kumo.html").read_text(encoding="utf-8")
    assert "Kumo Online Judge" in page
    assert re.search(r'"red", ?1234', page)


def test_it_is_served(fetched, process, kumo):
    arguments = [sys.executable, "-m", "ojskill", "serve", "--port", "0"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, **process) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                assert "Kumo Online Judge" in client.get("/").text
                assert re.search(r'"red", ?1234', client.get("/kumo/users/user3").text)
                assert client.get("/api/kumo/users/user3").json()["solved"] == len(kumo.solved_by("user3"))
        finally:
            server.send_signal(signal.SIGINT)


def test_its_bank_is_updated(fetched, run):
    assert "Fitted 100 submissions by 5 users." in run("update kumo --users 5").stderr
