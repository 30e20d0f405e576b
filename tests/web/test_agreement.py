"""The terminal, the page, its download and the report give the same people the same figures."""

import pandas as pd
import pytest

import ojskill
from tests.cli.running import run
from tests.report.pages import Visit


@pytest.mark.parametrize(("judge", "options"), [("atcoder", {}), ("aoj", {"from_": "aoj"})])
def test_every_place_shows_the_same_skills(judge, options, judges, start, visit, browser, tmp_path):
    fake, path, report = judges[judge], tmp_path / "club.nc", tmp_path / "club.html"
    ojskill.fetch(judge, ["alice", "bob"], db=tmp_path / "club.sqlite")
    fit = ojskill.fit(tmp_path / "club.sqlite", judge=judge.upper(), **options)
    fit.save(path)
    assert fit.users().solved.sum() == len({(row.user, row.problem) for row in fake.submissions if row.verdict == "AC"})

    terminal = dict(line.split()[:2] for line in run("users", path).stdout.splitlines()[2:])
    tab = visit("/club/club?users=alice,bob&n=2", server=start(path), charts=True)
    assert {row["User"]: row["Skill"] for row in tab.rows("#members")} == terminal
    with tab.page.expect_download() as download:
        tab.page.click("#members-csv")
    saved = pd.read_csv(download.value.path())
    assert {row.user: f"{row.skill:.0f}" for row in saved.itertuples()} == terminal
    if judge == "atcoder":
        assert saved.raw_skill.min() < 400
        assert list(saved.raw_skill) == pytest.approx(list(fit.users().skill), rel=1e-5)

    run("report", path, "-o", report)
    with browser.new_page() as page:
        opened = Visit(page, report)
        assert dict(opened.ranking()) == terminal
        page.select_option("#profile-user", "bob")
        assert page.inner_text("#standing").startswith(f"bob: skill {terminal['bob']} ")
        opened.settle()
        assert (page.locator("#labels").count(), opened.surprises) == (judge == "atcoder", [])
