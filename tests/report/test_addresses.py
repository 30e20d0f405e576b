"""The report does what its address and its advice say, and stays readable."""

import shlex

import pandas as pd
import pytest
from playwright.sync_api import expect

import ojskill
from tests.cli.running import run
from tests.report.pages import data_of, words_of


def test_a_profile_is_found_in_any_case_and_back_returns_to_the_last(visit, irt_page):
    page = visit(irt_page).page
    page.goto(f"{irt_page.as_uri()}?user=U03")
    expect(page.locator("#standing")).to_contain_text("u03: skill")
    page.click("#ranking button >> text=u05")
    page.go_back()
    expect(page.locator("#standing")).to_contain_text("u03: skill")
    page.goto(f"{irt_page.as_uri()}?user=nobody")
    expect(page.locator("#standing")).to_have_text("There is no user “nobody” here.")


def test_no_even_chance_is_promised_below_every_problem(visit, graded, written):
    solves, problems = graded
    fit = ojskill.fit(solves, problems=problems.assign(label=problems.label.where(problems.label > 2)), model="irt")
    weakest, path = fit.users().iloc[-1], written(fit, users=["ace"])
    assert weakest.skill < 3
    page = visit(path).page
    page.goto(f"{path.as_uri()}?user={weakest.user}")
    assert "less than an even chance" in page.text_content("#unprofiled")


@pytest.fixture(scope="module")
def awkward(graded):
    """With handles that a shell would misread, and two users whose few solves put no limit on their skill."""
    solves, problems = graded
    brief = pd.DataFrame({"user": ["O'Neil $HOME"] * 3 + ["-x"] * 2, "problem": ["p01", "p30", "p50", "p20", "p55"]})
    return ojskill.fit(pd.concat([solves, brief]), problems=problems, model="irt")


def test_someone_with_only_a_lower_bound_has_the_place_that_users_gives(visit, awkward, written):
    ranking = visit(written(awkward, users=["ace"])).ranking()
    assert [name for name, _ in ranking] == list(awkward.users().user[:20])
    shown = [float(skill.rstrip("+")) for _, skill in ranking]
    assert shown != sorted(shown, reverse=True), "the bounds would give the same order"


def test_the_commands_for_someone_without_a_profile_run_as_they_stand(visit, awkward, written, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    awkward.save("FIT")
    report = visit(written(awkward, users=["ace"]))
    for name in ("O'Neil $HOME", "-x"):
        report.page.fill("#user-search", name)
        report.page.click("#ranking tbody button")
        picks, profile = (shlex.split(text)[1:] for text in report.texts("#unprofiled code[id]"))
        assert name in run(*picks).output
        run(*profile)
        assert [user["name"] for user in data_of(tmp_path / "profile.html")["profiles"]["users"]] == [name]


def test_a_handle_of_twelve_letters_stays_whole_at_1024_pixels(visit, joint_page):
    report = visit(joint_page, viewport={"width": 1024, "height": 768})
    report.loaded()
    name = report.page.locator("#ranking td.name").first
    name.locator("button").evaluate("(button) => (button.textContent = 'tourist_2024')")
    report.page.locator("#ranking td.interval").first.evaluate("(cell) => (cell.textContent = 'lower bound only')")
    assert name.locator("button").bounding_box()["height"] < 30
    assert not report.page.is_visible("#ranking th.bars span >> nth=0")
    assert report.cut_off() == []


def marked(page):
    return {parameter["name"] for parameter in data_of(page)["parameters"] if parameter["atPrior"]}


def test_a_spread_that_three_users_cannot_show_is_marked_as_its_prior(judge, joint_page, written):
    solves, problems = judge
    page = written(ojskill.fit(solves[solves.user.isin(["user10", "user11", "user12"])], problems=problems))
    assert "skill_scale" in marked(page) - marked(joint_page)
    assert "mostly its prior" in words_of(page)


@pytest.mark.parametrize("model", ["irt", "normal"])
def test_a_spread_that_one_user_cannot_show_is_marked_under_fixed_labels(graded, irt_page, written, model):
    solves, problems = graded
    alone = marked(written(ojskill.fit(solves[solves.user == "u01"], problems=problems, model=model)))
    assert "skill_scale" in alone - marked(irt_page)
    assert "skill_location" not in alone


def test_the_published_slope_is_marked_as_its_prior_in_a_saved_fit(graded, irt_page, written, tmp_path):
    solves, problems = graded
    in_points = problems.assign(label=150 * problems.label)
    ojskill.fit(solves, problems=in_points, model="irt", priors="published").save(tmp_path / "fit.nc")
    assert "slope" in marked(written(ojskill.load(tmp_path / "fit.nc"))) - marked(irt_page)
