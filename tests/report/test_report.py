"""The report's numbers and its command."""

import re
import webbrowser

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import ojskill
from ojskill.cli import main
from ojskill.report import profiles
from ojskill.report.numbers import evenly
from tests.report.pages import data_of, words_of


@pytest.fixture
def run(irt, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    irt.save("fit.nc")
    return lambda *arguments: CliRunner().invoke(main, ["report", "fit.nc", *arguments])


def profiled(path):
    return [profile["name"] for profile in data_of(path)["profiles"]["users"]]


def test_the_opening_says_what_was_read_and_what_a_point_is_worth(irt, irt_page):
    words = words_of(irt_page)
    assert all(note in words for note in irt.notes)
    step, chance = re.search(r"harder by ([\d.]+) points? takes a 50% chance to (\d+)%", words).groups()
    slope = irt.summary().set_index("parameter").q50["slope"]
    assert int(chance) == round(100 / (1 + np.exp(slope * float(step))))


def test_a_profile_counts_the_solves_at_each_label(graded, irt_page):
    solves, problems = graded
    counts = pd.crosstab(*(solves.merge(problems)[name] for name in ("user", "label")))
    data = data_of(irt_page)["profiles"]
    assert data["middles"] == [1, 2, 3, 4, 5]
    assert {user["name"]: user["bands"]["solved"] for user in data["users"]} == counts.T.to_dict("list")


def test_atcoders_floor_applies_to_every_level_on_the_page(judge, tmp_path):
    solves, problems = judge
    links = "https://atcoder.jp/contests/abc900/tasks/" + problems.problem.astype(str)
    fit = ojskill.fit(solves, problems=problems.assign(label=problems.label - 2000, url=links))
    raw = fit.users().tail(2)
    fit.report(tmp_path / "page.html", users=list(raw.user))
    data, name = data_of(tmp_path / "page.html"), raw.user.iloc[-1]
    assert raw.skill.iloc[-1] < 0
    shown = round(400 * np.exp(raw.skill.iloc[-1] / 400 - 1))
    for part in (data["users"]["columns"], data["group"]["members"]):
        assert part["median"][part["name"].index(name)] == shown
    assert data["profiles"]["users"][-1]["standing"].startswith(f"skill {shown} ")
    axes = [data["users"]["limits"], data["profiles"]["levels"], data["distributions"]["skill"]["curve"]["x"]]
    assert min(map(min, [*axes, data["problems"]["columns"]["low"]])) >= 0


def test_only_opened_contests_count_against_a_user(judge, joint_page):
    solves, problems = judge
    for profile in data_of(joint_page)["profiles"]["users"]:
        opened = solves[solves.user == profile["name"]].merge(problems).contest
        assert sum(profile["bands"]["problems"]) == problems.contest.isin(["", *opened]).sum()


@pytest.mark.parametrize("name", ["joint_page", "irt_page"])
def test_predicted_solves_add_up_to_about_the_observed(request, name):
    bins = pd.DataFrame(data_of(request.getfixturevalue(name))["calibration"]["bins"])
    error = np.sqrt(bins.pairs @ (bins.predicted * (1 - bins.predicted)))
    assert abs(bins.pairs @ (bins.observed - bins.predicted)) < 4 * error


def test_a_fitted_population_of_try_rates_lies_over_the_users(irt, irt_page, joint_page):
    assert data_of(joint_page)["distributions"]["tryRate"]["curve"] is None
    curve, rates = data_of(irt_page)["distributions"]["tryRate"]["curve"], irt.users().try_rate
    assert rates.min() <= curve["x"][np.argmax(curve["share"])] <= rates.max()


def test_every_shared_parameter_is_explained(joint_page, irt_page):
    shown = data_of(joint_page)["parameters"] + data_of(irt_page)["parameters"]
    assert [parameter["name"] for parameter in shown if not parameter["meaning"]] == []


def test_the_same_fit_gives_the_same_page(joint, joint_page, written):
    assert written(joint).read_bytes() == joint_page.read_bytes()


def test_the_top_users_get_profiles_by_default(irt, written, monkeypatch):
    monkeypatch.setattr(profiles, "DEFAULT_COUNT", 3)
    path = written(irt)
    assert profiled(path) == list(irt.users().user[:3])
    assert "the top 3 of 21 users" in words_of(path)


def test_users_a_roster_and_titles_can_be_given(run, tmp_path):
    (tmp_path / "club.csv").write_text("user\nu07\nU01\n")
    (tmp_path / "titles.csv").write_text("problem,title\np00,Warm-up\n")
    result = run("-o", "club.html", "--users", "u09", "u01", "--roster", "club.csv", "--problems", "titles.csv")
    assert result.exit_code == 0, result.output
    assert profiled(tmp_path / "club.html") == ["u09", "u01", "u07"]
    assert "Warm-up" in data_of(tmp_path / "club.html")["problems"]["columns"]["title"]


def test_a_solved_problems_twin_is_never_offered(irt, graded, written):
    solves, _ = graded
    pick = irt.recommend("u05", n=5).problem[0]
    twins = pd.DataFrame({"problem": [solves.problem[solves.user == "u05"].iloc[0]], "same_as": [pick]})
    profile = next(own for own in data_of(written(irt, problems=twins))["profiles"]["users"] if own["name"] == "u05")
    offered = profile["lists"]["moderate"]["picks"]["id"]
    assert pick not in offered
    assert offered == list(irt.recommend("u05", n=5, problems=twins).problem)


def test_the_captions_say_what_the_model_means(joint_page, irt_page):
    for caption in (
        "It is not their share of all problems",
        "only near the median",
        "as of that user's last submission",
    ):
        assert caption in words_of(joint_page).replace("&#39;", "'")
        assert caption not in words_of(irt_page).replace("&#39;", "'")


def test_an_anonymous_page_holds_no_handle_and_no_file_name(graded, tmp_path):
    solves, problems = graded
    pupils = solves.assign(user="pupil-" + solves.user).replace({"pupil-u01": "vjudge1"})
    pupils.to_csv(tmp_path / "pupil-marks.csv", index=False)
    fit = ojskill.fit(tmp_path / "pupil-marks.csv", problems=problems, exclude="pupil-u02")
    fit.save(tmp_path / "fit.nc")
    assert "vjudge1" in " ".join(fit.notes)
    page = tmp_path / "public.html"
    assert CliRunner().invoke(main, ["report", str(tmp_path / "fit.nc"), "-o", str(page), "--anonymous"]).exit_code == 0
    assert not re.search("pupil|vjudge", page.read_text("utf-8"))
    assert [data_of(page)[part] for part in ("users", "group", "profiles")] == [None] * 3
    assert len(data_of(page)["problems"]["columns"]["id"]) == len(problems)
    with pytest.raises(ojskill.InputError, match="no profiles"):
        fit.report(page, users="pupil-u03", anonymous=True)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["-o", "new.html", "--users", "acee"], 1, "Did you mean 'ace'?"),
        (["-o", "new.html", "--anonymous", "--users", "ace"], 2, "no profiles"),
        (["-o", "new.html", "ace"], 2, "--users"),
        (["-o", "missing/new.html"], 1, "its folder does not exist"),
        (["-o", "index.html"], 1, "is not a report"),
        (["-o", "fit.nc"], 1, "is not a report"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(run, tmp_path, arguments, status, message):
    (tmp_path / "index.html").write_text("<!doctype html><title>Someone's own page</title>")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = run(*arguments)
    assert (result.exit_code, message in result.stderr) == (status, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_earlier_report_is_replaced_and_opened_on_request(run, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    run("-o", "r.html", "--users", "u01")
    assert opened == []
    result = run("-o", "r.html", "--users", "u02", "--open")
    assert profiled(tmp_path / "r.html") == ["u02"]
    assert opened == [(tmp_path / "r.html").as_uri()]
    assert "No browser could be started" in result.stderr


@given(st.integers(0, 5000), st.integers(1, 5000))
def test_an_even_sample_has_no_repeat_and_no_long_gap(total, most):
    sample = evenly(total, most)
    gaps = np.diff([-1, *sample, total])
    assert len(sample) == min(total, most)
    assert 1 <= gaps.min() <= gaps.max() <= total / most + 1


def test_a_member_whom_the_judge_does_not_know_is_named(serve, tmp_path):
    fake, roster, page = serve("aoj"), tmp_path / "club.csv", tmp_path / "club.html"
    fake.add_problem("0001")
    fake.submit("alice", "0001")
    roster.write_text("user\nalice\nbobb\n")
    result = CliRunner().invoke(main, ["report", "aoj", "--roster", str(roster), "-o", str(page)])
    assert (result.exit_code, "AOJ has no user 'bobb'. Check the spelling." in result.stderr) == (0, True)
    assert "bobb" in words_of(page)
    assert "ojskill fetch" not in result.stderr
