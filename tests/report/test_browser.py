"""The page in headless Chromium. The `visit` fixture also fails a test on any console message, dialog or request."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread

import ojskill
from ojskill.report import estimates
from tests.report.pages import HOSTILE, JAPANESE

EVERY_FIT = {"ranking", "skills", "try-rates", "solvers", "shares", "calibration"}


def drawn(report):
    marks = report.marks()
    assert all(marks.values()), marks
    assert any(name.startswith("parameter") for name in marks)
    return {name for name in marks if not name.startswith("parameter")}


def test_every_chart_of_a_joint_fit_draws_its_marks(visit, joint, joint_page):
    report = visit(joint_page)
    assert drawn(report) == EVERY_FIT | {"counts", "labels", "convergence"}
    assert report.marks()["counts"] == len(joint.users())
    assert report.marks()["solvers"] == len(joint.problems())


def test_a_sampled_fit_shows_four_chains_and_a_density_for_each_parameter(visit, irt, irt_page):
    report = visit(irt_page)
    assert drawn(report) == EVERY_FIT | {"counts"}
    for at, row in enumerate(irt.summary().itertuples()):
        figure = report.page.locator(f"#parameter-{at}")
        assert figure.locator(".mark-area path").count() == 1
        assert figure.locator(".mark-line path").count() == 4 + 1  # and the density's outline
        assert f"R-hat {row.r_hat:.3f}" in figure.inner_text()


def test_one_user_under_the_normal_model(visit, graded, written):
    solves, problems = graded
    report = visit(written(ojskill.fit(solves[solves.user == "u03"], problems=problems, model="normal")))
    assert drawn(report) == EVERY_FIT
    assert [name for name, _ in report.ranking()] == ["u03"]


@pytest.mark.parametrize(("model", "label"), [("joint", np.nan), ("irt", 3)])
def test_labels_that_give_no_scale(visit, graded, written, model, label):
    solves, problems = graded
    report = visit(written(ojskill.fit(solves, problems=problems.assign(label=label), model=model)))
    assert drawn(report) - {"convergence"} == EVERY_FIT | {"counts"}
    assert "400 points are tenfold odds" in report.page.inner_text(".opening")


def test_a_bank_shows_its_problems_and_population(visit, written):
    report = visit(written(ojskill.load("aoj")))
    assert drawn(report) == {"skills"}
    assert len(report.problem_ids()) == 15
    assert report.page.locator("#profile").count() == 0


def test_a_handle_is_scored_against_a_judge_with_labels_alone(visit, written, serve):
    fake = serve("atcoder")
    for number in range(12):
        fake.add_problem(f"abc{100 + number}_a", label=400 + 150 * number)
    for number in range(4):
        fake.submit("alice", f"abc{100 + number}_a")
    report = visit(written(ojskill.load("atcoder"), users=["alice"]))
    assert {name for name, marks in report.marks().items() if marks} == {"ranking", "shares"}
    assert "from 4 solves" in report.page.inner_text("#standing")


def test_the_ranking_is_paged_searched_and_reordered(visit, irt, irt_page, joint, joint_page):
    report, users = visit(joint_page), joint.users()
    assert [value for _, value in report.ranking()][3:] == [f"{skill:.0f}" for skill in users.skill[3:25]]
    report.page.click("#ranking >> text=Next")
    assert [value for _, value in report.ranking()] == [f"{skill:.0f}" for skill in users.skill[25:50]]
    report.page.fill("#user-search", "USER4")
    assert [name for name, _ in report.ranking()] == [name for name in users.user if name.startswith("user4")]
    report.page.fill("#user-search", "nobody")
    assert report.ranking() == []
    assert "Nothing matches" in report.page.inner_text("#ranking .pager")

    report, modes = visit(irt_page), irt.summary(all=True).set_index("parameter")["mode"]
    by_median = report.ranking()
    report.page.select_option("#user-order", "mode")
    bounded = {name: float(value) for name, value in report.ranking() if not value.endswith("+")}
    assert report.ranking() != by_median
    assert bounded == pytest.approx({name: modes[f"skill[{name}]"] for name in bounded}, abs=0.0051)
    assert list(bounded.values()) == sorted(bounded.values(), reverse=True)


def test_a_lower_bound_is_an_arrow_that_does_not_stretch_the_axis(visit, irt, irt_page):
    report, ace = visit(irt_page), irt.users("ace").iloc[0]
    assert report.ranking()[0] == ("ace", f"{ace.skill_low:.2f}+")
    assert report.page.locator("#ranking .mark-symbol path").count() == len(irt.users().attrs["lower_bound_only"])
    ticks = report.page.locator("#ranking .role-axis-label text").all_text_contents()
    assert max(map(float, ticks)) < 1.3 * ace.skill_low < ace.skill_high


def test_problems_are_sorted_and_filtered(visit, joint, joint_page):
    report, problems = visit(joint_page), joint.problems().set_index("problem")
    page = report.page
    assert report.problem_ids() == list(problems.index[:15])
    page.click("th >> text=Solvers")
    assert list(problems.solvers[report.problem_ids()]) == list(problems.solvers.nsmallest(15))
    page.click("th >> text=Solvers")
    assert list(problems.solvers[report.problem_ids()]) == list(problems.solvers.nlargest(15))

    page.fill("#least", "1400")
    page.fill("#most", "1500")
    assert set(report.problem_ids()) == set(problems.index[problems.difficulty.round().between(1400, 1500)])
    page.fill("#least", "")
    page.fill("#most", "")
    for wanted in ("迷路", "DP graphs", "p02"):
        page.fill("#problem-search", wanted)
        assert page.locator("td.problem").all_inner_texts() == [f"p02 {JAPANESE}"]
    assert page.get_attribute("tbody a", "href") == "https://judge.invalid/p02"

    page.fill("#problem-search", "")
    page.check("#contradicted")
    audit = joint.problems(audit=True).query("finding != 'a vote would help'")
    assert 500 in audit.label.to_numpy()
    assert set(report.problem_ids()) == set(audit.problem)


def test_a_chosen_user_gets_the_picks_that_recommend_gives(visit, joint, joint_page):
    report = visit(joint_page)
    before = report.page.inner_html("#shares .chart")
    report.page.select_option("#profile-user", "__proto__")
    report.settle()
    assert report.page.inner_html("#shares .chart") != before
    for level in ("easy", "moderate", "hard"):
        shown = report.page.locator(f"[data-level={level}] .id").all_text_contents()
        assert shown == list(joint.recommend("__proto__", level=level, n=5).problem)

    report.page.fill("#user-search", "太郎")
    report.settle()
    report.page.click("#ranking text:has-text('太郎')")
    assert report.page.inner_text("#standing").startswith("競プロ太郎: skill")


def test_users_text_stays_text(visit, joint_page):
    report = visit(joint_page)
    page = report.page
    page.fill("#problem-search", "onerror")
    assert page.inner_text("td.problem") == f"p01 {HOSTILE}"
    assert page.locator("tbody a").count() == 0
    page.select_option("#profile-user", HOSTILE)
    assert page.inner_text("#standing b") == HOSTILE
    page.fill("#user-search", "onerror")
    report.settle()
    page.hover("#ranking .role-mark text >> nth=0")
    assert page.inner_text("#vg-tooltip-element h2") == HOSTILE
    assert page.locator("img, [href^=javascript]").count() == 0


def test_hovering_over_a_point_names_the_user(visit, joint, joint_page):
    page = visit(joint_page).page
    page.hover("#counts .role-mark path >> nth=-1")
    assert page.inner_text("#vg-tooltip-element h2") == joint.users().user.iloc[-1]


def test_the_security_policy_stops_a_request(visit, joint_page, serve):
    report, own_server = visit(joint_page), serve("aoj").url
    attempt = "url => fetch(url, {mode: 'no-cors'}).then(() => 'sent', () => 'stopped')"
    assert report.page.evaluate(attempt, own_server) == "stopped"
    assert any("Content Security Policy" in text for text in report.surprises)
    report.surprises.clear()


def test_charts_save_as_png_and_svg(visit, joint_page):
    page, saved = visit(joint_page).page, {}
    for form in ("png", "svg"):
        with page.expect_download() as download:
            page.click(f"#ranking [data-format={form}]")
        assert download.value.suggested_filename == f"ojskill-ranking.{form}"
        saved[form] = download.value.path().read_bytes()
    assert imread(io.BytesIO(saved["png"]))[..., :3].std() > 0.02
    assert "Skill" in list(ElementTree.fromstring(saved["svg"]).itertext())


def test_the_keyboard_reaches_every_control_and_works_it(visit, joint_page):
    report = visit(joint_page)
    page = report.page
    controls = page.locator("a, button, input, select, summary, [tabindex]").count()
    reached = set()
    for _ in range(controls):
        page.keyboard.press("Tab")
        reached.add(page.evaluate("[...document.querySelectorAll('*')].indexOf(document.activeElement)"))
    assert len(reached) == controls

    first, shown = report.problem_ids(), page.inner_text("#standing")
    page.press("th button >> text=Difficulty", "Enter")
    page.press("#profile-user", "ArrowDown")
    assert report.problem_ids() != first
    assert page.inner_text("#standing") != shown


@pytest.mark.parametrize("name", ["joint_page", "irt_page"])
def test_a_phone_needs_no_sideways_scrolling(visit, request, name):
    page = visit(request.getfixturevalue(name), viewport={"width": 360, "height": 740}).page
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_charts_follow_the_colour_scheme(visit, irt_page):
    report = visit(irt_page, color_scheme="light")

    def brightness():
        report.settle()
        return imread(io.BytesIO(report.page.locator("#counts .chart").screenshot()))[..., :3].mean()

    assert brightness() > 0.8
    report.page.emulate_media(color_scheme="dark")
    report.page.wait_for_selector("#counts svg[style*='rgb(25, 31, 41)']")
    assert brightness() < 0.25


def test_a_crowded_scatter_is_sampled_and_says_so(visit, irt, written, monkeypatch):
    monkeypatch.setattr(estimates, "MOST_POINTS", 10)
    report = visit(written(irt))
    assert (report.marks()["counts"], report.marks()["solvers"], len(report.ranking())) == (10, 10, 21)
    assert "sample of 10 of the 21 users" in report.page.inner_text("#counts")
    assert "sample of 10 of the 60 problems" in report.page.inner_text("#solvers")
