"""Picks as people meet them: the terminal's lines, the commands that notes give, and each judge's own ways."""

import io
import math
import re
import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import ojskill
from ojskill import results
from ojskill.cli import main
from ojskill.data import Catalogue
from ojskill.fits.fitted import judge_of

pytestmark = pytest.mark.usefixtures("quick_fits")

DAY, START = 86_400, 1_600_000_000


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result


def rows(*arguments):
    return pd.read_csv(io.StringIO(run(*arguments, "--format", "csv").stdout), dtype={"problem": str})


@pytest.fixture(scope="module")
def judge():
    """A made-up judge with ids like Codeforces', and nothing else to show whose they are."""
    made = ojskill.simulate(users=60, problems=60)
    ids = {name: f"{700 + at // 5}{'ABCDE'[at % 5]}" for at, name in enumerate(made.problems.problem)}
    solves, problems = (t.assign(problem=t.problem.astype(str).map(ids)) for t in (made.solves, made.problems))
    return solves, problems.assign(title=["" if name.endswith("E") else "Task" for name in problems.problem])


@pytest.fixture(scope="module")
def private(judge):
    return ojskill.fit(judge[0], problems=judge[1])


@pytest.fixture(scope="module")
def saved(private, tmp_path_factory):
    private.save(path := tmp_path_factory.mktemp("fit") / "fit.nc")
    return path


@pytest.fixture
def atcoder(tmp_path, monkeypatch):
    """The words that ask about a weak user of a judge whose levels run from -1000 to 950."""
    monkeypatch.chdir(tmp_path)
    ids = [f"abc{900 + at}_a" for at in range(40)]
    table = {"problem": ids, "label": np.arange(-1000, 1000, 50), "tags": "ours"}
    pd.DataFrame(table).to_csv("all tasks.csv", index=False)
    verdicts = ["AC"] * 3 + ["WA"] * 5
    log = {"problem": ids[:8], "outcome": verdicts, "time": START + DAY * np.arange(1800, 1808)}
    pd.DataFrame(log).to_csv("mine.csv", index=False)
    return ["atcoder", "--problems", "all tasks.csv", "--solved", "mine.csv", "--column", "verdict=outcome"]


def test_failing_an_old_problem_again_rests_it_again(private, judge):
    target, other = judge[1].problem[:2]
    log = pd.DataFrame({"problem": [target, other], "verdict": "WA", "time": [START, START + 100 * DAY]})
    again = pd.concat([log, log[:1].assign(time=START + 99 * DAY)])

    def offered(log):
        return set(private.recommend(solved=log, n=99, fill=True).problem)

    assert target in offered(log)
    assert target not in offered(again)


def test_retry_has_no_band_unless_one_is_asked_for(atcoder):
    assert len(rows("recommend", *atcoder, "--retry")) == 5
    assert rows("recommend", *atcoder, "--retry", "--chance", 0.99).chance.ge(0.84).all()


def test_the_filters_reach_the_command(saved, judge):
    solves, problems = judge
    user = solves.user.iloc[0]
    own, asked = set(solves.problem[solves.user == user]), ("recommend", saved, user, "--level", "any")
    untouched = rows(*asked, "--untouched").problem
    assert len(untouched)
    assert own.isdisjoint(untouched)
    contest = problems.set_index("problem").contest
    assert set(contest[rows(*asked, "--upsolve").problem]) <= set(contest[list(own)].dropna())
    assert rows(*asked, "--since", "2999-01-01").empty


@pytest.mark.parametrize("name", [[], ["--each", "ann"], ["--", "-ann-"]])
def test_a_band_that_runs_out_gives_a_command_with_picks_and_a_full_screen(atcoder, name):
    asked = ["recommend", "--chance", 0.99, "-n", 15, "--hide-difficulty", *atcoder, *name]
    shown, table = run(*asked), run(asked[0], "--format", "csv", *asked[1:])
    assert " 15. " in shown.stdout
    assert len(table.stdout.splitlines()) < 1 + 15
    assert "the bottom of the judge" in table.stderr
    command = shlex.split(re.search("For more picks: ojskill (.*)", table.stderr)[1])
    assert len(run(*command).stdout.splitlines()) == 1 + 15


def test_with_each_the_command_names_the_user_who_needs_it(saved):
    notes = run("recommend", saved, "user01", "user02", "--each", "-n", 40).stderr
    commands = [shlex.split(line) for line in re.findall("For more picks: ojskill (.*)", notes)]
    assert [set(rows(*command).user) for command in commands] == [{"user01"}, {"user02"}]


def test_a_pick_shows_its_label_and_minutes_unless_difficulty_is_hidden(saved):
    asked = ("recommend", saved, "user01", "--level", "any", "-n", 60)
    assert re.search(r"difficulty \d+, label \d+, about \d+ minutes", run(*asked).stdout)
    assert not re.search("difficulty|label|minutes", run(*asked, "--hide-difficulty").stdout)


def test_low_levels_are_squeezed_as_atcoder_problems_does():
    shown = results.LevelFormat(0, soft_floor=400).shown([-400, 0, 400, 1234, np.nan])
    np.testing.assert_allclose(shown, np.round([400 / math.e**2, 400 / math.e, 400, 1234, np.nan]))


@pytest.mark.parametrize(
    ("command", "column"), [("users", "skill"), ("progress", "skill"), ("recommend", "label"), ("problems", "label")]
)
def test_atcoders_low_levels_are_squeezed_in_the_terminal_alone(atcoder, command, column):
    asked = [
        command,
        *(atcoder[:3] if command == "problems" else atcoder),
        *{"recommend": ["--level", "any", "--tag", "ours"], "problems": ["--rows", "400"]}.get(command, []),
    ]
    raw, shown = rows(*asked)[column].min(), run(*asked).stdout
    assert raw < 0
    assert re.search(rf"\b{400 * math.exp(raw / 400 - 1):.0f}\b", shown)
    assert not re.search(r"\s-\d", shown)


def test_ids_alone_do_not_make_a_judge_codeforces(private):
    picks = private.recommend(solved=pd.DataFrame({"problem": ["700A"]}), level="any", n=99)
    assert set(picks.url) == {""}
    assert len(picks) == 59


def test_a_stated_judge_links_its_picks_and_withholds_untitled_second_ids(judge, tmp_path):
    solves, problems = judge
    problems = problems.assign(label=problems.label.mask(problems.title == ""))
    ojskill.fit(solves, problems=problems, judge="codeforces").save(tmp_path / "fit.nc")
    fit, asked = ojskill.load(tmp_path / "fit.nc"), {"solved": pd.DataFrame({"problem": ["700E"]}), "n": 99}
    picks = fit.recommend(level="any", **asked).set_index("problem")
    assert picks.url["701B"] == "https://codeforces.com/contest/701/problem/B"
    assert set(picks.index) == set(problems.problem[problems.title != ""])
    assert not picks.reason.str.contains("700E").any()
    titled = pd.DataFrame({"problem": ["701E"], "title": ["Found"]})
    assert "701E" in set(fit.recommend(level="any", problems=titled, **asked).problem)


def test_an_unknown_judge_is_refused(judge):
    with pytest.raises(ojskill.InputError, match="Choose from aoj"):
        ojskill.fit(judge[0], judge="spoj")


@pytest.mark.parametrize(
    ("ids", "known", "host"),
    [
        (["1A", "2A", "3A"], {}, None),
        (["0001", "0002", "0003"], {}, None),
        (["1A", "2A", "3A"], {"url": ["https://codeforces.com/contest/4/problem/A", "", ""]}, None),
        (["1A", "2A", "3A"], {"url": ["https://codeforces.com/contest/1/problem/A", "", ""]}, "codeforces"),
        (["1A", "2A", "3A"], {"url": ["https://codeforces.com.example.org/1"] * 3}, None),
        (["1001", "1002", "1003"], {"tags": ["*special", "", ""]}, None),
        (["1A", "2A", "3A"], {"tags": ["*special", "", ""], "url": ["https://example.org/1"] * 3}, None),
        (["1A", "2A", "3A"], {"tags": ["*special", "", ""]}, "codeforces"),
        (["0001", "0002", "0003"], {"url": ["https://judge.u-aizu.ac.jp/1"] * 2 + [""]}, "aoj"),
        (["abc100_a", "arc101_b", "dp_a"], {}, "atcoder"),
    ],
)
def test_the_evidence_that_tells_a_judge(ids, known, host):
    texts = {name: np.array(values, dtype=object) for name, values in {"ids": ids, **known}.items()}
    found = judge_of(Catalogue.of(**texts))
    assert (found and found.name) == host


def test_reasons_name_only_the_topics_that_topics_calls_weak(private, monkeypatch):
    # Wide priors, so that a small judge has findings.
    tracker = private._questions.members.posterior.tracker
    for tag in tracker.topic_sds:
        monkeypatch.setitem(tracker.topic_sds, tag, 5.0)
    users = list(private.users().user)
    topics, picks = private.topics(users), private.recommend(users, each=True, level="any", n=60)
    named = picks.assign(tag=picks.reason.str.extract("practises (.*), a weak")[0]).dropna(subset="tag")
    weak = topics[topics.offset_high < 0]
    assert len(named)
    assert set(zip(named.user, named.tag, strict=True)) <= set(zip(weak.user, weak.tag, strict=True))


def test_one_user_gets_the_row_that_they_have_among_all(private):
    everyone = private.users()
    pd.testing.assert_frame_equal(private.users("user07"), everyone[everyone.user == "user07"].reset_index(drop=True))


def test_picks_from_a_bank_need_no_compiler_and_no_http_client(tmp_path):
    (tmp_path / "mine.csv").write_text("problem\n4A\n")
    code = "import sys, ojskill; slow = 'numba', 'autograd', 'httpx', 'tenacity', 'ojskill.fetching'\n"
    code += "ojskill.load('codeforces').recommend(solved='mine.csv'); print(any(map(sys.modules.get, slow)))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).strip() == "False"


def test_the_process_writes_its_whole_answer_before_its_quick_exit(serve):
    serve("codeforces").submit("ann", "4A")
    command = [sys.executable, "-m", "ojskill", "users", "codeforces", "ann", "--format", "csv"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[1].startswith("ann,")
