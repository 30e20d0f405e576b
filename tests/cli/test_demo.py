import re

import pytest
from click.testing import CliRunner
from scipy.stats import somersd

import ojskill
from ojskill.cli import main


def test_the_demo_prints_what_it_measures_and_writes_a_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fits, fit = [], ojskill.fit
    monkeypatch.setattr(ojskill, "fit", lambda *log, **options: fits.append(fit(*log, **options)) or fits[0])
    result = CliRunner().invoke(main, ["demo", "--seed", "3"])
    assert result.exit_code == 0, result.output
    assert [path.name for path in tmp_path.iterdir()] == ["ojskill-demo.html"]
    assert "Ranking by skill" in (tmp_path / "ojskill-demo.html").read_text("utf-8")
    made_up, real = result.stdout.split("Now real problems")
    assert len(made_up.splitlines()) <= 40
    assert real.count("https://atcoder.jp/contests/") >= 3
    assert real.endswith("ojskill today atcoder HANDLE\n")
    assert all(heading in result.stdout for heading in ("true skill", "true difficulty", "true chance"))

    judge = ojskill.simulate(seed=3)
    users = fits[0].users().set_index("user")
    truth = judge.true_users.set_index("user").skill[users.index]
    covered = ((users.skill_low <= truth) & (truth <= users.skill_high)).mean()
    assert f"hold the truth for {covered:.0%} of all {len(users)} users" in result.stdout
    printed = re.search(r"(\d+)% of pairs in the right order; counting solves, (\d+)%", result.stdout).groups()
    in_order = [50 + 50 * somersd(truth, guess).statistic for guess in (users.skill.round(-1), users.solved)]
    assert list(map(int, printed)) == pytest.approx(in_order, abs=0.6)
    assert in_order[0] > in_order[1]


def test_the_demo_leaves_another_file_alone(tmp_path):
    notes = tmp_path / "notes.html"
    notes.write_text("mine")
    result = CliRunner().invoke(main, ["demo", "-o", str(notes)])
    assert (result.exit_code, result.stdout, notes.read_text()) == (1, "", "mine")
    assert "is not a report" in result.stderr
