"""The manual's commands and Python examples run, against synthetic judges, and its links lead somewhere."""

import re
import shlex
import webbrowser
from pathlib import Path

import pytest
from click.testing import CliRunner

import ojskill
from ojskill.cli import main
from ojskill.model.composed.simulation import DEFAULTS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def commands(page):
    lines = [line.removeprefix("python3 run.py ") for block in blocks(page, "sh") for line in block.splitlines()]
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("ojskill ")]


@pytest.fixture(scope="module")
def example():
    judge = ojskill.simulate(users=30, problems=40)
    solves = judge.solves.astype({"user": str}).replace({"user01": "alice", "user02": "bob"})
    return solves, judge.problems, ojskill.fit(solves, problems=judge.problems)


@pytest.fixture
def desk(example, serve, tmp_path, monkeypatch):
    """A folder with the files that the manual mentions, and judges that know its users."""
    solves, problems, fit = example
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(webbrowser, "open", lambda *_, **__: True)
    solves.to_csv("solves.csv", index=False)
    problems.to_csv("problems.csv", index=False)
    fit.save("judge.nc")
    Path("club.csv").write_text("user\nalice\nbob\n")
    Path("mine.csv").write_text("problem,time\n0001,2019-01-05\n0002,2019-03-01\n1160,2019-09-09\n")
    Path("club-log.csv").write_text("user,problem\nalice,0001\nalice,0002\nbob,0001\n")
    aoj, codeforces = serve("aoj"), serve("codeforces")
    for number in range(300):
        aoj.add_problem(f"{number:04}", title=f"Problem {number}")
    for number in range(1, 30):
        codeforces.add_problem(f"{1900 + number}A", label=700 + 100 * number, tags=["dp"])
    for user, count in (("alice", 12), ("bob", 5)):
        for number in range(1, count):
            aoj.submit(user, f"{number:04}", "AC")
            codeforces.submit(user, f"{1900 + number}A", "AC")


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_commands_run(page, desk):
    for arguments in commands(page):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, (arguments, result.stderr)
        assert result.output


@pytest.mark.parametrize("code", [code for page in PAGES for code in blocks(page, "python")], ids=lambda _: "example")
def test_python_examples_run(code, desk, capsys):
    exec(code, {})
    assert capsys.readouterr().out


def test_every_command_and_simulated_parameter_is_documented():
    for page, names in (("commands.md", main.commands), ("models/joint.md", DEFAULTS)):
        text = (ROOT / "docs" / page).read_text(encoding="utf-8")
        assert [name for name in names if f"`{name}`" not in text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
